/* What sFlow says beside the packets that it samples: of itself, of drops, and of PFC. */
#ifndef IBS_ANALYSIS_SWITCHES_SFLOW_H
#define IBS_ANALYSIS_SWITCHES_SFLOW_H

#include "dissectors/sflow.h"
#include "lib/analysis/switches/numbering.h"
#include "lib/base/aging_table.h"

struct ibs_sflow {
    struct ibs_aging_table agents, pfc_ports;
    struct ibs_gaps gaps;
    uint64_t samples; /* of RDMA packets, less drop notifications */
    uint32_t lowest_rate, highest_rate;

    /* Of the latest datagram. */
    struct ibs_sflow_datagram datagram;
    uint64_t sender; /* stands for its agent, and the collector that it went to */
    bool is_copy;    /* the capture recorded it twice */
};

void ibs_sflow_init(struct ibs_sflow *sflow);
void ibs_sflow_clear(struct ibs_sflow *sflow);

/* These take the packet in hand: a datagram, and then each of its samples of RDMA or of counters. Behind a BPF filter,
 * gaps mean nothing. */
void ibs_sflow_feed_datagram(struct ibs_sflow *sflow, const struct ibs_event_stream *events, bool filtered);
void ibs_sflow_feed_rdma(struct ibs_sflow *sflow, struct ibs_event_stream *events,
                         const struct ibs_sflow_sample *sample);
void ibs_sflow_feed_counters(struct ibs_sflow *sflow, struct ibs_event_stream *events);

/* Stands for a place at which the latest datagram's switch samples, and which a packet passes once. */
uint64_t ibs_sflow_sampler(const struct ibs_sflow *sflow, const struct ibs_sflow_sample *sample);

/* Tells of the datagrams that are missing since the last call. */
void ibs_sflow_review(struct ibs_sflow *sflow, struct ibs_event_stream *events);
void ibs_sflow_finish(struct ibs_sflow *sflow, struct ibs_event_stream *events);

#endif
