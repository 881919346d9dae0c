/* What a subnet manager's log says of the fabric. */
#ifndef IBS_ANALYSIS_FABRIC_HEARSAY_H
#define IBS_ANALYSIS_FABRIC_HEARSAY_H

#include "lib/analysis/fabric/fabric.h"

enum ibs_hearsay_kind {
    IBS_HEARD_NOTHING,
    IBS_HEARD_SWITCH,        /* has this GUID and this LID */
    IBS_HEARD_PORT_GONE,     /* a host's port, or a switch, is out of the SM's reach */
    IBS_HEARD_PORT_FOUND,    /* for the first time, or again */
    IBS_HEARD_PORT_STATE,    /* of one port of a switch */
    IBS_HEARD_MANAGER_PORT,  /* of the SM that writes the log */
    IBS_HEARD_MANAGER_STATE, /* likewise */
};

/* What it does not say is zero. */
struct ibs_hearsay {
    enum ibs_hearsay_kind kind;
    int64_t time_ns;
    uint64_t guid;
    uint32_t lid, last_lid;
    uint32_t port;
    uint32_t before, state; /* enum ibs_port_state, or enum ibs_sm_state */
    const char *name;       /* UNTRUSTED bytes */
    size_t name_size;
};

void ibs_fabric_expect_hearsay(struct ibs_fabric *fabric);
/* `frame` gives it its place among the MADs. */
void ibs_fabric_hear(struct ibs_fabric *fabric, const struct ibs_hearsay *hearsay, ibs_frame_id frame);

#endif
