/* The layouts of the optional performance counters. */
#include "dissectors/mad/perf_details.h"

IBS_DEFINE_LAYOUTS(perf_details, IBS_PERF_DETAILS_LAYOUTS);
