/* Collects every dotted name from the field tables, and finds the nearest to a misspelt one. */
#include "lib/records/catalog.h"

#include "dissectors/mad/mad.h"
#include "lib/events/packet.h"
#include "lib/records/value.h"

enum {
    LONGEST_WORD = 96
};

static const char *view_suffix(const struct ibs_field *field)
{
    if (field->kind == IBS_KIND_ENUM)
        return "_name";
    return ibs_field_has_flags(field) ? "_flags" : NULL;
}

bool ibs_catalog_place(const struct ibs_layout *layout, const char *name, size_t length, uint32_t *place,
                       enum ibs_view *view)
{
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const struct ibs_field *field = &layout->fields[i];
        size_t own = field->name[0] == name[0] ? strlen(field->name) : SIZE_MAX;
        if (own > length || memcmp(field->name, name, own) != 0)
            continue;
        const char *suffix = own == length ? "" : view_suffix(field);
        if (suffix && strlen(suffix) == length - own && memcmp(suffix, name + own, length - own) == 0) {
            *view = IBS_VIEW_VALUE;
            if (*suffix)
                *view = field->kind == IBS_KIND_ENUM ? IBS_VIEW_NAME : IBS_VIEW_FLAGS;
            *place = i;
            return true;
        }
    }
    return false;
}

static void add(GHashTable *names, char *name, enum ibs_entry entry)
{
    static const enum ibs_entry entries[] = {IBS_NO_ENTRY, IBS_ENTRY_VALUE, IBS_ENTRY_PARENT};
    g_hash_table_replace(names, name, (gpointer)&entries[entry]);
}

static void add_layout(GHashTable *names, const char *prefix, const struct ibs_layout *layout)
{
    add(names, g_strdup(prefix), IBS_ENTRY_PARENT);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibs_field *field = &layout->fields[i];
        g_autofree char *name = g_strconcat(prefix, ".", field->name, NULL);
        add(names, g_strdup(name), ibs_field_is_nested(field) ? IBS_ENTRY_PARENT : IBS_ENTRY_VALUE);
        if (view_suffix(field))
            add(names, g_strconcat(name, view_suffix(field), NULL), IBS_ENTRY_VALUE);
        if (!ibs_field_is_nested(field))
            continue;
        /* The layout inside is its own, or one of the alternatives that bear its name. */
        g_autofree char *own_name = g_strconcat(layout->name, ".", field->name, NULL);
        const struct ibs_layout *inner = NULL;
        for (size_t j = 0; (inner = ibs_packet_layout_at(j)); j++)
            if (strcmp(inner->name, field->layout ? field->layout->name : own_name) == 0)
                add_layout(names, name, inner);
    }
}

static GHashTable *catalog(void)
{
    static GHashTable *names;
    if (names)
        return names;
    names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add(names, g_strdup("frame"), IBS_ENTRY_VALUE);
    add(names, g_strdup("file"), IBS_ENTRY_VALUE);
    add(names, g_strdup("time"), IBS_ENTRY_VALUE);
    add(names, g_strdup(ibs_payload_length_field.name), IBS_ENTRY_VALUE);
    const struct ibs_layout *layout = NULL;
    for (size_t i = 0; (layout = ibs_packet_layout_at(i)); i++)
        add_layout(names, layout->name, layout);
    for (size_t i = 0; (layout = ibs_mad_layout_at(i)); i++)
        add_layout(names, IBS_RECORDS, layout);
    return names;
}

enum ibs_entry ibs_catalog_entry(const char *name)
{
    const enum ibs_entry *entry = g_hash_table_lookup(catalog(), name);
    return entry ? *entry : IBS_NO_ENTRY;
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t ibs_spelling_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_WORD);
    size_t b_length = strnlen(b, LONGEST_WORD);
    size_t rows[3][LONGEST_WORD + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t gap = MIN(row[j - 1], above[j]) + 1;
            row[j] = MIN(gap, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static const char *leaf_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* Lower is nearer; SIZE_MAX is not near at all. After slips of the hand come a shortened field under the right
 * header, and the right field under another header or none. */
static size_t remoteness(const char *typed, const char *known)
{
    enum {
        STEP = 100,
        SHORTENED = 2 * STEP + STEP / 2,
        ELSEWHERE = 2 * STEP + STEP * 3 / 4
    };
    if (g_str_has_prefix(known, IBS_RECORDS ".") != g_str_has_prefix(typed, IBS_RECORDS "."))
        return SIZE_MAX;
    const char *leaf = leaf_of(typed);
    size_t parent = (size_t)(leaf - typed);
    size_t distance = ibs_spelling_distance(typed, known);
    size_t best = distance <= 1 + strlen(leaf) / 4 ? distance * STEP : SIZE_MAX;
    if (parent && *leaf && strncmp(typed, known, parent) == 0 && strstr(known + parent, leaf))
        best = MIN(best, SHORTENED + distance);
    if (g_ascii_strcasecmp(leaf, leaf_of(known)) == 0)
        best = MIN(best, ELSEWHERE + distance);
    return best;
}

const char *ibs_catalog_suggestion(const char *name)
{
    static const char *const wireshark_prefixes[] = {"ibscope.", "infiniband."};
    for (size_t i = 0; i < G_N_ELEMENTS(wireshark_prefixes); i++)
        if (g_str_has_prefix(name, wireshark_prefixes[i]))
            name += strlen(wireshark_prefixes[i]);

    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    GHashTableIter names;
    gpointer known = NULL;
    g_hash_table_iter_init(&names, catalog());
    while (g_hash_table_iter_next(&names, &known, NULL)) {
        size_t measure = remoteness(name, known);
        if (measure < least || (measure == least && nearest && strcmp(known, nearest) < 0)) {
            nearest = known;
            least = measure;
        }
    }
    return nearest;
}

bool ibs_catalog_reject(const char *name, struct ibs_error *error)
{
    const char *suggestion = ibs_catalog_suggestion(name);
    if (suggestion)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "there is no field '%.200s': did you mean '%s'?", name, suggestion);
    return ibs_fail(error, IBS_FAULT_UNUSABLE, "there is no field '%.200s': 'ibscope fields' lists them", name);
}
