"""Traffic inside mirrors and tunnels gives the answers of the traffic itself."""
import struct

import pytest

from support import fabric_path, job_logs, kernel, link, paths, pcap, program, switches, transport, tshark
from support.switches import WRAPPINGS, erspan2, erspan3

FRAME = link.roce_v2(transport.write(0x11, 7, 10)[0])
NCCL_LOG = "\n".join(next(iter(job_logs.samples()))).encode()


def recorded(name, change=lambda frame: frame):
    """The RoCE v2 frames of a sample."""
    return [record._replace(data=data, length=len(data))
            for record in pcap.read(paths.CAPTURES / f"roce/{name}.pcap").records
            if struct.pack(">H", link.ROCE_PORT) in (record.data[36:38], record.data[56:58])
            for data in [change(record.data)]]


def findings(stats):
    return {finding["kind"]: finding for finding in stats["findings"]}


@pytest.mark.parametrize("name", "loss ipv6".split())
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapped_traffic_has_the_kernel_s_counts(ibscope, write_capture, wrapping, name):
    stats = ibscope.json("stats", "--verify-crc", write_capture(recorded(name, WRAPPINGS[wrapping])))
    kernel.assert_rows_agree(stats["qps"], paths.expected(f"roce/{name}"))
    assert [stats["capture"][key] for key in ("truncated", "malformed", "bad_icrc")] == [0, 0, 0]


def test_tshark_finds_the_same_packet_in_each_wrapping_that_it_knows(write_capture):
    known = [wrap(FRAME) for name, wrap in WRAPPINGS.items() if name not in ("spectrum", "erspan3-bare-ip")]
    assert tshark.numbers(write_capture(known), "infiniband.bth.psn") == [{"infiniband.bth.psn": 7}] * len(known)


def test_fields_agree_with_tshark(ibscope, write_capture):
    theirs = {"gre.key": "gre.key", "gre.sequence": "gre.sequence_number", "erspan.session": "erspan.spanid",
              "erspan.vlan": "erspan.vlan", "erspan.cos": "erspan.cos", "erspan.truncated": "erspan.truncated",
              "erspan.port_index": "erspan.index", "erspan.timestamp": "erspan.timestamp",
              "erspan.direction": "erspan.direction", "erspan.hardware_id": "erspan.hw",
              "erspan.time_unit": "erspan.gra", "geneve.vni": "geneve.vni", "vxlan.vni": "vxlan.vni",
              "srh.segments_left": "ipv6.routing.segleft", "arista.version": "avsp.ver"}
    capture = write_capture([erspan2(FRAME, 41, session=1000, truncated=True),
                             erspan3(FRAME, 42, session=513, egress=True, timestamp=0x89ABCDEF, engine=37, key=6),
                             *(WRAPPINGS[name](FRAME) for name in ("geneve", "vxlan", "srv6", "arista64", "arista48"))])
    packets = ibscope.json_lines("dump", capture)
    rows = tshark.numbers(capture, *theirs.values())
    for name, other in theirs.items():
        header, field = name.split(".")
        values = [packet.get(header, {}).get(field) for packet in packets]
        assert values == [row[other] for row in rows] and any(values), name
    assert ibscope("dump", "-e", "arista.seconds,arista.nanoseconds", capture).lines[-2:] == ["1234\t567"] * 2
    assert ibscope("dump", "-e", "frame", "--where", "erspan.direction_name == 'egress'", capture).lines == ["2"]


def test_open_vswitch_s_tunnels(ibscope, captures):
    capture = captures / "switches/tunnels.pcap"
    packets = ibscope.json_lines("dump", capture)
    sent = [int.from_bytes(record.data[51:54], "big") for record in recorded("atomic")[:30]]
    assert [packet["bth"]["psn"] for packet in packets] == [psn for psn in sent for _ in range(5)]
    names = "erspan.session,erspan.port_index,erspan.direction,erspan.hardware_id,geneve.vni,vxlan.vni,gre.key"
    assert [line.split() for line in ibscope("dump", "-c", 5, "-e", names, capture).lines] == [
        ["4", "7"], ["9", "1", "5"], ["7"], ["8"], ["6"]]
    counts = ibscope.json("stats", capture)["capture"]
    assert (counts["duplicates"], counts["mirror_lost"]) == (4 * len(sent), 0)


def test_the_peer_of_a_packet_routed_by_segments_is_its_final_segment(ibscope, write_capture):
    waypoints = iter(["2001:db8:f::7", "2001:db8:f::8"] * 1000)
    capture = write_capture(recorded("ipv6", lambda frame: switches.routed_by_segments(frame, next(waypoints))))
    stats = ibscope.json("stats", "--verify-crc", capture)
    kernel.assert_rows_agree(stats["qps"], paths.expected("roce/ipv6"))
    assert stats["capture"]["bad_icrc"] == 0


def test_roce_on_another_port(ibscope, write_capture):
    capture = write_capture(recorded("loss", lambda frame: frame[:36] + struct.pack(">H", 5000) + frame[38:]))
    assert "--roce-port" in findings(ibscope.json("stats", capture))["no_rdma_traffic"]["advice"]
    kernel.assert_rows_agree(ibscope.json("stats", "--roce-port", 5000, capture)["qps"], paths.expected("roce/loss"))
    assert len(ibscope("dump", "--roce-port", 5000, write_capture([FRAME])).lines) == 1
    assert ibscope.json("locate", "--roce-port", 5000, f"a={capture}", f"b={capture}")["hops"]
    assert "packet_loss" in findings(ibscope.json("explain", "--roce-port", 5000, capture, "-", stdin=NCCL_LOG))
    assert "from 1 to 65535" in ibscope("stats", "--roce-port", 65536, capture, status=2).stderr


@pytest.mark.parametrize("frame, name", [
    (switches.gre(0x1234, FRAME), "GRE with type 0x1234"),
    (erspan3(FRAME, frame_type=7), "ERSPAN III with type 0x0007"),
    (switches.geneve(FRAME, 0x8847), "Geneve with type 0x8847"), (link.ethernet(0x8847, bytes(4) + FRAME[14:]), "MPLS"),
    (switches.ip(50, FRAME), "IPsec ESP"), (switches.udp(4790, bytes(8) + FRAME), "VXLAN-GPE"),
    (FRAME[:12] + bytes.fromhex("d28b00070001") + FRAME[12:], "Arista's header with type 0x0007")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_a_tunnel_that_is_not_read_is_named(ibscope, write_capture, frame, name):
    stray = link.ethernet(0x88E5, bytes(50))
    finding = findings(ibscope.json("stats", write_capture([stray, frame, frame, frame])))["no_rdma_traffic"]
    assert name in finding["message"] and "inside that tunnel" in finding["advice"]


def test_the_capture_is_blamed_only_where_no_mirror_or_tunnel_fills_it(ibscope, write_capture):
    tcp, esp = switches.ip(6, bytes(40)), switches.ip(50, bytes(40))

    def advice(frames):
        return findings(ibscope.json("stats", write_capture(frames)))["no_rdma_traffic"]["advice"]

    assert "bypasses the kernel" in advice([tcp] * 30 + [esp])
    assert "A mirror's frames arrive" in advice([erspan2(tcp), tcp])


def mirror_loss(ibscope, capture, *options):
    stats = ibscope.json("stats", *options, capture)
    told = [finding["count"] for finding in stats["findings"] if "GRE's sequence" in finding["message"]]
    assert sum(told) == (stats["capture"]["mirror_lost"] or 0)
    return stats["capture"]["mirror_lost"]


@pytest.mark.parametrize("numbers, lost", [
    ([(1, 5), (1, 6), (1, 9), (1, 11)], 3),
    ([(1, 2**32 - 2), (1, 1)], 2),
    ([(1, 5), (1, 7), (1, 6), (1, 8)], 0),
    ([(1, 0), (1, 0), (1, 0)], 0),
    ([(1, 90000), (1, 90001), (1, 0), (1, 1)], 0),
    ([(1, 5), (1, 50005), (1, 6), (1, 50006), (1, 7), (1, 50007)], 0),
    ([(1, 5), (2, 6), (1, 7), (1, 8), (2, 9)], 0),
    ([(1, 5), (2, 6), (1, 8), (2, 9)], 1),
    ([(1, 5), (2, 5), (1, 6), (2, 6), (2, 7), (1, 8), (2, 8)], 1),
], ids=["gaps", "wrap", "late", "never counts", "restart", "two chips", "one count for two sessions",
        "a gap in that count", "a count for each session"])
def test_gaps_in_gre_s_sequence_are_the_mirror_s_loss(ibscope, write_capture, numbers, lost):
    arp = link.ethernet(0x0806, bytes(46))
    assert mirror_loss(ibscope, write_capture([erspan2(arp, number, session) for session, number in numbers])) == lost


def test_a_mirror_s_loss_is_not_the_fabric_s(ibscope, write_capture):
    whole = [record._replace(data=data, length=len(data)) for number, record in enumerate(recorded("write-multi-qp"))
             for data in [erspan3(record.data, number)]]
    kept = [record for number, record in enumerate(whole) if number % 20 != 10]
    capture = write_capture(kept)
    assert mirror_loss(ibscope, capture) == len(whole) - len(kept) - ((len(whole) - 1) % 20 == 10) > 0
    assert set(findings(ibscope.json("stats", capture))) == {"capture_loss"}
    assert ibscope.json("stats", "--threads", 4, capture) == ibscope.json("stats", "--where", "true", capture)
    assert mirror_loss(ibscope, write_capture(whole)) == 0
    assert mirror_loss(ibscope, capture, "-f", "ip") is None
    assert mirror_loss(ibscope, write_capture([switches.gre(switches.BRIDGED, FRAME, n) for n in (1, 5)])) is None


VIEWS = {"sessions": ([{"session": 4}, {"session": 9}], ["4", "9"]),
         "directions": ([{}, {"egress": True}], ["ingress", "egress"]),
         "switches": ([{}, {"source": switches.SWITCH6}], [switches.SWITCH, switches.SWITCH6])}


@pytest.mark.parametrize("framing", ["roce", "routed"])
@pytest.mark.parametrize("kind, one_way", [("sessions", False), ("sessions", True), ("directions", True),
                                           ("switches", False)])
def test_the_views_in_one_file_are_points(ibscope, write_capture, kind, one_way, framing):
    """With `one_way`, the first view has what enters a switch from either side, and the second what leaves it."""
    views, words = VIEWS[kind]
    path = fabric_path.FabricPath(3, [fabric_path.Point(), fabric_path.Point()],
                                  {(0, 1): fabric_path.Hop(loss=0.03), (1, 0): fabric_path.Hop(loss=0.02)}, framing)
    merged = sorted((record, place ^ (one_way and record.data[26:30] == link.packed(link.HOST_B)))
                    for place in (0, 1) for record in path.records[place])
    capture = write_capture([record._replace(data=data, length=len(data)) for record, view in merged
                             for data in [erspan3(record.data, **views[view])]], nanoseconds=True)
    there, back = (len(path.truth[ends].lost_frames) for ends in ((0, 1), (1, 0)))
    assert there and back

    def check(first, second, *operands):
        result = ibscope("locate", "--json", *operands)
        losses = {(hop["from"], hop["to"]): hop["lost"] + hop["uncertain"] for hop in result.json()["hops"]}
        assert losses == ({(first, second): there + back} if one_way else
                          {(first, second): there, (second, first): back})
        assert not result.stderr and set(findings(result.json())) == {"packet_loss"}

    check(f"@{words[0]}", f"@{words[1]}", capture)
    check("a", "b", f"b={capture}@{words[1].upper()}", f"a={capture}@{words[0]}")


def test_open_vswitch_s_sessions_are_points(ibscope, captures):
    hops = ibscope.json("locate", captures / "switches/tunnels.pcap")["hops"]
    assert [(hop["from"], hop["to"], hop["packets"], hop["lost"]) for hop in hops] == [("@4", "@9,egress", 30, 0)]


def test_views_that_are_mistyped(ibscope, write_capture):
    capture = write_capture([erspan3(FRAME)])
    assert "names no mirror" in ibscope("locate", f"a={capture}@up", f"b={capture}@1", status=2).stderr
    assert "differ" in ibscope("locate", f"a={capture}@2", f"a={capture}@1", f"b={capture}", status=2).stderr
    assert "two points or more" in ibscope("locate", capture, status=2).stderr


def test_every_form_can_be_cut_at_every_length(write_capture):
    capture = write_capture(switches.tunnel_examples() + [switches.udp(6343, one) for one in switches.sflow_examples()])
    assert "PASSED" in program.Program(paths.BUILD / "tests/test_properties")(capture).stderr
