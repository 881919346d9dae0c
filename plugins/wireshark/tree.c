/* Lays out a packet's headers, their records and what is nested in them, each over the bytes that it came from. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tree.h"

#include "dissectors/link.h"
#include "lib/records/summary/summary.h"
#include "lib/records/value.h"
#include "plugins/wireshark/conversations.h"
#include "plugins/wireshark/items.h"

enum {
    MAX_NAMES = 8,   /* of one header; it has one for each level of nesting */
    BRIEF_FIELDS = 3 /* on the line of a record or a list's entry */
};

struct source {
    tvbuff_t *tvb;
    const uint8_t *bytes;
    uint32_t size;
};

struct view {
    struct source frame, reassembled;
    struct plugin_ends ends;
};

/* The names that one header goes by. The first shows, and the others are for filters and columns. */
struct names {
    const struct plugin_layout *layouts[MAX_NAMES];
    size_t count;
};

static int protocol_id, payload_id, payload_length_id, response_in_id, acknowledged_in_id, records_id,
    records_left_out_id;
static int root_subtree, outer_subtree, records_subtree;

void plugin_tree_register(int protocol)
{
    static const struct {
        int *id;
        header_field_info info;
    } fields[] = {
        {&payload_id, {.name = "Payload", .abbrev = PLUGIN_NAME ".payload", .type = FT_BYTES}},
        {&payload_length_id,
         {.name = "Payload length", .abbrev = PLUGIN_NAME ".payload_length", .type = FT_UINT32, .display = BASE_DEC}},
        {&records_id, {.name = "Records", .abbrev = PLUGIN_NAME ".records", .type = FT_UINT32, .display = BASE_DEC}},
        {&records_left_out_id,
         {.name = "Records past Wireshark's limit on tree items",
          .abbrev = PLUGIN_NAME ".records_left_out",
          .type = FT_UINT32,
          .display = BASE_DEC}},
        {&response_in_id,
         {.name = "Response in frame",
          .abbrev = PLUGIN_NAME ".analysis.response_in",
          .type = FT_FRAMENUM,
          .strings = FRAMENUM_TYPE(FT_FRAMENUM_RESPONSE)}},
        {&acknowledged_in_id,
         {.name = "Acknowledged in frame", .abbrev = PLUGIN_NAME ".analysis.acknowledged_in", .type = FT_FRAMENUM}},
    };
    protocol_id = protocol;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        plugin_register_field(protocol, fields[i].id, fields[i].info);
    plugin_register_subtree(&root_subtree);
    plugin_register_subtree(&outer_subtree);
    plugin_register_subtree(&records_subtree);
}

static bool find_in(const struct source *source, const uint8_t *bytes, uint32_t size, struct plugin_span *span)
{
    uintptr_t start = (uintptr_t)bytes - (uintptr_t)source->bytes;
    if (start >= source->size)
        return false;
    *span = (struct plugin_span){source->tvb, (int)start, (int)MIN(size, source->size - start)};
    return true;
}

/* Empty for bytes that are not the packet's, as those of the analysis. */
static struct plugin_span span_of(const struct view *view, const uint8_t *bytes, uint32_t size)
{
    struct plugin_span span = {view->frame.tvb, 0, 0};
    if (!find_in(&view->frame, bytes, size, &span))
        find_in(&view->reassembled, bytes, size, &span);
    return span;
}

static proto_item *add_over(proto_tree *tree, int id, struct plugin_span span)
{
    return proto_tree_add_item(tree, id, span.tvb, span.start, span.length, ENC_NA);
}

static struct names own_name(const struct ibs_layout *layout)
{
    return (struct names){{plugin_fields_of(layout)}, 1};
}

static struct names inner_names(const struct names *outer, size_t field, const struct ibs_layout *layout)
{
    struct names names = {0};
    for (size_t i = 0; i < outer->count && names.count < MAX_NAMES - 1; i++)
        for (const GSList *inner = outer->layouts[i]->fields[field].inner; inner; inner = inner->next)
            if (((const struct plugin_layout *)inner->data)->layout == layout)
                names.layouts[names.count++] = inner->data;
    names.layouts[names.count++] = plugin_fields_of(layout);
    return names;
}

/* Says enough of an entry that a list can be read without opening each. */
static void label_entry(proto_item *line, const struct ibs_item *entry)
{
    GString *text = plugin_scratch();
    unsigned shown = 0;
    for (struct ibs_item item = ibs_items_in(entry); shown < BRIEF_FIELDS && ibs_next_item(&item);) {
        if (item.shape != IBS_SHAPE_VALUE)
            continue;
        g_string_append_printf(text, "%s%s ", shown++ ? ", " : ": ", item.key);
        ibs_append_value(text, &item);
    }
    proto_item_append_text(line, "%s", text->str);
}

static void add_nested(proto_tree *tree, const struct view *view, const struct names *outer, size_t field,
                       const struct ibs_item *item);

static proto_item *add_header(proto_tree *tree, const struct view *view, const struct names *names,
                              const struct ibs_item *header)
{
    struct plugin_span span = span_of(view, header->header.bytes, header->header.size);
    proto_item *line = add_over(tree, names->layouts[0]->id, span);
    for (size_t i = 1; i < names->count; i++)
        if (proto_field_is_referenced(tree, names->layouts[i]->id))
            proto_item_set_hidden(add_over(tree, names->layouts[i]->id, span));
    proto_tree *fields = proto_item_add_subtree(line, names->layouts[0]->subtree);
    for (struct ibs_item item = ibs_items_in(header); ibs_next_item(&item);) {
        struct plugin_reading reading = {&item, span_of(view, item.value.bytes, item.value.size), &view->ends};
        if (item.shape != IBS_SHAPE_VALUE)
            add_nested(fields, view, names, item.next - 1, &item);
        else
            for (size_t name = 0; name < names->count; name++)
                plugin_add_value(fields, &names->layouts[name]->fields[item.next - 1], &reading, name > 0);
    }
    if (!header->key && plugin_tree_is_read(tree))
        label_entry(line, header);
    return line;
}

static void add_nested(proto_tree *tree, const struct view *view, const struct names *outer, size_t field,
                       const struct ibs_item *item)
{
    if (item->shape == IBS_SHAPE_LIST) {
        struct plugin_span span = span_of(view, item->value.bytes, item->value.size);
        int subtree = outer->layouts[0]->fields[field].subtree;
        tree = proto_tree_add_subtree(tree, span.tvb, span.start, span.length, subtree, NULL, item->field->label);
        for (struct ibs_item entry = ibs_items_in(item); ibs_next_item(&entry);)
            add_nested(tree, view, outer, field, &entry);
        return;
    }
    struct names names = inner_names(outer, field, item->header.layout);
    proto_item *line = add_header(tree, view, &names, item);
    if (item->key && !item->field->choose && plugin_tree_is_read(tree))
        proto_item_set_text(line, "%s", item->field->label);
}

/* Past its limit on items Wireshark abandons the packet, and calls that a bug of the dissector. */
static bool has_room(const proto_tree *tree)
{
    return (unsigned)PTREE_DATA(tree)->count < prefs.gui_max_tree_items / 10 * 9;
}

static void add_table(proto_tree *tree, const struct view *view, const struct ibs_item *records)
{
    const struct ibs_header *table = &records->header;
    struct plugin_span span = span_of(view, table->bytes, table->size);
    uint32_t count = table->size / table->stride;
    proto_item *item = proto_tree_add_uint(tree, records_id, span.tvb, span.start, span.length, count);
    tree = proto_item_add_subtree(item, records_subtree);

    struct names names = own_name(table->layout);
    uint32_t shown = 0;
    for (struct ibs_item record = ibs_items_in(records); has_room(tree) && ibs_next_item(&record); shown++)
        add_header(tree, view, &names, &record);
    if (shown < count)
        proto_item_set_generated(proto_tree_add_uint(tree, records_left_out_id, span.tvb, 0, 0, count - shown));
}

/* Wireshark shows these just above, so they are folded away. */
static bool is_outer(const struct ibs_layout *layout)
{
    return layout == &ibs_ethernet_layout || layout == &ibs_vlan_layout || layout == &ibs_ipv4_layout ||
           layout == &ibs_ipv6_layout || layout == &ibs_udp_layout;
}

static proto_tree *add_outer_subtree(proto_tree *tree, const struct view *view, const struct ibs_header *headers)
{
    const struct ibs_header *last = headers;
    while (is_outer(last[1].layout))
        last++;
    struct plugin_span span = span_of(view, headers->bytes, (uint32_t)(last->bytes - headers->bytes) + last->size);
    return proto_tree_add_subtree(tree, span.tvb, span.start, span.length, outer_subtree, NULL, "Outer headers");
}

static void add_payload(proto_tree *tree, const struct view *view, const struct ibs_dissection *packet)
{
    uint32_t size;
    const uint8_t *payload = ibs_dissection_mad(packet, &size) ? NULL : ibs_dissection_payload(packet, &size);
    if (!payload)
        return;
    proto_item *item = add_over(tree, payload_id, span_of(view, payload, size));
    GString *text = plugin_scratch();
    ibs_append_count(text, packet->payload_length, "byte");
    proto_item_set_text(item, "Payload: %s", text->str);
    if (size < packet->payload_length)
        proto_item_append_text(item, ", %u captured", size);
}

static proto_item *add_analysis(proto_tree *tree, const struct view *view, const struct ibs_packet *packet,
                                const struct plugin_hindsight *hindsight)
{
    struct ibs_header verdict = ibs_verdict_header(&packet->verdict);
    struct ibs_item header = ibs_header_item(&verdict, IBS_SHOW_SECRETS);
    struct names names = own_name(verdict.layout);
    proto_item *item = add_header(tree, view, &names, &header);
    proto_item_set_generated(item);
    tree = proto_item_add_subtree(item, names.layouts[0]->subtree);
    plugin_conversations_add_fields(tree, view->frame.tvb, packet);
    if (hindsight->reply) {
        int id = ibs_dissection_mad(&packet->dissection, &(uint32_t){0}) ? response_in_id : acknowledged_in_id;
        proto_item_set_generated(proto_tree_add_uint(tree, id, view->frame.tvb, 0, 0, hindsight->reply));
    }
    return item;
}

static void add_headers(proto_tree *tree, const struct view *view, const struct ibs_packet *packet)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_headers(packet, headers) - 1; /* the last is the analysis */
    proto_tree *outer = NULL;
    const uint8_t *payload = packet->dissection.bytes + packet->dissection.payload;
    bool payload_due = packet->dissection.content == IBS_CONTENT_RDMA;
    for (const struct ibs_header *header = headers; header < headers + count; header++) {
        if (payload_due && !header->mad && header->bytes >= payload) {
            add_payload(tree, view, &packet->dissection);
            payload_due = false;
        }
        if (!outer && is_outer(header->layout))
            outer = add_outer_subtree(tree, view, header);
        struct names names = own_name(header->layout);
        struct ibs_item item = ibs_header_item(header, IBS_SHOW_SECRETS);
        if (item.shape == IBS_SHAPE_LIST)
            add_table(tree, view, &item);
        else
            add_header(is_outer(header->layout) ? outer : tree, view, &names, &item);
    }
    if (payload_due)
        add_payload(tree, view, &packet->dissection);
}

static struct view view_of(tvbuff_t *tvb, packet_info *pinfo, const struct ibs_packet *packet)
{
    uint32_t size = tvb_captured_length(tvb);
    struct view view = {.frame = {tvb, packet->frame.bytes + packet->frame.captured - size, size}};
    size = packet->verdict.reassembled_size;
    if (packet->verdict.reassembled) {
        const uint8_t *bytes = packet->verdict.reassembled;
        view.reassembled = (struct source){tvb_new_child_real_data(tvb, bytes, size, (int)size), bytes, size};
        add_new_data_source(pinfo, view.reassembled.tvb, "Reassembled MAD");
    }
    return view;
}

proto_item *plugin_tree_show(proto_tree *tree, tvbuff_t *tvb, packet_info *pinfo, const struct ibs_packet *packet,
                             const struct plugin_hindsight *hindsight)
{
    /* Filters on any expert item need a place for it, even where none of our fields is asked for. */
    proto_item *root = proto_tree_add_item(tree, protocol_id, tvb, 0, -1, ENC_NA);
    if (!proto_field_is_referenced(tree, protocol_id))
        return root;
    if (plugin_tree_is_read(tree) || PLUGIN_IS_PRINTED(protocol_id)) {
        GString *text = plugin_scratch();
        ibs_append_summary(text, packet, NULL);
        proto_item_set_text(root, PLUGIN_NAME ": %s", text->str);
    }
    struct view view = view_of(tvb, pinfo, packet);
    view.ends = plugin_ends_of(packet, hindsight);
    tree = proto_item_add_subtree(root, root_subtree);
    plugin_names_add_ends(tree, &view.ends);
    add_headers(tree, &view, packet);
    uint32_t length;
    if (ibs_packet_payload_length(packet, &length))
        proto_item_set_generated(proto_tree_add_uint(tree, payload_length_id, tvb, 0, 0, length));
    return add_analysis(tree, &view, packet, hindsight);
}
