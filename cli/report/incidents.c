/* The fabric's incidents in time: one for each cause, with the changes of its links folded into spans. */
#include "cli/report/report.h"
#include "lib/analysis/fabric/cause.h"
#include "lib/base/order.h"

enum {
    MOST_SPANS = 200, /* of one incident */
    STILL_OPEN = -1,
};

struct span {
    int64_t from_ns, to_ns;
    ibs_frame_id frame;
};

struct incident {
    const struct ibs_cause *cause;
    GArray *spans;
    unsigned links_down;
};

struct history {
    GArray *incidents;
    GHashTable *outages;     /* by link: a GPtrArray of the incidents that had it down, the earliest first */
    GHashTable *latest;      /* by link: its latest change, until the far end has told of it */
    GHashTable *down_in;     /* by link: the incident in which it is down now */
    GHashTable *frame_times; /* the changes, by their frames */
};

/* Either end gives the same. */
static void *link_of(const struct ibs_port *port, const struct ibs_port *peer)
{
    bool is_first = !peer || (port && (port->node == peer->node ? port < peer : port->node->index < peer->node->index));
    return (void *)(is_first ? port : peer);
}

static bool is_outage(enum ibs_finding_kind kind)
{
    return kind == IBS_FINDING_SWITCH_DOWN || kind == IBS_FINDING_HOSTS_DOWN || kind == IBS_FINDING_LINK_DOWN ||
           kind == IBS_FINDING_LINK_BOUNCED || kind == IBS_FINDING_LINK_FLAP;
}

static void clear_incident(void *incident)
{
    g_array_unref(((struct incident *)incident)->spans);
}

static int by_frame(const void *a, const void *b)
{
    return ibs_order(((const struct incident *)a)->cause->frame, ((const struct incident *)b)->cause->frame);
}

/* The falls of a link before it was known to flap are part of that flap. */
static GArray *gather_incidents(const struct ibs_fabric *fabric)
{
    GArray *incidents = g_array_new(FALSE, FALSE, sizeof(struct incident));
    g_array_set_clear_func(incidents, clear_incident);
    g_autoptr(GPtrArray) flaps = ibs_fabric_causes(fabric, IBS_FINDING_LINK_FLAP);
    g_autoptr(GHashTable) flapping = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < flaps->len; i++)
        g_hash_table_add(flapping, ((struct ibs_cause *)flaps->pdata[i])->source);
    for (enum ibs_finding_kind kind = IBS_FIRST_CAUSE; ibs_is_cause(kind); kind++) {
        g_autoptr(GPtrArray) causes = ibs_fabric_causes(fabric, kind);
        bool is_fall = kind == IBS_FINDING_LINK_DOWN || kind == IBS_FINDING_LINK_BOUNCED;
        for (guint i = 0; i < causes->len; i++) {
            const struct ibs_cause *cause = causes->pdata[i];
            if ((cause->state == IBS_CAUSE_ABSORBED && kind != IBS_FINDING_LINK_FLAP) ||
                (is_fall && g_hash_table_contains(flapping, cause->source)))
                continue;
            struct incident incident = {cause, g_array_new(FALSE, FALSE, sizeof(struct span)), 0};
            g_array_append_val(incidents, incident);
        }
    }
    g_array_sort(incidents, by_frame);
    return incidents;
}

static void index_outages(struct history *history)
{
    for (guint i = 0; i < history->incidents->len; i++) {
        struct incident *incident = &g_array_index(history->incidents, struct incident, i);
        for (guint j = 0; is_outage(incident->cause->kind) && j < incident->cause->links->len; j++) {
            void *link = link_of(ibs_cause_link(incident->cause, j)->port, ibs_cause_link(incident->cause, j)->peer);
            if (!g_hash_table_contains(history->outages, link))
                g_hash_table_insert(history->outages, link, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(history->outages, link), incident);
        }
    }
}

/* The latest that had begun by then. One that has come and gone several times tells only when it last began. */
static struct incident *outage_at(const struct history *history, const void *link, ibs_frame_id frame)
{
    const GPtrArray *outages = g_hash_table_lookup(history->outages, link);
    guint count = outages ? outages->len : 0;
    while (count > 1 && ((const struct incident *)outages->pdata[count - 1])->cause->frame > frame)
        count--;
    return count ? outages->pdata[count - 1] : NULL;
}

/* A switch or a group of hosts falls once for each round. Its links bounce as it returns, and may fall one by one. */
static void open_span(struct incident *incident, const struct ibs_change *change)
{
    const struct ibs_cause *cause = incident->cause;
    bool is_wide = cause->kind == IBS_FINDING_SWITCH_DOWN || cause->kind == IBS_FINDING_HOSTS_DOWN;
    guint count = incident->spans->len;
    struct span span = {change->time_ns, STILL_OPEN, change->frame};
    if (is_wide && count > 0 && (count == cause->round || change->kind == IBS_CHANGE_LINK_BOUNCED))
        g_array_index(incident->spans, struct span, count - 1).to_ns = STILL_OPEN;
    else
        g_array_append_val(incident->spans, span);
}

/* False where no incident stands for it. */
static bool fold(struct history *history, void *link, const struct ibs_change *change)
{
    struct incident *incident = g_hash_table_lookup(history->down_in, link);
    if (!incident) {
        incident = outage_at(history, link, change->frame);
        if (!incident || change->kind == IBS_CHANGE_LINK_UP)
            return incident && incident->spans->len > 0;
        if (incident->links_down++ == 0)
            open_span(incident, change);
        g_hash_table_insert(history->down_in, link, incident);
    }
    if (change->kind != IBS_CHANGE_LINK_DOWN) {
        g_hash_table_remove(history->down_in, link);
        if (--incident->links_down == 0)
            g_array_index(incident->spans, struct span, incident->spans->len - 1).to_ns = change->time_ns;
    }
    return true;
}

/* False also for the far end's word of the same change, and for a trap, since those have their own table. */
static bool stands_alone(struct history *history, const struct ibs_change *change)
{
    if (change->kind > IBS_CHANGE_RATE)
        return change->kind != IBS_CHANGE_LINK_TRAP;
    void *link = link_of(change->port, ibs_change_peer(change));
    const struct ibs_change *latest = g_hash_table_lookup(history->latest, link);
    if (latest && latest->port != change->port &&
        (latest->kind == change->kind ||
         (latest->kind == IBS_CHANGE_LINK_UP && change->kind == IBS_CHANGE_LINK_BOUNCED))) {
        g_hash_table_remove(history->latest, link);
        return false;
    }
    g_hash_table_insert(history->latest, link, (void *)change);
    return change->kind == IBS_CHANGE_RATE || !fold(history, link, change);
}

static void write_port(struct ibs_json *json, const struct ibs_port *port, const uint32_t *places)
{
    bool is_listed = port && places[port->node->index];
    ibs_json_number_or_null(json, NULL, is_listed, is_listed ? places[port->node->index] - 1 : 0);
    ibs_json_number(json, NULL, port ? port->number : 0);
}

static void write_other_changes(struct ibs_json *json, struct history *history, const struct ibs_fabric *fabric,
                                const uint32_t *places, int64_t origin_ns)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ibs_change *change = NULL;
    size_t limit = cli_report_limit(json->text, CLI_REPORT_NOTES_BYTES);
    uint64_t count = ibs_fabric_changes_omitted(fabric);
    ibs_json_begin_array(json, "changes");
    for (size_t i = 0; (change = ibs_fabric_change(fabric, i)); i++) {
        g_hash_table_insert(history->frame_times, (void *)&change->frame, (void *)change);
        if (!stands_alone(history, change))
            continue;
        count++;
        if (json->text->len >= limit)
            continue;
        ibs_append_change(g_string_truncate(text, 0), fabric, change);
        ibs_json_begin_array(json, NULL);
        ibs_json_signed(json, NULL, change->time_ns - origin_ns);
        cli_report_frame(json, change->frame);
        cli_report_name(json, NULL, text->str);
        ibs_json_bool(json, NULL, change->manager != NULL);
        write_port(json, change->port, places);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_number(json, "change_count", count);
}

/* Without changes, it lasts as its cause does. A link may also have come back in another place, or unseen. */
static void complete_spans(const struct history *history, struct incident *incident)
{
    const struct ibs_cause *cause = incident->cause;
    if (incident->spans->len == 0) {
        const struct ibs_change *first = cause->frame ? g_hash_table_lookup(history->frame_times, &cause->frame) : NULL;
        struct span span = {first ? first->time_ns : cause->began_time_ns, STILL_OPEN, cause->frame};
        g_array_append_val(incident->spans, span);
    }
    struct span *last = &g_array_index(incident->spans, struct span, incident->spans->len - 1);
    if (last->to_ns == STILL_OPEN && !ibs_cause_stands(cause) && cause->state != IBS_CAUSE_ABSORBED)
        last->to_ns = MAX(last->from_ns, cause->began_time_ns + (cause->ended_ns - cause->began_ns));
}

static void write_spans(struct ibs_json *json, const GArray *spans, int64_t origin_ns)
{
    ibs_json_begin_array(json, "spans");
    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);
        if (i >= MOST_SPANS - 1 && i + 1 < spans->len)
            continue;
        ibs_json_begin_array(json, NULL);
        ibs_json_signed(json, NULL, span->from_ns - origin_ns);
        if (span->to_ns == STILL_OPEN)
            ibs_json_null(json, NULL);
        else
            ibs_json_signed(json, NULL, span->to_ns - origin_ns);
        cli_report_frame(json, span->frame);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
}

static void write_incident(struct ibs_json *json, const struct incident *incident, const uint32_t *places,
                           int64_t origin_ns, size_t limit)
{
    const struct ibs_cause *cause = incident->cause;
    g_autoptr(GString) text = g_string_new(NULL);
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "title", ibs_finding_types[cause->kind].title);
    ibs_json_string(json, "severity", ibs_severity_key(cause->severity));
    ibs_append_cause_place(text, cause);
    cli_report_name(json, "place", text->str);
    ibs_append_cause_story(g_string_truncate(text, 0), cause);
    cli_report_name(json, "story", text->str);
    ibs_json_number(json, "times",
                    MAX(incident->spans->len, cause->kind == IBS_FINDING_LINK_FLAP ? cause->count : cause->round));
    write_spans(json, incident->spans, origin_ns);
    ibs_json_begin_array(json, "links");
    for (guint i = 0; i < cause->links->len && json->text->len < limit; i++) {
        ibs_json_begin_array(json, NULL);
        write_port(json, ibs_cause_link(cause, i)->port, places);
        write_port(json, ibs_cause_link(cause, i)->peer, places);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static int worst_first(const void *left, const void *right)
{
    const struct incident *a = left;
    const struct incident *b = right;
    return a->cause->severity != b->cause->severity ? ibs_order(b->cause->severity, a->cause->severity)
                                                    : by_frame(a, b);
}

void cli_report_incidents(struct ibs_json *json, const struct ibs_analysis *analysis, const uint32_t *places)
{
    const struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(analysis));
    const struct ibs_capture_counts *counts = ibs_analysis_counts(analysis);
    g_autoptr(GArray) incidents = gather_incidents(fabric);
    g_autoptr(GHashTable) outages = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) down_in = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) frame_times = g_hash_table_new(g_int64_hash, g_int64_equal);
    struct history history = {incidents, outages, latest, down_in, frame_times};
    index_outages(&history);
    write_other_changes(json, &history, fabric, places, counts->first_ns);

    size_t limit = cli_report_limit(json->text, CLI_REPORT_INCIDENTS_BYTES);
    g_array_sort(incidents, worst_first);
    ibs_json_signed(json, "duration_ns", counts->last_ns - counts->first_ns);
    ibs_json_number(json, "incident_count", incidents->len);
    ibs_json_begin_array(json, "incidents");
    for (guint i = 0; i < incidents->len && json->text->len < limit; i++) {
        complete_spans(&history, &g_array_index(incidents, struct incident, i));
        write_incident(json, &g_array_index(incidents, struct incident, i), places, counts->first_ns, limit);
    }
    ibs_json_end_array(json);
}
