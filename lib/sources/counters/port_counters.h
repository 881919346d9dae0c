/* The error counters of PortCounters, which a poll and sysfs both give. */
#ifndef IBS_SOURCES_COUNTERS_PORT_COUNTERS_H
#define IBS_SOURCES_COUNTERS_PORT_COUNTERS_H

#include "dissectors/mad/perf.h"

enum {
    IBS_SYSFS_ERROR_COUNTERS = 12
};

/* Its file in a port's folder "counters". */
const char *ibs_error_counter_file(size_t index);
void ibs_error_counter_set(uint8_t *mad, size_t index, uint64_t value);
/* The field's name of one that has stopped at its maximum, or NULL. */
const char *ibs_saturated_error_counter(const uint8_t *mad);

#endif
