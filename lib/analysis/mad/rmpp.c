/* RMPP as Linux's mad_rmpp.c receives it: segments count from 1, each repeats the class's headers, and the last one's
 * payload length, which starts after the RMPP header, tells its padding. */
#include "lib/analysis/mad/rmpp.h"

enum {
    MAX_TRANSFERS = 1 << 14,
    PAYLOAD_BYTES = IBS_MAD_BYTES - IBS_RMPP_OFFSET - ibs_rmpp_size,
    MAX_GAP = 1024, /* segments. A receiver's window is far smaller, so a wider gap will never be filled */
};

/* How long Linux waits for a transfer to end, and remembers one that did. */
#define OPEN_NS (40 * IBS_SECOND_NS)
#define CLOSED_NS (10 * IBS_SECOND_NS)

struct transfer_key {
    uint64_t transaction_id;
    struct ibs_mad_peer requester; /* who chose the ID */
    uint8_t mgmt_class, method, unused[4];
};

struct transfer {
    struct transfer_key key;
    ibs_frame_id request;
    int64_t request_ns;
    uint8_t *bytes;      /* the headers, then each segment's data in its place */
    bool *seen;          /* by segment, from 0 */
    uint32_t room;       /* in segments */
    uint32_t contiguous; /* segments from the first on */
    uint32_t last;       /* the last segment's number, or 0 */
    uint32_t padding;
};

void ibs_reassembly_init(struct ibs_reassembly *reassembly, struct ibs_mad_totals *totals)
{
    reassembly->totals = totals;
    ibs_aging_init(&reassembly->open, sizeof(struct transfer_key), sizeof(struct transfer), MAX_TRANSFERS);
    ibs_aging_init(&reassembly->closed, sizeof(struct transfer_key), sizeof(struct transfer), MAX_TRANSFERS);
}

void ibs_reassembly_clear(struct ibs_reassembly *reassembly)
{
    ibs_reassembly_finish(reassembly);
    ibs_aging_clear(&reassembly->open);
    ibs_aging_clear(&reassembly->closed);
    g_free(reassembly->delivered);
}

static struct transfer_key key_of(const struct ibs_mad_view *mad)
{
    return (struct transfer_key){.transaction_id = ibs_mad_transaction_id(mad->bytes),
                                 .requester = ibs_mad_is_response(mad->bytes) ? mad->destination : mad->source,
                                 .mgmt_class = mad->topic.mgmt_class,
                                 .method = mad->topic.method};
}

/* What `segments` take together with the headers. */
static size_t size_of(const struct transfer *transfer, uint32_t segments)
{
    size_t headers = ibs_mad_data_offset(transfer->key.mgmt_class);
    return segments ? headers + segments * (IBS_MAD_BYTES - headers) : 0;
}

/* `outcome` is the total to count it in. */
static void close_transfer(struct ibs_reassembly *reassembly, struct transfer *transfer, uint64_t *outcome)
{
    ++*outcome;
    reassembly->held_bytes -= size_of(transfer, transfer->room);
    g_free(transfer->bytes);
    g_free(transfer->seen);
    if (ibs_aging_is_full(&reassembly->closed))
        ibs_aging_remove(&reassembly->closed, ibs_aging_oldest(&reassembly->closed));
    struct transfer *closed = ibs_aging_add(&reassembly->closed, &transfer->key, ibs_aging_time(transfer));
    closed->request = transfer->request;
    closed->request_ns = transfer->request_ns;
    closed->contiguous = transfer->contiguous;
    ibs_aging_remove(&reassembly->open, transfer);
}

bool ibs_reassembly_knows(const struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment)
{
    struct transfer_key key = key_of(segment);
    return ibs_aging_find(&reassembly->open, &key) || ibs_aging_find(&reassembly->closed, &key);
}

void ibs_reassembly_start(struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment)
{
    struct transfer_key key = key_of(segment);
    struct transfer *transfer = ibs_aging_find(&reassembly->open, &key);
    if (transfer || ibs_aging_is_full(&reassembly->open))
        close_transfer(reassembly, transfer ? transfer : ibs_aging_oldest(&reassembly->open),
                       &reassembly->totals->rmpp_incomplete);
    transfer = ibs_aging_find(&reassembly->closed, &key);
    if (transfer)
        ibs_aging_remove(&reassembly->closed, transfer);
    transfer = ibs_aging_add(&reassembly->open, &key, segment->now_ns);
    transfer->request = segment->packet->verdict.request;
    transfer->request_ns = segment->time_ns - segment->packet->verdict.latency_ns;
}

/* Makes room for segment `number`, if need be at the cost of the transfers that have been idle the longest. */
static bool make_room(struct ibs_reassembly *reassembly, struct transfer *transfer, uint32_t number)
{
    if (size_of(transfer, number) > IBS_RMPP_MAX_TRANSFER_BYTES)
        return false;
    if (number <= transfer->room)
        return true;
    uint32_t room = MAX(number, transfer->room + transfer->room / 2);
    reassembly->held_bytes += size_of(transfer, room) - size_of(transfer, transfer->room);
    while (reassembly->held_bytes > IBS_RMPP_MAX_HELD_BYTES)
        close_transfer(reassembly, ibs_aging_oldest(&reassembly->open), &reassembly->totals->rmpp_too_large);
    transfer->bytes = g_realloc(transfer->bytes, size_of(transfer, room));
    transfer->seen = g_realloc(transfer->seen, room);
    memset(transfer->seen + transfer->room, 0, room - transfer->room);
    transfer->room = room;
    return true;
}

static void store(struct transfer *transfer, const struct ibs_mad_view *segment, uint32_t number)
{
    const uint8_t *rmpp = segment->bytes + IBS_RMPP_OFFSET;
    uint32_t headers = ibs_mad_data_offset(transfer->key.mgmt_class);
    uint32_t skipped = number == 1 ? 0 : headers;
    memcpy(transfer->bytes + size_of(transfer, number - 1), segment->bytes + skipped, IBS_MAD_BYTES - skipped);
    transfer->seen[number - 1] = true;
    if (ibs_rmpp_flags(rmpp) & IBS_RMPP_LAST && (!transfer->last || number < transfer->last)) {
        uint32_t length = ibs_rmpp_payload_length(rmpp);
        transfer->last = number;
        transfer->padding = length > PAYLOAD_BYTES ? 0 : MIN(PAYLOAD_BYTES - length, IBS_MAD_BYTES - headers);
    }
    while (transfer->contiguous < transfer->room && transfer->seen[transfer->contiguous])
        transfer->contiguous++;
}

static void deliver(struct ibs_reassembly *reassembly, struct transfer *transfer, struct ibs_verdict *verdict)
{
    /* A transfer of one segment is decoded where it lies. */
    if (transfer->last > 1) {
        g_free(reassembly->delivered);
        verdict->reassembled = reassembly->delivered = g_steal_pointer(&transfer->bytes);
        verdict->reassembled_size = (uint32_t)size_of(transfer, transfer->last) - transfer->padding;
    }
    close_transfer(reassembly, transfer, &reassembly->totals->rmpp_completed);
}

static bool can_be_placed(const struct transfer *transfer, const struct ibs_mad_view *segment, uint32_t number)
{
    bool first = (ibs_rmpp_flags(segment->bytes + IBS_RMPP_OFFSET) & IBS_RMPP_FIRST) != 0;
    return segment->size >= IBS_MAD_BYTES && first == (number == 1) && number > transfer->contiguous &&
           number - transfer->contiguous <= MAX_GAP;
}

static bool is_repeat(const struct transfer *transfer, uint32_t number)
{
    return number && (number <= transfer->contiguous || (number <= transfer->room && transfer->seen[number - 1]));
}

void ibs_reassembly_add(struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment)
{
    struct ibs_verdict *verdict = &segment->packet->verdict;
    struct transfer_key key = key_of(segment);
    struct transfer *open = ibs_aging_find(&reassembly->open, &key);
    const struct transfer *transfer = open ? open : ibs_aging_find(&reassembly->closed, &key);
    uint32_t number = ibs_rmpp_segment_number(segment->bytes + IBS_RMPP_OFFSET);
    if (is_repeat(transfer, number)) {
        reassembly->totals->rmpp_repeated_segments++;
        verdict->marks |= IBS_MARK_MAD_RETRY;
        return;
    }
    if (transfer->request) {
        verdict->request = transfer->request;
        verdict->latency_ns = MAX(segment->time_ns - transfer->request_ns, 0);
    }
    if (!open || !can_be_placed(open, segment, number))
        return;
    ibs_aging_touch(&reassembly->open, open, segment->now_ns);
    if (!make_room(reassembly, open, number)) {
        close_transfer(reassembly, open, &reassembly->totals->rmpp_too_large);
        return;
    }
    store(open, segment, number);
    if (open->last && open->contiguous >= open->last)
        deliver(reassembly, open, verdict);
}

void ibs_reassembly_abort(struct ibs_reassembly *reassembly, const struct ibs_mad_view *mad)
{
    struct transfer_key key = key_of(mad);
    struct transfer *transfer = ibs_aging_find(&reassembly->open, &key);
    if (!transfer) {
        /* A receiver answers with the response bit turned over. */
        key.method ^= IBS_METHOD_RESPONSE;
        transfer = ibs_aging_find(&reassembly->open, &key);
    }
    if (transfer)
        close_transfer(reassembly, transfer, &reassembly->totals->rmpp_aborted);
}

void ibs_reassembly_tick(struct ibs_reassembly *reassembly, int64_t now_ns)
{
    for (struct transfer *transfer; (transfer = ibs_aging_expired(&reassembly->open, now_ns, OPEN_NS));)
        close_transfer(reassembly, transfer, &reassembly->totals->rmpp_incomplete);
    for (struct transfer *transfer; (transfer = ibs_aging_expired(&reassembly->closed, now_ns, CLOSED_NS));)
        ibs_aging_remove(&reassembly->closed, transfer);
}

void ibs_reassembly_finish(struct ibs_reassembly *reassembly)
{
    for (struct transfer *transfer; (transfer = ibs_aging_oldest(&reassembly->open));)
        close_transfer(reassembly, transfer, &reassembly->totals->rmpp_incomplete);
}
