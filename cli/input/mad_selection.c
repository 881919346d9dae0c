/* Turns the names of classes, attributes and traps into sets of numbers. */
#include "cli/input/mad_selection.h"

#include "cli/render/output.h"
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/mad.h"
#include "dissectors/mad/notice.h"
#include "lib/records/catalog.h"

enum {
    ANY_CLASS = 0x100,
    SUBNET_TRAP = 0x10000 /* a name means a trap of subnet management; other classes reuse its number */
};

/* The search of a table for a word, which keeps the nearest miss. */
struct search {
    const char *word;
    const char *nearest;
    size_t distance;
    bool found;
};

static void add(GHashTable **set, uint64_t number)
{
    if (!*set)
        *set = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_hash_table_add(*set, g_memdup2(&number, sizeof number));
}

static bool has(GHashTable *set, uint64_t number)
{
    return g_hash_table_contains(set, &number);
}

static uint64_t attribute_key(uint32_t mgmt_class, uint64_t attribute_id)
{
    return (uint64_t)mgmt_class << 16 | attribute_id;
}

/* "PortInfo", "port_info" and "port info" are one name. */
static bool same_name(const char *a, const char *b)
{
    static const char ignored[] = " _-()',./";
    for (;; a++, b++) {
        a += strspn(a, ignored);
        b += strspn(b, ignored);
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

static bool is_sought(struct search *search, const char *name)
{
    size_t distance = ibs_spelling_distance(search->word, name);
    if (distance <= 1 + strlen(search->word) / 3 && (!search->nearest || distance < search->distance)) {
        search->nearest = name;
        search->distance = distance;
    }
    bool same = same_name(search->word, name);
    search->found |= same;
    return same;
}

static bool conclude(const struct search *search, const char *option, const char *examples)
{
    if (!search->found && search->nearest)
        cli_say("%s does not know '%s': did you mean '%s'?", option, search->word, search->nearest);
    else if (!search->found)
        cli_say("%s does not know '%s': give %s", option, search->word, examples);
    return search->found;
}

bool cli_mad_selection_add_class(struct cli_mad_selection *selection, const char *word)
{
    static const struct {
        const char *name;
        uint32_t first, last;
    } aliases[] = {
        {"smp", IBS_CLASS_SMP, IBS_CLASS_SMP},
        {"smp", IBS_CLASS_SMP_DIRECTED, IBS_CLASS_SMP_DIRECTED},
        {"dr", IBS_CLASS_SMP_DIRECTED, IBS_CLASS_SMP_DIRECTED},
        {"sa", IBS_CLASS_SA, IBS_CLASS_SA},
        {"perf", IBS_CLASS_PERF, IBS_CLASS_PERF},
        {"pm", IBS_CLASS_PERF, IBS_CLASS_PERF},
        {"bm", IBS_CLASS_BASEBOARD, IBS_CLASS_BASEBOARD},
        {"dm", IBS_CLASS_DEVICE, IBS_CLASS_DEVICE},
        {"cm", IBS_CLASS_CM, IBS_CLASS_CM},
        {"cc", IBS_CLASS_CC, IBS_CLASS_CC},
        {"vendor", IBS_CLASS_VENDOR_FIRST, IBS_CLASS_VENDOR_LAST},
        {"vendor", IBS_CLASS_VENDOR_OUI_FIRST, IBS_CLASS_VENDOR_OUI_LAST},
    };
    uint64_t number = 0;
    struct search search = {.word = word, .found = ibs_parse_number(word, UINT8_MAX, &number)};
    if (search.found)
        add(&selection->classes, number);
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (is_sought(&search, aliases[i].name))
            for (number = aliases[i].first; number <= aliases[i].last; number++)
                add(&selection->classes, number);
    for (const struct ibs_name *name = ibs_mad_class_names; name->name; name++)
        if (is_sought(&search, name->name))
            add(&selection->classes, name->value);
    return conclude(&search, "--class", "smp, dr, sa, perf, cm, cc, bm, dm, vendor, or a number up to 0xff");
}

bool cli_mad_selection_add_attribute(struct cli_mad_selection *selection, const char *word)
{
    uint64_t number = 0;
    struct search search = {.word = word, .found = ibs_parse_number(word, UINT16_MAX, &number)};
    if (search.found)
        add(&selection->attributes, attribute_key(ANY_CLASS, number));
    for (uint32_t mgmt_class = 0; mgmt_class <= UINT8_MAX; mgmt_class++) {
        for (const struct ibs_name *name = ibs_mad_attribute_names(mgmt_class); name && name->name; name++) {
            const struct ibs_layout *layout = ibs_find_attribute(mgmt_class, (uint32_t)name->value)->layout;
            if (is_sought(&search, name->name) || is_sought(&search, layout->name))
                add(&selection->attributes, attribute_key(mgmt_class, name->value));
        }
    }
    return conclude(&search, "--attr", "a name such as PortInfo or PathRecord, or a number up to 0xffff");
}

bool cli_mad_selection_add_trap(struct cli_mad_selection *selection, const char *word)
{
    uint64_t number = 0;
    struct search search = {.word = word, .found = ibs_parse_number(word, UINT16_MAX, &number)};
    if (search.found)
        add(&selection->traps, number);
    for (const struct ibs_name *name = ibs_trap_names; name->name; name++)
        if (is_sought(&search, name->name))
            add(&selection->traps, SUBNET_TRAP | name->value);
    return conclude(&search, "--trap", "a number such as 128, or a name that 'ibscope fields -v trap_number' lists");
}

void cli_mad_selection_clear(struct cli_mad_selection *selection)
{
    g_clear_pointer(&selection->classes, g_hash_table_unref);
    g_clear_pointer(&selection->attributes, g_hash_table_unref);
    g_clear_pointer(&selection->traps, g_hash_table_unref);
}

bool cli_mad_selection_is_empty(const struct cli_mad_selection *selection)
{
    return !selection->classes && !selection->attributes && !selection->traps;
}

static bool carries_trap(GHashTable *traps, const uint8_t *mad, uint32_t size)
{
    struct ibs_header notice;
    if (!ibs_mad_notice(mad, size, &notice) || !ibs_notice_is_generic(notice.bytes))
        return false;
    uint32_t number = ibs_notice_trap_number(notice.bytes);
    return has(traps, number) || (ibs_notice_trap_names(&notice) == ibs_trap_names && has(traps, SUBNET_TRAP | number));
}

bool cli_mad_selection_matches(const struct cli_mad_selection *selection, const struct ibs_packet *packet)
{
    if (cli_mad_selection_is_empty(selection))
        return true;
    uint32_t size = 0;
    const uint8_t *mad =
        packet->dissection.content == IBS_CONTENT_RDMA ? ibs_dissection_mad(&packet->dissection, &size) : NULL;
    if (!mad || size < ibs_mad_size)
        return false;
    uint32_t mgmt_class = ibs_mad_mgmt_class(mad);
    uint32_t attribute_id = ibs_mad_attribute_id(mad);
    return (!selection->classes || has(selection->classes, mgmt_class)) &&
           (!selection->attributes || has(selection->attributes, attribute_key(mgmt_class, attribute_id)) ||
            has(selection->attributes, attribute_key(ANY_CLASS, attribute_id))) &&
           (!selection->traps || carries_trap(selection->traps, mad, size));
}
