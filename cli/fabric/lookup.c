/* Reads a LID, a GUID, a GID or a name. */
#include "cli/fabric/lookup.h"

#include "cli/render/output.h"
#include "lib/analysis/fabric/preload.h"

enum {
    CANDIDATES_SHOWN = 4
};

enum likeness {
    UNLIKE,
    PART,
    WHOLE_WORDS, /* "leaf01" of "MF0;leaf01:MQM8700/U1" */
    SAME
};

static enum likeness likeness_of(const char *name, const char *wanted)
{
    g_autofree char *lower = g_ascii_strdown(name ? name : "", -1);
    if (strcmp(lower, wanted) == 0)
        return SAME;
    enum likeness best = UNLIKE;
    for (const char *at = lower; *at && (at = strstr(at, wanted)); at++) {
        if ((at == lower || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(wanted)]))
            return WHOLE_WORDS;
        best = PART;
    }
    return best;
}

static GPtrArray *likest_nodes(const struct ibs_fabric *fabric, const char *text)
{
    g_autofree char *wanted = g_ascii_strdown(text, -1);
    g_autoptr(GPtrArray) nodes = ibs_fabric_sorted_nodes(fabric);
    GPtrArray *found = g_ptr_array_new();
    enum likeness best = PART;
    for (guint i = 0; *wanted && i < nodes->len; i++) {
        const struct ibs_node *node = nodes->pdata[i];
        enum likeness by_name = likeness_of(node->name, wanted);
        enum likeness by_description = likeness_of(node->description, wanted);
        enum likeness likeness = MAX(by_name, by_description);
        if (likeness > best)
            g_ptr_array_set_size(found, 0);
        if (likeness >= best)
            g_ptr_array_add(found, nodes->pdata[i]);
        best = MAX(best, likeness);
    }
    return found;
}

static void say_which(const char *text, const GPtrArray *nodes)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(nodes->len, CANDIDATES_SHOWN); i++) {
        const struct ibs_node *node = nodes->pdata[i];
        g_string_append_printf(list, "%s%s (", i ? ", " : "", node->name);
        ibs_append_hex(list, node->guid, 16);
        ibs_append_char(list, ')');
    }
    cli_say("--route: '%s' fits %u nodes: %s%s; give a LID, a GUID or more of the name", text, nodes->len, list->str,
            nodes->len > CANDIDATES_SHOWN ? ", ..." : "");
}

static const struct ibs_port *port_named(const struct ibs_fabric *fabric, const char *text)
{
    g_autoptr(GPtrArray) nodes = likest_nodes(fabric, text);
    if (nodes->len == 1)
        return ibs_node_main_port(nodes->pdata[0]);
    if (nodes->len)
        say_which(text, nodes);
    else
        cli_say("--route: the capture shows no node '%s'; 'ibscope fabric' without --route lists them", text);
    return NULL;
}

bool cli_find_endpoint(const struct ibs_fabric *fabric, const char *text, struct ibs_endpoint *endpoint)
{
    struct ibs_address address;
    uint64_t guid;
    const struct ibs_port *port =
        ibs_parse_address(text, &address) ? ibs_fabric_port_by_address(fabric, &address) : NULL;
    if (!port && ibs_parse_guid(text, &guid))
        port = ibs_fabric_port_by_guid(fabric, guid);
    if (address.kind == IBS_ADDRESS_LID) {
        *endpoint = (struct ibs_endpoint){port, ibs_be16(address.bytes)};
        return true;
    }
    if (!port)
        port = port_named(fabric, text);
    *endpoint = (struct ibs_endpoint){port, port ? port->lid : 0};
    return port != NULL;
}
