"""Names of nodes and link changes in Wireshark, held against what was done to the fabric and against ibnetdiscover."""
import csv
import re

import pytest

from support import mad, paths, pcap, subnet, wireshark as programs
from test_plugin_analysis import at

LEAF_DOWN = paths.CAPTURES / "incidents/leaf_down.pcap.zst"
TOPOLOGY = paths.CAPTURES / "incidents/leaf_down.truth/ibnetdiscover-before.txt"
LEAF = "MF0;leaf04:MQM8700/U1"
ENDS = "ibscope.source_node", "ibscope.destination_node"


def troubles_filter():
    rows = csv.reader((programs.PROFILE / "dfilter_buttons").read_text().splitlines()[1:])
    return next(row[2] for row in rows if row[1] == "Troubles")


@pytest.fixture(scope="module")
def names_by_lid():
    return {lid: name for name, lid in re.findall(r'# "([^"]+)" lid (\d+) ', TOPOLOGY.read_text())}


def test_the_troubles_of_a_dead_leaf_are_its_traps_and_link_changes(wireshark, names_by_lid):
    rows = wireshark.fields(LEAF_DOWN, "infiniband.mad.method", "infiniband.mad.attributeid", "infiniband.lrh.slid",
                            "ibscope.change.link_down", "ibscope.change.message", "_ws.expert.message",
                            options=["-2", "-Y", troubles_filter()])
    traps = [row for row in rows if row[0] == "0x05"]
    assert len(traps) == 8 and all(f"({names_by_lid[row[2]]})" in row[5] for row in traps)
    lost = [row for row in rows if row[3]]
    assert len(lost) == 8, "the leaf's uplinks"
    assert all(row[:2] == ("0x81", "0x0015") and LEAF in row[4] and row[4] in row[5] for row in lost)
    assert len(rows) < 100


def test_lids_and_directed_routes_lead_to_the_node_that_answers(wireshark, names_by_lid):
    rows = wireshark.fields(LEAF_DOWN, "infiniband.mad.transactionid", "infiniband.mad.method", "infiniband.lrh.slid",
                            "infiniband.nodedescription.nodestring", *ENDS, options=["-2"])
    asked = {row[0]: row[5] for row in rows if row[1] == "0x01"}
    described = [row for row in rows if row[1] == "0x81" and row[3]]
    assert len(described) >= 130 and all(row[3] == row[4] == asked[row[0]] for row in described)
    by_lid = [row for row in rows if row[2] in names_by_lid]
    assert by_lid and all(row[4] == names_by_lid[row[2]] for row in by_lid)


def test_one_pass_names_a_request_as_its_answer_will(wireshark):
    early, late = (wireshark.fields(LEAF_DOWN, ENDS[1], options=options) for options in ([], ["-2"]))
    named = [(first, second) for first, second in zip(early, late) if first[0][:2] not in ("", "0x")]
    assert len(named) > len(late) / 3 and all(first == second for first, second in named)


def test_the_tree_has_the_name_beside_each_address(wireshark):
    wanted = f'ibscope.node_info && ibscope.node == "{LEAF}" && ibscope.mad.method == 0x81'
    tree = wireshark.tshark(LEAF_DOWN, "-2", "-O", "ibscope", "-Y", wanted).stdout
    assert f"Node GUID: 0xb8599f0300100380 ({LEAF})" in tree and re.search(rf"Initial path: [\d,]+ \({LEAF}\)", tree)


def test_preferences_name_the_nodes_of_a_capture_with_no_sweep(wireshark, write_capture, tmp_path):
    capture = write_capture([mad.trap(128, mad.port_details(9, 0), issuer_lid=9)], pcap.ERF)
    (tmp_path / "names").write_text('0xb8599f0300100380 "row 4, top"\r\n')
    topology = ["-o", f"ibscope.topology:{wireshark.stage(TOPOLOGY)}"]
    name_map = ["-o", f"ibscope.node_name_map:{wireshark.stage(tmp_path / 'names')}"]
    assert [wireshark.fields(capture, ENDS[0], options=options) for options in ([], topology, topology + name_map)] == [
        [("",)], [(LEAF,)], [("row 4, top",)]]
    result = wireshark.tshark(capture, "-o", "ibscope.topology:/nowhere")
    assert "/nowhere: No such file" in result.stderr and result.stdout


def test_a_lid_that_moves_keeps_its_old_owner_in_earlier_frames(wireshark, write_capture):
    trap = mad.trap(144, b"", issuer_lid=2)
    frames = [*subnet.star({}, {}), trap, *subnet.star({"lid": 3}, {"lid": 2}), trap]
    capture = write_capture([at(seconds, frame) for seconds, frame in enumerate(frames)], pcap.ERF)
    assert wireshark.fields(capture, ENDS[0], options=["-2", "-Y", "ibscope.notice"]) == [("host2",), ("host3",)]
