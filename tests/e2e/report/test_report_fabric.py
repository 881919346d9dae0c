"""The report on a fabric to which known things were done."""
import pytest

from support import mad, paths, pcap
from support.tree import Tree

RECORDED = [paths.CAPTURES / "mad/sweep.pcap", paths.CAPTURES / "mad/linkflap.pcap"]
UPLINK = ("leaf2", 5)


@pytest.fixture
def show(report, page, write_capture):
    return lambda tree: page.open(report(write_capture(tree.records, pcap.ERF)))


def flapped():
    tree = Tree().sweep(0)
    for second in 10, 20, 30, 40:
        tree.change(second, off=[UPLINK]).change(second + 3, on=[UPLINK])
    return tree.change(100, off=["gpu011"]).sweep(120)


def test_a_flap_is_one_entry_with_its_count(show, page):
    show(flapped())
    flap, host = page.rows("#table-incidents")
    assert (flap[0], set(flap[1].split(" to ")), flap[2:5]) == (
        "Flapping link", {"leaf2 port 5", "spine1 port 3"}, ["4", "10.1 s", "43.1 s"])
    assert host[:5] == ["Link down", "leaf3 port 3 to gpu011 mlx5_0 port 1", "1", "100 s", "the end"]
    assert len(page.rows("#table-links")) == 2 and not page.rows("#table-changes")
    findings = dict(zip(page.texts("#findings small"), page.texts("#findings h3 + p")))
    assert [words for kind, words in findings.items() if kind.startswith("link_flap") and "4 times" in words]
    assert [words for kind, words in findings.items() if kind.startswith("link_down") and "gpu011" in words]

    bars = page.each("#incidents rect.tone-down", "[node.x.baseVal.value, node.width.baseVal.value]")
    assert len(bars) == 4 and bars[0][1] / (bars[1][0] - bars[0][0]) == pytest.approx(0.3, abs=0.03)
    page.click("#table-incidents td", "Flapping")
    assert [row[:2] for row in page.rows("dialog")[:4]] == [[f"{second}.1 s", "3 s"] for second in (10, 20, 30, 40)]


def test_a_recorded_flap_and_a_host_that_stayed_down(report, page):
    page.open(report(*RECORDED))
    unplugged = (paths.CAPTURES / "mad/linkflap.truth/events.tsv").read_text().count('Unlink "leaf02"[3]')
    flap, trunk, host = page.rows("#table-incidents")
    assert "oss02" in flap[1] and flap[2] == str(unplugged)
    assert "spine02" in trunk[1] and trunk[2] == "1" and "gpu04" in host[1] and host[4] == "the end"


def test_a_dead_switch_is_one_incident_that_its_hosts_lead_to(show, page):
    show(Tree().sweep(0).change(10, off=["leaf3"]).change(60, on=["leaf3"]).sweep(90))
    assert [row[:5] for row in page.rows("#table-incidents")] == [["Switch down", "leaf3", "1", "10.1 s", "60.1 s"]]
    assert not page.rows("#table-changes")
    page.click("#table-hosts td", "gpu010")
    page.click("dialog td", "Switch down")
    assert page.panel() == "Switch down: leaf3" and "gpu[009-012]" in page.texts("dialog .story")[0]


def test_a_change_that_is_no_incident_is_listed_once(show, page):
    tree = Tree()
    tree.out.add(UPLINK)
    show(tree.sweep(0).change(10, on=[UPLINK]).sweep(20))
    (_, _, words), = page.rows("#table-changes")
    assert "leaf2 port 5" in words and "came up" in words and not page.rows("#table-incidents")


def test_a_handover_is_on_the_timeline(report, page):
    page.open(report(paths.CAPTURES / "mad/handover.pcap"))
    page.click("#incidents .canvas")
    assert "subnet manager" in page.texts("#incidents .readout")[0]


def test_a_finding_opens_its_link_or_host(report, page):
    page.open(report(*RECORDED))
    page.click("#findings a", "leaf01:MQM8700/U1 port 4")
    assert page.panel().endswith("port 4")
    assert page.rows("dialog")[0] == ["gpu03 mlx5_0 port 1", "4", "2xHDR", "degraded"]
    page.press("ESCAPE")
    page.click("#findings a", "about gpu04")
    assert page.panel() == "gpu04 mlx5_0" and page.rows("dialog")[0][0] == "MF0;leaf01:MQM8700/U1 port 5"
    for link in page.each("#findings li a", "node.hash"):
        page.run("location.hash = arguments[0]", link)
        page.settle()
        assert page.figures()["GUID"] and page.texts("dialog .finding"), link


def test_any_host_can_be_looked_up(show, page):
    tree = Tree(leaves=6, hosts=14).sweep(0)
    show(tree)
    assert "gpu077" not in page.find("main").text
    for words in "gpu077", f"lid {tree.nodes['gpu077'].lid}", tree.guid("gpu077"):
        page.search(words)
        row, = page.rows("#table-hosts")
        assert row[:4] == ["gpu077 mlx5_0 port 1", "leaf6 port 7", "4xHDR", "up"]
    page.click("#table-hosts td")
    page.click("dialog td", "leaf6 port 7")
    assert page.panel() == "leaf6" and len(page.rows("dialog .table:first-of-type")) == 15
    page.press("ESCAPE")
    page.click("#fabric .node", "spine2")
    assert page.panel() == "spine2"


@pytest.mark.parametrize("words, found", [
    ("leaf02 port 3", ["Incidents: 1", "Links to look at: 1", "Hosts: 1", "Traps and notices: 1"]),
    ("MF0;leaf01:MQM8700/U1 port 12", ["Incidents: 1", "Links to look at: 1", "Links between switches: 1"]),
    ("trap 129", ["Traps and notices: 1"]), ("Link integrity", ["Traps and notices: 1"]),
    ("trap 128 leaf02", ["Traps and notices: 1"]), ("trap 12", []), ("spine01 port 9", []),
])
def test_the_search_covers_every_table(report, page, words, found):
    page.open(report(*RECORDED))
    page.search(words)
    assert page.texts("nav .found a") == found
    page.press("ENTER")
    assert page.run("return document.querySelectorAll('.table:target tbody tr').length") == bool(found)


def test_traps_have_names(report, page):
    page.open(report(*RECORDED))
    sources = page.column("SOURCE", "#table-notices")
    assert "MF0;leaf02:MSB7800/U1 (lid:5) port 3" in sources and not any(one.startswith("lid:") for one in sources)
    assert "mgmt01 mlx5_0 (lid:1) about oss02 HCA-1 (fe80::506b:4b03:4c:4491)" in sources
    assert any("(trap 129) from MF0;leaf02:MSB7800/U1" in words for words in page.texts("#findings p"))
    page.click("#table-notices td", "link integrity")
    assert page.panel() == "MF0;leaf02:MSB7800/U1"


def test_a_lid_that_changed_hands_names_nobody(show, page):
    tree = Tree().sweep(0)
    first, second, third = (tree.nodes[name] for name in ("gpu002", "gpu003", "gpu004"))
    for node in first, third:
        tree.records.append(pcap.at(1, mad.trap(129, mad.port_details(node.lid, 1), node.lid, transaction_id=node.lid)))
    tree.nodes.update(gpu002=first._replace(lid=second.lid), gpu003=second._replace(lid=first.lid))
    show(tree.sweep(10))
    assert page.column("SOURCE", "#table-notices") == [
        f"lid:{first.lid} port 1", f"gpu004 mlx5_0 (lid:{third.lid}) port 1"]
