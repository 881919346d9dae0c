/* The runners of the rules, and their clock. */
#include "lib/alert/alerter.h"

#include "lib/base/clock.h"

struct ibs_alerter {
    const struct ibs_rule_files *files;
    const struct ibs_alert_format *format;
    struct ibs_runner_shared shared;
    struct ibs_memory *memory;
    GStringChunk *rule_names;
    GPtrArray *runners;
    GPtrArray *former_rules; /* those of an archive, for its runners */
    GSList *runners_on[IBS_EVENT_TYPES];
    unsigned wanted_types;
    bool load_failed;
    struct ibs_event_counts counts;
    int64_t deadline_ns; /* nothing is due before */
    int64_t advanced_ns; /* when the receiver last heard the time */
};

struct ibs_alerter *ibs_alerter_new(const struct ibs_rule_files *files, const struct ibs_alert_format *format,
                                    const struct ibs_alert_receiver *receiver)
{
    struct ibs_alerter *alerter = g_new(struct ibs_alerter, 1);
    *alerter = (struct ibs_alerter){.files = files,
                                    .format = format,
                                    .shared = {.receiver = *receiver,
                                               .held = {*receiver},
                                               .source = g_string_new(NULL),
                                               .where = g_string_new(NULL),
                                               .message = g_string_new(NULL)},
                                    .memory = ibs_memory_new(&alerter->shared.now_ns),
                                    .rule_names = g_string_chunk_new(0),
                                    .runners = g_ptr_array_new(),
                                    .former_rules = g_ptr_array_new_with_free_func(ibs_rule_free)};
    return alerter;
}

static void release_held(struct ibs_alerter *alerter)
{
    struct ibs_runner_shared *shared = &alerter->shared;
    ibs_held_alerts_release(&shared->held, shared->now_ns, shared->now_ns + shared->time_offset_ns);
}

/* No alert may wait past the end of its rule. */
static void close_runners(struct ibs_alerter *alerter, GPtrArray *runners, bool retire)
{
    alerter->shared.held.is_flushing = runners->len > 0;
    release_held(alerter);
    for (guint i = 0; i < runners->len; i++)
        ibs_rule_runner_close(runners->pdata[i], retire);
    alerter->shared.held.is_flushing = false;
    g_ptr_array_set_size(runners, 0);
}

static void clear_lists(struct ibs_alerter *alerter)
{
    for (int type = 0; type < IBS_EVENT_TYPES; type++)
        g_clear_slist(&alerter->runners_on[type], NULL);
    alerter->wanted_types = 1U << IBS_ON_NOTICE | 1U << IBS_ON_FINDING | 1U << IBS_ON_CAUSE; /* to count them */
}

void ibs_alerter_flush(struct ibs_alerter *alerter)
{
    alerter->shared.held.is_flushing = true;
    release_held(alerter);
    for (guint i = 0; i < alerter->runners->len; i++)
        ibs_windows_flush(((struct ibs_rule_runner *)alerter->runners->pdata[i])->windows, alerter->shared.now_ns);
    alerter->shared.held.is_flushing = false;
}

void ibs_alerter_finish(struct ibs_alerter *alerter)
{
    clear_lists(alerter);
    close_runners(alerter, alerter->runners, false);
}

void ibs_alerter_free(struct ibs_alerter *alerter)
{
    g_ptr_array_unref(alerter->runners);
    g_ptr_array_unref(alerter->former_rules);
    g_string_chunk_free(alerter->rule_names);
    ibs_rulebook_free(alerter->shared.rulebook);
    ibs_memory_free(alerter->memory);
    g_string_free(alerter->shared.source, TRUE);
    g_string_free(alerter->shared.where, TRUE);
    g_string_free(alerter->shared.message, TRUE);
    g_free(alerter);
}

/* Takes it out of `old`, where there is one of that name. */
static struct ibs_rule_runner *runner_for(struct ibs_alerter *alerter, const struct ibs_rule *rule, GPtrArray *old)
{
    for (guint i = 0; i < old->len; i++) {
        struct ibs_rule_runner *runner = old->pdata[i];
        if (runner->rule->name == rule->name) {
            ibs_rule_runner_reload(runner, rule);
            return g_ptr_array_steal_index(old, i);
        }
    }
    return ibs_rule_runner_new(&alerter->shared, rule);
}

bool ibs_alerter_load(struct ibs_alerter *alerter, struct ibs_error *error)
{
    struct ibs_rulebook *rulebook =
        ibs_rulebook_load(alerter->files, alerter->memory, alerter->rule_names, alerter->format, error);
    alerter->load_failed = !rulebook;
    if (!rulebook)
        return false;
    g_autoptr(GPtrArray) old = alerter->runners;
    alerter->runners = g_ptr_array_new();
    clear_lists(alerter);
    for (guint i = 0; i < rulebook->rules->len; i++) {
        const struct ibs_rule *rule = rulebook->rules->pdata[i];
        if (!rule->enabled)
            continue;
        struct ibs_rule_runner *runner = runner_for(alerter, rule, old);
        g_ptr_array_add(alerter->runners, runner);
        alerter->runners_on[rule->on] = g_slist_append(alerter->runners_on[rule->on], runner);
        alerter->wanted_types |= 1U << rule->on;
    }
    close_runners(alerter, old, true);
    ibs_rulebook_free(alerter->shared.rulebook);
    alerter->shared.rulebook = rulebook;
    alerter->deadline_ns = 0;
    return true;
}

static void keep_runner(struct ibs_alerter *alerter, struct ibs_rule_runner *runner, struct ibs_archive *archive)
{
    g_autofree char *name = ibs_archive_text(archive, runner ? runner->rule->name : NULL);
    archive->failed |= !name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
    if (archive->failed)
        return;
    if (runner) {
        struct ibs_rule copy = *runner->rule;
        ibs_rule_archive(&copy, archive);
    } else {
        struct ibs_rule *rule = ibs_rule_new(g_string_chunk_insert_const(alerter->rule_names, name), 0);
        ibs_rule_archive(rule, archive);
        g_ptr_array_add(alerter->former_rules, rule);
        g_ptr_array_add(alerter->runners, runner = ibs_rule_runner_new(&alerter->shared, rule));
    }
    const char *kinds[IBS_MAX_EVENT_KINDS];
    ibs_event_kinds(runner->rule->on, kinds);
    ibs_windows_archive(runner->windows, runner->rule->name, kinds, archive);
}

void ibs_alerter_archive(struct ibs_alerter *alerter, struct ibs_archive *archive)
{
    bool reads = ibs_archive_reads(archive);
    if (reads)
        ibs_alerter_finish(alerter);
    int64_t time_ns = MAX(alerter->shared.now_ns + alerter->shared.time_offset_ns, 0);
    IBS_KEEP(archive, alerter->shared.now_ns, IBS_CLOCK_LATEST_NS);
    IBS_KEEP(archive, time_ns, IBS_CLOCK_LATEST_NS);
    if (reads)
        alerter->shared.time_offset_ns = time_ns - alerter->shared.now_ns;
    ibs_memory_archive(alerter->memory, archive);
    uint32_t count = (uint32_t)ibs_archive_number(archive, alerter->runners->len, IBS_LUA_MAX_OWNERS);
    for (uint32_t i = 0; i < count && !archive->failed; i++)
        keep_runner(alerter, reads ? NULL : alerter->runners->pdata[i], archive);
}

void ibs_alerter_forget(struct ibs_alerter *alerter)
{
    for (guint i = 0; i < alerter->runners->len; i++)
        ibs_windows_empty(((struct ibs_rule_runner *)alerter->runners->pdata[i])->windows);
}

bool ibs_alerter_resume(struct ibs_alerter *alerter, const struct ibs_fabric *fabric, struct ibs_error *error)
{
    alerter->shared.held.fabric = fabric;
    if (!ibs_alerter_load(alerter, error)) {
        ibs_alerter_forget(alerter);
        return false;
    }
    for (guint i = 0; i < alerter->runners->len; i++)
        ibs_windows_recall(((struct ibs_rule_runner *)alerter->runners->pdata[i])->windows, &alerter->shared.receiver);
    return true;
}

bool ibs_alerter_load_failed(const struct ibs_alerter *alerter)
{
    return alerter->load_failed;
}

/* In the order of their deadlines, across all rules. */
static void close_windows(struct ibs_alerter *alerter)
{
    while (alerter->deadline_ns < alerter->shared.now_ns) {
        struct ibs_windows *first = NULL;
        alerter->deadline_ns = INT64_MAX;
        for (guint i = 0; i < alerter->runners->len; i++) {
            struct ibs_windows *windows = ((struct ibs_rule_runner *)alerter->runners->pdata[i])->windows;
            if (ibs_windows_deadline(windows) < alerter->deadline_ns) {
                alerter->deadline_ns = ibs_windows_deadline(windows);
                first = windows;
            }
        }
        if (alerter->deadline_ns < alerter->shared.now_ns)
            ibs_windows_expire(first, alerter->shared.now_ns);
    }
}

static void catch_up_with_clock(struct ibs_alerter *alerter, int64_t now_ns)
{
    struct ibs_runner_shared *shared = &alerter->shared;
    shared->now_ns = now_ns;
    close_windows(alerter);
    if (shared->receiver.advance && shared->now_ns - alerter->advanced_ns >= IBS_SECOND_NS / 100) {
        shared->receiver.advance(shared->receiver.context, shared->now_ns);
        alerter->advanced_ns = shared->now_ns;
    }
}

/* The clock skips part of a long silence, so what closes there is timed by the offset from before it. */
static void follow_clock(void *context, const struct ibs_clock *clock)
{
    struct ibs_alerter *alerter = context;
    if (clock->now_ns > alerter->shared.now_ns)
        catch_up_with_clock(alerter, clock->now_ns);
    alerter->shared.time_offset_ns = MIN(clock->current.time_ns, IBS_CLOCK_LATEST_NS) - clock->current.at_ns;
    if (alerter->shared.held.queue.length)
        release_held(alerter);
}

static void expect(void *context, const struct ibs_notice_view *notice)
{
    const struct ibs_alerter *alerter = context;
    for (const GSList *next = alerter->runners_on[IBS_ON_NOTICE]; next; next = next->next) {
        const struct ibs_rule_runner *runner = next->data;
        if (runner->rule->window.keying == IBS_KEY_BY_NOTICE)
            ibs_windows_expect(runner->windows, notice->source_hash);
        else if (runner->rule->window.keying == IBS_KEY_BY_LID && ibs_rule_takes_trap(runner->rule, &notice->source))
            ibs_windows_expect(runner->windows, ibs_alert_source_of_lid(ibs_notice_lid(&notice->source)).hash);
    }
}

static void count_notice(struct ibs_event_counts *counts, const struct ibs_notice_source *source)
{
    if (ibs_notice_is_subnet_trap(source) && source->trap_number < IBS_COUNTED_TRAPS)
        counts->traps[source->trap_number]++;
    else
        ++*(source->generic ? &counts->other_notices : &counts->vendor_notices);
}

static void hear(void *context, const struct ibs_event *event)
{
    struct ibs_alerter *alerter = context;
    if (event->type == IBS_ON_NOTICE)
        count_notice(&alerter->counts, &event->notice->source);
    else if (event->type == IBS_ON_FINDING)
        alerter->counts.findings[event->evidence->diagnosis->kind]++;
    else if (event->type == IBS_ON_CAUSE)
        alerter->counts.findings[event->cause.it->kind] += event->cause.count;
    for (const GSList *next = alerter->runners_on[event->type]; next; next = next->next) {
        struct ibs_rule_runner *runner = next->data;
        if (!ibs_rule_selects(runner->rule, event) || ibs_rule_runner_count_repeat(runner, event))
            continue;
        ibs_rule_runner_show(runner, event);
        alerter->deadline_ns = MIN(alerter->deadline_ns, ibs_windows_deadline(runner->windows));
    }
}

struct ibs_listener ibs_alerter_listener(struct ibs_alerter *alerter)
{
    return (struct ibs_listener){hear, follow_clock, alerter, &alerter->wanted_types, expect};
}

const struct ibs_event_counts *ibs_alerter_event_counts(const struct ibs_alerter *alerter)
{
    return &alerter->counts;
}

bool ibs_alerter_counts(const struct ibs_alerter *alerter, size_t index, struct ibs_rule_counts *counts)
{
    if (index >= alerter->runners->len)
        return false;
    const struct ibs_rule_runner *runner = alerter->runners->pdata[index];
    *counts = runner->counts;
    counts->firing = ibs_windows_firing(runner->windows);
    return true;
}
