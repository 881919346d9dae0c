/* What the parts of paths.h share: survey.c fills it, links.c and routes.c make sense of it, join.c follows the
 * packets, places.c judges, and adopt.c adds what each point found by itself. */
#ifndef IBS_ANALYSIS_PATH_MODEL_H
#define IBS_ANALYSIS_PATH_MODEL_H

#include "dissectors/opcode.h"
#include "dissectors/tunnel.h"
#include "lib/analysis/digest/digest.h"
#include "lib/analysis/path/clock_fit.h"
#include "lib/analysis/path/paths.h"
#include "lib/base/aging_table.h"
#include "lib/base/memory.h"

/* Two records of one packet lie at most this far apart; and this near, they are too close for a resend. */
#define IBS_COPY_GAP_NS (100 * IBS_MICROSECOND_NS)
#define IBS_CLOSE_COPY_GAP_NS (5 * IBS_MICROSECOND_NS)

/* All that one host sends to another. It passes any two points in one order. */
struct ibs_lane {
    struct ibs_address source, destination;
    uint32_t index;
    struct ibs_lane *reverse; /* or NULL */
    uint64_t packets;
    uint64_t suspecting;   /* the points whose own analysis saw loss or resends here */
    uint64_t black_holed;  /* those that saw large packets never arrive */
    bool is_explained;     /* by the join */
    uint64_t first_points; /* those with which a route of it begins */
};

struct ibs_sample {
    uint64_t identity;
    int64_t time_ns;
    uint32_t lane;
    uint8_t hop_limit;
    bool is_marked, is_pinned;
};

/* A point, with what only the analysis needs. */
struct ibs_site {
    struct ibs_capture_point point;
    GArray *samples;               /* struct ibs_sample; after the survey in the order of their identities, each once */
    uint64_t sample_mask;          /* a sample's identity has none of these bits */
    int64_t held_ns;               /* see ibs_links_hold_back() */
    int64_t tick_ns;               /* of its timestamps */
    int64_t copy_gap_ns;           /* within which equal records are one packet; negative where it records each once */
    GHashTable *earlier_losses;    /* by the index of a lane: how often a sender went back to a gap that shows here */
    GPtrArray *findings;           /* of its own analysis */
    const struct ibs_site *parent; /* through which its clock is known; NULL for a reference */
    uint32_t turns;                /* its packets in the join so far */
    uint32_t recorder;             /* the first point whose files are this one's */
    /* The mirror that sent all of its samples. */
    struct {
        struct ibs_address sender; /* of the kind IBS_ADDRESS_NONE where there is no such */
        enum ibs_mirror_direction direction;
        bool is_noted;
    } mirror;
};

enum ibs_lane_order {
    IBS_ORDER_DOWN = 1 << 0, /* from the point of the higher index to that of the lower */
    IBS_ORDER_PROVED = 1 << 1,
    IBS_ORDER_NOTED = 1 << 2
};

/* Two points that share packets. */
struct ibs_link {
    struct ibs_clock_fit clock; /* of the higher index, less that of the lower */
    GHashTable *orders;         /* enum ibs_lane_order, by the index of a lane */
    int64_t first_ns, last_ns;  /* of the shared packets, at the lower index */
    int64_t spread_ns;          /* of their delays, and of the clock's misfit */
};

/* What is known of a packet that entered a hop and was not seen again. */
enum ibs_absence {
    IBS_ASKED_AGAIN, /* the receiver proved that it never came */
    IBS_UNTOLD,      /* nothing tells */
    IBS_DOUBTFUL,    /* something speaks against its loss, and proves nothing */
    IBS_ABSENCES
};

/* A hop, with what only the analysis needs. */
struct ibs_stretch {
    struct ibs_hop hop;
    const struct ibs_link *link;
    bool runs_down;
    struct ibs_clock_piece clock; /* the piece of the link's that was needed last, by the time at `from` */
    int64_t latest_delay_ns;
    uint32_t latest_turn; /* the highest at `from` that has come out */
    int64_t first_ns;     /* of the first bin, at `from` */
    double bins_per_ns;
    uint64_t absent[IBS_ABSENCES];
    uint64_t lost_for_size;
    uint64_t asked_among_misses; /* of absent[IBS_ASKED_AGAIN] */
    struct ibs_absences_nearby {
        uint32_t turn, asked_again;
        bool has_miss;
    } nearby;
    GArray *absent_frames[IBS_DOUBTFUL];
    uint32_t absent_by_bin[IBS_DOUBTFUL][IBS_DELAY_BINS];
    GPtrArray *flows;
};

struct ibs_path_route {
    struct ibs_point_path path;
    uint8_t places[IBS_MOST_POINTS]; /* of each point, counted from 1; 0: it is not on the route */
};

/* The run of PSNs that a packet belongs to. */
enum ibs_run_kind {
    IBS_RUN_REQUESTS,
    IBS_RUN_READ_DATA,
    IBS_RUN_NONE
};

/* How often something befell a flow. */
struct ibs_count {
    uint64_t count;
    ibs_frame_id frame; /* the first */
};

/* One flow at one point, and on the hop that leads there. */
struct ibs_leg {
    uint64_t packets;                  /* that entered the hop */
    uint32_t latest_turn, latest_exit; /* of the last to come out in order: at the hop's start, and at its end */
    uint32_t highest_psn[2];           /* by run */
    bool has_psn[2], is_order_guessed;
    uint8_t dscp_before, dscp_after;
    uint16_t longest_passed; /* payload */
    struct ibs_leg_faults {
        struct ibs_count absent[IBS_ABSENCES], missed, reordered, marked, rewritten;
        uint64_t too_long; /* of the absent: longer than any that came out */
    } * faults;            /* or NULL */
};

/* A run of PSNs: a flow's requests, or its READ responses, which count in the PSNs of the other direction. */
struct ibs_sent_run {
    uint32_t highest, latest;
    uint32_t restart; /* to which its sender last went back */
    int64_t grown_ns; /* when `highest` was sent */
    bool has_begun, has_restarted;
};

enum {
    IBS_JUMPS_KEPT = 4
};

/* What a run of PSNs did at the last point of its flow. */
struct ibs_arrivals {
    uint32_t latest_psn, dropped_psn;
    uint32_t in_sequence; /* PSNs before the latest that are known to have passed */
    bool has_begun;
    uint8_t jump_count;
    struct {
        uint32_t from, to;
    } jumps[IBS_JUMPS_KEPT];
    struct ibs_count dropped; /* passed in sequence, and asked for again */
};

/* What the responder said to a flow's requests. */
struct ibs_answers {
    uint32_t acknowledged_psn, unready_psn, awaited_psn;
    bool has_acknowledged, was_unready, is_awaiting;
    int64_t awaited_ns;
};

struct ibs_path_flow {
    struct ibs_flow_key key;
    uint64_t points; /* that show it */
    uint64_t packets;
    uint32_t index;
    int32_t udp_source_port; /* IBS_UNKNOWN also where it varies */
    struct ibs_lane *lane;
    uint16_t first_identification;
    bool numbers_packets; /* its IPv4 identification varies, and tells a resend from its original */
    struct ibs_psn_gap {
        uint32_t first_psn, latest_psn[2]; /* of responses, which nobody reads, and of requests */
        bool is_open, follows_read[2];
    } gap; /* the latest in its requests, at the point that is being surveyed */
    /* From here on, pointers are set once the survey is over. */
    struct ibs_path_route *route; /* NULL where it has no hop */
    struct ibs_leg *legs;         /* for each point of that */
    struct ibs_path_flow *reverse;
    struct ibs_responder *responder;
    struct ibs_sent_run runs[2];
    struct ibs_arrivals arrivals[2]; /* by run, like `runs` */
    struct ibs_answers answers;
    uint64_t setbacks;      /* how often its sender went back */
    int32_t qpn;            /* the sender's, or IBS_UNKNOWN */
    uint32_t overtaken_psn; /* the latest, once `was_overtaken` */
    bool was_overtaken;
    bool was_resent_for_disorder; /* it went back to an overtaken PSN */
};

struct ibs_paths {
    struct ibs_digester digester;
    struct ibs_located located;
    struct ibs_site sites[IBS_MOST_POINTS];
    uint32_t site_count;
    struct ibs_aging_table flows; /* struct ibs_path_flow */
    GPtrArray *lanes;
    GHashTable *lanes_by_ends;
    struct ibs_analysis *analysis; /* of the point that is being surveyed */
    struct ibs_site *surveyed;
    struct ibs_link *links[IBS_MOST_POINTS][IBS_MOST_POINTS];        /* the lower index first */
    struct ibs_stretch *stretches[IBS_MOST_POINTS][IBS_MOST_POINTS]; /* from, to */
    int64_t longest_delay_ns;                                        /* among the samples */
    struct ibs_journeys *journeys;
};

static inline uint64_t ibs_point_bit(uint32_t index)
{
    return UINT64_C(1) << index;
}

IBS_INLINE bool ibs_is_rdma(const struct ibs_digest *digest)
{
    return digest->content == IBS_CONTENT_RDMA && !(digest->flags & IBS_DIGEST_FILTERED);
}

/* What every point sees alike of a packet, whatever its snap length: PSN, opcode, length and IPv4 identification. */
IBS_INLINE uint64_t ibs_packet_print(const struct ibs_digest *digest)
{
    return (uint64_t)(digest->psn | (uint32_t)digest->opcode << 24) << 32 | (uint32_t)digest->payload_length << 16 |
           (uint16_t)digest->fingerprint;
}

/* How far `psn` lies after `other`; negative where before. */
IBS_INLINE int32_t ibs_psn_lead(uint32_t psn, uint32_t other)
{
    return (int32_t)((psn - other) << 8) >> 8;
}

static inline bool ibs_misses_packets(const struct ibs_capture_point *point)
{
    return point->missed || point->dropped;
}

static inline uint32_t ibs_earlier_losses(const struct ibs_site *site, uint32_t lane)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(site->earlier_losses, GUINT_TO_POINTER(lane)));
}

static inline struct ibs_link *ibs_link_between(const struct ibs_paths *paths, uint32_t a, uint32_t b)
{
    return paths->links[MIN(a, b)][MAX(a, b)];
}

static inline struct ibs_stretch *ibs_stretch_of(struct ibs_hop *hop)
{
    return (struct ibs_stretch *)hop;
}

static inline void ibs_count_one(struct ibs_count *count, ibs_frame_id frame)
{
    count->frame = count->count++ ? MIN(count->frame, frame) : frame;
}

/* False where there is no link at all. */
bool ibs_links_make(struct ibs_paths *paths);
/* Where all traffic runs one way, its least delay is taken as 0, and many a packet would come out before it went in. So
 * the join takes each point a little later than the one in front of it. After the routes. */
void ibs_links_hold_back(struct ibs_paths *paths);
/* As enum ibs_lane_order. */
unsigned ibs_link_order(const struct ibs_link *link, const struct ibs_lane *lane);
void ibs_link_free(struct ibs_link *link);

void ibs_routes_make(struct ibs_paths *paths);
void ibs_stretch_free(void *item);
/* Keeps the lowest IBS_LOST_FRAMES, in order. */
void ibs_keep_frame(GArray *frames, ibs_frame_id frame);

/* Whether the join speaks for findings of this kind, where it finds a fault between the same hosts. */
bool ibs_is_placed_kind(enum ibs_finding_kind kind);
/* After the join's own. */
void ibs_adopt_findings(struct ibs_paths *paths);
void ibs_place_finding(struct ibs_paths *paths, struct ibs_finding *finding, const struct ibs_hop *hop,
                       const struct ibs_capture_point *point);
void ibs_places_find(struct ibs_paths *paths);

void ibs_journeys_free(struct ibs_journeys *journeys);

#endif
