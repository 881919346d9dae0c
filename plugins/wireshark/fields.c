/* Registers each row of each layout with the type, base, mask and value names that its kind and position imply. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/fields.h"

#include "lib/events/packet.h"
#include "lib/records/value.h"
#include "plugins/wireshark/expert.h"

/* struct plugin_layout *, by struct ibs_layout *. */
static wmem_map_t *layouts;

void plugin_register_field(int protocol, int *id, header_field_info info)
{
    hf_register_info *row = wmem_new(wmem_epan_scope(), hf_register_info);
    *row = (hf_register_info){id, info};
    HFILL_INIT(*row);
    *id = PLUGIN_NO_FIELD;
    proto_register_field_array(protocol, row, 1);
}

void plugin_register_text(int protocol, int *id, const char *name, const char *label)
{
    plugin_register_field(protocol, id, (header_field_info){.name = label, .abbrev = name, .type = FT_STRING});
}

void plugin_register_subtree(int *subtree)
{
    *subtree = -1;
    proto_register_subtree_array(&subtree, 1);
}

const char *plugin_join_name(const char *prefix, const char *name)
{
    return wmem_strdup_printf(wmem_epan_scope(), "%s.%s", prefix, name);
}

static size_t count_names(const struct ibs_name *names)
{
    size_t count = 0;
    while (names[count].name)
        count++;
    return count;
}

static const value_string *value_strings_of(const struct ibs_name *names)
{
    size_t count = count_names(names);
    value_string *strings = wmem_alloc0_array(wmem_epan_scope(), value_string, count + 1);
    for (size_t i = 0; i < count; i++)
        strings[i] = (value_string){(uint32_t)names[i].value, names[i].name};
    return strings;
}

static unsigned bits_touched(const struct ibs_field *field)
{
    return (field->at.first % 8 + field->at.width + 7) / 8 * 8;
}

/* Whether the value is just the bits at its position, which Wireshark can then draw. */
static bool is_plain_word(const struct ibs_field *field)
{
    return field->at.width && !field->compute && bits_touched(field) <= 32;
}

static void describe_integer(const struct ibs_field *field, struct plugin_field *own, header_field_info *info)
{
    static const enum ftenum by_bytes[] = {FT_NONE, FT_UINT8, FT_UINT16, FT_UINT24, FT_UINT32};
    bool is_hex64 = field->kind == IBS_KIND_HEX64 || field->kind == IBS_KIND_FLAGS64;
    bool is_hex = is_hex64 || field->kind == IBS_KIND_HEX || field->kind == IBS_KIND_FLAGS;
    own->wide = is_hex64 || (field->kind == IBS_KIND_COUNTER && !is_plain_word(field));
    info->type = own->wide ? FT_UINT64 : FT_UINT32;
    info->display = is_hex ? BASE_HEX : BASE_DEC;
    if (!own->wide && is_plain_word(field)) {
        unsigned touched = bits_touched(field);
        info->type = by_bytes[touched / 8];
        own->shift = touched - field->at.first % 8 - field->at.width;
        if (field->at.width < touched)
            info->bitmask = ((UINT64_C(1) << field->at.width) - 1) << own->shift;
    }
    if (field->kind == IBS_KIND_BIT) {
        info->type = FT_BOOLEAN;
        info->display = info->bitmask ? (int)bits_touched(field) : BASE_NONE;
    }
    if (field->kind == IBS_KIND_ENUM && field->names)
        info->strings = value_strings_of(field->names);
}

/* The packet list draws an arrow or a tick at the frame that a link names. */
static ft_framenum_type_t link_type_of(const struct ibs_field *field)
{
    static const struct {
        struct ibs_verdict example;
        ft_framenum_type_t type;
    } links[] = {{{.acknowledges = 1}, FT_FRAMENUM_ACK}, {{.request = 1}, FT_FRAMENUM_REQUEST}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        struct ibs_header header = ibs_verdict_header(&links[i].example);
        if (ibs_field_read(field, &header, &(struct ibs_value){0}))
            return links[i].type;
    }
    return FT_FRAMENUM_RETRANS_PREV;
}

static void describe(const struct ibs_field *field, struct plugin_field *own, header_field_info *info)
{
    switch (field->kind) {
    case IBS_KIND_GID:
        info->type = FT_IPv6;
        break;
    case IBS_KIND_IPV4:
        info->type = FT_IPv4;
        break;
    case IBS_KIND_MAC:
        info->type = FT_ETHER;
        break;
    case IBS_KIND_TEXT:
    case IBS_KIND_PATH:
        info->type = FT_STRING;
        break;
    case IBS_KIND_BYTES:
        info->type = FT_BYTES;
        break;
    case IBS_KIND_MARK:
        info->type = FT_NONE;
        break;
    case IBS_KIND_FRAME:
        info->type = FT_FRAMENUM;
        info->strings = FRAMENUM_TYPE(link_type_of(field));
        break;
    case IBS_KIND_DURATION:
        info->type = FT_INT64;
        info->display = BASE_DEC;
        break;
    default:
        describe_integer(field, own, info);
    }
}

/* "IsSM" gives "is_sm", and "2.5 Gb/s" "2_5_gb_s". */
static const char *bit_name(const char *prefix, const char *words)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = words; *at; at++) {
        if (!g_ascii_isalnum(*at))
            continue;
        if (name->len && (!g_ascii_isalnum(at[-1]) || (g_ascii_islower(at[-1]) && g_ascii_isupper(*at))))
            g_string_append_c(name, '_');
        g_string_append_c(name, g_ascii_tolower(*at));
    }
    return plugin_join_name(prefix, name->str);
}

static void register_bits(int protocol, const char *name, const struct ibs_field *field, struct plugin_field *own)
{
    size_t count = count_names(field->names);
    own->bit_ids = wmem_alloc_array(wmem_epan_scope(), int, count);
    for (size_t i = 0; i < count; i++)
        plugin_register_field(protocol, &own->bit_ids[i],
                              (header_field_info){.name = field->names[i].name,
                                                  .abbrev = bit_name(name, field->names[i].name),
                                                  .type = FT_BOOLEAN,
                                                  .display = (int)bits_touched(field),
                                                  .strings = TFS(&tfs_set_notset),
                                                  .bitmask = field->names[i].value << own->shift});
}

static void register_words(int protocol, const char *name, const struct ibs_field *field, struct plugin_field *own)
{
    bool flags = ibs_field_has_flags(field);
    plugin_register_field(
        protocol, &own->words_id,
        (header_field_info){.name = flags ? "Set" : field->label,
                            .abbrev = wmem_strdup_printf(wmem_epan_scope(), "%s_%s", name, flags ? "flags" : "name"),
                            .type = FT_STRING,
                            .blurb = flags ? "The name of each bit that is set" : "The name of the value"});
    if (flags && field->names && !field->names_in && is_plain_word(field))
        register_bits(protocol, name, field, own);
}

static struct plugin_layout *register_layout(int protocol, const char *name, const struct ibs_layout *layout);

/* The layout inside a field is its own, or one of the alternatives that bear the same name. */
static void register_inner(int protocol, const char *name, const struct ibs_layout *outer,
                           const struct ibs_field *field, struct plugin_field *own)
{
    const char *inner_name = field->layout ? field->layout->name : plugin_join_name(outer->name, field->name);
    if (strcmp(name + sizeof PLUGIN_NAME, inner_name) == 0)
        return;
    const struct ibs_layout *inner;
    for (size_t i = 0; (inner = ibs_packet_layout_at(i)); i++)
        if (field->choose ? strcmp(inner->name, inner_name) == 0 : inner == field->layout)
            own->inner = g_slist_prepend(own->inner, register_layout(protocol, name, inner));
}

static void register_row(int protocol, const struct plugin_layout *outer, const struct ibs_field *field,
                         struct plugin_field *own)
{
    const char *name = plugin_join_name(outer->name, field->name);
    *own = (struct plugin_field){.id = PLUGIN_NO_FIELD, .words_id = PLUGIN_NO_FIELD, .naming = plugin_naming_of(field)};
    if (field->kind == IBS_KIND_MARK && plugin_expert_register_mark(name, field))
        return;
    if (field->kind == IBS_KIND_LIST || ibs_field_has_flags(field))
        plugin_register_subtree(&own->subtree);
    if (ibs_field_is_nested(field)) {
        register_inner(protocol, name, outer->layout, field, own);
        return;
    }
    header_field_info info = {.name = field->label, .abbrev = name};
    describe(field, own, &info);
    plugin_register_field(protocol, &own->id, info);
    if (field->kind == IBS_KIND_ENUM || ibs_field_has_flags(field))
        register_words(protocol, name, field, own);
}

static struct plugin_layout *register_layout(int protocol, const char *name, const struct ibs_layout *layout)
{
    struct plugin_layout *own =
        wmem_alloc0(wmem_epan_scope(), sizeof *own + layout->field_count * sizeof(struct plugin_field));
    own->layout = layout;
    own->name = name;
    plugin_register_field(protocol, &own->id,
                          (header_field_info){.name = layout->label, .abbrev = name, .type = FT_NONE});
    plugin_register_subtree(&own->subtree);
    for (size_t i = 0; i < layout->field_count; i++)
        register_row(protocol, own, &layout->fields[i], &own->fields[i]);
    return own;
}

void plugin_fields_register(int protocol)
{
    layouts = wmem_map_new(wmem_epan_scope(), g_direct_hash, g_direct_equal);
    const struct ibs_layout *layout;
    for (size_t i = 0; (layout = ibs_packet_layout_at(i)); i++)
        wmem_map_insert(layouts, layout,
                        register_layout(protocol, plugin_join_name(PLUGIN_NAME, layout->name), layout));
}

const struct plugin_layout *plugin_fields_of(const struct ibs_layout *layout)
{
    return wmem_map_lookup(layouts, layout);
}
