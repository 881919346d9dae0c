/* Counts each frame, and hands it to the parts of the analysis that want it. */
#include "lib/analysis/analysis.h"

#include "dissectors/mad/mad.h"
#include "dissectors/tunnel.h"
#include "lib/analysis/capture_findings.h"
#include "lib/analysis/cm/connections.h"
#include "lib/analysis/fabric/learn.h"
#include "lib/analysis/fabric/preload.h"
#include "lib/analysis/mad/management.h"
#include "lib/analysis/mad/packet_events.h"
#include "lib/analysis/pause/pauses.h"
#include "lib/analysis/qp/qps.h"
#include "lib/analysis/switches/mirrors.h"
#include "lib/analysis/switches/sflow.h"

enum {
    SWEEPS_PER_IDLE_TIME = 4,
    SUBJECTS_WITHOUT_END = 1 << 16,
    USUAL_TIME_DIGITS = 6,
    BRIEFS_AT_ONCE = 128
};

#define TICK_NS (20 * IBS_MILLISECOND_NS)
#define REVIEW_NS (100 * IBS_MILLISECOND_NS)

struct ibs_analysis {
    struct ibs_analysis_options options;
    struct ibs_capture_counts counts;
    struct ibs_event_stream events;
    int64_t next_tick_ns; /* in the capture's own times */
    int64_t next_review_ns, next_sweep_ns;
    uint64_t uncaptured;                 /* bare MADs and hearsay, which are numbered apart from the frames */
    int64_t logged_ns, logged_before_ns; /* the time of the log's last line, in this run and in earlier ones */
    bool finished;
    struct ibs_qps *qps;
    struct ibs_management *management;
    struct ibs_connections *connections;
    struct ibs_pauses *pauses;
    struct ibs_brief_taker briefs;
    GArray *plain_rows; /* of a block, where briefs are wanted */
    struct ibs_mirrors mirrors;
    struct ibs_sflow sflow;
    /* On cache lines of its own, since other threads read it while this one writes the counts. */
    uint8_t spacer[64];
    struct ibs_digester digester;
};

struct ibs_analysis *ibs_analysis_new(const struct ibs_analysis_options *options)
{
    struct ibs_analysis *analysis = g_new0(struct ibs_analysis, 1);
    if (options)
        analysis->options = *options;
    if (analysis->options.digester)
        analysis->digester = *analysis->options.digester;
    else
        ibs_digester_init(&analysis->digester, analysis->options.verify_crc, analysis->options.roce_port);
    struct ibs_event_stream *events = &analysis->events;
    bool is_endless = analysis->options.idle_ns != 0;
    *events = (struct ibs_event_stream){
        .time_digits = USUAL_TIME_DIGITS, .listener = analysis->options.listener, .reviser = analysis->options.reviser};
    ibs_stream_init(events, is_endless ? SUBJECTS_WITHOUT_END : IBS_MAX_FLOWS);
    analysis->qps = ibs_qps_new(&analysis->digester, events, &analysis->counts.contents[IBS_CONTENT_RDMA]);
    analysis->management = ibs_management_new(events, is_endless);
    analysis->connections = ibs_connections_new(events, analysis->qps);
    analysis->pauses = ibs_pauses_new(events, analysis->options.link_gbps);
    ibs_mirrors_init(&analysis->mirrors);
    ibs_sflow_init(&analysis->sflow);
    return analysis;
}

void ibs_analysis_free(struct ibs_analysis *analysis)
{
    if (!analysis)
        return;
    g_clear_pointer(&analysis->plain_rows, g_array_unref);
    ibs_sflow_clear(&analysis->sflow);
    ibs_mirrors_clear(&analysis->mirrors);
    ibs_pauses_free(analysis->pauses);
    ibs_connections_free(analysis->connections);
    ibs_management_free(analysis->management);
    ibs_qps_free(analysis->qps);
    ibs_stream_clear(&analysis->events);
    g_free(analysis);
}

void ibs_analysis_listen(struct ibs_analysis *analysis, struct ibs_listener listener)
{
    analysis->events.listener = listener;
}

void ibs_analysis_give_briefs(struct ibs_analysis *analysis, struct ibs_brief_taker taker, struct ibs_reviser reviser)
{
    analysis->briefs = taker;
    analysis->events.reviser = reviser;
    analysis->plain_rows = g_array_new(FALSE, FALSE, sizeof(struct ibs_plain_rows));
}

/* A time before this may be that of a clock that was set back. */
IBS_INLINE int64_t earliest_without_tick(const struct ibs_analysis *analysis)
{
    return analysis->next_tick_ns - TICK_NS - IBS_CLOCK_JITTER_NS;
}

static void note_capture_loss(struct ibs_analysis *analysis)
{
    analysis->qps->context.capture_dropped =
        analysis->counts.dropped || analysis->counts.mirror_lost || analysis->mirrors.gaps.missing;
}

/* In a silence, causes are named when they would have been on a live port. */
static void stop_at_deadlines(struct ibs_analysis *analysis, int64_t time_ns)
{
    const struct ibs_clock *clock = &analysis->events.clock;
    struct ibs_clock later = *clock;
    ibs_clock_set(&later, time_ns);
    for (int64_t due_ns; (due_ns = ibs_fabric_due_ns(analysis->events.fabric)) < later.now_ns;) {
        int64_t step_ns = MAX(due_ns, clock->now_ns) - clock->current.at_ns;
        if (step_ns >= time_ns - clock->current.time_ns)
            return;
        ibs_clock_set(&analysis->events.clock, clock->current.time_ns + step_ns);
        ibs_stream_show_clock(&analysis->events);
        if (clock->now_ns < due_ns)
            return;
        ibs_management_find_causes(analysis->management);
    }
}

G_GNUC_NO_INLINE void ibs_analysis_tick(struct ibs_analysis *analysis, int64_t now_ns)
{
    analysis->next_tick_ns = now_ns + MIN(TICK_NS, INT64_MAX - now_ns);
    stop_at_deadlines(analysis, now_ns);
    ibs_clock_set(&analysis->events.clock, now_ns);
    ibs_stream_show_clock(&analysis->events);
    ibs_management_tick(analysis->management);
    ibs_copies_tick(&analysis->qps->copies);
    int64_t clock_ns = analysis->events.clock.now_ns;
    if (clock_ns >= analysis->next_review_ns) {
        analysis->next_review_ns = clock_ns + REVIEW_NS;
        analysis->counts.mirror_lost += ibs_mirrors_review(&analysis->mirrors, &analysis->events);
        ibs_sflow_review(&analysis->sflow, &analysis->events);
        ibs_qps_review(analysis->qps);
    }
    int64_t idle_ns = analysis->options.idle_ns;
    if (!idle_ns || clock_ns < analysis->next_sweep_ns)
        return;
    analysis->next_sweep_ns = clock_ns + idle_ns / SWEEPS_PER_IDLE_TIME;
    ibs_qps_expire(analysis->qps, now_ns - idle_ns);
    ibs_connections_expire(analysis->connections, now_ns - idle_ns);
}

G_GNUC_NO_INLINE static void count_oddities(struct ibs_analysis *analysis, const struct ibs_step *step)
{
    static const struct {
        uint16_t flag;
        uint32_t mark;
    } oddities[] = {
        {IBS_DIGEST_TRUNCATED, IBS_MARK_TRUNCATED},
        {IBS_DIGEST_MALFORMED, IBS_MARK_MALFORMED},
        {IBS_DIGEST_BAD_ICRC, IBS_MARK_BAD_ICRC},
        {IBS_DIGEST_BAD_VCRC, IBS_MARK_BAD_VCRC},
    };
    uint16_t flags = step->digest->flags;
    for (size_t i = 0; i < G_N_ELEMENTS(oddities); i++)
        step->verdict->marks |= flags & oddities[i].flag ? oddities[i].mark : 0;
    analysis->counts.malformed += (flags & IBS_DIGEST_MALFORMED) != 0;
    analysis->counts.bad_icrc += (flags & IBS_DIGEST_BAD_ICRC) != 0;
    analysis->counts.bad_vcrc += (flags & IBS_DIGEST_BAD_VCRC) != 0;
    analysis->counts.duplicates += (step->verdict->marks & IBS_MARK_DUPLICATE) != 0;
}

IBS_INLINE void count_frame(struct ibs_analysis *analysis, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_capture_counts *counts = &analysis->counts;
    if (G_UNLIKELY(digest->time_ns < counts->first_ns || !(counts->frames | counts->log_lines)))
        counts->first_ns = digest->time_ns;
    counts->last_ns = MAX(counts->last_ns, digest->time_ns);
    counts->frames++;
    counts->contents[digest->content]++;
    counts->truncated += digest->flags & IBS_DIGEST_TRUNCATED;
}

G_GNUC_NO_INLINE static void feed_carrier(struct ibs_analysis *analysis, const struct ibs_dissection *packet)
{
    ibs_count_carrier(&analysis->counts, packet);
    /* A BPF filter makes gaps of its own. */
    if (ibs_is_numbered_by_mirror(packet) && !analysis->options.filtered) {
        analysis->counts.mirror_numbers = true;
        ibs_mirrors_feed(&analysis->mirrors, &analysis->events);
        note_capture_loss(analysis);
    }
    if (packet->content == IBS_CONTENT_SFLOW)
        ibs_sflow_feed_datagram(&analysis->sflow, &analysis->events, analysis->options.filtered);
}

static bool feed_dissected(struct ibs_analysis *analysis, struct ibs_packet *packet, const struct ibs_digest *digest,
                           const struct ibs_mad_view *mad, struct ibs_error *error)
{
    if (digest->content == IBS_CONTENT_PAUSE || digest->content == IBS_CONTENT_PFC)
        return ibs_pauses_feed(analysis->pauses, packet, error);
    if (!(digest->flags & IBS_DIGEST_MAD) || packet->verdict.marks & IBS_MARK_DUPLICATE)
        return true;
    if (!ibs_management_admit(analysis->management, packet, mad, digest->fingerprint)) {
        analysis->counts.duplicates++;
        return true;
    }
    if (!ibs_management_feed(analysis->management, packet, mad, error))
        return false;
    return mad->size < ibs_mad_size || mad->topic.mgmt_class != IBS_CLASS_CM ||
           ibs_connections_feed(analysis->connections, packet, mad->bytes, mad->size, error);
}

IBS_INLINE void move_clock(struct ibs_analysis *analysis, const struct ibs_frame *frame)
{
    analysis->events.time_digits = analysis->counts.time_digits = MAX(analysis->counts.time_digits, frame->time_digits);
    if (G_UNLIKELY(frame->time_ns >= analysis->next_tick_ns || frame->time_ns < earliest_without_tick(analysis)))
        ibs_analysis_tick(analysis, frame->time_ns);
    else
        ibs_clock_set(&analysis->events.clock, frame->time_ns);
}

/* Returns false past the limit on QPs. `*flow` stays as it is for a frame that is not RDMA. */
IBS_INLINE bool feed_digest(struct ibs_analysis *analysis, const struct ibs_step *step, const struct ibs_flow **flow)
{
    const struct ibs_digest *digest = step->digest;
    if (G_LIKELY(digest->content == IBS_CONTENT_RDMA)) {
        *flow = ibs_qps_feed(analysis->qps, step);
        if (G_UNLIKELY(!*flow))
            return false;
        const uint16_t odd = IBS_DIGEST_MALFORMED | IBS_DIGEST_BAD_ICRC | IBS_DIGEST_BAD_VCRC;
        if (G_UNLIKELY((digest->flags & odd) | (step->verdict->marks & IBS_MARK_DUPLICATE)))
            count_oddities(analysis, step);
    }
    count_frame(analysis, step);
    return true;
}

static void complete_verdict(struct ibs_packet *packet, const struct ibs_flow *flow)
{
    struct ibs_verdict *verdict = &packet->verdict;
    int32_t qpn = ibs_flow_qpn(flow);
    const struct ibs_opcode *opcode = ibs_dissection_opcode(&packet->dissection);
    verdict->qp = flow->id;
    if (opcode->traits & IBS_OP_REQUEST && opcode->transport != IBS_UD)
        verdict->requester = flow->id;
    else if (opcode->traits & IBS_OP_RESPONSE && flow->peer)
        verdict->requester = flow->peer->id;
    verdict->connection = flow->connection;
    verdict->source_qp = qpn == IBS_UNKNOWN ? 0 : (uint32_t)qpn;
    verdict->marks |= qpn == IBS_UNKNOWN ? 0 : IBS_MARK_SOURCE_QP_KNOWN;
    verdict->marks |= packet->dissection.truncated ? IBS_MARK_TRUNCATED : 0;
    if (verdict->marks & IBS_MARK_BAD_ICRC)
        verdict->computed_icrc = GUINT32_SWAP_LE_BE(ibs_icrc(&packet->dissection));
}

static bool feed_packet(struct ibs_analysis *analysis, struct ibs_packet *packet, const struct ibs_digest *digest,
                        const struct ibs_mad_view *mad, struct ibs_error *error)
{
    ibs_clear_small(&packet->verdict, sizeof packet->verdict);
    const struct ibs_step step = {digest, &packet->frame, packet->id, &packet->verdict, &analysis->qps->context};
    const struct ibs_flow *flow = NULL;
    move_clock(analysis, &packet->frame);
    analysis->events.packet = packet;
    if (G_UNLIKELY(digest->flags & IBS_DIGEST_CARRIED))
        feed_carrier(analysis, &packet->dissection);
    bool fed = feed_digest(analysis, &step, &flow) || ibs_qps_fail(error);
    if (flow)
        complete_verdict(packet, flow);
    fed = fed && (!ibs_digest_needs_dissection(digest) || feed_dissected(analysis, packet, digest, mad, error));
    ibs_stream_end_packet(&analysis->events);
    if (fed && flow && analysis->events.listener.hear && !(packet->verdict.marks & IBS_MARK_DUPLICATE))
        ibs_tell_packet(&analysis->events, packet, digest->flags & IBS_DIGEST_MAD ? mad : NULL);
    return fed;
}

bool ibs_analysis_feed(struct ibs_analysis *analysis, struct ibs_packet *packet, struct ibs_error *error)
{
    struct ibs_digest digest;
    struct ibs_mad_view mad;
    ibs_dissect(&packet->frame, analysis->digester.roce_port, &packet->dissection);
    ibs_digest_packet(&analysis->digester, &packet->frame, &packet->dissection, &digest, &mad);
    return feed_packet(analysis, packet, &digest, &mad, error);
}

/* A sampled MAD is only counted: its request or its answer is not there. */
static bool feed_sampled_rdma(struct ibs_analysis *analysis, struct ibs_packet *packet)
{
    struct ibs_digest digest;
    struct ibs_mad_view mad;
    ibs_digest_packet(&analysis->digester, &packet->frame, &packet->dissection, &digest, &mad);
    digest.key.source_qp |= IBS_KEY_SAMPLED;
    digest.hash = ibs_flow_key_hash(&analysis->digester, &digest.key);
    const struct ibs_step step = {&digest, &packet->frame, packet->id, &packet->verdict, &analysis->qps->context};
    if (!analysis->sflow.is_copy) {
        struct ibs_sflow_sample sample = ibs_sample_of(packet->frame.bytes + packet->dissection.outer.sample);
        const struct ibs_sampling how = {ibs_sflow_sampler(&analysis->sflow, &sample), sample.rate, sample.is_dropped};
        const struct ibs_flow *flow = ibs_qps_feed_sample(analysis->qps, &step, &how);
        if (!flow)
            return false;
        ibs_sflow_feed_rdma(&analysis->sflow, &analysis->events, &sample);
        count_oddities(analysis, &step);
        complete_verdict(packet, flow);
        packet->verdict.requester = 0; /* its PSN has no place in a sequence */
    } else {
        packet->verdict.marks |= IBS_MARK_DUPLICATE;
        count_oddities(analysis, &step);
    }
    analysis->counts.contents[IBS_CONTENT_RDMA]++;
    analysis->counts.samples++;
    return true;
}

bool ibs_analysis_feed_sample(struct ibs_analysis *analysis, struct ibs_packet *packet, struct ibs_error *error)
{
    error->fault = IBS_FAULT_NONE;
    if (!ibs_dissect_next_sample(&packet->frame, analysis->digester.roce_port, &packet->dissection))
        return false;
    packet->verdict = (struct ibs_verdict){0};
    analysis->events.packet = packet;
    bool fed =
        packet->dissection.content != IBS_CONTENT_RDMA || feed_sampled_rdma(analysis, packet) || ibs_qps_fail(error);
    if (packet->dissection.content == IBS_CONTENT_PFC_COUNTERS)
        ibs_sflow_feed_counters(&analysis->sflow, &analysis->events);
    ibs_stream_end_packet(&analysis->events);
    if (packet->verdict.qp && analysis->events.listener.hear)
        ibs_tell_packet(&analysis->events, packet, NULL);
    return fed;
}

static bool feed_bare_mad(struct ibs_analysis *analysis, struct ibs_packet packet, struct ibs_error *error)
{
    struct ibs_mad_view mad;
    packet.id = IBS_FRAME_UNCAPTURED | ++analysis->uncaptured;
    analysis->counts.contents[IBS_CONTENT_BARE_MAD]++;
    analysis->counts.frames++;
    ibs_mad_view_of(&packet.dissection, packet.frame.bytes, packet.frame.captured, packet.frame.time_ns, &mad);
    ibs_analysis_tick(analysis, packet.frame.time_ns);
    analysis->events.packet = &packet;
    bool fed = ibs_management_feed(analysis->management, &packet, &mad, error);
    packet.verdict.request = 0; /* no frame that anybody could look up */
    ibs_stream_end_packet(&analysis->events);
    ibs_tell_packet(&analysis->events, &packet, &mad);
    return fed;
}

bool ibs_analysis_feed_event(struct ibs_analysis *analysis, const struct ibs_event *event, struct ibs_error *error)
{
    if (event->type == IBS_ON_MAD)
        return feed_bare_mad(analysis, *event->packet, error);
    struct ibs_event placed = *event;
    placed.fabric = analysis->events.fabric;
    ibs_analysis_tick(analysis, event->time_ns);
    if (event->type == IBS_ON_COUNTERS)
        ibs_fabric_read_counters(ibs_management_fabric(analysis->management), &event->subject,
                                 event->packet->frame.bytes + IBS_PERF_DATA_OFFSET, 0);
    if (event->type == IBS_ON_FINDING)
        ibs_stream_tell_evidence(&analysis->events, event->evidence);
    else
        ibs_stream_tell(&analysis->events, &placed);
    return true;
}

void ibs_analysis_expect_log(struct ibs_analysis *analysis)
{
    analysis->options.without_capture = true;
    ibs_management_expect_log(analysis->management);
}

void ibs_analysis_count_log_line(struct ibs_analysis *analysis, int64_t time_ns)
{
    struct ibs_capture_counts *counts = &analysis->counts;
    counts->first_ns = counts->frames || counts->log_lines ? MIN(counts->first_ns, time_ns) : time_ns;
    counts->last_ns = MAX(counts->last_ns, time_ns);
    counts->time_digits = analysis->events.time_digits = MAX(counts->time_digits, USUAL_TIME_DIGITS);
    counts->log_lines++;
    analysis->logged_ns = time_ns;
}

int64_t ibs_analysis_time_ns(const struct ibs_analysis *analysis)
{
    return analysis->events.clock.current.time_ns;
}

bool ibs_analysis_is_new_in_log(const struct ibs_analysis *analysis, int64_t time_ns)
{
    return analysis->logged_ns || time_ns > analysis->logged_before_ns;
}

bool ibs_analysis_take_topology(struct ibs_analysis *analysis, const char *text, size_t size, int64_t time_ns,
                                struct ibs_error *error)
{
    struct ibs_fabric *fabric = ibs_management_fabric(analysis->management);
    bool is_later = ibs_fabric_node_count(fabric) > 0;
    analysis->options.without_capture = true;
    if (is_later)
        ibs_analysis_tick(analysis, MAX(time_ns, analysis->events.clock.current.time_ns));
    if (!ibs_fabric_judge_topology(fabric, text, size, error))
        return false;
    if (is_later) {
        ibs_fabric_find_causes(fabric, true);
        ibs_fabric_review_links(fabric, true);
    }
    return true;
}

void ibs_analysis_archive(struct ibs_analysis *analysis, struct ibs_archive *archive)
{
    struct ibs_clock *clock = &analysis->events.clock;
    int64_t logged_ns = analysis->logged_ns ? analysis->logged_ns : analysis->logged_before_ns;
    IBS_KEEP(archive, clock->now_ns, IBS_CLOCK_LATEST_NS);
    IBS_KEEP(archive, clock->current.at_ns, (uint64_t)clock->now_ns);
    IBS_KEEP(archive, clock->current.time_ns, INT64_MAX);
    IBS_KEEP(archive, logged_ns, INT64_MAX);
    if (ibs_archive_reads(archive))
        analysis->logged_before_ns = logged_ns;
    ibs_fabric_archive(ibs_management_fabric(analysis->management), archive);
}

void ibs_analysis_hear(struct ibs_analysis *analysis, const struct ibs_hearsay *hearsay, struct ibs_error *error)
{
    struct ibs_fabric *fabric = ibs_management_fabric(analysis->management);
    ibs_fabric_hear(fabric, hearsay, IBS_FRAME_UNCAPTURED | ++analysis->uncaptured);
    if (!analysis->options.idle_ns)
        ibs_fabric_is_within_limits(fabric, error);
}

/* It gets the MAD of a Trap, in the class whose notices have room for their issuer's GID. */
void ibs_analysis_hear_notice(struct ibs_analysis *analysis, const uint8_t *notice, int64_t time_ns)
{
    uint8_t bytes[IBS_MAD_BYTES] = {0};
    ibs_mad_set_base_version(bytes, 1);
    ibs_mad_set_mgmt_class(bytes, IBS_CLASS_SA);
    ibs_mad_set_class_version(bytes, 2);
    ibs_mad_set_method(bytes, IBS_METHOD_TRAP);
    ibs_mad_set_attribute_id(bytes, IBS_ATTR_NOTICE);
    memcpy(bytes + IBS_SA_DATA_OFFSET, notice, ibs_notice_size);
    struct ibs_packet packet = {.id = IBS_FRAME_UNCAPTURED | ++analysis->uncaptured,
                                .frame = {.bytes = bytes,
                                          .time_ns = time_ns,
                                          .captured = sizeof bytes,
                                          .length = sizeof bytes,
                                          .time_digits = USUAL_TIME_DIGITS}};
    ibs_dissect_bare_mad(&packet.frame, ibs_notice_issuer_lid(notice), 0, &packet.dissection);
    struct ibs_mad_view mad;
    ibs_mad_view_of(&packet.dissection, bytes, sizeof bytes, time_ns, &mad);
    mad.packet = &packet;
    mad.now_ns = analysis->events.clock.now_ns;
    if (ibs_management_hear_notice(analysis->management, &mad))
        ibs_tell_notice(&analysis->events, &packet, &mad.notice);
}

static void expect(struct ibs_analysis *analysis, const struct ibs_digested *next)
{
    ibs_prefetch((uintptr_t)next->digests + 4 * IBS_TURNS_AHEAD * sizeof *next->digests);
    ibs_qps_expect(analysis->qps, next->digests, next->count);
    const struct ibs_mad_view *mad = ibs_mad_ahead(next, IBS_TURNS_AHEAD);
    if (!mad)
        return;
    ibs_management_expect(analysis->management, mad);
    const struct ibs_digest *digest = &next->digests[IBS_TURNS_AHEAD];
    if (!mad->has_notice && mad->size >= ibs_mad_size)
        ibs_management_expect_copy(analysis->management, mad, ibs_qps_likely_row(analysis->qps, digest), digest->psn);
    const struct ibs_listener *listener = &analysis->events.listener;
    if (listener->expect && ibs_mad_announced(mad))
        listener->expect(listener->context, &mad->notice);
}

G_GNUC_NO_INLINE bool ibs_analysis_feed_digested(struct ibs_analysis *analysis, struct ibs_packet *packet,
                                                 const struct ibs_digested *next, struct ibs_error *error)
{
    expect(analysis, next);
    const struct ibs_frame frame = packet->frame; /* or clang's analyzer takes all of the packet to stay unwritten */
    ibs_dissect(&frame, analysis->digester.roce_port, &packet->dissection);
    return feed_packet(analysis, packet, next->digests, next->mads, error);
}

/* The fast path stays closed to a packet that would move the capture's start or make the clock tick. */
static struct ibs_open_span open_span(const struct ibs_analysis *analysis)
{
    int64_t from_ns = MAX(analysis->counts.first_ns, earliest_without_tick(analysis));
    bool is_closed = ibs_stream_wants(&analysis->events, IBS_ON_PACKET);
    return (struct ibs_open_span){from_ns, is_closed ? 0 : (uint64_t)ibs_elapsed_ns(from_ns, analysis->next_tick_ns)};
}

static void give_plain_briefs(const struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t at,
                              size_t end)
{
    struct ibs_brief briefs[BRIEFS_AT_ONCE];
    while (at < end) {
        size_t count = 0;
        for (; at < end && count < BRIEFS_AT_ONCE; at++) {
            const struct ibs_digest *digest = &block->digests[at];
            briefs[count++] = (struct ibs_brief){.frame = block->first + at,
                                                 .time_ns = digest->time_ns,
                                                 .qp = block->rows[at].qp,
                                                 .requester = block->rows[at].requester,
                                                 .wire_length = digest->wire_length,
                                                 .new_bytes = digest->payload_length,
                                                 .psn = digest->psn,
                                                 .content = IBS_CONTENT_RDMA,
                                                 .is_request = !ibs_shape_is_reply(digest->shape)};
        }
        analysis->briefs.take(analysis->briefs.context, briefs, count);
    }
}

struct ibs_open_span ibs_analysis_span_for_shards(const struct ibs_analysis *analysis)
{
    return ibs_qps_allow_shards(analysis->qps) ? open_span(analysis) : (struct ibs_open_span){0};
}

bool ibs_analysis_gives_briefs(const struct ibs_analysis *analysis)
{
    return analysis->briefs.take;
}

/* They move the clock as their turns on the general path would have. */
void ibs_analysis_count_fast_packets(struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t end,
                                     struct ibs_fast_totals totals)
{
    struct ibs_capture_counts *counts = &analysis->counts;
    if (!totals.packets)
        return;
    counts->frames += totals.packets;
    counts->contents[IBS_CONTENT_RDMA] += totals.packets;
    counts->truncated += totals.truncated;
    counts->last_ns = MAX(counts->last_ns, totals.last_ns);
    ibs_clock_set(&analysis->events.clock, totals.last_ns);
    if (analysis->briefs.take)
        give_plain_briefs(analysis, block, end - totals.packets, end);
}

struct block {
    struct ibs_qp_block fast;
    const struct ibs_digested *digested;
    struct ibs_analysis *analysis;
    struct ibs_error *error;
    uint64_t counted; /* of the packets on the fast path */
};

static void catch_up(struct block *block, size_t index)
{
    if (block->fast.totals.packets == block->counted)
        return;
    struct ibs_fast_totals totals = block->fast.totals;
    block->fast.totals = (struct ibs_fast_totals){.packets = totals.packets};
    totals.packets -= block->counted;
    block->counted += totals.packets;
    ibs_analysis_count_fast_packets(block->analysis, &block->fast, index, totals);
}

IBS_INLINE void give_brief(const struct ibs_analysis *analysis, const struct ibs_packet *packet)
{
    if (!analysis->briefs.take)
        return;
    struct ibs_brief brief = ibs_brief_of(packet);
    analysis->briefs.take(analysis->briefs.context, &brief, 1);
}

static bool feed_all_samples(struct ibs_analysis *analysis, struct ibs_packet *packet, struct ibs_error *error)
{
    while (ibs_analysis_feed_sample(analysis, packet, error))
        give_brief(analysis, packet);
    return !error->fault;
}

static bool feed_general_path(struct ibs_qp_block *fast, size_t index)
{
    const struct ibs_digest *digest = &fast->digests[index];
    struct block *block = (struct block *)fast;
    struct ibs_analysis *analysis = block->analysis;
    catch_up(block, index);
    if (digest->flags & IBS_DIGEST_FILTERED)
        return true;
    bool fed;
    if (ibs_digest_needs_dissection(digest) || analysis->events.listener.hear || analysis->briefs.take) {
        struct ibs_packet packet;
        ibs_expect_frames(fast->frames + index, fast->count - index);
        packet.id = fast->first + index;
        packet.frame = fast->frames[index];
        struct ibs_digested next = ibs_digested_from(block->digested, index);
        fed = ibs_analysis_feed_digested(analysis, &packet, &next, block->error);
        if (fed)
            give_brief(analysis, &packet);
        if (G_UNLIKELY(digest->content == IBS_CONTENT_SFLOW) && fed)
            fed = feed_all_samples(analysis, &packet, block->error);
    } else {
        struct ibs_verdict verdict = {0};
        const struct ibs_step step = {digest, &fast->frames[index], fast->first + index, &verdict,
                                      &analysis->qps->context};
        const struct ibs_flow *flow;
        move_clock(analysis, step.frame);
        fed = feed_digest(analysis, &step, &flow) || ibs_qps_fail(block->error);
    }
    fast->open = open_span(analysis);
    return fed;
}

bool ibs_analysis_feed_block(struct ibs_analysis *analysis, ibs_frame_id first, const struct ibs_frame *frames,
                             const struct ibs_digested *digested, struct ibs_error *error)
{
    struct block block = {
        {first, frames, digested->digests, digested->count, .open = open_span(analysis), .feed = feed_general_path},
        digested,
        analysis,
        error,
        0};
    if (analysis->plain_rows)
        block.fast.rows = (void *)g_array_set_size(analysis->plain_rows, (guint)digested->count)->data;
    bool fed = ibs_qps_feed_block(analysis->qps, &block.fast);
    catch_up(&block, digested->count);
    return fed;
}

void ibs_analysis_set_drops(struct ibs_analysis *analysis, uint64_t dropped)
{
    if (dropped > analysis->counts.dropped)
        ibs_tell_drops(&analysis->events, dropped - analysis->counts.dropped);
    analysis->counts.dropped = dropped;
    analysis->counts.drops_known = true;
    note_capture_loss(analysis);
}

void ibs_analysis_finish(struct ibs_analysis *analysis)
{
    if (analysis->finished)
        return;
    analysis->finished = true;
    ibs_stream_show_clock(&analysis->events);
    const struct ibs_capture_counts *counts = &analysis->counts;
    analysis->counts.mirror_lost += ibs_mirrors_review(&analysis->mirrors, &analysis->events);
    ibs_sflow_finish(&analysis->sflow, &analysis->events);
    ibs_management_finish(analysis->management);
    ibs_qps_finish(analysis->qps);
    ibs_pauses_finish(analysis->pauses, counts->last_ns - counts->first_ns);
    if (!counts->contents[IBS_CONTENT_RDMA] && !analysis->options.without_capture)
        ibs_tell_no_rdma(&analysis->events, counts, analysis->options.filtered);
}

const struct ibs_digester *ibs_analysis_digester(const struct ibs_analysis *analysis)
{
    return &analysis->digester;
}

const struct ibs_analysis_options *ibs_analysis_options(const struct ibs_analysis *analysis)
{
    return &analysis->options;
}

const struct ibs_capture_counts *ibs_analysis_counts(const struct ibs_analysis *analysis)
{
    return &analysis->counts;
}

const struct ibs_qps *ibs_analysis_qps(const struct ibs_analysis *analysis)
{
    return analysis->qps;
}

struct ibs_management *ibs_analysis_management(const struct ibs_analysis *analysis)
{
    return analysis->management;
}

const struct ibs_connections *ibs_analysis_connections(const struct ibs_analysis *analysis)
{
    return analysis->connections;
}

const struct ibs_pauses *ibs_analysis_pauses(const struct ibs_analysis *analysis)
{
    return analysis->pauses;
}

GPtrArray *ibs_analysis_findings(const struct ibs_analysis *analysis)
{
    struct ibs_cases *cases = ibs_cases_copy(analysis->events.cases);
    ibs_management_add_evidence(analysis->management, cases);
    GPtrArray *findings = ibs_cases_findings(cases, analysis->options.filtered);
    ibs_cases_free(cases);
    return findings;
}
