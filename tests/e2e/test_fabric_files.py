"""--topology and --node-name-map, with files as people save and edit them."""
import gzip
import json

import pytest

from support import paths, pcap
from support.subnet import LEAF_GUID, guid, star
from support.tree import Tree

SAVED = {
    "as printed": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with CR": lambda text: text.replace("\n", "\r"),
    "from a terminal": lambda text: "$ ibnetdiscover\nibwarn: [7] timeout\n" + text.replace("\t", "    ").rstrip(),
    "without tabs": lambda text: "ca01:~ # ibnetdiscover\n" + text.replace("\t", ""),
    "coloured": lambda text: "".join(f"\x1b[01;31m\x1b[K{line}\x1b[m\n" for line in text.splitlines()),
    "grouped, in full": lambda text: "Non-Chassis Nodes\n" + text.replace("xEDR", "xEDR s=4 w=2 v=4 e=2").replace(
        "[9]\t", "[9][ext 3]\t"),
}


@pytest.fixture(scope="module")
def topology(captures):
    return (captures / "mad/sweep.truth/001-ibnetdiscover.txt").read_text()


@pytest.fixture
def run(ibscope, tmp_path, write_capture):
    def with_file(option, content, frames=(b"\0" * 16,), status=0):
        path = tmp_path / "given.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ibscope("fabric", "--json", option, path, write_capture(frames, pcap.ERF), status=status)

    return with_file


@pytest.mark.parametrize("form", SAVED)
def test_a_topology_gives_the_whole_map(run, topology, captures, form):
    truth = json.loads((captures / "mad/sweep.expected.json").read_text())
    document = run("--topology", SAVED[form](topology)).json()
    assert ({(node["guid"], node["description"], node["lid"], node["device_id"]) for node in document["nodes"]} ==
            {(node["guid"], node["description"], node["lid"], int(node["device_id"], 16)) for node in truth["nodes"]})
    assert ({(frozenset((link[end]["guid"], link[end]["port"]) for end in "ab"), link["width"] + link["speed"])
             for link in document["links"]} ==
            {(frozenset([(a, a_port), (b, b_port)]), rate) for a, a_port, b, b_port, rate in truth["links"]})
    assert not document["partial"] and [finding["kind"] for finding in document["findings"]] == ["no_rdma_traffic"]


def test_compressed_files_give_the_same(run, topology):
    for option, text, shown in ("--topology", topology, "leaf02"), ("--node-name-map", "0x5000 rack", "rack"):
        plain, packed = (run(option, content, star({})).stdout for content in (text, gzip.compress(text.encode())))
        assert shown in plain and plain == packed


def test_the_traffic_overrules_a_stale_topology(run, topology, captures):
    stale = topology.replace("lid 23", "lid 11").replace("oss02", "old").replace("1xSDR", "4xQDR")
    document = run("--topology", stale, pcap.read(captures / "mad/sweep.pcap").records).json()
    assert {("oss02 HCA-1", 23), ("gpu01 mlx5_0", 11)} <= {(node["name"], node["lid"]) for node in document["nodes"]}
    assert [change["kind"] for change in document["changes"]] == ["rate"]


@pytest.mark.parametrize("edit, complaint", [
    (lambda text: text[:text.index("vendid", 600)], "line 11: expected a cable to a node that the file describes"),
    (lambda text: text.replace("[12]\t", "[13]\t"), "line 20: expected port numbers that the two nodes have"),
    (lambda text: text.replace("Switch\t12", "Switch\t0"), "line 10: expected a node"),
    (lambda text: "CA    26  1 0x0002c903000e77c1 4x QDR - SW     5  6 0x7cfe900300b07320\n", "without -p or -l"),
    (lambda text: "", "describes no node"),
    (lambda text: text.encode("utf-16"), "save it as UTF-8"),
    (lambda text: text + "\0", "it holds a NUL byte"),
    (lambda text: gzip.compress(text.encode())[:-8], "cut short"),
    (lambda text: gzip.compress(text.encode())[:40], "cut short"),
    (lambda text: "x" * 2000, "line 1: it is longer than 1024 bytes"),
])
def test_a_bad_topology_is_refused_with_its_cause(run, topology, edit, complaint):
    result = run("--topology", edit(topology), status=2)
    assert complaint in result.stderr and "given.txt" in result.stderr and not result.raw


@pytest.mark.parametrize("line, name", [
    ('0x0000000000005000 "rack 1 leaf"', "rack 1 leaf"),
    ('\ufeff# names\r\n\r\n  0X5000\t"leaf #1"   # moved\r\n', "leaf #1"),
    ("0x5000 rack 1 # no quotes", "rack 1"),
    ('0000000000005000,"from a sheet"', "from a sheet"),
    ("0000:0000:0000:5000 'as in sysfs'", "as in sysfs"),
    ("20480\u00a0\u201cpasted\u201d", "pasted"),
    ('0x5000 "unclosed', "unclosed"),
    ('0x5000 "first"\n0x5000 "second"', "first"),
    ('0x5000 "z\u00fcrich \x1b[2J"', "z\u00fcrich \\x1b[2J"),
    ('0x7777 "absent"', "leaf"),
    ("", "leaf"),
])
def test_a_name_map_as_people_edit_it(run, line, name):
    leaf = run("--node-name-map", line, star({})).json()["nodes"][0]
    assert (leaf["guid"], leaf["name"], leaf["description"]) == (guid(LEAF_GUID), name, "leaf")


def test_a_name_map_may_list_port_guids(run):
    assert "by port" in [node["name"] for node in run("--node-name-map", '0x201 "by port"', star({})).json()["nodes"]]


@pytest.mark.parametrize("line", ['leaf "0x5000"', "0x5000", '0x5000 ""', '0x12345678901234567 "long"', "2.5E+15 x"])
def test_a_bad_line_in_a_name_map_is_named(run, line):
    assert "line 2: expected a GUID and a name" in run("--node-name-map", f"# names\n{line}\n", status=2).stderr


def test_a_missing_file_is_named(ibscope, captures, tmp_path):
    result = ibscope("fabric", "--topology", tmp_path / "absent", captures / "mad/sweep.pcap", status=2)
    assert "absent: cannot be opened: No such file" in result.stderr


def kinds(fabric):
    return {finding["kind"]: finding for finding in fabric["findings"]}


@pytest.mark.parametrize("saved", SAVED)
def test_a_topology_file_is_an_input(ibscope, tmp_path, topology, saved):
    (tmp_path / "fabric").write_bytes(SAVED[saved](topology).encode())
    fabric = ibscope.json("fabric", tmp_path / "fabric")
    assert len(fabric["nodes"]) == 16 and list(kinds(fabric)) == ["degraded_link"]
    assert "1x" in [link["width"] for finding in fabric["findings"] for link in finding["links"]]


def test_a_file_alone_holds_each_link_against_the_same_models(ibscope):
    tree = Tree()
    assert not ibscope.json("fabric", "-", stdin=tree.ibnetdiscover().encode())["findings"]
    tree.rates = {("leaf1", 2): "1xHDR", ("leaf2", 5): "4xEDR", ("leaf2", 1): "2xHDR", ("leaf3", 2): "4xEDR",
                  ("leaf3", 5): "2xHDR", ("leaf3", 6): "2xHDR"}
    older = f'devid=0x101b\nCa\t1 "H-{tree.guid("gpu010")[2:]}"'
    text = tree.ibnetdiscover().replace(older, older.replace("101b", "1013"))
    findings = ibscope.json("fabric", "-", stdin=gzip.compress(text.encode()))["findings"]
    assert {(link["a"]["name"], link["b"]["name"]) for finding in findings for link in finding["links"]} == {
        ("leaf1", "gpu002 mlx5_0"), ("spine1", "leaf2"), ("leaf2", "gpu005 mlx5_0")}


def test_two_recorded_files_are_compared(ibscope, captures):
    files = [captures / f"incidents/leaf_down.truth/ibnetdiscover-{when}.txt" for when in ("before", "during")]
    fabric = ibscope.json("fabric", "--fail-on", "critical", *files, status=1)
    assert list(kinds(fabric)) == ["switch_down"]
    assert sorted(node["name"].split()[0] for node in fabric["nodes"] if node["cut_off"] and node["type"] == "ca") == (
        paths.expected("incidents/leaf_down")["hosts_ever_cut_off"])
    assert not ibscope.json("fabric", *files[::-1])["findings"]
    assert "gpu[061-080]" in ibscope("report", "-o", "-", *files).stdout
    assert "'ibscope fabric'" in ibscope("stats", files[0], status=2).stderr


def test_all_that_differs_between_two_files(ibscope, tmp_path):
    tree = Tree()
    (tmp_path / "before").write_text(tree.ibnetdiscover())
    tree.out = {"gpu002", "gpu003", "gpu004", ("leaf2", 5)}
    tree.rates["leaf3", 8] = "2xHDR"
    tree.connect(("leaf2", 1), ("gpu009", 1))
    tree.connect(("leaf3", 1), ("gpu005", 1))
    (tmp_path / "after").write_text(tree.ibnetdiscover())
    found = kinds(ibscope.json("fabric", tmp_path / "before", tmp_path / "after"))
    assert {kind: len(finding["links"]) for kind, finding in found.items()} == {
        "hosts_down": 3, "link_down": 1, "link_degraded": 1, "degraded_link": 1, "recabled": 2}


def test_a_cut_file_as_an_input_names_its_line(ibscope, tmp_path, topology):
    (tmp_path / "cut").write_text(topology[:len(topology) // 2])
    assert "cut short" in ibscope("fabric", tmp_path / "cut", status=2).stderr
