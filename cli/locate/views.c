/* The results of a join as people see them, in the terminal and in the report. */
#include "cli/locate/points.h"

static bool read_hop_note(const void *record, struct ibs_cell *cell)
{
    const struct ibs_hop *hop = record;
    if (hop->delay_error_ns < 0)
        ibs_append(cell->text, "one direction only: the delay is that above its minimum");
    if (hop->is_order_guessed)
        ibs_append(cell->text, cell->text->len ? "; the order is a guess" : "the order is a guess for some flows");
    return true;
}

/* clang-format off */
#define ALWAYS .traits = CLI_SHOWN_ALWAYS
#define TROUBLE .traits = CLI_SHOWN_TROUBLE
static const struct cli_shown hop_view[] = {
    {"FROM",      "from",                0, .traits = CLI_SHOWN_CAPTION},
    {"TO",        "to",                  0, .traits = CLI_SHOWN_CAPTION},
    {"PACKETS",   "packets",             0, ALWAYS},
    {"LOST",      "lost",                0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_TROUBLE},
    {"UNCERTAIN", "uncertain",           1, TROUBLE},
    {"REORDERED", "reordered_within_qp", 1, TROUBLE},
    {"MARKED",    "ce_marked",           1, TROUBLE},
    {"DSCP",      "dscp_changed",        1, TROUBLE},
    {"MIN",       "delay_ns.min",        4, ALWAYS},
    {"P50",       "delay_ns.p50",        0, ALWAYS},
    {"P99",       "delay_ns.p99",        .rank = 2},
    {"MAX",       "delay_ns.max",        .rank = 3},
    {"NOTE",      .derived = {.unit = IBS_UNIT_TEXT, .read = read_hop_note}, .traits = CLI_SHOWN_BELOW},
    {0},
};

static const struct cli_shown point_view[] = {
    {"POINT",     "name",              0, .traits = CLI_SHOWN_CAPTION},
    {"PACKETS",   "packets",           0, ALWAYS},
    {"MISSED",    "missed_by_capture", 0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_TROUBLE},
    {"AGAINST",   "clock_reference",   .rank = 2},
    {"OFFSET",    "clock_offset_ns",   0, ALWAYS},
    {"ERROR",     "clock_error_ns",    0, ALWAYS},
    {"DRIFT-PPM", "clock_drift_ppm",   .rank = 1},
    {0},
};

static const struct cli_shown responder_view[] = {
    {"HOST", "address",           .rank = 0},
    {"AT",   "point",             .rank = 0},
    {"P50",  "turnaround_ns.p50", 0, ALWAYS},
    {"P99",  "turnaround_ns.p99", .rank = 1},
    {"MAX",  "turnaround_ns.max", .rank = 2},
    {0},
};

static const struct cli_shown lone_flow_view[] = {
    {"AT",      "point",        .rank = 0},
    {"FROM",    "address",      0, .traits = CLI_SHOWN_CAPTION},
    {"TO",      "peer_address", 0, .traits = CLI_SHOWN_CAPTION},
    {"QP",      "peer_qpn",     0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_HEX},
    {"PACKETS", "packets",      .rank = 0},
    {0},
};
/* clang-format on */

struct cli_path_section cli_path_section_of(const struct cli_points *points, enum cli_path_section_kind kind)
{
    const struct ibs_located *located = points->located;
    const struct {
        const char *key, *title, *remark;
        const struct ibs_column *columns;
        const struct cli_shown *view;
        GPtrArray *rows;
    } all[] =
        {
            [CLI_HOPS] = {"hops", "Hops", "what each direction did to its packets, and their one-way delay",
                          ibs_hop_columns, hop_view, located->hops},
            [CLI_POINTS] = {"points", "Points", "what each capture missed, and its clock", ibs_point_columns,
                            point_view, located->points},
            [CLI_RESPONDERS] = {"responders", "Responders",
                                "from a request passing its last point to the answer passing it", ibs_responder_columns,
                                responder_view, located->responders},
            [CLI_LONE_FLOWS] = {"lone_flows", "Flows at one point only", "no hop counts them", ibs_lone_flow_columns,
                                lone_flow_view, located->lone_flows},
        },
      *it = &all[kind];
    struct cli_table table = {
        {it->columns, .context = points->files}, it->view, it->rows->len, cli_pointer_record, it->rows,
        (const char *const *)points->files};
    return (struct cli_path_section){it->key, it->title, it->remark, table};
}

void cli_append_path_title(GString *text, const struct ibs_point_path *path)
{
    ibs_append_address(text, &path->source);
    ibs_append_address(g_string_append(text, " > "), &path->destination);
    ibs_append(text, path->has_other_hosts ? " and others, " : ", ");
    ibs_append_count(text, path->flows, "flow");
}

enum ibs_severity cli_append_faults(GString *text, const struct ibs_located *located, const struct ibs_point_path *path,
                                    uint32_t place)
{
    static const char *const words[IBS_FINDING_KINDS] = {[IBS_FINDING_PACKET_LOSS] = "lost",
                                                         [IBS_FINDING_BAD_PATH] = "lost on one path",
                                                         [IBS_FINDING_REORDERING] = "reordered",
                                                         [IBS_FINDING_CONGESTION] = "marked",
                                                         [IBS_FINDING_DSCP_CHANGED] = "DSCP rewritten",
                                                         [IBS_FINDING_RECEIVER_DROP] = "dropped",
                                                         [IBS_FINDING_MTU_BLACK_HOLE] = "too large"};
    uint64_t counts[IBS_FINDING_KINDS] = {0};
    enum ibs_severity worst = IBS_INFO;
    for (guint i = 0; i < located->findings->len; i++) {
        const struct ibs_placed_finding *placed = located->findings->pdata[i];
        bool is_there = place < path->length ? placed->hop == path->hops[place]
                                             : placed->point == path->points[place - 1] &&
                                                   placed->finding->kind == IBS_FINDING_RECEIVER_DROP;
        if (!is_there)
            continue;
        counts[placed->finding->kind] += placed->finding->count;
        worst = MAX(worst, placed->finding->severity);
    }
    size_t start = text->len;
    for (size_t kind = 0; kind < IBS_FINDING_KINDS; kind++)
        if (counts[kind] && words[kind])
            g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s", text->len > start ? ", " : "", counts[kind],
                                   words[kind]);
    return worst;
}
