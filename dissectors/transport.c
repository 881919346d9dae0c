#include "dissectors/transport.h"

#include "dissectors/ib_types.h"
#include "dissectors/opcode.h"

enum {
    Q_KEY_MANAGEMENT = 1,
    Q_KEY_PRIVILEGED
};

static const struct ibs_name q_key_uses[] = {
    {Q_KEY_MANAGEMENT, "well-known key of QP 1"},
    {Q_KEY_PRIVILEGED, "privileged key of QP 1"},
    {0, NULL},
};

static const struct ibs_name selectivity_names[] = {{0, "range"}, {1, "whole memory region"}, {0, NULL}};
static const struct ibs_name placement_names[] = {{1, "GlobalVisibility"}, {2, "Persistence"}, {0, NULL}};

static const struct ibs_name aeth_kinds[] = {
    {IBS_AETH_ACK, "ACK"},
    {IBS_AETH_RNR_NAK, "RNR NAK"},
    {IBS_AETH_NAK, "NAK"},
    {0, NULL},
};

const struct ibs_name ibs_nak_names[] = {
    {IBS_NAK_SEQUENCE, "PSN sequence error"},           {IBS_NAK_INVALID_REQUEST, "invalid request"},
    {IBS_NAK_REMOTE_ACCESS, "remote access error"},     {IBS_NAK_REMOTE_OPERATIONAL, "remote operational error"},
    {IBS_NAK_INVALID_RD_REQUEST, "invalid RD request"}, {0, NULL},
};

/* In units of 10 microseconds the codes run 1, 2, 3, 4, 6, 8, 12 and so on, and code 0 is the one after 31. */
uint64_t ibs_rnr_timer_ns(uint32_t code)
{
    if (code == 0)
        code = 32;
    uint64_t units = code == 1 ? 1 : (uint64_t)(2 + code % 2) << (code / 2 - 1);
    return units * 10000;
}

static bool q_key_use(const struct ibs_header *header, struct ibs_value *value)
{
    uint32_t key = IBS_HTON32(ibs_deth_q_key(header->bytes));
    value->number = key == IBS_QP1_WELL_KNOWN_Q_KEY ? Q_KEY_MANAGEMENT : Q_KEY_PRIVILEGED;
    return key == IBS_QP1_WELL_KNOWN_Q_KEY || key == IBS_QP1_PRIVILEGED_Q_KEY;
}

static bool is_ack(const struct ibs_header *header)
{
    return ibs_syndrome_kind(ibs_aeth_syndrome(header->bytes)) == IBS_AETH_ACK;
}

static bool is_rnr_nak(const struct ibs_header *header)
{
    return ibs_syndrome_kind(ibs_aeth_syndrome(header->bytes)) == IBS_AETH_RNR_NAK;
}

static bool is_nak(const struct ibs_header *header)
{
    return ibs_syndrome_kind(ibs_aeth_syndrome(header->bytes)) == IBS_AETH_NAK;
}

static bool rnr_timer(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = ibs_rnr_timer_ns(ibs_syndrome_value(ibs_aeth_syndrome(header->bytes)));
    return true;
}

IBS_DEFINE_LAYOUT(bth, "bth", "Base Transport Header", IBS_BTH_FIELDS);
IBS_DEFINE_LAYOUT(rdeth, "rdeth", "Reliable Datagram Extended Transport Header", IBS_RDETH_FIELDS);
IBS_DEFINE_LAYOUT(deth, "deth", "Datagram Extended Transport Header", IBS_DETH_FIELDS);
IBS_DEFINE_LAYOUT(xrceth, "xrceth", "XRC Extended Transport Header", IBS_XRCETH_FIELDS);
IBS_DEFINE_LAYOUT(feth, "feth", "Flush Extended Transport Header", IBS_FETH_FIELDS);
IBS_DEFINE_LAYOUT(reth, "reth", "RDMA Extended Transport Header", IBS_RETH_FIELDS);
IBS_DEFINE_LAYOUT(atomic_eth, "atomic_eth", "Atomic Extended Transport Header", IBS_ATOMIC_ETH_FIELDS);
IBS_DEFINE_LAYOUT(aeth, "aeth", "ACK Extended Transport Header", IBS_AETH_FIELDS);
IBS_DEFINE_LAYOUT(atomic_ack_eth, "atomic_ack_eth", "Atomic ACK Extended Transport Header", IBS_ATOMIC_ACK_ETH_FIELDS);
IBS_DEFINE_LAYOUT(immdt, "immdt", "Immediate Data", IBS_IMMDT_FIELDS);
IBS_DEFINE_LAYOUT(ieth, "ieth", "Invalidate Extended Transport Header", IBS_IETH_FIELDS);
IBS_DEFINE_LAYOUT(crc, "crc", "CRCs", IBS_CRC_FIELDS);
