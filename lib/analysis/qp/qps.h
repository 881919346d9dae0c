/* The per-QP analysis, as the rest of the analysis drives it. Readers use row.h. */
#ifndef IBS_ANALYSIS_QP_QPS_H
#define IBS_ANALYSIS_QP_QPS_H

#include "lib/analysis/qp/copies.h"
#include "lib/analysis/qp/pairing.h"
#include "lib/analysis/qp/table.h"
#include "lib/base/error.h"

struct ibs_qps {
    struct ibs_flow_table table;
    struct ibs_candidates candidates;
    struct ibs_copies copies;
    struct ibs_qp_context context;
    uint32_t last_connection;
    uint64_t expired;
};

/* All must outlive it. `packets` is the count of all RDMA packets so far. */
struct ibs_qps *ibs_qps_new(const struct ibs_digester *digester, struct ibs_event_stream *events,
                            const uint64_t *packets);
void ibs_qps_free(struct ibs_qps *qps);

/* Takes an RDMA packet, and returns its flow; NULL past the limit on QPs. */
struct ibs_flow *ibs_qps_feed(struct ibs_qps *qps, const struct ibs_step *step);
/* The same for one that sFlow sampled, which must be the stream's packet in hand. Its key has IBS_KEY_SAMPLED. */
struct ibs_flow *ibs_qps_feed_sample(struct ibs_qps *qps, const struct ibs_step *step, const struct ibs_sampling *how);
/* Starts to fetch from memory the flow of a packet whose turn comes in IBS_TURNS_AHEAD. */
void ibs_qps_expect(const struct ibs_qps *qps, const struct ibs_digest *next, size_t count);
/* A guess, for such fetching; or 0. */
uint32_t ibs_qps_likely_row(const struct ibs_qps *qps, const struct ibs_digest *digest);
/* Tells what the passing of time has decided. */
void ibs_qps_review(struct ibs_qps *qps);
void ibs_qps_expire(struct ibs_qps *qps, int64_t before_ns);
void ibs_qps_finish(struct ibs_qps *qps);
/* Says that the limit on QPs was reached. Returns false. */
bool ibs_qps_fail(struct ibs_error *error);

/* One end of a connection, as the CM handshake gives it. */
struct ibs_qp_end {
    struct ibs_address address;
    uint32_t qpn;
    uint32_t first_psn; /* of its requests */
    bool has_responder_resources;
    uint8_t most_sends; /* of one request */
};

/* Starts a row for each end, even where the QPNs were in use before. False past the limit on QPs. */
bool ibs_qps_connect(struct ibs_qps *qps, const struct ibs_qp_end ends[2], uint32_t mtu, int64_t time_ns);
void ibs_qps_disconnect(struct ibs_qps *qps, const struct ibs_qp_end ends[2]);

/* Of a packet that took the fast path, as in its verdict. */
struct ibs_plain_rows {
    uint32_t qp, requester;
};

/* A packet of a time outside this span takes the general path. */
struct ibs_open_span {
    int64_t from_ns;
    uint64_t length_ns;
};

IBS_INLINE bool ibs_span_holds(struct ibs_open_span span, int64_t time_ns)
{
    return (uint64_t)time_ns - (uint64_t)span.from_ns < span.length_ns;
}

/* Of the packets that took the fast path. */
struct ibs_fast_totals {
    uint64_t packets, truncated;
    int64_t last_ns;
};

/* Consecutive frames whose verdicts nobody needs. */
struct ibs_qp_block {
    ibs_frame_id first;
    const struct ibs_frame *frames;
    const struct ibs_digest *digests;
    size_t count;
    struct ibs_plain_rows *rows; /* or NULL: the fast path fills in those of its packets */
    struct ibs_open_span open;
    /* Takes each frame that needs the general path, in its turn. False ends the block. */
    bool (*feed)(struct ibs_qp_block *block, size_t index);
    struct ibs_fast_totals totals;
};

bool ibs_qps_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block);

enum {
    IBS_MOST_FRAMES_AHEAD = IBS_MAX_FLOWS / 4, /* that shards may take before the general path has its turn */
    IBS_SHARD_PADDING = 32,
    IBS_HOST_PAIR_BINS = 1 << 12
};

/* What one thread knows of its stretch. Starts as all zeros. */
struct ibs_shard {
    uint64_t truncated;             /* of the packets that it took */
    bool waits[IBS_HOST_PAIR_BINS]; /* a packet of such a pair of hosts was left, so all later ones are */
};

struct ibs_shard_frames {
    const uint32_t *indexes; /* into a block, rising; IBS_SHARD_PADDING more can be read */
    size_t count;
    _Atomic uint64_t *left; /* a bit for each frame of the block */
};

/* False while packets of one pair of hosts can bear on those of another. */
bool ibs_qps_allow_shards(const struct ibs_qps *qps);
/* The fast path alone, beside other threads that have other pairs. It uses neither the block's span nor its totals. */
void ibs_qps_feed_shard(const struct ibs_qps *qps, struct ibs_shard *shard, const struct ibs_qp_block *block,
                        struct ibs_shard_frames frames);

#endif
