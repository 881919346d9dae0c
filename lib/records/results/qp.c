/* The columns of a QP, and their sums for a pair of hosts. */
#include "lib/records/results.h"

bool ibs_read_distribution(const void *histogram, struct ibs_cell *cell)
{
    cell->pointer = histogram;
    return ibs_histogram_count(histogram) > 0;
}

static bool read_distribution_pointer(const void *member, struct ibs_cell *cell)
{
    return ibs_read_distribution(*(const struct ibs_histogram *const *)member, cell);
}

IBS_NUMBER_READER(read_p50, struct ibs_histogram, ibs_histogram_percentile(it, 50))
IBS_NUMBER_READER(read_p99, struct ibs_histogram, ibs_histogram_percentile(it, 99))
IBS_NUMBER_READER(read_tally, struct ibs_tally, it->count)
IBS_TEXT_READER(read_transport, enum ibs_transport, *it == IBS_NO_TRANSPORT ? NULL : ibs_transport_key(*it))
IBS_TEXT_READER(read_pairing, enum ibs_pairing, ibs_pairing_key(*it))
IBS_READER(read_duration, struct ibs_qp_row, ibs_cell_set_signed(cell, it->last_ns - it->first_ns))

/* Samples alone have no rate. */
static bool read_goodput(const void *record, struct ibs_cell *cell)
{
    const struct ibs_qp_row *row = record;
    return !row->counters.estimate.packets && !row->counters.switch_drops &&
           ibs_cell_set_bit_rate(cell, row->payload_bytes, row->last_ns - row->first_ns);
}

/* A switch may hold a sample back for a second, and a few samples say little of the time that they span. */
static bool read_estimated_rate(const void *record, struct ibs_cell *cell)
{
    enum {
        FEWEST_SAMPLES = 10
    };
    const struct ibs_qp_row *row = record;
    int64_t duration_ns = row->last_ns - row->first_ns;
    return row->counters.estimate.packets && row->packets >= FEWEST_SAMPLES && duration_ns >= IBS_SECOND_NS &&
           ibs_cell_set_bit_rate(cell, row->counters.estimate.payload_bytes, duration_ns);
}

/* It can be 0, as for a QP that sends only ACKs. */
static bool read_estimated_payload(const void *member, struct ibs_cell *cell)
{
    const struct ibs_qp_estimate *estimate =
        (const void *)((const char *)member - offsetof(struct ibs_qp_estimate, payload_bytes));
    cell->number = estimate->payload_bytes;
    return estimate->packets > 0;
}

static bool read_idle(const void *record, struct ibs_cell *cell)
{
    cell->real = 100 * ((const struct ibs_qp_row *)record)->idle_share;
    return cell->real >= 0;
}

/* clang-format off */
#define DISTRIBUTION(UNIT) { \
    {"p50", UNIT, .read = read_p50}, \
    {"p99", UNIT, .read = read_p99}, \
    {"max", UNIT, IBS_MEMBER(struct ibs_histogram, max)}, \
    {0}}
const struct ibs_column ibs_distribution_columns[] = DISTRIBUTION(IBS_UNIT_NANOSECONDS);
static const struct ibs_column size_columns[] = DISTRIBUTION(IBS_UNIT_BYTES);

static const struct ibs_column tally_columns[] = {
    {"count", IBS_UNIT_COUNT, IBS_MEMBER(struct ibs_tally, count)},
    {"bytes", IBS_UNIT_BYTES, IBS_MEMBER(struct ibs_tally, bytes)},
    {0},
};

#define TALLY(key, kind) {key, IBS_UNIT_GROUP, (kind) * sizeof(struct ibs_tally), .read = read_tally, tally_columns, .traits = IBS_COLUMN_SPARSE}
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

#define ROW(member) IBS_MEMBER(struct ibs_qp_row, member)
#define SHOWN(text, place) .heading = (text), .rank = (place)
#define MARKED(text, MARK) .title = (text), .marks = IBS_MARK_##MARK
static const struct ibs_column nak_columns[] = {
    {"sequence",           IBS_UNIT_COUNT, ROW(counters.naks_sent[IBS_NAK_SEQUENCE]), MARKED("NAKs", NAK)},
    {"rnr",                IBS_UNIT_COUNT, ROW(counters.rnr_naks_sent), MARKED("RNR NAKs", RNR_NAK)},
    {"invalid_request",    IBS_UNIT_COUNT, ROW(counters.naks_sent[IBS_NAK_INVALID_REQUEST]), MARKED("NAKs", NAK)},
    {"remote_access",      IBS_UNIT_COUNT, ROW(counters.naks_sent[IBS_NAK_REMOTE_ACCESS]), MARKED("NAKs", NAK)},
    {"remote_operational", IBS_UNIT_COUNT, ROW(counters.naks_sent[IBS_NAK_REMOTE_OPERATIONAL]), MARKED("NAKs", NAK)},
    {"invalid_rd_request", IBS_UNIT_COUNT, ROW(counters.naks_sent[IBS_NAK_INVALID_RD_REQUEST]), .traits = IBS_COLUMN_SPARSE, MARKED("NAKs", NAK)},
    {0},
};

#define ESTIMATE(member) ROW(counters.estimate.member), .traits = IBS_COLUMN_NONZERO | IBS_COLUMN_OPTIONAL
#define OF_QP .traits = IBS_COLUMN_OF_QP
const struct ibs_column ibs_qp_columns[] = {
    {"address",                 IBS_UNIT_ADDRESS,         ROW(address)},
    {"qpn",                     IBS_UNIT_IDENTIFIER,      ROW(qpn), OF_QP},
    {"peer_address",            IBS_UNIT_ADDRESS,         ROW(peer_address)},
    {"peer_qpn",                IBS_UNIT_IDENTIFIER,      ROW(peer_qpn), OF_QP},
    {"qps",                     IBS_UNIT_COUNT,           IBS_MEMBER(struct ibs_host_row, qps), .traits = IBS_COLUMN_OF_HOSTS},
    {"transport",               IBS_UNIT_TEXT,            ROW(transport), read_transport, OF_QP},
    {"paired_by",               IBS_UNIT_TEXT,            ROW(paired_by), read_pairing, OF_QP},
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
    {"max_bytes_in_flight",     IBS_UNIT_BYTES,           ROW(most_bytes_in_flight), OF_QP},
    {"idle_percent",            IBS_UNIT_REAL,            .read = read_idle, OF_QP},
    {"retransmitted_packets",   IBS_UNIT_COUNT,           ROW(counters.retransmitted_packets), MARKED("Resent", RETRANSMISSION)},
    {"retry_rounds",            IBS_UNIT_COUNT,           ROW(counters.retry_rounds)},
    {"retries_after_nak",       IBS_UNIT_COUNT,           ROW(counters.retries_after_nak)},
    {"retries_after_rnr",       IBS_UNIT_COUNT,           ROW(counters.retries_after_rnr)},
    {"retries_after_timeout",   IBS_UNIT_COUNT,           ROW(counters.retries_after_timeout), MARKED("Timeouts", RETRY_AFTER_TIMEOUT)},
    {"retry_wait_ns",           IBS_UNIT_NANOSECONDS,     ROW(counters.retry_ns)},
    {"rnr_wait_ns",             IBS_UNIT_NANOSECONDS,     ROW(counters.rnr_wait_ns)},
    {"missed_by_capture",       IBS_UNIT_COUNT,           ROW(counters.missed_by_capture), SHOWN("MISSED", 4)},
    {"reordered_packets",       IBS_UNIT_COUNT,           ROW(counters.reordered_packets), SHOWN("REORDERED", 4), MARKED("Reordered", REORDERED)},
    {"naks_sent",               IBS_UNIT_GROUP,           .members = nak_columns},
    {"ecn_marked_packets",      IBS_UNIT_COUNT,           ROW(counters.ecn_marked_packets), MARKED("Congested", CONGESTED)},
    {"cnps_sent",               IBS_UNIT_COUNT,           ROW(counters.cnps_sent), MARKED("CNPs", CNP)},
    {"fecn_packets",            IBS_UNIT_COUNT,           ROW(counters.fecn_packets), MARKED("Congested", CONGESTED)},
    {"becn_packets",            IBS_UNIT_COUNT,           ROW(counters.becn_packets)},
    {"atomics_answered",        IBS_UNIT_COUNT,           ROW(counters.atomics_answered)},
    {"protocol_violations",     IBS_UNIT_COUNT,           ROW(counters.protocol_violations), SHOWN("VIOLATIONS", 4)},
    {"bad_icrc",                IBS_UNIT_COUNT,           ROW(counters.bad_icrc), .traits = IBS_COLUMN_NEEDS_CRC, SHOWN("BAD-ICRC", 2)},
    {"udp_source_port",         IBS_UNIT_IDENTIFIER,      ROW(udp_source_port), OF_QP},
    {"dscp",                    IBS_UNIT_IDENTIFIER,      ROW(dscp), OF_QP},
    {"vlan",                    IBS_UNIT_IDENTIFIER,      ROW(vlan), OF_QP},
    {"sl",                      IBS_UNIT_IDENTIFIER,      ROW(sl), OF_QP},
    {"mtu",                     IBS_UNIT_IDENTIFIER,      ROW(mtu), OF_QP},
    {"switch_drops",            IBS_UNIT_COUNT,           ROW(counters.switch_drops), SHOWN("DROPPED", 2)},
    {"estimated_packets",       IBS_UNIT_COUNT,           ESTIMATE(packets)},
    {"estimated_wire_bytes",    IBS_UNIT_BYTES,           ESTIMATE(wire_bytes)},
    {"estimated_payload_bytes", IBS_UNIT_BYTES,           ROW(counters.estimate.payload_bytes), read_estimated_payload, .traits = IBS_COLUMN_OPTIONAL},
    {"estimated_bits_per_second", IBS_UNIT_BITS_PER_SECOND, .read = read_estimated_rate, .traits = IBS_COLUMN_OPTIONAL},
    {0},
};
/* clang-format on */

/* Every quantity that is stored as it is read adds up. */
static void add_counters(const struct ibs_column *column, char *sum, const char *record)
{
    for (; column->key; column++) {
        if (column->members && column->read != read_distribution_pointer)
            add_counters(column->members, sum + column->offset, record + column->offset);
        else if (column->storage == IBS_STORED_U64 && column->unit <= IBS_UNIT_NANOSECONDS &&
                 !(column->traits & IBS_COLUMN_OF_HOSTS))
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
