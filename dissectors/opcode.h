/* The one opcode table, which drives both the header walk and the analysis. */
#ifndef IBS_DISSECTORS_OPCODE_H
#define IBS_DISSECTORS_OPCODE_H

#include "dissectors/dissect.h"

enum ibs_transport {
    IBS_RC,
    IBS_UC,
    IBS_DC, /* NVIDIA's dynamically connected transport, which takes the opcodes of RD. No adapter has RD */
    IBS_UD,
    IBS_XRC,
    IBS_NO_TRANSPORT
};

/* In the order in which they follow the BTH. */
enum ibs_extension {
    IBS_RDETH,
    IBS_DETH,
    IBS_XRCETH,
    IBS_FETH,
    IBS_RETH,
    IBS_ATOMIC_ETH,
    IBS_AETH,
    IBS_ATOMIC_ACK_ETH,
    IBS_IMMDT,
    IBS_IETH,
    IBS_EXTENSIONS
};

/* The kinds of message. A FIRST or MIDDLE packet is of the plain kind, since only the LAST tells. */
enum ibs_message {
    IBS_SEND,
    IBS_SEND_IMM,
    IBS_SEND_INV,
    IBS_WRITE,
    IBS_WRITE_IMM,
    IBS_READ,
    IBS_FETCH_ADD,
    IBS_CMP_SWAP,
    IBS_FLUSH,
    IBS_ATOMIC_WRITE,
    IBS_MESSAGE_KINDS
};

enum ibs_opcode_trait {
    IBS_OP_REQUEST = 1 << 0,
    IBS_OP_RESPONSE = 1 << 1,
    IBS_OP_FIRST = 1 << 2, /* an ONLY packet is both first and last */
    IBS_OP_LAST = 1 << 3,
    IBS_OP_PAYLOAD = 1 << 4,
    IBS_OP_CNP = 1 << 5,
    IBS_OP_CONSUMES_RECEIVE = 1 << 6,
};

enum {
    IBS_DC_ACK = 0x51,
    IBS_DC_CONTROL = 0x55
};

/* An opcode that we do not know has no traits and no extension headers: all after its BTH is shown as payload. */
struct ibs_opcode {
    uint8_t transport;               /* enum ibs_transport */
    uint8_t message;                 /* enum ibs_message, or IBS_MESSAGE_KINDS; a READ response has IBS_READ */
    uint8_t traits;                  /* enum ibs_opcode_trait */
    uint8_t header_size;             /* of the extension headers together, with DC's unnamed bytes */
    uint8_t offsets[IBS_EXTENSIONS]; /* from the BTH; 0 where absent */
    uint8_t unused[2];
};

extern const struct ibs_opcode ibs_opcodes[256];
/* Such as "RC WRITE first". */
extern const struct ibs_name ibs_opcode_names[];

/* "rc", "send_imm" and so on, as in JSON. */
const char *ibs_transport_key(enum ibs_transport transport);
const char *ibs_message_key(enum ibs_message message);

/* The packets of one message differ in kind, since only the last tells of immediate data. */
IBS_INLINE enum ibs_message ibs_message_family(enum ibs_message kind)
{
    if (kind <= IBS_SEND_INV)
        return IBS_SEND;
    return kind == IBS_WRITE_IMM ? IBS_WRITE : kind;
}

/* Of an RDMA packet. */
IBS_INLINE const struct ibs_opcode *ibs_dissection_opcode(const struct ibs_dissection *packet)
{
    return &ibs_opcodes[packet->bytes[packet->bth]];
}

/* What a DC packet's headers take beyond `header_size`. `size` runs from the BTH through the ICRC. */
uint32_t ibs_dc_extra_size(const uint8_t *bth, uint32_t size);

/* NULL where the opcode has no such header, or it is not there in whole. */
const uint8_t *ibs_dissection_extension(const struct ibs_dissection *packet, enum ibs_extension extension);
const struct ibs_layout *ibs_extension_layout(enum ibs_extension extension);

#endif
