/* Whom an event is about. */
#ifndef IBS_EVENTS_SUBJECT_H
#define IBS_EVENTS_SUBJECT_H

#include "dissectors/frame.h"
#include "lib/events/mad_peer.h"
#include "lib/events/notice.h"

enum ibs_subject_kind {
    IBS_ABOUT_CAPTURE,
    IBS_ABOUT_PORT,     /* or its node, or its link */
    IBS_ABOUT_AGENT,    /* one end of a management exchange */
    IBS_ABOUT_QP,       /* what one QP sent to its peer */
    IBS_ABOUT_SERVICE,  /* as one client asked for it */
    IBS_ABOUT_PRIORITY, /* that a sender pauses */
    IBS_ABOUT_NOTICES,  /* of one source */
    IBS_ABOUT_SWITCH_PORT,
};

enum {
    IBS_UNKNOWN = -1,
    IBS_NO_PORT = -1,
    IBS_ALL_PRIORITIES = -1
};

struct ibs_port; /* of the fabric's map */

struct ibs_port_subject {
    uint32_t lid;                 /* 0: unknown */
    int number;                   /* or IBS_NO_PORT */
    uint64_t guid;                /* of its node; 0: unknown */
    const struct ibs_port *cable; /* or NULL */
    char *const *name;            /* where the map keeps the node's name, which can change; or NULL */
};

/* As sFlow names it. A number is an ifIndex, and 0 is unknown. */
struct ibs_switch_port_subject {
    struct ibs_address agent;
    struct ibs_address source, destination; /* these and `dest_qp`: of the packet that it dropped this time */
    uint32_t dest_qp;
    uint32_t number, towards;
};

struct ibs_subject {
    enum ibs_subject_kind kind;
    union {
        struct ibs_port_subject port;
        struct {
            struct ibs_mad_peer peer;
            struct ibs_mad_peer other; /* with whom it dealt this time */
        } agent;
        struct {
            struct ibs_address address, peer_address;
            int32_t qpn; /* or IBS_UNKNOWN */
            uint32_t peer_qpn, row;
            int32_t udp_source_port; /* or IBS_UNKNOWN */
            ibs_frame_id first_frame;
        } qp;
        struct {
            struct ibs_address client, server;
            int32_t port; /* or IBS_UNKNOWN */
            uint64_t id;
        } service;
        struct {
            struct ibs_address sender;
            int number; /* or IBS_ALL_PRIORITIES */
        } priority;
        struct ibs_notice_source notices;
        struct ibs_switch_port_subject switch_port;
    };
};

/* Equal for one subject, whatever is learnt of it later. */
uint64_t ibs_subject_id(const struct ibs_subject *subject);
/* "192.0.2.1 QP 0x11 > 192.0.2.2 QP 0x14", "leaf02 port 3" or "lid:15". */
void ibs_append_subject(GString *text, const struct ibs_subject *subject);

#endif
