/* The columns of the capture and of a QP. */
#include "lib/records/statistics.h"

bool ibs_read_distribution(const void *histogram, struct ibs_cell *cell)
{
    cell->pointer = histogram;
    return ibs_histogram_count(histogram) > 0;
}

static bool read_distribution_pointer(const void *member, struct ibs_cell *cell)
{
    return ibs_read_distribution(*(const struct ibs_histogram *const *)member, cell);
}

static bool read_p50(const void *histogram, struct ibs_cell *cell)
{
    cell->number = ibs_histogram_percentile(histogram, 50);
    return true;
}

static bool read_p99(const void *histogram, struct ibs_cell *cell)
{
    cell->number = ibs_histogram_percentile(histogram, 99);
    return true;
}

static bool read_tally(const void *member, struct ibs_cell *cell)
{
    cell->number = ((const struct ibs_tally *)member)->count;
    return true;
}

static bool read_transport(const void *member, struct ibs_cell *cell)
{
    enum ibs_transport transport = *(const enum ibs_transport *)member;
    return transport != IBS_NO_TRANSPORT && ibs_cell_set_text(cell, ibs_transport_key(transport));
}

static bool read_pairing(const void *member, struct ibs_cell *cell)
{
    return ibs_cell_set_text(cell, ibs_pairing_key(*(const enum ibs_pairing *)member));
}

static bool read_duration(const void *record, struct ibs_cell *cell)
{
    const struct ibs_qp_row *row = record;
    int64_t duration_ns = row->last_ns - row->first_ns;
    return ibs_read_i64(&duration_ns, cell);
}

static bool read_goodput(const void *record, struct ibs_cell *cell)
{
    const struct ibs_qp_row *row = record;
    return ibs_cell_set_bit_rate(cell, row->payload_bytes, row->last_ns - row->first_ns);
}

/* clang-format off */
#define DISTRIBUTION(UNIT) { \
    {"p50", UNIT, .read = read_p50}, \
    {"p99", UNIT, .read = read_p99}, \
    {"max", UNIT, .offset = offsetof(struct ibs_histogram, max)}, \
    {0}}
const struct ibs_column ibs_distribution_columns[] = DISTRIBUTION(IBS_UNIT_NANOSECONDS);
static const struct ibs_column size_columns[] = DISTRIBUTION(IBS_UNIT_BYTES);

static const struct ibs_column tally_columns[] = {
    {"count", IBS_UNIT_COUNT, .offset = offsetof(struct ibs_tally, count)},
    {"bytes", IBS_UNIT_BYTES, .offset = offsetof(struct ibs_tally, bytes)},
    {0},
};

#define TALLY(key, kind) {key, IBS_UNIT_GROUP, (kind) * sizeof(struct ibs_tally), read_tally, tally_columns, IBS_COLUMN_SPARSE}
static const struct ibs_column message_columns[] = {
    TALLY("send", IBS_SEND),
    TALLY("send_imm", IBS_SEND_IMM),
    TALLY("send_inv", IBS_SEND_INV),
    TALLY("write", IBS_WRITE),
    TALLY("write_imm", IBS_WRITE_IMM),
    TALLY("read", IBS_READ),
    TALLY("fetch_add", IBS_FETCH_ADD),
    TALLY("cmp_swap", IBS_CMP_SWAP),
    TALLY("flush", IBS_FLUSH),
    TALLY("atomic_write", IBS_ATOMIC_WRITE),
    {0},
};

#define ROW(member) .offset = offsetof(struct ibs_qp_row, member)
static const struct ibs_column nak_columns[] = {
    {"sequence",           IBS_UNIT_COUNT, ROW(naks_sent[IBS_NAK_SEQUENCE])},
    {"rnr",                IBS_UNIT_COUNT, ROW(rnr_naks_sent)},
    {"invalid_request",    IBS_UNIT_COUNT, ROW(naks_sent[IBS_NAK_INVALID_REQUEST])},
    {"remote_access",      IBS_UNIT_COUNT, ROW(naks_sent[IBS_NAK_REMOTE_ACCESS])},
    {"remote_operational", IBS_UNIT_COUNT, ROW(naks_sent[IBS_NAK_REMOTE_OPERATIONAL])},
    {"invalid_rd_request", IBS_UNIT_COUNT, ROW(naks_sent[IBS_NAK_INVALID_RD_REQUEST]), .traits = IBS_COLUMN_SPARSE},
    {0},
};

#define OF_QP(reader) .read = reader, .traits = IBS_COLUMN_OF_QP
const struct ibs_column ibs_qp_columns[] = {
    {"address",                 IBS_UNIT_ADDRESS,         ROW(address)},
    {"qpn",                     IBS_UNIT_IDENTIFIER,      ROW(qpn), OF_QP(ibs_read_i32)},
    {"peer_address",            IBS_UNIT_ADDRESS,         ROW(peer_address)},
    {"peer_qpn",                IBS_UNIT_IDENTIFIER,      ROW(peer_qpn), OF_QP(ibs_read_u32)},
    {"qps",                     IBS_UNIT_COUNT,           offsetof(struct ibs_host_row, qps), .traits = IBS_COLUMN_OF_HOSTS},
    {"transport",               IBS_UNIT_TEXT,            ROW(transport), OF_QP(read_transport)},
    {"paired_by",               IBS_UNIT_TEXT,            ROW(paired_by), OF_QP(read_pairing)},
    {"first_frame",             IBS_UNIT_FRAME,           ROW(first_frame)},
    {"first_time",              IBS_UNIT_TIME,            ROW(first_ns)},
    {"duration_ns",             IBS_UNIT_NANOSECONDS,     .read = read_duration},
    {"packets",                 IBS_UNIT_COUNT,           ROW(packets)},
    {"wire_bytes",              IBS_UNIT_BYTES,           ROW(wire_bytes)},
    {"payload_bytes",           IBS_UNIT_BYTES,           ROW(payload_bytes)},
    {"goodput_bits_per_second", IBS_UNIT_BITS_PER_SECOND, .read = read_goodput},
    {"messages",                IBS_UNIT_GROUP,           ROW(messages), .members = message_columns},
    {"failed_messages",         IBS_UNIT_GROUP,           ROW(failed_messages), .members = message_columns},
    {"message_bytes",           IBS_UNIT_GROUP,           ROW(message_sizes), read_distribution_pointer, size_columns},
    {"ack_latency_ns",          IBS_UNIT_GROUP,           ROW(ack_latency_ns), read_distribution_pointer, ibs_distribution_columns},
    {"retransmitted_packets",   IBS_UNIT_COUNT,           ROW(retransmitted_packets)},
    {"retry_rounds",            IBS_UNIT_COUNT,           ROW(retry_rounds)},
    {"retries_after_nak",       IBS_UNIT_COUNT,           ROW(retries_after_nak)},
    {"retries_after_rnr",       IBS_UNIT_COUNT,           ROW(retries_after_rnr)},
    {"retries_after_timeout",   IBS_UNIT_COUNT,           ROW(retries_after_timeout)},
    {"retry_wait_ns",           IBS_UNIT_NANOSECONDS,     ROW(retry_ns)},
    {"rnr_wait_ns",             IBS_UNIT_NANOSECONDS,     ROW(rnr_wait_ns)},
    {"missed_by_capture",       IBS_UNIT_COUNT,           ROW(missed_by_capture)},
    {"reordered_packets",       IBS_UNIT_COUNT,           ROW(reordered_packets)},
    {"naks_sent",               IBS_UNIT_GROUP,           .members = nak_columns},
    {"ecn_marked_packets",      IBS_UNIT_COUNT,           ROW(ecn_marked_packets)},
    {"cnps_sent",               IBS_UNIT_COUNT,           ROW(cnps_sent)},
    {"fecn_packets",            IBS_UNIT_COUNT,           ROW(fecn_packets)},
    {"becn_packets",            IBS_UNIT_COUNT,           ROW(becn_packets)},
    {"atomics_answered",        IBS_UNIT_COUNT,           ROW(atomics_answered)},
    {"protocol_violations",     IBS_UNIT_COUNT,           ROW(protocol_violations)},
    {"bad_icrc",                IBS_UNIT_COUNT,           ROW(bad_icrc), .traits = IBS_COLUMN_NEEDS_CRC},
    {"udp_source_port",         IBS_UNIT_IDENTIFIER,      ROW(udp_source_port), OF_QP(ibs_read_i32)},
    {"dscp",                    IBS_UNIT_IDENTIFIER,      ROW(dscp), OF_QP(ibs_read_i32)},
    {"vlan",                    IBS_UNIT_IDENTIFIER,      ROW(vlan), OF_QP(ibs_read_i32)},
    {"sl",                      IBS_UNIT_IDENTIFIER,      ROW(sl), OF_QP(ibs_read_i32)},
    {"mtu",                     IBS_UNIT_IDENTIFIER,      ROW(mtu), OF_QP(ibs_read_i32)},
    {0},
};
/* clang-format on */

struct ibs_schema ibs_schema_for(const struct ibs_analysis *analysis, const struct ibs_column *columns,
                                 unsigned omitted)
{
    return (struct ibs_schema){.columns = columns,
                               .omitted = omitted,
                               .unknown = ibs_analysis_options(analysis)->verify_crc ? 0 : IBS_COLUMN_NEEDS_CRC,
                               .time_digits = ibs_analysis_counts(analysis)->time_digits};
}

void ibs_visit_qp(const struct ibs_analysis *analysis, const struct ibs_qp_row *row,
                  const struct ibs_statistics_visitor *visitor)
{
    struct ibs_schema schema = ibs_schema_for(analysis, ibs_qp_columns, IBS_COLUMN_OF_HOSTS);
    ibs_visit_record(&schema, row, visitor);
}

/* Every quantity that is stored as it is read adds up. */
static void add_counters(const struct ibs_column *column, char *sum, const char *record)
{
    for (; column->key; column++) {
        if (column->members && column->read != read_distribution_pointer)
            add_counters(column->members, sum + column->offset, record + column->offset);
        else if (!column->read && column->unit <= IBS_UNIT_NANOSECONDS && !(column->traits & IBS_COLUMN_OF_HOSTS))
            *(uint64_t *)(sum + column->offset) += *(const uint64_t *)(record + column->offset);
    }
}

void ibs_host_row_add(struct ibs_host_row *hosts, const struct ibs_qp_row *row)
{
    struct ibs_qp_row *sum = &hosts->sum;
    if (hosts->qps++ == 0)
        *sum = (struct ibs_qp_row){.id = row->id,
                                   .address = row->address,
                                   .peer_address = row->peer_address,
                                   .first_frame = row->first_frame,
                                   .first_ns = row->first_ns,
                                   .message_sizes = &hosts->message_sizes,
                                   .ack_latency_ns = &hosts->ack_latency_ns};
    sum->id = MIN(sum->id, row->id);
    sum->first_frame = MIN(sum->first_frame, row->first_frame);
    sum->first_ns = MIN(sum->first_ns, row->first_ns);
    sum->last_ns = MAX(sum->last_ns, row->last_ns);
    add_counters(ibs_qp_columns, (char *)sum, (const char *)row);
    ibs_histogram_merge(&hosts->message_sizes, row->message_sizes);
    ibs_histogram_merge(&hosts->ack_latency_ns, row->ack_latency_ns);
}

void ibs_host_row_clear(struct ibs_host_row *hosts)
{
    ibs_histogram_clear(&hosts->message_sizes);
    ibs_histogram_clear(&hosts->ack_latency_ns);
    *hosts = (struct ibs_host_row){0};
}

static bool read_drops(const void *record, struct ibs_cell *cell)
{
    const struct ibs_capture_counts *counts = record;
    cell->number = counts->dropped;
    return counts->drops_known;
}

static bool read_capture_start(const void *record, struct ibs_cell *cell)
{
    const struct ibs_capture_counts *counts = record;
    return counts->frames > 0 && ibs_read_i64(&counts->first_ns, cell);
}

static bool read_capture_duration(const void *record, struct ibs_cell *cell)
{
    const struct ibs_capture_counts *counts = record;
    return counts->frames > 0 && ibs_read_i64(&(int64_t){counts->last_ns - counts->first_ns}, cell);
}

/* clang-format off */
#define COUNTS(member) .offset = offsetof(struct ibs_capture_counts, member)
static const struct ibs_column capture_columns[] = {
    {"frames",      IBS_UNIT_COUNT,       COUNTS(frames)},
    {"rdma_frames", IBS_UNIT_COUNT,       COUNTS(contents[IBS_CONTENT_RDMA])},
    {"truncated",   IBS_UNIT_COUNT,       COUNTS(truncated)},
    {"malformed",   IBS_UNIT_COUNT,       COUNTS(malformed)},
    {"duplicates",  IBS_UNIT_COUNT,       COUNTS(duplicates)},
    {"bad_icrc",    IBS_UNIT_COUNT,       COUNTS(bad_icrc), .traits = IBS_COLUMN_NEEDS_CRC},
    {"bad_vcrc",    IBS_UNIT_COUNT,       COUNTS(bad_vcrc), .traits = IBS_COLUMN_NEEDS_CRC},
    {"dropped",     IBS_UNIT_COUNT,       .read = read_drops},
    {"first_time",  IBS_UNIT_TIME,        .read = read_capture_start},
    {"duration_ns", IBS_UNIT_NANOSECONDS, .read = read_capture_duration},
    {0},
};
/* clang-format on */

void ibs_visit_capture(const struct ibs_analysis *analysis, const struct ibs_statistics_visitor *visitor)
{
    const struct ibs_capture_counts *counts = ibs_analysis_counts(analysis);
    struct ibs_schema schema = ibs_schema_for(analysis, capture_columns, 0);
    ibs_visit_record(&schema, counts, visitor);
    visitor->begin_group(visitor->context, "other_frames");
    for (enum ibs_content content = IBS_CONTENT_RDMA + 1; content < IBS_CONTENT_COUNT; content++)
        if (counts->contents[content])
            visitor->number(visitor->context, ibs_content_key(content), counts->contents[content]);
    visitor->end_group(visitor->context);
}
