"""stats --interval and stats --moderation."""
import collections
import csv
import json

import pytest

from support import link, mad, paths, pcap, transport

LOSS = paths.CAPTURES / "roce/loss.pcap"
PROFILES = [(1, 1), (1, 4), (2, 4), (2, 8), (4, 8), (16, 8), (16, 16), (32, 16), (32, 32)]


def sends(seconds, destination=link.HOST_B):
    """A SEND of 100 bytes at each of these times."""
    return [pcap.at(time, link.roce_v2(transport.send(20, psn, 100)[0], destination=destination))
            for psn, time in enumerate(seconds)]


def intervals(ibscope, capture, length, *options):
    return ibscope.json_lines("stats", "--interval", length, *options, capture)


def packets_by_offset(rows):
    return [(row["offset_ns"] // pcap.MILLISECOND, row["packets"]) for row in rows]


def test_each_interval_has_its_own_packets(ibscope, write_capture):
    rows = intervals(ibscope, write_capture(sends([0, 0.009999, 0.01, 0.035])), "10ms")
    assert packets_by_offset(rows) == [(0, 2), (10, 1), (20, 0), (30, 1)]
    assert (rows[0]["payload_bytes"], rows[0]["goodput_bits_per_second"]) == (200, 160_000)
    assert rows[1]["time"] == "2023-11-14T22:13:20.010000Z"


@pytest.mark.parametrize("by, keys", [(None, ()), ("qp", ("address", "peer_qpn")), ("host", ("address",))])
def test_the_intervals_add_up_to_the_totals(ibscope, by, keys):
    def totals(rows):
        found = collections.Counter()
        for row in rows:
            for count in ("packets", "wire_bytes", "payload_bytes", "retransmitted_packets"):
                found[(*(row[key] for key in keys), count)] += row[count]
        return found

    rows = intervals(ibscope, LOSS, "10ms", *(("--by", by) if by else ()))
    assert totals(rows) == totals(ibscope.json("stats", LOSS)["qps"])
    assert len({(row["time"], *(row[key] for key in keys)) for row in rows}) == len(rows)


def test_congestion_and_naks_fall_in_their_interval(ibscope, write_capture):
    def reply(time, packet):
        return pcap.at(time, link.roce_v2(packet, link.HOST_B, link.HOST_A))

    capture = write_capture([
        pcap.at(0, link.roce_v2(transport.send(20, 5, 100)[0], ecn=3)), reply(1, transport.cnp(17)),
        reply(2, transport.ack(17, 5, transport.RNR_NAK)), reply(3, transport.ack(17, 5, transport.NAK_SEQUENCE))])
    found = [[row[key] for key in ("congested_packets", "cnps", "rnr_naks", "naks")]
             for row in intervals(ibscope, capture, "1s")]
    assert found == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


def test_the_three_forms_agree(ibscope):
    rows = intervals(ibscope, LOSS, "100ms", "--by", "qp")
    as_csv = list(csv.DictReader(ibscope("stats", "--interval", "100ms", "--by", "qp", "--csv", LOSS).lines))
    assert as_csv == [{key: str(value) for key, value in row.items()} for row in rows]
    heading, *lines = ibscope("stats", "--interval", "100ms", "--by", "qp", LOSS).lines
    assert heading.split()[:6] == ["SECONDS", "FROM", "QP", "TO", "QP", "PACKETS"]
    assert [(line.split()[0], int(line.split()[5])) for line in lines] == [
        (f"{row['offset_ns'] / 1e9:.1f}", row["packets"]) for row in rows]


def test_selection_and_top_narrow_each_interval(ibscope):
    assert {row["peer_qpn"] for row in intervals(ibscope, LOSS, "1s", "--by", "qp", "--qp", 20)} == {17, 20}
    assert [row["peer_qpn"] for row in intervals(ibscope, LOSS, "1s", "--by", "qp", "--top", 1)] == [20, 18]


def test_a_long_silence_gives_no_rows(ibscope, write_capture):
    year = 365 * 86400
    assert packets_by_offset(intervals(ibscope, write_capture(sends([0, year])), "1us")) == [(0, 1), (year * 1000, 1)]


def test_a_packet_a_little_late_counts_in_the_open_interval(ibscope, write_capture):
    result = ibscope("stats", "--json", "--interval", "10ms", write_capture(sends([0, 0.011, 0.009])))
    assert packets_by_offset(result.json_lines()) == [(0, 1), (10, 2)]
    assert "go back" in result.stderr


def test_one_wild_time_does_not_swallow_the_rest(ibscope, write_capture):
    rows = intervals(ibscope, write_capture(sends([0, 5000, 0.015, 0.025])), "10ms")
    assert packets_by_offset(rows) == [(0, 1), (5_000_000, 1), (10, 1), (20, 1)]


def test_a_clock_that_jumps_to_and_fro_gives_a_row_a_packet(ibscope, write_capture):
    rows = intervals(ibscope, write_capture(sends([50, 0] * 100)), "1s")
    assert [row["packets"] for row in rows] == [1] * 200
    assert [row["offset_ns"] for row in rows[:2]] == [0, None]


@pytest.mark.threads
def test_intervals_come_while_a_pipe_is_open(ibscope):
    with ibscope.start("stats", "--json", "--interval", "10ms", "-") as process:
        process.stdin.write(pcap.encode(sends([0, 0.001, 0.01])))
        process.stdin.flush()
        assert [json.loads(process.stdout.readline())["packets"] for _ in range(2)] == [2, 1]
        assert ibscope.finish(process).stdout == ""


def estimates(ibscope, capture):
    moderation = ibscope.json("stats", "--moderation", capture)["moderation"]
    return {(row["address"], row["profile_microseconds"], row["profile_completions"]): row
            for row in moderation["estimates"]}


@pytest.mark.parametrize("profile, batch, mean_delay_ns, max_delay_ns", [
    ((1, 1), 1, 0, 0),
    ((1, 4), 2, 750, 1000),  # the timer: two completions, which wait 1 and 0.5 us
    ((2, 4), 4, 750, 1500),  # the count: 1.5, 1, 0.5 and 0 us
    ((2, 8), 4, 1250, 2000),
    ((16, 8), 8, 1750, 3500),
    ((32, 32), 32, 7750, 15500),
])
def test_moderation_of_a_completion_every_half_microsecond(ibscope, write_capture, profile, batch, mean_delay_ns,
                                                           max_delay_ns):
    capture = write_capture(sends([number * 5e-7 for number in range(64)]), nanoseconds=True)
    row = estimates(ibscope, capture)[(link.HOST_B, *profile)]
    assert (row["completions_per_interrupt"], row["mean_delay_ns"], row["max_delay_ns"]) == (
        batch, mean_delay_ns, max_delay_ns)
    assert row["interrupts_per_second"] == pytest.approx(64 / batch / 31.5e-6)
    assert (row["completions_per_ms"], row["peak_completions_per_ms"]) == (pytest.approx(64 / 31.5e-3), 64)


def test_only_new_messages_that_consume_a_receive_complete(ibscope, write_capture):
    with_immediate = transport.packet(transport.WRITE_ONLY_IMM, 20, 4, transport.reth(8) + transport.word(7), 8)
    packets = [*transport.send(20, 0, 3000), *transport.write(20, 3, 100), with_immediate, with_immediate,
               mad.packet(mad.sa(0x01, 0x35))]
    rows = estimates(ibscope, write_capture(map(link.roce_v2, packets), gap_ns=pcap.SECOND // 10))
    assert list(rows) == [(link.HOST_B, *profile) for profile in PROFILES]
    assert {row["completions"] for row in rows.values()} == {2}


def test_moderation_is_labelled_an_estimate(ibscope, write_capture):
    capture = write_capture(sends([0]) + sends([1, 2], "192.0.2.3"))
    text = " ".join(ibscope("stats", "--moderation", capture).stdout.split())
    assert "experimental estimate" in text and "which QPs share a completion queue" in text
    assert text.index("192.0.2.3: 2 receive completions") < text.index("192.0.2.2: 1 receive completion")
    rows = list(csv.DictReader(ibscope("stats", "--moderation", "--csv", capture).lines))
    assert len(rows) == 18 and rows[-1]["interrupts_per_second"] == ""
