/* Runs the rules over a public capture, and keeps their alerts until they are asked for. */
#include "lib/alert/alert_record.h"
#include "lib/alert/alerter.h"
#include "lib/analysis/analysis.h"
#include "lib/api/handle.h"

#define KNOWN_FLAGS (IBS_RULES_NO_DEFAULTS | IBS_RULES_SHOW_KEYS)

struct ibs_capture_rules {
    struct ibs_rule_files files;
    struct ibs_alert_format format;
    struct ibs_alerter *alerter;
    GQueue waiting; /* struct ibs_alert */
    GPtrArray *warnings;
    struct ibs_alert_context shown; /* the record points into it */
};

static void keep_alert(void *context, struct ibs_alert *alert, G_GNUC_UNUSED int64_t now_ns)
{
    g_queue_push_tail(&((struct ibs_capture_rules *)context)->waiting, ibs_alert_ref(alert));
}

static void keep_warning(void *warnings, const char *message)
{
    GString *line = g_string_new(NULL);
    ibs_append_escaped(line, message, strlen(message));
    g_ptr_array_add(warnings, g_string_free(line, FALSE));
}

static bool load(struct ibs_capture *capture, const char *const *paths, unsigned flags)
{
    if (flags & ~KNOWN_FLAGS)
        return ibs_capture_refuse_flags(capture, flags & ~KNOWN_FLAGS);
    if (capture->started || capture->rules)
        return ibs_fail(&capture->error, IBS_FAULT_UNUSABLE,
                        "load the rules once, before asking for any packet or result");
    struct ibs_capture_rules *rules = capture->rules = g_new(struct ibs_capture_rules, 1);
    *rules = (struct ibs_capture_rules){
        .files = {!(flags & IBS_RULES_NO_DEFAULTS), g_strdupv((char **)paths)},
        .format = {.files = capture->paths[1] ? (const char *const *)capture->paths : NULL,
                   .show_keys = flags & IBS_RULES_SHOW_KEYS && capture->secrets == IBS_SHOW_SECRETS},
        .warnings = g_ptr_array_new_with_free_func(g_free)};
    struct ibs_alert_receiver receiver = {
        .take = keep_alert, .context = rules, .complaints = {keep_warning, rules->warnings}};
    rules->alerter = ibs_alerter_new(&rules->files, &rules->format, &receiver);
    ibs_analysis_listen(ibs_scan_analysis(capture->scan), ibs_alerter_listener(rules->alerter));
    return ibs_alerter_load(rules->alerter, &capture->error);
}

bool ibs_capture_load_rules(struct ibs_capture *capture, const char *const *paths, unsigned flags)
{
    bool loaded = capture->scan && capture->error.fault != IBS_FAULT_UNUSABLE && load(capture, paths, flags);
    capture->ended |= !loaded;
    return loaded;
}

void ibs_capture_rules_free(struct ibs_capture_rules *rules)
{
    ibs_alerter_finish(rules->alerter);
    g_queue_clear_full(&rules->waiting, ibs_alert_unref);
    ibs_alerter_free(rules->alerter);
    g_ptr_array_unref(rules->warnings);
    g_strfreev(rules->files.paths);
    g_free(rules);
}

struct ibs_record *ibs_capture_next_alert(struct ibs_capture *capture)
{
    struct ibs_capture_rules *rules = capture->rules;
    if (!rules)
        return NULL;
    while (!rules->waiting.length && !capture->ended)
        ibs_capture_step(capture);
    if (capture->ended)
        ibs_alerter_finish(rules->alerter);
    struct ibs_alert *alert = g_queue_pop_head(&rules->waiting);
    if (!alert)
        return NULL;
    struct ibs_schema schema = ibs_alert_schema(alert, &rules->format, &rules->shown);
    ibs_record_set(&capture->records[ALERT], &schema, alert);
    ibs_alert_unref(alert);
    return &capture->records[ALERT];
}

const char *ibs_capture_rule_warning(const struct ibs_capture *capture, size_t index)
{
    return capture->rules && index < capture->rules->warnings->len ? capture->rules->warnings->pdata[index] : NULL;
}
