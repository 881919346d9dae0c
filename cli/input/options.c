/* GOption, set up alike for every command. */
#include "cli/input/options.h"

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

/* By its long name where `name` is not NULL, else by its letter. */
static bool takes_value(const GArray *groups, const char *name, char letter)
{
    for (guint i = 0; i < groups->len; i++) {
        const GOptionEntry *option = g_array_index(groups, struct cli_option_group, i).options;
        for (; option && option->long_name; option++)
            if (name ? g_str_equal(name, option->long_name) : letter == option->short_name)
                return option->arg != G_OPTION_ARG_NONE && !(option->flags & G_OPTION_FLAG_NO_ARG);
    }
    return false;
}

/* GOption does not know tcpdump's and ibdump's "-c10", so that becomes "-c" and "10". */
static char **detach_values(const GArray *groups, int argc, char **argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool is_value = true;
    bool options_ended = false;
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        size_t end = strlen(word);
        if (is_value || options_ended || word[0] != '-') {
            is_value = false;
        } else if (word[1] == '-') {
            options_ended = word[2] == '\0';
            is_value = !options_ended && takes_value(groups, word + 2, 0);
        } else {
            for (end = 1; word[end] && !is_value; end++)
                is_value = takes_value(groups, NULL, word[end]);
        }
        g_autofree char *head = g_strndup(word, end);
        g_strv_builder_add(words, head);
        if (word[end]) {
            g_strv_builder_add(words, word + end);
            is_value = false;
        }
    }
    return g_strv_builder_end(words);
}

/* A group without a heading continues the one before it. */
static GOptionContext *new_context(const struct cli_usage *usage, const GArray *groups)
{
    GOptionContext *context = g_option_context_new(usage->operands);
    g_autofree char *examples = g_strconcat("Examples:\n", usage->examples, NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, g_strchomp(examples));
    g_option_context_set_help_enabled(context, FALSE);

    GOptionGroup *group = NULL;
    for (guint i = 0; i < groups->len; i++) {
        const struct cli_option_group *part = &g_array_index(groups, struct cli_option_group, i);
        if (part->heading) {
            group = g_option_group_new(part->heading, part->heading, "", NULL, NULL);
            g_option_context_add_group(context, group);
        }
        add_entries(group, part->options);
    }
    return context;
}

static GArray *all_groups(const GOptionEntry *own, const GOptionEntry *help, const struct cli_option_group *others)
{
    const struct cli_option_group first[] = {{"Options:", own}, {NULL, help}};
    GArray *groups = g_array_new(FALSE, FALSE, sizeof *first);
    g_array_append_vals(groups, first, G_N_ELEMENTS(first));
    for (; others && others->heading; others++)
        g_array_append_vals(groups, others, 1);
    return groups;
}

bool cli_parse_options(const struct cli_usage *usage, const struct cli_option_group *groups, int argc, char **argv,
                       char ***operands, enum cli_status *status)
{
    gboolean help = FALSE;
    g_auto(GStrv) rest = NULL;
    const GOptionEntry help_option[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, {0}};
    const GOptionEntry remaining[] = {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL}, {0}};
    g_autofree char *command = g_strconcat("ibscope ", argv[0], NULL);
    g_set_prgname(command);
    g_autoptr(GArray) all = all_groups(usage->options, help_option, groups);
    g_autoptr(GOptionContext) context = new_context(usage, all);
    g_option_context_add_main_entries(context, remaining, NULL);
    g_auto(GStrv) words = detach_values(all, argc, argv);
    g_autoptr(GError) error = NULL;

    if (!g_option_context_parse_strv(context, &words, &error)) {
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

bool cli_parse_roce_port(const char *text, uint16_t *port)
{
    uint64_t value = 0;
    bool is_sound = cli_parse_count("--roce-port", text, 1, UINT16_MAX, &value);
    *port = (uint16_t)value;
    return is_sound;
}
