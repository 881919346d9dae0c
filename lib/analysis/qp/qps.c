/* Finds each packet's flow, and hands the packet to the analysis of its kind. */
#include "lib/analysis/qp/qps.h"

#include "dissectors/link.h"
#include "lib/analysis/qp/sequence.h"

struct ibs_qps *ibs_qps_new(const struct ibs_digester *digester, struct ibs_event_stream *events,
                            const uint64_t *packets)
{
    struct ibs_qps *qps = g_new0(struct ibs_qps, 1);
    ibs_flow_table_init(&qps->table, digester);
    qps->context = (struct ibs_qp_context){events, digester->roce_port, .sample.packets = packets,
                                           .under_review = g_ptr_array_new()};
    ibs_candidates_init(&qps->candidates);
    ibs_copies_init(&qps->copies);
    return qps;
}

static void free_contents(struct ibs_flow *flow)
{
    ibs_runs_settle(flow);
    ibs_histogram_clear(&flow->retired.sizes);
    g_clear_pointer(&flow->retired.messages.others, g_free);
    ibs_histogram_clear(&flow->latencies);
    if (flow->faults) {
        g_clear_pointer(&flow->faults->questions, g_array_unref);
        g_clear_pointer(&flow->faults->setbacks, g_array_unref);
        g_clear_pointer(&flow->faults->samplers, g_array_unref);
        g_clear_pointer(&flow->faults->missed.holes, g_array_unref);
    }
    g_clear_pointer(&flow->faults, g_free);
    g_clear_pointer(&flow->candidate, g_free);
}

void ibs_qps_free(struct ibs_qps *qps)
{
    for (uint32_t id = 1; id <= qps->table.last_id; id++)
        if (ibs_flow_table_at(&qps->table, id)->path)
            free_contents(ibs_flow_table_at(&qps->table, id));
    g_ptr_array_unref(qps->context.under_review);
    ibs_candidates_clear(&qps->candidates);
    ibs_copies_clear(&qps->copies);
    ibs_flow_table_clear(&qps->table);
    g_free(qps);
}

bool ibs_qps_fail(struct ibs_error *error)
{
    return ibs_fail(error, IBS_FAULT_DAMAGED,
                    "more than %d QPs, which is the limit: select fewer with a BPF filter (-f)", IBS_MAX_FLOWS);
}

static void close_flow(struct ibs_qps *qps, struct ibs_flow *flow)
{
    ibs_flow_table_close(&qps->table, flow);
    ibs_candidates_withdraw(&qps->candidates, flow);
    ibs_runs_settle(flow);
}

static void close_connection(struct ibs_qps *qps, struct ibs_flow *flow)
{
    close_flow(qps, flow);
    if (flow->peer)
        close_flow(qps, flow->peer);
}

static void rename_in_findings(const struct ibs_qps *qps, const struct ibs_flow *flow)
{
    if (!flow->faults)
        return;
    struct ibs_subject subject = ibs_flow_subject(flow);
    ibs_cases_rename(qps->context.events->cases, &subject);
}

/* `first` gives its connection index to both. */
static void pair(struct ibs_qps *qps, struct ibs_flow *first, struct ibs_flow *second, enum ibs_pairing how)
{
    first->peer = second;
    second->peer = first;
    first->paired_by = second->paired_by = (uint8_t)how;
    ibs_candidates_withdraw(&qps->candidates, first);
    ibs_candidates_withdraw(&qps->candidates, second);
    if (second->path->stray.responder == second->id)
        second->path->stray.responder = 0;
    rename_in_findings(qps, first);
    rename_in_findings(qps, second);
    ibs_setbacks_take_over(first, second, &qps->context);
    ibs_setbacks_take_over(second, first, &qps->context);
    if (!first->connection)
        first->connection = ++qps->last_connection;
    first->connection = second->connection =
        MIN(first->connection, second->connection ? second->connection : UINT32_MAX);
    if (first->mtu || second->mtu)
        ibs_runs_learn_mtu(first, MAX(first->mtu, second->mtu));
}

static struct ibs_flow *find_between(const struct ibs_qps *qps, const struct ibs_flow_key *key,
                                     const struct ibs_address *source, const struct ibs_address *destination)
{
    bool has_gids = source->kind == IBS_ADDRESS_GID;
    return ibs_flow_table_find(&qps->table, key, ibs_flow_key_hash(qps->table.digester, key),
                               has_gids ? source->bytes : NULL, destination->bytes);
}

/* The datagrams that two QPs exchange share a connection index. */
static uint32_t connection_of_reverse(const struct ibs_qps *qps, const struct ibs_flow *flow)
{
    const struct ibs_path *back = flow->path->reverse;
    struct ibs_flow_key key =
        ibs_flow_key_of(qps->table.digester, &back->source, &back->destination, flow->key.source_qp & IBS_QPN_MASK);
    key.source_qp = IBS_KEY_HAS_SOURCE | (flow->key.source_qp & IBS_KEY_SAMPLED) | (flow->key.dest_qp & IBS_QPN_MASK);
    const struct ibs_flow *reverse = find_between(qps, &key, &back->source, &back->destination);
    return reverse ? reverse->connection : 0;
}

G_GNUC_NO_INLINE static struct ibs_flow *open_flow(struct ibs_qps *qps, const struct ibs_step *step)
{
    struct ibs_dissection packet;
    struct ibs_address source;
    struct ibs_address destination;
    ibs_step_dissect(step, &packet);
    ibs_dissection_addresses(&packet, &source, &destination);
    struct ibs_flow *flow = ibs_flow_table_add(&qps->table, &step->digest->key, &source, &destination);
    if (flow && flow->key.source_qp & IBS_KEY_HAS_SOURCE) {
        flow->paired_by = IBS_PAIRED_BY_DETH;
        flow->connection = connection_of_reverse(qps, flow);
    }
    return flow;
}

/* A CNP has a traffic class of its own, so it describes a flow only until another packet does. */
G_GNUC_NO_INLINE static void describe_flow(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_opcode *opcode = &ibs_opcodes[step->digest->opcode];
    if (opcode->traits & (IBS_OP_REQUEST | IBS_OP_RESPONSE)) {
        flow->flags |= IBS_FLOW_DESCRIBED;
        flow->transport = opcode->transport;
    } else if (flow->packets) {
        return;
    }
    if (!flow->packets) {
        flow->first_frame = step->id;
        flow->first_ns = step->digest->time_ns;
        flow->interface = step->digest->interface;
        flow->fingerprint = step->digest->fingerprint;
    }

    struct ibs_dissection packet;
    ibs_step_dissect(step, &packet);
    const uint8_t *bytes = packet.bytes;
    flow->udp_source_port = ibs_step_source_port(step);
    flow->vlan = (int16_t)(packet.vlan == IBS_ABSENT ? IBS_UNKNOWN : (int)ibs_vlan_id(bytes + packet.vlan));
    flow->sl = (int8_t)(packet.lrh == IBS_ABSENT ? IBS_UNKNOWN : (int)ibs_lrh_sl(bytes + packet.lrh));
    flow->dscp = IBS_UNKNOWN;
    if (packet.network_kind == IBS_NETWORK_IPV4)
        flow->dscp = (int8_t)ibs_ipv4_dscp(bytes + packet.network);
    else if (packet.network_kind == IBS_NETWORK_IPV6)
        flow->dscp = (int8_t)ibs_ipv6_dscp(bytes + packet.network);
}

G_GNUC_NO_INLINE static struct ibs_flow *reopen(struct ibs_qps *qps, struct ibs_flow *flow, const struct ibs_step *step)
{
    close_connection(qps, flow);
    flow = open_flow(qps, step);
    if (flow)
        describe_flow(flow, step);
    return flow;
}

static void unpair(struct ibs_qps *qps, struct ibs_flow *requester)
{
    struct ibs_flow *responder = requester->peer;
    requester->peer = responder->peer = NULL;
    requester->paired_by = responder->paired_by = IBS_UNPAIRED;
    requester->flags &= ~(uint32_t)(IBS_FLOW_ANSWERED | IBS_FLOW_ON_PROBATION);
    responder->flags &= ~(uint32_t)(IBS_FLOW_ANSWERED | IBS_FLOW_ON_PROBATION);
    responder->connection = ++qps->last_connection;
    requester->path->is_ambiguous = true;
    ibs_histogram_clear(&requester->latencies);
    rename_in_findings(qps, requester);
    rename_in_findings(qps, responder);
    ibs_candidates_touch(&qps->candidates, requester);
    if (responder->flags & IBS_FLOW_REQUESTED)
        ibs_candidates_touch(&qps->candidates, responder);
}

/* For a reply that its flow's peer, if it has one, does not await. Returns the flow that it belongs to. */
G_GNUC_NO_INLINE static struct ibs_flow *seek_requester(struct ibs_qps *qps, struct ibs_flow *flow,
                                                        const struct ibs_step *step)
{
    if (flow->peer && !ibs_sequence_is_foreign_reply(flow, step->digest))
        return flow;
    struct ibs_flow *requester = ibs_candidates_match(&qps->candidates, flow, step);
    if (requester && flow->peer)
        flow = reopen(qps, flow, step);
    if (requester && flow) {
        pair(qps, requester, flow, IBS_PAIRED_BY_PSN);
        flow->response_psn = step->digest->psn;
    }
    for (struct ibs_flow *doubted; !requester && (doubted = ibs_candidates_disproved(flow, step));)
        unpair(qps, doubted);
    return flow;
}

/* The flow that the packet belongs to, which is a new one where a new connection has taken the QPN. */
IBS_INLINE struct ibs_flow *confirm_flow(struct ibs_qps *qps, struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    if (G_UNLIKELY(opcode->transport != flow->transport) && opcode->traits & (IBS_OP_REQUEST | IBS_OP_RESPONSE) &&
        !(digest->flags & IBS_DIGEST_BAD_ICRC) && flow->paired_by != IBS_PAIRED_BY_DETH)
        flow = reopen(qps, flow, step);
    if (G_UNLIKELY(!flow))
        return NULL;
    if (opcode->traits & IBS_OP_REQUEST) {
        if (G_UNLIKELY(ibs_psn_distance(digest->psn, flow->next) != 0) && flow->flags & IBS_FLOW_REQUESTED &&
            ibs_sequence_is_new_connection(flow, step))
            return reopen(qps, flow, step);
    } else if (opcode->traits & IBS_OP_RESPONSE && ibs_is_reliable_connection(opcode->transport)) {
        const struct ibs_flow *peer = flow->peer;
        if (G_UNLIKELY(!peer ||
                       (uint32_t)ibs_psn_distance(digest->psn, peer->acked) >= (uint64_t)(peer->next - peer->acked)))
            return seek_requester(qps, flow, step);
    }
    return flow;
}

/* Datagrams have no sequence to follow, nor has DC, whose initiators move from target to target. */
G_GNUC_NO_INLINE static void count_datagram(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    struct ibs_run *message = &flow->inline_runs[0];
    flow->payload_bytes += step->verdict->new_bytes = digest->payload_length;
    message->bytes = (opcode->traits & IBS_OP_FIRST ? 0 : message->bytes) + digest->payload_length;
    if (!(opcode->traits & IBS_OP_LAST) || opcode->message == IBS_MESSAGE_KINDS)
        return;
    if (opcode->message == IBS_READ)
        message->bytes = digest->word;
    else if (opcode->offsets[IBS_ATOMIC_ETH])
        message->bytes = IBS_ATOMIC_SIZE;
    ibs_tallies_add(&flow->retired.messages, opcode->message, message->bytes);
    ibs_histogram_add(&flow->retired.sizes, message->bytes);
    step->verdict->marks |= opcode->traits & IBS_OP_CONSUMES_RECEIVE ? IBS_MARK_CONSUMES_RECEIVE : 0;
}

/* Why a NAK that is not fatal was sent does not show. */
G_GNUC_NO_INLINE static void count_dc_response(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    flow->payload_bytes += step->verdict->new_bytes = digest->message == IBS_READ ? digest->payload_length : 0;
    ibs_refusal_count_alone(flow, step);
}

/* What a packet shows without any other. */
IBS_INLINE void note_oddities(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    if (G_UNLIKELY((digest->flags & (IBS_DIGEST_ECN | IBS_DIGEST_FECN | IBS_DIGEST_BECN)) |
                   (opcode->traits & IBS_OP_CNP)))
        ibs_congestion_note(flow, step);
    if (G_UNLIKELY(digest->flags & (IBS_DIGEST_BAD_ICRC | IBS_DIGEST_BAD_VCRC)))
        ibs_bad_crc_note(flow, step);
    if (G_UNLIKELY(digest->violation))
        ibs_flow_violate(flow, step, digest->violation);
}

IBS_INLINE void analyse(struct ibs_qps *qps, struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    note_oddities(flow, step);
    if (G_UNLIKELY(digest->flags & IBS_DIGEST_UNSOUND || opcode->transport != flow->transport))
        return;
    if (G_UNLIKELY(opcode->transport == IBS_UD || opcode->transport == IBS_DC)) {
        (opcode->traits & IBS_OP_RESPONSE ? count_dc_response : count_datagram)(flow, step);
    } else if (opcode->traits & IBS_OP_RESPONSE) {
        ibs_sequence_response(flow, step);
    } else if (G_LIKELY(opcode->traits & IBS_OP_REQUEST)) {
        ibs_sequence_request(flow, step);
        if (G_UNLIKELY(!flow->peer) && flow->transport != IBS_UC)
            ibs_candidates_touch(&qps->candidates, flow);
    }
}

/* NULL past the limit. */
IBS_INLINE struct ibs_flow *flow_of(struct ibs_qps *qps, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_flow *flow;
    if (digest->gids) {
        const uint8_t *gids = step->frame->bytes + digest->gids;
        flow = ibs_flow_table_find(&qps->table, &digest->key, digest->hash, gids, gids + IBS_GID_SIZE);
    } else {
        flow = ibs_flow_table_find(&qps->table, &digest->key, digest->hash, NULL, NULL);
    }
    if (G_UNLIKELY(!flow))
        flow = open_flow(qps, step);
    if (G_UNLIKELY(!flow))
        return NULL;
    if (G_UNLIKELY(!(flow->flags & IBS_FLOW_DESCRIBED)))
        describe_flow(flow, step);
    return flow;
}

struct ibs_flow *ibs_qps_feed_sample(struct ibs_qps *qps, const struct ibs_step *step, const struct ibs_sampling *how)
{
    struct ibs_flow *flow = flow_of(qps, step);
    if (!flow)
        return NULL;
    if (!flow->connection)
        flow->connection = ++qps->last_connection;
    note_oddities(flow, step);
    ibs_sample_note(flow, step, how);
    ibs_flow_count_packet(flow, step->digest);
    return flow;
}

struct ibs_flow *ibs_qps_feed(struct ibs_qps *qps, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_flow *flow = flow_of(qps, step);
    if (G_UNLIKELY(!flow))
        return NULL;
    if (G_UNLIKELY(ibs_copies_is_copy(&qps->copies, flow, digest))) {
        ibs_coverage_note_copy(flow, step);
        return flow;
    }
    flow = confirm_flow(qps, flow, step);
    if (G_UNLIKELY(!flow))
        return NULL;
    if (G_UNLIKELY(!flow->packets) && !flow->connection)
        flow->connection = ++qps->last_connection;

    analyse(qps, flow, step);
    ibs_flow_count_packet(flow, digest);
    return flow;
}

static struct ibs_flow_key key_towards(const struct ibs_qps *qps, const struct ibs_qp_end *from,
                                       const struct ibs_qp_end *to)
{
    return ibs_flow_key_of(qps->table.digester, &from->address, &to->address, to->qpn);
}

bool ibs_qps_connect(struct ibs_qps *qps, const struct ibs_qp_end ends[2], uint32_t mtu, int64_t time_ns)
{
    struct ibs_flow *flows[2];
    for (int side = 0; side < 2; side++) {
        const struct ibs_qp_end *from = &ends[side];
        const struct ibs_qp_end *to = &ends[!side];
        struct ibs_flow_key key = key_towards(qps, from, to);
        struct ibs_flow *old = find_between(qps, &key, &from->address, &to->address);
        if (old)
            close_connection(qps, old);
        struct ibs_flow *flow = flows[side] = ibs_flow_table_add(&qps->table, &key, &from->address, &to->address);
        if (!flow)
            return false;
        flow->next = flow->acked = flow->retired.end = flow->following = from->first_psn;
        if (mtu)
            ibs_runs_learn_mtu(flow, mtu);
        flow->last_ns = time_ns;
        flow->most_sends = from->most_sends;
        flow->flags |= IBS_FLOW_START_KNOWN | (from->has_responder_resources ? 0 : IBS_FLOW_NO_RESPONDER_RESOURCES);
    }
    pair(qps, flows[0], flows[1], IBS_PAIRED_BY_CM);
    return true;
}

void ibs_qps_disconnect(struct ibs_qps *qps, const struct ibs_qp_end ends[2])
{
    struct ibs_flow_key key = key_towards(qps, &ends[0], &ends[1]);
    struct ibs_flow *flow = find_between(qps, &key, &ends[0].address, &ends[1].address);
    if (flow && ibs_flow_qpn(flow) == (int32_t)ends[0].qpn && flow->peer) {
        flow->flags |= IBS_FLOW_DISCONNECTED;
        flow->peer->flags |= IBS_FLOW_DISCONNECTED;
    }
}

void ibs_qps_review(struct ibs_qps *qps)
{
    struct ibs_qp_context *context = &qps->context;
    ibs_coverage_review_sample(context, false);
    int kept = 0;
    for (guint i = 0; i < context->under_review->len; i++) {
        struct ibs_flow *flow = context->under_review->pdata[i];
        if (!(flow->flags & IBS_FLOW_UNDER_REVIEW))
            continue;
        bool undecided = ibs_late_review(flow, context);
        undecided |= ibs_setbacks_review(flow, context);
        undecided |= ibs_congestion_review(flow, context);
        undecided |= ibs_coverage_review(flow, context);
        if (undecided)
            context->under_review->pdata[kept++] = flow;
        else
            flow->flags &= ~(uint32_t)IBS_FLOW_UNDER_REVIEW;
    }
    g_ptr_array_set_size(context->under_review, kept);
}

static void conclude(struct ibs_qps *qps, struct ibs_flow *flow)
{
    struct ibs_qp_context *context = &qps->context;
    ibs_setbacks_conclude_stall(flow, context);
    ibs_runs_settle(flow);
    if (flow->flags & IBS_FLOW_LATE)
        ibs_late_decide(flow, context, false);
    if (flow->faults) {
        ibs_setbacks_conclude(flow, context);
        ibs_rnr_conclude(flow, context);
        ibs_congestion_conclude(flow, context);
        ibs_bad_crc_conclude(flow, context);
        ibs_atomic_conclude(flow, context);
    }
    ibs_coverage_conclude(flow, context);
    flow->flags &= ~(uint32_t)IBS_FLOW_UNDER_REVIEW;
}

static void forget(struct ibs_qps *qps, struct ibs_flow *flow)
{
    qps->expired += flow->packets != 0;
    close_flow(qps, flow);
    free_contents(flow);
    ibs_flow_table_remove(&qps->table, flow);
}

void ibs_qps_expire(struct ibs_qps *qps, int64_t before_ns)
{
    for (uint32_t id = 1; id <= qps->table.last_id; id++) {
        struct ibs_flow *flow = ibs_flow_table_at(&qps->table, id);
        struct ibs_flow *peer = flow->peer;
        if (!flow->path || flow->last_ns >= before_ns || (peer && peer->last_ns >= before_ns))
            continue;
        /* The last verdicts of each may concern the other. */
        conclude(qps, flow);
        if (peer)
            conclude(qps, peer);
        forget(qps, flow);
        if (peer)
            forget(qps, peer);
    }
}

void ibs_qps_finish(struct ibs_qps *qps)
{
    ibs_coverage_review_sample(&qps->context, true);
    for (uint32_t id = 1; id <= qps->table.last_id; id++)
        if (ibs_flow_table_at(&qps->table, id)->path)
            conclude(qps, ibs_flow_table_at(&qps->table, id));
    for (uint32_t id = 1; id <= qps->table.last_id; id++)
        if (ibs_flow_table_at(&qps->table, id)->faults)
            ibs_path_conclude(ibs_flow_table_at(&qps->table, id)->path, &qps->context);
}
