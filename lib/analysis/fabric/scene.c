#include "lib/analysis/fabric/scene.h"

enum {
    NAME_CHUNK = 128
};

struct ibs_scene *ibs_scene_new(void)
{
    struct ibs_scene scene = {.nodes = g_array_new(FALSE, FALSE, sizeof(struct ibs_scene_end)),
                              .cut_off = g_array_new(FALSE, FALSE, sizeof(struct ibs_scene_end)),
                              .links = g_array_new(FALSE, FALSE, sizeof(struct ibs_scene_link)),
                              .names = g_string_chunk_new(NAME_CHUNK)};
    return g_memdup2(&scene, sizeof scene);
}

void ibs_scene_free(struct ibs_scene *scene)
{
    if (!scene)
        return;
    g_array_unref(scene->nodes);
    g_array_unref(scene->cut_off);
    g_array_unref(scene->links);
    g_string_chunk_free(scene->names);
    g_free(scene);
}

static struct ibs_scene_end end_at(struct ibs_scene *scene, const struct ibs_port *port, bool is_numbered)
{
    if (!port)
        return (struct ibs_scene_end){.port = IBS_NO_PORT};
    return (struct ibs_scene_end){port->node->guid, is_numbered && port->number ? port->number : IBS_NO_PORT,
                                  g_string_chunk_insert(scene->names, port->node->name)};
}

static void add_nodes(struct ibs_scene *scene, GArray *list, const GPtrArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++) {
        struct ibs_scene_end end = end_at(scene, ((const struct ibs_node *)nodes->pdata[i])->ports, false);
        g_array_append_val(list, end);
    }
}

/* A dead switch also stands for the links behind it, and a group for those that are back. */
static bool is_shown(const struct ibs_cause *cause, const struct ibs_cause_link *link, GHashTable *hosts)
{
    if (cause->kind == IBS_FINDING_HOSTS_DOWN)
        return g_hash_table_contains(hosts, link->port->node) ||
               (link->peer && g_hash_table_contains(hosts, link->peer->node));
    uint64_t guid = cause->subject.port.guid;
    return cause->kind != IBS_FINDING_SWITCH_DOWN || link->port->node->guid == guid ||
           (link->peer && link->peer->node->guid == guid);
}

static void add_link(struct ibs_scene *scene, const struct ibs_cause *cause, const struct ibs_cause_link *link)
{
    bool is_numbered = !cause->is_inferred || cause->subject.port.number != IBS_NO_PORT;
    struct ibs_scene_link copy = {.a = end_at(scene, link->port, is_numbered)};
    if (link->port) {
        bool is_degraded = cause->kind == IBS_FINDING_LINK_DEGRADED && ibs_cause_stands(cause);
        copy.b = end_at(scene, link->peer ? link->peer : link->port->peer, is_numbered);
        copy.rate = is_degraded || cause->is_inferred ? cause->rate : ibs_port_rate(link->port);
        copy.before = is_degraded ? cause->usual_rate : link->port->story.best_rate;
    } else {
        g_autofree char *name =
            cause->local_name ? g_strdup(cause->local_name) : g_strdup_printf("lid:%u", cause->subject.port.lid);
        copy.a = (struct ibs_scene_end){0, cause->subject.port.number, g_string_chunk_insert(scene->names, name)};
    }
    g_array_append_val(scene->links, copy);
}

void ibs_scene_add_cause(struct ibs_scene *scene, const struct ibs_cause *cause)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cause->hosts->len; i++)
        g_hash_table_add(hosts, cause->hosts->pdata[i]);
    if (cause->kind == IBS_FINDING_SWITCH_DOWN) {
        struct ibs_scene_end node = {cause->subject.port.guid, IBS_NO_PORT,
                                     g_string_chunk_insert(scene->names, *cause->subject.port.name)};
        g_array_append_val(scene->nodes, node);
        add_nodes(scene, scene->cut_off, cause->hosts);
    } else if (cause->kind == IBS_FINDING_HOSTS_DOWN) {
        add_nodes(scene, scene->nodes, cause->hosts);
    }
    for (guint i = 0; i < cause->links->len; i++) {
        const struct ibs_cause_link *link = ibs_cause_link(cause, i);
        if (is_shown(cause, link, hosts))
            add_link(scene, cause, link);
        const struct ibs_port *host = link->peer ? link->peer : link->port;
        bool may_cut_off = cause->kind == IBS_FINDING_HOSTS_DOWN || cause->kind == IBS_FINDING_LINK_DOWN;
        if (may_cut_off && host && host->node->type != IBS_NODE_SWITCH && ibs_node_is_cut_off(host->node) &&
            (cause->kind == IBS_FINDING_LINK_DOWN || g_hash_table_contains(hosts, host->node))) {
            struct ibs_scene_end end = end_at(scene, host, false);
            g_array_append_val(scene->cut_off, end);
        }
    }
    scene->errors_per_second = MAX(scene->errors_per_second, ibs_cause_errors_per_second(cause));
    scene->bit_error_rate = MAX(scene->bit_error_rate, ibs_cause_bit_error_rate(cause));
}

struct ibs_scene *ibs_scene_of_event(const struct ibs_event *event)
{
    const struct ibs_change *change = event->type == IBS_ON_CHANGE ? event->change : NULL;
    if (event->type != IBS_ON_CAUSE && !(change && change->kind <= IBS_CHANGE_CABLE))
        return NULL;
    struct ibs_scene *scene = ibs_scene_new();
    if (!change) {
        ibs_scene_add_cause(scene, event->cause.it);
        return scene;
    }
    struct ibs_scene_link link = {.a = end_at(scene, change->port, true),
                                  .b = end_at(scene, ibs_change_peer(change), true)};
    if (change->kind != IBS_CHANGE_CABLE) {
        link.rate = change->after.rate;
        link.before = change->before.rate;
    }
    g_array_append_val(scene->links, link);
    return scene;
}
