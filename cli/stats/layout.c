/* Measures a table, chooses its columns and prints it. */
#include "cli/stats/layout.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"

enum {
    GAP = 2,
    NEEDED_RANK = 1, /* addresses move to captions rather than crowd out columns of this rank */
    LONGEST_EXACT_COUNT = 9999999,
};

struct slot {
    struct cli_field field;
    size_t width;
    bool has_content, visible, below;
};

struct cli_layout {
    struct slot *slots, *end;
    size_t room;
    bool captioned;
    GString *value, *scratch, *caption;
};

static bool same_leaf(const struct ibs_leaf *a, const struct ibs_leaf *b)
{
    return a->depth == b->depth && memcmp(a->path, b->path, a->depth * sizeof *a->path) == 0;
}

/* Makes the leaf's slot, or a new one, a column that never goes. */
static void pin(GArray *slots, const struct ibs_leaf *leaf)
{
    guint index = 0;
    while (index < slots->len && !same_leaf(&g_array_index(slots, struct slot, index).field.leaf, leaf))
        index++;
    if (index == slots->len)
        g_array_append_vals(slots, &(struct slot){.field = {{.heading = leaf->name}, *leaf}}, 1);
    struct cli_shown *shown = &g_array_index(slots, struct slot, index).field.shown;
    shown->rank = 0;
    shown->traits |= CLI_SHOWN_ALWAYS;
}

struct cli_layout *cli_layout_new(const struct cli_table *table, size_t width, const struct ibs_leaf *pinned)
{
    struct cli_layout *layout = g_new(struct cli_layout, 1);
    *layout = (struct cli_layout){.room = width ? width : SIZE_MAX,
                                  .value = g_string_new(NULL),
                                  .scratch = g_string_new(NULL),
                                  .caption = g_string_new(NULL)};
    g_autoptr(GArray) fields = cli_view_fields(&table->schema, table->view);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
    for (guint i = 0; i < fields->len; i++)
        g_array_append_vals(slots, &(struct slot){.field = g_array_index(fields, struct cli_field, i)}, 1);
    if (pinned)
        pin(slots, pinned);
    size_t count = 0;
    layout->slots = g_array_steal(slots, &count);
    layout->end = layout->slots + count;
    for (struct slot *slot = layout->slots; slot < layout->end; slot++) {
        slot->width = strlen(slot->field.shown.heading);
        slot->has_content = slot->field.shown.traits & CLI_SHOWN_ALWAYS;
    }
    return layout;
}

void cli_layout_free(struct cli_layout *layout)
{
    g_free(layout->slots);
    g_string_free(layout->value, TRUE);
    g_string_free(layout->scratch, TRUE);
    g_string_free(layout->caption, TRUE);
    g_free(layout);
}

void cli_layout_reserve(struct cli_layout *layout)
{
    static const size_t usual[IBS_UNIT_GROUP] = {[IBS_UNIT_BYTES] = sizeof "1.23 MiB" - 1,
                                                 [IBS_UNIT_NANOSECONDS] = sizeof "1.23 ms" - 1,
                                                 [IBS_UNIT_BITS_PER_SECOND] = sizeof "1.23 Gb/s" - 1};
    for (struct slot *slot = layout->slots; slot < layout->end; slot++)
        slot->width = MAX(slot->width, usual[slot->field.leaf.unit]);
}

static void append_count(GString *text, uint64_t count)
{
    if (count <= LONGEST_EXACT_COUNT) {
        ibs_append_decimal(text, count);
        return;
    }
    const char *prefix = "MGTPE";
    double scaled = (double)count / 1e6;
    for (; scaled >= 999.5; prefix++)
        scaled /= 1000;
    g_string_append_printf(text, "%.3g%c", scaled, *prefix);
}

static void append_cell(GString *text, const struct cli_table *table, enum ibs_unit unit, struct ibs_cell *cell)
{
    switch (unit) {
    case IBS_UNIT_COUNT:
        append_count(text, cell->number);
        break;
    case IBS_UNIT_BYTES:
        ibs_append_byte_count(text, cell->number);
        break;
    case IBS_UNIT_NANOSECONDS:
        ibs_append_duration(text, (int64_t)MIN(cell->number, (uint64_t)INT64_MAX));
        break;
    case IBS_UNIT_OFFSET:
        ibs_append_duration(text, (int64_t)cell->number);
        break;
    case IBS_UNIT_BITS_PER_SECOND:
        ibs_append_bit_rate(text, (double)cell->number);
        break;
    case IBS_UNIT_IDENTIFIER:
        ibs_append_decimal(text, cell->number);
        break;
    case IBS_UNIT_REAL:
        g_string_append_printf(text, "%.*f", cell->real < 10 ? 2 : cell->real < 100, cell->real);
        break;
    case IBS_UNIT_FRAME:
        cli_append_frame_cell(text, cell->number, table->files);
        break;
    case IBS_UNIT_TIME:
        ibs_append_time_of_day(text, (int64_t)cell->number, table->schema.time_digits);
        break;
    default:
        ibs_append(text, ibs_cell_text(&table->schema, unit, cell));
    }
}

/* Leaves the text in `layout->value`. False where it says nothing: unknown, a quantity of 0, or no text. */
static bool format(struct cli_layout *layout, const struct cli_table *table, const struct slot *slot,
                   const void *record)
{
    struct ibs_cell cell = {.text = layout->scratch};
    enum ibs_unit unit = slot->field.leaf.unit;
    GString *value = g_string_truncate(layout->value, 0);
    if (!ibs_leaf_read(&table->schema, &slot->field.leaf, record, &cell)) {
        ibs_append_char(value, slot->field.shown.rank == 0 && unit == IBS_UNIT_IDENTIFIER ? '?' : '-');
        return false;
    }
    if (unit < IBS_UNIT_IDENTIFIER && cell.number == 0) {
        ibs_append_char(value, '0');
        return false;
    }
    if (slot->field.shown.traits & CLI_SHOWN_HEX)
        ibs_append_hex(value, cell.number, 1);
    else
        append_cell(value, table, unit, &cell);
    return value->len > 0;
}

static size_t value_width(const struct cli_layout *layout, const struct slot *slot)
{
    const GString *value = layout->value;
    bool ascii = slot->field.leaf.unit != IBS_UNIT_TEXT && slot->field.leaf.unit != IBS_UNIT_FRAME;
    return ascii ? value->len : cli_text_width(value->str, value->len);
}

static bool is_caption(const struct cli_layout *layout, const struct slot *slot)
{
    return layout->captioned && slot->field.shown.traits & CLI_SHOWN_CAPTION;
}

/* Shows columns in the order of their rank until one does not fit. Returns its rank, or UINT_MAX. */
static unsigned fill(struct cli_layout *layout)
{
    size_t used = layout->captioned ? GAP : 0;
    for (struct slot *slot = layout->slots; slot < layout->end; slot++)
        slot->visible = slot->below = false;
    for (;;) {
        struct slot *next = NULL;
        for (struct slot *slot = layout->slots; slot < layout->end; slot++)
            if (slot->has_content && !slot->visible && !slot->below && !is_caption(layout, slot) &&
                (!next || slot->field.shown.rank < next->field.shown.rank))
                next = slot;
        if (!next)
            return used > GAP && used - GAP > layout->room ? 0 : UINT_MAX;
        next->visible = next->field.shown.rank == 0 || used + next->width <= layout->room;
        if (next->visible)
            used += next->width + GAP;
        else if (next->field.shown.traits & CLI_SHOWN_BELOW)
            next->below = true;
        else
            return next->field.shown.rank;
    }
}

bool cli_layout_fit(struct cli_layout *layout, const struct cli_table *table)
{
    bool moved = false;
    for (size_t row = 0; row < table->count; row++) {
        const void *record = table->record(table->rows, row);
        for (struct slot *slot = layout->slots; slot < layout->end; slot++) {
            if (!format(layout, table, slot, record))
                continue;
            size_t width = value_width(layout, slot);
            moved |= !slot->has_content || (slot->visible && width > slot->width);
            slot->has_content = true;
            slot->width = MAX(slot->width, width);
        }
    }
    if (fill(layout) <= NEEDED_RANK && !layout->captioned) {
        for (struct slot *slot = layout->slots; slot < layout->end; slot++)
            layout->captioned |= slot->has_content && slot->field.shown.traits & CLI_SHOWN_CAPTION;
        moved |= layout->captioned;
        fill(layout);
    }
    return moved;
}

/* `owed` is the spaces that go before the next text, so that no line ends in any. */
static void place(const struct slot *slot, const char *value, size_t width, enum cli_style style, size_t *owed)
{
    GString *out = cli_output();
    bool left = slot->field.leaf.unit >= IBS_UNIT_TIME;
    size_t spare = slot->width - MIN(width, slot->width);
    *owed += left ? 0 : spare;
    if (*value) {
        ibs_append_padding(out, out->len, *owed);
        *owed = 0;
        if (style == CLI_PLAIN)
            ibs_append(out, value);
        else
            cli_append_styled(out, style, value);
    }
    *owed += GAP + (left ? spare : 0);
}

void cli_layout_heading(struct cli_layout *layout)
{
    size_t owed = layout->captioned ? GAP : 0;
    ibs_append(cli_output(), cli_style(CLI_CYAN));
    for (struct slot *slot = layout->slots; slot < layout->end; slot++)
        if (slot->visible)
            place(slot, slot->field.shown.heading, strlen(slot->field.shown.heading), CLI_PLAIN, &owed);
    ibs_append(cli_output(), cli_style(CLI_PLAIN));
    ibs_append_char(cli_output(), '\n');
    g_string_truncate(layout->caption, 0);
}

static void print_caption(struct cli_layout *layout, const struct cli_table *table, const void *record)
{
    g_autoptr(GString) caption = g_string_new(NULL);
    for (struct slot *slot = layout->slots; slot < layout->end; slot++) {
        if (is_caption(layout, slot) && format(layout, table, slot, record)) {
            ibs_append(caption, caption->len ? " > " : "");
            ibs_append(caption, layout->value->str);
        }
    }
    if (!g_string_equal(caption, layout->caption)) {
        g_string_assign(layout->caption, caption->str);
        cli_append_wrapped(cli_output(), "", caption->str, layout->room);
    }
}

static void print_below(struct cli_layout *layout, const struct cli_table *table, const void *record)
{
    for (struct slot *slot = layout->slots; slot < layout->end; slot++) {
        bool left_over = !slot->visible && slot->field.shown.traits & CLI_SHOWN_BELOW;
        if (left_over && format(layout, table, slot, record))
            cli_append_wrapped(cli_output(), "    ", layout->value->str, layout->room);
    }
}

void cli_layout_rows(struct cli_layout *layout, const struct cli_table *table)
{
    for (size_t row = 0; row < table->count && cli_output_drain(); row++) {
        const void *record = table->record(table->rows, row);
        size_t owed = layout->captioned ? GAP : 0;
        if (layout->captioned)
            print_caption(layout, table, record);
        for (struct slot *slot = layout->slots; slot < layout->end; slot++) {
            if (!slot->visible)
                continue;
            bool telling = format(layout, table, slot, record);
            enum cli_style style = slot->field.shown.traits & CLI_SHOWN_TROUBLE ? CLI_YELLOW : CLI_PLAIN;
            place(slot, layout->value->str, value_width(layout, slot), telling ? style : CLI_DIM, &owed);
        }
        ibs_append_char(cli_output(), '\n');
        print_below(layout, table, record);
    }
}

void cli_print_table(const struct cli_table *table, size_t width, const struct ibs_leaf *pinned)
{
    struct cli_layout *layout = cli_layout_new(table, width, pinned);
    cli_layout_fit(layout, table);
    cli_layout_heading(layout);
    cli_layout_rows(layout, table);
    cli_layout_free(layout);
}

void cli_print_title(const char *title, const char *remark, size_t width)
{
    GString *out = cli_output();
    g_autofree char *line = g_strconcat(title, remark && *remark ? ": " : NULL, remark, NULL);
    ibs_append_char(out, '\n');
    size_t start = out->len;
    cli_append_wrapped(out, "", line, width);
    g_string_insert(out, (gssize)(start + strlen(title)), cli_style(CLI_PLAIN));
    g_string_insert(out, (gssize)start, cli_style(CLI_BOLD));
}

void cli_print_omission(size_t rows)
{
    if (rows > 0)
        g_string_append_printf(cli_output(), "%sand %zu more; --top 0 shows all%s\n", cli_style(CLI_DIM), rows,
                               cli_style(CLI_PLAIN));
}
