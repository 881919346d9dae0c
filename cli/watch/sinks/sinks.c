/* Hands alerts to every sink, and flushes at the end. */
#include "cli/watch/sinks/sinks.h"

#include "cli/input/signals.h"

enum {
    BACKLOG_WHEN_WAITING = 2048
};

/* What is no older than this may have come during a restart, and is still news. */
#define RECENT_NS (300 * IBS_SECOND_NS)

struct sink {
    char *name;
    struct cli_sink_spec spec;
    struct cli_driver_options options;
    struct cli_rate_cap *cap;
    struct cli_delivery *delivery;
    uint64_t summed;
    uint64_t delivered_before; /* while closing: the count when it last rose, and when that was */
    int64_t progress_us;
};

struct cli_sinks {
    const struct ibs_alert_format *format;
    GPtrArray *all;
    bool may_wait;
    GHashTable *past; /* by id, the conditions that the old part of a log has left firing; NULL in the present */
    int64_t present_ns, now_ns;
};

struct cli_sinks *cli_sinks_new(const struct ibs_alert_format *format)
{
    return g_memdup2(&(struct cli_sinks){.format = format, .all = g_ptr_array_new()}, sizeof(struct cli_sinks));
}

static char *name_for(const struct cli_sinks *sinks, const struct cli_driver *driver)
{
    unsigned number = 1;
    for (guint i = 0; i < sinks->all->len; i++)
        number += ((const struct sink *)sinks->all->pdata[i])->spec.driver == driver;
    return number == 1 ? g_strdup(driver->kind) : g_strdup_printf("%s-%u", driver->kind, number);
}

static void free_sink(struct sink *sink)
{
    cli_rate_cap_free(sink->cap);
    g_free(sink->name);
    g_free(sink);
}

bool cli_sinks_add(struct cli_sinks *sinks, const struct cli_sink_spec *spec, bool is_only, struct ibs_error *error)
{
    struct sink *sink = g_new(struct sink, 1);
    *sink = (struct sink){.name = name_for(sinks, spec->driver),
                          .spec = *spec,
                          .options = {spec->target, sinks->format, spec->timeout_ns, spec->resend_ns, is_only, false}};
    /* A sink that is told again what fires shows the present, and must not lack part of it for good. */
    sink->cap = cli_rate_cap_new(sink->name, spec->rate, spec->driver->resend != NULL);
    sink->delivery = cli_delivery_start(sink->name, spec->driver, &sink->options, (size_t)spec->queue_size, error);
    if (!sink->delivery) {
        free_sink(sink);
        return false;
    }
    g_ptr_array_add(sinks->all, sink);
    return true;
}

void cli_sinks_allow_waiting(struct cli_sinks *sinks)
{
    sinks->may_wait = true;
}

/* A reader of standard output may take its time. A file that cannot be written is not waited for. */
static bool is_worth_waiting_for(const struct sink *sink)
{
    return cli_sink_writes_lines(&sink->spec) && !cli_stop_requested() &&
           cli_delivery_counts(sink->delivery).failures == 0;
}

static void push(const struct cli_sinks *sinks, struct sink *sink, struct ibs_alert *alert)
{
    size_t backlog = (size_t)MIN(BACKLOG_WHEN_WAITING, sink->spec.queue_size - 1);
    while ((sinks->may_wait || sinks->past) && is_worth_waiting_for(sink) &&
           !cli_delivery_wait(sink->delivery, backlog))
        continue;
    cli_delivery_push(sink->delivery, alert);
}

static void advance(const struct cli_sinks *sinks, struct sink *sink, int64_t now_ns)
{
    g_autoptr(GPtrArray) due = cli_rate_cap_advance(sink->cap, now_ns);
    for (guint i = 0; due && i < due->len; i++)
        push(sinks, sink, due->pdata[i]);
}

void cli_sinks_advance(struct cli_sinks *sinks, int64_t now_ns)
{
    sinks->now_ns = now_ns;
    for (guint i = 0; i < sinks->all->len; i++)
        advance(sinks, sinks->all->pdata[i], now_ns);
}

static void offer(const struct cli_sinks *sinks, struct sink *sink, struct ibs_alert *alert, int64_t now_ns)
{
    if (alert->severity < sink->spec.min_severity)
        return;
    advance(sinks, sink, now_ns);
    if (cli_rate_cap_admits(sink->cap, alert, now_ns))
        push(sinks, sink, alert);
    else
        sink->summed++;
}

void cli_sinks_recall(struct cli_sinks *sinks, struct ibs_alert *alert)
{
    for (guint i = 0; i < sinks->all->len; i++) {
        struct sink *sink = sinks->all->pdata[i];
        if (alert->severity < sink->spec.min_severity)
            continue;
        cli_rate_cap_recall(sink->cap, alert);
        if (sink->spec.driver->resend)
            push(sinks, sink, alert);
    }
}

void cli_sinks_begin_in_the_past(struct cli_sinks *sinks)
{
    sinks->past = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ibs_alert_unref);
    sinks->present_ns = g_get_real_time() * IBS_MICROSECOND_NS - RECENT_NS;
}

static int worst_first(const void *left, const void *right)
{
    return (int)((const struct ibs_alert *)right)->severity - (int)((const struct ibs_alert *)left)->severity;
}

void cli_sinks_reach_the_present(struct cli_sinks *sinks)
{
    if (!sinks->past)
        return;
    g_autoptr(GHashTable) past = g_steal_pointer(&sinks->past);
    g_autoptr(GList) firing = g_list_sort(g_hash_table_get_values(past), worst_first);
    for (const GList *each = firing; each; each = each->next)
        for (guint i = 0; i < sinks->all->len; i++)
            if (!cli_sink_writes_lines(&((struct sink *)sinks->all->pdata[i])->spec))
                offer(sinks, sinks->all->pdata[i], each->data, sinks->now_ns);
}

static void note_in_the_past(struct cli_sinks *sinks, struct ibs_alert *alert)
{
    char id[IBS_ALERT_ID_SIZE];
    ibs_alert_id(alert, id);
    if (alert->state == IBS_ALERT_FIRING)
        g_hash_table_insert(sinks->past, g_strdup(id), ibs_alert_ref(alert));
    else if (alert->state == IBS_ALERT_RESOLVED)
        g_hash_table_remove(sinks->past, id);
}

void cli_sinks_send(struct cli_sinks *sinks, struct ibs_alert *alert, int64_t now_ns)
{
    sinks->now_ns = now_ns;
    if (sinks->past && alert->time_ns < sinks->present_ns)
        note_in_the_past(sinks, alert);
    else
        cli_sinks_reach_the_present(sinks);
    for (guint i = 0; i < sinks->all->len; i++) {
        struct sink *sink = sinks->all->pdata[i];
        if (!sinks->past || cli_sink_writes_lines(&sink->spec))
            offer(sinks, sink, alert, now_ns);
    }
}

bool cli_sinks_output_is_broken(const struct cli_sinks *sinks)
{
    for (guint i = 0; i < sinks->all->len; i++)
        if (cli_delivery_is_broken(((const struct sink *)sinks->all->pdata[i])->delivery))
            return true;
    return false;
}

bool cli_sinks_counts(const struct cli_sinks *sinks, size_t index, struct cli_sink_counts *counts)
{
    if (index >= sinks->all->len)
        return false;
    const struct sink *sink = sinks->all->pdata[index];
    *counts = (struct cli_sink_counts){sink->name, cli_delivery_counts(sink->delivery), sink->summed};
    return true;
}

static bool keeps_trying(struct sink *sink, int64_t patience_ns)
{
    uint64_t delivered = cli_delivery_counts(sink->delivery).delivered;
    int64_t now_us = g_get_monotonic_time();
    if ((delivered > sink->delivered_before && !cli_stop_requested()) || is_worth_waiting_for(sink))
        sink->progress_us = now_us;
    sink->delivered_before = delivered;
    return now_us - sink->progress_us <= patience_ns / 1000 && !cli_delivery_wait(sink->delivery, 0);
}

enum cli_status cli_sinks_close(struct cli_sinks *sinks, int64_t patience_ns)
{
    cli_sinks_advance(sinks, INT64_MAX);
    for (guint i = 0; i < sinks->all->len; i++) {
        struct sink *sink = sinks->all->pdata[i];
        sink->progress_us = g_get_monotonic_time();
        cli_delivery_hurry(sink->delivery);
    }
    for (bool busy = true; busy;) {
        busy = false;
        for (guint i = 0; i < sinks->all->len; i++)
            busy |= keeps_trying(sinks->all->pdata[i], patience_ns);
    }
    enum cli_status status = CLI_DONE;
    for (guint i = 0; i < sinks->all->len; i++) {
        struct sink *sink = sinks->all->pdata[i];
        status = cli_worse_status(status, cli_delivery_stop(sink->delivery));
        free_sink(sink);
    }
    g_clear_pointer(&sinks->past, g_hash_table_unref);
    g_ptr_array_unref(sinks->all);
    g_free(sinks);
    return status;
}
