/* The layouts of the congestion control attributes. */
#include "dissectors/mad/congestion.h"

enum {
    SWITCH_LOG = 1,
    CA_LOG = 2,
    PORTS_PER_BLOCK = 32,
    DELAYS_PER_BLOCK = 64,
    BLOCK_MASK = 0xFFFF
};

static const struct ibs_name log_type_names[] = {{SWITCH_LOG, "Switch"}, {CA_LOG, "CA"}, {0}};
static const struct ibs_name control_type_names[] = {{0, "congestion control"}, {1, "credit starvation"}, {0}};

static bool is_switch_log(const struct ibs_header *header)
{
    return ibs_congestion_log_log_type(header->bytes) == SWITCH_LOG;
}

static bool is_ca_log(const struct ibs_header *header)
{
    return ibs_congestion_log_log_type(header->bytes) == CA_LOG;
}

static bool port_number(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = (header->block & BLOCK_MASK) * PORTS_PER_BLOCK + header->index;
    return true;
}

static bool service_level(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = header->index;
    return true;
}

static bool table_index(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = (header->block & BLOCK_MASK) * DELAYS_PER_BLOCK + header->index;
    return true;
}

IBS_DEFINE_LAYOUTS(congestion, IBS_CONGESTION_LAYOUTS);
