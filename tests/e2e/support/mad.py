"""Builds management datagrams and notices."""
import struct

from support import link, transport

SUBN_LID_ROUTED, SUBN_DIRECTED, SUBN_ADM, PERF_MGT, CM = 0x01, 0x81, 0x03, 0x04, 0x07
GET, SET, SEND, TRAP, REPORT, TRAP_REPRESS, GET_TABLE, RESPONSE = 0x01, 0x02, 0x03, 0x05, 0x06, 0x07, 0x12, 0x80
GET_RESP = GET | RESPONSE
CLASS_PORT_INFO, NOTICE, INFORM_INFO = 0x01, 0x02, 0x03
NODE_DESCRIPTION, NODE_INFO, SWITCH_INFO, PORT_INFO, SM_INFO = 0x10, 0x11, 0x12, 0x15, 0x20
FATAL, URGENT, SECURITY, SUBNET_MANAGEMENT, INFO = range(5)
CHANNEL_ADAPTER, SWITCH, ROUTER, CLASS_MANAGER = range(1, 5)
PERMISSIVE_LID, QP1_Q_KEY = 0xFFFF, 0x80010000


def mad(mgmt_class, method, attribute_id, data=b"", transaction_id=1, modifier=0, status=0, class_specific=0,
        class_version=None):
    """256 bytes: the common header, then `data`."""
    class_version = class_version or (2 if mgmt_class in (SUBN_ADM, CM) else 1)
    header = struct.pack(">BBBBHHQHxxI", 1, mgmt_class, class_version, method, status, class_specific, transaction_id,
                         attribute_id, modifier)
    return (header + data).ljust(256, b"\0")


def smp(method, attribute_id, data=b"", m_key=0, **header):
    return mad(SUBN_LID_ROUTED, method, attribute_id, struct.pack(">Q32x64s", m_key, data), **header)


def directed_smp(method, attribute_id, data=b"", path=(), return_path=(), m_key=0, status=0, **header):
    """`path` lists the ports to leave by. A response gets the direction bit."""
    body = struct.pack(">QHH28x64sx63sx63s", m_key, PERMISSIVE_LID, PERMISSIVE_LID, data, bytes(path),
                       bytes(return_path))
    direction = 0x8000 if method & RESPONSE else 0
    return mad(SUBN_DIRECTED, method, attribute_id, body, status=direction | status, class_specific=len(path), **header)


def rmpp(kind=1, flags=0, segment=0, length=0, status=0):
    """Flags: 1 active, 2 first, 4 last. `length` is the payload length, or in an ACK the new window's end."""
    return struct.pack(">BBBBII", 1, kind, flags, status, segment, length)


def sa(method, attribute_id, data=b"", rmpp_header=bytes(12), sm_key=0, attribute_offset=0, component_mask=0, **header):
    body = rmpp_header + struct.pack(">QHxxQ", sm_key, attribute_offset, component_mask) + data
    return mad(SUBN_ADM, method, attribute_id, body, **header)


def perf(method, attribute_id, data=b"", **header):
    return mad(PERF_MGT, method, attribute_id, bytes(40) + data, **header)


def notice(number, details=b"", issuer_lid=2, kind=URGENT, producer=SWITCH, generic=True, issuer_gid="::"):
    """80 bytes. An SMP has room for 64, and so drops the issuer's GID."""
    return struct.pack(">IHHH54s16s", generic << 31 | kind << 24 | producer, number, issuer_lid, 0, details,
                       link.packed(issuer_gid))


def gid_details(gid):
    """Of traps 64 to 67."""
    return bytes(6) + link.packed(gid)


def switch_details(lid):
    """Of trap 128."""
    return struct.pack(">H", lid)


def port_details(lid, port):
    """Of traps 129 to 131."""
    return struct.pack(">2xHB", lid, port)


def bad_m_key_details(lid, m_key, method=GET, attribute_id=PORT_INFO, modifier=0):
    """Of trap 256."""
    return struct.pack(">2xH2xBxHIQ", lid, method, attribute_id, modifier, m_key)


def bad_key_details(lid1, lid2, key, sl=0, qp1=0, qp2=0, gid1="::", gid2="::"):
    """Of traps 257 and 258."""
    return struct.pack(">2xHHIII", lid1, lid2, key, sl << 28 | qp1, qp2) + link.packed(gid1) + link.packed(gid2)


def switch_p_key_details(lid1, lid2, key, sl=0, qp1=0, qp2=0, gid1="::", gid2="::", switch_lid=2, port=1, valid=0):
    """Of trap 259."""
    return struct.pack(">HHHHII16s16sHB", valid, lid1, lid2, key, sl << 28 | qp1, qp2, link.packed(gid1),
                       link.packed(gid2), switch_lid, port)


def _is_smp(datagram):
    return datagram[1] in (SUBN_LID_ROUTED, SUBN_DIRECTED)


def packet(datagram, psn=0):
    """The transport packet that carries a MAD: to QP 0 for an SMP, else to QP 1."""
    qp, q_key = (0, 0) if _is_smp(datagram) else (1, QP1_Q_KEY)
    return transport.packet(transport.UD | transport.SEND_ONLY, qp, psn, transport.deth(qp, q_key), datagram)


def frame(datagram, slid=1, dlid=2, psn=0):
    """A MAD as ibdump records it, for link type pcap.ERF."""
    return link.erf(link.infiniband(packet(datagram, psn), slid, dlid, vl=15 if _is_smp(datagram) else 0))


def trap(number, details=b"", issuer_lid=2, sm_lid=1, transaction_id=1, method=TRAP, **notice_fields):
    """An ERF frame of a Trap to the SM, or with `method` of the SM's TrapRepress."""
    datagram = smp(method, NOTICE, notice(number, details, issuer_lid, **notice_fields), transaction_id=transaction_id)
    return frame(datagram, *((issuer_lid, sm_lid) if method == TRAP else (sm_lid, issuer_lid)))


def report(number, details=b"", issuer_lid=2, sm_lid=1, subscriber_lid=9, transaction_id=1, **notice_fields):
    """An ERF frame of the SA's Report of a notice."""
    datagram = sa(REPORT, NOTICE, notice(number, details, issuer_lid, **notice_fields), transaction_id=transaction_id)
    return frame(datagram, sm_lid, subscriber_lid)
