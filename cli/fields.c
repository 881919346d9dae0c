/* ibscope fields: the field tables as text, JSON or the manual's Markdown. */
#include "cli/input/options.h"
#include "cli/render/output.h"
#include "lib/events/packet.h"
#include "lib/records/catalog.h"
#include "lib/records/json.h"
#include "lib/records/value.h"

enum {
    NAME_COLUMN = 46,
    TYPE_COLUMN = 10
};

static const struct type {
    const char *name;
    const char *json;
} types[] = {
    [IBS_KIND_NUMBER] = {"number", "a number"},
    [IBS_KIND_HEX] = {"hex", "a number, which text shows in hexadecimal"},
    [IBS_KIND_BIT] = {"bit", "0 or 1"},
    [IBS_KIND_ENUM] = {"enum", "a number, with its label in `NAME_name`"},
    [IBS_KIND_FLAGS] = {"flags", "a number, with the labels of its bits in `NAME_flags`"},
    [IBS_KIND_COUNTER] = {"counter", "a number of up to 64 bits"},
    [IBS_KIND_HEX64] = {"hex64", "a string, `0x` and 16 digits; in Lua an integer"},
    [IBS_KIND_FLAGS64] = {"flags64", "as hex64, with `NAME_flags`"},
    [IBS_KIND_GID] = {"gid", "a string, as an IPv6 address is written"},
    [IBS_KIND_IPV4] = {"ipv4", "a string"},
    [IBS_KIND_MAC] = {"mac", "a string"},
    [IBS_KIND_TEXT] = {"text", "a string"},
    [IBS_KIND_BYTES] = {"bytes", "a string of hex digits"},
    [IBS_KIND_PATH] = {"path", "an array of port numbers"},
    [IBS_KIND_GROUP] = {"group", "an object"},
    [IBS_KIND_LIST] = {"list", "an array of objects"},
    [IBS_KIND_MARK] = {"mark", "`true`, or absent"},
    [IBS_KIND_FRAME] = {"frame", "a frame number; with several inputs its file is in `NAME_file`"},
    [IBS_KIND_DURATION] = {"duration", "a number of nanoseconds"},
};

struct entry {
    char *name;
    const struct ibs_layout *layout;
    const struct ibs_field *field;
};

static void clear_entry(gpointer entry)
{
    g_free(((struct entry *)entry)->name);
}

static bool is_wanted(const char *name, char **words)
{
    for (char **word = words; *word; word++)
        if (strcasestr(name, *word))
            return true;
    return !*words;
}

/* Alternative layouts share a name, and so do their fields: each is listed once. */
static GArray *collect(char **words)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    static const struct ibs_layout whole = {.name = "packet", .label = "Of every RDMA packet as a whole"};
    if (is_wanted(ibs_payload_length_field.name, words))
        g_array_append_vals(
            entries, &(struct entry){g_strdup(ibs_payload_length_field.name), &whole, &ibs_payload_length_field}, 1);
    const struct ibs_layout *layout = NULL;
    for (size_t i = 0; (layout = ibs_packet_layout_at(i)); i++) {
        for (const struct ibs_field *field = layout->fields; field < layout->fields + layout->field_count; field++) {
            struct entry entry = {g_strconcat(layout->name, ".", field->name, NULL), layout, field};
            if (is_wanted(entry.name, words) && !g_hash_table_contains(seen, entry.name)) {
                g_hash_table_add(seen, entry.name);
                g_array_append_val(entries, entry);
            } else {
                clear_entry(&entry);
            }
        }
    }
    return entries;
}

static bool has_bits(const struct ibs_field *field)
{
    return !field->derived && field != &ibs_payload_length_field;
}

static void append_meaning(GString *text, const struct ibs_field *field)
{
    ibs_append(text, field->label);
    if (field->traits & IBS_TRAIT_WORDS)
        ibs_append(text, "; counts 4-byte words");
    if (field->traits & IBS_TRAIT_SATURATES)
        ibs_append(text, "; stops at its maximum");
    if (field->traits & IBS_TRAIT_SECRET)
        ibs_append(text, "; redacted in alerts");
    if (field->layout && !strchr(field->layout->name, '.'))
        g_string_append_printf(text, "; holds the fields of %s", field->layout->name);
}

static void print_text(GString *text, const struct entry *entry, bool verbose)
{
    size_t start = text->len;
    ibs_append(text, entry->name);
    ibs_append_char(text, ' ');
    ibs_append_padding(text, start, NAME_COLUMN);
    start = text->len;
    ibs_append(text, types[entry->field->kind].name);
    ibs_append_padding(text, start, TYPE_COLUMN);
    append_meaning(text, entry->field);
    ibs_append_char(text, '\n');
    for (const struct ibs_name *name = entry->field->names; verbose && name && name->name; name++) {
        ibs_append(text, "    ");
        if (ibs_field_has_flags(entry->field))
            ibs_append_hex(text, name->value, (entry->field->at.width + 3) / 4);
        else
            ibs_append_decimal(text, name->value);
        g_string_append_printf(text, "  %s\n", name->name);
    }
}

static void print_json(GString *text, const struct entry *entry)
{
    const struct ibs_field *field = entry->field;
    g_autoptr(GString) meaning = g_string_new(NULL);
    append_meaning(meaning, field);
    struct ibs_json json = {.text = text};
    ibs_json_begin_object(&json, NULL);
    ibs_json_string(&json, "name", entry->name);
    ibs_json_string(&json, "type", types[field->kind].name);
    ibs_json_string(&json, "meaning", meaning->str);
    ibs_json_number_or_null(&json, "bits", has_bits(field), field->at.width);
    ibs_json_begin_array(&json, "labels");
    for (const struct ibs_name *name = field->names; name && name->name; name++) {
        ibs_json_begin_object(&json, NULL);
        ibs_json_number(&json, "value", name->value);
        ibs_json_string(&json, "name", name->name);
        ibs_json_end_object(&json);
    }
    ibs_json_end_array(&json);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

static void print_markdown_head(GString *text)
{
    ibs_append(text,
               "# Fields\n\n"
               "Generated by `ibscope fields --markdown > docs/fields.md`.\n\n"
               "A field has one name everywhere: `bth.psn` in `dump -e` and in Lua, `.bth.psn` in JSON, and\n"
               "`ibscope.bth.psn` in Wireshark. `ibscope fields -v NAME` lists the labels of its values.\n"
               "Every packet also has `frame`, `time` and `file`. The records of an SA table are the array `records`.\n"
               "A field with no bits of its own is computed, or is another view of a field beside it.\n\n"
               "| Type | In JSON |\n|---|---|\n");
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        g_string_append_printf(text, "| %s | %s |\n", types[i].name, types[i].json);
}

static void print_markdown(GString *text, const struct entry *entry, const struct entry *previous)
{
    if (!previous || strcmp(previous->layout->name, entry->layout->name) != 0)
        g_string_append_printf(text, "\n## %s\n\n%s.\n\n| Field | Type | Bits | Meaning |\n|---|---|---|---|\n",
                               entry->layout->name, entry->layout->label);
    g_string_append_printf(text, "| `%s` | %s | ", entry->name, types[entry->field->kind].name);
    if (has_bits(entry->field))
        ibs_append_decimal(text, entry->field->at.width);
    ibs_append(text, " | ");
    append_meaning(text, entry->field);
    ibs_append(text, " |\n");
}

static enum cli_status reject(const char *word)
{
    struct ibs_error error;
    ibs_catalog_reject(word, &error);
    return cli_fail("%s", error.message);
}

enum cli_status cli_fields(int argc, char **argv)
{
    gboolean verbose = FALSE;
    gboolean json = FALSE;
    gboolean markdown = FALSE;
    const GOptionEntry options[] = {
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, "List the labels of values and flags too", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object a field", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print the manual's field reference", NULL},
        {0},
    };
    const struct cli_usage usage = {"[WORD...]",
                                    "Lists every field's name, type and meaning, or those whose name holds a WORD.",
                                    "  ibscope fields bth.\n"
                                    "  ibscope fields -v trap_number\n"
                                    "  ibscope fields --json lid\n",
                                    options};
    g_auto(GStrv) words = NULL;
    enum cli_status status = CLI_FAILED;
    if (!cli_parse_options(&usage, NULL, argc, argv, &words, &status))
        return status;
    if (json && markdown)
        return cli_fail("choose one of --json and --markdown");
    g_autoptr(GArray) entries = collect(words);
    if (entries->len == 0)
        return reject(words[0]);

    if (markdown)
        print_markdown_head(cli_output());
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (json)
            print_json(cli_output(), entry);
        else if (markdown)
            print_markdown(cli_output(), entry, i ? entry - 1 : NULL);
        else
            print_text(cli_output(), entry, verbose);
    }
    return cli_output_finish();
}
