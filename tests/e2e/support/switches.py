"""Wraps a frame as switches mirror, stamp, tunnel and sample it."""
import struct

from support import link, transport

SWITCH, COLLECTOR = "203.0.113.9", "203.0.113.2"
SWITCH6, COLLECTOR6 = "2001:db8:f::9", "2001:db8:f::2"
NO_BUFFER, ACL, UNKNOWN = 259, 258, 0xFFFFFFFF
BRIDGED = 0x6558


def ip(protocol, payload, source=SWITCH, destination=None):
    is_ipv6 = ":" in source
    header = link.ip_header(source, destination or (COLLECTOR6 if is_ipv6 else COLLECTOR), protocol, len(payload))
    return link.ethernet(link.ETHERTYPE_IPV6 if is_ipv6 else link.ETHERTYPE_IPV4, header + payload)


def udp(port, payload, **ends):
    return ip(17, link.udp_header(50000, port, len(payload)) + payload, **ends)


def gre(protocol, payload, sequence=None, key=None, **ends):
    words = [word for word in (key, sequence) if word is not None]
    flags = (key is not None) << 13 | (sequence is not None) << 12
    return ip(47, struct.pack(f">HH{len(words)}I", flags, protocol, *words) + payload, **ends)


def erspan2(frame, sequence=0, session=1, truncated=False, **options):
    return gre(0x88BE, struct.pack(">HHI", 0x1000 | 77, 5 << 13 | truncated << 10 | session, 0xABCDE) + frame, sequence,
               **options)


def erspan3(frame, sequence=0, session=1, egress=False, frame_type=0, timestamp=0, subheader=b"", engine=0, **options):
    last = frame_type << 10 | engine << 4 | egress << 3 | 1 << 1 | bool(subheader)
    return gre(0x22EB, struct.pack(">HHIHH", 0x2000, session, timestamp, 0, last) + subheader + frame, sequence,
               **options)


def geneve(payload, protocol=BRIDGED, version=0):
    option = struct.pack(">HBBI", 0xFFFF, 1, 1, 0)
    return udp(6081, struct.pack(">BBHI", version << 6 | 2, 0, protocol, 7 << 8) + option + payload)


def arista(frame, version=0x110):
    time = struct.pack(">II" if version & 0x10 else ">HI", 1234, 567)
    return frame[:12] + struct.pack(">HHH", 0xD28B, 1, version) + time + frame[12:]


def segments(next_header, final, left=1):
    return bytes([next_header, 4, 4, left, 1, 0, 0, 0]) + link.packed(final) + link.packed(COLLECTOR6)


def extensions(next_header):
    """Hop-by-hop options, destination options, a fragment header that fragments nothing, and authentication."""
    return (bytes([60, 0, 1, 4]) + bytes(4) + bytes([44, 1, 1, 12]) + bytes(12) + bytes([51]) + bytes(7)
            + bytes([next_header, 4]) + bytes(22))


def ip_protocol_of(frame):
    return 4 if frame[12:14] == b"\x08\x00" else 41


WRAPPINGS = {
    "spectrum": lambda frame: gre(0x8949, b"\xa5" * 22 + frame),
    "erspan1": lambda frame: gre(0x88BE, frame),
    "erspan2": erspan2,
    "erspan3": lambda frame: erspan3(frame, subheader=b"\x0c" + bytes(7), key=9, source=SWITCH6),
    "erspan3-bare-ip": lambda frame: erspan3(frame[14:], frame_type=2),
    "arista64": arista,
    "arista48": lambda frame: arista(frame, 0x20),
    "ip-in-ipv4": lambda frame: ip(ip_protocol_of(frame), frame[14:]),
    "ip-in-ipv6": lambda frame: ip(ip_protocol_of(frame), frame[14:], SWITCH6),
    "extension-headers": lambda frame: ip(0, extensions(ip_protocol_of(frame)) + frame[14:], SWITCH6),
    "srv6": lambda frame: ip(43, segments(ip_protocol_of(frame), "2001:db8:f::7") + frame[14:], SWITCH6),
    "srv6-ethernet": lambda frame: ip(43, segments(143, "2001:db8:f::7") + frame, SWITCH6),
    "vxlan": lambda frame: udp(4789, struct.pack(">II", 1 << 27, 7 << 8) + frame),
    "geneve": geneve,
    "geneve-ip": lambda frame: geneve(frame[14:], int.from_bytes(frame[12:14], "big")),
    "mirrored-geneve": lambda frame: erspan3(arista(geneve(frame))),
}


def routed_by_segments(frame, waypoint="2001:db8:f::7"):
    """An IPv6 frame with no inner header, on its way to a waypoint."""
    header = bytearray(frame[14:54])
    routing = bytes([header[6], 4, 4, 1, 1, 0, 0, 0]) + header[24:] + link.packed(waypoint)
    struct.pack_into(">HB", header, 4, len(frame) - 54 + len(routing), 43)
    return frame[:14] + header[:24] + link.packed(waypoint) + routing + frame[54:]


def item(tag, body):
    return struct.pack(">II", tag, len(body)) + body


def words(*values):
    return struct.pack(f">{len(values)}I", *values)


def records(frame, protocol):
    """The header comes second, behind the VLANs of an extended_switch record."""
    kept = frame[:128]
    header = item(1, words(protocol, len(frame) + 4, 4, len(kept)) + kept + bytes(-len(kept) % 4))
    return words(2) + item(1001, words(1, 0, 1, 0)) + header


def sample(frame, rate=1000, ports=(3, 5), source=None, protocol=1, expanded=False, reason=None):
    source = ports[0] if source is None else source
    output = (0, ports[1]) if reason is None else (1, reason)
    if expanded:
        return item(3, words(11, 0, source, rate, 12345, 2, 0, ports[0], *output) + records(frame, protocol))
    return item(1, words(11, source, rate, 12345, 2, ports[0], output[0] << 30 | output[1]) + records(frame, protocol))


def drop(frame, reason=NO_BUFFER, ports=(3, 5)):
    return item(5, words(1, 0, ports[0], 0, *ports, reason) + records(frame, 1))


def pfc_counters(port, sent, received, storms=0, expanded=False):
    body = words(2) + item(1, words(port) + bytes(84)) + item(11, words(sent, received, UNKNOWN, storms, 0))
    return item(4, words(1, 0, port) + body) if expanded else item(2, words(1, port) + body)


def datagram(sequence, samples, agent=SWITCH, uptime_ms=None):
    address = link.packed(agent)
    uptime_ms = 1000 * sequence if uptime_ms is None else uptime_ms
    return (words(5, 1 if len(address) == 4 else 2) + address + words(0, sequence, uptime_ms, len(samples))
            + b"".join(samples))


def sflow(sequence, *samples, agent=SWITCH, port=6343, uptime_ms=None):
    return udp(port, datagram(sequence, samples, agent, uptime_ms), source=agent)


def tunnel_examples():
    """Each wrapping, and some that cannot be opened."""
    write = transport.write(0x11, 7, 10)[0]
    frames = link.roce_v2(write), link.roce_v2(write, "2001:db8::1", "2001:db8::2")
    return [*(wrap(frame) for wrap in WRAPPINGS.values() for frame in frames), routed_by_segments(frames[1]),
            gre(0x1234, frames[0]), geneve(frames[0], version=1), erspan3(frames[0], frame_type=7)]


def sflow_examples():
    """Datagrams with each kind of sample."""
    write = transport.write(0x11, 7, 400)[0]
    frame = link.roce_v2(write)
    signs = transport.ack(0x12, 7, transport.NAK_SEQUENCE), transport.ack(0x12, 7, transport.RNR_NAK), transport.cnp(3)
    return [datagram(1, [sample(frame), sample(frame[14:], protocol=11, expanded=True), pfc_counters(3, 1, 2)]),
            datagram(3, [sample(link.infiniband(write), protocol=18), drop(frame), pfc_counters(3, 5, 9, 1, True)]),
            datagram(1, [*(sample(link.roce_v2(sign, ecn=3)) for sign in signs), item(4300 << 12 | 1002, bytes(8)),
                         sample(WRAPPINGS["vxlan"](frame), reason=ACL)], SWITCH6)]
