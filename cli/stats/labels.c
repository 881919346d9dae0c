#include "cli/stats/labels.h"

#include "cli/render/output.h"
#include "lib/records/csv.h"

bool cli_labels_parse(struct cli_labels *labels, char **typed, const struct ibs_column *columns)
{
    *labels = (struct cli_labels){g_string_new(NULL), g_string_new(NULL)};
    if (!typed)
        return true;
    /* Databases ignore the case of a column's name. */
    g_autoptr(GString) taken = g_string_new(",");
    g_autoptr(GArray) leaves = ibs_schema_leaves(&(struct ibs_schema){.columns = columns});
    ibs_append_csv_heading(taken, leaves, (const char *const[]){NULL});
    taken->str[taken->len - 1] = ',';
    for (; *typed; typed++) {
        if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*=", *typed, G_REGEX_RAW, 0)) {
            cli_say("--label takes NAME=VALUE with a name of letters, digits and _, such as node=gpu17, not '%s'",
                    *typed);
            return false;
        }
        int size = (int)strcspn(*typed, "=");
        g_autoptr(GString) name = g_string_new(NULL);
        g_string_printf(name, ",%.*s,", size, *typed);
        if (strstr(taken->str, g_string_ascii_down(name)->str)) {
            cli_say("--label: there is a column '%.*s' already; choose another name", size, *typed);
            return false;
        }
        ibs_append(taken, name->str);
        g_string_append_printf(labels->names, "%.*s,", size, *typed);
        ibs_append_csv_text(labels->values, *typed + size + 1);
        ibs_append_char(labels->values, ',');
    }
    return true;
}

void cli_labels_clear(struct cli_labels *labels)
{
    g_string_free(labels->names, TRUE);
    g_string_free(labels->values, TRUE);
}
