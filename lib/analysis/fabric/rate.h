/* The width and speed of a link. */
#ifndef IBS_ANALYSIS_FABRIC_RATE_H
#define IBS_ANALYSIS_FABRIC_RATE_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

/* Slowest first. */
enum ibs_speed {
    IBS_SPEED_UNKNOWN,
    IBS_SPEED_SDR,
    IBS_SPEED_DDR,
    IBS_SPEED_QDR,
    IBS_SPEED_FDR10,
    IBS_SPEED_FDR,
    IBS_SPEED_EDR,
    IBS_SPEED_HDR,
    IBS_SPEED_NDR,
    IBS_SPEED_XDR,
    IBS_SPEEDS
};

struct ibs_rate {
    uint8_t lanes; /* 0: unknown */
    uint8_t speed; /* enum ibs_speed */
};

/* Sets of them: bit N stands for N lanes, or for speed N. */
struct ibs_rates {
    uint16_t lanes, speeds;
};

/* What a port says of its link. */
struct ibs_port_rates {
    struct ibs_rate active;
    struct ibs_rates supported, enabled;
};

/* "HDR"; NULL where unknown. */
const char *ibs_speed_key(enum ibs_speed speed);
/* The data that it carries, after line coding; 0 where either part is unknown. */
uint32_t ibs_rate_mbps(struct ibs_rate rate);
/* The widest and fastest that both sets hold. */
struct ibs_rate ibs_best_common_rate(struct ibs_rates a, struct ibs_rates b);
/* "4xHDR", with "?" for what is unknown. */
void ibs_append_rate(GString *text, struct ibs_rate rate);
/* The inverse, in any letter case. A speed that it does not know is unknown. */
bool ibs_parse_rate(const char *text, struct ibs_rate *rate);
/* The capability masks say which of PortInfo's extended speeds count. They are a switch's port 0's, for all its ports.
 */
struct ibs_port_rates ibs_port_rates_of(const uint8_t *port_info, uint32_t capabilities, uint32_t capabilities2);

#endif
