/* The statistics as named values. */
#include "lib/text/statistics.h"

#include "lib/text/text.h"

typedef const struct ibs_statistics_visitor visitor_t;

static void number(visitor_t *visitor, const char *key, uint64_t value)
{
    visitor->number(visitor->context, key, value);
}

static void number_if(visitor_t *visitor, const char *key, bool known, uint64_t value)
{
    if (known)
        number(visitor, key, value);
    else
        visitor->unknown(visitor->context, key);
}

static void learned(visitor_t *visitor, const char *key, int32_t value)
{
    number_if(visitor, key, value != IBS_UNKNOWN, (uint64_t)value);
}

static void text_if(visitor_t *visitor, const char *key, const char *value)
{
    if (value)
        visitor->text(visitor->context, key, value);
    else
        visitor->unknown(visitor->context, key);
}

static void address(visitor_t *visitor, const char *key, const struct ibs_address *value, GString *scratch)
{
    ibs_append_address(g_string_truncate(scratch, 0), value);
    text_if(visitor, key, scratch->str);
}

static void span(visitor_t *visitor, bool known, int64_t first_ns, int64_t last_ns, unsigned digits, GString *scratch)
{
    ibs_append_time(g_string_truncate(scratch, 0), first_ns, digits);
    text_if(visitor, "first_time", known ? scratch->str : NULL);
    number_if(visitor, "duration_ns", known, (uint64_t)(last_ns - first_ns));
}

static void messages(visitor_t *visitor, const char *key, const struct ibs_tally tallies[IBS_MESSAGE_KINDS])
{
    visitor->begin_group(visitor->context, key);
    for (enum ibs_message kind = 0; kind < IBS_MESSAGE_KINDS; kind++) {
        if (tallies[kind].count == 0)
            continue;
        visitor->begin_group(visitor->context, ibs_message_key(kind));
        number(visitor, "count", tallies[kind].count);
        number(visitor, "bytes", tallies[kind].bytes);
        visitor->end_group(visitor->context);
    }
    visitor->end_group(visitor->context);
}

static void naks(visitor_t *visitor, const struct ibs_qp_row *row)
{
    visitor->begin_group(visitor->context, "naks_sent");
    number(visitor, "sequence", row->naks_sent[IBS_NAK_SEQUENCE]);
    number(visitor, "rnr", row->rnr_naks_sent);
    number(visitor, "invalid_request", row->naks_sent[IBS_NAK_INVALID_REQUEST]);
    number(visitor, "remote_access", row->naks_sent[IBS_NAK_REMOTE_ACCESS]);
    number(visitor, "remote_operational", row->naks_sent[IBS_NAK_REMOTE_OPERATIONAL]);
    visitor->end_group(visitor->context);
}

static void distribution(visitor_t *visitor, const char *key, const struct ibs_histogram *histogram)
{
    if (ibs_histogram_count(histogram) == 0) {
        visitor->unknown(visitor->context, key);
        return;
    }
    visitor->begin_group(visitor->context, key);
    number(visitor, "p50", ibs_histogram_percentile(histogram, 50));
    number(visitor, "p99", ibs_histogram_percentile(histogram, 99));
    number(visitor, "max", histogram->max);
    visitor->end_group(visitor->context);
}

void ibs_visit_capture(const struct ibs_analysis *analysis, const struct ibs_statistics_visitor *visitor)
{
    const struct ibs_capture_counts *counts = ibs_analysis_counts(analysis);
    bool verified = ibs_analysis_options(analysis)->verify_crc;
    g_autoptr(GString) scratch = g_string_new(NULL);
    number(visitor, "frames", counts->frames);
    number(visitor, "rdma_frames", counts->contents[IBS_CONTENT_RDMA]);
    number(visitor, "truncated", counts->truncated);
    number(visitor, "malformed", counts->malformed);
    number(visitor, "duplicates", counts->duplicates);
    number_if(visitor, "bad_icrc", verified, counts->bad_icrc);
    number_if(visitor, "bad_vcrc", verified, counts->bad_vcrc);
    number_if(visitor, "dropped", counts->drops_known, counts->dropped);
    span(visitor, counts->frames > 0, counts->first_ns, counts->last_ns, counts->time_digits, scratch);
    visitor->begin_group(visitor->context, "other_frames");
    for (enum ibs_content content = IBS_CONTENT_RDMA + 1; content < IBS_CONTENT_COUNT; content++)
        if (counts->contents[content])
            number(visitor, ibs_content_key(content), counts->contents[content]);
    visitor->end_group(visitor->context);
}

void ibs_visit_qp(const struct ibs_analysis *analysis, const struct ibs_qp_row *row,
                  const struct ibs_statistics_visitor *visitor)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    address(visitor, "address", &row->address, scratch);
    learned(visitor, "qpn", row->qpn);
    address(visitor, "peer_address", &row->peer_address, scratch);
    number(visitor, "peer_qpn", row->peer_qpn);
    text_if(visitor, "transport", row->transport == IBS_NO_TRANSPORT ? NULL : ibs_transport_key(row->transport));
    text_if(visitor, "paired_by", ibs_pairing_key(row->paired_by));
    visitor->frame(visitor->context, "first_frame", row->first_frame);
    span(visitor, true, row->first_ns, row->last_ns, ibs_analysis_counts(analysis)->time_digits, scratch);
    number(visitor, "packets", row->packets);
    number(visitor, "wire_bytes", row->wire_bytes);
    number(visitor, "payload_bytes", row->payload_bytes);
    messages(visitor, "messages", row->messages);
    messages(visitor, "failed_messages", row->failed_messages);
    number(visitor, "retransmitted_packets", row->retransmitted_packets);
    number(visitor, "retry_rounds", row->retry_rounds);
    number(visitor, "missed_by_capture", row->missed_by_capture);
    number(visitor, "reordered_packets", row->reordered_packets);
    naks(visitor, row);
    distribution(visitor, "message_bytes", row->message_sizes);
    distribution(visitor, "ack_latency_ns", row->ack_latency_ns);
    learned(visitor, "udp_source_port", row->udp_source_port);
    learned(visitor, "dscp", row->dscp);
    learned(visitor, "vlan", row->vlan);
    learned(visitor, "sl", row->sl);
    learned(visitor, "mtu", row->mtu);
}
