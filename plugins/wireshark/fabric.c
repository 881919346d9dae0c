/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/fabric.h"

#include "lib/analysis/fabric/preload.h"
#include "lib/analysis/mad/management.h"
#include "lib/base/text_file.h"
#include "plugins/wireshark/items.h"

/* Up to this frame a LID was this node's; or, with no node, not yet that of its later owner. */
struct tenure {
    uint32_t until;
    const struct ibs_node *node;
};

static const char *node_name_map = "", *topology = "";
static struct ibs_fabric *fabric;
static GHashTable *tenures;      /* by LID: a GSList, the earliest first */
static GHashTable *link_changes; /* by frame number: a GSList */

void plugin_fabric_register(module_t *preferences)
{
    prefs_register_filename_preference(preferences, "node_name_map", "Node name map",
                                       "A GUID and a name on each line, as infiniband-diags take it", &node_name_map,
                                       false);
    prefs_register_filename_preference(preferences, "topology", "Topology file",
                                       "The output of ibnetdiscover, for a capture that holds no sweep", &topology,
                                       false);
}

static void free_list(void *list)
{
    g_slist_free_full(list, g_free);
}

static void load_file(const char *path, ibs_fabric_loader *load)
{
    if (!*path)
        return;
    struct ibs_error error;
    g_autofree char *text = ibs_read_text_file(path, IBS_MAX_FABRIC_FILE_BYTES, &error);
    if (!text)
        report_failure("%s: %s", PLUGIN_NAME, error.message);
    else if (!load(fabric, text, strlen(text), &error))
        report_failure("%s: %s: %s", PLUGIN_NAME, path, error.message);
}

void plugin_fabric_open(const struct ibs_analysis *analysis)
{
    fabric = ibs_management_fabric(ibs_analysis_management(analysis));
    tenures = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    link_changes = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    load_file(node_name_map, ibs_fabric_load_names);
    load_file(topology, ibs_fabric_load_topology);
}

void plugin_fabric_close(void)
{
    fabric = NULL;
    g_clear_pointer(&tenures, g_hash_table_unref);
    g_clear_pointer(&link_changes, g_hash_table_unref);
}

static void append(GHashTable *lists, uint32_t number, void *item)
{
    GSList *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(number));
    g_hash_table_steal(lists, GUINT_TO_POINTER(number));
    g_hash_table_insert(lists, GUINT_TO_POINTER(number), g_slist_append(list, item));
}

static void end_tenure(uint32_t lid, uint32_t frame, const struct ibs_node *node)
{
    append(tenures, lid, g_memdup2(&(struct tenure){frame, node}, sizeof(struct tenure)));
}

void plugin_fabric_note_change(const struct ibs_change *change)
{
    uint32_t frame = (uint32_t)change->frame;
    if (change->kind == IBS_CHANGE_LID) {
        end_tenure(change->before.number, frame, change->port->node);
        end_tenure(change->after.number, frame, NULL);
    } else if (change->kind <= IBS_CHANGE_CABLE) {
        GString *text = plugin_scratch();
        ibs_append_change(text, fabric, change);
        struct plugin_link_change *kept = g_malloc(sizeof *kept + text->len + 1);
        kept->kind = change->kind;
        memcpy(kept->message, text->str, text->len + 1);
        append(link_changes, frame, kept);
    }
}

const struct ibs_fabric *plugin_fabric(void)
{
    return fabric;
}

const struct ibs_node *plugin_fabric_lid_owner(uint32_t lid, uint32_t frame)
{
    const struct ibs_port *port = ibs_fabric_port_by_lid(fabric, lid);
    for (const GSList *next = g_hash_table_lookup(tenures, GUINT_TO_POINTER(lid)); next; next = next->next) {
        const struct tenure *tenure = next->data;
        if (frame < tenure->until && tenure->node)
            return tenure->node;
        port = frame < tenure->until ? NULL : port;
    }
    return port ? port->node : NULL;
}

const GSList *plugin_fabric_link_changes(uint32_t frame)
{
    return fabric ? g_hash_table_lookup(link_changes, GUINT_TO_POINTER(frame)) : NULL;
}
