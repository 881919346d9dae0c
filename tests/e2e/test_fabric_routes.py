"""`ibscope fabric --route`."""
import json

import pytest

from support import pcap, subnet
from support.subnet import LEAF, star


@pytest.fixture(scope="module")
def sweep(captures):
    return captures / "mad/sweep.pcap"


def test_routes_agree_with_the_tables_that_dump_fts_read(ibscope, captures, sweep):
    truth = json.loads((captures / "mad/sweep.expected.json").read_text())
    tables = {table["switch"]: table["port_by_lid"] for table in truth["routes"]}
    checked = set()
    for source in tables:
        for node in truth["nodes"]:
            route = ibscope.json("fabric", "--route", source, node["lid"], sweep)
            assert (route["result"], route["ends_at"]) == ("arrives", node["guid"])
            for hop in route["hops"]:
                assert hop["a"]["port"] == tables[hop["a"]["guid"]][str(node["lid"])]
                checked.add((hop["a"]["guid"], node["lid"]))
    assert len(checked) == sum(len(table) - 1 for table in tables.values())


@pytest.mark.parametrize("source", ["11", "lid:11", "0xb", "gpu01", "GPU01 mlx5_0", "0x98039b03009f5b20",
                                    "98039B03009F5B21", "9803:9b03:009f:5b21", "fe80::9803:9b03:9f:5b21"])
def test_an_end_can_be_named_in_many_ways(ibscope, sweep, source):
    lines = ibscope("fabric", sweep, "--route", source, "leaf01").lines
    assert lines == ["From gpu01 mlx5_0 (lid 11) to MF0;leaf01:MQM8700/U1 (lid 4)",
                     "  1  4xHDR    gpu01 mlx5_0 port 1 to MF0;leaf01:MQM8700/U1 port 2",
                     "Arrives at MF0;leaf01:MQM8700/U1."]


@pytest.mark.parametrize("options, complaint", [
    (["--route", "gpu", "1"], "'gpu' fits 4 nodes: gpu01"),
    (["--route", "1", "nobody"], "no node 'nobody'"),
    (["--route", "99", "1"], "no port with LID 99"),
    (["--route", "1", "--json"], "a source and a destination"),
    (["--dot", "--route=1", "2"], "neither --json nor --route"),
])
def test_bad_usage(ibscope, sweep, options, complaint):
    result = ibscope("fabric", *options, sweep, status=2)
    assert complaint in result.stderr and not result.raw


def test_a_whole_name_beats_a_part(ibscope, write_capture):
    capture = write_capture(star(*[{}] * 11), pcap.ERF)
    assert ibscope.json("fabric", "--route", "host1", "host12", capture)["source"]["lid"] == 1


@pytest.mark.parametrize("frames, result", [
    ([LEAF.forwards({2: 2})], "arrives"),
    ([], "unknown_table"),
    ([LEAF.forwards({})], "dropped"),
    ([LEAF.forwards({2: 9})], "dropped"),
    ([LEAF.forwards({2: 3})], "wrong_host"),
    ([LEAF.forwards({2: 2}), LEAF.port(2, state=subnet.DOWN)], "link_down"),
    ([LEAF.forwards({2: 3}), *LEAF.via(3, 1).node(0x900, "new")], "unknown_lid"),
    ([LEAF.forwards({2: 3}), *LEAF.via(3, 1).node(0x6000, "spine", subnet.SWITCH, 2), LEAF.via(3, 1).forwards({2: 1})],
     "loop"),
    ([LEAF.forwards({2: 3}), *LEAF.via(3, 1).node(0x6000, "spine", subnet.SWITCH, 2), LEAF.via(3, 1).forwards({2: 2})],
     "unknown_cable"),
])
def test_where_a_route_ends(ibscope, write_capture, frames, result):
    assert ibscope.json("fabric", "--route", 1, 2, write_capture(star({}, {}) + frames, pcap.ERF))["result"] == result


def test_each_lid_of_an_lmc_range_has_its_own_route(ibscope, write_capture):
    capture = write_capture(star({"lid": 8, "lmc": 1}) + [LEAF.forwards({9: 2, 10: 2})], pcap.ERF)
    assert [ibscope.json("fabric", "--route", 1, lid, capture)["result"] for lid in (8, 9, 10)] == [
        "dropped", "arrives", "wrong_host"]
