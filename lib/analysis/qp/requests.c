/* Places each request in its flow's sequence: new, past a gap, in a hole, or seen before. */
#include "dissectors/transport.h"
#include "lib/analysis/qp/sequence.h"

enum {
    LONGEST_PLAUSIBLE_GAP = 1 << 20,
    SHORTEST_PACKET_NS = 2, /* no link carries more than 500 million packets a second */
    TIMES_FASTER_UNSEEN = 16,
    PSNS_OF_A_LONG_RUN = 1024
};

/* The low bits of the address after the last byte that a READ asks for. */
G_GNUC_NO_INLINE static uint32_t read_end_address(const struct ibs_step *step)
{
    struct ibs_dissection packet;
    ibs_step_dissect(step, &packet);
    const uint8_t *reth = packet.bytes + packet.bth + ibs_opcodes[step->digest->opcode].offsets[IBS_RETH];
    return (uint32_t)ibs_reth_virtual_address(reth) + step->digest->word;
}

IBS_INLINE void describe_read(const struct ibs_flow *flow, const struct ibs_step *step, struct ibs_run *run)
{
    const struct ibs_digest *digest = step->digest;
    run->bytes = digest->word;
    if (G_UNLIKELY(digest->flags & IBS_DIGEST_HEADERS_CUT)) {
        run->flags |= IBS_RUN_OPEN_SPAN | IBS_RUN_OPEN_LENGTH;
    } else if (G_LIKELY(flow->mtu)) {
        run->span = ibs_read_span(run->bytes, flow->mtu);
    } else if (ibs_runs_longest_span(flow, run) > 1) {
        run->flags |= IBS_RUN_OPEN_SPAN;
        run->declared = read_end_address(step);
    }
}

/* The run that this packet is by itself. */
IBS_INLINE void describe(const struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, struct ibs_run *run)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    bool declares =
        opcode->offsets[IBS_RETH] && opcode->traits & IBS_OP_PAYLOAD && !(digest->flags & IBS_DIGEST_HEADERS_CUT);
    *run = (struct ibs_run){
        .first = psn,
        .frame = step->id,
        .time_ns = digest->time_ns,
        .span = 1,
        .bytes = digest->payload_length,
        .declared = declares ? digest->word : 0,
        .kind = opcode->message,
        .flags = (uint8_t)((opcode->traits & IBS_OP_FIRST ? IBS_RUN_STARTS : 0) |
                           (opcode->traits & IBS_OP_LAST ? IBS_RUN_ENDS : 0) | (declares ? IBS_RUN_DECLARED : 0)),
    };
    if (G_LIKELY(opcode->message < IBS_READ))
        return;
    if (opcode->message == IBS_READ) {
        describe_read(flow, step, run);
    } else if (opcode->offsets[IBS_ATOMIC_ETH]) {
        run->bytes = IBS_ATOMIC_SIZE;
        run->flags |= digest->word % IBS_ATOMIC_SIZE ? IBS_RUN_MISALIGNED : 0;
    }
}

IBS_INLINE void count_first_sight(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_opcode *opcode)
{
    flow->payload_bytes += step->digest->payload_length;
    step->verdict->new_bytes = step->digest->payload_length;
    step->verdict->marks |= opcode->traits & IBS_OP_CONSUMES_RECEIVE ? IBS_MARK_CONSUMES_RECEIVE : 0;
}

IBS_INLINE void check_length(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *run)
{
    const uint8_t complete = IBS_RUN_DECLARED | IBS_RUN_ENDS;
    if (G_UNLIKELY(((run->flags & complete) == complete) & (run->bytes != run->declared)))
        ibs_flow_violate(flow, step, IBS_VIOLATION_RETH_LENGTH);
}

/* `adjoins`: the PSN before this one was seen, so the order of opcodes can be judged. */
IBS_INLINE void add_new(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, bool adjoins)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    struct ibs_run *run = ibs_runs_tail(flow);
    bool is_open = adjoins && run && !(run->flags & IBS_RUN_ENDS);
    bool starts = opcode->traits & IBS_OP_FIRST;

    if (is_open && !starts && G_LIKELY(ibs_message_family(opcode->message) == run->kind)) {
        ibs_run_extend(run, digest, opcode->traits & IBS_OP_LAST, step->id);
    } else {
        if (G_UNLIKELY(adjoins && (is_open || !starts)))
            ibs_flow_violate(flow, step, starts ? IBS_VIOLATION_NO_LAST : IBS_VIOLATION_NO_FIRST);
        run = ibs_runs_append(flow);
        describe(flow, step, psn, run);
    }
    check_length(flow, step, run);
    ibs_flight_add(flow, digest, run->span == 1 || run->kind == IBS_READ ? run->bytes : digest->payload_length);
    flow->next = flow->following = ibs_run_end(run);
    count_first_sight(flow, step, opcode);
}

G_GNUC_NO_INLINE static void add_past_gap(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    struct ibs_run *tail = ibs_runs_tail(flow);
    if (tail && tail->flags & IBS_RUN_OPEN_SPAN) {
        tail->span = (uint32_t)MIN(psn - tail->first, MAX(tail->span, ibs_runs_longest_span(flow, tail)));
        flow->next = ibs_run_end(tail);
    }
    if (psn > flow->next) {
        step->verdict->marks |= IBS_MARK_PSN_GAP;
        step->verdict->skipped_psns = (uint32_t)(psn - flow->next);
        ibs_late_note_gap(flow, step);
        ibs_coverage_note_gap(step->context, psn - flow->next);
    }
    add_new(flow, step, psn, false);
}

G_GNUC_NO_INLINE static void add_first(struct ibs_flow *flow, const struct ibs_step *step)
{
    int64_t psn = step->digest->psn;
    int32_t since_start = ibs_psn_distance(step->digest->psn, flow->next);
    bool start_holds = flow->flags & IBS_FLOW_START_KNOWN && since_start >= 0 && since_start < IBS_PSN_WINDOW;
    int64_t start = start_holds ? psn - since_start : psn;
    flow->next = flow->following = flow->acked = flow->retired.end = flow->first_psn = (int32_t)start;
    flow->flags |= IBS_FLOW_REQUESTED;
    flow->first_request_ns = step->digest->time_ns;
    flow->path->has_requests |= ibs_is_reliable_connection(flow->transport);
    add_past_gap(flow, step, psn);
}

/* The kind of operation that took this PSN, where that is still known. */
static enum ibs_message kind_at(const struct ibs_flow *flow, const struct ibs_run *run, int64_t psn)
{
    const struct ibs_retired *retired = &flow->retired;
    if (run)
        return run->flags & IBS_RUN_OPEN_SPAN && psn > run->first ? IBS_MESSAGE_KINDS : run->kind;
    bool in_last = psn < retired->end && psn >= retired->end - retired->last_span;
    return in_last && !(retired->last_flags & IBS_RUN_OPEN_SPAN) ? retired->last_kind : IBS_MESSAGE_KINDS;
}

/* A READ of unknown span took in the gap after it, which is a hole unless this asks for the rest of that READ. */
static struct ibs_run *give_back_span(struct ibs_run *run, const struct ibs_run *packet)
{
    if (!run || !(run->flags & IBS_RUN_OPEN_SPAN) || packet->first == run->first)
        return run;
    if (packet->kind == IBS_READ && (run->flags & IBS_RUN_OPEN_LENGTH || packet->bytes < run->bytes))
        return run;
    run->span = (uint32_t)(packet->first - run->first);
    return NULL;
}

/* What the place of a resent request in the sequence tells of the cause. */
static uint32_t signs_of(const struct ibs_flow *flow, const struct ibs_run *run, int64_t psn, bool first_sight)
{
    /* A NAK names the very packet that is missing, whatever became of the rest of its message. */
    bool is_named = flow->faults && flow->faults->nak_psn == psn;
    bool is_cut_short = run && (run->flags & IBS_RUN_WHOLE) != IBS_RUN_WHOLE && run->first > flow->first_psn &&
                        ibs_run_end(run) > flow->acked;
    return first_sight || (is_cut_short && !is_named) ? IBS_SIGN_IN_HOLE : 0;
}

static uint32_t signs_of_read(const struct ibs_flow *flow, const struct ibs_run *run, int64_t psn, bool predates)
{
    bool is_latest_answered = flow->acked == flow->retired.end && psn == flow->acked - flow->retired.last_span;
    return (run && psn > run->first ? IBS_SIGN_ASKS_FOR_REST : 0) |
           (is_latest_answered || (psn == flow->first_psn && !predates) ? IBS_SIGN_ASKS_FOR_ALL : 0);
}

/* More packets can be overtaken while a NAK for an earlier one is on its way. */
static bool was_sent_before_nak(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    return flow->flags & IBS_FLOW_NAK_PENDING && flow->following >= flow->next &&
           ibs_psn_distance(digest->psn, flow->faults->nak_psn) > 0 &&
           ibs_elapsed_ns(flow->request_ns, digest->time_ns) < IBS_SURE_TIMEOUT_NS;
}

static bool is_late(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    int order = ibs_late_sending_order(flow, digest);
    /* An unreliable connection never resends. */
    return flow->transport == IBS_UC ||
           (order ? order < 0 : !ibs_retry_is_due(flow, digest) || was_sent_before_nak(flow, digest));
}

/* For a request that is seen for the first time. */
static bool was_overtaken(const struct ibs_flow *flow, const struct ibs_digest *digest, int64_t psn, bool predates)
{
    bool was_acked_unseen =
        psn < flow->acked && flow->following >= flow->next && ibs_late_sending_order(flow, digest) <= 0;
    bool was_asked_for = predates && !flow->peer && ibs_path_stray_nak(flow->path->reverse, digest->psn);
    return !was_asked_for && (was_acked_unseen || is_late(flow, digest));
}

G_GNUC_NO_INLINE static void add_old(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_run packet;
    describe(flow, step, psn, &packet);
    struct ibs_run *run = give_back_span(ibs_runs_find(flow, psn), &packet);
    bool in_retired_hole = !run && psn < flow->retired.end && ibs_runs_fill_retired(flow, &packet);
    bool predates = psn < flow->first_psn;
    /* A capture that began in mid-stream can meet PSNs from before its first. */
    if (predates && flow->retired.end == flow->first_psn && flow->acked <= flow->first_psn)
        flow->acked = flow->retired.end = flow->first_psn = (int32_t)psn;

    if (predates)
        ibs_flow_faults(flow)->predating_end = flow->next;

    bool first_sight = in_retired_hole || (!run && psn >= flow->retired.end);
    uint32_t signs = predates ? IBS_SIGN_PREDATES : signs_of(flow, run, psn, first_sight);
    enum ibs_message earlier_kind = kind_at(flow, run, psn);
    bool reused =
        earlier_kind != IBS_MESSAGE_KINDS && ibs_message_family(earlier_kind) != ibs_message_family(packet.kind);
    int64_t end = run && run->kind == IBS_READ && !reused ? ibs_run_end(run) : MIN(ibs_run_end(&packet), flow->next);
    signs |= packet.kind == IBS_READ ? signs_of_read(flow, run, psn, predates) : 0;
    if (reused) {
        ibs_flow_violate(flow, step, IBS_VIOLATION_PSN_REUSED);
    } else if (first_sight) {
        flow->flight.bytes += in_retired_hole ? 0 : packet.bytes;
        if (!in_retired_hole)
            ibs_runs_fill(flow, &packet);
        count_first_sight(flow, step, &ibs_opcodes[digest->opcode]);
        ibs_coverage_note_gap(step->context, predates ? 0 : psn - end);
    } else if (run && end == ibs_run_end(run) && !ibs_retry_is_needless(flow)) {
        run->frame = step->id;
        run->time_ns = digest->time_ns;
    }
    if (first_sight ? was_overtaken(flow, digest, psn, predates)
                    : !reused && ibs_setback_awaits_original(flow, digest)) {
        ibs_late_note(flow, step, (struct ibs_psn_range){psn, end});
    } else {
        ibs_retry_note_resent(flow, step, &(struct ibs_resent){psn, signs, reused});
        flow->following = end;
    }
}

/* A READ for the rest of the one before, some PSNs on, is short by that many MTUs. */
G_GNUC_NO_INLINE static void learn_mtu_from_rest_of_read(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_run *read = ibs_runs_tail(flow);
    if (!read || !(read->flags & IBS_RUN_OPEN_SPAN) || digest->flags & IBS_DIGEST_HEADERS_CUT || !digest->word)
        return;
    int64_t skipped = ibs_psn_distance(digest->psn, read->first);
    for (uint32_t mtu = flow->least_mtu; mtu <= IBS_LARGEST_MTU && skipped > 0; mtu *= 2)
        if (skipped * mtu + digest->word == read->bytes && read_end_address(step) == read->declared)
            ibs_runs_learn_mtu(flow, mtu);
}

static int64_t oldest_outstanding(const struct ibs_flow *flow)
{
    return flow->flags & IBS_FLOW_ANSWERED ? flow->acked : MAX(flow->first_psn, flow->next - LONGEST_PLAUSIBLE_GAP);
}

/* What lies too far behind to be a resend is ahead, by more than half of all PSNs. */
IBS_INLINE int64_t distance_of(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    int64_t distance = ibs_psn_distance(digest->psn, flow->next);
    bool has_wrapped = G_UNLIKELY(distance < 0) && flow->next + distance < oldest_outstanding(flow) - IBS_PSN_WINDOW;
    return has_wrapped ? distance + IBS_PSN_MASK + 1 : distance;
}

void ibs_sequence_request(struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    ibs_sequence_check_mtu(flow, step, &ibs_opcodes[digest->opcode]);
    if (G_UNLIKELY(!flow->mtu) && digest->message == IBS_READ)
        learn_mtu_from_rest_of_read(flow, step);
    if (G_UNLIKELY(flow->flags >> IBS_FLOW_DSCP_SHIFT != digest->dscp))
        ibs_dscp_note_change(flow, step);
    int64_t distance = distance_of(flow, digest);
    if (G_UNLIKELY(flow->flags & IBS_FLOW_LATE) && distance >= 0)
        ibs_late_decide(flow, step->context, false);
    if (G_UNLIKELY(!(flow->flags & IBS_FLOW_REQUESTED)))
        add_first(flow, step);
    else if (G_LIKELY(distance == 0))
        add_new(flow, step, flow->next, true);
    else if (distance > 0)
        add_past_gap(flow, step, flow->next + distance);
    else
        add_old(flow, step, flow->next + distance);
    flow->request_ns = digest->time_ns;
}

/* Whether the flow can have sent so many PSNs while the sniffer stalled: at the speed of a link, and if that was for
 * long, at not many times its own. */
static bool can_have_sent(const struct ibs_flow *flow, int64_t psns, int64_t idle_ns)
{
    if (psns * SHORTEST_PACKET_NS > idle_ns)
        return false;
    double own_psns = (double)(flow->next - flow->first_psn) * (double)idle_ns;
    double active_ns = (double)ibs_elapsed_ns(flow->first_ns, flow->last_ns);
    return idle_ns <= IBS_SECOND_NS || (idle_ns <= 60 * IBS_SECOND_NS && flow->packets > TIMES_FASTER_UNSEEN &&
                                        (double)psns * active_ns <= TIMES_FASTER_UNSEEN * own_psns);
}

bool ibs_sequence_is_new_connection(const struct ibs_flow *flow, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    bool still_connected = flow->paired_by == IBS_PAIRED_BY_CM && !(flow->flags & IBS_FLOW_DISCONNECTED);
    if (still_connected || !(ibs_opcodes[digest->opcode].traits & IBS_OP_FIRST))
        return false;
    int64_t psn = flow->next + distance_of(flow, digest);
    int64_t idle_ns = ibs_elapsed_ns(flow->last_ns, digest->time_ns);
    bool new_port = flow->udp_source_port != ibs_step_source_port(step);
    bool has_ended = flow->flags & IBS_FLOW_DISCONNECTED || (flow->faults && flow->faults->messages.refused);
    bool cannot_resend = has_ended || flow->transport == IBS_UC;
    /* A READ of unknown span may take any number of PSNs. */
    const struct ibs_run *tail = ibs_runs_tail(flow);
    int64_t furthest = flow->next + (tail && tail->flags & IBS_RUN_OPEN_SPAN ? ibs_runs_longest_span(flow, tail) : 0);
    bool starts_anew = digest->psn == 0 || digest->psn == ((uint32_t)flow->first_psn & IBS_PSN_MASK);
    bool is_stall = !new_port && !has_ended && !starts_anew && can_have_sent(flow, psn - furthest, idle_ns);
    if (psn > furthest + LONGEST_PLAUSIBLE_GAP)
        return !is_stall;

    /* Many programs start every connection at one PSN. A resend from there comes after one timeout, from one port. */
    if (!cannot_resend && !(flow->flags & IBS_FLOW_ANSWERED && flow->acked >= flow->next))
        return psn == flow->first_psn && idle_ns > 60 * IBS_SECOND_NS;
    if (psn > furthest + IBS_PSN_WINDOW)
        return new_port || (idle_ns > IBS_SECOND_NS && !is_stall);
    if (psn < flow->first_psn - PSNS_OF_A_LONG_RUN)
        return new_port || idle_ns > IBS_SECOND_NS;
    if (psn >= flow->next)
        return psn > furthest + PSNS_OF_A_LONG_RUN && new_port && idle_ns > IBS_SECOND_NS;
    if (psn != flow->first_psn && digest->psn != 0)
        return idle_ns > (new_port || cannot_resend ? IBS_SECOND_NS : 60 * IBS_SECOND_NS);
    bool ran_long = flow->next - psn >= PSNS_OF_A_LONG_RUN;
    return new_port || idle_ns > (ran_long || cannot_resend ? IBS_SECOND_NS : 20 * IBS_SECOND_NS);
}
