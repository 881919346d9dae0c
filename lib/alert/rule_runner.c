/* From an event to an alert. */
#include "lib/alert/rule_runner.h"

#define CROWD "other sources"

/* A script that overruns a limit would do so again for each event, and hold up all the others. */
static bool succeeded(struct ibs_rule_runner *runner, const char *member, enum ibs_lua_result result,
                      const struct ibs_error *error)
{
    if (result == IBS_LUA_OK)
        return true;
    runner->counts.errors++;
    bool stops = result == IBS_LUA_OVER_LIMIT && !runner->stopped;
    if (stops || !runner->error_told)
        ibs_say(&runner->shared->receiver.complaints, "rule \"%s\" failed in %s: %s (%s)", runner->rule->name, member,
                error->message,
                stops ? "it is off until the rules are reloaded" : "its further failures are not reported");
    runner->stopped |= stops;
    runner->error_told = true;
    return false;
}

static bool holds(struct ibs_rule_runner *runner, const char *member, ibs_script test)
{
    struct ibs_error error;
    bool held = false;
    succeeded(runner, member, ibs_script_test(&runner->shared->rulebook->scripts, test, &held, &error), &error);
    return held;
}

/* Empties the text first. False where there is no script, or it fails. */
static bool write_by_script(struct ibs_rule_runner *runner, const char *member, ibs_script script, GString *text)
{
    struct ibs_error error;
    g_string_truncate(text, 0);
    return script &&
           succeeded(runner, member, ibs_script_text(&runner->shared->rulebook->scripts, script, text, &error), &error);
}

static void write_source(struct ibs_rule_runner *runner)
{
    const struct ibs_rule *rule = runner->rule;
    if (write_by_script(runner, "source", rule->source, runner->shared->source))
        return;
    /* One link can have several causes at once. */
    if (rule->on == IBS_ON_CAUSE && (!rule->kinds || rule->kinds->len > 1))
        g_string_printf(runner->shared->source, "%s ", runner->event->kind);
    ibs_append_event_text(runner->shared->source, runner->event, IBS_EVENT_SOURCE);
}

static struct ibs_alert_source source_of(struct ibs_rule_runner *runner)
{
    if (runner->rule->window.keying != IBS_KEY_BY_TEXT)
        return ibs_plain_source(runner->rule, runner->event);
    write_source(runner);
    return ibs_alert_source_of_text(runner->shared->source->str, runner->shared->source->len);
}

static enum ibs_severity severity_of(struct ibs_rule_runner *runner)
{
    enum ibs_severity severity = runner->event->severity;
    GString *text = runner->shared->message;
    struct ibs_error error;
    if (write_by_script(runner, "severity", runner->rule->severity, text) &&
        !ibs_severity_parse(text->str, &severity)) {
        ibs_fail(&error, IBS_FAULT_UNUSABLE, "it returns '%s', not info, warning, error or critical", text->str);
        succeeded(runner, "severity", IBS_LUA_FAILED, &error);
    }
    return severity;
}

static void write_message(struct ibs_rule_runner *runner, bool crowded)
{
    struct ibs_runner_shared *shared = runner->shared;
    if (!write_by_script(runner, "message", runner->rule->message, shared->message)) {
        if (runner->event->type != IBS_ON_CHANGE)
            g_string_append_printf(shared->message, "%s: ", shared->where->str);
        ibs_append_event_text(shared->message, runner->event, IBS_EVENT_SUMMARY);
    }
    if (crowded)
        g_string_prepend(shared->message, "From too many sources to tell apart, such as ");
}

static struct ibs_alert *describe(void *context, bool crowded)
{
    struct ibs_rule_runner *runner = context;
    struct ibs_runner_shared *shared = runner->shared;
    const struct ibs_event *event = runner->event;
    if (crowded && !runner->crowding_told)
        ibs_say(&runner->shared->receiver.complaints,
                "rule \"%s\" has no room for more sources: it counts the rest together, as \"" CROWD "\"",
                runner->rule->name);
    runner->crowding_told |= crowded;
    if (runner->rule->window.keying != IBS_KEY_BY_TEXT)
        write_source(runner);
    if (!write_by_script(runner, "where", runner->rule->where, shared->where))
        ibs_append_event_text(shared->where, event, IBS_EVENT_WHERE);
    enum ibs_severity severity = severity_of(runner);
    write_message(runner, crowded);

    struct ibs_alert *alert =
        ibs_alert_new(runner->rule->name, crowded ? CROWD : shared->source->str, crowded ? CROWD : shared->where->str,
                      shared->message->str, event->type == IBS_ON_NOTICE ? &event->notice->header : NULL);
    alert->severity = severity;
    alert->kind = event->kind;
    alert->frame = event->frame;
    alert->time_ns = alert->first_time_ns = alert->last_time_ns = event->time_ns;
    alert->time_digits = event->time_digits;
    alert->scene = ibs_scene_of_event(event);
    alert->severity_if_explained = runner->rule->explained;
    if (runner->rule->explained < IBS_CRITICAL && !crowded)
        alert->symptom = ibs_symptom_of(event);
    shared->held.fabric = event->fabric;
    return alert;
}

static int64_t time_of(const struct ibs_rule_runner *runner, int64_t now_ns)
{
    return runner->event ? runner->event->time_ns : MAX(now_ns + runner->shared->time_offset_ns, 0);
}

static bool is_silenced(const GPtrArray *silences, const struct ibs_alert *alert, int64_t time_ns)
{
    for (guint i = 0; i < silences->len; i++)
        if (ibs_silence_holds(silences->pdata[i], alert, time_ns))
            return true;
    return false;
}

static bool send_unless_silenced(void *context, struct ibs_alert *alert, int64_t now_ns, bool again)
{
    struct ibs_rule_runner *runner = context;
    struct ibs_runner_shared *shared = runner->shared;
    const GPtrArray *silences = shared->rulebook->silences;
    alert->time_ns = time_of(runner, now_ns);
    if (again
            ? is_silenced(silences, alert, alert->time_ns)
            : is_silenced(silences, alert, alert->first_time_ns) && is_silenced(silences, alert, alert->last_time_ns)) {
        runner->counts.silenced += !again;
        return false;
    }
    ibs_held_alerts_send(&shared->held, alert, runner->counts.alerts, now_ns);
    return true;
}

static void send_resolved(void *context, struct ibs_alert *firing, int64_t now_ns)
{
    const struct ibs_rule_runner *runner = context;
    struct ibs_runner_shared *shared = runner->shared;
    const struct ibs_event *event = runner->event;
    bool cause_ends = event && event->type == IBS_ON_CAUSE && event->cause.news == IBS_CAUSE_ENDS;
    g_string_printf(shared->message, "%s: ", firing->where);
    if (runner->retired)
        ibs_append(shared->message, "the rule was changed or removed");
    else if (cause_ends && !runner->rule->resolved)
        ibs_append_event_text(shared->message, event, IBS_EVENT_SUMMARY);
    else
        ibs_append(shared->message, runner->rule->resolved ? runner->rule->resolved : "this has ended");
    struct ibs_notice_copy notice;
    struct ibs_alert *alert = ibs_alert_new(firing->rule, firing->source, firing->where, shared->message->str,
                                            ibs_alert_notice(firing, &notice));
    alert->state = IBS_ALERT_RESOLVED;
    alert->scene = cause_ends ? ibs_scene_of_event(event) : NULL;
    alert->kind = firing->kind;
    alert->frame = runner->event ? runner->event->frame : 0;
    alert->time_ns = time_of(runner, now_ns);
    alert->first_time_ns = alert->last_time_ns = alert->time_ns;
    alert->time_digits = firing->time_digits;
    ibs_held_alerts_resolve(&shared->held, alert, firing, now_ns);
    ibs_alert_unref(alert);
}

static void open_windows(struct ibs_rule_runner *runner)
{
    struct ibs_window_actions actions = {describe, send_unless_silenced, send_resolved, runner};
    runner->windows = ibs_windows_new(&runner->rule->window, &actions);
}

static void close_windows(struct ibs_rule_runner *runner, bool retire)
{
    runner->retired = retire;
    ibs_windows_close(runner->windows, runner->shared->now_ns, retire);
    runner->retired = false;
}

struct ibs_rule_runner *ibs_rule_runner_new(struct ibs_runner_shared *shared, const struct ibs_rule *rule)
{
    struct ibs_rule_runner *runner = g_new(struct ibs_rule_runner, 1);
    *runner = (struct ibs_rule_runner){.shared = shared, .rule = rule, .counts.rule = rule->name};
    open_windows(runner);
    return runner;
}

void ibs_rule_runner_reload(struct ibs_rule_runner *runner, const struct ibs_rule *rule)
{
    bool alike = rule->on == runner->rule->on && !rule->source == !runner->rule->source;
    runner->rule = rule;
    runner->error_told = runner->stopped = false;
    if (alike && ibs_windows_adopt(runner->windows, &rule->window))
        return;
    close_windows(runner, true);
    open_windows(runner);
}

void ibs_rule_runner_close(struct ibs_rule_runner *runner, bool retire)
{
    close_windows(runner, retire);
    g_free(runner);
}

/* A cause counts for each fall or link that it adds, so that a threshold is one of those. */
static void count(struct ibs_rule_runner *runner)
{
    const struct ibs_event *event = runner->event;
    const struct ibs_window_settings *window = &runner->rule->window;
    struct ibs_alert_source source = source_of(runner);
    bool is_cause = event->type == IBS_ON_CAUSE && window->is_condition;
    if (is_cause && event->cause.news == IBS_CAUSE_IS_NEWS &&
        ibs_windows_renew(runner->windows, &source, runner->shared->now_ns))
        return;
    for (uint32_t left = is_cause ? CLAMP(event->cause.count, 1, window->threshold) : 1; left; left--)
        ibs_windows_count(runner->windows, &source, runner->shared->now_ns, event->time_ns);
}

void ibs_rule_runner_show(struct ibs_rule_runner *runner, const struct ibs_event *event)
{
    const struct ibs_rule *rule = runner->rule;
    struct ibs_runner_shared *shared = runner->shared;
    if (runner->stopped)
        return;
    runner->event = event;
    ibs_scripts_begin(&shared->rulebook->scripts, rule, event);
    bool ends = event->type == IBS_ON_CAUSE && event->cause.news == IBS_CAUSE_ENDS;
    if (!ends && (!rule->when || holds(runner, "when", rule->when))) {
        count(runner);
    } else if (ends ? rule->window.is_condition
                    : rule->resolve_when && holds(runner, "resolve_when", rule->resolve_when)) {
        struct ibs_alert_source source = source_of(runner);
        ibs_windows_resolve(runner->windows, &source, shared->now_ns);
    }
    ibs_scripts_end(&shared->rulebook->scripts);
    if (runner->stopped)
        ibs_scripts_release(&shared->rulebook->scripts, rule);
    runner->event = NULL;
}
