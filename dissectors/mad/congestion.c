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

IBS_DEFINE_LAYOUT(congestion_info, "congestion_info", "CongestionInfo", IBS_CONGESTION_INFO_FIELDS);
IBS_DEFINE_LAYOUT(congestion_key_info, "congestion_key_info", "CongestionKeyInfo", IBS_CONGESTION_KEY_INFO_FIELDS);
IBS_DEFINE_LAYOUT(switch_congestion_event, "congestion_log.switch_events", "Congestion event at a switch",
                  IBS_SWITCH_CONGESTION_EVENT_FIELDS);
IBS_DEFINE_LAYOUT(ca_congestion_event, "congestion_log.ca_events", "Congestion event at a CA",
                  IBS_CA_CONGESTION_EVENT_FIELDS);
IBS_DEFINE_LAYOUT(congestion_log, "congestion_log", "CongestionLog", IBS_CONGESTION_LOG_FIELDS);
IBS_DEFINE_LAYOUT(switch_congestion_setting, "switch_congestion_setting", "SwitchCongestionSetting",
                  IBS_SWITCH_CONGESTION_SETTING_FIELDS);
IBS_DEFINE_LAYOUT(switch_port_congestion_entry, "switch_port_congestion_setting.entries",
                  "Congestion setting of a switch port", IBS_SWITCH_PORT_CONGESTION_ENTRY_FIELDS);
IBS_DEFINE_LAYOUT(switch_port_congestion_setting, "switch_port_congestion_setting", "SwitchPortCongestionSetting",
                  IBS_SWITCH_PORT_CONGESTION_SETTING_FIELDS);
IBS_DEFINE_LAYOUT(ca_congestion_entry, "ca_congestion_setting.entries", "Congestion setting of a service level",
                  IBS_CA_CONGESTION_ENTRY_FIELDS);
IBS_DEFINE_LAYOUT(ca_congestion_setting, "ca_congestion_setting", "CACongestionSetting",
                  IBS_CA_CONGESTION_SETTING_FIELDS);
IBS_DEFINE_LAYOUT(congestion_control_entry, "congestion_control_table.entries", "Congestion control table entry",
                  IBS_CONGESTION_CONTROL_ENTRY_FIELDS);
IBS_DEFINE_LAYOUT(congestion_control_table, "congestion_control_table", "CongestionControlTable",
                  IBS_CONGESTION_CONTROL_TABLE_FIELDS);
IBS_DEFINE_LAYOUT(time_stamp, "time_stamp", "TimeStamp", IBS_TIME_STAMP_FIELDS);
