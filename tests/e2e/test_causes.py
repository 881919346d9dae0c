"""Resends get the cause that they had, from recordings of known faults and from any way of capturing them."""
import itertools
import random

import pytest

from support import conditions, paths, pcap, transport
from support.conversation import Conversation
from test_findings import HEALTHY, HEALTHY_LARGE, MTU, RNR, W, apart

rc = Conversation()
ipv6 = Conversation(hosts=("2001:db8::1", "2001:db8::2"))
NAK = transport.NAK_SEQUENCE

# What the relay or the receiver was set to do in each recording, and what the verdict must say of it.
FAULTS = {
    "paths/lost_acks": {"packet_loss": "on the way there or back"},
    "paths/lost_read_responses": {"packet_loss": "replies were lost before the capture point"},
    "paths/mid_rnr_stall": {"rnr_stall": "at 192.0.2.2 QP"},
    "paths/mtu_black_hole": {"mtu_black_hole": "up to 1024 bytes arrive, and those of 4096 bytes never"},
    "paths/one_direction": {"unexplained_resends": "a receiver that was not ready"},
    "paths/reordering": {"reordering": "each arrived"},
    "paths/short_ack_timeout": {"timeout_too_short": "needlessly"},
    "paths/bad_ecmp_path.a": {"packet_loss": "requests were lost beyond", "bad_path": "7 other ports"},
    "paths/bad_ecmp_path.b": {"packet_loss": "requests were lost before", "bad_path": "7 other ports"},
    "roce/loss": {"packet_loss": "; requests were lost beyond the capture point, and replies were lost beyond"},
    "roce/loss-before-tap": {"packet_loss": "; requests were lost before the capture point"},
    "roce/rnr": {"rnr_stall": ""},
    "roce/write-multi-qp": {},
    "roce/read": {},
    "roce/psn-wrap": {},
    "roce/ipv6": {},
}


@pytest.fixture
def stats(ibscope, write_capture):
    return lambda frames, **layout: ibscope.json("stats", write_capture(frames, **layout))


def troubles(document):
    return {finding["kind"]: finding for finding in document["findings"] if finding["severity"] != "info"}


def notes(document):
    return {finding["kind"]: finding for finding in document["findings"] if finding["severity"] == "info"}


def total(document, key):
    return sum(row[key] for row in document["qps"])


@pytest.mark.parametrize("name", FAULTS)
def test_a_recorded_fault_gets_its_own_diagnosis_in_stats_and_watch(ibscope, captures, name):
    found = troubles(ibscope.json("stats", captures / f"{name}.pcap"))
    assert set(found) == set(FAULTS[name])
    assert all(words in found[kind]["message"] for kind, words in FAULTS[name].items())
    alerts = ibscope.json_lines("watch", "--min-severity", "warning", captures / f"{name}.pcap")
    assert {alert["kind"] for alert in alerts} == set(found)


@pytest.mark.parametrize("name", ["roce/loss", "roce/loss-before-tap", "roce/rnr", "roce/write-multi-qp", "roce/read",
                                  "roce/psn-wrap", "roce/ipv6", "paths/lost_acks", "paths/lost_read_responses",
                                  "paths/mid_rnr_stall", "paths/short_ack_timeout"])
def test_no_capture_set_up_invents_a_fault(ibscope, captures, tmp_path, name):
    records, link_type = pcap.read(captures / f"{name}.pcap")
    allowed = set(FAULTS[name]) | ({"unexplained_resends"} if FAULTS[name] else set())
    wrong = {}
    for variant in conditions.variants(conditions.frames_of(records, link_type), seed=1):
        found = set(troubles(ibscope.json("stats", variant.write(tmp_path / "variant.pcap", link_type))))
        if found - allowed or (variant.is_whole and FAULTS[name] and not found):
            wrong[variant.name] = found
    assert wrong == {}


def test_the_bad_path_is_the_port_on_which_the_relay_lost_packets(ibscope, captures):
    lossy = {flow["source_port"] for flow in paths.expected("paths/bad_ecmp_path")["flows"] if flow["lost"]}
    finding = troubles(ibscope.json("stats", captures / "paths/bad_ecmp_path.a.pcap"))["bad_path"]
    assert set(finding["udp_source_ports"]) == lossy


@pytest.mark.parametrize("seed", range(10))
def test_loss_that_is_blind_to_the_port_blames_no_path(stats, seed):
    dice, frames = random.Random(seed), []
    qps = [Conversation(100 + n, 200 + n, source_port=0xC100 + n) for n in range(8)]
    for step in range(100):
        for n, each in enumerate(qps):
            psn = 1000 * n + 2 * step
            message = each.write(psn, 2 * MTU)
            frames += message + (each.ack(psn, NAK) + message if dice.random() < 0.02 else []) + each.ack(psn + 1)
    assert set(troubles(stats(frames))) == {"packet_loss"}


def test_latency_counts_from_the_first_send_where_the_timeout_is_too_short(ibscope, captures):
    row = max(ibscope.json("stats", captures / "paths/short_ack_timeout.pcap")["qps"], key=lambda row: row["packets"])
    assert row["ack_latency_ns"]["p50"] >= 16_000_000  # the relay's delay


def test_one_needless_resend_blames_neither_the_timeout_nor_the_fabric(stats):
    result = stats(apart(0.001, HEALTHY_LARGE + W, W + rc.ack(6), rc.ack(6) + rc.exchanges(7, 2)))
    assert not troubles(result) and "answered too" in notes(result)["unexplained_resends"]["message"]


def test_an_rnr_nak_for_a_read_is_a_page_fault(stats):
    frames = apart(0.005, HEALTHY + rc.read(3, 100) + rc.ack(3, RNR), rc.read(3, 100) + rc.read_response(3, 100))
    assert set(troubles(stats(frames))) == {"page_fault_stall"}


def test_a_change_of_dscp_gives_both_values(stats):
    before, after = Conversation(dscp=26), Conversation(dscp=0)
    assert not troubles(stats(before.exchanges(0, 4) + before.send(4) + after.ack(4)))
    assert "26 to 0" in troubles(stats(before.exchanges(0, 4) + after.exchanges(4, 4)))["dscp_changed"]["message"]


def test_a_sample_gives_no_sizes_and_blames_nobody(stats):
    traffic = [frame for n in range(600) for frame in rc.write(8 * n, 8 * MTU) + rc.ack(8 * n + 7)]
    result = stats(traffic[::50])
    assert not troubles(result) and "sampled_capture" in notes(result)
    assert {(row["message_bytes"], row["ack_latency_ns"]) for row in result["qps"]} == {(None, None)}


def test_a_peer_that_never_answers_large_packets_may_lie_behind_a_small_mtu(stats):
    small, large = (troubles(stats(apart(0.067, *[rc.write(0, size, mtu=4096)] * 8)))["peer_never_answered"]
                    for size in (64, 4096))
    assert "MTU" in large["advice"] and "MTU" not in small["advice"]
    assert "missing" in small["message"] and "mirror" in small["message"]


SMALL = rc.exchanges(0, 3)
JUMBO = rc.write(3, 3 * 4096 + 100, mtu=4096)
JUMBOS = [frame for psn in (3, 4) for frame in rc.write(psn, 4096, mtu=4096)] + rc.send(5)
LARGE_READ = rc.read(3, 8192) + rc.read_response(3, 8192, mtu=4096)


@pytest.mark.parametrize("timeout", [0.067, 4.3, 17.2])
@pytest.mark.parametrize("goes_on", [False, True], ids=["the capture ends", "the capture goes on"])
@pytest.mark.parametrize("first, again", [
    pytest.param(JUMBO + rc.ack(3, NAK), JUMBO, id="before the hole"),
    pytest.param(JUMBO[-1:] + rc.ack(3, NAK), JUMBO[-1:], id="beyond it, the end of a message"),
    pytest.param(JUMBOS[-1:] + rc.ack(3, NAK), JUMBOS[-1:], id="beyond it, a later message"),
    pytest.param(LARGE_READ, LARGE_READ, id="READ responses before it")])
def test_a_black_hole_alone_is_blamed_at_any_point(ibscope, write_capture, first, again, goes_on, timeout):
    later = [pcap.at(12 * timeout + 2, *ipv6.send(0)), *ipv6.ack(0)] if goes_on else []
    capture = write_capture(apart(timeout, SMALL + first + again, *[again] * 6) + later)
    found = troubles(ibscope.json("stats", capture))
    assert set(found) == {"mtu_black_hole"} and "up to 64 bytes arrive" in found["mtu_black_hole"]["message"]
    assert [alert["kind"] for alert in ibscope.json_lines("watch", "--min-severity", "warning", capture)] == list(found)


@pytest.mark.parametrize("frames", [
    pytest.param(apart(0.067, SMALL + LARGE_READ, LARGE_READ), id="asked again once"),
    pytest.param(apart(0.067, SMALL + LARGE_READ, *[LARGE_READ] * 7) + rc.exchanges(5, 1), id="the requester goes on"),
    pytest.param(apart(0.067, SMALL + LARGE_READ, *[rc.read(5, 8192) + rc.read_response(5, 8192, mtu=4096)] * 8),
                 id="one as large has arrived")])
def test_lost_read_responses_are_no_black_hole(stats, frames):
    assert set(troubles(stats(frames))) == {"packet_loss"}


def test_a_peer_that_dies_within_its_first_large_message_is_no_black_hole(stats):
    frames = apart(0.067, SMALL + JUMBO + rc.ack(3), *[JUMBO[1:]] * 7)
    assert set(troubles(stats(frames))) == {"peer_stopped_answering"}


@pytest.mark.parametrize("repeated, kind", [(range(5), "timeout_too_short"), ([2], "packet_loss")])
def test_near_the_responder_a_short_timeout_resends_whole_windows_after_their_acks(stats, repeated, kind):
    windows = [rc.exchanges(3 + 16 * n, 16) for n in range(5) for _ in range(2 if n in repeated else 1)]
    assert set(troubles(stats(apart(0.004, SMALL, *windows)))) == {kind}


@pytest.mark.parametrize("repeated, kind", [(range(12), "timeout_too_short"), ([2, 7], "packet_loss")])
def test_near_the_responder_a_short_timeout_asks_for_whole_reads_again(stats, repeated, kind):
    reads = [rc.read(3 + n, 64) + rc.read_response(3 + n, 64)
             for n in range(12) for _ in range(2 if n in repeated else 1)]
    assert set(troubles(stats(apart(0.004, SMALL, *reads)))) == {kind}


def test_a_request_that_is_overtaken_by_its_own_nak_explains_the_next_nak_too(stats):
    overtaken = W[:1] + W[2:3] + rc.ack(4, NAK) + W[1:2] + W[3:] + rc.ack(5, NAK)
    assert set(troubles(stats(HEALTHY + overtaken + W[1:] + W[2:] + rc.ack(6)))) == {"reordering"}


def test_a_request_that_is_overtaken_while_a_nak_for_another_is_under_way_was_not_resent(stats):
    def sends(*psns):
        return [frame for psn in psns for frame in rc.send(psn)]
    document = stats(HEALTHY + sends(4, 3) + rc.ack(3, NAK) + sends(5, 7, 6) + sends(*range(3, 8)) + rc.ack(7))
    assert set(troubles(document)) == {"reordering"}
    assert (total(document, "reordered_packets"), total(document, "retransmitted_packets")) == (2, 5)


@pytest.mark.parametrize("comes_late, kind", [(True, "reordering"), (False, "packet_loss")])
def test_a_read_response_that_comes_after_it_was_asked_for_again_was_not_lost(stats, comes_late, kind):
    first, second, *rest = rc.read_response(3, 4 * MTU)
    frames = HEALTHY + rc.read(3, 4 * MTU) + [first, *rest] + rc.read(4, 3 * MTU) + [second] * comes_late
    assert set(troubles(stats(frames + rc.read_response(4, 3 * MTU) + rc.exchanges(7, 1)))) == {kind}


def test_the_resend_of_a_first_read_after_a_page_fault_is_no_copy(stats):
    document = stats(apart(0.00064, rc.read(0, 64) + rc.ack(0, RNR), rc.read(0, 64) + rc.read_response(0, 64)))
    assert set(troubles(document)) == {"page_fault_stall"}
    assert (total(document, "retries_after_rnr"), document["capture"]["duplicates"]) == (1, 0)


def test_a_dead_peer_stays_one_when_the_capture_misses_a_try(stats):
    tries = [pcap.at(0.067 * n, *rc.send(3)) for n in range(1, 9) if n != 5]
    assert set(troubles(stats(HEALTHY + tries))) == {"peer_stopped_answering"}


@pytest.mark.parametrize("retries, kind", [(3, "peer_never_answered"), (6, "unexplained_resends")])
def test_the_handshake_says_how_many_tries_a_requester_has(stats, retries, kind):
    assert set(troubles(stats(apart(0.067, rc.handshake(0, retry_count=retries), *[rc.send(0)] * 4)))) == {kind}


def test_waits_that_grow_have_no_count_at_which_they_end(stats):
    tries = [pcap.at(0.001 * 2**n, *rc.write(3, 64)) for n in range(9)]
    assert set(troubles(stats(HEALTHY + tries + rc.ack(3)))) == {"packet_loss"}


def test_selective_repeat_has_a_round_for_each_nak(stats):
    message = rc.write(3, 8 * MTU)
    result = stats(HEALTHY + message + rc.ack(4, NAK) + message[1:2] + rc.ack(8, NAK) + message[5:6] + rc.ack(10))
    assert set(troubles(result)) == {"packet_loss"}
    assert (total(result, "retry_rounds"), total(result, "retransmitted_packets")) == (2, 2)


def test_read_responses_in_any_order_count_once_and_are_no_loss(stats):
    responses = rc.read_response(3, 16 * MTU)
    random.Random(1).shuffle(responses)
    result = stats(HEALTHY_LARGE + rc.read(3, 16 * MTU) + responses + rc.exchanges(19, 1))
    assert result["findings"] == [] and rc.responder_row(result)["payload_bytes"] == 16 * MTU


def test_with_no_ip_identification_a_resend_after_64_us_is_no_copy(stats):
    request = ipv6.write(3, 64)
    result = stats(ipv6.exchanges(0, 3) + apart(64e-6, request, request + ipv6.ack(3)))
    assert (total(result, "retransmitted_packets"), result["capture"]["duplicates"]) == (1, 0)


def single(*psns):
    return [frame for psn in psns for frame in rc.write(psn, 64)]


def with_ip_ids(frames, *ids):
    """Requests get these in turn, and replies their own."""
    numbers = {True: iter(ids), False: itertools.count(9000)}
    return [frame[:18] + next(numbers[frame[29] == 1]).to_bytes(2, "big") + frame[20:] for frame in frames]


BEHIND_ITS_RESEND = SMALL + single(4) + rc.ack(3, NAK) + single(5, 3, 4, 3, 5) + rc.ack(5) + rc.exchanges(6, 1)


@pytest.mark.parametrize("frames, resent", [
    pytest.param(with_ip_ids(SMALL + [W[0], W[2], *rc.ack(4, NAK), W[3], W[1], *single(7), *rc.ack(5, NAK), *W[1:]]
                             + single(7) + rc.ack(7), 1, 2, 3, 4, 6, 7, 5, *range(8, 13)), 4, id="behind the NAK"),
    pytest.param(with_ip_ids(BEHIND_ITS_RESEND, 1, 2, 3, 5, 6, 7, 8, 4, 9, 10), 3, id="behind its resend"),
    pytest.param(BEHIND_ITS_RESEND, 3, id="behind its resend, with no IPv4 ID")])
def test_an_original_that_comes_late_was_not_lost(stats, frames, resent):
    result = stats(frames)
    assert set(troubles(result)) == {"reordering"}
    assert (total(result, "reordered_packets"), total(result, "retransmitted_packets")) == (1, resent)


def test_a_round_from_before_the_capture_is_not_reordering(stats):
    result = stats(single(10, 11, 6, 7, 9) + rc.ack(8, NAK) + single(10, 11, 8, 9, 10, 11) + rc.ack(11))
    assert set(troubles(result)) <= {"packet_loss", "unexplained_resends"} and not total(result, "reordered_packets")


def test_acks_that_may_have_crossed_the_resend_prove_no_loss(stats):
    window = single(0, 1, 2, 3) + [frame for psn in range(4) for frame in rc.ack(psn)]
    crossed = troubles(stats(apart(0.003, window, window)))
    assert set(crossed) == {"unexplained_resends"} and "too short" in crossed["unexplained_resends"]["message"]
    one_of_many = apart(0.003, rc.exchanges(0, 20), rc.exchanges(19, 1))
    assert set(troubles(stats(one_of_many))) == {"packet_loss"}


def test_a_capture_that_ends_in_a_black_hole_names_it_as_possible(stats):
    stuck = apart(0.067, SMALL + JUMBO + rc.ack(3, NAK) + JUMBO, JUMBO)
    found = troubles(stats(stuck))
    assert set(found) == {"unexplained_resends"} and "too large for some hop" in found["unexplained_resends"]["message"]
    assert set(troubles(stats(stuck + rc.ack(6)))) == {"packet_loss"}


def test_a_request_recorded_long_after_its_ack_was_not_resent(stats):
    result = stats(HEALTHY + rc.ack(3) + rc.exchanges(4, 100) + rc.send(3))
    assert not troubles(result) and total(result, "retransmitted_packets") == total(result, "missed_by_capture") == 0


@pytest.mark.parametrize("missed", [1_600_000, 2**23 + 1000])
def test_a_sniffer_that_stalls_splits_no_qp(stats, missed):
    result = stats(apart(0.5, rc.exchanges(1000, 50), rc.exchanges(1050 + missed, 50)))
    assert not troubles(result) and len(result["qps"]) == 2 and total(result, "missed_by_capture") == missed


def test_qps_in_step_are_never_paired_wrongly_and_the_output_says_why(stats):
    qps = [Conversation(0x100 + n, 0x200 + n) for n in range(4)]
    frames = []
    for psn in range(0, 40, 2):
        frames += [frame for each in qps for frame in each.write(psn, 2 * MTU)]
        frames += [frame for each in qps for frame in each.ack(psn + 1)]
    for part in [frames[start:] for start in range(25)] + [frames[::5], frames[::7]]:
        result = stats(part)
        assert all(row["qpn"] is None or abs(row["qpn"] - row["peer_qpn"]) == 0x100 for row in result["qps"])
    assert "NCCL" in notes(stats(frames))["unpaired_qps"]["message"]


def test_bytes_in_flight_and_idle_time_tell_a_slow_application(stats):
    """Every millisecond, two messages go out and are acknowledged 100 us after the first."""
    frames = [frame for n in range(100) for frame in (
        pcap.at(n / 1000, *rc.write(2 * n, 1000)), *rc.write(2 * n + 1, 1000),
        pcap.at(n / 1000 + 1e-4, *rc.ack(2 * n + 1)))]
    row = rc.requester_row(stats(frames))
    assert row["max_bytes_in_flight"] == 2000 and row["idle_percent"] == pytest.approx(90, abs=1)


def reads_asked_again(windows):
    """Near the responder: ten windows of four READs. In each of `windows`, all come again a millisecond later."""
    parts = [HEALTHY]
    for window in range(10):
        psns = range(3 + 4 * window, 7 + 4 * window)
        exchanges = [frame for psn in psns for frame in rc.read(psn, 64) + rc.read_response(psn, 64)]
        parts += [exchanges] * (1 + (window in windows))
    return apart(0.001, *parts)


def test_a_timeout_that_every_window_of_reads_meets_is_too_short_and_a_rare_one_is_loss(stats):
    assert set(troubles(stats(reads_asked_again(range(10))))) == {"timeout_too_short"}
    assert set(troubles(stats(reads_asked_again({1, 4, 8})))) == {"packet_loss"}
