/* Walks the field tables into JSON. */
#include "lib/records/packet_json.h"

#include "lib/records/catalog.h"
#include "lib/records/value.h"

static void write_flags(struct ibs_json *json, const struct ibs_field *field, const struct ibs_header *header,
                        uint64_t word)
{
    ibs_json_suffixed_key(json, field->name, "_flags");
    ibs_json_begin_array(json, NULL);
    for (const struct ibs_name *flag = ibs_next_flag(ibs_field_names(field, header), word); flag;
         flag = ibs_next_flag(flag + 1, word))
        ibs_json_string(json, NULL, flag->name);
    ibs_json_end_array(json);
}

static void write_path(struct ibs_json *json, const char *key, const struct ibs_value *value)
{
    ibs_json_begin_array(json, key);
    for (uint32_t i = 0; i < value->size; i++)
        ibs_json_number(json, NULL, value->bytes[i]);
    ibs_json_end_array(json);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the layouts nest, whatever the input. */
static void write_nested(struct ibs_json *json, const struct ibs_field *field, const struct ibs_header *header)
{
    struct ibs_header inner;
    if (field->kind == IBS_KIND_GROUP) {
        if (ibs_field_inner(field, header, 0, &inner))
            ibs_json_header(json, field->name, &inner);
        return;
    }
    ibs_json_begin_array(json, field->name);
    for (uint32_t i = 0; ibs_field_inner(field, header, i, &inner); i++)
        ibs_json_header(json, NULL, &inner);
    ibs_json_end_array(json);
}

static void write_field(struct ibs_json *json, const struct ibs_field *field, const struct ibs_header *header,
                        const struct ibs_value *value)
{
    switch (field->kind) {
    case IBS_KIND_NUMBER:
    case IBS_KIND_HEX:
    case IBS_KIND_BIT:
    case IBS_KIND_COUNTER:
    case IBS_KIND_ENUM:
    case IBS_KIND_FLAGS:
        ibs_json_number(json, field->name, value->number);
        break;
    case IBS_KIND_DURATION:
        ibs_json_signed(json, field->name, (int64_t)value->number);
        break;
    case IBS_KIND_HEX64:
    case IBS_KIND_FLAGS64:
    case IBS_KIND_GID:
    case IBS_KIND_IPV4:
    case IBS_KIND_MAC:
    case IBS_KIND_BYTES:
        ibs_append_char(ibs_json_member(json, field->name), '"');
        ibs_append_plain_value(json->text, field, value);
        ibs_append_char(json->text, '"');
        break;
    case IBS_KIND_TEXT:
        ibs_json_string_len(json, field->name, value->bytes, value->size);
        break;
    case IBS_KIND_PATH:
        write_path(json, field->name, value);
        break;
    case IBS_KIND_GROUP:
    case IBS_KIND_LIST:
        write_nested(json, field, header);
        break;
    case IBS_KIND_MARK:
        ibs_json_bool(json, field->name, true);
        break;
    case IBS_KIND_FRAME:
        ibs_json_frame(json, field->name, value->number);
        break;
    }
    if (field->kind == IBS_KIND_ENUM) {
        ibs_json_suffixed_key(json, field->name, "_name");
        ibs_json_string(json, NULL, ibs_name_of(ibs_field_names(field, header), value->number));
    } else if (ibs_field_has_flags(field)) {
        write_flags(json, field, header, value->number);
    }
}

void ibs_json_header(struct ibs_json *json, const char *key, const struct ibs_header *header)
{
    if (header->stride) {
        struct ibs_header record;
        ibs_json_begin_array(json, key);
        for (uint32_t i = 0; ibs_header_record(header, i, &record); i++)
            ibs_json_header(json, NULL, &record);
        ibs_json_end_array(json);
        return;
    }
    ibs_json_begin_object(json, key);
    for (size_t i = 0; i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        if (!ibs_field_read(field, header, &value))
            continue;
        if (json->redact && field->traits & IBS_TRAIT_SECRET)
            ibs_json_string(json, field->name, IBS_REDACTED);
        else
            write_field(json, field, header, &value);
    }
    ibs_json_end_object(json);
}
/* NOLINTEND(misc-no-recursion) */

void ibs_json_packet_members(struct ibs_json *json, const struct ibs_packet *packet)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_headers(packet, headers);
    ibs_json_frame(json, "frame", packet->id);
    ibs_json_time(json, "time", packet->frame.time_ns, packet->frame.time_digits);
    for (size_t i = 0; i < count; i++)
        ibs_json_header(json, headers[i].stride ? IBS_RECORDS : headers[i].layout->name, &headers[i]);
}
