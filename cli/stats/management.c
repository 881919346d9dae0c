/* The tables of the management plane: transactions, requesters and notices. */
#include "cli/stats/sections.h"

static bool read_u8(const void *member, struct ibs_cell *cell)
{
    cell->number = *(const uint8_t *)member;
    return true;
}

static bool read_u16(const void *member, struct ibs_cell *cell)
{
    cell->number = *(const uint16_t *)member;
    return true;
}

/* A reader of text that `append` makes. */
#define DEFINE_READER(name, append) \
    static bool name(const void *member, struct ibs_cell *cell) \
    { \
        append(cell->text, member); \
        return true; \
    }

DEFINE_READER(read_class, ibs_append_topic_class)
DEFINE_READER(read_method, ibs_append_topic_method)
DEFINE_READER(read_attribute, ibs_append_topic_attribute)
DEFINE_READER(read_topic, ibs_append_topic)
DEFINE_READER(read_peer, ibs_append_mad_peer)
DEFINE_READER(read_notice_title, ibs_append_notice_title)
DEFINE_READER(read_notice_source, ibs_append_notice_source)

static bool read_statuses(const void *record, struct ibs_cell *cell)
{
    const struct ibs_mad_row *row = record;
    for (size_t i = 0; i < IBS_MAD_ROW_STATUSES && row->statuses[i].count; i++) {
        ibs_append(cell->text, i ? "; " : "");
        ibs_append_topic_status(cell->text, &row->topic, row->statuses[i].status);
    }
    return true;
}

static void add_statuses(struct ibs_json *json, const void *record)
{
    const struct ibs_mad_row *row = record;
    g_autoptr(GString) name = g_string_new(NULL);
    ibs_json_begin_array(json, "error_statuses");
    for (size_t i = 0; i < IBS_MAD_ROW_STATUSES && row->statuses[i].count; i++) {
        ibs_append_topic_status(g_string_truncate(name, 0), &row->topic, row->statuses[i].status);
        ibs_json_begin_object(json, NULL);
        ibs_json_number(json, "status", row->statuses[i].status);
        ibs_json_string(json, "status_name", name->str);
        ibs_json_number(json, "count", row->statuses[i].count);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
}

static bool read_request_rate(const void *record, struct ibs_cell *cell)
{
    const struct ibs_requester *row = record;
    if (row->last_ns <= row->first_ns)
        return false;
    cell->real = (double)(row->requests + row->retries - 1) * 1e9 / (double)(row->last_ns - row->first_ns);
    return true;
}

/* Only where it is certain to be more than half of them. */
static bool read_usual_request(const void *record, struct ibs_cell *cell)
{
    const struct ibs_requester *row = record;
    return row->topic_requests > (row->requests + row->retries) / 2 && read_topic(&row->topic, cell);
}

static bool read_severity(const void *member, struct ibs_cell *cell)
{
    return ibs_cell_set_text(cell, ibs_severity_key(*(const enum ibs_severity *)member));
}

static bool read_trap_number(const void *member, struct ibs_cell *cell)
{
    const struct ibs_notice_source *source = member;
    cell->number = source->trap_number;
    return source->generic;
}

/* clang-format off */
#define TROUBLE .traits = CLI_SHOWN_TROUBLE

#define TOTAL(member) .offset = offsetof(struct ibs_mad_totals, member)
static const struct ibs_column rmpp_columns[] = {
    {"completed",         IBS_UNIT_COUNT, TOTAL(rmpp_completed)},
    {"aborted",           IBS_UNIT_COUNT, TOTAL(rmpp_aborted)},
    {"incomplete",        IBS_UNIT_COUNT, TOTAL(rmpp_incomplete)},
    {"too_large",         IBS_UNIT_COUNT, TOTAL(rmpp_too_large)},
    {"repeated_segments", IBS_UNIT_COUNT, TOTAL(rmpp_repeated_segments)},
    {0},
};

const struct ibs_column cli_mad_total_columns[] = {
    {"mads",                 IBS_UNIT_COUNT, TOTAL(mads)},
    {"too_short",            IBS_UNIT_COUNT, TOTAL(too_short)},
    {"requests",             IBS_UNIT_COUNT, TOTAL(requests)},
    {"retries",              IBS_UNIT_COUNT, TOTAL(retries)},
    {"answered",             IBS_UNIT_COUNT, TOTAL(answered)},
    {"unanswered",           IBS_UNIT_COUNT, TOTAL(unanswered)},
    {"stray_responses",      IBS_UNIT_COUNT, TOTAL(stray_responses)},
    {"errors",               IBS_UNIT_COUNT, TOTAL(errors)},
    {"unlisted_mads",        IBS_UNIT_COUNT, TOTAL(unlisted)},
    {"unlisted_requesters",  IBS_UNIT_COUNT, TOTAL(forgotten_requesters)},
    {"rmpp",                 IBS_UNIT_GROUP, .members = rmpp_columns},
    {0},
};

#define ROW(member) .offset = offsetof(struct ibs_mad_row, member)
static const struct ibs_column transaction_columns[] = {
    {"mgmt_class",        IBS_UNIT_IDENTIFIER, ROW(topic.mgmt_class), read_u8},
    {"mgmt_class_name",   IBS_UNIT_TEXT,       ROW(topic), read_class},
    {"method",            IBS_UNIT_IDENTIFIER, ROW(topic.method), read_u8},
    {"method_name",       IBS_UNIT_TEXT,       ROW(topic), read_method},
    {"attribute_id",      IBS_UNIT_IDENTIFIER, ROW(topic.attribute_id), read_u16},
    {"attribute_id_name", IBS_UNIT_TEXT,       ROW(topic), read_attribute},
    {"first_frame",       IBS_UNIT_FRAME,      ROW(first_frame)},
    {"requests",          IBS_UNIT_COUNT,      ROW(requests)},
    {"retries",           IBS_UNIT_COUNT,      ROW(retries)},
    {"answered",          IBS_UNIT_COUNT,      ROW(answered)},
    {"unanswered",        IBS_UNIT_COUNT,      ROW(unanswered)},
    {"stray_responses",   IBS_UNIT_COUNT,      ROW(stray_responses)},
    {"errors",            IBS_UNIT_COUNT,      ROW(errors)},
    {"latency_ns",        IBS_UNIT_GROUP,      ROW(latency_ns), ibs_read_distribution, ibs_distribution_columns},
    {0},
};

static const struct cli_shown transaction_view[] = {
    {"REQUEST",    .derived = {.unit = IBS_UNIT_TEXT, ROW(topic), read_topic}},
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

#define REQUESTER(member) .offset = offsetof(struct ibs_requester, member)
static const struct ibs_column requester_columns[] = {
    {"address",             IBS_UNIT_TEXT,       REQUESTER(peer), read_peer},
    {"mgmt_class",          IBS_UNIT_IDENTIFIER, REQUESTER(topic.mgmt_class), read_u8},
    {"mgmt_class_name",     IBS_UNIT_TEXT,       REQUESTER(topic), read_class},
    {"requests",            IBS_UNIT_COUNT,      REQUESTER(requests)},
    {"retries",             IBS_UNIT_COUNT,      REQUESTER(retries)},
    {"answered",            IBS_UNIT_COUNT,      REQUESTER(answered)},
    {"unanswered",          IBS_UNIT_COUNT,      REQUESTER(unanswered)},
    {"errors",              IBS_UNIT_COUNT,      REQUESTER(errors)},
    {"requests_per_second", IBS_UNIT_REAL,       .read = read_request_rate},
    {"usual_request",       IBS_UNIT_TEXT,       .read = read_usual_request},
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

#define NOTICE(member) .offset = offsetof(struct ibs_notice_row, member)
static const struct ibs_column notice_columns[] = {
    {"trap_number", IBS_UNIT_IDENTIFIER, NOTICE(source), read_trap_number},
    {"title",       IBS_UNIT_TEXT,       NOTICE(source), read_notice_title},
    {"issuer_lid",  IBS_UNIT_IDENTIFIER, NOTICE(source.issuer_lid), read_u16},
    {"source",      IBS_UNIT_TEXT,       NOTICE(source), read_notice_source},
    {"severity",    IBS_UNIT_TEXT,       NOTICE(severity), read_severity},
    {"count",       IBS_UNIT_COUNT,      NOTICE(count)},
    {"first_frame", IBS_UNIT_FRAME,      NOTICE(first_frame)},
    {"first_time",  IBS_UNIT_TIME,       NOTICE(first_ns)},
    {"last_time",   IBS_UNIT_TIME,       NOTICE(last_ns)},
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
/* clang-format on */

static int troubled_then_busiest(const void *left, const void *right)
{
    const struct ibs_mad_row *a = *(const struct ibs_mad_row *const *)left;
    const struct ibs_mad_row *b = *(const struct ibs_mad_row *const *)right;
    int trouble = (b->unanswered + b->errors > 0) - (a->unanswered + a->errors > 0);
    return trouble ? trouble : (a->requests < b->requests) - (a->requests > b->requests);
}

static GPtrArray *collect_transactions(const struct ibs_analysis *analysis)
{
    GPtrArray *rows = ibs_management_rows(ibs_analysis_management(analysis));
    g_ptr_array_sort(rows, troubled_then_busiest);
    return rows;
}

static GPtrArray *collect_requesters(const struct ibs_analysis *analysis)
{
    return ibs_management_requesters(ibs_analysis_management(analysis));
}

static GPtrArray *collect_notices(const struct ibs_analysis *analysis)
{
    return ibs_management_notices(ibs_analysis_management(analysis));
}

const struct cli_section_type cli_transactions_section = {
    "transactions", "Management requests", transaction_columns, transaction_view,
    add_statuses,   collect_transactions,  cli_chosen_topic,
};
const struct cli_section_type cli_requesters_section = {
    "requesters", "Busiest requesters", requester_columns,    requester_view,
    NULL,         collect_requesters,   cli_chosen_requester,
};
const struct cli_section_type cli_notices_section = {
    "notices", "Traps and notices", notice_columns, notice_view, NULL, collect_notices, cli_chosen_notice,
};
