#include "lib/sources/counters/driver_counters.h"

#include "lib/base/text.h"

enum sign {
    SEQUENCE_NAKS,
    GAPS,
    DUPLICATES,
    TIMEOUTS,
    SILENT_TIMEOUTS,
    RETRIES_USED_UP,
    RNR_NAKS_RECEIVED,
    RNR_NAKS_SENT,
    RNR_RETRIES_USED_UP,
    ACCESS_REFUSED_THERE,
    ACCESS_REFUSED_HERE,
    INVALID_THERE,
    INVALID_HERE,
    BAD_ICRCS,
    ECN_MARKS,
    CNPS_OBEYED,
    CNPS_IGNORED,
    SIGNS
};

static void tell_sign(GString *text, const struct ibs_evidence *evidence);

/* clang-format off */
#define FINDING(kind) {IBS_FINDING_##kind, .tell = tell_sign}
#define LOST_OR_LATE {IBS_FINDING_PACKET_LOSS, .tell = tell_sign, \
    .advice = "An ACK timeout that is too short looks the same, and a capture tells which it is. For loss, read the " \
              "error and discard counters of each port on the path."}

static const struct {
    struct ibs_diagnosis diagnosis;
    const char *noun, *rest;
    const char *counters[3];
    enum ibs_severity least_severity;
} signs[SIGNS] = {
    [SEQUENCE_NAKS] = {FINDING(PACKET_LOSS), "NAK", "for packets that were lost or overtaken",
        .counters = {"packet_seq_err", "implied_nak_seq_err", "rcvd_seq_err"}},
    [GAPS] = {FINDING(PACKET_LOSS), "request", "received out of sequence",
        .counters = {"out_of_sequence", "out_of_seq_request"}},
    [DUPLICATES] = {LOST_OR_LATE, "request", "received again, as the reply was lost or late",
        .counters = {"duplicate_request"}},
    [TIMEOUTS] = {LOST_OR_LATE, "resend", "for want of an ACK",
        .counters = {"local_ack_timeout_err"}},
    [SILENT_TIMEOUTS] = {FINDING(PEER_STOPPED_ANSWERING), "resend", "with no packet received", .counters = {0}},
    [RETRIES_USED_UP] = {FINDING(PEER_STOPPED_ANSWERING), "request", "failed, with all retries used up",
        .counters = {"req_transport_retries_exceeded", "retry_exceeded_err"}},
    [RNR_NAKS_RECEIVED] = {FINDING(RNR_STALL), "RNR NAK", "received",
        .counters = {"rnr_nak_retry_err", "rcvd_rnr_err"}},
    [RNR_NAKS_SENT] = {FINDING(RNR_STALL), "packet", "refused here for want of a receive",
        .counters = {"out_of_buffer", "send_rnr_err"}},
    [RNR_RETRIES_USED_UP] = {FINDING(RNR_STALL), "request", "failed, with all RNR retries used up",
        .counters = {"req_rnr_retries_exceeded", "retry_rnr_exceeded_err"}, IBS_ERROR},
    [ACCESS_REFUSED_THERE] = {FINDING(REMOTE_ACCESS_ERROR), "request", "refused by a peer",
        .counters = {"req_remote_access_errors"}},
    [ACCESS_REFUSED_HERE] = {FINDING(REMOTE_ACCESS_ERROR), "request", "refused here",
        .counters = {"resp_remote_access_errors"}},
    [INVALID_THERE] = {FINDING(INVALID_REQUEST), "request", "refused by a peer",
        .counters = {"req_remote_invalid_request"}},
    [INVALID_HERE] = {FINDING(INVALID_REQUEST), "request", "too long for the receive here",
        .counters = {"resp_local_length_error"}},
    [BAD_ICRCS] = {FINDING(BAD_CRC), "packet", "received with a bad ICRC",
        .counters = {"rx_icrc_encapsulated"}},
    [ECN_MARKS] = {FINDING(CONGESTION), "ECN mark", "received",
        .counters = {"np_ecn_marked_roce_packets"}},
    [CNPS_OBEYED] = {FINDING(CONGESTION), "CNP", "received",
        .counters = {"rp_cnp_handled"}},
    [CNPS_IGNORED] = {FINDING(CONGESTION), "CNP", "ignored, so congestion control is off",
        .counters = {"rp_cnp_ignored"}, IBS_WARNING},
};
/* clang-format on */

static void tell_sign(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, signs[evidence->facts[0]].noun);
    g_string_append_printf(text, " %s", signs[evidence->facts[0]].rest);
}

/* Takes as much from both as it can, and returns what is left of the count. */
static uint64_t offset(uint64_t count, uint64_t *credit)
{
    uint64_t both = MIN(count, *credit);
    *credit -= both;
    return count - both;
}

/* The effects that no cause of this interval or of the one before accounts for. */
static uint64_t unexplained(uint64_t effects, uint64_t causes, uint64_t *causes_left)
{
    effects = offset(effects, causes_left);
    *causes_left = causes;
    return offset(effects, causes_left);
}

/* Timeouts mean loss, unless they go on through the next interval with nothing coming in. */
static void judge_timeouts(struct ibs_driver_judge *judge, const struct ibs_counter_rises *rises, uint64_t *counts)
{
    uint64_t timeouts = counts[TIMEOUTS];
    bool is_silent = !(rises->of(rises->context, "hw_counters", "rcvd_pkts") |
                       rises->of(rises->context, "counters", "port_rcv_packets"));
    judge->peer_is_silent = is_silent && (judge->peer_is_silent || (timeouts && judge->timeouts));
    bool is_gone = judge->peer_is_silent || counts[RETRIES_USED_UP];
    counts[SILENT_TIMEOUTS] = judge->peer_is_silent ? judge->timeouts + timeouts : 0;
    counts[TIMEOUTS] = is_gone ? 0 : judge->timeouts;
    judge->timeouts = is_gone ? 0 : timeouts;
}

void ibs_judge_driver_counters(struct ibs_driver_judge *judge, const struct ibs_counter_rises *rises,
                               const struct ibs_subject *port, const struct ibs_source_host *host)
{
    /* Soft-RoCE's, of any cause. Effects are read before their causes, so that none is seen without it. */
    uint64_t resends = rises->of(rises->context, "hw_counters", "completer_retry_err");
    uint64_t counts[SIGNS] = {0};
    for (size_t sign = 0; sign < SIGNS; sign++)
        for (size_t i = 0; i < G_N_ELEMENTS(signs->counters) && signs[sign].counters[i]; i++)
            counts[sign] += rises->of(rises->context, "hw_counters", signs[sign].counters[i]);
    /* After an RNR NAK any number of packets are out of sequence, or come again, though none was lost. */
    if (counts[RNR_NAKS_SENT] || judge->has_refused)
        counts[GAPS] = counts[DUPLICATES] = 0;
    judge->has_refused = counts[RNR_NAKS_SENT] != 0;
    counts[TIMEOUTS] += unexplained(resends, counts[SEQUENCE_NAKS] + counts[RNR_NAKS_RECEIVED], &judge->naks_left);
    judge_timeouts(judge, rises, counts);
    for (size_t sign = 0; sign < SIGNS; sign++) {
        if (!counts[sign])
            continue;
        struct ibs_evidence evidence = ibs_evidence_of(&signs[sign].diagnosis, port, 0, ibs_wall_time_ns());
        evidence.severity = MAX(evidence.severity, signs[sign].least_severity);
        evidence.count = counts[sign];
        evidence.facts[0] = sign;
        host->tell(host->context,
                   &(struct ibs_event){.type = IBS_ON_FINDING, .time_ns = evidence.time_ns, .evidence = &evidence});
    }
}
