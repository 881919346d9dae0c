#include "cli/report/names.h"

#include "lib/base/text.h"

static const char *last_parts(const char *path, unsigned parts)
{
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || --parts > 0))
        start--;
    return start;
}

static bool tell_apart(const char *const *paths, unsigned parts)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *paths; paths++) {
        const char *owner = g_hash_table_lookup(owners, last_parts(*paths, parts));
        if (owner && !g_str_equal(owner, *paths))
            return false;
        g_hash_table_insert(owners, (char *)last_parts(*paths, parts), (char *)*paths);
    }
    return true;
}

static char **short_names(const char *const *paths)
{
    unsigned parts = 1;
    while (!tell_apart(paths, parts))
        parts++;
    char **files = g_new0(char *, g_strv_length((char **)paths) + 1);
    for (size_t i = 0; paths[i]; i++)
        files[i] = g_strdup(last_parts(paths[i], parts));
    return files;
}

void cli_report_names_init(struct cli_report_names *names, const char *const *paths, const struct ibs_fabric *fabric)
{
    *names = (struct cli_report_names){.paths = paths,
                                       .files = short_names(paths),
                                       .fabric = fabric,
                                       .moved = g_hash_table_new(NULL, NULL),
                                       .addresses = g_ptr_array_new_with_free_func(g_free),
                                       .ports = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!fabric || ibs_fabric_node_count(fabric) == 0)
        return;
    names->pattern = g_regex_new("\\b(lid:\\d+|[0-9a-f]{4}:[0-9a-f:]*:[0-9a-f]+)\\b", G_REGEX_RAW, 0, NULL);
    const struct ibs_change *change = NULL;
    for (size_t i = 0; (change = ibs_fabric_change(fabric, i)); i++)
        if (change->kind == IBS_CHANGE_LID)
            g_hash_table_add(names->moved, GUINT_TO_POINTER(change->before.number));
}

void cli_report_names_clear(struct cli_report_names *names)
{
    g_clear_pointer(&names->pattern, g_regex_unref);
    g_hash_table_unref(names->ports);
    g_ptr_array_unref(names->addresses);
    g_hash_table_unref(names->moved);
    g_strfreev(names->files);
}

const char *const *cli_report_several_files(const struct cli_report_names *names)
{
    return names->files[0] && names->files[1] ? (const char *const *)names->files : NULL;
}

const struct ibs_port *cli_report_note_address(struct cli_report_names *names, const char *address)
{
    struct ibs_address parsed;
    if (!names->pattern || !ibs_parse_address(address, &parsed))
        return NULL;
    const struct ibs_port *port = ibs_fabric_port_by_address(names->fabric, &parsed);
    if (!port || (parsed.kind == IBS_ADDRESS_LID && g_hash_table_contains(names->moved, GUINT_TO_POINTER(port->lid))))
        return NULL;
    if (!g_hash_table_contains(names->ports, address)) {
        g_ptr_array_add(names->addresses, g_strdup(address));
        g_hash_table_insert(names->ports, names->addresses->pdata[names->addresses->len - 1], (void *)port);
    }
    return port;
}

static gboolean name_address(const GMatchInfo *match, GString *text, void *names)
{
    g_autofree char *address = g_match_info_fetch(match, 0);
    const struct ibs_port *port = cli_report_note_address(names, address);
    if (port && !strstr(g_match_info_get_string(match), port->node->name))
        g_string_append_printf(text, "%s (%s)", port->node->name, address);
    else
        ibs_append(text, address);
    return FALSE;
}

GString *cli_report_reword(struct cli_report_names *names, const char *text)
{
    g_autofree char *named =
        names->pattern ? g_regex_replace_eval(names->pattern, text, -1, 0, 0, name_address, names, NULL) : NULL;
    GString *words = g_string_new(named ? named : text);
    for (size_t i = 0; strchr(text, '/') && names->paths[i]; i++)
        if (*names->paths[i] && strstr(words->str, names->paths[i]))
            g_string_replace(words, names->paths[i], names->files[i], 0);
    return words;
}
