/* Headings, order and importance of a QP's columns. */
#include "cli/stats/qp_views.h"

#include "cli/render/output.h"
#include "lib/records/catalog.h"

static uint64_t total_of(const struct ibs_tally tallies[IBS_MESSAGE_KINDS])
{
    uint64_t total = 0;
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        total += tallies[kind].count;
    return total;
}

static bool read_messages(const void *tallies, struct ibs_cell *cell)
{
    cell->number = total_of(tallies);
    return true;
}

/* The most frequent kind of message, with a "+" where there are others. */
static bool read_operation(const void *record, struct ibs_cell *cell)
{
    const struct ibs_tally *tallies = ((const struct ibs_qp_row *)record)->messages;
    enum ibs_message most = IBS_SEND;
    for (enum ibs_message kind = IBS_SEND; kind < IBS_MESSAGE_KINDS; kind++)
        if (tallies[kind].count > tallies[most].count)
            most = kind;
    ibs_append(cell->text, ibs_message_key(most));
    ibs_append(cell->text, tallies[most].count < total_of(tallies) ? "+" : "");
    return tallies[most].count > 0;
}

static bool read_naks(const void *record, struct ibs_cell *cell)
{
    const struct ibs_qp_row *row = record;
    cell->number = row->counters.rnr_naks_sent;
    for (size_t code = 0; code < IBS_NAK_CODES; code++)
        cell->number += row->counters.naks_sent[code];
    return true;
}

static bool read_unexplained_rounds(const void *record, struct ibs_cell *cell)
{
    const struct ibs_qp_row *row = record;
    uint64_t explained =
        row->counters.retries_after_nak + row->counters.retries_after_rnr + row->counters.retries_after_timeout;
    cell->number = row->counters.retry_rounds - MIN(explained, row->counters.retry_rounds);
    return true;
}

/* clang-format off */
#define TROUBLE .traits = CLI_SHOWN_TROUBLE
#define ALWAYS .traits = CLI_SHOWN_ALWAYS
const struct cli_shown cli_traffic_view[] = {
    CLI_SHOWN_ENDS,
    {"QPS",        "qps",                     0, ALWAYS},
    {"TYPE",       "transport",               .rank = 5},
    {"PACKETS",    "packets",                 0, ALWAYS},
    {"EST-PACKETS", "estimated_packets",      .rank = 2},
    {"EST-PAYLOAD", "estimated_payload_bytes", .rank = 1},
    {"EST-RATE",   "estimated_bits_per_second", .rank = 3},
    {"WIRE",       "wire_bytes",              .rank = 11},
    {"PAYLOAD",    "payload_bytes",           1, ALWAYS},
    {"GOODPUT",    "goodput_bits_per_second", .rank = 3},
    {"DURATION",   "duration_ns",             .rank = 9},
    {"MSGS",       .rank = 6, .derived = {.offset = offsetof(struct ibs_qp_row, messages), .read = read_messages}},
    {"OP",         .rank = 6, .derived = {.unit = IBS_UNIT_TEXT, .read = read_operation}},
    {"SIZE-P50",   "message_bytes.p50",       .rank = 10},
    {"SIZE-P99",   "message_bytes.p99",       .rank = 13},
    {"SIZE-MAX",   "message_bytes.max",       .rank = 13},
    {"ACK-P50",    "ack_latency_ns.p50",      .rank = 7},
    {"ACK-P99",    "ack_latency_ns.p99",      .rank = 8},
    {"ACK-MAX",    "ack_latency_ns.max",      .rank = 12},
    {"IN-FLIGHT",  "max_bytes_in_flight",     .rank = 7},
    {"IDLE%",      "idle_percent",            .rank = 7},
    {"RETRANS",    "retransmitted_packets",   1, .traits = CLI_SHOWN_TROUBLE | CLI_SHOWN_ALWAYS},
    {"NAKS",       NULL,                      2, TROUBLE, {.read = read_naks}},
    {"FAILED",     NULL,                      2, TROUBLE, {.offset = offsetof(struct ibs_qp_row, failed_messages), .read = read_messages}},
    {"",           .traits = CLI_SHOWN_COUNTERS},
    {"MTU",        "mtu",                     .rank = 14},
    {"SL",         "sl",                      .rank = 15},
    {"VLAN",       "vlan",                    .rank = 15},
    {"DSCP",       "dscp",                    .rank = 15},
    {"UDP-PORT",   "udp_source_port",         .rank = 16},
    {"PAIRED",     "paired_by",               .rank = 17},
    {0},
};

const struct cli_shown cli_retry_view[] = {
    CLI_SHOWN_ENDS,
    {"ROUNDS",     "retry_rounds",          2, ALWAYS},
    {"NAK",        "retries_after_nak",     .rank = 1},
    {"TIMEOUT",    "retries_after_timeout", .rank = 1},
    {"RNR",        "retries_after_rnr",     .rank = 1},
    {"OTHER",      .rank = 2, .derived = {.read = read_unexplained_rounds}},
    {"RETRY-WAIT", "retry_wait_ns",         1, TROUBLE},
    {"RNR-WAIT",   "rnr_wait_ns",           1, TROUBLE},
    {"DURATION",   "duration_ns",           .rank = 3},
    {0},
};

const struct cli_shown cli_congestion_view[] = {
    CLI_SHOWN_ENDS,
    {"PACKETS", "packets",            2, ALWAYS},
    {"ECN",     "ecn_marked_packets", 1, TROUBLE},
    {"CNPS",    "cnps_sent",          1, TROUBLE},
    {"FECN",    "fecn_packets",       1, TROUBLE},
    {"BECN",    "becn_packets",       1, TROUBLE},
    {0},
};
/* clang-format on */

uint64_t cli_retry_weight(const struct ibs_qp_row *row, void *unused)
{
    (void)unused;
    return row->counters.retry_ns + row->counters.rnr_wait_ns + row->counters.retry_rounds;
}

uint64_t cli_congestion_weight(const struct ibs_qp_row *row, void *unused)
{
    (void)unused;
    return row->counters.ecn_marked_packets + row->counters.cnps_sent + row->counters.fecn_packets +
           row->counters.becn_packets;
}

struct search {
    const char *wanted;
    struct ibs_leaf *nearest;
    char *spelling;
    size_t distance;
};

static void consider(struct search *search, const char *name, const struct ibs_leaf *leaf)
{
    size_t distance = ibs_spelling_distance(search->wanted, name);
    if (distance >= search->distance)
        return;
    search->distance = distance;
    *search->nearest = *leaf;
    g_free(search->spelling);
    search->spelling = g_ascii_strdown(name, -1);
}

bool cli_find_sort_column(const struct ibs_schema *schema, const char *name, struct ibs_leaf *leaf)
{
    static const struct cli_shown *const views[] = {cli_traffic_view, cli_retry_view, cli_congestion_view};
    struct search search = {.wanted = name, .nearest = leaf, .distance = SIZE_MAX};
    for (size_t view = 0; view < G_N_ELEMENTS(views); view++) {
        g_autoptr(GArray) fields = cli_view_fields(schema, views[view]);
        for (guint i = 0; i < fields->len; i++) {
            const struct cli_field *field = &g_array_index(fields, struct cli_field, i);
            consider(&search, field->shown.heading, &field->leaf);
        }
    }
    g_autoptr(GArray) leaves = ibs_schema_leaves(schema);
    for (guint i = 0; i < leaves->len; i++)
        consider(&search, g_array_index(leaves, struct ibs_leaf, i).name, &g_array_index(leaves, struct ibs_leaf, i));
    if (search.distance > 0)
        cli_say("--sort: there is no column '%s'; the nearest is '%s'. Give a heading of the table or of --csv", name,
                search.spelling);
    g_free(search.spelling);
    return search.distance == 0;
}
