/* All flows from one host to another. */
#ifndef IBS_ANALYSIS_QP_PATH_H
#define IBS_ANALYSIS_QP_PATH_H

#include "dissectors/address.h"

enum {
    IBS_STRAY_NAKS = 16
};

struct ibs_path {
    struct ibs_address source, destination;
    uint32_t hash;
    struct ibs_flow *flows; /* the newest */
    struct ibs_path *reverse;
    bool has_requests, has_responses; /* of reliable connections */
    bool answered_atomic;
    bool has_gaps;           /* the capture is known to have missed some of its packets */
    bool replies_lead;       /* one was recorded ahead of its request, or without it */
    uint32_t copies_renewal; /* the latest in struct ibs_copies that it caused */
    uint16_t largest_passed; /* the payload of a packet that was acknowledged */
    struct {
        uint32_t flow, psn; /* the request that last raised `largest_passed` */
        uint16_t before;    /* from this */
        bool is_in_doubt;   /* it is a READ that is being asked again, so its responses may not have arrived */
    } rise;

    bool ports_follow_qpns; /* both ends of a connection use one UDP source port, as Linux's do */
    bool share_one_port;    /* so many of its requesters do that a port tells nothing */
    bool is_ambiguous;      /* a reply has fitted more than one of its requesters */
    uint32_t candidates;    /* unpaired requesters */
    uint32_t widest_window; /* among them */

    /* The latest reply that fitted no requester, or several. */
    struct {
        int64_t time_ns;
        uint32_t psn, syndrome;
        uint32_t responder; /* its id, while it is unpaired; else 0 */
        bool seen;
    } stray;
    bool has_stray_rnr_nak;
    /* The latest NAKs among such replies, each as its syndrome above its PSN; or NULL. */
    uint32_t *stray_naks;
    uint32_t stray_nak_count;

    /* Its setbacks that may be loss, and when they came. */
    struct {
        uint64_t count, proved, examined;
        int64_t first_ns, last_ns;
        int8_t dscp; /* of the latest */
    } losses;
};

/* The syndrome of a NAK for this PSN among the latest stray ones, an RNR NAK's if there is one; or 0. */
uint32_t ibs_path_stray_nak(const struct ibs_path *path, uint32_t psn);

#endif
