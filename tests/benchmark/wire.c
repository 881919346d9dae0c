/* Builds the workload's packets, with valid CRCs. */
#include "tests/benchmark/wire.h"

#include <string.h>

#include <glib.h>
#include <zlib.h>

enum {
    ERF_SIZE = 16,
    LRH_SIZE = 8,
    ETHERNET_SIZE = 14,
    IP_SIZE = 20,
    UDP_SIZE = 8,
    BTH_SIZE = 12,
    ICRC_SIZE = 4,
    VCRC_SIZE = 2,
    FRAME_ROOM = WIRE_MTU + 256
};

static uint8_t *put(uint8_t *at, unsigned size, uint64_t value)
{
    for (unsigned i = size; i-- > 0; value >>= 8)
        at[i] = (uint8_t)value;
    return at + size;
}

static uint32_t transport_size(const struct wire_packet *packet)
{
    return BTH_SIZE + 4 * packet->word_count + packet->zeros + ICRC_SIZE;
}

/* Returns the place of the ICRC. */
static uint8_t *put_transport(uint8_t *at, const struct wire_packet *packet)
{
    at = put(at, 4, packet->opcode << 24 | 0xFFFF);
    at = put(at, 4, packet->route.dest_qp);
    at = put(at, 4, packet->psn & 0xFFFFFF);
    for (uint32_t i = 0; i < packet->word_count; i++)
        at = put(at, 4, packet->words[i]);
    memset(at, 0, packet->zeros + ICRC_SIZE + VCRC_SIZE);
    return at + packet->zeros;
}

/* `invariant` stands for the headers before the BTH. */
static void put_icrc(uint8_t *at, const uint8_t *invariant, unsigned invariant_size, const uint8_t *bth)
{
    const uint8_t start[] = {bth[0], bth[1], bth[2], bth[3], 0xFF};
    uLong crc = crc32(crc32(0, invariant, invariant_size), start, sizeof start);
    crc = crc32_z(crc, bth + sizeof start, (size_t)(at - bth) - sizeof start);
    put(at, ICRC_SIZE, GUINT32_SWAP_LE_BE((uint32_t)crc));
}

static void put_vcrc(uint8_t *at, const uint8_t *lrh)
{
    static uint16_t table[256];
    for (unsigned byte = 1; !table[255]; byte++) {
        unsigned entry = byte;
        for (int bit = 0; bit < 8; bit++)
            entry = entry >> 1 ^ (entry & 1 ? 0xD008 : 0);
        table[byte] = (uint16_t)entry;
    }
    unsigned crc = 0xFFFF;
    for (; lrh < at; lrh++)
        crc = crc >> 8 ^ table[(crc ^ *lrh) & 0xFF];
    put(at, VCRC_SIZE, GUINT16_SWAP_LE_BE((uint16_t)~crc));
}

static void write_infiniband(struct output *output, const struct wire_packet *packet)
{
    uint8_t frame[FRAME_ROOM];
    uint32_t length = LRH_SIZE + transport_size(packet) + VCRC_SIZE;
    uint64_t erf_time = (output->frames << 32) / G_USEC_PER_SEC + ((uint64_t)OUTPUT_START_SECONDS << 32);
    uint8_t *at = put(frame, 8, GUINT64_SWAP_LE_BE(erf_time));
    at = put(at, 4, 21U << 24 | 4U << 16 | (ERF_SIZE + length));
    uint8_t *lrh = put(at, 4, length);
    at = put(lrh, 2, packet->route.dest_qp == 0 ? 0xF002 : 0x0002);
    at = put(at, 2, packet->route.destination);
    at = put(at, 2, length / 4);
    uint8_t *bth = put(at, 2, packet->route.source);
    uint8_t *icrc = put_transport(bth, packet);
    if (icrc < frame + output->snap_length) {
        uint8_t invariant[LRH_SIZE];
        memcpy(invariant, lrh, LRH_SIZE);
        invariant[0] |= 0xF0;
        put_icrc(icrc, invariant, LRH_SIZE, bth);
        put_vcrc(icrc + ICRC_SIZE, lrh);
    }
    output_frame(output, frame, ERF_SIZE + length);
}

static uint8_t *put_ip_and_udp(uint8_t *ip, const struct wire_packet *packet)
{
    const uint32_t network = 198U << 24 | 18U << 16;
    uint32_t udp_length = UDP_SIZE + transport_size(packet);
    uint8_t *at = put(ip, 4, 0x45000000 | (IP_SIZE + udp_length));
    at = put(at, 8, 0x0000400040110000);
    at = put(at, 4, network | packet->route.source);
    at = put(at, 4, network | packet->route.destination);
    uint32_t sum = 0;
    for (int i = 0; i < IP_SIZE; i += 2)
        sum += (uint32_t)ip[i] << 8 | ip[i + 1];
    put(ip + 10, 2, 0xFFFF - sum % 0xFFFF);
    at = put(at, 4, packet->route.source_port << 16 | 4791);
    return put(at, 4, udp_length << 16);
}

static void write_roce(struct output *output, const struct wire_packet *packet)
{
    const uint64_t local_mac = UINT64_C(2) << 40;
    uint8_t frame[FRAME_ROOM];
    uint8_t *at = put(frame, 6, local_mac | packet->route.destination);
    at = put(at, 6, local_mac | packet->route.source);
    uint8_t *ip = put(at, 2, 0x0800);
    uint8_t *bth = put_ip_and_udp(ip, packet);
    uint8_t *icrc = put_transport(bth, packet);
    if (icrc < frame + output->snap_length) {
        static const int variant_bytes[] = {1, 8, 10, 11, IP_SIZE + 6, IP_SIZE + 7};
        uint8_t invariant[LRH_SIZE + IP_SIZE + UDP_SIZE];
        memset(invariant, 0xFF, LRH_SIZE);
        memcpy(invariant + LRH_SIZE, ip, IP_SIZE + UDP_SIZE);
        for (size_t i = 0; i < G_N_ELEMENTS(variant_bytes); i++)
            invariant[LRH_SIZE + variant_bytes[i]] = 0xFF;
        put_icrc(icrc, invariant, sizeof invariant, bth);
    }
    output_frame(output, frame, ETHERNET_SIZE + IP_SIZE + UDP_SIZE + transport_size(packet));
}

void wire_write(struct output *output, const struct wire_packet *packet)
{
    if (output->infiniband)
        write_infiniband(output, packet);
    else
        write_roce(output, packet);
}
