/* The watchers of the rules, and their clock. */
#include "cli/alert/engine.h"

#include "lib/analysis/clock.h"

struct cli_engine {
    const struct cli_rule_files *files;
    const struct cli_alert_format *format;
    struct cli_watch_shared shared;
    struct cli_memory *memory;
    GPtrArray *watchers;
    GSList *watchers_on[CLI_EVENT_TYPES];
    unsigned wanted_types;
    bool load_failed;
    struct ibs_clock clock;
    int64_t deadline_ns; /* nothing is due before */
    int64_t summed_ns;   /* when the sinks last sent their summaries */
};

struct cli_engine *cli_engine_new(const struct cli_rule_files *files, const struct cli_alert_format *format,
                                  struct cli_sinks *sinks)
{
    struct cli_engine *engine = g_new(struct cli_engine, 1);
    *engine = (struct cli_engine){.files = files,
                                  .format = format,
                                  .shared = {.sinks = sinks,
                                             .source = g_string_new(NULL),
                                             .where = g_string_new(NULL),
                                             .message = g_string_new(NULL)},
                                  .memory = cli_memory_new(&engine->shared.now_ns),
                                  .watchers = g_ptr_array_new()};
    return engine;
}

static void close_watchers(GPtrArray *watchers, bool retire)
{
    for (guint i = 0; i < watchers->len; i++)
        cli_watcher_close(watchers->pdata[i], retire);
    g_ptr_array_unref(watchers);
}

static void clear_lists(struct cli_engine *engine)
{
    for (int type = 0; type < CLI_EVENT_TYPES; type++)
        g_clear_slist(&engine->watchers_on[type], NULL);
    engine->wanted_types = 0;
}

bool cli_engine_close(struct cli_engine *engine, enum ibs_severity *worst)
{
    clear_lists(engine);
    close_watchers(engine->watchers, false);
    bool alerted = engine->shared.alerted;
    *worst = engine->shared.worst;
    cli_rulebook_free(engine->shared.rulebook);
    cli_memory_free(engine->memory);
    g_string_free(engine->shared.source, TRUE);
    g_string_free(engine->shared.where, TRUE);
    g_string_free(engine->shared.message, TRUE);
    g_free(engine);
    return alerted;
}

/* Takes it out of `old`, where there is one of that name. */
static struct cli_watcher *watcher_for(struct cli_engine *engine, const struct cli_rule *rule, GPtrArray *old)
{
    for (guint i = 0; i < old->len; i++) {
        struct cli_watcher *watcher = old->pdata[i];
        if (watcher->rule->name == rule->name) {
            cli_watcher_reload(watcher, rule);
            return g_ptr_array_steal_index(old, i);
        }
    }
    return cli_watcher_new(&engine->shared, rule);
}

bool cli_engine_load(struct cli_engine *engine, struct ibs_error *error)
{
    struct cli_rulebook *rulebook = cli_rulebook_load(engine->files, engine->memory, engine->format, error);
    engine->load_failed = !rulebook;
    if (!rulebook)
        return false;
    GPtrArray *old = engine->watchers;
    engine->watchers = g_ptr_array_new();
    clear_lists(engine);
    for (guint i = 0; i < rulebook->rules->len; i++) {
        const struct cli_rule *rule = rulebook->rules->pdata[i];
        if (!rule->enabled)
            continue;
        struct cli_watcher *watcher = watcher_for(engine, rule, old);
        g_ptr_array_add(engine->watchers, watcher);
        engine->watchers_on[rule->on] = g_slist_append(engine->watchers_on[rule->on], watcher);
        engine->wanted_types |= 1U << rule->on;
    }
    close_watchers(old, true);
    cli_rulebook_free(engine->shared.rulebook);
    engine->shared.rulebook = rulebook;
    engine->deadline_ns = 0;
    return true;
}

bool cli_engine_load_failed(const struct cli_engine *engine)
{
    return engine->load_failed;
}

/* In the order of their deadlines, across all rules. */
static void close_windows(struct cli_engine *engine)
{
    while (engine->deadline_ns < engine->shared.now_ns) {
        struct cli_windows *first = NULL;
        engine->deadline_ns = INT64_MAX;
        for (guint i = 0; i < engine->watchers->len; i++) {
            struct cli_windows *windows = ((struct cli_watcher *)engine->watchers->pdata[i])->windows;
            if (cli_windows_deadline(windows) < engine->deadline_ns) {
                engine->deadline_ns = cli_windows_deadline(windows);
                first = windows;
            }
        }
        if (engine->deadline_ns < engine->shared.now_ns)
            cli_windows_expire(first, engine->shared.now_ns);
    }
}

static void catch_up_with_clock(struct cli_engine *engine)
{
    struct cli_watch_shared *shared = &engine->shared;
    shared->now_ns = engine->clock.now_ns;
    close_windows(engine);
    if (shared->now_ns - engine->summed_ns >= CLI_SECOND_NS / 100) {
        cli_sinks_advance(shared->sinks, shared->now_ns);
        engine->summed_ns = shared->now_ns;
    }
}

/* The clock skips part of a long silence, so what closes there is timed by the offset from before it. */
void cli_engine_set_time(struct cli_engine *engine, int64_t time_ns)
{
    if (ibs_clock_set(&engine->clock, time_ns))
        catch_up_with_clock(engine);
    engine->shared.time_offset_ns =
        MIN(engine->clock.current.time_ns, IBS_CLOCK_LATEST_NS) - engine->clock.current.at_ns;
}

unsigned cli_engine_wanted_types(const struct cli_engine *engine)
{
    return engine->wanted_types;
}

void cli_engine_expect(const struct cli_engine *engine, const struct ibs_notice_view *notice)
{
    for (const GSList *next = engine->watchers_on[CLI_ON_NOTICE]; next; next = next->next) {
        const struct cli_watcher *watcher = next->data;
        if (watcher->rule->keying == CLI_KEY_BY_NOTICE)
            cli_windows_expect(watcher->windows, notice->source_hash);
        else if (watcher->rule->keying == CLI_KEY_BY_LID && cli_rule_takes_trap(watcher->rule, &notice->source))
            cli_windows_expect(watcher->windows, cli_source_of_lid(cli_notice_lid(&notice->source)).hash);
    }
}

void cli_engine_show(struct cli_engine *engine, const struct cli_event *event)
{
    if (event->time_ns > engine->clock.current.time_ns)
        cli_engine_set_time(engine, event->time_ns);
    for (const GSList *next = engine->watchers_on[event->type]; next; next = next->next) {
        struct cli_watcher *watcher = next->data;
        if (!cli_rule_selects(watcher->rule, event) || cli_watcher_count_repeat(watcher, event))
            continue;
        cli_watcher_show(watcher, event);
        engine->deadline_ns = MIN(engine->deadline_ns, cli_windows_deadline(watcher->windows));
    }
}

bool cli_engine_counts(const struct cli_engine *engine, size_t index, struct cli_rule_counts *counts)
{
    if (index >= engine->watchers->len)
        return false;
    const struct cli_watcher *watcher = engine->watchers->pdata[index];
    *counts = watcher->counts;
    counts->firing = cli_windows_firing(watcher->windows);
    return true;
}
