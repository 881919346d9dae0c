/* GOption, set up alike for every command. */
#include "cli/input/options.h"

#include <math.h>

#include "cli/render/output.h"

/* GOption converts strings from the locale's encoding, and fails on any but ASCII in the C locale. It leaves file
 * names alone. */
static void add_entries(GOptionGroup *group, const GOptionEntry *options)
{
    for (; options && options->long_name; options++) {
        GOptionEntry entries[2] = {*options};
        if (options->arg == G_OPTION_ARG_STRING)
            entries->arg = G_OPTION_ARG_FILENAME;
        else if (options->arg == G_OPTION_ARG_STRING_ARRAY)
            entries->arg = G_OPTION_ARG_FILENAME_ARRAY;
        else if (options->arg == G_OPTION_ARG_CALLBACK)
            entries->flags |= G_OPTION_FLAG_FILENAME;
        g_option_group_add_entries(group, entries);
    }
}

static GOptionContext *new_context(const struct cli_usage *usage, const struct cli_option_group *groups,
                                   const GOptionEntry *common)
{
    GOptionContext *context = g_option_context_new(usage->operands);
    g_autofree char *examples = g_strconcat("Examples:\n", usage->examples, NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, g_strchomp(examples));
    g_option_context_set_help_enabled(context, FALSE);

    GOptionGroup *own = g_option_group_new("own", "Options:", "", NULL, NULL);
    add_entries(own, usage->options);
    add_entries(own, common);
    g_option_context_set_main_group(context, own);
    for (; groups && groups->heading; groups++) {
        GOptionGroup *group = g_option_group_new(groups->heading, groups->heading, "", NULL, NULL);
        add_entries(group, groups->options);
        g_option_context_add_group(context, group);
    }
    return context;
}

bool cli_parse_options(const struct cli_usage *usage, const struct cli_option_group *groups, int argc, char **argv,
                       char ***operands, enum cli_status *status)
{
    gboolean help = FALSE;
    g_auto(GStrv) rest = NULL;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    g_autofree char *command = g_strconcat("ibscope ", argv[0], NULL);
    g_set_prgname(command);
    g_autoptr(GOptionContext) context = new_context(usage, groups, common);
    g_autoptr(GError) error = NULL;

    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        *status = cli_fail("%s: see '%s --help'", error->message, command);
    } else if (help) {
        g_autofree char *text = g_option_context_get_help(context, FALSE, NULL);
        ibs_append(cli_output(), text);
        *status = cli_output_finish();
    } else if (rest && !usage->operands) {
        *status = cli_fail("'%s' is not an option: see '%s --help'", rest[0], command);
    } else {
        if (operands)
            *operands = rest ? g_steal_pointer(&rest) : g_new0(char *, 1);
        *status = CLI_DONE;
        return true;
    }
    return false;
}

char **cli_split_values(char **values)
{
    GPtrArray *all = g_ptr_array_new();
    for (; values && *values; values++) {
        guint before = all->len;
        g_auto(GStrv) words = g_strsplit(*values, ",", -1);
        for (char **word = words; *word; word++)
            if (*g_strstrip(*word))
                g_ptr_array_add(all, g_strdup(*word));
        if (all->len == before)
            g_ptr_array_add(all, g_strdup(""));
    }
    g_ptr_array_add(all, NULL);
    return (char **)g_ptr_array_free(all, FALSE);
}

bool cli_parse_count(const char *option, const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
    if (!text || (ibs_parse_number(text, max, value) && *value >= min))
        return true;
    if (max >= INT64_MAX)
        cli_say("%s takes a whole number from %" G_GUINT64_FORMAT " up, not '%s'", option, min, text);
    else
        cli_say("%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not '%s'", option, min,
                max, text);
    return false;
}

bool cli_parse_duration(const char *text, int64_t *duration_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && number * units[i].ns < 0x1p62) {
            *duration_ns = llround(number * units[i].ns);
            return true;
        }
    }
    return false;
}
