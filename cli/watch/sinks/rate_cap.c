/* The count of a period, and its summary. */
#include "cli/watch/sinks/rate_cap.h"

#include "lib/base/order.h"

struct share {
    const char *rule;
    bool resolved;
    uint64_t alerts;
};

struct cli_rate_cap {
    const char *sink_name;
    struct cli_rate rate;
    GHashTable *announced; /* the ids of conditions whose start passed */
    GHashTable *overdue;   /* by id: those whose start was held back; NULL unless it catches up */

    int64_t ends_ns; /* 0: no period is open */
    uint64_t passed;
    enum ibs_severity worst_passed;
    GArray *held;            /* struct share */
    struct ibs_alert *worst; /* the first of the most severe that were held */
    int64_t time_ns;         /* of the last that was held */
    int64_t first_time_ns, last_time_ns;
};

bool cli_parse_rate(const char *text, struct cli_rate *rate)
{
    *rate = (struct cli_rate){0};
    if (g_ascii_strcasecmp(text, "none") == 0)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (!parts[0] || !parts[1] || !*parts[1])
        return false;
    g_autofree char *period = g_strconcat(g_ascii_isalpha(*parts[1]) ? "1" : "", parts[1], NULL);
    return ibs_parse_number(parts[0], UINT32_MAX, &rate->alerts) && rate->alerts > 0 &&
           ibs_parse_duration(period, &rate->period_ns) && rate->period_ns > 0;
}

struct cli_rate_cap *cli_rate_cap_new(const char *sink_name, struct cli_rate rate, bool catches_up)
{
    struct cli_rate_cap cap = {.sink_name = sink_name,
                               .rate = rate,
                               .announced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .held = g_array_new(FALSE, FALSE, sizeof(struct share))};
    if (catches_up)
        cap.overdue = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ibs_alert_unref);
    return g_memdup2(&cap, sizeof cap);
}

void cli_rate_cap_free(struct cli_rate_cap *cap)
{
    g_hash_table_unref(cap->announced);
    g_clear_pointer(&cap->overdue, g_hash_table_unref);
    g_array_unref(cap->held);
    ibs_alert_unref(cap->worst);
    g_free(cap);
}

static int weight_of(const struct ibs_alert *alert)
{
    return alert->state == IBS_ALERT_RESOLVED ? -1 : (int)alert->severity;
}

static void hold(struct cli_rate_cap *cap, struct ibs_alert *alert)
{
    cap->first_time_ns = cap->worst ? MIN(cap->first_time_ns, alert->first_time_ns) : alert->first_time_ns;
    cap->last_time_ns = cap->worst ? MAX(cap->last_time_ns, alert->last_time_ns) : alert->last_time_ns;
    cap->time_ns = alert->time_ns;
    if (!cap->worst || weight_of(alert) > weight_of(cap->worst)) {
        ibs_alert_unref(cap->worst);
        cap->worst = ibs_alert_ref(alert);
    }
    struct share own = {alert->rule, alert->state == IBS_ALERT_RESOLVED, 1};
    for (guint i = 0; i < cap->held->len; i++) {
        struct share *share = &g_array_index(cap->held, struct share, i);
        if (share->rule == own.rule && share->resolved == own.resolved) {
            share->alerts++;
            return;
        }
    }
    g_array_append_val(cap->held, own);
}

static char *new_id(const struct ibs_alert *alert)
{
    char id[IBS_ALERT_ID_SIZE];
    ibs_alert_id(alert, id);
    return g_strdup(id);
}

/* Returns whether its start passed. */
static bool forget_condition(struct cli_rate_cap *cap, const struct ibs_alert *alert)
{
    g_autofree char *id = new_id(alert);
    if (cap->overdue)
        g_hash_table_remove(cap->overdue, id);
    return g_hash_table_remove(cap->announced, id);
}

void cli_rate_cap_recall(struct cli_rate_cap *cap, const struct ibs_alert *alert)
{
    if (cap->rate.alerts)
        g_hash_table_add(cap->announced, new_id(alert));
}

bool cli_rate_cap_admits(struct cli_rate_cap *cap, struct ibs_alert *alert, int64_t now_ns)
{
    if (cap->rate.alerts == 0 || (alert->state == IBS_ALERT_RESOLVED && forget_condition(cap, alert)))
        return true;
    if (cap->passed >= cap->rate.alerts && weight_of(alert) <= (int)cap->worst_passed) {
        hold(cap, alert);
        if (cap->overdue && alert->state == IBS_ALERT_FIRING)
            g_hash_table_insert(cap->overdue, new_id(alert), ibs_alert_ref(alert));
        return false;
    }
    if (!cap->ends_ns)
        cap->ends_ns = now_ns + cap->rate.period_ns;
    cap->passed++;
    if (alert->state != IBS_ALERT_RESOLVED)
        cap->worst_passed = MAX(cap->worst_passed, alert->severity);
    if (alert->state == IBS_ALERT_FIRING)
        g_hash_table_add(cap->announced, new_id(alert));
    return true;
}

static struct ibs_alert *summary_of(const struct cli_rate_cap *cap)
{
    g_autoptr(GString) shares = g_string_new(NULL);
    uint64_t total = 0;
    for (guint i = 0; i < cap->held->len; i++) {
        const struct share *share = &g_array_index(cap->held, struct share, i);
        g_string_append_printf(shares, "%s%" G_GUINT64_FORMAT " %s%s", i ? ", " : "", share->alerts, share->rule,
                               share->resolved ? " resolved" : "");
        total += share->alerts;
    }
    g_autoptr(GString) message = g_string_new(NULL);
    ibs_append_count(message, total, "more alert");
    g_string_append_printf(message, " came past this sink's cap of %" G_GUINT64_FORMAT " in ", cap->rate.alerts);
    ibs_append_duration(message, cap->rate.period_ns);
    g_string_append_printf(message, " (%s). The worst: %s", shares->str, cap->worst->message);

    struct ibs_alert *summary = ibs_alert_new(IBS_RATE_CAP_RULE, cap->sink_name, cap->worst->where, message->str, NULL);
    summary->severity = cap->worst->state == IBS_ALERT_RESOLVED ? IBS_INFO : cap->worst->severity;
    summary->count = total;
    summary->time_ns = cap->time_ns;
    summary->first_time_ns = cap->first_time_ns;
    summary->last_time_ns = cap->last_time_ns;
    summary->time_digits = cap->worst->time_digits;
    return summary;
}

static int worst_then_oldest(const void *left, const void *right)
{
    const struct ibs_alert *a = left;
    const struct ibs_alert *b = right;
    return a->severity != b->severity ? ibs_order(b->severity, a->severity)
                                      : ibs_order((uint64_t)a->time_ns, (uint64_t)b->time_ns);
}

static void catch_up(struct cli_rate_cap *cap, GPtrArray *due)
{
    g_autoptr(GList) conditions = g_list_sort(g_hash_table_get_values(cap->overdue), worst_then_oldest);
    uint64_t room = cap->rate.alerts;
    for (const GList *next = conditions; next && room > 0; next = next->next, room--) {
        char *id = new_id(next->data);
        g_ptr_array_add(due, ibs_alert_ref(next->data));
        g_hash_table_remove(cap->overdue, id);
        g_hash_table_add(cap->announced, id);
    }
}

GPtrArray *cli_rate_cap_advance(struct cli_rate_cap *cap, int64_t now_ns)
{
    if (!cap->ends_ns || now_ns < cap->ends_ns)
        return NULL;
    GPtrArray *due = g_ptr_array_new_with_free_func(ibs_alert_unref);
    if (cap->worst)
        g_ptr_array_add(due, summary_of(cap));
    if (cap->overdue)
        catch_up(cap, due);
    bool goes_on = cap->overdue && g_hash_table_size(cap->overdue) > 0 && now_ns < INT64_MAX;
    cap->ends_ns = goes_on ? now_ns + cap->rate.period_ns : 0;
    cap->passed = 0;
    cap->worst_passed = IBS_INFO;
    g_array_set_size(cap->held, 0);
    g_clear_pointer(&cap->worst, ibs_alert_unref);
    return due;
}
