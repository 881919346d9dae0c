/* When congestion marks are more than a healthy fabric has. */
#ifndef IBS_ANALYSIS_QP_CONGESTION_H
#define IBS_ANALYSIS_QP_CONGESTION_H

#include <stdbool.h>
#include <stdint.h>

bool ibs_is_heavily_marked(uint64_t marks, uint64_t packets);

#endif
