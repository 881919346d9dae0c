"""The statistics tables and the conversations, in tshark and through the interface that Wireshark's windows use."""
import re

import pytest

from support import mad, paths, pcap


def table(wireshark, capture, option, *options):
    """A dict by column title for each row."""
    lines = wireshark.tshark(capture, "-q", "-z", f"ibscope,{option}", *options).stdout.splitlines()
    heading, *lines = (line.strip() for line in lines[2:-1] if not line.startswith("Filter:"))
    rows = []
    for line in lines:
        if line[0].isdigit():
            rows.append(dict(zip(re.split("  +", heading), re.split("  +", line), strict=True)))
        else:
            rows[-1].update([line.split(": ", 1)])
    return rows


def tapped(wireshark, capture, *taps):
    requests = (("tap", {"tap0": tap}) for tap in taps)
    results = wireshark.sharkd(("load", {"file": wireshark.stage(capture)}), *requests)[1:]
    return [result["taps"][0] for result in results]


def test_the_qp_table_agrees_with_stats(wireshark, ibscope, joined):
    capture = joined("roce/loss", "roce/rnr", "roce/sll2-vlan")
    shown = [(row["Address"], int(row["QP"], 0), row["Peer"], int(row["Peer QP"], 0), row["Type"],
              *(int(row[title]) for title in ("Packets", "Resent", "Timeouts", "RNR NAKs")))
             for row in table(wireshark, capture, "qps")]
    keys = ("address", "qpn", "peer_address", "peer_qpn", "transport", "packets", "retransmitted_packets",
            "retries_after_timeout")
    assert shown and sorted(shown) == sorted((*(row[key] for key in keys), row["naks_sent"]["rnr"])
                                             for row in ibscope.json("stats", capture)["qps"])


def test_the_qp_table_counts_what_passes_its_filter(wireshark, captures):
    capture, wanted = captures / "roce/loss.pcap", "infiniband.bth.opcode == 17 && frame.number < 300"
    rows = table(wireshark, capture, f"qps,{wanted}")
    assert sum(int(row["Packets"]) for row in rows) == len(wireshark.matching(capture, wanted)) > 0


def test_the_trap_table(wireshark, write_capture):
    frames = [mad.trap(129, mad.port_details(7, port), transaction_id=number, method=method)
              for number, port in enumerate((3, 3, 4), 1) for method in (mad.TRAP, mad.TRAP_REPRESS)]
    rows = table(wireshark, write_capture(frames, pcap.ERF), "traps")
    assert [(row["Trap"], row["Notices"], row["Copies"], row["First frame"], row["Last frame"]) for row in rows] == [
        ("129", "2", "2", "1", "4"), ("129", "1", "1", "5", "6")]
    assert "lid:7 port 3" in rows[0]["Source"]


@pytest.mark.parametrize("name, options", [("roce/loss", []), ("roce/access-error", ["-2"]), ("mad/linkflap", ["-2"])])
def test_the_findings_table_agrees_with_stats(wireshark, ibscope, captures, name, options):
    capture = captures / f"{name}.pcap"
    shown = [(row["Kind"], row["Severity"], row["Finding"]) for row in table(wireshark, capture, "findings", *options)]
    assert shown and shown == [(finding["kind"], finding["severity"], finding["message"])
                               for finding in ibscope.json("stats", capture)["findings"]]


@pytest.mark.parametrize("option, cause", [("qps,no.such.field", "no.such.field"), ("findings,udp", "takes no filter")])
def test_a_bad_table_option_is_refused(wireshark, captures, option, cause):
    assert cause in wireshark.tshark(captures / "roce/rnr.pcap", "-q", "-z", f"ibscope,{option}", status=1).stderr


@pytest.mark.parametrize("name, option", [("roce/loss", "qps"), ("mad/badkeys", "traps"), ("roce/loss", "findings")])
def test_a_window_has_the_rows_that_tshark_prints_each_time_it_opens(wireshark, captures, name, option):
    capture = captures / f"{name}.pcap"
    first, second = tapped(wireshark, capture, *[f"nstat:ibscope,{option}"] * 2)
    cells = [[f"{cell:.6f}" if isinstance(cell, float) else str(cell) for cell in row]
             for row in first["tables"][0]["i"]]
    assert first == second and cells and cells == [list(row.values()) for row in table(wireshark, capture, option)]


def test_conversations_are_qp_pairs_and_their_filters_find_their_packets(wireshark, captures):
    capture = captures / "roce/write-multi-qp.pcap"
    pairs = paths.expected(capture)["qp_pairs"]
    conversations, endpoints = tapped(wireshark, capture, "conv:ibscope", "endpt:ibscope")
    found = wireshark.matching_each(capture, [row["filter"] for row in conversations["convs"]])
    assert [len(frames) for frames in found] == [row["txf"] + row["rxf"] for row in conversations["convs"]]

    to_qp = [qp for qp, in wireshark.fields(capture, "infiniband.bth.destqp")]
    assert sorted(sorted({int(to_qp[frame - 1], 0) for frame in frames}) for frames in found) == sorted(
        sorted(pair[side]["qpn"] for side in "ab") for pair in pairs)
    assert len(endpoints["hosts"]) == 2 * len(pairs)
    assert wireshark.tshark(capture, "-q", "-z", "conv,ibscope").stdout.count("<->") == len(pairs)


def test_datagrams_in_both_directions_are_one_conversation(wireshark, write_capture):
    capture = write_capture([mad.trap(128), mad.trap(128, method=mad.TRAP_REPRESS)], pcap.ERF)
    assert [(row["txf"], row["rxf"]) for row in tapped(wireshark, capture, "conv:ibscope")[0]["convs"]] == [(1, 1)]
