/* The tables of the management plane: transactions, requesters and notices. */
#include "lib/analysis/mad/management.h"
#include "lib/records/results.h"

IBS_WORDS_READER(read_class, ibs_append_topic_class)
IBS_WORDS_READER(read_method, ibs_append_topic_method)
IBS_WORDS_READER(read_attribute, ibs_append_topic_attribute)
IBS_WORDS_READER(read_topic, ibs_append_topic)
IBS_WORDS_READER(read_peer, ibs_append_mad_peer)
IBS_WORDS_READER(read_notice_title, ibs_append_notice_title)
IBS_WORDS_READER(read_notice_source, ibs_append_notice_source)
IBS_READER(read_trap_number, struct ibs_notice_source, (cell->number = it->trap_number, it->generic))

/* A status is named by its row's class, so each entry is the row itself, read at the cell's index. */
IBS_READER(has_status, struct ibs_mad_row, cell->index < IBS_MAD_ROW_STATUSES && it->statuses[cell->index].count)
IBS_NUMBER_READER(read_status, struct ibs_mad_row, it->statuses[cell->index].status)
IBS_NUMBER_READER(read_status_count, struct ibs_mad_row, it->statuses[cell->index].count)
IBS_READER(read_status_name, struct ibs_mad_row,
           (ibs_append_topic_status(cell->text, &it->topic, it->statuses[cell->index].status), true))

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

/* clang-format off */
#define TOTAL(member) IBS_MEMBER(struct ibs_mad_totals, member)
static const struct ibs_column rmpp_columns[] = {
    {"completed",         IBS_UNIT_COUNT, TOTAL(rmpp_completed)},
    {"aborted",           IBS_UNIT_COUNT, TOTAL(rmpp_aborted)},
    {"incomplete",        IBS_UNIT_COUNT, TOTAL(rmpp_incomplete)},
    {"too_large",         IBS_UNIT_COUNT, TOTAL(rmpp_too_large)},
    {"repeated_segments", IBS_UNIT_COUNT, TOTAL(rmpp_repeated_segments)},
    {0},
};

const struct ibs_column ibs_mad_total_columns[] = {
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

static const struct ibs_column status_columns[] = {
    {"status",      IBS_UNIT_IDENTIFIER, .read = read_status},
    {"status_name", IBS_UNIT_TEXT,       .read = read_status_name},
    {"count",       IBS_UNIT_COUNT,      .read = read_status_count},
    {0},
};

#define ROW(member) IBS_MEMBER(struct ibs_mad_row, member)
static const struct ibs_column transaction_columns[] = {
    {"mgmt_class",        IBS_UNIT_IDENTIFIER, ROW(topic.mgmt_class)},
    {"mgmt_class_name",   IBS_UNIT_TEXT,       ROW(topic), read_class},
    {"method",            IBS_UNIT_IDENTIFIER, ROW(topic.method)},
    {"method_name",       IBS_UNIT_TEXT,       ROW(topic), read_method},
    {"attribute_id",      IBS_UNIT_IDENTIFIER, ROW(topic.attribute_id)},
    {"attribute_id_name", IBS_UNIT_TEXT,       ROW(topic), read_attribute},
    {"first_frame",       IBS_UNIT_FRAME,      ROW(first_frame)},
    {"requests",          IBS_UNIT_COUNT,      ROW(requests)},
    {"retries",           IBS_UNIT_COUNT,      ROW(retries)},
    {"answered",          IBS_UNIT_COUNT,      ROW(answered)},
    {"unanswered",        IBS_UNIT_COUNT,      ROW(unanswered)},
    {"stray_responses",   IBS_UNIT_COUNT,      ROW(stray_responses)},
    {"errors",            IBS_UNIT_COUNT,      ROW(errors)},
    {"latency_ns",        IBS_UNIT_GROUP,      ROW(latency_ns), ibs_read_distribution, ibs_distribution_columns},
    {"error_statuses",    IBS_UNIT_LIST,       .read = has_status, status_columns},
    {0},
};

#define REQUESTER(member) IBS_MEMBER(struct ibs_requester, member)
static const struct ibs_column requester_columns[] = {
    {"address",             IBS_UNIT_TEXT,       REQUESTER(peer), read_peer},
    {"mgmt_class",          IBS_UNIT_IDENTIFIER, REQUESTER(topic.mgmt_class)},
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

#define NOTICE(member) IBS_MEMBER(struct ibs_notice_row, member)
const struct ibs_column ibs_notice_columns[] = {
    {"trap_number", IBS_UNIT_IDENTIFIER, NOTICE(source), read_trap_number},
    {"title",       IBS_UNIT_TEXT,       NOTICE(source), read_notice_title},
    {"issuer_lid",  IBS_UNIT_IDENTIFIER, NOTICE(source.issuer_lid)},
    {"source",      IBS_UNIT_TEXT,       NOTICE(source), read_notice_source},
    {"severity",    IBS_UNIT_TEXT,       NOTICE(severity), ibs_read_severity_key},
    {"count",       IBS_UNIT_COUNT,      NOTICE(count)},
    {"first_frame", IBS_UNIT_FRAME,      NOTICE(first_frame)},
    {"first_time",  IBS_UNIT_TIME,       NOTICE(first_ns)},
    {"last_time",   IBS_UNIT_TIME,       NOTICE(last_ns)},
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

const struct ibs_result_table ibs_transaction_table = {"transactions", transaction_columns, collect_transactions};
const struct ibs_result_table ibs_requester_table = {"requesters", requester_columns, collect_requesters};
const struct ibs_result_table ibs_notice_table = {"notices", ibs_notice_columns, collect_notices};
