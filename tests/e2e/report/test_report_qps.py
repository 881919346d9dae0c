"""From the report's findings and tables to one QP or pair of hosts, and its plots."""
import re
import shlex

import pytest

from support import link, paths, pcap, transport
from support.conversation import Conversation

LOSS = paths.CAPTURES / "roce/loss.pcap"
RNR = paths.CAPTURES / "roce/rnr.pcap"


def go_back(talk, psn):
    """A NAK is the third frame."""
    return (talk.send(psn) + talk.send(psn + 1) + talk.ack(psn, transport.NAK_SEQUENCE) + talk.exchanges(psn, 2))


def conversations(count):
    return [Conversation(0x1000 + n, 0x8000 + n, (f"192.0.2.{1 + n % 32}", f"198.51.100.{1 + n // 32 % 32}"))
            for n in range(count)]


def test_a_finding_opens_its_qp(report, page):
    page.open(report(LOSS))
    assert page.panel() is None
    page.click("#findings a", "QP 0x12")
    assert page.panel() == "192.0.2.1 QP 0x12 → 192.0.2.2 QP 0x15"
    assert page.figures()["OP"] == "read" and "packets resent" in page.texts("dialog .finding")[0]
    assert len(page.texts("dialog .whole circle.tone-resent")) == int(page.figures()["RETRANS"]) > 0
    page.click("dialog a", "The other direction")
    assert page.panel().startswith("192.0.2.2 QP 0x15")
    page.browser.back()
    page.settle()
    assert page.panel().startswith("192.0.2.1 QP 0x12")
    page.press("ESCAPE")
    assert page.panel() is None
    page.click("#findings a", "QP 0x12")
    assert page.panel()


def test_a_finding_opens_a_qp_that_the_selection_left_out(report, page):
    page.open(report("--qp", "0x11", LOSS))
    assert "0x12" not in page.column("QP")
    page.click("#findings a", "QP 0x12")
    assert page.figures()["OP"] == "read" and "--qp 0x15" in page.texts("dialog code")[0]


@pytest.mark.parametrize("capture", ["roce/loss.pcap", "roce/ud.pcap"])
def test_every_row_opens_its_numbers_and_its_course(report, page, capture):
    page.open(report(paths.CAPTURES / capture))
    assert page.rows("#table-qps")
    for number, (row, packets) in enumerate(zip(page.rows("#table-qps"), page.column("PACKETS")), 1):
        page.click(f"#table-qps tr:nth-child({number}) td:nth-child(6)")
        assert page.panel() == "{} QP {} → {} QP {}".format(*row) and page.figures()["PACKETS"] == packets
        assert page.texts("dialog .course:first-child rect.tone-wire")
        page.click("dialog button", "Close")


def test_2048_qps(ibscope, report, page, tmp_path):
    talks = conversations(2048)
    frames = []
    for turn in range(12):
        for n, talk in enumerate(talks):
            psn = n * 100 + 2 * turn
            frames += go_back(talk, psn) if (n + turn) % 24 == 0 else talk.exchanges(psn, 2)
    path = report(pcap.write(tmp_path / "the job's.pcap", frames))
    assert path.stat().st_size < 5_000_000
    page.browser.get("about:blank")
    page.devtools("Performance.enable", {"timeDomain": "threadTicks"})
    page.open(path)
    page.search(str(0x1000 + 2041))
    page.click("#table-qps td", "192.0.2.26")
    metrics = {one["name"]: one["value"] for one in page.devtools("Performance.getMetrics", {})["metrics"]}
    page.devtools("Performance.disable", {})
    assert 0 < metrics["TaskDuration"] < 1, "of the page's own processor time, to load, search and open a row"
    assert not page.texts("#table-qps .left-out") and page.figures()["PACKETS"] == "24"
    assert page.texts("dialog .course rect.tone-data") and not page.texts("dialog .whole")

    title = page.panel()
    ibscope(*shlex.split(page.texts("dialog code")[0])[1:], cwd=tmp_path)
    page.open(tmp_path / "qp.html")
    page.click("#table-qps td", "192.0.2.26")
    assert page.panel() == title and len(page.texts("dialog .whole circle.mark")) == 48
    assert not page.texts("dialog code")


def test_totals_by_host_pair(report, page, write_capture):
    a, b, c = "192.0.2.1", "192.0.2.2", "192.0.2.3"
    frames = Conversation(11, 21, (a, b)).exchanges(100, 3) + Conversation(12, 22, (a, b)).exchanges(200, 4)
    page.open(report(write_capture(frames + go_back(Conversation(13, 23, (c, b)), 300))))
    assert sorted(row[:4] for row in page.rows("#table-pairs")) == [
        [a, b, "2", "7"], [b, a, "2", "7"], [b, c, "1", "3"], [c, b, "1", "4"]]

    def hottest():
        return max(page.each(".heat a", "[parseFloat(node.style.getPropertyValue('--heat')), node.ariaLabel]"))[1]

    assert hottest() == f"{c} → {b}: RETRANS 2"
    assert len(set(page.each(".heat a", "getComputedStyle(node).backgroundColor"))) == 2
    page.find("#heat-map select").send_keys("PAYLOAD")
    assert hottest() == f"{a} → {b}: PAYLOAD 448 B"
    page.press("TAB", "ARROW_DOWN", "ARROW_DOWN")
    assert page.texts("#heat-map .readout") == [f"{c} → {b}: PAYLOAD 128 B"]
    page.press("ENTER")
    assert page.panel() == f"{c} and {b}"
    page.click("dialog a", b)
    assert page.panel() == b and len(page.rows("dialog .table:last-child")) == 6


def test_the_first_trouble_of_a_long_qp_is_the_first(report, page, write_capture):
    """Forty worse QPs hold every place when it comes, and it is long gone from the latest packets when more follow."""
    *others, victim = conversations(41)
    frames = [frame for n, talk in enumerate(others, 1) for psn in (0, 2) for frame in go_back(talk, n * 100_000 + psn)]
    frames += victim.exchanges(0, 30)
    first = len(frames) + 3
    frames += go_back(victim, 30) + victim.exchanges(32, 30)
    frames += [frame for psn in range(100_004, 166_004) for frame in others[0].send(psn)]
    frames += [frame for psn in range(62, 82, 2) for frame in go_back(victim, psn)]
    page.open(report(write_capture(frames)))
    assert "QP 0x1028" in page.texts(".trace h3")[0]
    assert page.texts(".close-up .remark")[0].startswith(f"Close-up of the first trouble: frame {first},")
    assert page.texts(".close-up .readout")[0].startswith(f"NAK, PSN 30, frame {first},")
    assert len(page.texts(".trace:first-of-type .close-up circle.mark")) == 49
    assert "starts late" in page.texts(".trace:first-of-type .left-out")[0]
    assert "Not sampled" in page.texts(".trace:first-of-type .whole text")
    page.open(report(LOSS))
    assert not page.texts(".trace .left-out, .trace .tone-track")


@pytest.mark.parametrize("count", [2000, 2077, 3333])
def test_steady_traffic_is_level_to_its_last_bar(report, page, write_capture, count):
    frames = [link.roce_v2(transport.send(20, psn, 1000)[0]) for psn in range(count)]
    page.open(report(write_capture(frames, gap_ns=pcap.MICROSECOND)))
    page.click("#table-qps td")
    for place in "#throughput", "dialog .course":
        heights = page.each(f"{place} rect.tone-data", "node.getBoundingClientRect().height")
        assert len(heights) > 12 and min(heights) > 0.97 * max(heights)
    page.find("dialog .canvas").send_keys("")
    page.press("END")
    assert "8 Gb/s goodput" in page.texts("dialog .readout")[0]


def test_a_whole_address_matches_only_itself(report, page, write_capture):
    hosts = ["192.0.2.1", "192.0.2.10", "192.0.2.19", "2001:db8::1", "2001:db8::10", "2001:db8::1:1"]
    frames = [link.roce_v2(transport.send(20 + n, 0, 64)[0], host, "2001:db8::ff" if ":" in host else "192.0.2.200")
              for n, host in enumerate(hosts)]
    page.open(report(write_capture(frames)))
    others = [("192.0.2.", hosts[:3]), ("1", []), ("0x000015", hosts[1:2])]
    for words, want in [(host, [host]) for host in hosts] + others:
        page.search(words)
        for table in "#table-qps", "#table-pairs":
            found = sorted(row[0] for row in page.rows(table))
            assert found == ([] if words.startswith("0x") and table == "#table-pairs" else want), words


def test_an_rnr_stall_shows_its_marks_and_names_the_receiver(report, page):
    page.open(report(RNR))
    page.click("#findings a", "QP 0x13")
    assert page.texts("dialog .receiver")[0].startswith("The receiver, 192.0.2.2 QP 0x11, was not ready")
    assert len(page.texts("dialog .whole .tone-rnr")) == int(page.figures()["RNR"])
    page.run("document.querySelector('dialog .whole').scrollIntoView({block: 'center'})")
    for tone, across in ("rnr", 0), ("nak", 0.5):
        on_top = page.each(f"dialog .whole .tone-{tone}", f"""{{
            const box = node.getBoundingClientRect();
            return document.elementFromPoint(box.x + box.width * {across} + 0.5, box.y + box.height / 2) === node
        }}""")
        assert on_top and all(on_top), tone


def test_latency_and_time_are_told_without_a_tooltip(report, page):
    page.open(report(LOSS))
    page.find("#latency .canvas").send_keys("")
    page.press("HOME")
    assert re.fullmatch(r"[\d.]+ µs to [\d.]+ µs: \d+ samples?", page.texts("#latency .readout")[0])
    assert not page.texts(".canvas title")
