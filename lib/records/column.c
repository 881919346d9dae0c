/* Reads records through their columns. */
#include "lib/records/column.h"

#include <math.h>

bool ibs_read_u32(const void *member, struct ibs_cell *cell)
{
    cell->number = *(const uint32_t *)member;
    return true;
}

bool ibs_read_i32(const void *member, struct ibs_cell *cell)
{
    int64_t value = *(const int32_t *)member;
    return ibs_read_i64(&value, cell);
}

bool ibs_read_i64(const void *member, struct ibs_cell *cell)
{
    int64_t value = *(const int64_t *)member;
    cell->number = (uint64_t)value;
    return value >= 0;
}

bool ibs_read_frame(const void *member, struct ibs_cell *cell)
{
    cell->number = *(const ibs_frame_id *)member;
    return cell->number != 0;
}

bool ibs_read_string(const void *member, struct ibs_cell *cell)
{
    return ibs_cell_set_text(cell, *(const char *const *)member);
}

bool ibs_cell_set_text(struct ibs_cell *cell, const char *text)
{
    if (text)
        ibs_append(cell->text, text);
    return text != NULL;
}

bool ibs_cell_set_bit_rate(struct ibs_cell *cell, uint64_t bytes, int64_t duration_ns)
{
    if (duration_ns <= 0)
        return false;
    cell->number = (uint64_t)fmin((double)bytes * 8e9 / (double)duration_ns + 0.5, 1e19);
    return true;
}

static inline bool read_column(const struct ibs_schema *schema, const struct ibs_column *column, const void *record,
                               struct ibs_cell *cell)
{
    const void *member = (const char *)record + column->offset;
    if (column->traits & schema->unknown)
        return false;
    cell->pointer = member;
    if (column->unit == IBS_UNIT_TEXT)
        ibs_text_commit(cell->text, cell->text->str);
    if (column->read)
        return column->read(member, cell);
    if (column->unit < IBS_UNIT_ADDRESS)
        memcpy(&cell->number, member, sizeof cell->number);
    return true;
}

const char *ibs_cell_text(const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell)
{
    if (unit == IBS_UNIT_TIME)
        ibs_append_time(g_string_truncate(cell->text, 0), (int64_t)cell->number, schema->time_digits);
    else if (unit == IBS_UNIT_ADDRESS)
        ibs_append_address(g_string_truncate(cell->text, 0), cell->pointer);
    return cell->text->str;
}

static void visit(const struct ibs_schema *schema, const struct ibs_column *column, const void *record,
                  const struct ibs_statistics_visitor *visitor, struct ibs_cell *cell)
{
    for (; column->key; column++) {
        if (column->traits & schema->omitted)
            continue;
        if (!read_column(schema, column, record, cell)) {
            visitor->unknown(visitor->context, column->key);
        } else if (column->traits & IBS_COLUMN_SPARSE && cell->number == 0) {
            continue;
        } else if (column->unit <= IBS_UNIT_IDENTIFIER) {
            visitor->number(visitor->context, column->key, cell->number);
        } else if (column->unit == IBS_UNIT_REAL) {
            visitor->real(visitor->context, column->key, cell->real);
        } else if (column->unit == IBS_UNIT_FRAME) {
            visitor->frame(visitor->context, column->key, cell->number);
        } else if (column->unit == IBS_UNIT_GROUP) {
            visitor->begin_group(visitor->context, column->key);
            visit(schema, column->members, cell->pointer, visitor, cell);
            visitor->end_group(visitor->context);
        } else {
            visitor->text(visitor->context, column->key, ibs_cell_text(schema, column->unit, cell));
        }
    }
}

void ibs_visit_record(const struct ibs_schema *schema, const void *record, const struct ibs_statistics_visitor *visitor)
{
    g_autoptr(GString) text = g_string_sized_new(64);
    visit(schema, schema->columns, record, visitor, &(struct ibs_cell){.text = text});
}

static void add_leaves(GArray *leaves, const struct ibs_schema *schema, const struct ibs_column *column,
                       const struct ibs_leaf *parent)
{
    g_assert(parent->depth < IBS_LEAF_DEPTH);
    for (; column->key; column++) {
        if (column->traits & schema->omitted)
            continue;
        struct ibs_leaf leaf = *parent;
        g_strlcat(leaf.name, leaf.depth ? "." : "", sizeof leaf.name);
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
