/* Writes the items of a packet and the columns of a result. */
#include "lib/records/record_json.h"

#include "lib/records/value.h"

static void enter(void *json, const char *key, bool is_list)
{
    (is_list ? ibs_json_begin_array : ibs_json_begin_object)(json, key);
}

static void leave(void *json, bool is_list)
{
    (is_list ? ibs_json_end_array : ibs_json_end_object)(json);
}

static void write_labels(struct ibs_json *json, const struct ibs_item *item)
{
    if (item->field->kind == IBS_KIND_ENUM) {
        ibs_json_suffixed_key(json, item->key, "_name");
        ibs_json_string(json, NULL, ibs_item_label(item));
    } else if (ibs_field_has_flags(item->field)) {
        ibs_json_suffixed_key(json, item->key, "_flags");
        ibs_json_begin_array(json, NULL);
        for (const struct ibs_name *flag = NULL; (flag = ibs_item_flag(item, flag));)
            ibs_json_string(json, NULL, flag->name);
        ibs_json_end_array(json);
    }
}

IBS_INLINE void write_value(struct ibs_json *json, const struct ibs_item *item)
{
    const struct ibs_value *value = &item->value;
    switch (item->field->kind) {
    case IBS_KIND_NUMBER:
    case IBS_KIND_HEX:
    case IBS_KIND_BIT:
    case IBS_KIND_COUNTER:
        ibs_json_number(json, item->key, value->number);
        break;
    case IBS_KIND_ENUM:
    case IBS_KIND_FLAGS:
        ibs_json_number(json, item->key, value->number);
        write_labels(json, item);
        break;
    case IBS_KIND_DURATION:
        ibs_json_signed(json, item->key, (int64_t)value->number);
        break;
    case IBS_KIND_TEXT:
        ibs_json_string_len(json, item->key, value->bytes, value->size);
        break;
    case IBS_KIND_PATH:
        ibs_json_begin_array(json, item->key);
        ibs_append_plain_value(json->text, item->field, value);
        ibs_json_end_array(json);
        break;
    case IBS_KIND_MARK:
        ibs_json_bool(json, item->key, true);
        break;
    case IBS_KIND_FRAME:
        ibs_json_frame(json, item->key, value->number);
        break;
    default:
        ibs_append_char(ibs_json_member(json, item->key), '"');
        ibs_append_plain_value(json->text, item->field, value);
        ibs_append_char(json->text, '"');
        write_labels(json, item);
    }
}

static void write_fields(void *json, const struct ibs_item *outer)
{
    enter(json, outer->key, outer->shape == IBS_SHAPE_LIST);
    for (struct ibs_item item = ibs_items_in(outer); ibs_next_item(&item);) {
        if (item.shape == IBS_SHAPE_VALUE)
            write_value(json, &item);
        else
            write_fields(json, &item);
    }
    leave(json, outer->shape == IBS_SHAPE_LIST);
}

void ibs_json_packet_members(struct ibs_json *json, const struct ibs_packet *packet)
{
    struct ibs_item headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_items(packet, IBS_SHOW_SECRETS, headers);
    ibs_json_frame(json, "frame", packet->id);
    ibs_json_time(json, "time", packet->frame.time_ns, packet->frame.time_digits);
    uint32_t length;
    if (ibs_packet_payload_length(packet, &length))
        ibs_json_number(json, ibs_payload_length_field.name, length);
    for (size_t i = 0; i < count; i++)
        write_fields(json, &headers[i]);
}

void ibs_json_cell(struct ibs_json *json, const char *key, enum ibs_unit unit, const struct ibs_cell *cell)
{
    if (!cell)
        ibs_json_null(json, key);
    else if (unit == IBS_UNIT_OFFSET)
        ibs_json_signed(json, key, (int64_t)cell->number);
    else if (unit <= IBS_UNIT_IDENTIFIER)
        ibs_json_number(json, key, cell->number);
    else if (unit == IBS_UNIT_REAL)
        ibs_json_real(json, key, cell->real);
    else if (unit == IBS_UNIT_BOOLEAN)
        ibs_json_bool(json, key, cell->number);
    else if (unit == IBS_UNIT_FRAME)
        ibs_json_frame(json, key, cell->number);
    else
        ibs_json_string(json, key, cell->text->str);
}

static void write_cell(void *json, const char *key, enum ibs_unit unit, const struct ibs_cell *cell)
{
    ibs_json_cell(json, key, unit, cell);
}

void ibs_json_record_members(struct ibs_json *json, const struct ibs_schema *schema, const void *record)
{
    static const struct ibs_visitor writer = {enter, leave, write_cell, write_fields};
    ibs_visit_record(schema, record, &writer, json);
}

void ibs_json_record(struct ibs_json *json, const char *key, const struct ibs_schema *schema, const void *record)
{
    ibs_json_begin_object(json, key);
    ibs_json_record_members(json, schema, record);
    ibs_json_end_object(json);
}
