/* Findings about the capture as a whole. */
#ifndef IBS_ANALYSIS_CAPTURE_FINDINGS_H
#define IBS_ANALYSIS_CAPTURE_FINDINGS_H

#include "lib/analysis/analysis.h"

void ibs_capture_findings(const struct ibs_capture_counts *counts, const struct ibs_analysis_options *options,
                          GPtrArray *findings);

#endif
