/* The findings mad_unanswered and mad_error: one for each topic and status, with the ports at fault as subjects. */
#include "lib/analysis/mad/failures.h"

#include "lib/analysis/mad/role.h"
#include "lib/base/text.h"

enum {
    NAMED_GROUPS = 32, /* further topics share one group for each cause and severity */
    MAX_GROUPS = 64,
    MAX_SUBJECTS = 1 << 16,
    SIGHTINGS_A_SECOND = 1000,
};

enum cause {
    NO_ANSWER,
    ERROR_STATUS,
    TRANSFER_ENDED
};

struct group_key {
    struct ibs_mad_topic topic;
    uint16_t status;
    uint8_t cause;
    bool everyday : 1;
    bool mixed : 1;
    uint8_t unused : 6;
};

struct failure {
    struct group_key key;
    struct ibs_mad_peer culprit, other;
    ibs_frame_id frame;
    int64_t time_ns, now_ns;
    uint32_t tries;
};

struct group {
    struct group_key key;
    struct failure first;
    uint64_t count, number;
};

struct subject_key {
    struct ibs_mad_peer peer;
    uint8_t group, unused[5];
};

struct subject {
    struct subject_key key;
    uint64_t count;
};

void ibs_failures_init(struct ibs_mad_failures *failures, const struct ibs_analysis_options *options)
{
    failures->options = options;
    ibs_aging_init(&failures->groups, sizeof(struct group_key), sizeof(struct group), MAX_GROUPS);
    ibs_aging_init(&failures->subjects, sizeof(struct subject_key), sizeof(struct subject), MAX_SUBJECTS);
}

void ibs_failures_clear(struct ibs_mad_failures *failures)
{
    ibs_aging_clear(&failures->groups);
    ibs_aging_clear(&failures->subjects);
}

static enum ibs_finding_kind kind_of(const struct group_key *key)
{
    return key->cause == NO_ANSWER ? IBS_FINDING_MAD_UNANSWERED : IBS_FINDING_MAD_ERROR;
}

static enum ibs_severity severity_of(const struct group_key *key)
{
    return key->everyday ? IBS_INFO : IBS_WARNING;
}

/* Such as `Subn Get(NodeInfo) from lid:15 to lid:99 got no answer in 3 tries`. */
static void append_failure(GString *text, const struct failure *failure)
{
    const struct group_key *key = &failure->key;
    ibs_append_topic(text, &key->topic);
    if (failure->other.hops != IBS_PEER_NO_ROUTE) {
        ibs_append(text, key->cause == TRANSFER_ENDED ? " with " : " from ");
        ibs_append_mad_peer(text, &failure->other);
    }
    ibs_append(text, key->cause == TRANSFER_ENDED ? " was broken off by " : " to ");
    ibs_append_mad_peer(text, &failure->culprit);
    if (key->cause == NO_ANSWER) {
        ibs_append(text, " got no answer");
        if (failure->tries > 1)
            g_string_append_printf(text, " in %u tries", failure->tries);
    } else if (key->cause == ERROR_STATUS) {
        ibs_append(text, " was answered \"");
        ibs_append_topic_status(text, &key->topic, key->status);
        ibs_append_char(text, '"');
    } else {
        const char *reason = ibs_name_of(ibs_rmpp_status_names, key->status);
        g_string_append_printf(text, " with RMPP status %u (%s)", key->status, reason ? reason : "unknown");
    }
}

/* A storm must not cost its text a million times a second. The findings still count every failure. */
static bool within_budget(struct ibs_mad_failures *failures, int64_t now_ns)
{
    if (now_ns - failures->budget_start_ns >= IBS_SECOND_NS) {
        failures->budget_start_ns = now_ns;
        failures->budget_spent = 0;
    }
    if (failures->budget_spent == SIGHTINGS_A_SECOND)
        return false;
    failures->budget_spent++;
    return true;
}

static void tell(struct ibs_mad_failures *failures, const struct failure *failure)
{
    const struct ibs_listener *listener = &failures->options->listener;
    if (!listener->sighted || !within_budget(failures, failure->now_ns))
        return;
    g_autoptr(GString) subject = g_string_new(NULL);
    g_autoptr(GString) detail = g_string_new(NULL);
    ibs_append_mad_peer(subject, &failure->culprit);
    append_failure(detail, failure);
    listener->sighted(listener->context,
                      &(struct ibs_sighting){kind_of(&failure->key), severity_of(&failure->key), failure->frame,
                                             failure->time_ns, subject->str, detail->str});
}

static struct group *group_for(struct ibs_mad_failures *failures, const struct failure *failure)
{
    struct group_key key = failure->key;
    struct group *group = ibs_aging_find(&failures->groups, &key);
    if (!group && failures->groups.count >= NAMED_GROUPS) {
        key = (struct group_key){.cause = key.cause, .everyday = key.everyday, .mixed = true};
        group = ibs_aging_find(&failures->groups, &key);
    }
    if (!group) {
        group = ibs_aging_add(&failures->groups, &key, 0);
        group->number = failures->groups.count - 1;
    }
    return group;
}

static void record(struct ibs_mad_failures *failures, const struct failure *failure)
{
    struct group *group = group_for(failures, failure);
    if (!group->count++ || failure->frame < group->first.frame)
        group->first = *failure;
    struct subject_key key = {.peer = failure->culprit, .group = (uint8_t)group->number};
    struct subject *subject = ibs_aging_find(&failures->subjects, &key);
    if (!subject && !ibs_aging_is_full(&failures->subjects))
        subject = ibs_aging_add(&failures->subjects, &key, 0);
    if (subject)
        subject->count++;
    tell(failures, failure);
}

void ibs_failures_unanswered(struct ibs_mad_failures *failures, const struct ibs_unanswered *request)
{
    record(failures, &(struct failure){.key = {.topic = request->topic, .cause = NO_ANSWER},
                                       .culprit = request->responder,
                                       .other = request->requester,
                                       .frame = request->frame,
                                       .time_ns = request->time_ns,
                                       .now_ns = request->now_ns,
                                       .tries = request->tries});
}

static void record_packet(struct ibs_mad_failures *failures, struct group_key key, const struct ibs_mad_view *mad)
{
    if (!key.everyday)
        mad->packet->verdict.findings |= 1U << IBS_FINDING_MAD_ERROR;
    record(failures,
           &(struct failure){key, mad->source, mad->destination, mad->packet->id, mad->time_ns, mad->now_ns, 1});
}

void ibs_failures_check_status(struct ibs_mad_failures *failures, const struct ibs_mad_topic *asked,
                               const struct ibs_mad_view *answer)
{
    uint16_t status = (uint16_t)ibs_mad_status(answer->bytes);
    if (!status)
        return;
    struct group_key key = {
        .topic = *asked, .status = status, .cause = ERROR_STATUS, .everyday = ibs_status_is_everyday(asked, status)};
    record_packet(failures, key, answer);
}

void ibs_failures_transfer_ended(struct ibs_mad_failures *failures, const struct ibs_mad_view *mad,
                                 uint32_t rmpp_status)
{
    struct group_key key = {
        .topic = ibs_topic_asked(&mad->topic), .status = (uint16_t)rmpp_status, .cause = TRANSFER_ENDED};
    record_packet(failures, key, mad);
}

static const char *advice_for(const struct group_key *key)
{
    if (key->everyday)
        return "A healthy fabric gives this answer too. It matters only if the requester needed what it asked for.";
    if (key->cause == TRANSFER_ENDED)
        return "A multi-packet answer did not get through. Check the load on the sender and on the receiver, and ask "
               "for fewer records.";
    if (key->cause != NO_ANSWER || key->mixed)
        return NULL;
    if (key->topic.mgmt_class == IBS_CLASS_CM)
        return "Check that the peer is up, that the address and GID index are right, and that the path back works.";
    if (key->topic.method == IBS_METHOD_TRAP || key->topic.attribute_id == IBS_ATTR_SM_INFO)
        return "Check with sminfo that the subnet manager runs, and read its log.";
    if (key->topic.method == IBS_METHOD_REPORT)
        return "The subscriber may have exited without unsubscribing. List the subscriptions with saquery IIR.";
    return NULL;
}

static void append_message(GString *text, const struct group *group, bool filtered)
{
    static const char *const plural[] = {[NO_ANSWER] = "requests got no answer",
                                         [ERROR_STATUS] = "requests got an error status",
                                         [TRANSFER_ENDED] = "transfers were broken off"};
    if (group->count > 1)
        g_string_append_printf(text, "%" G_GUINT64_FORMAT " %s%s. The first: ", group->count,
                               group->key.mixed ? "other " : "", plural[group->key.cause]);
    append_failure(text, &group->first);
    if (filtered && group->key.cause == NO_ANSWER)
        ibs_append(text, ". The BPF filter may have dropped answers");
}

static int most_failures_first(const void *left, const void *right)
{
    const struct subject *a = *(const struct subject *const *)left;
    const struct subject *b = *(const struct subject *const *)right;
    return ibs_order(b->count, a->count);
}

void ibs_failures_findings(const struct ibs_mad_failures *failures, GPtrArray *findings)
{
    struct ibs_finding *by_group[MAX_GROUPS] = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ibs_aging_table *groups = &failures->groups;
    for (const struct group *group = ibs_aging_oldest(groups); group; group = ibs_aging_newer(groups, group)) {
        append_message(g_string_truncate(text, 0), group, failures->options->filtered);
        struct ibs_finding *finding =
            ibs_findings_add(findings, kind_of(&group->key), group->first.frame, group->count, "%s", text->str);
        finding->severity = severity_of(&group->key);
        if (advice_for(&group->key))
            finding->advice = advice_for(&group->key);
        by_group[group->number] = finding;
    }
    g_autoptr(GPtrArray) subjects = ibs_aging_sorted(&failures->subjects, 0, most_failures_first);
    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];
        ibs_append_mad_peer(g_string_truncate(text, 0), &subject->key.peer);
        ibs_finding_add_subject(by_group[subject->key.group], "%s", text->str);
    }
}
