#include "dissectors/field.h"

#include <string.h>

const struct ibs_name *ibs_field_names(const struct ibs_field *field, const struct ibs_header *header)
{
    return field->names_in ? field->names_in(header) : field->names;
}

bool ibs_field_open(const struct ibs_field *field, const struct ibs_header *header, const struct ibs_value *value,
                    struct ibs_header *inner)
{
    *inner = (struct ibs_header){.layout = field->layout,
                                 .bytes = value->bytes,
                                 .size = value->size,
                                 .block = header->block,
                                 .mad = header->mad};
    if (field->choose)
        field->choose(header, inner);
    if (field->kind == IBS_KIND_GROUP)
        return inner->layout != NULL;
    inner->stride = inner->layout ? inner->layout->size : UINT32_MAX;
    return true;
}

bool ibs_header_record(const struct ibs_header *table, uint32_t index, struct ibs_header *record)
{
    if (index >= table->size / table->stride)
        return false;
    *record = *table;
    record->bytes += (size_t)index * table->stride;
    record->size = table->stride;
    record->index = index;
    record->stride = 0;
    return true;
}

const struct ibs_field *ibs_layout_field(const struct ibs_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->field_count; i++)
        if (strcmp(layout->fields[i].name, name) == 0)
            return &layout->fields[i];
    return NULL;
}

const char *ibs_name_of(const struct ibs_name *names, uint64_t value)
{
    for (; names && names->name; names++)
        if (names->value == value)
            return names->name;
    return NULL;
}
