/* The width and speed of a link. */
#ifndef IBS_ANALYSIS_FABRIC_RATE_H
#define IBS_ANALYSIS_FABRIC_RATE_H

#include <glib.h>

#include "dissectors/mad/port.h"

struct ibs_rate {
    uint8_t lanes; /* 0: unknown */
    uint8_t speed; /* enum ibs_link_speed */
};

/* What a port can do, or is allowed to. */
struct ibs_ability {
    uint8_t widths; /* each enum ibs_link_width */
    uint8_t top_speed;
};

/* What a port says of its link. */
struct ibs_port_rates {
    struct ibs_rate active;
    struct ibs_ability supported, enabled;
};

/* "HDR"; NULL where unknown. */
const char *ibs_speed_key(enum ibs_link_speed speed);
/* The data that it carries, after line coding; 0 where either part is unknown. */
uint32_t ibs_rate_mbps(struct ibs_rate rate);
/* The widest and fastest that both can do. */
struct ibs_rate ibs_best_common_rate(struct ibs_ability a, struct ibs_ability b);
/* "4xHDR", with "?" for what is unknown. */
void ibs_append_rate(GString *text, struct ibs_rate rate);
/* In any letter case. */
enum ibs_link_speed ibs_speed_named(const char *name);
/* The masks are as for ibs_port_speed(). */
struct ibs_port_rates ibs_port_rates_of(const uint8_t *port_info, uint32_t capabilities, uint32_t capabilities2);

#endif
