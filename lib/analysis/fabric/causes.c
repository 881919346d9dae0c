/* Keeps the causes, and tells the stream when one begins, changes or ends. */
#include "lib/analysis/fabric/model.h"
#include "lib/base/text.h"

enum {
    GUID_DIGITS = 16,
    MAX_CAUSES = 1 << 19,
    LINKS_KEPT_WHEN_OVER = 1024
};

static guint hash_cause(const void *item)
{
    const struct ibs_cause *cause = item;
    return g_str_hash(cause->source) + cause->kind;
}

static gboolean is_same_cause(const void *left, const void *right)
{
    const struct ibs_cause *a = left;
    const struct ibs_cause *b = right;
    return a->kind == b->kind && strcmp(a->source, b->source) == 0;
}

static void free_cause(void *item)
{
    struct ibs_cause *cause = item;
    g_array_unref(cause->links);
    g_ptr_array_unref(cause->hosts);
    g_free(cause->local_name);
    g_free(cause);
}

void ibs_causes_init(struct ibs_causes *causes)
{
    *causes = (struct ibs_causes){.all = g_ptr_array_new_with_free_func(free_cause),
                                  .by_source = g_hash_table_new(hash_cause, is_same_cause),
                                  .standing = g_ptr_array_new(),
                                  .stirred = g_ptr_array_new(),
                                  .due_ns = INT64_MAX};
}

void ibs_causes_clear(struct ibs_causes *causes)
{
    g_ptr_array_unref(causes->stirred);
    g_ptr_array_unref(causes->standing);
    g_hash_table_unref(causes->by_source);
    g_ptr_array_unref(causes->all);
}

struct ibs_cause ibs_cause_at(enum ibs_finding_kind kind, struct ibs_subject subject)
{
    struct ibs_cause cause = {.kind = kind, .subject = subject};
    const struct ibs_port_subject *port = &subject.port;
    g_autoptr(GString) text = g_string_new(NULL);
    if (port->guid)
        ibs_append_hex(text, port->guid, GUID_DIGITS);
    else if (port->name)
        ibs_append(text, *port->name);
    else
        ibs_append_labelled(text, "lid:", port->lid);
    if (port->number != IBS_NO_PORT)
        ibs_append_labelled(text, " port ", (uint64_t)port->number);
    g_strlcpy(cause.source, text->str + (text->len - MIN(text->len, sizeof cause.source - 1)), sizeof cause.source);
    return cause;
}

struct ibs_cause *ibs_cause_find(const struct ibs_fabric *fabric, const struct ibs_cause *key)
{
    return g_hash_table_lookup(fabric->causes.by_source, key);
}

struct ibs_cause *ibs_cause_add(struct ibs_fabric *fabric, const struct ibs_cause *key)
{
    struct ibs_cause *cause = ibs_cause_find(fabric, key);
    if (cause || fabric->causes.all->len == MAX_CAUSES) {
        fabric->limit_passed = cause ? fabric->limit_passed : "524,288 faults";
        return cause;
    }
    cause = g_memdup2(key, sizeof *key);
    cause->links = g_array_new(FALSE, FALSE, sizeof(struct ibs_cause_link));
    cause->hosts = g_ptr_array_new();
    if (!key->subject.port.guid && key->subject.port.name) {
        cause->local_name = g_strdup(*key->subject.port.name);
        cause->subject.port.name = &cause->local_name;
    }
    g_ptr_array_add(fabric->causes.all, cause);
    g_hash_table_add(fabric->causes.by_source, cause);
    return cause;
}

struct ibs_cause *ibs_cause_begin(struct ibs_fabric *fabric, const struct ibs_cause *key, ibs_frame_id frame)
{
    struct ibs_cause *cause = ibs_cause_add(fabric, key);
    if (!cause || ibs_cause_stands(cause))
        return cause;
    struct ibs_cause fresh = *key;
    fresh.state = IBS_CAUSE_STANDS;
    fresh.severity = ibs_finding_types[key->kind].severity;
    fresh.round = cause->round + 1;
    fresh.frame = frame;
    fresh.began_ns = fresh.active_ns = ibs_fabric_now_ns(fabric);
    fresh.began_time_ns = fabric->events->clock.current.time_ns;
    fresh.is_untold = true;
    fresh.links = g_array_set_size(cause->links, 0);
    fresh.hosts = cause->hosts;
    g_ptr_array_set_size(fresh.hosts, 0);
    fresh.told = cause->told;
    fresh.local_name = cause->local_name;
    if (fresh.local_name)
        fresh.subject.port.name = &cause->local_name;
    *cause = fresh;
    g_ptr_array_add(fabric->causes.standing, cause);
    return cause;
}

void ibs_cause_add_link(struct ibs_cause *cause, const struct ibs_port *port)
{
    struct ibs_cause_link link = {port, port ? port->peer : NULL, NULL};
    g_array_append_val(cause->links, link);
}

void ibs_cause_remind(struct ibs_fabric *fabric, struct ibs_cause *cause, int64_t due_ns)
{
    cause->due_ns = due_ns;
    fabric->causes.due_ns = MIN(fabric->causes.due_ns, due_ns);
}

static void tell(struct ibs_fabric *fabric, const struct ibs_cause *cause, enum ibs_cause_news news, uint32_t count)
{
    struct ibs_event event = ibs_stream_event(fabric->events, IBS_ON_CAUSE, ibs_cause_stands(cause) ? cause->frame : 0,
                                              fabric->events->clock.current.time_ns);
    event.kind = ibs_finding_types[cause->kind].key;
    event.severity = cause->severity;
    event.subject = cause->subject;
    event.cause.it = cause;
    event.cause.news = news;
    event.cause.count = count;
    ibs_stream_tell(fabric->events, &event);
}

void ibs_cause_tell(struct ibs_fabric *fabric, struct ibs_cause *cause, uint32_t count)
{
    if (!cause->is_untold && !count)
        return;
    cause->told.frame = cause->told.frame ? cause->told.frame : cause->frame;
    cause->told.count += count;
    cause->told.severity = MAX(cause->told.severity, cause->severity);
    cause->told.is_any = true;
    tell(fabric, cause, cause->is_untold ? IBS_CAUSE_IS_NEWS : IBS_CAUSE_GOES_ON, count);
    cause->is_untold = false;
}

void ibs_cause_end(struct ibs_fabric *fabric, struct ibs_cause *cause, enum ibs_cause_state state)
{
    cause->state = state;
    cause->ended_ns = ibs_fabric_now_ns(fabric);
    tell(fabric, cause, IBS_CAUSE_ENDS, 0);
    g_array_set_size(cause->links, MIN(cause->links->len, LINKS_KEPT_WHEN_OVER));
    g_ptr_array_set_size(cause->hosts, (int)MIN(cause->hosts->len, LINKS_KEPT_WHEN_OVER));
}

GPtrArray *ibs_fabric_causes(const struct ibs_fabric *fabric, enum ibs_finding_kind kind)
{
    GPtrArray *causes = g_ptr_array_new();
    for (guint i = 0; i < fabric->causes.all->len; i++)
        if (((const struct ibs_cause *)fabric->causes.all->pdata[i])->kind == kind)
            g_ptr_array_add(causes, fabric->causes.all->pdata[i]);
    return causes;
}

/* An alert cannot be taken back, but a finding has hindsight. */
static bool is_part_of_another(const struct ibs_fabric *fabric, const struct ibs_cause *cause)
{
    struct ibs_cause flap = *cause;
    flap.kind = IBS_FINDING_LINK_FLAP;
    bool is_fall = cause->kind == IBS_FINDING_LINK_DOWN || cause->kind == IBS_FINDING_LINK_BOUNCED;
    if (is_fall && !ibs_cause_stands(cause) && ibs_cause_find(fabric, &flap))
        return true;
    return cause->state == IBS_CAUSE_ABSORBED && cause->round == 1;
}

void ibs_causes_add_evidence(const struct ibs_fabric *fabric, struct ibs_cases *cases)
{
    for (guint i = 0; i < fabric->causes.all->len; i++) {
        const struct ibs_cause *cause = fabric->causes.all->pdata[i];
        if (!cause->told.is_any || is_part_of_another(fabric, cause))
            continue;
        struct ibs_evidence evidence =
            ibs_evidence_of(ibs_cause_diagnosis(cause->kind), &cause->subject, cause->told.frame, cause->began_time_ns);
        evidence.severity = cause->told.severity;
        evidence.count = cause->told.count;
        evidence.details = cause;
        ibs_cases_add(cases, &evidence);
    }
}
