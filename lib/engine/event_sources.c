/* One poll for all sources, and the host that they see. */
#include "lib/engine/event_sources.h"

#include <poll.h>

#include "lib/analysis/mad/management.h"

struct open_source {
    const struct ibs_source_type *type;
    void *state;
    bool ended;
};

struct ibs_event_sources {
    struct ibs_source_host host;
    struct ibs_analysis *analysis; /* these two during a step */
    struct ibs_error *error;
    bool leaving;
    int64_t time_ns, due_us;
    struct pollfd *descriptors; /* one for each */
    size_t count;
    struct open_source all[];
};

static void tell(void *context, const struct ibs_event *event)
{
    struct ibs_event_sources *sources = context;
    sources->leaving |= !ibs_analysis_feed_event(sources->analysis, event, sources->error);
}

static GArray *switches(void *context)
{
    const struct ibs_event_sources *sources = context;
    const struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(sources->analysis));
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct ibs_known_switch));
    const struct ibs_node *node;
    for (size_t i = 0; (node = ibs_fabric_node(fabric, i)); i++)
        if (node->type == IBS_NODE_SWITCH && !node->is_hearsay)
            g_array_append_vals(
                all, &(struct ibs_known_switch){node->ports->guid, ibs_port_lid(node->ports), node->port_count}, 1);
    return all;
}

struct ibs_event_sources *ibs_event_sources_open(const struct ibs_event_source *list, size_t count,
                                                 const struct ibs_messenger *messenger, struct ibs_error *error)
{
    struct ibs_event_sources *sources = g_malloc0(sizeof *sources + count * sizeof *sources->all);
    sources->host = (struct ibs_source_host){tell, switches, sources, *messenger};
    sources->descriptors = g_new(struct pollfd, count);
    for (size_t i = 0; i < count; i++) {
        void *state = list[i].type->open(list[i].options, &sources->host, error);
        if (!state) {
            ibs_event_sources_close(sources);
            return NULL;
        }
        sources->descriptors[i] = (struct pollfd){.fd = -1, .events = POLLIN};
        sources->all[sources->count++] = (struct open_source){.type = list[i].type, .state = state};
    }
    return sources;
}

void ibs_event_sources_close(struct ibs_event_sources *sources)
{
    if (!sources)
        return;
    for (size_t i = 0; i < sources->count; i++)
        sources->all[i].type->close(sources->all[i].state);
    g_free(sources->descriptors);
    g_free(sources);
}

bool ibs_event_sources_step(struct ibs_event_sources *sources, struct ibs_analysis *analysis, int longest_ms,
                            struct ibs_error *error)
{
    int64_t wait_us = sources->due_us - g_get_monotonic_time();
    poll(sources->descriptors, sources->count, (int)(CLAMP(wait_us, 0, longest_ms * INT64_C(1000)) + 999) / 1000);
    sources->analysis = analysis;
    sources->error = error;
    sources->time_ns = sources->due_us = INT64_MAX;
    bool any_goes_on = false;
    for (size_t i = 0; i < sources->count; i++) {
        struct open_source *source = &sources->all[i];
        struct ibs_source_pause pause = {.descriptor = -1, .due_us = INT64_MAX};
        struct ibs_error own = {0};
        source->ended = source->ended || !source->type->step(source->state, sources->leaving, &pause, &own);
        if (own.fault)
            *error = own;
        sources->descriptors[i].fd = source->ended ? -1 : pause.descriptor;
        if (source->ended)
            continue;
        sources->time_ns = MIN(sources->time_ns, pause.time_ns);
        sources->due_us = MIN(sources->due_us, pause.due_us);
        any_goes_on = true;
    }
    return any_goes_on;
}

void ibs_event_sources_leave(struct ibs_event_sources *sources)
{
    sources->leaving = true;
    sources->due_us = 0;
}

int64_t ibs_event_sources_time_ns(const struct ibs_event_sources *sources)
{
    return sources->time_ns;
}

const struct ibs_source_type *ibs_event_sources_gauge(const struct ibs_event_sources *sources, size_t index,
                                                      uint64_t *value)
{
    if (!sources || index >= sources->count)
        return NULL;
    const struct open_source *source = &sources->all[index];
    if (source->type->gauge)
        *value = source->type->gauge(source->state);
    return source->type;
}
