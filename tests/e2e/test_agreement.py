"""Every command gives the same verdict, and a live one waits until the evidence decides."""
import json
from collections import Counter
from datetime import datetime

import pytest

from support import paths, pcap, transport
from support.conversation import Conversation
from test_findings import CASES, HEALTHY, HEALTHY_LARGE, W, apart, marked_sends, pfc

rc = Conversation()
OTHERS = Conversation(50, 60, ("192.0.2.50", "192.0.2.60"))


def serious(findings):
    return {(finding["kind"], finding["severity"]) for finding in findings if finding["severity"] != "info"}


def alerts_on_findings(ibscope, *arguments):
    return [alert for alert in ibscope.json_lines("watch", *arguments) if alert["rule"] == "finding"]


def background(start, end):
    """Other hosts' traffic, which keeps the capture's clock going."""
    return [frame for psn in range(round(start * 20), round(end * 20))
            for frame in (pcap.at(psn / 20, *OTHERS.send(psn)), *OTHERS.ack(psn))]


@pytest.mark.parametrize("case", CASES)
def test_watch_and_capture_meet_what_stats_finds(ibscope, write_capture, tmp_path, case):
    frames, expected = CASES[case]
    capture = write_capture(frames)
    wanted = {(kind, severity) for kind, (severity, _) in expected.items() if severity != "info"}
    assert serious(alerts_on_findings(ibscope, "--verify-crc", capture)) == wanted
    said = ibscope("capture", "--verify-crc", "--stop-on", "warning", "-w", tmp_path / "out.pcap", capture).stderr
    assert ("stopping at" in said) == bool(wanted)


@pytest.mark.parametrize("capture", paths.samples("roce") + paths.samples("mad"), ids=lambda path: path.stem)
def test_watch_and_stats_agree_on_the_recordings(ibscope, tmp_path, capture):
    (tmp_path / "rules.lua").write_text('rule "trap" { explained = false } rule "finding" { explained = false }')
    alerts = [alert | {"kind": "trap"} if alert["rule"] == "trap" else alert
              for alert in ibscope.json_lines("watch", "--rules", tmp_path / "rules.lua", capture)
              if alert["rule"] in ("finding", "trap", alert.get("kind"))]
    findings = [each | {"severity": "warning"} if "Another finding has its cause" in each["advice"] else each
                for each in ibscope.json("stats", capture)["findings"]]
    assert serious(alerts) == serious(findings)


@pytest.mark.parametrize("kind, frames, earliest, latest", [
    ("packet_loss", apart(0.067, HEALTHY + W, W + rc.ack(6)), 0.067, 0.7),
    ("peer_stopped_answering", apart(0.067, HEALTHY_LARGE, *[W] * 8), 0.536, 2),
    ("congestion", marked_sends(100, 120), 1, 1.2),
    ("pfc_pause", apart(0.0003, *[[pfc(3, 65535)]] * 100), 0.009, 0.011)])
def test_a_verdict_comes_when_it_is_decided_and_not_at_the_end(ibscope, write_capture, kind, frames, earliest, latest):
    capture = write_capture(frames + background(0.6, 60))
    alert, = alerts_on_findings(ibscope, capture)
    seconds = datetime.fromisoformat(alert["time"]).timestamp() - pcap.START_NS / pcap.SECOND
    assert alert["kind"] == kind and earliest <= seconds <= latest
    assert serious(ibscope.json("stats", capture)["findings"]) == {(kind, alert["severity"])}


def test_a_peer_that_falls_silent_on_an_open_pipe_is_named_when_its_time_has_run_out(ibscope):
    with ibscope.start("watch", "--json", "-") as watch:
        watch.stdin.write(pcap.encode(apart(0.067, HEALTHY_LARGE, *[W] * 8)))
        watch.stdin.flush()
        assert json.loads(watch.stdout.readline())["kind"] == "peer_stopped_answering"
        assert ibscope.finish(watch).lines == []


def test_a_requester_that_never_gives_up_gets_one_verdict_that_stands(ibscope, write_capture):
    capture = write_capture(apart(0.067, HEALTHY_LARGE, *[W] * 100, rc.ack(6)))
    assert [alert["kind"] for alert in alerts_on_findings(ibscope, capture)] == ["peer_stopped_answering"]
    finding, = ibscope.json("stats", capture)["findings"]
    assert (finding["kind"], finding["count"]) == ("peer_stopped_answering", 100)


@pytest.mark.parametrize("frames, resent, reordered", [
    (W[:1] + W[2:] + W[1:], [10, 11, 12], []),
    (W[:1] + W[3:] + W[1:], [9, 10, 11], []),
    (W[:1] + W[2:] + W[1:2], [], [10]),
    (W[:1] + W[2:] + W[1:2] + rc.send(7), [], [10])])
def test_all_outputs_agree_about_a_request_that_fills_a_hole(ibscope, write_capture, frames, resent, reordered):
    capture = write_capture(HEALTHY + frames + rc.ack(6))
    packets = ibscope.json_lines("dump", "-", stdin=capture.read_bytes())
    assert [packet["frame"] for packet in packets if "retransmission" in packet["analysis"]] == resent
    assert [packet["frame"] for packet in packets if "reordered" in packet["analysis"]] == reordered
    assert ibscope("dump", "-e", "frame", "--where", "analysis.reordered", capture).lines == list(map(str, reordered))
    row = rc.requester_row(ibscope.json("stats", capture))
    assert (row["retransmitted_packets"], row["reordered_packets"]) == (len(resent), len(reordered))
    intervals = ibscope.json_lines("stats", "--interval", "10us", capture)
    assert sum(interval["retransmitted_packets"] for interval in intervals) == len(resent)


def test_resends_to_a_dead_peer_are_not_marked_as_loss(ibscope, write_capture):
    capture = write_capture(apart(0.1, HEALTHY + rc.send(3), rc.exchanges(3, 1), *[rc.send(4)] * 8))
    kinds = Counter(kind for packet in ibscope.json_lines("dump", capture)
                    for kind in packet["analysis"].get("findings_flags", ()))
    assert kinds == {"packet_loss": 1, "peer_stopped_answering": 7}


def test_selectors_narrow_the_verdicts_that_time_decides(ibscope, write_capture):
    capture = write_capture(apart(0.067, HEALTHY + OTHERS.exchanges(0, 1), *[W + OTHERS.send(1)] * 8))
    for selector, hosts in ((["--qp", "50"], ["192.0.2.50"]), (["--where", "bth.dest_qp == 34"], ["192.0.2.1"]),
                            (["--since", "10s"], []), ([], ["192.0.2.1", "192.0.2.50"])):
        assert sorted(alert["where"].split()[0] for alert in alerts_on_findings(ibscope, *selector, capture)) == hosts


def test_stopping_on_trouble_writes_the_packets_that_were_held_back(ibscope, write_capture, tmp_path):
    frames = OTHERS.send(0) + HEALTHY + W + rc.ack(3, transport.NAK_REMOTE_ACCESS)
    ibscope("capture", "--qp", "17", "--stop-on", "error", "-w", tmp_path / "out.pcap", write_capture(frames + W))
    assert [record.data for record in pcap.read(tmp_path / "out.pcap").records] == frames[1:]
