"""Captures as mirrors and careless writers leave them, and iWARP."""
import random
import struct

import pytest

from support import link, pcap, transport, tshark

WRITES = [transport.packet(transport.SEND_ONLY, 0x22, psn, payload=bytes(1000)) for psn in range(20)]
FRAMINGS = {
    "IPv4": (link.roce_v2, pcap.ETHERNET),
    "VLAN": (lambda packet: link.roce_v2(packet, vlan=5), pcap.ETHERNET),
    "IPv6": (lambda packet: link.roce_v2(packet, "2001:db8::1", "2001:db8::2"), pcap.ETHERNET),
    "RoCE v1": (link.roce_v1, pcap.ETHERNET),
    "InfiniBand": (link.infiniband, pcap.INFINIBAND),
}


def counts(ibscope, path):
    capture = ibscope.json("stats", path)["capture"]
    return capture["truncated"], capture["malformed"]


@pytest.mark.parametrize("size", [64, 128, 1020])
@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_mirrors_cut_reads_as_a_snap_length_does(ibscope, write_capture, framing, size):
    frame, link_type = FRAMINGS[framing]
    size += 16 if framing == "RoCE v1" else 0  # with no UDP length, it takes the BTH to tell
    frames = [frame(packet) for packet in WRITES]
    mirrored = write_capture([data[:size] for data in frames], link_type)
    snapped = write_capture(frames, link_type, snap_length=size)
    assert ibscope.json("stats", mirrored) == ibscope.json("stats", snapped)
    assert ibscope("dump", "--all", "--json", mirrored).raw == ibscope("dump", "--all", "--json", snapped).raw
    if size > 64:
        assert counts(ibscope, mirrored) == (20, 0)
        assert ibscope("dump", "-e", "payload_length", mirrored).lines == ["1000"] * 20


def with_word(frame, offset, value):
    return frame[:offset] + struct.pack(">H", value) + frame[offset + 2:]


def in_vxlan(frame):
    udp = link.udp_header(50000, 4789, 8 + len(frame)) + struct.pack(">II", 8 << 24, 1 << 8) + frame
    return link.ethernet(link.ETHERTYPE_IPV4, link.ip_header("10.0.0.1", "10.0.0.2", 17, len(udp)) + udp)


@pytest.mark.parametrize("frame, link_type", [
    (with_word(link.roce_v2(WRITES[0]), 16, 2044), pcap.ETHERNET),
    (link.roce_v2(WRITES[0])[:56], pcap.ETHERNET),
    (link.roce_v2(transport.packet(transport.WRITE_ONLY, 0x22, 1)), pcap.ETHERNET),
    (with_word(link.infiniband(WRITES[0]), 4, 2000), pcap.INFINIBAND),
    (in_vxlan(link.roce_v2(WRITES[0])[:128]), pcap.ETHERNET),
], ids=["IP against UDP", "runt", "no RETH", "past any MTU", "in a whole tunnel"])
def test_a_packet_too_short_for_its_headers_stays_malformed(ibscope, write_capture, frame, link_type):
    assert counts(ibscope, write_capture([link.roce_v2(WRITES[1])] * (link_type == pcap.ETHERNET) + [frame],
                                         link_type)) == (0, 1)


def test_a_mirror_may_cut_a_tunnel(ibscope, write_capture):
    assert counts(ibscope, write_capture([in_vxlan(link.roce_v2(WRITES[0]))[:128]])) == (1, 0)


@pytest.mark.parametrize("start_ns", [0, 250_001, 500_000_000, 999_800_000])
def test_nanoseconds_under_the_magic_for_microseconds(ibscope, tmp_path, start_ns):
    times = [pcap.START_NS + start_ns + 100_000 * n for n in range(20)]
    frames = [link.erf(link.infiniband(packet), time) for packet, time in zip(WRITES, times)]
    body = pcap.encode([pcap.Record(time, data, len(data)) for time, data in zip(times, frames)], nanoseconds=True)
    path = tmp_path / "odd.pcap"
    path.write_bytes(pcap.file_header(pcap.ERF) + body[24:])
    ours = [int(line[20:-1].ljust(9, "0")) for line in ibscope("dump", "-e", "time", path).lines]
    assert ours == [time % pcap.SECOND for time in times]
    assert ours == [int(row["frame.time_epoch"][-9:]) for row in tshark.fields(path, "frame.time_epoch")]


def test_a_sound_pcap_time_wins_over_ibdumps_fast_one(ibscope, write_capture):
    times = [pcap.START_NS + 1000 * n for n in range(20)]
    frames = [link.erf(link.infiniband(packet), time + 8000) for packet, time in zip(WRITES, times)]
    path = write_capture([pcap.Record(time, data, len(data)) for time, data in zip(times, frames)], pcap.ERF)
    assert [int(line[20:-1]) for line in ibscope("dump", "-e", "time", path).lines] == list(range(20))


def tcp(data, sequence=1, back=False):
    order = -1 if back else 1
    segment = struct.pack(">HHIIBBHI", *(40000, 7174)[::order], sequence, 1, 5 << 4, 0x18, 9999, 0) + data
    header = link.ip_header(*("10.0.0.1", "10.0.0.2")[::order], 6, len(segment))
    return link.ethernet(link.ETHERTYPE_IPV4, header + segment)


def fpdu(message):
    return struct.pack(">H", len(message)) + message + bytes(-(2 + len(message)) % 4 + 4)


SEND = fpdu(struct.pack(">HIIII", 0x4143, 0, 0, 1, 0) + bytes(15))
WRITE = fpdu(struct.pack(">HIQ", 0xC140, 7, 4096) + bytes(500))
READ = fpdu(struct.pack(">HIIII", 0x4141, 0, 1, 1, 0) + bytes(28))
IWARP = [tcp(b"MPA ID Req Frame\0\1\0\0"), tcp(b"MPA ID Rep Frame\0\1\0\0", back=True), tcp(SEND, 21),
         tcp(WRITE, 21 + len(SEND)), tcp(READ, 21 + len(SEND + WRITE))]


def test_wireshark_takes_the_sample_for_iwarp(write_capture):
    opcodes = [row["iwarp_rdma.opcode"] for row in tshark.numbers(write_capture(IWARP), "iwarp_rdma.opcode")]
    assert opcodes == [None, None, 3, 0, 1]


@pytest.mark.parametrize("start", range(len(IWARP)))
def test_iwarp_is_named_from_any_start(ibscope, write_capture, start):
    finding, = ibscope.json("stats", write_capture(IWARP[start:], snap_length=96))["findings"]
    assert finding["kind"] == "no_rdma_traffic" and f"({len(IWARP) - start} iWARP)" in finding["message"]
    assert "Wireshark" in finding["message"] and "Wireshark" in finding["advice"]


def test_other_tcp_is_not_iwarp(ibscope, write_capture):
    generator = random.Random(1)
    segments = [b"", bytes(64), WRITE + b"x", SEND[:8] + b"\1" + SEND[9:], *map(generator.randbytes, range(1000))]
    finding, = ibscope.json("stats", write_capture(map(tcp, segments)))["findings"]
    assert f"({len(segments)} TCP)" in finding["message"]
