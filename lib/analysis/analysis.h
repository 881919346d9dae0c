/* The one analysis behind the command line, the plugin and the library. It streams, on the capture's clock. */
#ifndef IBS_ANALYSIS_ANALYSIS_H
#define IBS_ANALYSIS_ANALYSIS_H

#include "lib/analysis/fabric/hearsay.h"
#include "lib/base/archive.h"
#include "lib/base/error.h"
#include "lib/events/brief.h"
#include "lib/events/event.h"

struct ibs_analysis_options {
    bool verify_crc;
    uint16_t roce_port;                  /* as for ibs_dissect() */
    bool filtered;                       /* a BPF filter dropped packets first, and loss verdicts say so */
    bool without_capture;                /* it is fed events alone, so that a lack of RDMA is no finding */
    int64_t idle_ns;                     /* forget QPs and other state that stay idle for this long; 0: never */
    double link_gbps;                    /* for the time that pause frames stand for; 0: 100 */
    const struct ibs_digester *digester; /* to copy, so that several analyses can take the same digests; or NULL */
    struct ibs_listener listener;
    struct ibs_reviser reviser;
};

struct ibs_capture_counts {
    uint64_t frames;                      /* and bare MADs */
    uint64_t contents[IBS_CONTENT_COUNT]; /* frames, by enum ibs_content; RDMA's has sFlow's samples too */
    uint64_t samples;                     /* those */
    uint64_t log_lines;                   /* that have a time */
    uint64_t truncated, malformed, duplicates;
    uint64_t bad_icrc, bad_vcrc; /* with verify_crc */
    uint64_t dropped;            /* by the capture, with `drops_known` */
    uint64_t mirror_lost;        /* with `mirror_numbers` */
    uint64_t mirrored_others;    /* frames of a mirror that are not RDMA */
    const char *unread_tunnel;   /* the commonest, if one is in the majority; as in struct ibs_outer_headers */
    uint64_t unread_tunnel_lead;
    uint16_t unread_tunnel_type;
    bool drops_known, mirror_numbers;
    uint8_t time_digits;
    int64_t first_ns, last_ns; /* the earliest and the latest */
};

struct ibs_analysis;

struct ibs_analysis *ibs_analysis_new(const struct ibs_analysis_options *options);
void ibs_analysis_free(struct ibs_analysis *analysis);
/* In place of the listener of its options, before it is fed. */
void ibs_analysis_listen(struct ibs_analysis *analysis, struct ibs_listener listener);
/* Before it is fed: has the frames of blocks given to `taker`. The reviser takes the place of that of its options. */
void ibs_analysis_give_briefs(struct ibs_analysis *analysis, struct ibs_brief_taker taker, struct ibs_reviser reviser);

/* Takes every frame, RDMA or not, once and in order. From `id` and `frame` it fills in the rest of the packet.
 * Fails past a stated limit; the results then cover the frames before. */
bool ibs_analysis_feed(struct ibs_analysis *analysis, struct ibs_packet *packet, struct ibs_error *error);

/* After a frame that is an sFlow datagram, or after one of its samples: makes the packet the next sample, and takes
 * that. False past the last and for any other frame, and with `error->fault` past a limit. */
bool ibs_analysis_feed_sample(struct ibs_analysis *analysis, struct ibs_packet *packet, struct ibs_error *error);

/* ibs_analysis_feed() in two stages, of which the first (lib/analysis/digest/) can run on other threads. */
struct ibs_digested;
const struct ibs_digester *ibs_analysis_digester(const struct ibs_analysis *analysis);
/* Takes the first of `next`, and prepares for those after it. */
bool ibs_analysis_feed_digested(struct ibs_analysis *analysis, struct ibs_packet *packet,
                                const struct ibs_digested *next, struct ibs_error *error);
/* For frames whose verdicts nobody needs, which can take the fast path unless the listener wants every packet. It
 * takes the samples of sFlow datagrams too. */
bool ibs_analysis_feed_block(struct ibs_analysis *analysis, ibs_frame_id first, const struct ibs_frame *frames,
                             const struct ibs_digested *digested, struct ibs_error *error);

/* For lib/engine/shards.c, which runs the fast path itself: the times for which it may, and how it then has the packets
 * in front of `end` counted. */
struct ibs_qp_block;
struct ibs_fast_totals;
struct ibs_open_span ibs_analysis_span_for_shards(const struct ibs_analysis *analysis);
bool ibs_analysis_gives_briefs(const struct ibs_analysis *analysis);
void ibs_analysis_count_fast_packets(struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t end,
                                     struct ibs_fast_totals totals);

/* Takes an event of a source. A MAD goes to the management analysis, which tells what it finds in it; evidence goes
 * to the findings too, and any other just to the listener. Fails as ibs_analysis_feed() does. */
bool ibs_analysis_feed_event(struct ibs_analysis *analysis, const struct ibs_event *event, struct ibs_error *error);

/* For the SM's log, in this order. None moves the clock. Past a limit, hearsay sets `error->fault`. */
void ibs_analysis_expect_log(struct ibs_analysis *analysis);
/* False for a line that an earlier run has read. */
bool ibs_analysis_is_new_in_log(const struct ibs_analysis *analysis, int64_t time_ns);
void ibs_analysis_count_log_line(struct ibs_analysis *analysis, int64_t time_ns);
void ibs_analysis_hear(struct ibs_analysis *analysis, const struct ibs_hearsay *hearsay, struct ibs_error *error);
/* A whole Notice attribute. */
void ibs_analysis_hear_notice(struct ibs_analysis *analysis, const uint8_t *notice, int64_t time_ns);

/* The output of ibnetdiscover, as an input that was written at this time. It is judged, and compared with the map. */
bool ibs_analysis_take_topology(struct ibs_analysis *analysis, const char *text, size_t size, int64_t time_ns,
                                struct ibs_error *error);
/* Its clock and its fabric. To be read from an archive, it must not have been fed. */
void ibs_analysis_archive(struct ibs_analysis *analysis, struct ibs_archive *archive);

/* The latest of the capture's times, or 0. */
int64_t ibs_analysis_time_ns(const struct ibs_analysis *analysis);
/* Time has passed with no frame. */
void ibs_analysis_tick(struct ibs_analysis *analysis, int64_t now_ns);
void ibs_analysis_set_drops(struct ibs_analysis *analysis, uint64_t dropped);
/* The input has ended: settles what was still open. */
void ibs_analysis_finish(struct ibs_analysis *analysis);

/* These hold at any time, for the frames so far. */
const struct ibs_analysis_options *ibs_analysis_options(const struct ibs_analysis *analysis);
const struct ibs_capture_counts *ibs_analysis_counts(const struct ibs_analysis *analysis);
const struct ibs_qps *ibs_analysis_qps(const struct ibs_analysis *analysis);
struct ibs_management *ibs_analysis_management(const struct ibs_analysis *analysis);
const struct ibs_connections *ibs_analysis_connections(const struct ibs_analysis *analysis);
const struct ibs_pauses *ibs_analysis_pauses(const struct ibs_analysis *analysis);
/* A new list of struct ibs_finding, worst first: what is decided by now. */
GPtrArray *ibs_analysis_findings(const struct ibs_analysis *analysis);

#endif
