/* The table of QPs: what each sent to one peer. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/rows.h"

enum {
    QPN_DIGITS = 6
};

/* A row's `user_data` holds the QP's id, its packets when the row was made, and in the rest what passed the filter. */
enum {
    ID,
    ALL_PACKETS,
    PACKETS = 6,
    PAYLOAD
};

static bool read_qpn(const void *member, struct ibs_cell *cell)
{
    int32_t qpn = *(const int32_t *)member;
    if (qpn == IBS_UNKNOWN)
        return ibs_cell_set_text(cell, "?");
    ibs_append_hex(cell->text, (uint32_t)qpn, QPN_DIGITS);
    return true;
}

IBS_TEXT_READER(read_transport, enum ibs_transport, ibs_transport_key(*it) ? ibs_transport_key(*it) : "?")

#define AT(member) IBS_MEMBER(struct ibs_qp_row, member)
static const struct plugin_shown view[] = {
    {"Connection", .own = {.unit = IBS_UNIT_IDENTIFIER, AT(connection)}},
    {"Address", .name = "address"},
    {"QP", .own = {.unit = IBS_UNIT_TEXT, AT(qpn), read_qpn}},
    {"Peer", .name = "peer_address"},
    {"Peer QP", .own = {.unit = IBS_UNIT_TEXT, AT(peer_qpn), read_qpn}},
    {"Type", .own = {.unit = IBS_UNIT_TEXT, AT(transport), read_transport}},
    [PACKETS] = {"Packets", .name = "packets"},
    [PAYLOAD] = {"Payload MB", .name = "payload_bytes"},
    {0},
};

/* Shows what passed the filter, after `marks` are counted. Several counters may share a column, which counts once. */
static void show_part(const struct plugin_table *table, plugin_cell *cells, uint32_t marks)
{
    cells[PACKETS].value.uint_value = cells[PACKETS].user_data.uint_value;
    cells[PAYLOAD].value.float_value = cells[PAYLOAD].user_data.float_value / PLUGIN_MEGABYTE;
    for (unsigned i = 0; i < table->fields->len; i++) {
        const struct plugin_field_of_row *field = &g_array_index(table->fields, struct plugin_field_of_row, i);
        uint32_t counted = ibs_leaf_column(&field->leaf)->marks;
        plugin_cell *cell = &cells[field->column];
        if (counted)
            cell->value.uint_value = cell->user_data.uint_value += (marks & counted) != 0;
        marks &= ~counted;
    }
}

/* The analysis's own record, unless a display filter has taken packets out of it. Returns its packets. */
static uint32_t show(struct plugin_rows *rows, plugin_cell *cells)
{
    struct ibs_qp_row row;
    if (!plugin_capture_qp(cells[ID].user_data.uint_value, &row))
        return 0;
    plugin_rows_show(rows, cells, &row);
    uint32_t packets = cells[PACKETS].value.uint_value;
    if (packets != cells[PACKETS].user_data.uint_value)
        show_part(rows->table, cells, 0);
    return packets;
}

static void count(struct plugin_rows *rows, const struct ibs_packet *packet)
{
    const struct ibs_verdict *verdict = &packet->verdict;
    if (!verdict->qp || verdict->marks & IBS_MARK_DUPLICATE)
        return;
    bool added;
    plugin_cell *cells = plugin_rows_find(rows, &verdict->qp, sizeof verdict->qp, &added);
    cells[ID].user_data.uint_value = verdict->qp;
    cells[PACKETS].user_data.uint_value++;
    cells[PAYLOAD].user_data.float_value += verdict->new_bytes;
    show_part(rows->table, cells, verdict->marks);
    if (added || cells[PACKETS].user_data.uint_value == cells[ALL_PACKETS].user_data.uint_value)
        cells[ALL_PACKETS].user_data.uint_value = show(rows, cells);
}

/* In a single pass, a QP's record goes on changing after its row is made. */
static void complete(struct plugin_rows *rows)
{
    for (unsigned i = 0; i < rows->cells->num_elements; i++)
        show(rows, rows->cells->elements[i]);
}

struct plugin_table plugin_qp_table = {
    .option = PLUGIN_NAME ",qps",
    .title = "RDMA Queue Pairs",
    .schema = {.columns = ibs_qp_columns, .omitted = IBS_COLUMN_OF_HOSTS},
    .view = view,
    .count = count,
    .complete = complete,
};
