#include "lib/engine/held_packets.h"

#include "lib/analysis/qp/row.h"

struct copy {
    struct ibs_packet packet; /* starts with its key in `asking` */
    GList link;
    int64_t due_us;
    size_t size;
    uint8_t bytes[];
};

struct ibs_held_packets {
    unsigned questions;
    bool of_stream;
    GQueue queue;
    GHashTable *asking; /* those that await a revision */
    size_t size;
    struct copy *released;
};

struct ibs_held_packets *ibs_held_new(unsigned questions, bool of_stream)
{
    struct ibs_held_packets held = {questions, of_stream, .asking = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return g_memdup2(&held, sizeof held);
}

void ibs_held_free(struct ibs_held_packets *held)
{
    for (GList *link; (link = g_queue_pop_head_link(&held->queue));)
        g_free(link->data);
    g_hash_table_unref(held->asking);
    g_free(held->released);
    g_free(held);
}

static void revise(void *context, const struct ibs_revision *revision)
{
    struct copy *copy = g_hash_table_lookup(((struct ibs_held_packets *)context)->asking, &revision->frame);
    if (copy)
        ibs_verdict_revise(&copy->packet.verdict, revision);
}

struct ibs_reviser ibs_held_reviser(struct ibs_held_packets *held)
{
    return (struct ibs_reviser){held->questions, revise, held};
}

bool ibs_held_take(struct ibs_held_packets *held, struct ibs_packet *packet)
{
    struct ibs_verdict *verdict = &packet->verdict;
    if (verdict->qp && !(verdict->marks & IBS_MARK_SOURCE_QP_KNOWN) && !packet->dissection.outer.sample)
        verdict->open_questions |= held->questions & IBS_ASKS_SOURCE_QP;
    if (G_LIKELY(!verdict->open_questions && !held->queue.head))
        return false;
    size_t size = sizeof(struct copy) + ibs_packet_size(packet);
    struct copy *copy = g_malloc(size);
    *copy = (struct copy){
        .link.data = copy, .due_us = held->of_stream ? g_get_monotonic_time() + G_USEC_PER_SEC : 0, .size = size};
    ibs_packet_copy(&copy->packet, copy->bytes, packet);
    g_queue_push_tail_link(&held->queue, &copy->link);
    held->size += size;
    if (verdict->open_questions & ~(uint32_t)IBS_ASKS_SOURCE_QP)
        g_hash_table_add(held->asking, copy);
    return true;
}

static void learn_source_qp(struct ibs_verdict *verdict, const struct ibs_qps *qps)
{
    int32_t qpn = ibs_qps_qpn(qps, verdict->qp);
    if (qpn == IBS_UNKNOWN)
        return;
    verdict->open_questions &= ~(uint32_t)IBS_ASKS_SOURCE_QP;
    verdict->marks |= IBS_MARK_SOURCE_QP_KNOWN;
    verdict->source_qp = (uint32_t)qpn;
}

const struct ibs_packet *ibs_held_release(struct ibs_held_packets *held, const struct ibs_analysis *analysis,
                                          bool ended)
{
    if (G_LIKELY(!held->queue.head))
        return NULL;
    struct copy *oldest = held->queue.head->data;
    struct ibs_verdict *verdict = &oldest->packet.verdict;
    if (verdict->open_questions & IBS_ASKS_SOURCE_QP)
        learn_source_qp(verdict, ibs_analysis_qps(analysis));
    if (verdict->open_questions && !ended && held->size <= (size_t)IBS_MAX_HELD_MIB << 20 &&
        (!held->of_stream || g_get_monotonic_time() < oldest->due_us))
        return NULL;
    g_queue_pop_head_link(&held->queue);
    g_hash_table_remove(held->asking, oldest);
    held->size -= oldest->size;
    g_free(held->released);
    held->released = oldest;
    return &oldest->packet;
}

int64_t ibs_held_oldest_ns(const struct ibs_held_packets *held, int64_t otherwise)
{
    return held->queue.head ? ((const struct copy *)held->queue.head->data)->packet.frame.time_ns : otherwise;
}
