/* What ACKs, NAKs and READ responses tell about the responder that sends them and the requester that gets them. */
#include "lib/analysis/qp/sequence.h"

/* A capture can record a request after its ACK, so a hole stays open until this many later runs are acknowledged. */
enum {
    RUNS_KEPT_BEHIND_A_HOLE = 16
};

static void credit(struct ibs_flow *responder, const struct ibs_step *step, uint64_t bytes)
{
    responder->payload_bytes += bytes;
    step->verdict->new_bytes += (uint32_t)bytes;
}

/* Responses to a READ that the acknowledged PSN has passed over were sent all the same. */
G_GNUC_NO_INLINE static void skip_responses(struct ibs_flow *requester, const struct ibs_step *step,
                                            const struct ibs_run *read, int64_t until)
{
    int64_t from = MAX(read->first, requester->acked);
    if (!(requester->flags & IBS_FLOW_ANSWERED) && requester->peer->flags & IBS_FLOW_RESPONDED)
        return;
    if (read->flags & IBS_RUN_OPEN_SPAN)
        return;
    uint64_t through = MIN((uint64_t)(until - read->first) * requester->mtu, read->bytes);
    uint64_t before = MIN((uint64_t)(from - read->first) * requester->mtu, through);
    credit(requester->peer, step, requester->mtu ? through - before : read->bytes);
    ibs_late_note_gap(requester->peer, step);
    ibs_coverage_note_missed(requester, step);
    requester->faults->missed.skipped_responses += (uint64_t)(until - from);
    ibs_coverage_note_gap(step->context, until - from);
    if (!(requester->flags & IBS_FLOW_RESPONSE_GAP))
        requester->faults->missed.first_skipped = from;
    requester->flags |= IBS_FLOW_RESPONSE_GAP;
    step->verdict->marks |= IBS_MARK_PSN_GAP;
    step->verdict->skipped_psns += (uint32_t)(until - from);
}

IBS_INLINE void link_to_request(struct ibs_flow *requester, const struct ibs_step *step, const struct ibs_run *run)
{
    step->verdict->acknowledges = run->frame;
    step->verdict->latency_ns = ibs_elapsed_ns(run->time_ns, step->digest->time_ns);
    ibs_histogram_add(&requester->latencies, (uint64_t)step->verdict->latency_ns);
}

G_GNUC_NO_INLINE static void check_read_response(struct ibs_flow *responder, const struct ibs_step *step,
                                                 struct ibs_run *read, int64_t psn)
{
    const struct ibs_digest *digest = step->digest;
    bool last = ibs_opcodes[digest->opcode].traits & IBS_OP_LAST;
    uint64_t through = (uint64_t)(psn - read->first) * responder->mtu + digest->payload_length;
    if (read->flags & IBS_RUN_OPEN_LENGTH)
        read->bytes = (uint32_t)MAX(read->bytes, through);
    else if ((responder->mtu || psn == read->first) && (last ? through != read->bytes : through >= read->bytes))
        ibs_flow_violate(responder, step, IBS_VIOLATION_RETH_LENGTH);
    if (last && read->flags & IBS_RUN_OPEN_SPAN) {
        read->flags &= (uint8_t) ~(IBS_RUN_OPEN_SPAN | IBS_RUN_OPEN_LENGTH);
        read->span = (uint32_t)(psn + 1 - read->first);
        struct ibs_flow *requester = responder->peer;
        while (requester->least_mtu < digest->payload_length && !digest->violation)
            requester->least_mtu = (uint16_t)(requester->least_mtu * 2);
    }
}

/* `run` covers `psn`, which this packet is the first to answer. */
IBS_INLINE void answer(struct ibs_flow *requester, const struct ibs_step *step, struct ibs_run *run, int64_t psn)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    if (run->kind != IBS_READ || opcode->message != IBS_READ) {
        if (psn + 1 == ibs_run_end(run))
            link_to_request(requester, step, run);
        return;
    }
    if (psn == run->first)
        link_to_request(requester, step, run);
    else if (G_UNLIKELY(psn > requester->acked))
        skip_responses(requester, step, run, psn);
    bool last = opcode->traits & IBS_OP_LAST;
    uint64_t through = (uint64_t)(psn - run->first) * requester->mtu + digest->payload_length;
    if (G_UNLIKELY((last ? through != run->bytes : through >= run->bytes) || run->flags & IBS_RUN_OPEN_SPAN))
        check_read_response(requester->peer, step, run, psn);
}

/* Requests above the highest seen may yet be recorded, so only an ACK that passes a hole is marked. */
G_GNUC_NO_INLINE static void note_missed(struct ibs_flow *requester, const struct ibs_step *step, bool in_hole)
{
    if (in_hole)
        ibs_finding_set_add(&step->verdict->findings, IBS_FINDING_CAPTURE_LOSS);
    else
        requester->path->replies_lead = true;
    ibs_coverage_note_missed(requester, step);
}

IBS_INLINE void retire_acknowledged(struct ibs_flow *requester, uint32_t done)
{
    for (; done; done--) {
        if (G_UNLIKELY(ibs_runs_head(requester)->first > requester->retired.end) && done <= RUNS_KEPT_BEHIND_A_HOLE)
            return;
        ibs_runs_retire_head(requester);
    }
}

/* Everything below `until` has arrived. Where this packet answers the PSN just below it, `answers` is true. */
IBS_INLINE void acknowledge(struct ibs_flow *requester, const struct ibs_step *step, int64_t until, bool answers)
{
    int64_t expected = MAX(requester->retired.end, requester->acked);
    bool missed = false;
    uint32_t done = 0;
    for (struct ibs_run *run = ibs_runs_head(requester); done < requester->run_count && run->first < until; run++) {
        missed |= run->first > expected;
        if (answers && until <= ibs_run_end(run))
            answer(requester, step, run, until - 1);
        else if (G_UNLIKELY(run->kind == IBS_READ) && requester->acked < ibs_run_end(run))
            skip_responses(requester, step, run, MIN(until, ibs_run_end(run)));
        expected = MAX(expected, ibs_run_end(run));
        /* The last run stays while it may grow. */
        bool may_grow = (run->flags & (IBS_RUN_ENDS | IBS_RUN_OPEN_SPAN)) != IBS_RUN_ENDS;
        if (until < ibs_run_end(run) || (may_grow && done + 1 == requester->run_count))
            break;
        done++;
    }
    ibs_flight_note_reply(requester, step->digest);
    requester->acked = until;
    retire_acknowledged(requester, done);
    if (G_UNLIKELY(missed || until > expected))
        note_missed(requester, step, missed || until < requester->next);
}

/* A READ whose span is unknown covers at least the PSNs of its responses. */
G_GNUC_NO_INLINE static void stretch_last_read(struct ibs_flow *requester, int64_t psn)
{
    struct ibs_run *tail = ibs_runs_tail(requester);
    if (!tail || !(tail->flags & IBS_RUN_OPEN_SPAN) || psn >= tail->first + ibs_runs_longest_span(requester, tail))
        return;
    tail->span = (uint32_t)(psn + 1 - tail->first);
    requester->following = requester->following == requester->next ? psn + 1 : requester->following;
    requester->next = psn + 1;
}

static void take_nak(struct ibs_flow *requester, const struct ibs_step *step, int64_t psn, bool follows_rnr)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(requester);
    uint32_t syndrome = step->digest->word;
    bool is_rnr = ibs_syndrome_kind(syndrome) == IBS_AETH_RNR_NAK;
    enum ibs_nak_code code = (enum ibs_nak_code)ibs_syndrome_value(syndrome);
    if (psn > requester->acked)
        acknowledge(requester, step, psn, false);
    if (is_rnr) {
        faults->rnr.resends_due = faults->rnr.psn == psn ? faults->rnr.resends_due + 1 : 1;
        faults->rnr.psn = psn;
    }
    if (is_rnr || code == IBS_NAK_SEQUENCE) {
        faults->nak_psn = psn;
        requester->flags |= IBS_FLOW_NAK_PENDING | IBS_FLOW_RNR_PENDING;
        if (!is_rnr && !follows_rnr)
            requester->flags &= ~(uint32_t)IBS_FLOW_RNR_PENDING;
    } else if (code < IBS_NAK_CODES) {
        if (!faults->messages.refused)
            faults->messages.refused_psn = psn;
        faults->messages.refused = true;
        ibs_refusal_note(requester, step, ibs_runs_find(requester, psn), code);
    }
}

static void note_stray(struct ibs_flow *responder, const struct ibs_digest *digest, uint32_t syndrome)
{
    struct ibs_path *path = responder->path;
    path->stray.seen = true;
    path->stray.time_ns = digest->time_ns;
    path->stray.psn = digest->psn;
    path->stray.syndrome = syndrome;
    path->stray.responder = responder->id;
    if (!syndrome)
        return;
    path->has_stray_rnr_nak |= ibs_syndrome_kind(syndrome) == IBS_AETH_RNR_NAK;
    if (!path->stray_naks)
        path->stray_naks = g_new0(uint32_t, IBS_STRAY_NAKS);
    path->stray_naks[path->stray_nak_count++ % IBS_STRAY_NAKS] = syndrome << IBS_QPN_BITS | digest->psn;
}

uint32_t ibs_path_stray_nak(const struct ibs_path *path, uint32_t psn)
{
    uint32_t syndrome = 0;
    for (uint32_t i = 0; i < MIN(path->stray_nak_count, (uint32_t)IBS_STRAY_NAKS); i++)
        if ((path->stray_naks[i] & IBS_PSN_MASK) == psn && ibs_syndrome_kind(syndrome) != IBS_AETH_RNR_NAK)
            syndrome = path->stray_naks[i] >> IBS_QPN_BITS;
    return syndrome;
}

/* The fault is the requester's where that is known. */
G_GNUC_NO_INLINE static void send_nak(struct ibs_flow *responder, struct ibs_flow *requester,
                                      const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_flow_faults *faults = ibs_flow_faults(responder);
    struct ibs_flow *sufferer = requester ? requester : responder;
    enum ibs_nak_code code = (enum ibs_nak_code)ibs_syndrome_value(digest->word);
    int64_t psn = requester ? requester->next + ibs_psn_distance(digest->psn, requester->next) : 0;
    /* Requests that were already under way after an RNR NAK can draw a sequence NAK, though nothing was lost. */
    bool follows_rnr = false;
    if (ibs_syndrome_kind(digest->word) == IBS_AETH_RNR_NAK) {
        step->verdict->marks |= IBS_MARK_RNR_NAK;
        faults->counters.rnr_naks_sent++;
        faults->rnr_psn = digest->psn;
        ibs_rnr_note_nak(sufferer, step, requester ? ibs_runs_find(requester, psn) : NULL, !requester);
        ibs_setback_note_nak(sufferer, step, !requester);
    } else {
        step->verdict->marks |= IBS_MARK_NAK;
        if (code < IBS_NAK_CODES)
            faults->counters.naks_sent[code]++;
        follows_rnr = code == IBS_NAK_SEQUENCE && faults->counters.rnr_naks_sent && faults->rnr_psn == digest->psn;
        if (code == IBS_NAK_SEQUENCE && !follows_rnr)
            ibs_setback_note_nak(sufferer, step, !requester);
        else if (code != IBS_NAK_SEQUENCE && code < IBS_NAK_CODES && !requester)
            ibs_refusal_note(responder, step, NULL, code);
    }
    if (requester)
        take_nak(requester, step, psn, follows_rnr);
    else if (!follows_rnr)
        note_stray(responder, digest, digest->word);
}

G_GNUC_NO_INLINE static void send_unpaired(struct ibs_flow *responder, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    bool is_first = !(responder->flags & IBS_FLOW_RESPONDED);
    int32_t distance = ibs_psn_distance(digest->psn, responder->response_psn);
    if (!is_first && distance > 1 && digest->message == IBS_READ &&
        !(ibs_opcodes[digest->opcode].traits & IBS_OP_FIRST))
        ibs_coverage_note_gap(step->context, distance - 1);
    if (is_first || distance > 0) {
        responder->response_psn = digest->psn;
        credit(responder, step, digest->payload_length);
    }
    note_stray(responder, digest, 0);
}

G_GNUC_NO_INLINE static void recover(struct ibs_flow *requester, const struct ibs_step *step, bool is_repeat)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(requester);
    if (requester->acked > faults->nak_psn) {
        if (requester->flags & IBS_FLOW_RNR_PENDING && faults->rnr.is_page_fault)
            faults->rnr.page_fault_end = requester->next;
        requester->flags &= ~(uint32_t)(IBS_FLOW_NAK_PENDING | IBS_FLOW_RNR_PENDING);
    }
    ibs_setback_note_reply(requester, step, is_repeat);
}

/* A response that was passed over has come, resent or late. */
G_GNUC_NO_INLINE static void take_skipped_response(struct ibs_flow *requester, const struct ibs_step *step, int64_t psn)
{
    ibs_coverage_note_gap(step->context, -1);
    const struct ibs_flow_faults *faults = requester->faults;
    int order = ibs_late_sending_order(requester->peer, step->digest);
    bool may_be_resent = requester->path->replies_lead || (faults->counters.retry_rounds && psn < faults->round.next);
    if (order ? order < 0 : requester->flags & IBS_FLOW_RESPONSE_GAP && !may_be_resent)
        ibs_late_note_overtaken(requester, (struct ibs_psn_range){psn, psn + 1});
    if (!--requester->faults->missed.skipped_responses)
        requester->flags &= ~(uint32_t)IBS_FLOW_RESPONSE_GAP;
}

IBS_INLINE void send_ack(struct ibs_flow *responder, struct ibs_flow *requester, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    int64_t psn = requester->next + ibs_psn_distance(digest->psn, requester->next);
    if (G_UNLIKELY(psn >= requester->next) && ibs_opcodes[digest->opcode].message == IBS_READ)
        stretch_last_read(requester, psn);
    if (G_LIKELY(psn >= requester->acked)) {
        credit(responder, step, digest->payload_length);
        acknowledge(requester, step, psn + 1, true);
    } else if (requester->faults && requester->faults->missed.skipped_responses && digest->message == IBS_READ) {
        take_skipped_response(requester, step, psn);
    }
}

/* The peer, where this reply can be for one of its requests. */
IBS_INLINE struct ibs_flow *requester_of(const struct ibs_flow *responder, const struct ibs_digest *digest)
{
    struct ibs_flow *peer = responder->peer;
    if (!peer || !(peer->flags & IBS_FLOW_REQUESTED))
        return NULL;
    int32_t ahead = ibs_psn_distance(digest->psn, peer->next);
    return ahead < IBS_PSN_WINDOW && peer->next + ahead > peer->acked - IBS_PSN_WINDOW ? peer : NULL;
}

void ibs_sequence_response(struct ibs_flow *responder, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    if (G_UNLIKELY(digest->flags & IBS_DIGEST_HEADERS_CUT) && opcode->message != IBS_READ)
        return;
    ibs_sequence_check_mtu(responder, step, opcode);
    if (G_UNLIKELY(opcode->offsets[IBS_ATOMIC_ACK_ETH]) && ibs_syndrome_kind(digest->word) == IBS_AETH_ACK)
        ibs_atomic_note_answered(responder, step);
    struct ibs_flow *requester = requester_of(responder, digest);
    int64_t acked = requester ? requester->acked : 0;
    enum ibs_aeth_kind kind = ibs_syndrome_kind(digest->word);
    if (G_UNLIKELY(kind == IBS_AETH_NAK || kind == IBS_AETH_RNR_NAK))
        send_nak(responder, requester, step);
    else if (G_LIKELY(requester))
        send_ack(responder, requester, step);
    else
        send_unpaired(responder, step);

    if (G_UNLIKELY(!(responder->flags & IBS_FLOW_RESPONDED))) {
        responder->flags |= IBS_FLOW_RESPONDED;
        responder->path->has_responses = true;
    }
    if (G_UNLIKELY(!requester))
        return;
    requester->flags |= IBS_FLOW_ANSWERED;
    if (G_UNLIKELY(requester->flags & IBS_FLOW_RECOVERING || (requester->acked == acked && requester->faults)))
        recover(requester, step, requester->acked == acked);
}

bool ibs_sequence_is_foreign_reply(const struct ibs_flow *responder, const struct ibs_digest *digest)
{
    const struct ibs_flow *peer = responder->peer;
    if (responder->paired_by == IBS_PAIRED_BY_CM && !(responder->flags & IBS_FLOW_DISCONNECTED))
        return false;
    /* A reply follows its request closely, so after a long silence of the peer it answers somebody else. */
    return !requester_of(responder, digest) || ibs_elapsed_ns(peer->request_ns, digest->time_ns) > IBS_SECOND_NS;
}
