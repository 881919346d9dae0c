/* Reads the fields of a header, and the entries of a list, as items. */
#include "lib/records/walk.h"

const struct ibs_field ibs_payload_length_field = {
    .name = "payload_length", .kind = IBS_KIND_NUMBER, .label = "Payload bytes as sent, without padding"};

size_t ibs_packet_items(const struct ibs_packet *packet, enum ibs_secrets secrets,
                        struct ibs_item items[IBS_MAX_HEADERS])
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_headers(packet, headers);
    for (size_t i = 0; i < count; i++)
        items[i] = ibs_header_item(&headers[i], secrets);
    return count;
}

bool ibs_item_settle(struct ibs_item *item)
{
    static const char word[] = "redacted";
    static const struct ibs_field stand_in = {.name = word, .kind = IBS_KIND_TEXT, .traits = IBS_TRAIT_SECRET};
    if (item->field->traits & IBS_TRAIT_SECRET && item->secrets == IBS_REDACT_SECRETS) {
        item->field = &stand_in;
        item->value = (struct ibs_value){.bytes = (const uint8_t *)word, .size = sizeof word - 1};
    }
    if (!ibs_field_is_nested(item->field))
        return true;
    item->shape = item->field->kind == IBS_KIND_LIST ? IBS_SHAPE_LIST : IBS_SHAPE_HEADER;
    return ibs_field_open(item->field, &item->outer->header, &item->value, &item->header);
}

bool ibs_next_nested_item(struct ibs_item *item)
{
    const struct ibs_item *outer = item->outer;
    if (outer->shape == IBS_SHAPE_LIST)
        return ibs_next_item(item);
    const struct ibs_layout *layout = outer->header.layout;
    for (uint32_t place = item->next; place < layout->field_count; place++)
        if (ibs_field_is_nested(&layout->fields[place]) && ibs_item_at(outer, place, item) &&
            item->shape != IBS_SHAPE_VALUE)
            return true;
    return false;
}

bool ibs_item_at(const struct ibs_item *outer, uint32_t place, struct ibs_item *item)
{
    *item = ibs_items_in(outer);
    item->next = place + 1;
    if (outer->shape != IBS_SHAPE_LIST)
        return ibs_item_read(item, &outer->header.layout->fields[place]);
    item->shape = IBS_SHAPE_HEADER;
    item->key = NULL;
    item->field = outer->field;
    return ibs_header_record(&outer->header, place, &item->header);
}

const char *ibs_item_label(const struct ibs_item *item)
{
    return ibs_name_of(ibs_field_names(item->field, &item->outer->header), item->value.number);
}

const struct ibs_name *ibs_next_flag(const struct ibs_name *names, uint64_t word)
{
    for (; names && names->name; names++)
        if (names->value && (word & names->value) == names->value)
            return names;
    return NULL;
}

const struct ibs_name *ibs_item_flag(const struct ibs_item *item, const struct ibs_name *previous)
{
    const struct ibs_name *names = ibs_field_names(item->field, &item->outer->header);
    if (!(item->field->traits & IBS_TRAIT_FLAG_SET))
        return ibs_next_flag(previous ? previous + 1 : names, item->value.number);
    const uint32_t *words = (const void *)item->value.bytes;
    for (size_t bit = previous ? (size_t)(previous - names) + 1 : 0; names[bit].name; bit++)
        if (words[bit / 32] >> bit % 32 & 1)
            return &names[bit];
    return NULL;
}
