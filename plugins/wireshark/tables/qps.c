/* The table of QPs: what each sent to one peer. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lib/base/text.h"
#include "plugins/wireshark/items.h"
#include "plugins/wireshark/tables/rows.h"

enum {
    CONNECTION,
    ADDRESS,
    QP,
    PEER_ADDRESS,
    PEER_QP,
    TRANSPORT,
    PACKETS,
    PAYLOAD,
    FIRST_MARKED
};

/* The columns that count marked packets. */
#define MARKED(X) \
    X("Resent", IBS_MARK_RETRANSMISSION) \
    X("Timeouts", IBS_MARK_RETRY_AFTER_TIMEOUT) \
    X("Reordered", IBS_MARK_REORDERED) \
    X("NAKs", IBS_MARK_NAK) \
    X("RNR NAKs", IBS_MARK_RNR_NAK) \
    X("Congested", IBS_MARK_CONGESTED) \
    X("CNPs", IBS_MARK_CNP)
#define MARKED_COLUMN(title, marks) PLUGIN_COUNT_COLUMN(title),
#define MARKS_COUNTED(title, marks) marks,

static stat_tap_table_item columns[] = {[CONNECTION] = PLUGIN_COUNT_COLUMN("Connection"),
                                        [ADDRESS] = PLUGIN_TEXT_COLUMN("Address"),
                                        [QP] = PLUGIN_TEXT_COLUMN("QP"),
                                        [PEER_ADDRESS] = PLUGIN_TEXT_COLUMN("Peer"),
                                        [PEER_QP] = PLUGIN_TEXT_COLUMN("Peer QP"),
                                        [TRANSPORT] = PLUGIN_TEXT_COLUMN("Type"),
                                        [PACKETS] = PLUGIN_COUNT_COLUMN("Packets"),
                                        [PAYLOAD] = PLUGIN_MEGABYTES_COLUMN("Payload MB"),
                                        MARKED(MARKED_COLUMN)};
static const uint32_t counted_marks[] = {MARKED(MARKS_COUNTED)};

static void set_end(struct plugin_rows *rows, plugin_cell *cells, const struct ibs_address *end, int32_t qpn)
{
    enum {
        QPN_DIGITS = 6
    };
    GString *text = plugin_scratch();
    ibs_append_address(text, end);
    plugin_set_text(rows, &cells[0], text->str);
    ibs_append_hex(plugin_scratch(), (uint32_t)qpn, QPN_DIGITS);
    plugin_set_text(rows, &cells[1], qpn == IBS_UNKNOWN ? "?" : text->str);
}

static void describe(struct plugin_rows *rows, plugin_cell *cells)
{
    struct ibs_qp_row row;
    if (!plugin_capture_qp(cells[QP].user_data.uint_value, &row))
        return;
    cells[CONNECTION].value.uint_value = row.connection;
    set_end(rows, &cells[ADDRESS], &row.address, row.qpn);
    set_end(rows, &cells[PEER_ADDRESS], &row.peer_address, (int32_t)row.peer_qpn);
    const char *transport = ibs_transport_key(row.transport);
    cells[TRANSPORT].value.string_value = transport ? transport : "?";
}

static void count(struct plugin_rows *rows, const struct ibs_packet *packet)
{
    const struct ibs_verdict *verdict = &packet->verdict;
    if (!verdict->qp || verdict->marks & IBS_MARK_DUPLICATE)
        return;
    bool added;
    plugin_cell *cells = plugin_rows_find(rows, &verdict->qp, sizeof verdict->qp, &added);
    if (added) {
        cells[QP].user_data.uint_value = verdict->qp;
        describe(rows, cells);
    }
    cells[PACKETS].value.uint_value++;
    plugin_add_bytes(&cells[PAYLOAD], verdict->new_bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(counted_marks); i++)
        cells[FIRST_MARKED + i].value.uint_value += (verdict->marks & counted_marks[i]) != 0;
}

/* In a single pass, a QP's own number is learned after its row is made. */
static void complete(struct plugin_rows *rows)
{
    for (unsigned i = 0; i < rows->cells->num_elements; i++)
        describe(rows, rows->cells->elements[i]);
}

const struct plugin_table plugin_qp_table = {
    .option = PLUGIN_NAME ",qps",
    .title = "RDMA Queue Pairs",
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .count = count,
    .complete = complete,
};
