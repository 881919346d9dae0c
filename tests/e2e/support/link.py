"""Frames a transport packet as RoCE v2, RoCE v1 or native InfiniBand, with valid CRCs."""
import ipaddress
import struct
import zlib

HOST_A, HOST_B = "192.0.2.1", "192.0.2.2"
GID_A, GID_B = "fe80::1", "fe80::2"
ETHERTYPE_IPV4, ETHERTYPE_IPV6, ETHERTYPE_ROCE_V1 = 0x0800, 0x86DD, 0x8915
ROCE_PORT, PROTOCOL_UDP, PROTOCOL_IBA = 4791, 17, 0x1B
ICRC_SIZE = 4
NO_LRH = b"\xff" * 8


def packed(address):
    return ipaddress.ip_address(address).packed


def _with_ones(header, masks):
    return bytes(byte | masks.get(offset, 0) for offset, byte in enumerate(header))


def _invariant(network_header):
    """An IPv4 header, or an IPv6 header or GRH, with the fields that routers change set to ones."""
    if network_header[0] >> 4 == 4:
        return _with_ones(network_header, dict.fromkeys((1, 8, 10, 11), 0xFF))
    return _with_ones(network_header, {0: 0x0F, **dict.fromkeys((1, 2, 3, 7), 0xFF)})


def _icrc(invariant_headers, transport):
    return struct.pack("<I", zlib.crc32(invariant_headers + transport[:4] + b"\xff" + transport[5:]))


def _vcrc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ (0xD008 if value & 1 else 0)
    return value


VCRC_TABLE = [_vcrc_of_byte(value) for value in range(256)]


def vcrc(data):
    crc = 0xFFFF
    for byte in data:
        crc = crc >> 8 ^ VCRC_TABLE[(crc ^ byte) & 0xFF]
    return struct.pack("<H", crc ^ 0xFFFF)


def ethernet(ethertype, payload, source=b"\x02\0\0\0\0\x01", destination=b"\x02\0\0\0\0\x02", vlan=None):
    """`vlan` is the whole tag: priority << 13 | ID."""
    tag = b"" if vlan is None else struct.pack(">HH", 0x8100, vlan)
    return destination + source + tag + struct.pack(">H", ethertype) + payload


def ip_header(source, destination, protocol, payload_length, traffic_class=0, flow_label=0):
    """IPv4 or IPv6, as the addresses are. A GRH is an IPv6 header of PROTOCOL_IBA."""
    addresses = packed(source) + packed(destination)
    if len(addresses) == 32:
        first_word = 6 << 28 | traffic_class << 20 | flow_label
        return struct.pack(">IHBB", first_word, payload_length, protocol, 64) + addresses
    front = struct.pack(">BBHHHBB", 0x45, traffic_class, 20 + payload_length, 0, 0x4000, 64, protocol)
    checksum = -sum(struct.unpack(">9H", front + addresses)) % 0xFFFF
    return front + struct.pack(">H", checksum) + addresses


def udp_header(source_port, destination_port, payload_length):
    return struct.pack(">HHHH", source_port, destination_port, 8 + payload_length, 0)


def _ethernet_between(source, destination, ethertype, payload, vlan):
    return ethernet(ethertype, payload, *(b"\x02\0" + packed(end)[-4:] for end in (source, destination)), vlan)


def roce_v2_icrc(ip, udp, transport):
    return _icrc(NO_LRH + _invariant(ip) + udp[:6] + b"\xff\xff", transport)


def roce_v2_ip(transport, source=HOST_A, destination=HOST_B, source_port=0xC000, dscp=0, ecn=0):
    """From the IP header on."""
    udp = udp_header(source_port, ROCE_PORT, len(transport) + ICRC_SIZE)
    ip = ip_header(source, destination, PROTOCOL_UDP, len(udp + transport) + ICRC_SIZE, dscp << 2 | ecn)
    return ip + udp + transport + roce_v2_icrc(ip, udp, transport)


def roce_v2(transport, source=HOST_A, destination=HOST_B, vlan=None, **options):
    """An Ethernet frame, over IPv4 or IPv6 as the addresses are. `options` are those of roce_v2_ip()."""
    ethertype = ETHERTYPE_IPV6 if ":" in source else ETHERTYPE_IPV4
    payload = roce_v2_ip(transport, source, destination, **options)
    return _ethernet_between(source, destination, ethertype, payload, vlan)


def roce_v1(transport, source=GID_A, destination=GID_B, vlan=None, traffic_class=0):
    grh = ip_header(source, destination, PROTOCOL_IBA, len(transport) + ICRC_SIZE, traffic_class)
    payload = grh + transport + _icrc(NO_LRH + _invariant(grh), transport)
    return _ethernet_between(source, destination, ETHERTYPE_ROCE_V1, payload, vlan)


def infiniband(transport, slid=1, dlid=2, sl=0, vl=0, gids=None):
    """LRH through VCRC, as link type 247 holds it. `gids`, source and destination, add a GRH."""
    grh = ip_header(*gids, PROTOCOL_IBA, len(transport) + ICRC_SIZE) if gids else b""
    words = (8 + len(grh + transport) + ICRC_SIZE) // 4
    lrh = struct.pack(">BBHHH", vl << 4, sl << 4 | (3 if gids else 2), dlid, words, slid)
    invariant = NO_LRH + _invariant(grh) if gids else _with_ones(lrh, {0: 0xF0})
    packet = lrh + grh + transport + _icrc(invariant, transport)
    return packet + vcrc(packet)


def erf(packet, time_ns=0):
    """A packet from infiniband() in ibdump's ERF framing. Its time counts only in a bare ERF file."""
    timestamp = struct.pack("<Q", (time_ns << 32) // 10**9)
    return timestamp + struct.pack(">BBHHH", 21, 4, 16 + len(packet), 0, len(packet)) + packet


def pfc(priority, quanta):
    times = [quanta * (n == priority) for n in range(8)]
    return ethernet(0x8808, struct.pack(">HH8H", 0x0101, 1 << priority, *times).ljust(46, b"\0"))
