/* An opcode is a service (its top three bits) and an operation. Offsets follow from the set of headers. */
#include "dissectors/opcode.h"

#include "dissectors/transport.h"

#define HAS(extension) (1 << IBS_##extension)

enum {
    FIRST = IBS_OP_FIRST | IBS_OP_PAYLOAD,
    MIDDLE = IBS_OP_PAYLOAD,
    LAST = IBS_OP_LAST | IBS_OP_PAYLOAD,
    ONLY = FIRST | LAST,
    BARE = IBS_OP_FIRST | IBS_OP_LAST,
    RECEIVE = IBS_OP_CONSUMES_RECEIVE,
};

/* DC's own headers are not public. Their sizes are those that Wireshark skips. */
enum {
    UNNAMED = 1 << IBS_EXTENSIONS, /* in a set of headers: those bytes follow the BTH */
    UNNAMED_SIZE = 8,
    CONNECT_SIZE = 16
};

/* clang-format off */
#define SEND_ONLY(X, ...) \
    X(__VA_ARGS__, 0x04, "SEND only",                 IBS_SEND,      ONLY | RECEIVE, 0) \
    X(__VA_ARGS__, 0x05, "SEND only with immediate",  IBS_SEND_IMM,  ONLY | RECEIVE, HAS(IMMDT))

#define SENDS_AND_WRITES(X, ...) \
    X(__VA_ARGS__, 0x00, "SEND first",                IBS_SEND,      FIRST,          0) \
    X(__VA_ARGS__, 0x01, "SEND middle",               IBS_SEND,      MIDDLE,         0) \
    X(__VA_ARGS__, 0x02, "SEND last",                 IBS_SEND,      LAST | RECEIVE, 0) \
    X(__VA_ARGS__, 0x03, "SEND last with immediate",  IBS_SEND_IMM,  LAST | RECEIVE, HAS(IMMDT)) \
    SEND_ONLY(X, __VA_ARGS__) \
    X(__VA_ARGS__, 0x06, "WRITE first",               IBS_WRITE,     FIRST,          HAS(RETH)) \
    X(__VA_ARGS__, 0x07, "WRITE middle",              IBS_WRITE,     MIDDLE,         0) \
    X(__VA_ARGS__, 0x08, "WRITE last",                IBS_WRITE,     LAST,           0) \
    X(__VA_ARGS__, 0x09, "WRITE last with immediate", IBS_WRITE_IMM, LAST | RECEIVE, HAS(IMMDT)) \
    X(__VA_ARGS__, 0x0A, "WRITE only",                IBS_WRITE,     ONLY,           HAS(RETH)) \
    X(__VA_ARGS__, 0x0B, "WRITE only with immediate", IBS_WRITE_IMM, ONLY | RECEIVE, HAS(RETH) | HAS(IMMDT))

#define RELIABLE_REQUESTS(X, ...) \
    SENDS_AND_WRITES(X, __VA_ARGS__) \
    X(__VA_ARGS__, 0x0C, "READ request",              IBS_READ,      BARE,           HAS(RETH)) \
    X(__VA_ARGS__, 0x13, "compare and swap",          IBS_CMP_SWAP,  BARE,           HAS(ATOMIC_ETH)) \
    X(__VA_ARGS__, 0x14, "fetch and add",             IBS_FETCH_ADD, BARE,           HAS(ATOMIC_ETH))

/* Whether DC has these, and in what layout, is unconfirmed: there they stay unknown opcodes. */
#define CONNECTED_REQUESTS(X, ...) \
    RELIABLE_REQUESTS(X, __VA_ARGS__) \
    X(__VA_ARGS__, 0x16, "SEND last with invalidate", IBS_SEND_INV,     LAST | RECEIVE, HAS(IETH)) \
    X(__VA_ARGS__, 0x17, "SEND only with invalidate", IBS_SEND_INV,     ONLY | RECEIVE, HAS(IETH)) \
    X(__VA_ARGS__, 0x1C, "FLUSH",                     IBS_FLUSH,        BARE,           HAS(FETH) | HAS(RETH)) \
    X(__VA_ARGS__, 0x1D, "ATOMIC WRITE",              IBS_ATOMIC_WRITE, ONLY,           HAS(RETH))

#define DATA_RESPONSES(X, ...) \
    X(__VA_ARGS__, 0x0D, "READ response first",  IBS_READ,          FIRST,  HAS(AETH)) \
    X(__VA_ARGS__, 0x0E, "READ response middle", IBS_READ,          MIDDLE, 0) \
    X(__VA_ARGS__, 0x0F, "READ response last",   IBS_READ,          LAST,   HAS(AETH)) \
    X(__VA_ARGS__, 0x10, "READ response only",   IBS_READ,          ONLY,   HAS(AETH)) \
    X(__VA_ARGS__, 0x12, "atomic ACK",           IBS_MESSAGE_KINDS, BARE,   HAS(AETH) | HAS(ATOMIC_ACK_ETH))

#define ACK(X, ...) X(__VA_ARGS__, 0x11, "ACK", IBS_MESSAGE_KINDS, BARE, HAS(AETH))
#define RESPONSES(X, ...) DATA_RESPONSES(X, __VA_ARGS__) ACK(X, __VA_ARGS__)

/* Each row: transport, name, service bits, role, the service's own headers; then the operation's columns above. */
#define OPCODES(X) \
    CONNECTED_REQUESTS(X, IBS_RC,  "RC ",  0x00, IBS_OP_REQUEST,  0) \
    RESPONSES(X,          IBS_RC,  "RC ",  0x00, IBS_OP_RESPONSE, 0) \
    SENDS_AND_WRITES(X,   IBS_UC,  "UC ",  0x20, IBS_OP_REQUEST,  0) \
    RELIABLE_REQUESTS(X,  IBS_DC,  "DC ",  0x40, IBS_OP_REQUEST,  UNNAMED | HAS(RDETH) | HAS(DETH)) \
    DATA_RESPONSES(X,     IBS_DC,  "DC ",  0x40, IBS_OP_RESPONSE, UNNAMED | HAS(RDETH)) \
    ACK(X,                IBS_DC,  "DC ",  0x40, IBS_OP_RESPONSE, UNNAMED) \
    X(IBS_DC, "DC ", 0x40, IBS_OP_REQUEST, UNNAMED, 0x15, "control", IBS_MESSAGE_KINDS, ONLY, 0) \
    SEND_ONLY(X,          IBS_UD,  "UD ",  0x60, IBS_OP_REQUEST,  HAS(DETH)) \
    X(IBS_NO_TRANSPORT, "", 0x80, IBS_OP_CNP, 0, 0x00, "CNP", IBS_MESSAGE_KINDS, 0, 0) \
    X(IBS_NO_TRANSPORT, "", 0x80, IBS_OP_CNP, 0, 0x01, "CNP", IBS_MESSAGE_KINDS, 0, 0) \
    CONNECTED_REQUESTS(X, IBS_XRC, "XRC ", 0xA0, IBS_OP_REQUEST,  HAS(XRCETH)) \
    RESPONSES(X,          IBS_XRC, "XRC ", 0xA0, IBS_OP_RESPONSE, 0)

#define EXTENSIONS(X, set) \
    X(set, RDETH, rdeth) X(set, DETH, deth) X(set, XRCETH, xrceth) X(set, FETH, feth) X(set, RETH, reth) \
    X(set, ATOMIC_ETH, atomic_eth) X(set, AETH, aeth) X(set, ATOMIC_ACK_ETH, atomic_ack_eth) X(set, IMMDT, immdt) \
    X(set, IETH, ieth)

#define IF_IN(set, NAME, id) (((set) >> IBS_##NAME & 1) * ibs_##id##_size)
#define SIZE_OF(set) \
    (IF_IN(set, RDETH, rdeth) + IF_IN(set, DETH, deth) + IF_IN(set, XRCETH, xrceth) + IF_IN(set, FETH, feth) + \
     IF_IN(set, RETH, reth) + IF_IN(set, ATOMIC_ETH, atomic_eth) + IF_IN(set, AETH, aeth) + \
     IF_IN(set, ATOMIC_ACK_ETH, atomic_ack_eth) + IF_IN(set, IMMDT, immdt) + IF_IN(set, IETH, ieth) + \
     ((set) & UNNAMED ? UNNAMED_SIZE : 0))
#define OFFSET(set, NAME, id) \
    [IBS_##NAME] = ((set) >> IBS_##NAME & 1) * (ibs_bth_size + SIZE_OF((set) & (UNNAMED | (HAS(NAME) - 1)))),
#define LAYOUT(set, NAME, id) [IBS_##NAME] = &ibs_##id##_layout,

#define OPCODE_ROW(service, prefix, base, role, common, operation, name, kind, position, own) \
    [(base) + (operation)] = {.transport = (service), .message = (kind), .traits = (role) | (position), \
                              .header_size = SIZE_OF((common) | (own)), .offsets = {EXTENSIONS(OFFSET, (common) | (own))}},
#define NAME_ROW(service, prefix, base, role, common, operation, name, kind, position, own) \
    {(base) + (operation), prefix name},

const struct ibs_opcode ibs_opcodes[256] = {OPCODES(OPCODE_ROW)};
const struct ibs_name ibs_opcode_names[] = {OPCODES(NAME_ROW) {0, NULL}};
static const struct ibs_layout *const extension_layouts[IBS_EXTENSIONS] = {EXTENSIONS(LAYOUT, 0)};
/* clang-format on */

const char *ibs_transport_key(enum ibs_transport transport)
{
    static const char *const keys[] = {
        [IBS_RC] = "rc", [IBS_UC] = "uc", [IBS_DC] = "dc", [IBS_UD] = "ud", [IBS_XRC] = "xrc"};
    return transport < IBS_COUNT(keys) ? keys[transport] : NULL;
}

const char *ibs_message_key(enum ibs_message message)
{
    static const char *const keys[IBS_MESSAGE_KINDS] = {
        [IBS_SEND] = "send",           [IBS_SEND_IMM] = "send_imm",
        [IBS_SEND_INV] = "send_inv",   [IBS_WRITE] = "write",
        [IBS_WRITE_IMM] = "write_imm", [IBS_READ] = "read",
        [IBS_FETCH_ADD] = "fetch_add", [IBS_CMP_SWAP] = "cmp_swap",
        [IBS_FLUSH] = "flush",         [IBS_ATOMIC_WRITE] = "atomic_write",
    };
    return message < IBS_MESSAGE_KINDS ? keys[message] : NULL;
}

const struct ibs_layout *ibs_extension_layout(enum ibs_extension extension)
{
    return extension_layouts[extension];
}

uint32_t ibs_dc_extra_size(const uint8_t *bth, uint32_t size)
{
    if (ibs_bth_opcode(bth) == IBS_DC_CONTROL)
        return ibs_bth_solicited_event(bth) ? 0 : CONNECT_SIZE;
    /* Wireshark reads an RDETH in every response but this one. An ACK has no payload, so its length tells. */
    uint32_t with_rdeth = ibs_bth_size + UNNAMED_SIZE + ibs_rdeth_size + ibs_aeth_size + IBS_ICRC_SIZE;
    return ibs_bth_opcode(bth) == IBS_DC_ACK && size == with_rdeth ? ibs_rdeth_size : 0;
}

const uint8_t *ibs_dissection_extension(const struct ibs_dissection *packet, enum ibs_extension extension)
{
    uint32_t offset = ibs_dissection_opcode(packet)->offsets[extension];
    if (offset && ibs_bth_opcode(packet->bytes + packet->bth) == IBS_DC_ACK)
        offset = (uint32_t)(packet->payload - packet->bth - ibs_aeth_size);
    if (!offset || packet->bth + offset + extension_layouts[extension]->size > packet->captured)
        return NULL;
    return packet->bytes + packet->bth + offset;
}
