/* The sink "alertmanager": Prometheus Alertmanager's v2 API.
 *
 * Alertmanager keeps alerts in memory only, and ends each by its own clock. So their times here are those of the wall
 * clock, and a condition is posted again for as long as it lasts, as Prometheus does. */
#include "cli/watch/sinks/http.h"
#include "lib/records/json.h"

enum {
    RESENDS_MISSED = 4, /* before a condition ends by itself */
    TIME_DIGITS = 3
};

struct condition {
    struct ibs_alert *alert;
    int64_t since_ns;
};

struct manager {
    const struct cli_driver_options *options;
    struct cli_http *http;
    GHashTable *conditions; /* by id */
};

static void free_condition(void *condition)
{
    ibs_alert_unref(((struct condition *)condition)->alert);
    g_free(condition);
}

static void *open_manager(struct cli_driver_options *options, struct ibs_error *error)
{
    struct manager manager = {.options = options, .http = cli_http_open(options, "/api/v2/alerts", error)};
    if (!manager.http)
        return NULL;
    manager.conditions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_condition);
    return g_memdup2(&manager, sizeof manager);
}

static int64_t wall_ns(void)
{
    return g_get_real_time() * 1000;
}

/* Labels are an alert's identity, so they hold nothing that can change while it lasts, such as a node's name. */
static void write_labels(struct ibs_json *json, const struct ibs_alert *alert, const struct ibs_alert_format *format)
{
    ibs_json_begin_object(json, "labels");
    ibs_json_string(json, "alertname", alert->rule);
    ibs_json_string(json, "severity", ibs_severity_key(alert->severity));
    ibs_json_string(json, "source", alert->source);
    if (!g_strv_contains((const char *const *)format->label_names, "instance"))
        ibs_json_string(json, "instance", g_get_host_name());
    for (size_t i = 0; format->label_names[i]; i++)
        ibs_json_string(json, format->label_names[i], format->label_values[i]);
    ibs_json_end_object(json);
}

static void write_annotations(struct ibs_json *json, const struct ibs_alert *alert, const char *id)
{
    g_autofree char *count = g_strdup_printf("%" G_GUINT64_FORMAT, alert->count);
    ibs_json_begin_object(json, "annotations");
    ibs_json_string(json, "summary", alert->message);
    ibs_json_string(json, "where", alert->where);
    ibs_json_string(json, "count", count);
    ibs_json_time(json, "time", alert->time_ns, alert->time_digits);
    ibs_json_string(json, "id", id);
    ibs_json_end_object(json);
}

static void write_alert(struct ibs_json *json, const struct manager *manager, const struct ibs_alert *alert)
{
    char id[IBS_ALERT_ID_SIZE];
    ibs_alert_id(alert, id);
    const struct condition *condition = g_hash_table_lookup(manager->conditions, id);
    int64_t now_ns = wall_ns();
    /* With another severity it is another alert there. */
    if (condition && condition->alert->severity != alert->severity) {
        ibs_json_begin_object(json, NULL);
        write_labels(json, condition->alert, manager->options->format);
        write_annotations(json, condition->alert, id);
        ibs_json_time(json, "startsAt", MIN(condition->since_ns, now_ns), TIME_DIGITS);
        ibs_json_time(json, "endsAt", now_ns, TIME_DIGITS);
        ibs_json_end_object(json);
    }
    ibs_json_begin_object(json, NULL);
    write_labels(json, alert, manager->options->format);
    write_annotations(json, alert, id);
    ibs_json_time(json, "startsAt", condition ? MIN(condition->since_ns, now_ns) : now_ns, TIME_DIGITS);
    if (alert->state == IBS_ALERT_FIRING)
        ibs_json_time(json, "endsAt", now_ns + RESENDS_MISSED * manager->options->resend_ns, TIME_DIGITS);
    else if (alert->state == IBS_ALERT_RESOLVED)
        ibs_json_time(json, "endsAt", now_ns, TIME_DIGITS);
    ibs_json_end_object(json);
}

static enum cli_outcome post(const struct manager *manager, struct ibs_alert *const *alerts, size_t count,
                             struct ibs_error *error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct ibs_json json = {.text = body};
    ibs_json_begin_array(&json, NULL);
    for (size_t i = 0; i < count; i++)
        write_alert(&json, manager, alerts[i]);
    ibs_json_end_array(&json);
    return cli_http_post(manager->http, body, error);
}

/* Of two posts of one alert the later wins, so a condition's end never shares a request with its start. */
static size_t batch_size(struct ibs_alert *const *alerts, size_t count)
{
    size_t size = 1;
    while (size < count && (alerts[size]->state == IBS_ALERT_RESOLVED) == (alerts[0]->state == IBS_ALERT_RESOLVED))
        size++;
    return size;
}

static enum cli_outcome send_alerts(void *state, struct ibs_alert *const *alerts, size_t *count,
                                    struct ibs_error *error)
{
    struct manager *manager = state;
    int64_t since_ns = wall_ns();
    *count = batch_size(alerts, *count);
    enum cli_outcome outcome = post(manager, alerts, *count, error);
    for (size_t i = 0; i < *count && outcome == CLI_DELIVERED; i++) {
        if (alerts[i]->state != IBS_ALERT_FIRING)
            continue;
        char id[IBS_ALERT_ID_SIZE];
        ibs_alert_id(alerts[i], id);
        struct condition condition = {ibs_alert_ref(alerts[i]), since_ns};
        g_hash_table_insert(manager->conditions, g_strdup(id), g_memdup2(&condition, sizeof condition));
    }
    return outcome;
}

static gboolean has_ended(G_GNUC_UNUSED void *id, void *condition, G_GNUC_UNUSED void *unused)
{
    return atomic_load(&((struct condition *)condition)->alert->ended);
}

static bool resend_conditions(void *state, enum cli_outcome *outcome, struct ibs_error *error)
{
    struct manager *manager = state;
    g_hash_table_foreach_remove(manager->conditions, has_ended, NULL);
    g_autoptr(GList) conditions = g_hash_table_get_values(manager->conditions);
    *outcome = CLI_DELIVERED;
    for (const GList *next = conditions; next && *outcome == CLI_DELIVERED;) {
        struct ibs_alert *batch[CLI_MAX_BATCH];
        size_t count = 0;
        for (; next && count < CLI_MAX_BATCH; next = next->next)
            batch[count++] = ((struct condition *)next->data)->alert;
        *outcome = post(manager, batch, count, error);
    }
    return conditions != NULL;
}

static void close_manager(void *state)
{
    struct manager *manager = state;
    cli_http_close(manager->http);
    g_hash_table_unref(manager->conditions);
    g_free(manager);
}

const struct cli_driver cli_alertmanager_driver = {.kind = "alertmanager",
                                                   .needs = "http://127.0.0.1:9093",
                                                   .rate = "1000/min",
                                                   .open = open_manager,
                                                   .send = send_alerts,
                                                   .resend = resend_conditions,
                                                   .close = close_manager};
