/* Requests matched to their answers, and what they add up to. */
#ifndef IBS_ANALYSIS_MAD_TRANSACTIONS_H
#define IBS_ANALYSIS_MAD_TRANSACTIONS_H

#include "lib/base/histogram.h"
#include "lib/events/mad_peer.h"
#include "lib/events/mad_topic.h"

struct ibs_status_count {
    uint32_t status;
    uint64_t count;
};

enum {
    IBS_MAD_ROW_STATUSES = 4
};

/* One class, method and attribute. An answer counts in the row of its request. */
struct ibs_mad_row {
    struct ibs_mad_topic topic;
    ibs_frame_id first_frame;
    uint64_t requests; /* each once. What is neither answered nor unanswered is still open, or needs no answer */
    uint64_t retries;  /* further tries of those */
    uint64_t answered, unanswered;
    uint64_t stray_responses;                               /* whose request is not in the capture */
    uint64_t errors;                                        /* responses with an error status, stray or not */
    struct ibs_status_count statuses[IBS_MAD_ROW_STATUSES]; /* the first few kinds of those; unused ones count 0 */
    struct ibs_histogram latency_ns;                        /* from the first try */
};

/* What one address asked of one class. Traps are left to the notices. */
struct ibs_requester {
    struct ibs_mad_peer peer;
    struct ibs_mad_topic topic; /* its class; and the method and attribute that make up most of it, if any do */
    uint64_t topic_requests;    /* tries of `topic`, at least: where this is over half of all, the topic is typical */
    uint64_t requests, retries, answered, unanswered, errors;
    int64_t first_ns, last_ns;
};

struct ibs_mad_totals {
    uint64_t mads;
    uint64_t too_short; /* for the common header */
    uint64_t requests, retries, answered, unanswered, stray_responses, errors;
    uint64_t unlisted;             /* requests and stray responses that came when there was no room for another row */
    uint64_t forgotten_requesters; /* the longest idle, for lack of room */
    uint64_t rmpp_completed, rmpp_aborted, rmpp_incomplete, rmpp_too_large; /* transfers */
    uint64_t rmpp_repeated_segments;
};

/* A request that has waited in vain. */
struct ibs_unanswered {
    struct ibs_mad_topic topic;
    struct ibs_mad_peer requester, responder;
    ibs_frame_id frame; /* of the first try */
    int64_t sent_ns;
    int64_t time_ns; /* when it was given up */
    uint64_t transaction_id;
    uint32_t tries;
    int sl; /* -1 without an LRH */
};

struct ibs_management;

const struct ibs_mad_totals *ibs_management_totals(const struct ibs_management *management);
/* New arrays of pointers that hold until the analysis next takes a frame or a tick. Free with g_ptr_array_unref(). */
/* const struct ibs_mad_row *, by class, attribute and method. */
GPtrArray *ibs_management_rows(const struct ibs_management *management);
/* const struct ibs_requester *, all of them, the busiest first. */
GPtrArray *ibs_management_requesters(const struct ibs_management *management);

#endif
