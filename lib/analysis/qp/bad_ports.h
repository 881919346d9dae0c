/* Whether loss keeps to some UDP source ports, beyond chance. */
#ifndef IBS_ANALYSIS_QP_BAD_PORTS_H
#define IBS_ANALYSIS_QP_BAD_PORTS_H

#include "lib/events/evidence.h"

struct ibs_port_losses {
    int32_t number;
    double losses, packets;
};

/* Sorts the ports between two hosts, the worst first. Returns how many of them stand out, given how many such choices
 * there are, and sums the rest in `spared`; or returns 0. */
guint ibs_count_bad_ports(GArray *ports, struct ibs_port_losses *spared);

/* " from UDP source ports 1, 2", and ", while 7 other ports between these hosts had none". */
void ibs_append_udp_ports(GString *text, const struct ibs_case *whole);
void ibs_append_spared_ports(GString *text, uint64_t ports, uint64_t losses);

#endif
