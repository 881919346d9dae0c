/* The rows and the requesters of the management summary. */
#include "lib/analysis/mad/summary.h"

enum {
    MAX_ROWS = 1 << 12,
    MAX_REQUESTERS = 1 << 17
};

struct row_item {
    uint64_t key;
    struct ibs_mad_row row;
};

struct requester_key {
    struct ibs_mad_peer peer;
    uint8_t mgmt_class, unused[5];
};

struct ibs_requester_item {
    struct requester_key key;
    struct ibs_requester requester;
    uint64_t votes; /* for its topic, in a running majority vote */
};

void ibs_summary_init(struct ibs_mad_summary *summary)
{
    ibs_aging_init(&summary->rows, sizeof(uint64_t), sizeof(struct row_item), MAX_ROWS);
    ibs_aging_init(&summary->requesters, sizeof(struct requester_key), sizeof(struct ibs_requester_item),
                   MAX_REQUESTERS);
}

void ibs_summary_clear(struct ibs_mad_summary *summary)
{
    for (struct row_item *item = ibs_aging_oldest(&summary->rows); item; item = ibs_aging_newer(&summary->rows, item))
        ibs_histogram_clear(&item->row.latency_ns);
    ibs_aging_clear(&summary->rows);
    ibs_aging_clear(&summary->requesters);
}

/* Rows sort by it. */
static uint64_t key_of(const struct ibs_mad_topic *topic)
{
    return (uint64_t)topic->mgmt_class << 24 | (uint64_t)topic->attribute_id << 8 | topic->method;
}

static struct ibs_mad_row *find_row(const struct ibs_mad_summary *summary, const struct ibs_mad_topic *topic)
{
    if (summary->latest_row && memcmp(&summary->latest_row->topic, topic, sizeof *topic) == 0)
        return summary->latest_row;
    uint64_t key = key_of(topic);
    struct row_item *item = ibs_aging_find(&summary->rows, &key);
    return item ? &item->row : NULL;
}

/* NULL where there is no room. */
static struct ibs_mad_row *row_for(struct ibs_mad_summary *summary, const struct ibs_mad_topic *topic,
                                   ibs_frame_id frame)
{
    struct ibs_mad_row *row = summary->latest_row = find_row(summary, topic);
    if (row || ibs_aging_is_full(&summary->rows))
        return row;
    uint64_t key = key_of(topic);
    struct row_item *item = ibs_aging_add(&summary->rows, &key, 0);
    item->row.topic = *topic;
    item->row.first_frame = frame;
    return &item->row;
}

IBS_INLINE struct ibs_requester_item *look_up_requester(const struct ibs_mad_summary *summary,
                                                        const struct ibs_mad_peer *peer, uint8_t mgmt_class)
{
    struct ibs_requester_item *latest = summary->latest_requester;
    if (latest && latest->key.mgmt_class == mgmt_class && memcmp(&latest->key.peer, peer, sizeof *peer) == 0)
        return latest;
    return ibs_aging_find(&summary->requesters, &(struct requester_key){.peer = *peer, .mgmt_class = mgmt_class});
}

static struct ibs_requester_item *find_requester(const struct ibs_mad_summary *summary, const struct ibs_mad_peer *peer,
                                                 const struct ibs_mad_topic *topic)
{
    return topic->method == IBS_METHOD_TRAP ? NULL : look_up_requester(summary, peer, topic->mgmt_class);
}

static struct ibs_requester_item *requester_for(struct ibs_mad_summary *summary, const struct ibs_mad_view *request)
{
    struct ibs_requester_item *item = look_up_requester(summary, &request->source, request->topic.mgmt_class);
    if (item) {
        ibs_aging_keep(&summary->requesters, item);
        return item;
    }
    if (ibs_aging_is_full(&summary->requesters)) {
        ibs_aging_remove(&summary->requesters, ibs_aging_oldest(&summary->requesters));
        summary->totals.forgotten_requesters++;
    }
    struct requester_key key = {.peer = request->source, .mgmt_class = request->topic.mgmt_class};
    item = ibs_aging_add(&summary->requesters, &key, request->now_ns);
    item->requester.peer = request->source;
    item->requester.first_ns = request->time_ns;
    return item;
}

static void vote(struct ibs_requester_item *item, const struct ibs_mad_topic *topic)
{
    struct ibs_requester *requester = &item->requester;
    if (memcmp(&requester->topic, topic, sizeof *topic) != 0) {
        if (item->votes) {
            item->votes--;
            return;
        }
        requester->topic = *topic;
        requester->topic_requests = 0;
    }
    item->votes++;
    requester->topic_requests++;
}

void ibs_summary_request(struct ibs_mad_summary *summary, const struct ibs_mad_view *request, bool retry)
{
    ++*(retry ? &summary->totals.retries : &summary->totals.requests);
    struct ibs_mad_row *row = row_for(summary, &request->topic, request->packet->id);
    if (row)
        ++*(retry ? &row->retries : &row->requests);
    else if (!retry)
        summary->totals.unlisted++;

    /* A Trap asks for nothing, and the notices are counted by source. */
    if (request->topic.method == IBS_METHOD_TRAP)
        return;
    struct ibs_requester_item *item = summary->latest_requester = requester_for(summary, request);
    ++*(retry ? &item->requester.retries : &item->requester.requests);
    item->requester.first_ns = MIN(item->requester.first_ns, request->time_ns);
    item->requester.last_ns = MAX(item->requester.last_ns, request->time_ns);
    vote(item, &request->topic);
}

static void count_status(struct ibs_mad_summary *summary, struct ibs_mad_row *row, uint32_t status)
{
    if (!status)
        return;
    summary->totals.errors++;
    if (!row)
        return;
    row->errors++;
    for (struct ibs_status_count *kind = row->statuses; kind < row->statuses + IBS_MAD_ROW_STATUSES; kind++) {
        if (!kind->count || kind->status == status) {
            *kind = (struct ibs_status_count){status, kind->count + 1};
            return;
        }
    }
}

void ibs_summary_answer(struct ibs_mad_summary *summary, const struct ibs_mad_topic *asked,
                        const struct ibs_mad_peer *requester, uint32_t status, int64_t latency_ns)
{
    summary->totals.answered++;
    struct ibs_mad_row *row = find_row(summary, asked);
    if (row) {
        row->answered++;
        if (latency_ns >= 0)
            ibs_histogram_add(&row->latency_ns, (uint64_t)latency_ns);
    }
    count_status(summary, row, status);
    struct ibs_requester_item *item = find_requester(summary, requester, asked);
    if (item) {
        item->requester.answered++;
        item->requester.errors += status != 0;
    }
}

void ibs_summary_stray(struct ibs_mad_summary *summary, const struct ibs_mad_topic *asked, ibs_frame_id frame,
                       uint32_t status)
{
    summary->totals.stray_responses++;
    struct ibs_mad_row *row = row_for(summary, asked, frame);
    ++*(row ? &row->stray_responses : &summary->totals.unlisted);
    count_status(summary, row, status);
}

void ibs_summary_unanswered(struct ibs_mad_summary *summary, const struct ibs_unanswered *request)
{
    summary->totals.unanswered++;
    struct ibs_mad_row *row = find_row(summary, &request->topic);
    if (row)
        row->unanswered++;
    struct ibs_requester_item *item = find_requester(summary, &request->requester, &request->topic);
    if (item)
        item->requester.unanswered++;
}

bool ibs_summary_was_ever_answered(const struct ibs_mad_summary *summary, const struct ibs_mad_peer *requester,
                                   const struct ibs_mad_topic *topic)
{
    const struct ibs_requester_item *item = find_requester(summary, requester, topic);
    return item && item->requester.answered;
}

static int by_topic(const void *left, const void *right)
{
    const struct ibs_mad_row *a = *(const struct ibs_mad_row *const *)left;
    const struct ibs_mad_row *b = *(const struct ibs_mad_row *const *)right;
    return ibs_order(key_of(&a->topic), key_of(&b->topic));
}

GPtrArray *ibs_summary_rows(const struct ibs_mad_summary *summary)
{
    return ibs_aging_sorted(&summary->rows, offsetof(struct row_item, row), by_topic);
}

static int busiest_first(const void *left, const void *right)
{
    const struct ibs_requester *a = *(const struct ibs_requester *const *)left;
    const struct ibs_requester *b = *(const struct ibs_requester *const *)right;
    int order = ibs_order(b->requests + b->retries, a->requests + a->retries);
    return order ? order : memcmp(&a->peer, &b->peer, sizeof a->peer);
}

GPtrArray *ibs_summary_requesters(const struct ibs_mad_summary *summary)
{
    return ibs_aging_sorted(&summary->requesters, offsetof(struct ibs_requester_item, requester), busiest_first);
}
