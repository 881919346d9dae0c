"""The analysis in Wireshark: the same however a file is read, with links, expert items and preferences."""
import pytest

from support import link, mad, paths, pcap, transport
from support.conversation import Conversation

FORWARD_LINKS = ("ibscope.analysis.acknowledged_in", "ibscope.analysis.response_in")
NOTE, WARNING, ERROR = "4194304", "6291456", "8388608"


def at(seconds, erf_frame):
    """Wireshark takes the time from the ERF header."""
    return pcap.at(seconds, link.erf(erf_frame[16:], pcap.at(seconds, b"").time_ns))


@pytest.fixture(scope="module")
def verdict_fields(wireshark):
    names = (line.split("\t")[2] for line in wireshark.run("tshark", "-G", "fields").stdout.splitlines())
    found = [name for name in names if name.startswith("ibscope.analysis.") and name not in FORWARD_LINKS]
    assert "ibscope.analysis.retransmission" in found
    return found


def test_one_pass_and_two_give_the_same_verdicts(wireshark, joined, verdict_fields):
    names = [name for name in verdict_fields if not name.startswith("ibscope.analysis.findings")]
    names += ["ibscope.records", "ibscope.node_record.lid", "_ws.col.Info"]
    capture = joined("roce/loss", "roce/rnr", "mad/queries", "mad/badkeys")
    assert wireshark.fields(capture, *names) == wireshark.fields(capture, *names, options=["-2"])


def test_a_resend_that_starts_in_a_hole_is_marked_whole(wireshark, write_capture):
    rc = Conversation()
    write = rc.write(0, 4096)
    capture = write_capture(write[:1] + write[2:] + write[1:] + rc.ack(3) + [pcap.at(0.5, *rc.send(4))])
    filters = "ibscope.analysis.retransmission", "ibscope.analysis.reordered", "ibscope.finding.packet_loss"
    assert wireshark.matching_each(capture, filters) == [[4, 5, 6], [], [5]]
    assert wireshark.matching(capture, "ibscope.finding.packet_loss") == [8], "one pass shows it once it is decided"


def test_retransmissions_are_those_that_the_kernel_counted(wireshark, captures):
    resent = sum(pair[side]["retransmitted_request_packets"]
                 for pair in paths.expected("roce/loss")["qp_pairs"] for side in "ab")
    assert len(wireshark.matching(captures / "roce/loss.pcap", "ibscope.analysis.retransmission")) == resent > 0


def test_frames_visited_in_any_order_and_after_another_file_look_the_same(wireshark, captures):
    loss, other = (wireshark.stage(captures / name) for name in ("roce/loss.pcap", "roce/loss-before-tap.pcap"))
    visits = [("frame", {"frame": number, "proto": True}) for number in range(40, 70)]
    first = wireshark.sharkd(("load", {"file": loss}), *visits)[1:]
    assert "Retransmission" in str(first)
    again = wireshark.sharkd(("load", {"file": other}), *visits, ("load", {"file": loss}), *visits, *visits[::-1])
    assert [frame["tree"] for frame in again[-2 * len(visits):]] == [frame["tree"] for frame in first + first[::-1]]


def test_a_reset_session_forgets_what_was_sent(wireshark, write_capture):
    frames = [link.roce_v2(transport.write(0x11, psn, 8)[0]) for psn in (1, 2, 3) * 2]
    capture = write_capture(frames, gap_ns=pcap.SECOND)
    assert len(wireshark.matching(capture, "ibscope.analysis.retransmission")) == 3
    assert wireshark.matching(capture, "ibscope.analysis.retransmission", "-M", "3") == []


def test_links_point_back_in_one_pass_and_forward_in_two(wireshark, write_capture):
    request = mad.frame(mad.smp(mad.GET, mad.NODE_INFO))
    capture = write_capture([at(0, link.erf(link.infiniband(transport.write(0x11, 1, 8)[0]))),
                             at(0.25, link.erf(link.infiniband(transport.ack(0x12, 1), 2, 1))),
                             at(1, request), at(1.25, request),
                             at(1.5, mad.frame(mad.smp(mad.GET_RESP, mad.NODE_INFO), 2, 1))], pcap.ERF)
    back = [f"ibscope.analysis.{name}" for name in ("acknowledges", "ack_latency_ns", "response_to", "retry_of")]
    assert wireshark.fields(capture, *back, *FORWARD_LINKS) == [
        ("", "", "", "", "", ""), ("1", "250000000", "", "", "", ""), ("", "", "", "", "", ""),
        ("", "", "", "3", "", ""), ("", "", "3", "", "", "")]
    assert wireshark.fields(capture, *FORWARD_LINKS, options=["-2"]) == [
        ("2", ""), ("", ""), ("", "5"), ("", ""), ("", "")]


def test_the_second_pass_gives_a_connection_the_packets_from_before_its_pairing(wireshark, write_capture):
    there, back = (link.HOST_A, link.HOST_B), (link.HOST_B, link.HOST_A)
    capture = write_capture([link.roce_v2(transport.send(0x22, 100, 8)[0], *there),
                             link.roce_v2(transport.send(0x11, 900, 8)[0], *back),
                             link.roce_v2(transport.ack(0x11, 100), *back)])
    filters = ("ibscope.analysis.connection == 1", "ibscope.connection == 1")
    assert wireshark.matching_each(capture, filters) == [[1, 3], [1, 2, 3]]


def test_a_read_filter_that_renumbers_frames_keeps_their_verdicts(wireshark, captures):
    capture, wanted = captures / "roce/loss.pcap", "ibscope.analysis.retransmission"
    kept = wireshark.fields(capture, "ibscope.bth.psn", wanted, options=["-2", "-R", wanted])
    assert kept and kept == wireshark.fields(capture, "ibscope.bth.psn", wanted, options=["-Y", wanted])


def test_troubles_are_expert_items(wireshark, joined):
    capture = joined("roce/loss", "roce/rnr", "roce/access-error")
    rows = wireshark.fields(capture, "_ws.expert.severity", *(f"ibscope.finding.{kind}" for kind in (
        "packet_loss", "rnr_stall", "remote_access_error")))
    worst = [{max(row[0].split(","), key=int) for row in rows if row[column]} for column in (1, 2, 3)]
    assert worst == [{WARNING}, {WARNING}, {ERROR}]


def test_a_trap_is_an_expert_item_and_its_copies_are_not(wireshark, write_capture):
    details = mad.port_details(7, 3)
    capture = write_capture([mad.trap(129, details), mad.trap(129, details, method=mad.TRAP_REPRESS),
                             mad.report(66, mad.gid_details("ff12::1"), kind=mad.INFO)], pcap.ERF)
    first, repress, report = wireshark.fields(capture, "_ws.expert.severity", "_ws.expert.message")
    assert first[0] in (WARNING, ERROR) and "Trap 129" in first[1] and "lid:7 port 3" in first[1]
    assert repress == ("", "") and report[0] == NOTE


def test_expert_items_need_no_tree_and_no_field_of_ours(wireshark, captures):
    capture = captures / "roce/rnr.pcap"
    assert "RNR NAK" in wireshark.tshark(capture, "-q", "-z", "expert").stdout
    naks = wireshark.matching(capture, "infiniband.aeth.syndrome.opcode == 1")
    assert naks and wireshark.matching(capture, '_ws.expert.message contains "RNR NAK:"') == naks


def test_the_second_pass_shows_what_only_later_frames_told(wireshark, write_capture):
    def exchange(seconds):
        return [at(seconds, mad.frame(mad.smp(mad.GET, mad.NODE_INFO, transaction_id=seconds))),
                at(seconds, mad.frame(mad.smp(mad.GET_RESP, mad.NODE_INFO, transaction_id=seconds), 2, 1))]

    capture = write_capture([*exchange(1), exchange(2)[0], exchange(3)[0], *exchange(600)], pcap.ERF)
    filters = ("ibscope.finding.mad_unanswered", "ibscope.finding.message && ibscope.finding.advice")
    assert wireshark.matching_each(capture, filters) == [[3, 4], [3]]


def test_crcs_are_verified_on_request(wireshark, write_capture):
    good, other = (link.roce_v2(transport.write(0x11, psn, 8)[0]) for psn in (1, 2))
    capture = write_capture([good, other[:-5] + b"\x01" + other[-4:]])
    assert wireshark.matching(capture, "ibscope.analysis.bad_icrc") == []
    assert wireshark.matching(capture, "ibscope.analysis.bad_icrc", "-o", "ibscope.verify_crc:TRUE") == [2]


def test_past_a_limit_packets_are_still_decoded_and_say_that_the_analysis_stopped(wireshark, write_capture):
    senders = 2**16 + 1
    pauses = [link.ethernet(0x8808, b"\0\1\0\xff", source=b"\2\0" + sender.to_bytes(4, "big"))
              for sender in range(senders)]
    capture = write_capture([*pauses, link.roce_v2(transport.ack(0x11, 7))])
    rows = wireshark.fields(capture, "frame.number", "ibscope.pause.quanta", "ibscope.bth.psn",
                            options=["-Y", "ibscope.analysis.stopped"])
    assert rows == [(str(senders), "255", ""), (str(senders + 1), "", "7")]
