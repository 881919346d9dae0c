/* Fills a record from a result's columns, or from a packet's items. */
#include "lib/api/filling.h"

#include "lib/records/value.h"

/* An entry of a list, which has no key, is named by its place. */
static void extend_prefix(struct ibs_record *record, const char *key)
{
    if (key)
        ibs_append(record->prefix, key);
    else
        ibs_append_decimal(record->prefix, record->levels[record->depth - 1].entries++);
}

static void enter(void *context, const char *key, G_GNUC_UNUSED bool is_list)
{
    struct ibs_record *record = context;
    g_assert(record->depth < IBS_RECORD_DEPTH);
    record->levels[record->depth].outer_length = record->prefix->len;
    record->levels[record->depth].entries = 0;
    extend_prefix(record, key);
    ibs_append_char(record->prefix, '.');
    record->depth++;
}

static void leave(void *context, G_GNUC_UNUSED bool is_list)
{
    struct ibs_record *record = context;
    g_string_truncate(record->prefix, record->levels[--record->depth].outer_length);
}

static void add(struct ibs_record *record, const char *key, const char *suffix, struct ibs_record_value value)
{
    size_t length = record->prefix->len;
    extend_prefix(record, key);
    ibs_append(record->prefix, suffix);
    value.name = g_string_chunk_insert(record->strings, record->prefix->str);
    g_string_truncate(record->prefix, length);
    g_array_append_val(record->values, value);
    g_hash_table_insert(record->indexes, (char *)value.name, GUINT_TO_POINTER(record->values->len));
}

static void add_number(struct ibs_record *record, const char *key, uint64_t number, const char *text)
{
    add(record, key, "", (struct ibs_record_value){.text = text, .value.number = number, .is_number = true});
}

static void add_text(struct ibs_record *record, const char *key, const char *suffix, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    ibs_append_escaped(escaped, text, strlen(text));
    add(record, key, suffix, (struct ibs_record_value){.text = g_string_chunk_insert(record->strings, escaped->str)});
}

/* The frame's number, and its file under "file" or "KEY_file". Nothing for no frame. */
static void add_frame(struct ibs_record *record, const char *key, ibs_frame_id frame)
{
    if (!frame)
        return;
    bool own = strcmp(key, "frame") == 0;
    add_number(record, key, ibs_frame_number(frame), NULL);
    add_text(record, own ? "file" : key, own ? "" : "_file", record->paths[ibs_frame_file(frame)]);
}

static void add_field(struct ibs_record *record, const struct ibs_item *item)
{
    enum ibs_kind kind = item->field->kind;
    bool is_bytes = kind >= IBS_KIND_GID && kind <= IBS_KIND_PATH;
    add(record, item->key, "",
        (struct ibs_record_value){
            .field = item->field, .value = item->value, .is_number = !is_bytes, .is_bytes = is_bytes});
    if (kind == IBS_KIND_ENUM && ibs_item_label(item)) {
        add(record, item->key, "_name", (struct ibs_record_value){.text = ibs_item_label(item)});
    } else if (ibs_field_has_flags(item->field)) {
        ibs_append_flags(g_string_truncate(record->scratch, 0), item, ",");
        add_text(record, item->key, "_flags", record->scratch->str);
    }
}

static void add_fields(void *record, const struct ibs_item *outer)
{
    enter(record, outer->key, false);
    for (struct ibs_item item = ibs_items_in(outer); ibs_next_item(&item);) {
        if (item.shape != IBS_SHAPE_VALUE)
            add_fields(record, &item);
        else if (item.field->kind == IBS_KIND_FRAME)
            add_frame(record, item.key, item.value.number);
        else
            add_field(record, &item);
    }
    leave(record, false);
}

static void add_cell(void *context, const char *key, enum ibs_unit unit, const struct ibs_cell *cell)
{
    struct ibs_record *record = context;
    if (!cell)
        return;
    if (unit <= IBS_UNIT_IDENTIFIER)
        add_number(record, key, cell->number, NULL);
    else if (unit == IBS_UNIT_REAL)
        add(record, key, "", (struct ibs_record_value){.real = cell->real, .is_real = true});
    else if (unit == IBS_UNIT_BOOLEAN)
        add_number(record, key, cell->number != 0, cell->number ? "true" : "false");
    else if (unit == IBS_UNIT_FRAME)
        add_frame(record, key, cell->number);
    else if (unit == IBS_UNIT_HEX64)
        add_number(record, key, cell->number, g_string_chunk_insert(record->strings, cell->text->str));
    else
        add_text(record, key, "", cell->text->str);
}

void ibs_record_set(struct ibs_record *record, const struct ibs_schema *schema, const void *result)
{
    static const struct ibs_visitor filler = {enter, leave, add_cell, add_fields};
    ibs_record_reset(record);
    ibs_visit_record(schema, result, &filler, record);
}

void ibs_record_set_packet(struct ibs_record *record, const struct ibs_packet *packet, enum ibs_secrets secrets)
{
    ibs_record_reset(record);
    record->packet = packet;
    record->header_count = ibs_packet_items(packet, secrets, record->headers);
    memset(record->listed, 0, sizeof record->listed);
    record->frame_listed = false;
}

static void list_frame(struct ibs_record *record)
{
    const struct ibs_packet *packet = record->packet;
    add_frame(record, "frame", packet->id);
    ibs_append_time(g_string_truncate(record->scratch, 0), packet->frame.time_ns, packet->frame.time_digits);
    add_text(record, "time", "", record->scratch->str);
    add_number(record, "time_ns", (uint64_t)packet->frame.time_ns, NULL);
    add(record, "content", "", (struct ibs_record_value){.text = ibs_content_key(packet->dissection.content)});
    uint32_t length;
    if (ibs_packet_payload_length(packet, &length))
        add_number(record, ibs_payload_length_field.name, length, NULL);

    /* A MAD's bytes hold its keys. */
    struct ibs_value payload = {0};
    if (record->headers[0].secrets == IBS_SHOW_SECRETS || !ibs_dissection_mad(&packet->dissection, &payload.size))
        payload.bytes = ibs_dissection_payload(&packet->dissection, &payload.size);
    if (payload.bytes)
        add(record, "payload", "", (struct ibs_record_value){.value = payload, .is_bytes = true});
}

void ibs_record_list_packet(struct ibs_record *record, const char *name)
{
    if (!record->packet)
        return;
    if (!record->frame_listed && (!name || !strchr(name, '.'))) {
        record->frame_listed = true;
        list_frame(record);
    }
    for (size_t i = 0; i < record->header_count; i++) {
        if (!record->listed[i] && (!name || g_str_has_prefix(name, record->headers[i].key))) {
            record->listed[i] = true;
            add_fields(record, &record->headers[i]);
        }
    }
}
