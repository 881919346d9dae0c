#include "lib/analysis/mad/strays.h"

enum {
    MAX_HELD = 1 << 12
};

struct stray_key {
    uint64_t transaction_id;
    uint64_t ends; /* a hash of the requester, the responder and the class */
};

struct stray {
    struct stray_key key;
    ibs_frame_id frame;
    struct ibs_mad_topic asked;
    struct ibs_role role;
    uint32_t status;
    bool shows_gap;
};

void ibs_strays_init(struct ibs_strays *strays, struct ibs_mad_summary *summary, struct ibs_event_stream *events)
{
    *strays = (struct ibs_strays){.summary = summary, .events = events};
    ibs_aging_init(&strays->held, sizeof(struct stray_key), sizeof(struct stray), MAX_HELD);
}

void ibs_strays_clear(struct ibs_strays *strays)
{
    ibs_aging_clear(&strays->held);
}

static struct stray_key key_of(const struct ibs_mad_view *mad, const struct ibs_mad_peer *requester,
                               const struct ibs_mad_peer *responder)
{
    uint64_t ends = ibs_hash_bytes(ibs_hash_word(0, mad->topic.mgmt_class), requester, sizeof *requester);
    return (struct stray_key){ibs_mad_transaction_id(mad->bytes), ibs_hash_bytes(ends, responder, sizeof *responder)};
}

static void settle(struct ibs_strays *strays, struct stray *stray)
{
    /* A REP is counted as the request that it also is. */
    if (!stray->role.opens)
        ibs_summary_stray(strays->summary, &stray->asked, stray->frame, stray->status);
    if (stray->shows_gap)
        ibs_stream_note_gap(strays->events, ibs_aging_time(stray));
    ibs_aging_remove(&strays->held, stray);
}

void ibs_strays_hold(struct ibs_strays *strays, const struct ibs_mad_view *answer)
{
    struct stray_key key = key_of(answer, &answer->destination, &answer->source);
    struct stray *earlier = ibs_aging_find(&strays->held, &key);
    if (earlier || ibs_aging_is_full(&strays->held))
        settle(strays, earlier ? earlier : ibs_aging_oldest(&strays->held));
    /* Any capture may start between a request and its answer. */
    bool shows_gap = strays->summary->totals.answered && answer->now_ns >= strays->expected_until_ns;
    *(struct stray *)ibs_aging_add(&strays->held, &key, answer->now_ns) = (struct stray){
        key,      answer->packet->id, ibs_topic_asked(&answer->topic), answer->role, ibs_mad_status(answer->bytes),
        shows_gap};
}

bool ibs_strays_claim(struct ibs_strays *strays, const struct ibs_mad_view *request)
{
    if (G_LIKELY(!strays->held.count))
        return false;
    struct stray_key key = key_of(request, &request->source, &request->destination);
    struct stray *stray = ibs_aging_find(&strays->held, &key);
    if (!stray || !(stray->role.answers & request->role.opens) || stray->role.only_delays ||
        request->now_ns - ibs_aging_time(stray) > IBS_MAD_DISORDER_NS)
        return false;
    ibs_summary_answer(strays->summary, &request->topic, &request->source, stray->status, -1);
    ibs_aging_remove(&strays->held, stray);
    return true;
}

void ibs_strays_settle(struct ibs_strays *strays, bool ended)
{
    int64_t now_ns = strays->events->clock.now_ns;
    for (struct stray *stray; (stray = ibs_aging_expired(&strays->held, now_ns, ended ? 0 : IBS_MAD_DISORDER_NS));)
        settle(strays, stray);
}
