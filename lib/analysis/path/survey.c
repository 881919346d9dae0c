/* The first reading: each point's own analysis, its flows, and a sample of its packets. Whether a packet is sampled
 * follows from its identity, so all points choose the same ones, however little their files overlap. */
#include "dissectors/link.h"
#include "lib/analysis/path/model.h"
#include "lib/analysis/qp/row.h"
#include "lib/base/order.h"

enum {
    SAMPLES_OF_ALL_POINTS = 1 << 19,
    SAMPLES_OF_A_POINT = 1 << 15,
    FLOWS_AT_A_TIME = 64,
    PINNED_OF_A_LANE = 8,        /* its first packets at each point, so that a quiet lane is sampled too */
    LEAST_PERCENT_OF_COPIES = 25 /* at a point that doubles its packets; fewer may be quick resends */
};

static struct ibs_lane *find_lane(const struct ibs_paths *paths, const struct ibs_address *source,
                                  const struct ibs_address *destination)
{
    return g_hash_table_lookup(paths->lanes_by_ends, &(struct ibs_lane){*source, .destination = *destination});
}

static struct ibs_lane *lane_of(struct ibs_paths *paths, const struct ibs_dissection *packet)
{
    struct ibs_lane ends = {.index = paths->lanes->len};
    ibs_dissection_addresses(packet, &ends.source, &ends.destination);
    struct ibs_lane *lane = find_lane(paths, &ends.source, &ends.destination);
    if (lane)
        return lane;
    lane = g_memdup2(&ends, sizeof ends);
    lane->reverse = find_lane(paths, &ends.destination, &ends.source);
    if (lane->reverse)
        lane->reverse->reverse = lane;
    g_ptr_array_add(paths->lanes, lane);
    g_hash_table_add(paths->lanes_by_ends, lane);
    return lane;
}

static void hear(void *context, const struct ibs_event *event)
{
    struct ibs_paths *paths = context;
    const struct ibs_subject *subject = &event->evidence->subject;
    enum ibs_finding_kind kind = event->evidence->diagnosis->kind;
    struct ibs_lane *lane =
        subject->kind == IBS_ABOUT_QP ? find_lane(paths, &subject->qp.address, &subject->qp.peer_address) : NULL;
    if (lane && kind == IBS_FINDING_MTU_BLACK_HOLE)
        lane->black_holed |= ibs_point_bit(paths->surveyed->point.index);
    if (lane && ibs_is_placed_kind(kind) && event->evidence->severity > IBS_INFO)
        lane->suspecting |= ibs_point_bit(paths->surveyed->point.index);
}

void ibs_survey_begin(struct ibs_paths *paths, uint32_t point, bool filtered)
{
    static const unsigned wanted = 1U << IBS_ON_FINDING;
    paths->surveyed = &paths->sites[point];
    paths->analysis = ibs_analysis_new(&(struct ibs_analysis_options){
        .filtered = filtered, .digester = &paths->digester, .listener = {hear, .context = paths, &wanted}});
    for (guint i = 0; i < paths->lanes->len; i++)
        ((struct ibs_lane *)paths->lanes->pdata[i])->packets = 0;
}

static int32_t udp_source_port_of(const struct ibs_dissection *packet)
{
    return packet->udp == IBS_ABSENT ? IBS_UNKNOWN : (int32_t)ibs_udp_source_port(packet->bytes + packet->udp);
}

static struct ibs_path_flow *add_flow(struct ibs_paths *paths, const struct ibs_frame *frame,
                                      const struct ibs_digest *digest)
{
    struct ibs_dissection packet;
    ibs_dissect(frame, paths->digester.roce_port, &packet);
    struct ibs_path_flow *flow = ibs_aging_add_hashed(&paths->flows, &digest->key, digest->hash, 0);
    flow->index = paths->flows.count;
    flow->lane = lane_of(paths, &packet);
    flow->udp_source_port = udp_source_port_of(&packet);
    flow->qpn = IBS_UNKNOWN;
    flow->first_identification = (uint16_t)digest->fingerprint;
    return flow;
}

static guint most_samples(const struct ibs_paths *paths)
{
    return MIN(SAMPLES_OF_ALL_POINTS / paths->site_count, (guint)SAMPLES_OF_A_POINT);
}

/* Halves the share of packets that are sampled. Packets that are all alike cannot be thinned so, and are cut off. */
static void thin_out(struct ibs_site *site, guint most)
{
    struct ibs_sample *samples = (void *)site->samples->data;
    guint kept = 0;
    site->sample_mask = site->sample_mask >> 1 | UINT64_C(1) << 63;
    for (guint i = 0; i < site->samples->len && kept < most - most / 8; i++)
        if (samples[i].is_pinned || !(samples[i].identity & site->sample_mask))
            samples[kept++] = samples[i];
    g_array_set_size(site->samples, kept);
}

static void note_mirror(struct ibs_site *site, const struct ibs_dissection *packet)
{
    struct ibs_address sender = packet->outer.is_mirrored ? ibs_mirror_sender(packet) : (struct ibs_address){0};
    enum ibs_mirror_direction direction = ibs_mirror_view_of(packet).direction;
    bool differs = site->mirror.is_noted && memcmp(&sender, &site->mirror.sender, sizeof sender) != 0;
    site->mirror.sender = differs ? (struct ibs_address){0} : sender;
    site->mirror.direction =
        site->mirror.is_noted && direction != site->mirror.direction ? IBS_MIRROR_EITHER : direction;
    site->mirror.is_noted = true;
}

static void take_sample(struct ibs_paths *paths, struct ibs_path_flow *flow, const struct ibs_frame *frame,
                        const struct ibs_digest *digest, uint64_t identity)
{
    struct ibs_site *site = paths->surveyed;
    struct ibs_dissection packet;
    ibs_dissect(frame, paths->digester.roce_port, &packet);
    note_mirror(site, &packet);
    if (udp_source_port_of(&packet) != flow->udp_source_port)
        flow->udp_source_port = IBS_UNKNOWN;
    /* CNPs that are all alike would only crowd the others out. */
    if (ibs_opcodes[digest->opcode].traits & IBS_OP_CNP && !(uint16_t)digest->fingerprint)
        return;
    struct ibs_sample sample = {identity, frame->time_ns, flow->lane->index,
                                .is_marked = digest->flags & (IBS_DIGEST_ECN | IBS_DIGEST_FECN),
                                .is_pinned = flow->lane->packets <= PINNED_OF_A_LANE &&
                                             flow->lane->index < most_samples(paths) / PINNED_OF_A_LANE / 4};
    if (packet.network_kind == IBS_NETWORK_IPV4)
        sample.hop_limit = (uint8_t)ibs_ipv4_ttl(packet.bytes + packet.network);
    else if (packet.network_kind != IBS_NETWORK_NONE)
        sample.hop_limit = (uint8_t)ibs_grh_hop_limit(packet.bytes + packet.network);
    g_array_append_val(site->samples, sample);
    if (site->samples->len >= most_samples(paths))
        thin_out(site, most_samples(paths));
}

/* A sender that goes back to where a gap began has lost that packet in front of this point. */
IBS_INLINE void follow_gaps(struct ibs_site *site, struct ibs_path_flow *flow, const struct ibs_digest *digest)
{
    struct ibs_psn_gap *gap = &flow->gap;
    /* One rare branch, since the kinds of packet come in no order. */
    bool is_request = ibs_opcodes[digest->opcode].traits & IBS_OP_REQUEST;
    int32_t lead = ibs_psn_lead(digest->psn, gap->latest_psn[true]);
    if (G_UNLIKELY(is_request & ((lead < 0) | ((lead > 1) & !gap->follows_read[true])))) {
        if (lead < 0 && gap->is_open && digest->psn == gap->first_psn)
            g_hash_table_insert(site->earlier_losses, GUINT_TO_POINTER(flow->lane->index),
                                GUINT_TO_POINTER(ibs_earlier_losses(site, flow->lane->index) + 1));
        gap->first_psn = (gap->latest_psn[true] + 1) & IBS_QPN_MASK;
        gap->is_open = lead > 1;
    }
    gap->latest_psn[is_request] = digest->psn;
    gap->follows_read[is_request] = digest->message == IBS_READ;
}

IBS_INLINE void take_packet(struct ibs_paths *paths, struct ibs_path_flow *flow, const struct ibs_frame *frame,
                            const struct ibs_digest *digest)
{
    struct ibs_site *site = paths->surveyed;
    flow->points |= ibs_point_bit(site->point.index);
    flow->packets++;
    flow->numbers_packets |= (uint16_t)digest->fingerprint != flow->first_identification;
    follow_gaps(site, flow, digest);
    uint64_t identity = ibs_hash_word(flow->index * UINT64_C(0xC2B2AE3D27D4EB4F), ibs_packet_print(digest));
    if (G_UNLIKELY((++flow->lane->packets <= PINNED_OF_A_LANE) | !(identity & site->sample_mask)))
        take_sample(paths, flow, frame, digest, identity);
}

bool ibs_survey_feed(struct ibs_paths *paths, ibs_frame_id first, const struct ibs_frame *frames,
                     const struct ibs_digested *digested, struct ibs_error *error)
{
    struct ibs_path_flow *flows[FLOWS_AT_A_TIME + IBS_FLOWS_AHEAD];
    for (size_t i = 0; i < digested->count;) {
        size_t count = MIN(digested->count - i, (size_t)FLOWS_AT_A_TIME);
        ibs_paths_find_flows(paths, digested->digests + i, count, flows);
        for (size_t at = 0; at < count; at++, i++) {
            const struct ibs_digest *digest = &digested->digests[i];
            ibs_prefetch((uintptr_t)flows[at + IBS_FLOWS_AHEAD] + offsetof(struct ibs_path_flow, route));
            if (G_LIKELY(flows[at])) {
                take_packet(paths, flows[at], &frames[i], digest);
            } else if (ibs_is_rdma(digest)) {
                if (ibs_aging_is_full(&paths->flows))
                    return ibs_fail(error, IBS_FAULT_UNUSABLE,
                                    "more than %u flows, which is the limit: narrow them with -f", paths->flows.limit);
                take_packet(paths, add_flow(paths, &frames[i], digest), &frames[i], digest);
                count = at; /* the others may have moved */
            }
        }
    }
    return ibs_analysis_feed_block(paths->analysis, first, frames, digested, error);
}

static int by_identity(const void *left, const void *right)
{
    const struct ibs_sample *a = left;
    const struct ibs_sample *b = right;
    return ibs_order(a->identity, b->identity);
}

/* Which of two equal packets another point saw cannot be told before the clocks are known. */
static void keep_unique_samples(struct ibs_site *site)
{
    g_array_sort(site->samples, by_identity);
    struct ibs_sample *samples = (void *)site->samples->data;
    guint kept = 0;
    for (guint i = 0, end; i < site->samples->len; i = end) {
        for (end = i + 1; end < site->samples->len && samples[end].identity == samples[i].identity;)
            end++;
        if (end == i + 1 || ABS(samples[end - 1].time_ns - samples[i].time_ns) <= site->copy_gap_ns)
            samples[kept++] = samples[i];
    }
    g_array_set_size(site->samples, kept);
}

static void learn_pairs(struct ibs_paths *paths, const struct ibs_qps *qps)
{
    struct ibs_qp_row row;
    for (uint32_t id = 1; id <= ibs_qps_last_id(qps); id++) {
        if (!ibs_qps_row(qps, id, &row))
            continue;
        struct ibs_flow_key key = ibs_flow_key_of(&paths->digester, &row.address, &row.peer_address, row.peer_qpn);
        struct ibs_path_flow *flow =
            ibs_aging_find_hashed(&paths->flows, &key, ibs_flow_key_hash(&paths->digester, &key));
        if (flow && row.qpn != IBS_UNKNOWN)
            flow->qpn = row.qpn;
    }
}

void ibs_survey_end(struct ibs_paths *paths, uint64_t dropped)
{
    struct ibs_site *site = paths->surveyed;
    if (dropped)
        ibs_analysis_set_drops(paths->analysis, dropped);
    ibs_analysis_finish(paths->analysis);
    const struct ibs_capture_counts *counts = ibs_analysis_counts(paths->analysis);
    site->point.packets = counts->contents[IBS_CONTENT_RDMA] - counts->samples;
    site->point.first_ns = MIN(counts->first_ns, IBS_CLOCK_LATEST_NS);
    site->point.last_ns = MIN(counts->last_ns, IBS_CLOCK_LATEST_NS);
    site->point.dropped = dropped + counts->mirror_lost;
    site->copy_gap_ns = counts->duplicates ? IBS_CLOSE_COPY_GAP_NS : IBS_UNKNOWN;
    if (counts->duplicates * 100 > site->point.packets * LEAST_PERCENT_OF_COPIES)
        site->copy_gap_ns = IBS_COPY_GAP_NS;
    site->tick_ns = IBS_SECOND_NS;
    for (unsigned i = 0; i < counts->time_digits; i++)
        site->tick_ns /= 10;
    site->findings = ibs_analysis_findings(paths->analysis);
    learn_pairs(paths, ibs_analysis_qps(paths->analysis));
    keep_unique_samples(site);
    g_clear_pointer(&paths->analysis, ibs_analysis_free);
}
