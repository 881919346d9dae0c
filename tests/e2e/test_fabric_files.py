"""--topology and --node-name-map, with files as people save and edit them."""
import json

import pytest

from support import pcap
from support.subnet import LEAF_GUID, guid, star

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
    assert "absent: No such file" in result.stderr
