/* Rates: read from PortInfo, compared and named. */
#include "lib/analysis/fabric/rate.h"

#include "lib/base/text.h"

enum {
    EXTENDED_SPEEDS_OFF = 30
};

static const uint32_t lane_mbps[] = {
    [IBS_SPEED_SDR] = 2000,    [IBS_SPEED_DDR] = 4000,   [IBS_SPEED_QDR] = 8000,
    [IBS_SPEED_FDR10] = 10000, [IBS_SPEED_FDR] = 13636,  [IBS_SPEED_EDR] = 25000,
    [IBS_SPEED_HDR] = 50000,   [IBS_SPEED_NDR] = 100000, [IBS_SPEED_XDR] = 200000,
};

const char *ibs_speed_key(enum ibs_link_speed speed)
{
    return ibs_name_of(ibs_link_speed_names, speed);
}

uint32_t ibs_rate_mbps(struct ibs_rate rate)
{
    return rate.lanes * lane_mbps[rate.speed];
}

struct ibs_rate ibs_best_common_rate(struct ibs_ability a, struct ibs_ability b)
{
    return (struct ibs_rate){(uint8_t)ibs_width_lanes(a.widths & b.widths), MIN(a.top_speed, b.top_speed)};
}

void ibs_append_rate(GString *text, struct ibs_rate rate)
{
    if (rate.lanes)
        ibs_append_decimal(text, rate.lanes);
    ibs_append(text, rate.lanes ? "x" : "?x");
    ibs_append(text, rate.speed ? ibs_speed_key(rate.speed) : "?");
}

enum ibs_link_speed ibs_speed_named(const char *name)
{
    for (const struct ibs_name *speed = ibs_link_speed_names; speed->name; speed++)
        if (g_ascii_strcasecmp(name, speed->name) == 0)
            return (enum ibs_link_speed)speed->value;
    return IBS_SPEED_UNKNOWN;
}

static enum ibs_link_speed top_enabled_speed(const uint8_t *info, uint32_t capabilities, uint32_t capabilities2)
{
    uint32_t extended = ibs_port_info_link_speed_ext_enabled(info);
    uint8_t limited[ibs_port_info_size];
    memcpy(limited, info, sizeof limited);
    ibs_port_info_set_link_speed_supported(limited, ibs_port_info_link_speed_supported(info) &
                                                        ibs_port_info_link_speed_enabled(info));
    ibs_port_info_set_link_speed_ext_supported(
        limited, extended == EXTENDED_SPEEDS_OFF ? 0 : ibs_port_info_link_speed_ext_supported(info) & extended);
    ibs_port_info_set_link_speed_ext_supported2(limited, ibs_port_info_link_speed_ext_supported2(info) &
                                                             ibs_port_info_link_speed_ext_enabled2(info));
    return ibs_port_top_speed(limited, capabilities, capabilities2);
}

struct ibs_port_rates ibs_port_rates_of(const uint8_t *port_info, uint32_t capabilities, uint32_t capabilities2)
{
    uint8_t widths = (uint8_t)ibs_port_info_link_width_supported(port_info);
    return (struct ibs_port_rates){
        .active = {(uint8_t)ibs_width_lanes(ibs_port_info_link_width_active(port_info)),
                   (uint8_t)ibs_port_speed(port_info, capabilities, capabilities2)},
        .supported = {widths, (uint8_t)ibs_port_top_speed(port_info, capabilities, capabilities2)},
        .enabled = {(uint8_t)(widths & ibs_port_info_link_width_enabled(port_info)),
                    (uint8_t)top_enabled_speed(port_info, capabilities, capabilities2)},
    };
}
