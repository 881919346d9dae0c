/* How each section is shown to people, and which of its rows are selected. */
#include "cli/stats/sections.h"

static bool read_priority_or_all(const void *record, struct ibs_cell *cell)
{
    int priority = ((const struct ibs_pause_row *)record)->priority;
    if (priority == IBS_ALL_PRIORITIES)
        return ibs_cell_set_text(cell, "all");
    ibs_append_signed(cell->text, priority);
    return true;
}

IBS_WORDS_READER(read_topic, ibs_append_topic)

static bool read_statuses(const void *record, struct ibs_cell *cell)
{
    const struct ibs_mad_row *row = record;
    for (size_t i = 0; i < IBS_MAD_ROW_STATUSES && row->statuses[i].count; i++) {
        ibs_append(cell->text, i ? "; " : "");
        ibs_append_topic_status(cell->text, &row->topic, row->statuses[i].status);
    }
    return true;
}

/* clang-format off */
#define TROUBLE .traits = CLI_SHOWN_TROUBLE
static const struct cli_shown connection_view[] = {
    {"ACTIVE",   "active_address",     0, .traits = CLI_SHOWN_CAPTION},
    {"QP",       "active_qpn",         0, .traits = CLI_SHOWN_HEX},
    {"PASSIVE",  "passive_address",    0, .traits = CLI_SHOWN_CAPTION},
    {"QP",       "passive_qpn",        0, .traits = CLI_SHOWN_HEX},
    {"PORT",     "port",               .rank = 4},
    {"SET-UP",   "setup_ns",           .rank = 1},
    {"STATE",    "state",              .rank = 0},
    {"AFTER",    "duration_ns",        .rank = 3},
    {"BY",       "ended_by",           .rank = 5},
    {"FRAME",    "first_frame",        .rank = 6},
    {"REASON",   "reject_reason_name", 7, .traits = CLI_SHOWN_TROUBLE | CLI_SHOWN_BELOW},
    {0},
};

static const struct cli_shown pause_view[] = {
    {"SENDER",   "sender",        .rank = 0},
    {"PRIORITY", .derived = {.unit = IBS_UNIT_TEXT, .read = read_priority_or_all}},
    {"PAUSES",   "pause_frames",  0, .traits = CLI_SHOWN_ALWAYS},
    {"RESUMES",  "resume_frames", 1, .traits = CLI_SHOWN_ALWAYS},
    {"PAUSED",   "paused_ns",     0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_TROUBLE},
    {"FRAME",    "first_frame",   .rank = 2},
    {0},
};

static const struct cli_shown transaction_view[] = {
    {"REQUEST",    .derived = {.unit = IBS_UNIT_TEXT, IBS_MEMBER(struct ibs_mad_row, topic), read_topic}},
    {"COUNT",      "requests",        0, .traits = CLI_SHOWN_ALWAYS},
    {"RETRIES",    "retries",         3, TROUBLE},
    {"NO-REPLY",   "unanswered",      1, TROUBLE},
    {"ERRORS",     "errors",          1, TROUBLE},
    {"STRAY",      "stray_responses", .rank = 5},
    {"P50",        "latency_ns.p50",  .rank = 2},
    {"P99",        "latency_ns.p99",  .rank = 4},
    {"MAX",        "latency_ns.max",  .rank = 7},
    {"STATUS",     NULL,              6, CLI_SHOWN_TROUBLE | CLI_SHOWN_BELOW, {.unit = IBS_UNIT_TEXT, .read = read_statuses}},
    {0},
};

static const struct cli_shown requester_view[] = {
    {"REQUESTER",  "address",             .rank = 0},
    {"CLASS",      "mgmt_class_name",     .rank = 1},
    {"REQUESTS",   "requests",            0, .traits = CLI_SHOWN_ALWAYS},
    {"PER-SEC",    "requests_per_second", .rank = 2},
    {"RETRIES",    "retries",             5, TROUBLE},
    {"NO-REPLY",   "unanswered",          3, TROUBLE},
    {"ERRORS",     "errors",              4, TROUBLE},
    {"MOSTLY",     "usual_request",       .rank = 1},
    {0},
};

static const struct cli_shown notice_view[] = {
    {"TRAP",     "trap_number", .rank = 0},
    {"NOTICE",   "title",       .rank = 0},
    {"SOURCE",   "source",      1, .traits = CLI_SHOWN_BELOW},
    {"COUNT",    "count",       .rank = 0},
    {"SEVERITY", "severity",    .rank = 2},
    {"FRAME",    "first_frame", .rank = 3},
    {"FIRST",    "first_time",  .rank = 4},
    {0},
};

static const struct cli_section_type types[CLI_SECTIONS] = {
    [CLI_CONNECTIONS]  = {&ibs_connection_table,  "Connections",         connection_view,  cli_chosen_connection},
    [CLI_PAUSES]       = {&ibs_pause_table,       "Pause frames",        pause_view,       cli_chosen_pause},
    [CLI_TRANSACTIONS] = {&ibs_transaction_table, "Management requests", transaction_view, cli_chosen_topic},
    [CLI_REQUESTERS]   = {&ibs_requester_table,   "Busiest requesters",  requester_view,   cli_chosen_requester},
    [CLI_NOTICES]      = {&ibs_notice_table,      "Traps and notices",   notice_view,      cli_chosen_notice},
};
/* clang-format on */

void cli_sections_init(struct cli_section sections[CLI_SECTIONS], const struct cli_input *input,
                       const struct cli_chosen *chosen)
{
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    for (size_t kind = 0; kind < CLI_SECTIONS; kind++) {
        const struct cli_section_type *type = &types[kind];
        GPtrArray *rows = type->result->collect(analysis);
        size_t count = 0;
        for (guint i = 0; i < rows->len; i++)
            if (type->is_chosen(chosen, rows->pdata[i]))
                rows->pdata[count++] = rows->pdata[i];
        sections[kind] = (struct cli_section){type,
                                              {ibs_schema_for(analysis, type->result->columns, 0), type->view, count,
                                               cli_pointer_record, rows, cli_input_files(input)}};
    }
}

void cli_sections_clear(struct cli_section sections[CLI_SECTIONS])
{
    for (size_t kind = 0; kind < CLI_SECTIONS; kind++)
        g_ptr_array_unref(sections[kind].table.rows);
}
