#include "lib/sources/counters/port_counters.h"

#include <glib.h>

static const struct {
    const char *field;
    const char *file; /* NULL: the same */
} counters[IBS_SYSFS_ERROR_COUNTERS] = {
    {"symbol_error_counter", "symbol_error"},
    {"link_error_recovery_counter", "link_error_recovery"},
    {"link_downed_counter", "link_downed"},
    {"port_rcv_errors", NULL},
    {"port_rcv_remote_physical_errors", NULL},
    {"port_rcv_switch_relay_errors", NULL},
    {"port_xmit_discards", NULL},
    {"port_xmit_constraint_errors", NULL},
    {"port_rcv_constraint_errors", NULL},
    {"local_link_integrity_errors", NULL},
    {"excessive_buffer_overrun_errors", NULL},
    {"vl15_dropped", "VL15_dropped"},
};

static const struct ibs_field *field_of(size_t index)
{
    return ibs_layout_field(&ibs_port_counters_layout, counters[index].field);
}

static uint64_t maximum(const struct ibs_field *field)
{
    return UINT64_MAX >> (64 - field->at.width);
}

const char *ibs_error_counter_file(size_t index)
{
    return counters[index].file ? counters[index].file : counters[index].field;
}

void ibs_error_counter_set(uint8_t *mad, size_t index, uint64_t value)
{
    const struct ibs_field *field = field_of(index);
    ibs_write_bits(mad + IBS_PERF_DATA_OFFSET, field->at.first, field->at.width, MIN(value, maximum(field)));
}

const char *ibs_saturated_error_counter(const uint8_t *mad)
{
    for (size_t i = 0; i < IBS_SYSFS_ERROR_COUNTERS; i++) {
        const struct ibs_field *field = field_of(i);
        if (ibs_read_bits(mad + IBS_PERF_DATA_OFFSET, field->at.first, field->at.width) == maximum(field))
            return field->name;
    }
    return NULL;
}
