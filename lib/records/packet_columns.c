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

static void append_view(struct cell *cell, const struct ibs_field *field, const struct ibs_header *header,
                        enum ibs_view view)
{
    struct ibs_value value;
    if (!ibs_field_read(field, header, &value))
        return;
    if (cell->needs_comma)
        ibs_append_char(cell->text, ',');
    cell->needs_comma = true;
    if (view == IBS_VIEW_VALUE) {
        ibs_append_plain_value(cell->text, field, &value);
    } else if (view == IBS_VIEW_FLAGS) {
        ibs_append_flags(cell->text, ibs_field_names(field, header), value.number, "|");
    } else {
        const char *label = ibs_name_of(ibs_field_names(field, header), value.number);
        ibs_append(cell->text, label ? label : "");
    }
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the layouts nest, whatever the input. */
static void follow(struct cell *cell, const struct ibs_header *header, const char *path)
{
    size_t length = strcspn(path, ".");
    enum ibs_view view = IBS_VIEW_VALUE;
    const struct ibs_field *field = ibs_catalog_field(header->layout, path, length, &view);
    if (!field || ibs_field_is_nested(field) != (path[length] == '.'))
        return;
    if (!ibs_field_is_nested(field)) {
        append_view(cell, field, header, view);
        return;
    }
    struct ibs_header inner;
    for (uint32_t i = 0; ibs_field_inner(field, header, i, &inner); i++)
        follow(cell, &inner, path + length + 1);
}

static void search(struct cell *cell, const struct ibs_header *header, const char *name)
{
    const char *path = below(name, header->layout->name);
    if (path) {
        follow(cell, header, path);
        return;
    }
    for (size_t i = 0; i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_header inner;
        for (uint32_t j = 0; ibs_field_is_nested(field) && ibs_field_inner(field, header, j, &inner); j++)
            search(cell, &inner, name);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void search_table(struct cell *cell, const struct ibs_header *table, const char *name)
{
    const char *path = below(name, IBS_RECORDS);
    struct ibs_header record;
    for (uint32_t i = 0; ibs_header_record(table, i, &record); i++) {
        if (path)
            follow(cell, &record, path);
        else
            search(cell, &record, name);
    }
}

void ibs_append_columns(GString *text, const struct ibs_packet *packet, const char *file, char *const *names)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_headers(packet, headers);
    for (; *names; names++) {
        struct cell cell = {.text = text};
        if (strcmp(*names, "frame") == 0)
            ibs_append_decimal(text, ibs_frame_number(packet->id));
        else if (strcmp(*names, "time") == 0)
            ibs_append_time(text, packet->frame.time_ns, packet->frame.time_digits);
        else if (strcmp(*names, "file") == 0)
            ibs_append_escaped(text, file, strlen(file));
        else
            for (size_t i = 0; i < count; i++)
                (headers[i].stride ? search_table : search)(&cell, &headers[i], *names);
        ibs_append_char(text, names[1] ? '\t' : '\n');
    }
}
