"""The report: its data, its limits, and the page in headless Chromium."""
import itertools
import shutil
from collections import Counter
from random import Random

import pytest

from support import link, mad, paths, pcap, transport
from support.browser import data_of

LOSS = paths.CAPTURES / "roce/loss.pcap"
SWEEP = paths.CAPTURES / "mad/sweep.pcap"
LINKFLAP = paths.CAPTURES / "mad/linkflap.pcap"
RETRANSMISSION, NAK = 3, 5
LIMIT = 5 * 1000 * 1000


def test_the_page_of_a_lossy_capture(report, page):
    page.open(report(LOSS))
    assert page.texts("h2") == ["Findings", "Throughput", "Queue pairs", "PSN against time", "Host pairs", "Latency"]
    assert "Packets lost in the fabric" in page.texts("#findings h3")[0]
    assert page.texts("#throughput rect.tone-resent") and page.texts("#throughput rect.tone-nak")
    resent = sum(map(int, page.column("RETRANS")))
    assert len(page.texts(".whole circle.tone-resent")) == resent > 0


def test_sorting_and_searching(report, page):
    page.open(report(LOSS))
    page.click("#table-qps th button", "PACKETS")
    assert page.column("PACKETS") == ["410", "352", "64", "61"]
    page.click("#table-qps th button", "PACKETS")
    assert page.column("PACKETS") == ["61", "64", "352", "410"]
    for words, packets in (("0x11", ["61", "410"]), ("18", ["64", "352"]), ("192.0.2.2 READ", ["64"])):
        page.search(words)
        assert page.column("PACKETS") == packets
    page.search("none")
    assert page.texts("nav .found") == ["No table has a match."] and not page.rows("#table-qps")
    page.search("rc")
    assert "MTU" not in page.texts("#table-qps th")
    page.find("#table-qps input[type=checkbox]").click()
    assert "MTU" in page.texts("#table-qps th")


def test_the_fabric_is_drawn_by_tiers(ibscope, report, page):
    fabric = ibscope.json("fabric", SWEEP)
    page.open(report(SWEEP))
    assert len(page.texts("#fabric .link")) == len(fabric["links"])
    heights = page.browser.execute_script("""return [...document.querySelectorAll("#fabric .node")].map(
        (node) => [node.querySelector("title").textContent, node.transform.baseVal[0].matrix.f])""")
    assert len(heights) == len(fabric["nodes"])
    spines, leaves, hosts = ({y for name, y in heights if word in name} for word in ("spine", "leaf", "\nca,"))
    assert len(spines) == len(leaves) == len(hosts) == 1 and min(spines) < min(leaves) < min(hosts)
    assert any("1xSDR" in text for text in page.texts("#fabric .link.tone-degraded"))


def test_traps_and_changes_show(report, page):
    page.open(report(LINKFLAP))
    assert page.texts("#throughput rect.tone-trap") and page.texts("#fabric .link.tone-down")
    assert "link state change" in page.texts("#table-notices td")
    assert page.texts("#table-incidents td") and page.texts("#table-transactions td")


def test_text_from_the_wire_and_file_names_stay_text(report, page, tmp_path):
    markup = b'</script><b id=odd>&amp;"<!--\x1b\xff'
    records, link_type = pcap.read(SWEEP)
    renamed = [record._replace(data=record.data.replace(b"MF0;leaf02:MSB7800/U1".ljust(40, b"\0"), markup.ljust(40)))
               for record in records]
    page.open(report(pcap.write(tmp_path / "<i id=odd>.pcap", renamed, link_type)))
    assert page.texts("#odd") == [] and page.texts("h1") == ["<i id=odd>.pcap"]
    for place in ("#findings li", "#fabric .node title", "#table-links td"):
        assert any('</script><b id=odd>&amp;"<!--\\x1b\\xff' in text for text in page.texts(place)), place


def test_captures_with_next_to_nothing_in_them(report, page, write_capture):
    page.open(report(write_capture([link.ethernet(0x0806, bytes(28))])))
    assert page.texts("h2") == ["Findings"] and "no_rdma_traffic" in page.texts("#findings h3")[0]
    single = link.roce_v2(transport.send(20, 0, 100)[0])
    page.open(report(write_capture([single]), write_capture([pcap.at(1, link.roce_v2(transport.send(20, 1, 9)[0]))])))
    page.click(".whole .canvas")
    page.press("END")
    assert "frame 2:1" in page.texts(".whole .readout")[0]


def test_a_large_capture_gives_a_small_page_that_says_what_it_left_out(report, page, write_capture):
    def request(qpn):
        return link.erf(link.infiniband(transport.send(qpn, 7, 4)[0], slid=10 + qpn % 1000))

    frames = [request(qpn) for qpn in range(2, 20_002)]
    frames += [mad.trap(128, mad.switch_details(lid), issuer_lid=lid, transaction_id=lid) for lid in range(2, 1502)]
    frames += [request(5)] * 3 + [request(20_000)] * 2
    path = report(write_capture(frames, pcap.ERF, gap_ns=pcap.MILLISECOND))
    assert path.stat().st_size < LIMIT
    page.open(path)
    assert "of 21,500 rows" in page.texts("#table-qps .left-out")[0]
    assert "of 1,500 rows" in page.texts("#table-notices .left-out")[0]
    page.click("#table-qps td")
    assert page.texts("dialog .course rect.tone-resent")
    assert not page.texts("dialog .course .left-out")
    page.press("ESCAPE")
    page.click("#table-qps td", "0x4e20")
    assert "starts late" in page.texts("dialog .course .left-out")[0]
    assert page.column("FROM")[0] == "lid:15" and page.texts(".trace h3")[0].startswith("lid:15 ")


def test_a_large_fabric_keeps_its_switches(report, page, tmp_path):
    spines, leaves, hosts = range(0x100, 0x104), range(0x200, 0x240), range(5, 41)
    lines = [f'Switch\t64 "S-{spine:016x}"\t# "spine{spine}" base port 0 lid {spine} lmc 0' for spine in spines]
    lines += [f'Ca\t1 "H-{leaf << 8 | port:016x}"\t# "node{leaf}-{port}"' for leaf in leaves for port in hosts]
    for leaf in leaves:
        lines += [f'Switch\t40 "S-{leaf:016x}"\t# "leaf{leaf}" base port 0 lid {leaf} lmc 0']
        lines += [f'[{port}]\t"S-{spine:016x}"[{leaf - 0x1FF}]\t# "spine{spine}" lid {spine} 4xHDR'
                  for port, spine in enumerate(spines, 1)]
        lines += [f'[{port}]\t"H-{leaf << 8 | port:016x}"[1]\t# "node{leaf}-{port}" lid 0 4xHDR' for port in hosts]
    topology = tmp_path / "topology.txt"
    topology.write_text("\n".join(lines))
    page.open(report("--topology", topology, LOSS))
    assert len(page.texts("#fabric .node.switch")) == len(spines) + len(leaves)
    assert page.texts("#fabric .node.ca text")[0] == "36 hosts"
    page.search("node575-40")
    assert page.rows("#table-hosts")[0][:2] == ["node575-40 port 1", "leaf575 port 40"]


def test_the_samples_keep_a_late_and_rare_trouble(report, write_capture):
    """Forty busier QPs take every place first, and the PSN wraps."""
    def request(qpn, psn):
        return link.roce_v2(transport.send(qpn, psn, 4)[0])

    start, count = 2**24 - 1000, 3000
    frames = [request(qpn, qpn * 10_000 + psn) for psn in range(100) for qpn in range(100, 140)]
    for psn in range(start, start + count):
        frames += [request(20, psn), link.roce_v2(transport.ack(17, psn), link.HOST_B, link.HOST_A)]
    lost = start + count
    frames += [request(20, lost), request(20, lost + 1),
               link.roce_v2(transport.ack(17, lost, transport.NAK_SEQUENCE), link.HOST_B, link.HOST_A),
               request(20, lost), request(20, lost + 1)]
    trace = data_of(report(write_capture(frames)))["traces"][0]
    assert trace["packets"] == 2 * count + 5
    points = trace["points"]
    assert len(points) < 1500 and points[0][1] == start
    assert [(psn, kind) for _, psn, kind, _ in points[-3:]] == [
        (lost, NAK), (lost, RETRANSMISSION), (lost + 1, RETRANSMISSION)]
    assert [frame for *_, frame in points[-200:]] == list(range(len(frames) - 199, len(frames) + 1))


def test_the_timeline_loses_no_packet_when_times_go_back(report, write_capture):
    times = [100, 100.000001, 5, 90_000, 0]
    frames = [pcap.at(time, link.roce_v2(transport.send(20, psn, 100)[0])) for psn, time in enumerate(times)]
    timeline = data_of(report(write_capture(frames)))["timeline"]
    want = [0] * len(timeline["packets"])
    for time in times:
        want[(round(time * pcap.SECOND) - timeline["start_ns"]) // timeline["bin_ns"]] += 1
    assert timeline["packets"] == want and len(want) <= 512


def test_each_qps_course_has_every_packet_in_its_bin(report, write_capture):
    random = Random(7)
    sent = [(20 + random.randrange(3), round(max(n * n / 10**6 - random.choice([0, 0, 0, 0.01]), 0), 6))
            for n in range(900)]
    psns = {qpn: itertools.count(qpn * 10_000) for qpn, _ in sent}
    data = data_of(report(write_capture(
        [pcap.at(time, link.roce_v2(transport.send(qpn, next(psns[qpn]), 100)[0])) for qpn, time in sent])))
    qpn_of = {row[-1]: row[3] for row in data["tables"]["qps"]["rows"]}
    assert len(data["courses"]) == 3
    for course in data["courses"]:
        times = [round(time * pcap.SECOND) for qpn, time in sent if qpn == qpn_of[course["qp"]]]
        want = Counter((time - course["start_ns"]) // course["bin_ns"] for time in times)
        assert course["packets"] == [want[index] for index in range(max(want) + 1)] and 16 <= max(want) < 32
        assert (course["first_ns"], course["last_ns"]) == (min(times), max(times))


@pytest.mark.threads
def test_a_pipe_gives_the_same_data(ibscope, report, tmp_path):
    piped = tmp_path / "piped.html"
    piped.write_bytes(ibscope("report", "-o", "-", "-", stdin=LOSS.read_bytes()).raw)
    assert data_of(piped) == {**data_of(report(LOSS)), "operands": "FILE..."}


def test_selection_is_applied_and_stated(report):
    path = report("--qp", 17, "--fail-on", "warning", LOSS, status=1)
    assert data_of(path)["tables"]["qps"]["total"] == 2 and "a selection" in path.read_text()


def test_files_go_by_their_names(report, page, tmp_path):
    page.open(report(LOSS, paths.CAPTURES / "roce/rnr.pcap"))
    assert page.texts("#findings small") == ["packet_loss, frame 51 of loss.pcap", "rnr_stall, frame 16 of rnr.pcap"]
    assert str(paths.CAPTURES) not in page.browser.page_source
    for folder, name in ("monday", "loss"), ("tuesday", "rnr"):
        (tmp_path / folder).mkdir()
        data = (paths.CAPTURES / f"roce/{name}.pcap").read_bytes()
        (tmp_path / folder / "job.pcap").write_bytes(data[:-9] if name == "rnr" else data)
    text = report(*tmp_path.glob("*/job.pcap"), status=3).read_text()
    assert "frame 16 of tuesday/job.pcap" in text and "not read to its end" in text and str(tmp_path) not in text


def test_a_cut_capture_says_so_on_the_page(report, tmp_path):
    cut = tmp_path / "cut.pcap"
    cut.write_bytes(LOSS.read_bytes()[:100_001])
    assert "not read to its end" in report(cut, status=3).read_text()


def test_failures_destroy_nothing(ibscope, tmp_path):
    old, capture = tmp_path / "old.html", tmp_path / "job.pcap"
    old.write_text("an earlier report")
    shutil.copy(LOSS, capture)
    ibscope("report", "-o", old, __file__, status=2)
    assert "overwrite the input" in ibscope("report", "-o", capture, capture, status=2).stderr
    assert old.read_text() == "an earlier report" and capture.read_bytes() == LOSS.read_bytes()


@pytest.mark.parametrize("options, cause", [
    ((), "-o report.html"), (("-o", "/dev/full"), "No space"), (("-o", paths.CAPTURES), "directory"),
    (("-o", paths.CAPTURES / "missing/report.html"), "No such file"),
])
def test_output_that_cannot_be_written(ibscope, options, cause):
    assert cause in ibscope("report", *options, LOSS, status=2).stderr


def test_the_page_of_several_points(report, page):
    hostile = "<img src onerror>"
    page.open(report(*(f"{name}={paths.CAPTURES}/paths/three_taps.{tap}.pcap"
                       for name, tap in (("a", "a"), (hostile, "mid"), ("b", "b")))))
    logged = paths.expected("paths/three_taps")["hops"]
    assert page.texts("h2")[:4] == ["Findings", "Paths", "Hops", "Delay over time"]
    assert page.texts("#paths .stop-name") == ["a", hostile, "b", "b", hostile, "a"] and not page.texts("img")
    assert page.texts("#paths .hop.tone-down .fault") == [f"{logged['mid>b']['lost']} lost"]
    assert len(page.texts("#delay .plot")) == len(logged)
    assert page.texts("#delay rect.tone-data") and page.texts("#delay rect.tone-nak")


def test_each_hops_delay_over_time_shows_the_relays_queue(report):
    logged = paths.expected("paths/two_ends_remark")["hops"]
    for hop in data_of(report(*(f"{tap}={paths.CAPTURES}/paths/two_ends_remark.{tap}.pcap" for tap in "ab")))["delays"]:
        truth = logged[f"{hop['from']}>{hop['to']}"]
        packets, _, _, _, greatest = zip(*hop["bins"])
        assert sum(packets) == truth["entered"] and sum(map(bool, packets)) > 20
        assert abs(max(greatest) - truth["delay_ns"]["max"]) <= hop["error_ns"]
