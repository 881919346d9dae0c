/* From an event to an alert. */
#include "cli/alert/watcher.h"

#include "cli/render/output.h"

#define CROWD "other sources"

/* A script that overruns a limit would do so again for each event, and hold up all the others. */
static bool succeeded(struct cli_watcher *watcher, const char *member, enum cli_lua_result result,
                      const struct ibs_error *error)
{
    if (result == CLI_LUA_OK)
        return true;
    watcher->counts.errors++;
    bool stops = result == CLI_LUA_OVER_LIMIT && !watcher->stopped;
    if (stops || !watcher->error_told)
        cli_say("rule \"%s\" failed in %s: %s (%s)", watcher->rule->name, member, error->message,
                stops ? "it is off until the rules are reloaded" : "its further failures are not reported");
    watcher->stopped |= stops;
    watcher->error_told = true;
    return false;
}

static bool holds(struct cli_watcher *watcher, const char *member, cli_script test)
{
    struct ibs_error error;
    bool held = false;
    succeeded(watcher, member, cli_script_test(&watcher->shared->rulebook->scripts, test, &held, &error), &error);
    return held;
}

/* Empties the text first. False where there is no script, or it fails. */
static bool write_by_script(struct cli_watcher *watcher, const char *member, cli_script script, GString *text)
{
    struct ibs_error error;
    g_string_truncate(text, 0);
    return script && succeeded(watcher, member,
                               cli_script_text(&watcher->shared->rulebook->scripts, script, text, &error), &error);
}

static void write_source(struct cli_watcher *watcher)
{
    if (!write_by_script(watcher, "source", watcher->rule->source, watcher->shared->source))
        cli_append_event_text(watcher->shared->source, watcher->event, CLI_EVENT_SOURCE);
}

static struct cli_source source_of(struct cli_watcher *watcher)
{
    if (watcher->rule->keying != CLI_KEY_BY_TEXT)
        return cli_plain_source(watcher->rule, watcher->event);
    write_source(watcher);
    return cli_source_of_text(watcher->shared->source->str, watcher->shared->source->len);
}

static enum ibs_severity severity_of(struct cli_watcher *watcher)
{
    enum ibs_severity severity = watcher->event->severity;
    GString *text = watcher->shared->message;
    struct ibs_error error;
    if (write_by_script(watcher, "severity", watcher->rule->severity, text) &&
        !ibs_severity_parse(text->str, &severity)) {
        ibs_fail(&error, IBS_FAULT_UNUSABLE, "it returns '%s', not info, warning, error or critical", text->str);
        succeeded(watcher, "severity", CLI_LUA_FAILED, &error);
    }
    return severity;
}

static void write_message(struct cli_watcher *watcher, bool crowded)
{
    struct cli_watch_shared *shared = watcher->shared;
    if (!write_by_script(watcher, "message", watcher->rule->message, shared->message)) {
        if (watcher->event->type != CLI_ON_CHANGE)
            g_string_append_printf(shared->message, "%s: ", shared->where->str);
        cli_append_event_text(shared->message, watcher->event, CLI_EVENT_SUMMARY);
    }
    if (crowded)
        g_string_prepend(shared->message, "From too many sources to tell apart, such as ");
}

static struct cli_alert *describe(void *context, bool crowded)
{
    struct cli_watcher *watcher = context;
    struct cli_watch_shared *shared = watcher->shared;
    const struct cli_event *event = watcher->event;
    if (crowded && !watcher->crowding_told)
        cli_say("rule \"%s\" has no room for more sources: it counts the rest together, as \"" CROWD "\"",
                watcher->rule->name);
    watcher->crowding_told |= crowded;
    if (watcher->rule->keying != CLI_KEY_BY_TEXT)
        write_source(watcher);
    if (!write_by_script(watcher, "where", watcher->rule->where, shared->where))
        cli_append_event_text(shared->where, event, CLI_EVENT_WHERE);
    enum ibs_severity severity = severity_of(watcher);
    write_message(watcher, crowded);

    struct cli_alert *alert =
        cli_alert_new(watcher->rule->name, crowded ? CROWD : shared->source->str, crowded ? CROWD : shared->where->str,
                      shared->message->str, event->type == CLI_ON_NOTICE ? &event->notice->header : NULL);
    alert->severity = severity;
    alert->kind = event->kind;
    alert->frame = event->frame;
    alert->time_ns = alert->first_time_ns = alert->last_time_ns = event->time_ns;
    alert->time_digits = event->time_digits;
    return alert;
}

static int64_t time_of(const struct cli_watcher *watcher, int64_t now_ns)
{
    return watcher->event ? watcher->event->time_ns : MAX(now_ns + watcher->shared->time_offset_ns, 0);
}

static bool is_silenced(const GPtrArray *silences, const struct cli_alert *alert, int64_t time_ns)
{
    for (guint i = 0; i < silences->len; i++)
        if (cli_silence_holds(silences->pdata[i], alert, time_ns))
            return true;
    return false;
}

static bool send_unless_silenced(void *context, struct cli_alert *alert, int64_t now_ns, bool again)
{
    struct cli_watcher *watcher = context;
    struct cli_watch_shared *shared = watcher->shared;
    const GPtrArray *silences = shared->rulebook->silences;
    alert->time_ns = time_of(watcher, now_ns);
    if (again
            ? is_silenced(silences, alert, alert->time_ns)
            : is_silenced(silences, alert, alert->first_time_ns) && is_silenced(silences, alert, alert->last_time_ns)) {
        watcher->counts.silenced += !again;
        return false;
    }
    watcher->counts.alerts[alert->severity]++;
    shared->worst = MAX(shared->worst, alert->severity);
    shared->alerted = true;
    cli_sinks_send(shared->sinks, alert, now_ns);
    return true;
}

static void send_resolved(void *context, const struct cli_alert *firing, int64_t now_ns)
{
    const struct cli_watcher *watcher = context;
    struct cli_watch_shared *shared = watcher->shared;
    const char *words = watcher->rule->resolved ? watcher->rule->resolved : "this has ended";
    g_string_printf(shared->message, "%s: %s", firing->where,
                    watcher->retired ? "the rule was changed or removed" : words);
    struct cli_notice_copy notice;
    struct cli_alert *alert = cli_alert_new(firing->rule, firing->source, firing->where, shared->message->str,
                                            cli_alert_notice(firing, &notice));
    alert->state = CLI_ALERT_RESOLVED;
    alert->severity = firing->severity;
    alert->kind = firing->kind;
    alert->frame = watcher->event ? watcher->event->frame : 0;
    alert->time_ns = time_of(watcher, now_ns);
    alert->first_time_ns = alert->last_time_ns = alert->time_ns;
    alert->time_digits = firing->time_digits;
    cli_sinks_send(shared->sinks, alert, now_ns);
    cli_alert_unref(alert);
}

static void open_windows(struct cli_watcher *watcher)
{
    struct cli_window_actions actions = {describe, send_unless_silenced, send_resolved, watcher};
    watcher->windows = cli_windows_new(&watcher->rule->window, &actions);
}

static void close_windows(struct cli_watcher *watcher, bool retire)
{
    watcher->retired = retire;
    cli_windows_close(watcher->windows, watcher->shared->now_ns, retire);
    watcher->retired = false;
}

struct cli_watcher *cli_watcher_new(struct cli_watch_shared *shared, const struct cli_rule *rule)
{
    struct cli_watcher *watcher = g_new(struct cli_watcher, 1);
    *watcher = (struct cli_watcher){.shared = shared, .rule = rule, .counts.rule = rule->name};
    open_windows(watcher);
    return watcher;
}

void cli_watcher_reload(struct cli_watcher *watcher, const struct cli_rule *rule)
{
    bool alike = rule->on == watcher->rule->on && rule->keying == watcher->rule->keying &&
                 !rule->source == !watcher->rule->source;
    watcher->rule = rule;
    watcher->error_told = watcher->stopped = false;
    if (alike && cli_windows_adopt(watcher->windows, &rule->window))
        return;
    close_windows(watcher, true);
    open_windows(watcher);
}

void cli_watcher_close(struct cli_watcher *watcher, bool retire)
{
    close_windows(watcher, retire);
    g_free(watcher);
}

void cli_watcher_show(struct cli_watcher *watcher, const struct cli_event *event)
{
    const struct cli_rule *rule = watcher->rule;
    struct cli_watch_shared *shared = watcher->shared;
    if (watcher->stopped)
        return;
    watcher->event = event;
    cli_scripts_begin(&shared->rulebook->scripts, rule, event);
    if (!rule->when || holds(watcher, "when", rule->when)) {
        struct cli_source source = source_of(watcher);
        cli_windows_count(watcher->windows, &source, shared->now_ns, event->time_ns);
    } else if (rule->resolve_when && holds(watcher, "resolve_when", rule->resolve_when)) {
        struct cli_source source = source_of(watcher);
        cli_windows_resolve(watcher->windows, &source, shared->now_ns);
    }
    cli_scripts_end(&shared->rulebook->scripts);
    if (watcher->stopped)
        cli_scripts_release(&shared->rulebook->scripts, rule);
    watcher->event = NULL;
}
