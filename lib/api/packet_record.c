/* Fills a record from a packet's field tables. */
#include "lib/api/filling.h"
#include "lib/records/value.h"

static void list_header(struct ibs_record *record, const struct ibs_header *header);

static bool holds_bytes(enum ibs_kind kind)
{
    return kind == IBS_KIND_GID || kind == IBS_KIND_IPV4 || kind == IBS_KIND_MAC || kind == IBS_KIND_TEXT ||
           kind == IBS_KIND_BYTES || kind == IBS_KIND_PATH;
}

static void list_entry(struct ibs_record *record, uint32_t index, const struct ibs_header *entry)
{
    ibs_record_enter_index(record, index);
    list_header(record, entry);
    ibs_record_leave(record);
}

static void list_nested(struct ibs_record *record, const struct ibs_field *field, const struct ibs_header *header)
{
    struct ibs_header inner;
    ibs_record_enter(record, field->name);
    if (field->kind == IBS_KIND_LIST)
        for (uint32_t i = 0; ibs_field_inner(field, header, i, &inner); i++)
            list_entry(record, i, &inner);
    else if (ibs_field_inner(field, header, 0, &inner))
        list_header(record, &inner);
    ibs_record_leave(record);
}

static void list_value(struct ibs_record *record, const struct ibs_field *field, const struct ibs_header *header,
                       struct ibs_value value)
{
    struct ibs_record_value *added = ibs_record_add(record, field->name, "");
    added->field = field;
    added->value = value;
    added->is_bytes = holds_bytes(field->kind);
    added->is_number = !added->is_bytes;
    if (field->kind == IBS_KIND_MARK) {
        added->value.number = 1;
    } else if (field->kind == IBS_KIND_ENUM) {
        const char *label = ibs_name_of(ibs_field_names(field, header), value.number);
        if (label)
            ibs_record_add(record, field->name, "_name")->text = label;
    } else if (ibs_field_has_flags(field)) {
        ibs_append_flags(g_string_truncate(record->scratch, 0), ibs_field_names(field, header), value.number, ",");
        ibs_record_add_text(record, field->name, "_flags", record->scratch->str);
    }
}

static void list_header(struct ibs_record *record, const struct ibs_header *header)
{
    if (header->stride) {
        struct ibs_header entry;
        for (uint32_t i = 0; ibs_header_record(header, i, &entry); i++)
            list_entry(record, i, &entry);
        return;
    }
    for (size_t i = 0; i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        if (!ibs_field_read(field, header, &value))
            continue;
        if (ibs_field_is_nested(field))
            list_nested(record, field, header);
        else if (field->kind == IBS_KIND_FRAME)
            ibs_record_add_frame(record, field->name, value.number);
        else
            list_value(record, field, header, value);
    }
}

static void list_frame(struct ibs_record *record)
{
    const struct ibs_packet *packet = record->packet;
    ibs_record_add_frame(record, "frame", packet->id);
    ibs_append_time(g_string_truncate(record->scratch, 0), packet->frame.time_ns, packet->frame.time_digits);
    ibs_record_add_text(record, "time", "", record->scratch->str);
    ibs_record_add_number(record, "time_ns", (uint64_t)packet->frame.time_ns);
    ibs_record_add(record, "content", "")->text = ibs_content_key(packet->dissection.content);

    struct ibs_value payload = {0};
    if (packet->dissection.content == IBS_CONTENT_RDMA)
        payload.bytes = ibs_dissection_payload(&packet->dissection, &payload.size);
    if (payload.bytes) {
        struct ibs_record_value *added = ibs_record_add(record, "payload", "");
        added->is_bytes = true;
        added->value = payload;
    }
}

void ibs_record_set_packet(struct ibs_record *record, const struct ibs_packet *packet)
{
    ibs_record_reset(record);
    record->packet = packet;
    record->header_count = ibs_packet_headers(packet, record->headers);
    memset(record->listed, 0, sizeof record->listed);
    record->frame_listed = false;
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
        const struct ibs_header *header = &record->headers[i];
        const char *key = header->stride ? "records" : header->layout->name;
        if (record->listed[i] || (name && !g_str_has_prefix(name, key)))
            continue;
        record->listed[i] = true;
        ibs_record_enter(record, key);
        list_header(record, header);
        g_string_truncate(record->prefix, 0);
    }
}
