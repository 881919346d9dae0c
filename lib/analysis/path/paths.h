/* The same traffic seen at several points, joined: what each hop did to it, and where the fault lies.
 *
 * The captures are read twice. The survey takes one point after another, and keeps its flows and a sample of its
 * packets. From those come the clocks and each flow's route. The join then takes all points at once, in time order. */
#ifndef IBS_ANALYSIS_PATH_PATHS_H
#define IBS_ANALYSIS_PATH_PATHS_H

#include "lib/analysis/analysis.h"
#include "lib/base/histogram.h"
#include "lib/base/room.h"

enum {
    IBS_MOST_POINTS = IBS_ROOM(64, 4),
    IBS_LOST_FRAMES = 100,
    IBS_DELAY_BINS = 120
};

struct ibs_capture_point {
    char *name; /* printable */
    uint32_t index, file_count;
    uint64_t packets;          /* RDMA */
    int64_t first_ns, last_ns; /* on its own clock */
    uint64_t missed;           /* proved to have passed it, and not in its files */
    uint64_t dropped;          /* as its files say */
    bool is_linked;            /* it shares packets with another point */
    /* Against the reference, which is the first point that it is linked to, through others if need be. */
    const struct ibs_capture_point *reference;
    int64_t clock_offset_ns;
    int64_t clock_error_ns; /* IBS_UNKNOWN where traffic ran one way only: the offset then holds the least delay too */
    double clock_drift_ppm;
    const struct ibs_capture_point *at_odds_with; /* no steady clock fits the times that the two give; or NULL */
};

struct ibs_delay_bin {
    uint64_t packets, lost;
    int64_t min_ns, max_ns;
    double sum_ns;
};

/* One direction between two neighbouring points. */
struct ibs_hop {
    const struct ibs_capture_point *from, *to;
    uint64_t packets, lost, uncertain, reordered, reordered_within_qp, ce_marked, dscp_changed;
    GArray *lost_frames; /* ibs_frame_id, at `from`: the first IBS_LOST_FRAMES */
    struct ibs_histogram delay_ns;
    int64_t least_delay_ns;
    int64_t delay_error_ns; /* IBS_UNKNOWN where delays are only those above the least */
    bool is_order_guessed;  /* for some of its traffic, nothing proved which point comes first */
    int64_t start_ns;       /* of the first bin, on the reference's clock */
    int64_t bin_ns;
    struct ibs_delay_bin bins[IBS_DELAY_BINS];
};

/* A percentile, of a hop that some packet passed. */
static inline uint64_t ibs_hop_delay_ns(const struct ibs_hop *hop, unsigned percent)
{
    return MAX(ibs_histogram_percentile(&hop->delay_ns, percent), (uint64_t)hop->least_delay_ns);
}

/* The points that some flows pass, in order. */
struct ibs_point_path {
    uint32_t length;
    uint64_t flows;
    struct ibs_address source, destination; /* of the first flow */
    bool has_other_hosts;
    struct ibs_capture_point *points[IBS_MOST_POINTS];
    struct ibs_hop *hops[IBS_MOST_POINTS]; /* each leads to the point of the same index; the first is NULL */
};

/* From a request passing its last point to the answer passing that point. */
struct ibs_responder {
    struct ibs_address address;
    const struct ibs_capture_point *point;
    struct ibs_histogram turnaround_ns;
};

/* A flow that only one point shows. */
struct ibs_lone_flow {
    const struct ibs_capture_point *point;
    struct ibs_address source, destination;
    uint32_t dest_qp;
    uint64_t packets;
};

struct ibs_placed_finding {
    struct ibs_finding *finding;
    const struct ibs_hop *hop;             /* or NULL */
    const struct ibs_capture_point *point; /* where it was seen, or behind which it lies; or NULL */
};

/* Lists of the structs above. */
struct ibs_located {
    GPtrArray *points, *paths, *hops, *responders, *lone_flows, *findings;
};

struct ibs_paths;
struct ibs_digest;
struct ibs_path_flow;

/* `roce_port` is as for ibs_dissect(). */
struct ibs_paths *ibs_paths_new(uint16_t roce_port);
void ibs_paths_free(struct ibs_paths *paths);
/* All of them, before the survey. Files are numbered through all points, in this order. */
void ibs_paths_add_point(struct ibs_paths *paths, const char *name, uint32_t file_count);
/* The two are views in the same files, and so have one clock. */
void ibs_paths_share_files(struct ibs_paths *paths, uint32_t point, uint32_t earlier);
/* For the frames of both readings. */
const struct ibs_digester *ibs_paths_digester(const struct ibs_paths *paths);

void ibs_survey_begin(struct ibs_paths *paths, uint32_t point, bool filtered);
/* Fails past a stated limit. */
bool ibs_survey_feed(struct ibs_paths *paths, ibs_frame_id first, const struct ibs_frame *frames,
                     const struct ibs_digested *digested, struct ibs_error *error);
void ibs_survey_end(struct ibs_paths *paths, uint64_t dropped);

/* After the survey. False where no two points share a packet. */
bool ibs_join_begin(struct ibs_paths *paths);
/* What to take from a time of this point to get that of its reference. It holds for IBS_SHIFT_HOLDS_NS. */
int64_t ibs_paths_shift_ns(const struct ibs_paths *paths, uint32_t point, int64_t time_ns);
#define IBS_SHIFT_HOLDS_NS (10 * IBS_MILLISECOND_NS)
/* Each packet's flow, or NULL where it has none. `flows` has room for IBS_FLOWS_AHEAD more. */
void ibs_paths_find_flows(const struct ibs_paths *paths, const struct ibs_digest *digests, size_t count,
                          struct ibs_path_flow **flows);
#define IBS_FLOWS_AHEAD 8
/* Takes the packets that have a flow, from all points, in the order of `now_ns`, their shifted times. `flows` points to
 * this packet's. */
void ibs_join_feed(struct ibs_paths *paths, uint32_t point, ibs_frame_id frame, const struct ibs_digest *digest,
                   struct ibs_path_flow *const *flows, int64_t now_ns);
/* The result lasts as long as `paths`. */
const struct ibs_located *ibs_join_end(struct ibs_paths *paths);

#endif
