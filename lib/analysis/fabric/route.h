/* The way from one port to another, through the linear forwarding tables that the capture shows. */
#ifndef IBS_ANALYSIS_FABRIC_ROUTE_H
#define IBS_ANALYSIS_FABRIC_ROUTE_H

#include "lib/analysis/fabric/fabric.h"

enum {
    IBS_FORWARD_UNKNOWN = -1,
    IBS_FORWARD_DROP = 255
};

/* The port by which a switch sends packets for `lid`. */
int ibs_node_forwards(const struct ibs_node *node, uint32_t lid);

enum ibs_route_end {
    IBS_ROUTE_ARRIVES,
    /* The capture does not tell. */
    IBS_ROUTE_NO_TABLE,
    IBS_ROUTE_NO_CABLE,
    IBS_ROUTE_NO_LID, /* it reaches a host whose LID is unknown */
    /* The packet does not get there. */
    IBS_ROUTE_DROPPED,
    IBS_ROUTE_LINK_DOWN,
    IBS_ROUTE_WRONG_HOST,
    IBS_ROUTE_LOOP,
};

/* Adds to `hops`, which is empty, each const struct ibs_port * by which a packet for `lid` leaves a node. `last` is the
 * node where the walk ends; with IBS_ROUTE_NO_CABLE and IBS_ROUTE_LINK_DOWN, the last hop is the port that leads no
 * further. */
enum ibs_route_end ibs_fabric_route(const struct ibs_fabric *fabric, const struct ibs_port *from, uint32_t lid,
                                    GPtrArray *hops, const struct ibs_node **last);

/* Adds to `switches` each const struct ibs_node * of that route at which adaptive routing may choose another port. */
void ibs_route_adaptive_switches(const GPtrArray *hops, enum ibs_route_end end, const struct ibs_node *last,
                                 GPtrArray *switches);

#endif
