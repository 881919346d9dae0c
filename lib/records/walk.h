/* The one walk over a packet's fields: a tree of items, which every output shows in its own way.
 *
 *     for (struct ibs_item item = ibs_items_in(&outer); ibs_next_item(&item);)
 *
 * Secrets are redacted here, and nowhere else. */
#ifndef IBS_RECORDS_WALK_H
#define IBS_RECORDS_WALK_H

#include "lib/events/packet.h"

/* The name of an SA table's list. */
#define IBS_RECORDS "records"

enum ibs_secrets {
    IBS_REDACT_SECRETS, /* a field with IBS_TRAIT_SECRET reads as a text field that holds "redacted" */
    IBS_SHOW_SECRETS
};

enum ibs_shape {
    IBS_SHAPE_VALUE,
    IBS_SHAPE_HEADER, /* its items are the fields that are present */
    IBS_SHAPE_LIST,   /* its items are headers */
};

struct ibs_item {
    enum ibs_shape shape;
    const char *key;               /* NULL for a list's entry, whose place is `header.index` */
    const struct ibs_field *field; /* an entry has its list's. NULL for a packet's own headers and an SA table's */
    struct ibs_value value;        /* of the field */
    struct ibs_header header;      /* unless it is a value: the header itself, or the list's entries as a table */
    const struct ibs_item *outer;
    enum ibs_secrets secrets;
    uint32_t next; /* 1 + its place among the fields or entries of `outer` */
};

/* One of a packet's headers, or its SA table. */
static inline struct ibs_item ibs_header_item(const struct ibs_header *header, enum ibs_secrets secrets)
{
    struct ibs_item item; /* not cleared first, which every header of every packet would pay for */
    item.shape = header->stride ? IBS_SHAPE_LIST : IBS_SHAPE_HEADER;
    item.key = header->stride ? IBS_RECORDS : header->layout->name;
    item.field = NULL;
    item.header = *header;
    item.outer = NULL;
    item.secrets = secrets;
    return item;
}

/* All of those, as ibs_packet_headers() has them. */
size_t ibs_packet_items(const struct ibs_packet *packet, enum ibs_secrets secrets,
                        struct ibs_item items[IBS_MAX_HEADERS]);

/* The one field that belongs to no header. */
extern const struct ibs_field ibs_payload_length_field;

/* False for a frame that is not RDMA, which lacks the field. */
static inline bool ibs_packet_payload_length(const struct ibs_packet *packet, uint32_t *length)
{
    *length = packet->dissection.payload_length;
    return packet->dissection.content == IBS_CONTENT_RDMA;
}

/* Stands before the first item of a header or a list, which must outlive it. */
static inline struct ibs_item ibs_items_in(const struct ibs_item *outer)
{
    struct ibs_item item;
    item.outer = outer;
    item.secrets = outer->secrets;
    item.next = 0;
    return item;
}

/* The item at one place: a field of a header's layout, or an entry of a list. False where it is absent. */
bool ibs_item_at(const struct ibs_item *outer, uint32_t place, struct ibs_item *item);

/* The walk's own two steps. The second, which few fields need, redacts a secret and opens a group or a list. */
bool ibs_item_settle(struct ibs_item *item);
IBS_INLINE bool ibs_item_read(struct ibs_item *item, const struct ibs_field *field)
{
    if (!ibs_field_read(field, &item->outer->header, &item->value))
        return false;
    item->shape = IBS_SHAPE_VALUE;
    item->key = field->name;
    item->field = field;
    return !(field->traits & IBS_TRAIT_SECRET || ibs_field_is_nested(field)) || ibs_item_settle(item);
}

IBS_INLINE bool ibs_next_item(struct ibs_item *item)
{
    if (item->outer->shape == IBS_SHAPE_LIST)
        return ibs_item_at(item->outer, item->next, item);
    const struct ibs_layout *layout = item->outer->header.layout;
    for (uint32_t place = item->next; place < layout->field_count; place++) {
        if (ibs_item_read(item, &layout->fields[place])) {
            item->next = place + 1;
            return true;
        }
    }
    return false;
}

/* The same, past all but headers and lists. */
bool ibs_next_nested_item(struct ibs_item *item);

static inline bool ibs_field_has_flags(const struct ibs_field *field)
{
    return field->kind == IBS_KIND_FLAGS || field->kind == IBS_KIND_FLAGS64;
}

/* The name of an ENUM's value, or NULL. */
const char *ibs_item_label(const struct ibs_item *item);
/* The flag that is set after `previous`, or with NULL the first. NULL past the last. */
const struct ibs_name *ibs_item_flag(const struct ibs_item *item, const struct ibs_name *previous);
/* The first of `names` whose bits are all set in a word that is no item, or NULL. */
const struct ibs_name *ibs_next_flag(const struct ibs_name *names, uint64_t word);

#endif
