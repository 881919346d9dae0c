"""Builds the BTH and the extension headers. A transport packet is BTH through padding; support.link frames it."""
import struct

RC, UC, DC, UD, XRC = 0x00, 0x20, 0x40, 0x60, 0xA0
(SEND_FIRST, SEND_MIDDLE, SEND_LAST, SEND_LAST_IMM, SEND_ONLY, SEND_ONLY_IMM,
 WRITE_FIRST, WRITE_MIDDLE, WRITE_LAST, WRITE_LAST_IMM, WRITE_ONLY, WRITE_ONLY_IMM,
 READ_REQUEST, READ_RESPONSE_FIRST, READ_RESPONSE_MIDDLE, READ_RESPONSE_LAST, READ_RESPONSE_ONLY,
 ACK, ATOMIC_ACK, CMP_SWAP, FETCH_ADD, DC_CONTROL, SEND_LAST_INV, SEND_ONLY_INV) = range(0x18)
FLUSH, ATOMIC_WRITE = 0x1C, 0x1D
CNP_INFINIBAND, CNP_ROCE = 0x80, 0x81

# AETH syndromes. The low five bits of RNR_NAK take the timer code.
ACK_NO_CREDITS, RNR_NAK = 0x1F, 0x20
NAK_SEQUENCE, NAK_INVALID_REQUEST, NAK_REMOTE_ACCESS, NAK_REMOTE_OPERATIONAL, NAK_INVALID_RD = range(0x60, 0x65)


def bth(opcode, dest_qp, psn, pad=0, ack_request=False, solicited=False, migrated=False, p_key=0xFFFF, fecn=False,
        becn=False, version=0):
    return struct.pack(">BBHII", opcode, solicited << 7 | migrated << 6 | pad << 4 | version, p_key,
                       fecn << 31 | becn << 30 | dest_qp, ack_request << 31 | psn % 2**24)


def reth(length, address=0x7F0000001000, r_key=0x1234):
    return struct.pack(">QII", address, r_key, length)


def aeth(syndrome=ACK_NO_CREDITS, msn=0):
    return struct.pack(">I", syndrome << 24 | msn)


def deth(source_qp, q_key=0x11111111):
    return struct.pack(">II", q_key, source_qp)


def atomic_eth(swap_or_add=1, compare=0, address=0x7F0000001000, r_key=0x1234):
    return struct.pack(">QIQQ", address, r_key, swap_or_add, compare)


def atomic_ack_eth(original=0):
    return struct.pack(">Q", original)


def word(value):
    """ImmDt, IETH, RDETH, XRCETH and FETH are one 32-bit word each."""
    return struct.pack(">I", value)


def packet(opcode, dest_qp, psn, headers=b"", payload=b"", **bth_fields):
    """`payload` is bytes, or a number of zero bytes."""
    payload = bytes(payload)
    pad = -len(payload) % 4
    return bth(opcode, dest_qp, psn, pad=pad, **bth_fields) + headers + payload + bytes(pad)


def ack(dest_qp, psn, syndrome=ACK_NO_CREDITS, msn=0, service=RC):
    return packet(service | ACK, dest_qp, psn, aeth(syndrome, msn))


def dc(operation, dest_qp, psn, headers=b"", payload=b"", source_qp=51, **bth_fields):
    """As Wireshark reads it: 8 unnamed bytes, then RD's headers, which an ACK and a control packet lack."""
    is_response = READ_RESPONSE_FIRST <= operation <= ATOMIC_ACK
    common = b"" if operation in (ACK, DC_CONTROL) else word(3) if is_response else word(3) + deth(source_qp)
    return packet(DC | operation, dest_qp, psn, b"\x62" * 8 + common + headers, payload, **bth_fields)


def cnp(dest_qp):
    return packet(CNP_ROCE, dest_qp, 0, bytes(16), becn=True)


def _message(opcodes, dest_qp, psn, size, mtu, first_headers=b"", last_headers=b"", **last_fields):
    first, middle, last, only = opcodes
    count = max(1, -(-size // mtu))
    if count == 1:
        return [packet(only, dest_qp, psn, first_headers or last_headers, size, **last_fields)]
    return [packet(first, dest_qp, psn, first_headers, mtu),
            *(packet(middle, dest_qp, psn + i, b"", mtu) for i in range(1, count - 1)),
            packet(last, dest_qp, psn + count - 1, last_headers, size - (count - 1) * mtu, **last_fields)]


def send(dest_qp, psn, size, mtu=1024, service=RC):
    """The packets of one message; likewise write() and read_response()."""
    opcodes = [service | operation for operation in (SEND_FIRST, SEND_MIDDLE, SEND_LAST, SEND_ONLY)]
    return _message(opcodes, dest_qp, psn, size, mtu, ack_request=service == RC)


def write(dest_qp, psn, size, mtu=1024, service=RC):
    opcodes = [service | operation for operation in (WRITE_FIRST, WRITE_MIDDLE, WRITE_LAST, WRITE_ONLY)]
    return _message(opcodes, dest_qp, psn, size, mtu, reth(size), ack_request=service == RC)


def read_response(dest_qp, psn, size, mtu=1024, msn=0):
    opcodes = (READ_RESPONSE_FIRST, READ_RESPONSE_MIDDLE, READ_RESPONSE_LAST, READ_RESPONSE_ONLY)
    return _message(opcodes, dest_qp, psn, size, mtu, aeth(msn=msn), aeth(msn=msn))
