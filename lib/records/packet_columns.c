/* Finds every occurrence of a dotted name in a packet's headers. */
#include "lib/records/packet_columns.h"

#include "lib/records/catalog.h"
#include "lib/records/value.h"

struct cell {
    GString *text;
    bool needs_comma;
};

bool ibs_check_column(const char *name, struct ibs_error *error)
{
    enum ibs_entry entry = ibs_catalog_entry(name);
    if (entry == IBS_ENTRY_PARENT)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "'%s' holds several fields: name one of those that 'ibscope fields' lists", name);
    return entry == IBS_ENTRY_VALUE || ibs_catalog_reject(name, error);
}

/* What follows "PARENT." in the name, or NULL. */
static const char *below(const char *name, const char *parent)
{
    size_t length = strlen(parent);
    return strncmp(name, parent, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static void append_view(struct cell *cell, const struct ibs_item *item, enum ibs_view view)
{
    if (cell->needs_comma)
        ibs_append_char(cell->text, ',');
    cell->needs_comma = true;
    if (view == IBS_VIEW_VALUE)
        ibs_append_plain_value(cell->text, item->field, &item->value);
    else if (view == IBS_VIEW_FLAGS)
        ibs_append_flags(cell->text, item, "|");
    else if (ibs_item_label(item))
        ibs_append(cell->text, ibs_item_label(item));
}

static void follow(struct cell *cell, const struct ibs_item *outer, const char *path)
{
    struct ibs_item item;
    if (outer->shape == IBS_SHAPE_LIST) {
        for (item = ibs_items_in(outer); ibs_next_item(&item);)
            follow(cell, &item, path);
        return;
    }
    size_t length = strcspn(path, ".");
    uint32_t place;
    enum ibs_view view;
    if (!ibs_catalog_place(outer->header.layout, path, length, &place, &view) || !ibs_item_at(outer, place, &item))
        return;
    if (item.shape == IBS_SHAPE_VALUE && !path[length])
        append_view(cell, &item, view);
    else if (item.shape != IBS_SHAPE_VALUE && path[length])
        follow(cell, &item, path + length + 1);
}

/* A header goes by its layout's name wherever it lies. */
static void search(struct cell *cell, const struct ibs_item *outer, const char *name)
{
    const char *path = NULL;
    if (outer->shape == IBS_SHAPE_HEADER)
        path = below(name, outer->header.layout->name);
    else if (!outer->field)
        path = below(name, outer->key);
    if (path)
        follow(cell, outer, path);
    else if (outer->header.mad) /* nothing else nests */
        for (struct ibs_item item = ibs_items_in(outer); ibs_next_nested_item(&item);)
            search(cell, &item, name);
}

void ibs_append_columns(GString *text, const struct ibs_packet *packet, const char *file, char *const *names)
{
    struct ibs_item headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_items(packet, IBS_SHOW_SECRETS, headers);
    uint32_t length;
    for (; *names; names++) {
        struct cell cell = {.text = text};
        if (strcmp(*names, "frame") == 0)
            ibs_append_decimal(text, ibs_frame_number(packet->id));
        else if (strcmp(*names, "time") == 0)
            ibs_append_time(text, packet->frame.time_ns, packet->frame.time_digits);
        else if (strcmp(*names, "file") == 0)
            ibs_append_escaped(text, file, strlen(file));
        else if (strcmp(*names, ibs_payload_length_field.name) == 0 && ibs_packet_payload_length(packet, &length))
            ibs_append_decimal(text, length);
        else
            for (size_t i = 0; i < count; i++)
                search(&cell, &headers[i], *names);
        ibs_append_char(text, names[1] ? '\t' : '\n');
    }
}
