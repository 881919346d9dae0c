"""Per-QP counts, against the kernel's counters, a model of the protocol, and hand-made sequences."""
import json
import random
import struct

import pytest

from support import kernel, link, paths, pcap, transport
from support.conversation import Conversation
from support.go_back_n import Model

RECORDINGS = sorted(path.stem for path in (paths.CAPTURES / "roce").glob("*.pcap"))
rc = Conversation()


@pytest.fixture
def stats(ibscope, write_capture):
    return lambda frames, *options, **layout: ibscope.json("stats", *options, write_capture(frames, **layout))


def tally(count, size):
    return {"count": count, "bytes": size}


def later(seconds, frames):
    return [pcap.at(seconds, frames[0]), *frames[1:]]


@pytest.mark.parametrize("name", RECORDINGS)
def test_recordings_give_the_kernels_counts(ibscope, captures, name):
    truth = paths.expected(f"roce/{name}")
    result = ibscope.json("stats", "--verify-crc", captures / f"roce/{name}.pcap")
    assert [result["capture"][key] for key in ("frames", "rdma_frames", "malformed", "bad_icrc")] == [
        truth["frames"], truth["roce_frames"], 0, 0]
    kernel.assert_rows_agree(result["qps"], truth)


def modelled(seed, **losses):
    chance = random.Random(seed)
    kinds = chance.choice([["write"], ["read"], ["send", "write", "read"]])
    work = [(chance.choice(kinds), chance.choice([0, 8, 256, 300, 1024, 1500, 3000])) for _ in range(60)]
    first_psn = chance.choice([0, 2**24 - 50, chance.randrange(2**24)])
    model = Model(rc, work, first_psn, chance.choice([256, 512, 1024]), chance.choice([1, 3, 16]), chance, **losses)
    messages = {kind: tally(sum(k == kind for k, _ in work), sum(size for k, size in work if k == kind))
                for kind, _ in work}
    return model.run(), model.counts, messages


@pytest.mark.parametrize("seed", range(40))
def test_loss_beyond_the_tap_gives_the_models_counts(stats, seed):
    records, counts, messages = modelled(seed, lost_after=0.04)
    result = stats(records)
    row = rc.requester_row(result)
    assert (row["messages"], row["retransmitted_packets"], row["retry_rounds"]) == (
        messages, counts["retransmitted_packets"], counts["retry_rounds"])
    assert rc.responder_row(result)["naks_sent"]["sequence"] == counts["sequence_naks"]
    assert sum(row["payload_bytes"] for row in result["qps"]) == sum(kind["bytes"] for kind in messages.values())
    assert [finding["kind"] for finding in result["findings"]] == ["packet_loss"] * (counts["retry_rounds"] > 0)


@pytest.mark.parametrize("seed", range(40))
def test_loss_before_the_tap_counts_each_message_once(stats, seed):
    records, _, messages = modelled(seed, lost_before=0.04)
    result = stats(records)
    row = rc.requester_row(result)
    assert (row["qpn"], row["messages"], row["missed_by_capture"]) == (rc.requester_qpn, messages, 0)
    assert {finding["kind"] for finding in result["findings"]} <= {"packet_loss"}


@pytest.mark.parametrize("missed", [[0], [1], [1, 2], [3], [0, 1], [2, 3]])
def test_a_write_counts_as_sent_whatever_the_capture_missed_of_it(stats, missed):
    damaged = [frame for index, frame in enumerate(rc.write(4, 4096)) if index not in missed]
    row = rc.requester_row(stats(rc.write(0, 4096) + rc.ack(3) + damaged + rc.ack(7) + rc.write(8, 4096) + rc.ack(11)))
    assert (row["messages"], row["missed_by_capture"]) == ({"write": tally(3, 3 * 4096)}, len(missed))


@pytest.mark.parametrize("late", range(5))
def test_a_request_recorded_after_its_ack_is_only_reordered(stats, late):
    frames = rc.send(1) + rc.write(2, 4096) + rc.send(6) + rc.ack(6) + rc.exchanges(7, 3)
    row = rc.requester_row(stats(rc.exchanges(0, 1) + frames[:late] + frames[late + 1:] + [frames[late]]))
    assert row["messages"] == {"send": tally(6, 6 * 64), "write": tally(1, 4096)}
    assert (row["reordered_packets"], row["retransmitted_packets"], row["missed_by_capture"]) == (1, 0, 0)


@pytest.mark.parametrize("psns, reordered, retransmitted", [
    ([0, 1, 3, 4, 2, 5], 1, 0),
    ([0, 1, 3, 4, 2, 3, 4], 0, 3),
    ([0, 1, 3, 4, 2, 4], 0, 2),
    ([0, 1, 3, 2, 4, 5, 3, 4, 5], 1, 3),
])
def test_a_resend_that_runs_on_from_a_hole_explains_it(stats, psns, reordered, retransmitted):
    row = rc.requester_row(stats([frame for psn in (*range(-9, 0), *psns) for frame in rc.send(100 + psn)]))
    assert (row["reordered_packets"], row["retransmitted_packets"]) == (reordered, retransmitted)


@pytest.mark.parametrize("address, reads, retransmitted", [(0x1000, tally(1, 8192), 1), (0x2000, tally(2, 12288), 0)])
def test_with_no_response_in_view_its_address_tells_the_rest_of_a_read(stats, address, reads, retransmitted):
    row = rc.requester_row(stats(rc.request(transport.READ_REQUEST, 0, transport.reth(8192, address=0))
                                 + rc.request(transport.READ_REQUEST, 2, transport.reth(4096, address=address))))
    assert (row["messages"], row["retransmitted_packets"]) == ({"read": reads}, retransmitted)


def test_reads_are_reordered_before_the_mtu_is_known(stats):
    responses = [frame for psn in (0, 3, 6) for frame in rc.read_response(psn, 2500)]
    row = rc.requester_row(stats(rc.read(0, 2500) + rc.read(6, 2500) + rc.read(3, 2500) + responses))
    assert (row["messages"], row["reordered_packets"], row["missed_by_capture"]) == ({"read": tally(3, 7500)}, 1, 0)


def test_the_handshake_shows_that_the_first_request_was_missed(stats):
    row = rc.requester_row(stats(rc.handshake(first_psn=100) + rc.exchanges(102, 2)))
    assert (row["paired_by"], row["qpn"], row["missed_by_capture"]) == ("cm", rc.requester_qpn, 2)


def test_every_kind_of_message_is_counted_under_its_name(stats):
    word, reth = transport.word(1), transport.reth
    frames = (rc.request(transport.SEND_ONLY_IMM, 0, word, 5) + rc.request(transport.SEND_ONLY_INV, 1, word, 6)
              + rc.request(transport.WRITE_ONLY_IMM, 2, reth(7) + word, 7)
              + rc.request(transport.FLUSH, 3, word + reth(4096)) + rc.request(transport.ATOMIC_WRITE, 4, reth(8), 8)
              + rc.request(transport.CMP_SWAP, 5, transport.atomic_eth()) + rc.atomic(6) + rc.ack(2)
              + rc.read_response(3, 0) + rc.read_response(4, 0) + rc.atomic_ack(5) + rc.atomic_ack(6))
    row = rc.requester_row(stats(frames))
    assert row["messages"] == {"send_imm": tally(1, 5), "send_inv": tally(1, 6), "write_imm": tally(1, 7),
                               "flush": tally(1, 0), "atomic_write": tally(1, 8), "cmp_swap": tally(1, 8),
                               "fetch_add": tally(1, 8)}
    assert (row["protocol_violations"], row["missed_by_capture"]) == (0, 0)


def test_xrc_pairs(stats):
    srq = transport.word(9)
    frames = (rc.request(transport.XRC | transport.SEND_ONLY, 5, srq, 100)
              + rc.reply(transport.XRC | transport.ACK, 5, transport.aeth()))
    rows = stats(frames)["qps"]
    assert {(row["transport"], row["qpn"], row["peer_qpn"], json.dumps(row["messages"])) for row in rows} == {
        ("xrc", 17, 34, json.dumps({"send": tally(1, 100)})), ("xrc", 34, 17, "{}")}


def test_latency_runs_from_the_last_transmission_of_a_message(stats):
    frames = (later(0, rc.send(0)) + later(0.000_040, rc.ack(0)) + later(1, rc.send(1)) + later(1.1, rc.send(1))
              + later(1.100_090, rc.ack(1)))
    row = rc.requester_row(stats(frames))
    assert row["ack_latency_ns"] == {"p50": 40_000, "p99": 90_000, "max": 90_000}
    assert (row["retries_after_timeout"], row["retry_wait_ns"]) == (1, 100_000_000)


@pytest.mark.parametrize("snap_length", [58, 64, 70, 96])
def test_a_short_snap_length_changes_no_count(stats, snap_length):
    frames = (rc.read(0, 3000) + rc.read(3, 1500) + rc.read_response(0, 3000) + rc.read_response(3, 1500)
              + rc.write(5, 2500) + rc.ack(7))
    result = stats(frames, snap_length=snap_length)
    assert rc.requester_row(result)["messages"] == {"read": tally(2, 4500), "write": tally(1, 2500)}
    assert (result["capture"]["malformed"], result["findings"]) == (0, [])


def test_qpns_that_collide_between_hosts_stay_apart(stats):
    others = [Conversation(hosts=hosts) for hosts in
              [("192.0.2.3", link.HOST_B), ("2001:db8::1", "2001:db8::2"), ("2001:db8::3", "2001:db8::2")]]
    result = stats([frame for count, each in enumerate([rc, *others], 1) for frame in each.exchanges(0, count)])
    assert [each.requester_row(result)["packets"] for each in [rc, *others]] == [1, 2, 3, 4]


def linux_port(a, b):
    """rdma_get_udp_sport() for QPNs whose product is below 2 ** 14."""
    return 0xC000 | a * b


@pytest.mark.parametrize("port_of, paired", [(linux_port, True), (lambda a, b: 0xC000, False)])
def test_a_reply_that_fits_two_qps_pairs_only_by_linuxs_source_port(stats, port_of, paired):
    first, second = (Conversation(a, b, source_port=port_of(a, b)) for a, b in [(17, 34), (18, 35)])
    result = stats(first.send(0) + second.send(0) + second.ack(0) + first.ack(0))
    assert [each.requester_row(result)["qpn"] for each in (first, second)] == ([17, 18] if paired else [None, None])


@pytest.mark.parametrize("neighbour, qpn", [("write", 17), ("read", None)])
def test_a_read_of_unknown_span_keeps_its_responses_from_a_neighbour(stats, neighbour, qpn):
    other = Conversation(18, 35)
    covering = other.write(99, 4096) if neighbour == "write" else other.read(99, 4096) + other.send(103)
    result = stats(rc.read(100, 2048) + covering + rc.read_response(100, 2048))
    assert (rc.requester_row(result)["qpn"], other.requester_row(result)["qpn"]) == (qpn, None)


def test_ambiguous_qps_pair_once_one_runs_ahead(stats):
    other = Conversation(18, 35)
    result = stats(rc.send(0) + other.send(0) + rc.ack(0) + other.ack(0) + rc.exchanges(1, 1) + other.exchanges(1, 1))
    assert [(each.requester_row(result)["qpn"], each.responder_row(result)["qpn"]) for each in (rc, other)] == [
        (17, 34), (18, 35)]
    assert result["findings"] == []


@pytest.mark.parametrize("again", [
    later(0.01, Conversation(18, 34).exchanges(9_000_000, 3)),
    later(0.01, Conversation(17, 35).exchanges(9_000_000, 3)),
    later(0.01, rc.exchanges(9_000_000, 3)),
    later(60, rc.exchanges(0, 3)),
    later(5, Conversation(17, 35).exchanges(0, 3)),
    later(5, Conversation(18, 34, source_port=0xC001).exchanges(0, 3)),
    later(5, Conversation(18, 34, source_port=0xC001).exchanges(0x5000, 3)),
    later(5, Conversation(18, 34, source_port=0xC001).exchanges(2, 3)),
    later(0.01, rc.handshake(first_psn=0) + rc.exchanges(0, 3)),
])
def test_a_reused_qpn_starts_new_rows(stats, again):
    result = stats(rc.exchanges(0, 5) + again)
    rows = [row for row in result["qps"] if row["transport"] == "rc"]
    assert sorted(row["packets"] for row in rows) == [3, 3, 5, 5]
    assert all(row["qpn"] for row in rows) and result["findings"] == []


def test_a_qpn_is_reused_after_a_fatal_nak(stats):
    result = stats(rc.exchanges(0, 1) + rc.send(1) + rc.ack(1, transport.NAK_REMOTE_ACCESS)
                   + later(5, rc.exchanges(0, 3)))
    assert [(row["messages"], row["retransmitted_packets"]) for row in result["qps"] if row["messages"]] == [
        ({"send": tally(3, 192)}, 0), ({"send": tally(1, 64)}, 0)]


def test_a_resend_from_the_first_psn_is_no_new_connection(stats):
    row = rc.requester_row(stats(rc.exchanges(0, 2) + later(4.3, rc.exchanges(0, 2))))
    assert (row["packets"], row["retransmitted_packets"], row["messages"]) == (4, 2, {"send": tally(2, 128)})


def test_a_cnp_counts_in_the_row_of_its_qp_without_setting_its_class(stats):
    result = stats(rc.send(0) + rc.back(transport.cnp(17), dscp=48) + rc.back(transport.ack(17, 0), dscp=26))
    row = rc.responder_row(result)
    assert (row["packets"], row["cnps_sent"], row["transport"], row["dscp"]) == (2, 1, "rc", 26)


def test_a_damaged_packet_is_counted_and_the_run_goes_on(stats):
    result = stats(rc.exchanges(0, 1) + rc.request(transport.WRITE_ONLY, 1) + rc.exchanges(1, 1))
    assert (result["capture"]["malformed"], rc.requester_row(result)["packets"]) == (1, 3)
    assert rc.requester_row(result)["messages"] == {"send": tally(2, 128)}


def test_the_handshake_gives_set_up_time_and_end(stats):
    connection, = stats(rc.handshake(first_psn=0) + rc.exchanges(0, 1) + rc.disconnect())["connections"]
    assert (connection["state"], connection["setup_ns"], connection["port"]) == ("disconnected", 20_000, 7174)


def outer_ip(protocol, payload):
    header = link.ip_header("203.0.113.1", "203.0.113.2", protocol, len(payload))
    return link.ethernet(link.ETHERTYPE_IPV4, header + payload)


def erf_record(kind, body, wire_length, extensions=b""):
    header = struct.pack(">8xBBHHH", kind | 0x80 * bool(extensions), 4, 16 + len(extensions + body), 0, wire_length)
    return header + extensions + body


ETHERNET_FORMS = {
    "two tags": (pcap.ETHERNET, lambda frame: frame[:12] + bytes.fromhex("88a8000a81006064") + frame[12:]),
    "kept FCS": (pcap.ETHERNET, lambda frame: frame + b"\xde\xad\xbe\xef"),
    "VXLAN": (pcap.ETHERNET, lambda frame: outer_ip(
        17, link.udp_header(9, 4789, 8 + len(frame)) + b"\x08" + bytes(7) + frame)),
    "GRE": (pcap.ETHERNET, lambda frame: outer_ip(47, bytes.fromhex("00006558") + frame)),
    "GRE with a key, of IP": (
        pcap.ETHERNET, lambda frame: outer_ip(47, bytes.fromhex("2000080000000007") + frame[14:])),
    "ERSPAN I": (pcap.ETHERNET, lambda frame: outer_ip(47, bytes.fromhex("000088be") + frame)),
    "ERSPAN II": (pcap.ETHERNET, lambda frame: outer_ip(47, bytes.fromhex("100088be000000011000000100000000") + frame)),
    "ERSPAN II, cut by the switch": (pcap.ETHERNET, lambda frame: outer_ip(
        47, bytes.fromhex("100088be000000011000040100000000") + frame[:80])),
    "ERSPAN III with a subheader": (pcap.ETHERNET, lambda frame: outer_ip(
        47, bytes.fromhex("100022eb00000001200000010000000000000001") + bytes(8) + frame)),
    "raw IP": (pcap.RAW_IP, lambda frame: frame[14:]),
    "cooked v1": (pcap.LINUX_SLL, lambda frame: bytes(14) + frame[12:]),
    "cooked v2": (pcap.LINUX_SLL2, lambda frame: frame[12:14] + bytes(18) + frame[14:]),
    "ERF Ethernet": (pcap.ERF, lambda frame: erf_record(2, bytes(2) + frame + bytes(6), len(frame))),
    "Ethernet labelled InfiniBand": (pcap.ERF, link.erf),
}


@pytest.mark.parametrize("form", ETHERNET_FORMS)
def test_roce_is_found_in_every_framing(stats, form):
    link_type, wrap = ETHERNET_FORMS[form]
    result = stats([wrap(frame) for frame in rc.write(0, 2501) + rc.ack(2)], "--verify-crc", link_type=link_type)
    row = rc.requester_row(result)
    assert (row["qpn"], row["messages"], row["wire_bytes"]) == (
        17, {"write": tally(1, 2501)}, sum(map(len, rc.write(0, 2501))))
    assert (result["capture"]["malformed"], result["capture"]["bad_icrc"]) == (0, 0)


INFINIBAND_FORMS = {
    "247": (pcap.INFINIBAND, lambda packet: packet),
    "ibdump": (pcap.ERF, link.erf),
    "no VCRC": (pcap.ERF, lambda packet: link.erf(packet[:-2])),
    "padded, with extension headers": (
        pcap.ERF, lambda packet: erf_record(21, packet + bytes(6), len(packet), b"\x81" + bytes(15))),
    "switch mirror": (pcap.ERF, lambda packet: link.erf(bytes(10) + b"\x11\x23" + bytes(4) + packet + bytes(2))),
}


@pytest.mark.parametrize("gids", [None, (link.GID_A, link.GID_B)])
@pytest.mark.parametrize("form", INFINIBAND_FORMS)
def test_infiniband_is_found_in_every_framing(stats, form, gids):
    link_type, wrap = INFINIBAND_FORMS[form]
    packets = [link.infiniband(packet, 1, 2, sl=5, vl=3, gids=gids) for packet in transport.write(34, 0, 2501)]
    packets.append(link.infiniband(transport.ack(17, 2), 2, 1, gids=gids and gids[::-1]))
    result = stats([wrap(packet) for packet in packets], "--verify-crc", link_type=link_type)
    row = result["qps"][0]
    assert (row["address"], row["qpn"], row["sl"], row["messages"]) == (
        link.GID_A if gids else "lid:1", 17, 5, {"write": tally(1, 2501)})
    assert (result["capture"]["malformed"], result["findings"]) == (0, [])


@pytest.mark.parametrize("has_grh", [False, True])
def test_a_handshake_on_infiniband_pairs_with_or_without_a_grh(stats, captures, has_grh):
    def on_infiniband(frame):
        source, destination = frame[29], frame[33]
        gids = (f"::ffff:192.0.2.{source}", f"::ffff:192.0.2.{destination}") if has_grh else None
        return link.infiniband(frame[42:-4], source, destination, gids=gids)
    frames = [record.data for record in pcap.read(captures / "roce/rping.pcap").records
              if record.data[36:38] == b"\x12\xb7"]
    rows = stats(map(on_infiniband, frames), link_type=pcap.INFINIBAND)["qps"]
    assert [(row["paired_by"], row["packets"]) for row in rows if row["transport"] == "rc"] == [
        ("cm", row["packets"]) for row in stats(frames)["qps"] if row["transport"] == "rc"]


def test_tunnels_past_the_limit_are_named(stats):
    def nested(depth):
        return ETHERNET_FORMS["GRE"][1](nested(depth - 1)) if depth else rc.send(0)[0]
    capture = stats([nested(8), nested(9)])["capture"]
    assert (capture["rdma_frames"], capture["other_frames"]) == (1, {"deep_tunnel": 1})
