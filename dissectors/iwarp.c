/* MPA is RFC 5044, DDP is RFC 5041, and RDMAP is RFC 5040. */
#include "dissectors/iwarp.h"

#include <string.h>

#include "dissectors/bytes.h"

enum {
    TCP_SIZE = 20,
    TCP_AT_DATA_OFFSET = 12,
    MPA_KEY_SIZE = 16,
    MPA_LENGTH_SIZE = 2,
    MPA_CRC_SIZE = 4,
    TAGGED_SIZE = 14,
    UNTAGGED_SIZE = 18,
    AT_QUEUE = 8,
};
/* The control bytes of DDP and RDMAP, as one word. */
enum {
    TAGGED = 0x8000,
    LAST = 0x4000,
    VERSIONS = 0x0140,
    OPCODE = 0x000F
};
enum opcode {
    WRITE,
    READ_REQUEST,
    READ_RESPONSE,
    TERMINATE = 7 /* the kinds of Send lie between */
};
enum queue {
    SEND_QUEUE,
    READ_QUEUE,
    TERMINATE_QUEUE
};

/* Mid-stream there is no magic, so enough must agree that random bytes pass once in a billion segments: the versions,
 * the reserved bits, and the opcode with either its queue number or a length that fills the segment exactly. */
static bool starts_with_fpdu(const uint8_t *data, uint32_t size)
{
    uint32_t length = ibs_be16(data);
    uint32_t control = ibs_be16(data + MPA_LENGTH_SIZE);
    uint32_t opcode = control & OPCODE;
    uint32_t framed = (MPA_LENGTH_SIZE + length + 3) / 4 * 4 + MPA_CRC_SIZE;
    if ((control & ~(uint32_t)(TAGGED | LAST | OPCODE)) != VERSIONS)
        return false;
    if (opcode == WRITE || opcode == READ_RESPONSE)
        return control & TAGGED && length >= TAGGED_SIZE && framed == size;
    enum queue queue = opcode == READ_REQUEST ? READ_QUEUE : SEND_QUEUE;
    return !(control & TAGGED) && opcode <= TERMINATE && length >= UNTAGGED_SIZE && framed <= size &&
           ibs_be32(data + AT_QUEUE) == (opcode == TERMINATE ? TERMINATE_QUEUE : queue);
}

bool ibs_tcp_holds_iwarp(const uint8_t *tcp, uint32_t captured, uint32_t size)
{
    uint32_t header = captured < TCP_SIZE ? 0 : (tcp[TCP_AT_DATA_OFFSET] >> 4) * 4U;
    if (header < TCP_SIZE || captured < header + MPA_KEY_SIZE)
        return false;
    const uint8_t *data = tcp + header;
    return memcmp(data, "MPA ID Req Frame", MPA_KEY_SIZE) == 0 || memcmp(data, "MPA ID Rep Frame", MPA_KEY_SIZE) == 0 ||
           starts_with_fpdu(data, size - header);
}
