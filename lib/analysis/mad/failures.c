#include "lib/analysis/mad/failures.h"

#include "lib/base/text.h"

/* The first fact, which is the variant too. */
union cause {
    struct {
        struct ibs_mad_topic topic;
        uint32_t status;
    };
    uint64_t word;
};

enum {
    CAUSE,
    SENDING,
    TRANSACTION_ID
};

union sending {
    struct {
        uint32_t tries;
        int32_t sl;
    };
    uint64_t word;
};

static union cause cause_of(const struct ibs_evidence *evidence)
{
    return (union cause){.word = evidence->facts[CAUSE]};
}

/* Such as `Subn Get(NodeInfo) from lid:15 to lid:99`. */
static void append_exchange(GString *text, const struct ibs_evidence *evidence, const char *before_other,
                            const char *before_culprit)
{
    union cause cause = cause_of(evidence);
    ibs_append_topic(text, &cause.topic);
    if (evidence->subject.agent.other.hops != IBS_PEER_NO_ROUTE)
        ibs_append_mad_peer(g_string_append(text, before_other), &evidence->subject.agent.other);
    ibs_append_mad_peer(g_string_append(text, before_culprit), &evidence->subject.agent.peer);
}

static void tell_no_answer(GString *text, const struct ibs_evidence *evidence)
{
    append_exchange(text, evidence, " from ", " to ");
    ibs_append(text, " got no answer");
    union sending sending = {.word = evidence->facts[SENDING]};
    if (sending.tries > 1)
        g_string_append_printf(text, " in %u tries", sending.tries);
    g_string_append_printf(text, " (transaction ID 0x%016" G_GINT64_MODIFIER "x", evidence->facts[TRANSACTION_ID]);
    if (sending.sl >= 0)
        ibs_append_labelled(text, ", SL ", (uint64_t)sending.sl);
    ibs_append_char(text, ')');
}

static void tell_status(GString *text, const struct ibs_evidence *evidence)
{
    union cause cause = cause_of(evidence);
    append_exchange(text, evidence, " from ", " to ");
    ibs_append_topic_status(g_string_append(text, " was answered \""), &cause.topic, cause.status);
    ibs_append_char(text, '"');
}

static void tell_ended(GString *text, const struct ibs_evidence *evidence)
{
    uint32_t status = cause_of(evidence).status;
    const char *reason = ibs_name_of(ibs_rmpp_status_names, status);
    append_exchange(text, evidence, " with ", " was broken off by ");
    g_string_append_printf(text, " with RMPP status %u (%s)", status, reason ? reason : "unknown");
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    const struct ibs_evidence *total = &whole->total;
    void (*tell)(GString *, const struct ibs_evidence *) = total->diagnosis->tell;
    const char *words = tell == tell_no_answer ? "requests got no answer"
                        : tell == tell_status  ? "requests got an error status"
                                               : "transfers were broken off";
    if (total->count > 1)
        g_string_append_printf(text, "%" G_GUINT64_FORMAT " %s%s. The first: ", total->count,
                               total->variant == IBS_OTHER_VARIANTS ? "other " : "", words);
    tell(text, total);
}

static const struct ibs_diagnosis no_answer = {IBS_FINDING_MAD_UNANSWERED, tell_no_answer, sum_up,
                                               .lists_bare_subjects = true,
                                               .if_filtered = "The BPF filter may have dropped answers"};
static const struct ibs_diagnosis error_status = {IBS_FINDING_MAD_ERROR, tell_status, sum_up,
                                                  .lists_bare_subjects = true};
static const struct ibs_diagnosis everyday_status = {
    IBS_FINDING_MAD_ERROR, tell_status, sum_up, .lists_bare_subjects = true,
    .advice = "A healthy fabric gives this answer too. It matters only if the requester needed what it asked for."};
static const struct ibs_diagnosis transfer_ended = {
    IBS_FINDING_MAD_ERROR, tell_ended, sum_up, .lists_bare_subjects = true,
    .advice = "A multi-packet answer did not get through. Check the load on the sender and on the receiver, and ask "
              "for fewer records."};

static const char *advice_on_silence(const struct ibs_mad_topic *topic, const char *usual)
{
    if (topic->mgmt_class == IBS_CLASS_CM)
        return "Check that the peer is up, that the address and GID index are right, and that the path back works.";
    if (topic->method == IBS_METHOD_TRAP || topic->attribute_id == IBS_ATTR_SM_INFO)
        return "Check with sminfo that the subnet manager runs, and read its log.";
    if (topic->method == IBS_METHOD_REPORT)
        return "The subscriber may have exited without unsubscribing. List the subscriptions with saquery IIR.";
    return usual;
}

void ibs_tell_unanswered(struct ibs_event_stream *events, const struct ibs_unanswered *request)
{
    struct ibs_subject responder = {IBS_ABOUT_AGENT, .agent = {request->responder, request->requester}};
    struct ibs_evidence evidence = ibs_evidence_of(&no_answer, &responder, request->frame, request->sent_ns);
    evidence.count = 1;
    evidence.variant = evidence.facts[CAUSE] = (union cause){.topic = request->topic, .status = 0}.word;
    evidence.facts[SENDING] = (union sending){.tries = request->tries, .sl = request->sl}.word;
    evidence.facts[TRANSACTION_ID] = request->transaction_id;
    evidence.advice = advice_on_silence(&request->topic, evidence.advice);
    ibs_stream_tell_evidence(events, &evidence);
}

static void tell_of_packet(struct ibs_event_stream *events, const struct ibs_diagnosis *diagnosis, union cause cause,
                           const struct ibs_mad_view *mad)
{
    struct ibs_subject sender = {IBS_ABOUT_AGENT, .agent = {mad->source, mad->destination}};
    struct ibs_evidence evidence = ibs_evidence_of(diagnosis, &sender, mad->packet->id, mad->time_ns);
    evidence.count = 1;
    evidence.variant = evidence.facts[CAUSE] = cause.word;
    if (diagnosis == &everyday_status)
        evidence.severity = IBS_INFO;
    else
        ibs_finding_set_add(&mad->packet->verdict.findings, diagnosis->kind);
    ibs_stream_tell_evidence(events, &evidence);
}

void ibs_tell_error_status(struct ibs_event_stream *events, const struct ibs_mad_topic *asked,
                           const struct ibs_mad_view *answer)
{
    uint32_t status = ibs_mad_status(answer->bytes);
    if (status)
        tell_of_packet(events, ibs_status_is_everyday(asked, status) ? &everyday_status : &error_status,
                       (union cause){.topic = *asked, .status = status}, answer);
}

void ibs_tell_transfer_ended(struct ibs_event_stream *events, const struct ibs_mad_view *mad, uint32_t rmpp_status)
{
    tell_of_packet(events, &transfer_ended, (union cause){.topic = ibs_topic_asked(&mad->topic), .status = rmpp_status},
                   mad);
}
