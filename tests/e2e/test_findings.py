"""Each finding of the transport analysis: a capture where it fires, and a near miss where it must not."""
import pytest

from support import link, pcap, transport
from support.conversation import Conversation
from support.link import pfc

rc = Conversation()
MTU = 1024
HEALTHY = rc.exchanges(0, 3)
HEALTHY_LARGE = rc.write(0, 3 * MTU) + rc.ack(2)
RNR = transport.RNR_NAK | 12


def apart(seconds, *groups):
    """Each group of frames starts this long after the one before."""
    return [frame for n, group in enumerate(groups) for frame in (pcap.at(n * seconds, group[0]), *group[1:])]


def flipped(frame, offset):
    return frame[:offset] + bytes([frame[offset] ^ 1]) + frame[offset + 1:]


def marked_sends(marked, total):
    return [frame for psn in range(total) for frame in
            rc.forth(*transport.send(34, psn, 8), ecn=3 if psn < marked else 2) + rc.ack(psn)]


def refused_atomic(before=(), **fields):
    return [*before, *rc.atomic(5, **fields), *rc.ack(5, transport.NAK_INVALID_REQUEST)]


def middle(psn, size=MTU, opcode=transport.WRITE_MIDDLE):
    return rc.request(opcode, psn, payload=size)


W = rc.write(3, 4 * MTU)
CASES = {
    "healthy": (HEALTHY + W + rc.ack(6), {}),
    "a NAK and the resend": (HEALTHY + W + rc.ack(4, transport.NAK_SEQUENCE) + W[1:] + rc.ack(6),
                             {"packet_loss": ("warning", "1 round after a NAK")}),
    "a timeout and the resend": (apart(0.067, HEALTHY + W, W + rc.ack(6)),
                                 {"packet_loss": ("warning", "1 round after a timeout")}),
    "a hole that a NAK explains": (HEALTHY + W[:1] + W[2:] + rc.ack(4, transport.NAK_SEQUENCE) + W[1:] + rc.ack(6),
                                   {"packet_loss": ("warning", "3 packets resent")}),
    "a hole that a resend explains": (HEALTHY + W[:1] + W[2:] + W[1:] + rc.ack(6), {"packet_loss": ("warning", "")}),
    "a hole that is acknowledged": (HEALTHY + W[:1] + W[2:] + rc.ack(6), {"capture_loss": ("info", "1 request PSN")}),
    "a hole that is still open": (HEALTHY + W[:1] + W[2:], {}),
    "an ACK recorded before its request": (HEALTHY + W[:3] + rc.ack(6) + W[3:], {}),
    "the last request was missed": (HEALTHY + rc.ack(3), {"capture_loss": ("info", "1 request PSN")}),
    "a MIDDLE recorded after its ACK": (
        HEALTHY + W[:1] + W[2:] + rc.ack(6) + W[1:2], {"reordering": ("info", "1 packet")}),
    "an empty READ response after a later ACK": (
        HEALTHY + rc.read(3, 0) + rc.exchanges(4, 1) + rc.read_response(3, 0), {}),
    "resends with no replies in view": (
        apart(0.067, W, W), {"unexplained_resends": ("warning", "no replies are in view"),
                             "one_direction_only": ("info", "")}),
    "a READ response that nobody missed": (
        HEALTHY + rc.read(3, 3000) + rc.read_response(3, 3000)[::2] + rc.exchanges(6, 1),
        {"capture_loss": ("info", "1 READ response")}),
    "a hole that is filled at once": (
        HEALTHY + [W[0], W[2], W[1], W[3]] + rc.ack(6), {"reordering": ("info", "1 packet")}),
    "an RNR NAK, and a sequence NAK for the same PSN": (
        apart(0.001, HEALTHY + rc.send(3) + rc.send(4) + rc.ack(3, RNR) + rc.ack(3, transport.NAK_SEQUENCE),
              rc.exchanges(3, 2)), {"rnr_stall": ("warning", "1 RNR NAK")}),
    "an RNR NAK, and later a loss": (
        apart(0.001, HEALTHY + rc.send(3) + rc.ack(3, RNR),
              rc.exchanges(3, 1) + rc.send(5) + rc.ack(4, transport.NAK_SEQUENCE) + rc.exchanges(4, 2)),
        {"rnr_stall": ("warning", ""), "packet_loss": ("warning", "")}),
    "a resend after an RNR NAK, though an ACK came first": (
        apart(0.03, HEALTHY + rc.send(3) + rc.ack(3, RNR), rc.ack(3) + rc.exchanges(3, 1)),
        {"rnr_stall": ("warning", "")}),
    "an RNR NAK, its resend, and a lost ACK": (
        apart(0.03, HEALTHY + rc.send(3) + rc.ack(3, RNR), rc.exchanges(3, 1), rc.exchanges(3, 1)),
        {"rnr_stall": ("warning", ""), "packet_loss": ("warning", "1 round after a timeout")}),
    "a capture that begins just after an RNR NAK": (
        apart(0.03, rc.send(4) + rc.ack(3, transport.NAK_SEQUENCE), rc.send(3) + rc.send(4) + rc.ack(3, RNR),
              rc.exchanges(3, 2)), {"rnr_stall": ("warning", "")}),
    "a capture that begins just after a loss": (
        rc.send(4) + rc.ack(3, transport.NAK_SEQUENCE) + rc.exchanges(3, 2),
        {"unexplained_resends": ("warning", "starts in the middle")}),
    "ten RNR NAKs are no silence": (
        apart(0.1, *[rc.send(0) + rc.ack(0, RNR)] * 10), {"rnr_stall": ("warning", "10 RNR")}),
    "access error": (HEALTHY + W + rc.ack(3, transport.NAK_REMOTE_ACCESS), {"remote_access_error": ("error", "")}),
    "operational error": (
        HEALTHY + W + rc.ack(3, transport.NAK_REMOTE_OPERATIONAL), {"remote_operational_error": ("error", "")}),
    "invalid request": (HEALTHY + W + rc.ack(3, transport.NAK_INVALID_REQUEST), {"invalid_request": ("error", "")}),
    "an atomic is answered": (rc.atomic(0) + rc.atomic_ack(0), {"atomics_supported": ("info", "")}),
    "an atomic is refused": (refused_atomic(), {"atomic_refused": ("error", "probably does not support")}),
    "a misaligned atomic": (refused_atomic(address=0x1004), {"atomic_refused": ("error", "misaligned")}),
    "no responder resources": (refused_atomic(rc.handshake(5, responder_resources=0)),
                               {"atomic_refused": ("error", "zero responder resources")}),
    "one atomic of two is refused": (
        refused_atomic(rc.atomic(4) + rc.atomic_ack(4)),
        {"atomic_refused": ("error", "answered other atomics"), "atomics_supported": ("info", "")}),
    "an atomic with a bad key": (
        rc.atomic(0) + rc.ack(0, transport.NAK_REMOTE_ACCESS), {"remote_access_error": ("error", "")}),
    "a MIDDLE with no FIRST": (HEALTHY + middle(3), {"protocol_violation": ("warning", "follows no FIRST")}),
    "a capture that starts at a MIDDLE": (W[1:] + rc.ack(6), {}),
    "a FIRST inside a message": (
        HEALTHY + W[:1] + rc.send(4), {"protocol_violation": ("warning", "before the one before has ended")}),
    "a SEND inside a WRITE": (HEALTHY + W[:1] + middle(4, opcode=transport.SEND_MIDDLE),
                              {"protocol_violation": ("warning", "no FIRST of its kind")}),
    "a short MIDDLE": (HEALTHY + W[:1] + middle(4, 512), {"protocol_violation": ("warning", "not the path MTU")}),
    "a long LAST": (
        HEALTHY + W[:1] + middle(4, 3 * MTU, transport.WRITE_LAST), {"protocol_violation": ("warning", "longer than")}),
    "a WRITE shorter than its RETH": (HEALTHY + rc.request(transport.WRITE_ONLY, 3, transport.reth(9), 8),
                                      {"protocol_violation": ("warning", "RETH")}),
    "a READ answered short": (
        HEALTHY + rc.read(3, 100) + rc.read_response(3, 96), {"protocol_violation": ("warning", "RETH")}),
    "no padding": (HEALTHY + rc.forth(transport.bth(transport.SEND_ONLY, 34, 3) + bytes(5)),
                   {"protocol_violation": ("warning", "padding")}),
    "a SEND on a READ's last PSN": (HEALTHY + rc.read(3, 3 * MTU) + rc.read_response(3, 3 * MTU) + rc.send(5),
                                    {"protocol_violation": ("warning", "another operation")}),
    "requests alone": (W + rc.write(7, 100), {"one_direction_only": ("info", "")}),
    "replies alone": (HEALTHY[1::2] + rc.ack(3), {"one_direction_only": ("info", "")}),
    "replies both ways, to requests before the capture": (
        HEALTHY[1::2] + rc.ack(3) + rc.forth(*(transport.ack(34, psn) for psn in range(900, 904))), {}),
    "UC has no replies": (rc.write(0, 5 * MTU, service=transport.UC), {}),
    "each packet twice": ([frame for frame in HEALTHY + W + rc.ack(6) for _ in range(2)],
                          {"duplicate_packets": ("info", "11 packets")}),
    "eight sends and no reply": (apart(0.067, *[rc.send(0)] * 8), {"peer_never_answered": ("error", "8 sends")}),
    "seven sends and no reply": (apart(0.067, *[rc.send(0)] * 7),
                                 {"unexplained_resends": ("warning", "a peer that is missing"),
                                  "one_direction_only": ("info", "")}),
    "eight sends after earlier replies": (
        apart(0.067, HEALTHY_LARGE, *[W] * 8), {"peer_stopped_answering": ("error", "")}),
    "eight sends after replies to smaller packets only": (
        apart(0.067, HEALTHY, *[W] * 8), {"mtu_black_hole": ("error", "up to 64 bytes arrive, and those of 1024")}),
    "eight sends and then a reply": (apart(0.067, HEALTHY, *[W] * 7, W + rc.ack(6)), {"packet_loss": ("warning", "")}),
    "two QPs with no reply": (apart(0.067, *[rc.send(0) + Conversation(18, 35).send(0)] * 8),
                              {"peer_never_answered": ("error", "16 sends in all, of one PSN on each")}),
    "a loss, and later a silence": (
        apart(0.1, HEALTHY + rc.send(3), rc.exchanges(3, 1), *[rc.send(4)] * 8),
        {"packet_loss": ("warning", "1 packet resent (1 round after a timeout), 99.9 ms lost"),
         "peer_stopped_answering": ("error", "8 sends of one PSN with no reply, 700 ms lost")}),
    "two rejects with unnamed reasons": (
        rc.reject(900) + Conversation(18, 35).reject(901),
        {"cm_rejected": ("warning", "2 connections rejected for reasons that have no name")}),
    "a reject": (rc.cm_request() + rc.reject(8), {"cm_rejected": ("warning", "(reason 8)")}),
    "a disconnect": (rc.handshake(0) + HEALTHY + rc.disconnect(), {}),
    "a flipped payload bit": (
        HEALTHY[:4] + [flipped(HEALTHY[4], 70)] + HEALTHY[5:], {"bad_crc": ("error", "1 packet")}),
    "a changed TTL": (HEALTHY[:4] + [flipped(HEALTHY[4], 22)] + HEALTHY[5:], {}),
    "a few ECN marks": (
        marked_sends(3, 120) + rc.back(transport.cnp(17)), {"congestion": ("info", "3 ECN marks, 1 CNP")}),
    "many ECN marks": (marked_sends(100, 120), {"congestion": ("warning", "100 ECN marks")}),
    "ECN-capable and unmarked": (marked_sends(0, 3), {}),
    "a long pause": (apart(0.001, HEALTHY, [pfc(3, 65535)]), {"pfc_pause": ("warning", "336 us")}),
    "a pause that is lifted": (apart(1, HEALTHY, [pfc(3, 65535), pfc(3, 0)]), {"pfc_pause": ("info", "10 us")}),
    "only a resume": (HEALTHY + [pfc(3, 0)], {}),
    "no RDMA": ([link.ethernet(0x0806, bytes(46))], {"no_rdma_traffic": ("info", "1 ARP")}),
}


@pytest.mark.parametrize("case", CASES)
def test_diagnosis(ibscope, write_capture, case):
    frames, expected = CASES[case]
    findings = ibscope.json("stats", "--verify-crc", write_capture(frames))["findings"]
    assert sorted((finding["kind"], finding["severity"]) for finding in findings) == sorted(
        (kind, severity) for kind, (severity, _) in expected.items())
    for finding in findings:
        assert expected[finding["kind"]][1] in finding["message"]
        assert finding["frame"] or finding["kind"] == "no_rdma_traffic"


def test_a_pause_finding_starts_at_a_pause_not_at_a_resume(ibscope, write_capture):
    finding, = ibscope.json("stats", write_capture(HEALTHY + [pfc(3, 0), pfc(3, 1)]))["findings"]
    assert finding["frame"] == len(HEALTHY) + 2


def test_heavy_congestion_is_a_warning_though_ten_busier_qps_have_more_marks(ibscope, write_capture):
    busier = [frame for qpn in range(100, 110) for frame in rc.back(transport.cnp(qpn)) * 101]
    finding, = ibscope.json("stats", write_capture(busier + marked_sends(100, 120)))["findings"]
    assert (finding["kind"], finding["severity"]) == ("congestion", "warning")


@pytest.mark.parametrize("name, kinds", [
    ("write-multi-qp", set()), ("read", set()), ("psn-wrap", set()), ("immediate", set()), ("uc", set()), ("ud", set()),
    ("atomic", {"atomics_supported"}), ("sll2-vlan", {"atomics_supported", "duplicate_packets"}),
    ("loss", {"packet_loss"}), ("loss-before-tap", {"packet_loss"}), ("rnr", {"rnr_stall"}),
    ("access-error", {"remote_access_error"}), ("rping", {"cm_rejected"})])
def test_recordings_get_the_diagnosis_of_their_scenario(ibscope, captures, name, kinds):
    assert {finding["kind"] for finding in ibscope.json("stats", captures / f"roce/{name}.pcap")["findings"]} == kinds


@pytest.mark.parametrize("name", ["loss", "loss-before-tap", "rnr", "ipv6", "ud"])
def test_a_mirror_that_copies_twice_changes_no_count(ibscope, captures, write_capture, name):
    original = captures / f"roce/{name}.pcap"
    doubled = write_capture([record for record in pcap.read(original).records for _ in range(2)])

    def rows(path):
        return [{**row, "first_frame": None} for row in ibscope.json("stats", path)["qps"]]
    assert rows(doubled) == rows(original)


@pytest.mark.parametrize("lag_ns", [2500, 7500])
def test_copies_that_trail_by_several_packets_need_no_ip_identification(ibscope, write_capture, lag_ns):
    frames = [frame for n in range(6) for each in [Conversation(17 + n, 34 + n)]
              for frame in each.write(n * 100, 8 * MTU) + each.ack(n * 100 + 7)]
    once = list(pcap.records(frames, gap_ns=1000))
    twice = sorted(once + [record._replace(time_ns=record.time_ns + lag_ns) for record in once])
    result = ibscope.json("stats", write_capture(twice, nanoseconds=True))
    assert sorted(row["packets"] for row in result["qps"]) == [1] * 6 + [8] * 6
    assert [finding["kind"] for finding in result["findings"]] == ["duplicate_packets"]


def test_equal_troubles_are_one_finding_with_the_worst_qps_first(ibscope, write_capture):
    frames = []
    for n in range(1, 31):
        each = Conversation(100 + n, 200 + n)
        frames += (each.send(n * 1000) + each.ack(n * 1000, RNR)) * n + each.exchanges(n * 1000, 1)
    finding, = ibscope.json("stats", write_capture(frames))["findings"]
    assert (finding["kind"], finding["frame"], finding["count"]) == ("rnr_stall", 2, 465)
    assert finding["subjects"][0].startswith("192.0.2.1 QP 0x82 > 192.0.2.2 QP 0xe6: 30 RNR NAKs")
    assert len(finding["subjects"]) == 10


def test_failed_messages_are_the_refused_one_and_those_after_it(ibscope, write_capture):
    frames = HEALTHY + W[:2] + rc.ack(3, transport.NAK_REMOTE_ACCESS) + W[2:] + rc.send(7)
    row = rc.requester_row(ibscope.json("stats", write_capture(frames)))
    assert row["messages"] == {"send": {"count": 3, "bytes": 192}}
    assert row["failed_messages"] == {"write": {"count": 1, "bytes": 4096}, "send": {"count": 1, "bytes": 64}}


def test_a_loss_verdict_says_when_a_filter_dropped_packets(ibscope, write_capture):
    capture = write_capture(HEALTHY + W + rc.ack(6))
    finding, = ibscope.json("stats", "-f", f"udp[8] != {transport.WRITE_MIDDLE}", capture)["findings"]
    assert finding["kind"] == "capture_loss" and "BPF filter" in finding["message"]


def test_a_bad_vcrc_is_found_where_the_icrc_is_right(ibscope, write_capture):
    packet = link.infiniband(transport.send(34, 0, 1000)[0])
    result = ibscope.json("stats", "--verify-crc", write_capture([flipped(packet, len(packet) - 1)], pcap.INFINIBAND))
    assert (result["capture"]["bad_icrc"], [finding["kind"] for finding in result["findings"]]) == (0, ["bad_crc"])
