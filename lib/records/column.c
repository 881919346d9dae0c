/* Reads records through their columns. */
#include "lib/records/column.h"

#include <math.h>

const struct ibs_column ibs_text_entries[] = {{"", .unit = IBS_UNIT_TEXT}, {0}};

bool ibs_read_pointer(const void *member, struct ibs_cell *cell)
{
    cell->pointer = *(const void *const *)member;
    return cell->pointer != NULL;
}

bool ibs_cell_set_text(struct ibs_cell *cell, const char *text)
{
    if (text)
        ibs_append(cell->text, text);
    return text != NULL;
}

bool ibs_cell_set_signed(struct ibs_cell *cell, int64_t number)
{
    cell->number = (uint64_t)number;
    return number >= 0;
}

bool ibs_cell_set_bit_rate(struct ibs_cell *cell, uint64_t bytes, int64_t duration_ns)
{
    if (duration_ns <= 0)
        return false;
    cell->number = (uint64_t)fmin((double)bytes * 8e9 / (double)duration_ns + 0.5, 1e19);
    return true;
}

static bool read_pointers(const GPtrArray *array, struct ibs_cell *cell)
{
    return array && cell->index < array->len && ibs_read_pointer(&array->pdata[cell->index], cell);
}

static bool read_elements(GArray *array, struct ibs_cell *cell)
{
    if (cell->index >= array->len)
        return false;
    cell->pointer = array->data + cell->index * g_array_get_element_size(array);
    return true;
}

static bool read_stored(const struct ibs_column *column, const void *member, struct ibs_cell *cell)
{
    switch (column->storage) {
    case IBS_STORED_U8:
        return ibs_cell_set_signed(cell, *(const uint8_t *)member);
    case IBS_STORED_U16:
        return ibs_cell_set_signed(cell, *(const uint16_t *)member);
    case IBS_STORED_U32:
        return ibs_cell_set_signed(cell, *(const uint32_t *)member);
    case IBS_STORED_I32:
        return ibs_cell_set_signed(cell, *(const int32_t *)member);
    case IBS_STORED_I64: /* a time may lie before 1970 */
        return ibs_cell_set_signed(cell, *(const int64_t *)member) || column->unit == IBS_UNIT_TIME;
    case IBS_STORED_U64:
        cell->number = *(const uint64_t *)member;
        return true;
    case IBS_STORED_STRING:
        return ibs_cell_set_text(cell, *(const char *const *)member);
    case IBS_STORED_POINTERS:
        return read_pointers(*(GPtrArray *const *)member, cell);
    case IBS_STORED_ELEMENTS:
        return read_elements(*(GArray *const *)member, cell);
    default:
        return column->unit != IBS_UNIT_TEXT || ibs_cell_set_text(cell, member);
    }
}

static bool read_column(const struct ibs_schema *schema, const struct ibs_column *column, const void *record,
                        struct ibs_cell *cell)
{
    const void *member = (const char *)record + column->offset;
    if (column->traits & schema->unknown)
        return false;
    cell->pointer = member;
    cell->context = schema->context;
    if (column->unit == IBS_UNIT_TEXT)
        ibs_text_commit(cell->text, cell->text->str);
    bool known = column->read ? column->read(member, cell) : read_stored(column, member, cell);
    return known && !(column->traits & IBS_COLUMN_NONZERO && cell->number == 0);
}

const char *ibs_cell_text(const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell)
{
    if (unit == IBS_UNIT_TIME)
        ibs_append_time(g_string_truncate(cell->text, 0), (int64_t)cell->number, schema->time_digits);
    else if (unit == IBS_UNIT_HEX64)
        ibs_append_hex(g_string_truncate(cell->text, 0), cell->number, 16);
    else if (unit == IBS_UNIT_ADDRESS)
        ibs_append_address(g_string_truncate(cell->text, 0), cell->pointer);
    return cell->text->str;
}

struct visit {
    const struct ibs_schema *schema;
    const struct ibs_visitor *visitor;
    void *context;
    struct ibs_cell cell;
};

static void visit_column(struct visit *visit, const struct ibs_column *column, const char *key, const void *record);

/* Only a key of "" makes the members join the outer record: NULL is that of a list's entry. */
static void visit_group(struct visit *visit, const struct ibs_column *members, const char *key, const void *record)
{
    bool joins = key && !*key;
    if (!joins)
        visit->visitor->enter(visit->context, key, false);
    for (; members->key; members++)
        if (!(members->traits & visit->schema->omitted))
            visit_column(visit, members, members->key, record);
    if (!joins)
        visit->visitor->leave(visit->context, false);
}

static bool read_entry(struct visit *visit, const struct ibs_column *column, const void *record, size_t index)
{
    visit->cell.index = index;
    visit->cell.key = NULL;
    return read_column(visit->schema, column, record, &visit->cell);
}

static void visit_entries(struct visit *visit, const struct ibs_column *column, const void *record)
{
    if (column->traits & IBS_COLUMN_OPTIONAL && !read_entry(visit, column, record, 0))
        return;
    if (*column->key)
        visit->visitor->enter(visit->context, column->key, column->unit == IBS_UNIT_LIST);
    bool plain = !*column->members[0].key && !column->members[1].key;
    for (size_t i = 0; read_entry(visit, column, record, i); i++)
        (plain ? visit_column : visit_group)(visit, column->members, visit->cell.key, visit->cell.pointer);
    if (*column->key)
        visit->visitor->leave(visit->context, column->unit == IBS_UNIT_LIST);
}

static void visit_column(struct visit *visit, const struct ibs_column *column, const char *key, const void *record)
{
    struct ibs_cell *cell = &visit->cell;
    bool optional = column->traits & IBS_COLUMN_OPTIONAL || (key && !*key);
    if (column->unit == IBS_UNIT_LIST || column->unit == IBS_UNIT_MAP) {
        size_t outer_index = cell->index;
        visit_entries(visit, column, record);
        cell->index = outer_index;
    } else if (!read_column(visit->schema, column, record, cell)) {
        if (!optional)
            visit->visitor->value(visit->context, key, column->unit, NULL);
    } else if ((column->traits & IBS_COLUMN_SPARSE && cell->number == 0) ||
               (optional && column->unit == IBS_UNIT_TEXT && cell->text->len == 0)) {
        return;
    } else if (column->unit == IBS_UNIT_GROUP) {
        visit_group(visit, column->members, key, cell->pointer);
    } else if (column->unit == IBS_UNIT_HEADER) {
        struct ibs_item header = ibs_header_item(&cell->header, visit->schema->secrets);
        header.key = key;
        visit->visitor->fields(visit->context, &header);
    } else {
        ibs_cell_text(visit->schema, column->unit, cell);
        visit->visitor->value(visit->context, key, column->unit, cell);
    }
}

void ibs_visit_record(const struct ibs_schema *schema, const void *record, const struct ibs_visitor *visitor,
                      void *context)
{
    g_autoptr(GString) text = g_string_sized_new(64);
    visit_group(&(struct visit){schema, visitor, context, {.text = text}}, schema->columns, "", record);
}

static void add_leaves(GArray *leaves, const struct ibs_schema *schema, const struct ibs_column *column,
                       const struct ibs_leaf *parent)
{
    g_assert(parent->depth < IBS_LEAF_DEPTH);
    for (; column->key; column++) {
        if (column->traits & schema->omitted || column->unit > IBS_UNIT_GROUP)
            continue;
        struct ibs_leaf leaf = *parent;
        g_strlcat(leaf.name, *leaf.name && *column->key ? "." : "", sizeof leaf.name);
        g_strlcat(leaf.name, column->key, sizeof leaf.name);
        leaf.unit = column->unit;
        leaf.path[leaf.depth++] = column;
        if (column->unit == IBS_UNIT_GROUP)
            add_leaves(leaves, schema, column->members, &leaf);
        else
            g_array_append_val(leaves, leaf);
    }
}

GArray *ibs_schema_leaves(const struct ibs_schema *schema)
{
    GArray *leaves = g_array_new(FALSE, FALSE, sizeof(struct ibs_leaf));
    add_leaves(leaves, schema, schema->columns, &(struct ibs_leaf){0});
    return leaves;
}

bool ibs_leaf_read(const struct ibs_schema *schema, const struct ibs_leaf *leaf, const void *record,
                   struct ibs_cell *cell)
{
    cell->pointer = record;
    for (size_t i = 0; i < leaf->depth; i++)
        if (!read_column(schema, leaf->path[i], cell->pointer, cell))
            return false;
    return true;
}
