/* Replays the completions through a timer and a counter for each profile. */
#include "lib/analysis/series/moderation.h"

#include <string.h>

enum {
    MICROSECOND_NS = 1000,
    MILLISECOND_NS = 1000 * 1000
};

const struct ibs_moderation_profile ibs_moderation_profiles[IBS_MODERATION_PROFILES] = {
    {1, 1}, {1, 4}, {2, 4}, {2, 8}, {4, 8}, {16, 8}, {16, 16}, {32, 16}, {32, 32},
};

struct ibs_moderation {
    GTree *by_address;
    GPtrArray *hosts;
    uint64_t unlisted;
};

static int compare_addresses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct ibs_address));
}

struct ibs_moderation *ibs_moderation_new(void)
{
    struct ibs_moderation *moderation = g_new0(struct ibs_moderation, 1);
    moderation->by_address = g_tree_new(compare_addresses);
    moderation->hosts = g_ptr_array_new_with_free_func(g_free);
    return moderation;
}

void ibs_moderation_free(struct ibs_moderation *moderation)
{
    g_tree_unref(moderation->by_address);
    g_ptr_array_unref(moderation->hosts);
    g_free(moderation);
}

static void interrupt(struct ibs_moderated_queue *queue, uint64_t after_ns)
{
    if (queue->waiting == 0)
        return;
    queue->interrupts++;
    queue->delay_ns += queue->waiting * after_ns - queue->arrivals_ns;
    queue->max_delay_ns = MAX(queue->max_delay_ns, after_ns);
    queue->waiting = 0;
    queue->arrivals_ns = 0;
}

static uint64_t timer_ns(size_t profile)
{
    return (uint64_t)ibs_moderation_profiles[profile].microseconds * MICROSECOND_NS;
}

static void enqueue(struct ibs_moderated_queue *queue, size_t profile, uint64_t now_ns)
{
    if (now_ns - queue->oldest_ns >= timer_ns(profile))
        interrupt(queue, timer_ns(profile));
    if (queue->waiting++ == 0)
        queue->oldest_ns = now_ns;
    queue->arrivals_ns += now_ns - queue->oldest_ns;
    if (queue->waiting == ibs_moderation_profiles[profile].completions)
        interrupt(queue, now_ns - queue->oldest_ns);
}

static void complete(struct ibs_moderated_host *host, int64_t now_ns)
{
    /* After a step back of the clock, what waits is taken to have timed out; a small one counts as no time. */
    if (now_ns < host->last_ns && host->last_ns - now_ns < MILLISECOND_NS)
        now_ns = host->last_ns;
    if (now_ns / MILLISECOND_NS != host->last_ns / MILLISECOND_NS)
        host->in_last_millisecond = 0;
    host->in_last_millisecond++;
    host->peak_completions = MAX(host->peak_completions, host->in_last_millisecond);
    if (host->completions++ > 0 && now_ns > host->last_ns)
        host->active_ns += (uint64_t)(now_ns - host->last_ns);
    host->last_ns = now_ns;
    for (size_t profile = 0; profile < IBS_MODERATION_PROFILES; profile++)
        enqueue(&host->queues[profile], profile, (uint64_t)now_ns);
}

void ibs_moderation_feed(struct ibs_moderation *moderation, const struct ibs_packet *packet)
{
    uint32_t size = 0;
    if (!(packet->verdict.marks & IBS_MARK_CONSUMES_RECEIVE) || ibs_dissection_mad(&packet->dissection, &size))
        return;
    struct ibs_address source;
    struct ibs_address destination;
    ibs_dissection_addresses(&packet->dissection, &source, &destination);
    struct ibs_moderated_host *host = g_tree_lookup(moderation->by_address, &destination);
    if (!host && moderation->hosts->len == IBS_MAX_MODERATED_HOSTS) {
        moderation->unlisted++;
        return;
    }
    if (!host) {
        host = g_new0(struct ibs_moderated_host, 1);
        host->address = destination;
        g_tree_insert(moderation->by_address, &host->address, host);
        g_ptr_array_add(moderation->hosts, host);
    }
    complete(host, packet->frame.time_ns);
}

static int busiest_first(const void *left, const void *right)
{
    uint64_t a = (*(const struct ibs_moderated_host *const *)left)->completions;
    uint64_t b = (*(const struct ibs_moderated_host *const *)right)->completions;
    return (a < b) - (a > b);
}

const GPtrArray *ibs_moderation_finish(struct ibs_moderation *moderation)
{
    for (guint i = 0; i < moderation->hosts->len; i++) {
        struct ibs_moderated_host *host = moderation->hosts->pdata[i];
        for (size_t profile = 0; profile < IBS_MODERATION_PROFILES; profile++)
            interrupt(&host->queues[profile], timer_ns(profile));
    }
    g_ptr_array_sort(moderation->hosts, busiest_first);
    return moderation->hosts;
}

uint64_t ibs_moderation_unlisted(const struct ibs_moderation *moderation)
{
    return moderation->unlisted;
}
