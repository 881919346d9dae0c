/* The layouts of the main performance counters, and of sampling. */
#include "dissectors/mad/perf.h"

static const struct ibs_name sample_status_names[] = {{0, "done"}, {1, "started"}, {2, "running"}, {0}};

IBS_DEFINE_LAYOUTS(perf, IBS_PERF_LAYOUTS);
