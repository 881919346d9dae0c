/* Adds a value with the call that its type needs, and words it where Wireshark's own label would say less. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/items.h"

#include "dissectors/frame.h"
#include "lib/records/value.h"

GString *plugin_scratch(void)
{
    static GString *text;
    if (!text)
        text = g_string_new(NULL);
    return g_string_truncate(text, 0);
}

static bool is_wanted(proto_tree *tree, int id)
{
    return id != PLUGIN_NO_FIELD && proto_field_is_referenced(tree, id);
}

/* NULL where Wireshark's own wording serves. */
static const char *wording_of(const struct plugin_reading *reading)
{
    const struct ibs_field *field = reading->item->field;
    GString *text = plugin_scratch();
    if (field->kind == IBS_KIND_ENUM && field->names_in) {
        const char *name = ibs_item_label(reading->item);
        uint32_t number = (uint32_t)reading->item->value.number;
        g_string_printf(text, "%s (%u", name ? name : "Unknown", number);
        if (number > 9)
            g_string_append_printf(text, ", 0x%x", number);
        ibs_append_char(text, ')');
    } else if (ibs_field_has_flags(field) || field->kind == IBS_KIND_DURATION ||
               (field->kind == IBS_KIND_HEX && field->compute) ||
               field->traits & (IBS_TRAIT_WORDS | IBS_TRAIT_SATURATES)) {
        ibs_append_value(text, reading->item);
    }
    return text->len ? text->str : NULL;
}

#define PLACE(tree, id, span) tree, id, (span).tvb, (span).start, (span).length

static proto_item *add_integer(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading)
{
    const char *wording = plugin_tree_is_read(tree) ? wording_of(reading) : NULL;
    uint64_t number = reading->item->value.number << own->shift;
    if (!wording)
        return own->wide ? proto_tree_add_uint64(PLACE(tree, own->id, reading->span), number)
                         : proto_tree_add_uint(PLACE(tree, own->id, reading->span), (uint32_t)number);
    if (own->wide)
        return proto_tree_add_uint64_format_value(PLACE(tree, own->id, reading->span), number, "%s", wording);
    return proto_tree_add_uint_format_value(PLACE(tree, own->id, reading->span), (uint32_t)number, "%s", wording);
}

static proto_item *add_item(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading)
{
    const struct ibs_value *value = &reading->item->value;
    struct plugin_span span = reading->span;
    switch (reading->item->field->kind) {
    case IBS_KIND_BIT:
        return proto_tree_add_boolean(PLACE(tree, own->id, span), (uint32_t)value->number << own->shift);
    case IBS_KIND_GID:
    case IBS_KIND_IPV4:
    case IBS_KIND_MAC:
    case IBS_KIND_BYTES:
    case IBS_KIND_MARK:
        return proto_tree_add_item(PLACE(tree, own->id, span), ENC_NA);
    case IBS_KIND_TEXT:
    case IBS_KIND_PATH: {
        GString *text = plugin_scratch();
        ibs_append_plain_value(text, reading->item->field, value);
        return proto_tree_add_string(PLACE(tree, own->id, span), text->str);
    }
    case IBS_KIND_DURATION:
        return proto_tree_add_int64_format_value(PLACE(tree, own->id, span), (int64_t)value->number, "%s",
                                                 wording_of(reading));
    default:
        return add_integer(tree, own, reading);
    }
}

static void add_bits(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading,
                     bool hidden)
{
    const struct ibs_name *names = reading->item->field->names;
    for (size_t i = 0; names[i].name; i++) {
        if (!is_wanted(tree, own->bit_ids[i]))
            continue;
        uint64_t bits = (reading->item->value.number & names[i].value) == names[i].value ? names[i].value : 0;
        proto_item *item =
            proto_tree_add_boolean(PLACE(tree, own->bit_ids[i], reading->span), (uint32_t)bits << own->shift);
        if (hidden)
            proto_item_set_hidden(item);
    }
}

static void add_word(proto_tree *tree, int id, struct plugin_span span, const char *word, bool hidden)
{
    proto_item *item = proto_tree_add_string(PLACE(tree, id, span), word);
    if (hidden)
        proto_item_set_hidden(item);
}

static void add_flags(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading,
                      bool hidden)
{
    if (own->bit_ids)
        add_bits(tree, own, reading, hidden);
    if (!is_wanted(tree, own->words_id))
        return;
    for (const struct ibs_name *flag = NULL; (flag = ibs_item_flag(reading->item, flag));)
        add_word(tree, own->words_id, reading->span, flag->name, hidden || own->bit_ids || !reading->span.length);
}

void plugin_add_value(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading,
                      bool hidden)
{
    proto_item *item = is_wanted(tree, own->id) ? add_item(tree, own, reading) : NULL;
    if (hidden)
        proto_item_set_hidden(item);
    else if (!reading->item->field->at.width && !reading->span.length)
        proto_item_set_generated(item);
    if (own->naming && !hidden)
        plugin_names_add(tree, item, reading->ends, own->naming, &reading->item->value);

    if (ibs_field_has_flags(reading->item->field)) {
        add_flags(item && !hidden ? proto_item_add_subtree(item, own->subtree) : tree, own, reading, hidden);
    } else if (is_wanted(tree, own->words_id)) {
        const char *name = ibs_item_label(reading->item);
        if (name)
            add_word(tree, own->words_id, reading->span, name, true);
    }
}
