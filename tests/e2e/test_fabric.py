"""`ibscope fabric`: the map, its changes and its findings."""
import json
import re
import struct
import subprocess
from xml.etree import ElementTree

import pytest

from support import mad, pcap, subnet
from support.subnet import HERE, LEAF, LEAF_GUID, LEAF_LID, guid, host_guid, star

ODD_NAME = b'a"b\\N &amp; <i>\x1b[2J\xff\n\\'


@pytest.fixture(scope="module")
def sweep(captures):
    return captures / "mad/sweep.pcap"


@pytest.fixture(scope="module")
def truth(captures):
    return json.loads((captures / "mad/sweep.expected.json").read_text())


@pytest.fixture
def fabric(ibscope, write_capture):
    return lambda frames, *options: ibscope.json("fabric", *options, write_capture(frames, pcap.ERF))


def links_of(document):
    return sorted([*min(ends), *max(ends), link["width"] + link["speed"]] for link in document["links"]
                  for ends in [[(link[end]["guid"], link[end]["port"]) for end in "ab"]])


def changes_of(document):
    return [change for change in document["changes"] if change["kind"] != "trap"]


def degraded(document):
    return [(finding["severity"], link["a"]["port"], link["could_be"]["width"] + link["could_be"]["speed"])
            for finding in document["findings"] for link in finding["links"]]


def test_a_sweep_gives_what_ibnetdiscover_found(ibscope, sweep, truth):
    document = ibscope.json("fabric", sweep)
    assert ({(node["guid"], node["type"], node["description"], node["lid"]) for node in document["nodes"]} ==
            {(node["guid"], node["type"].lower(), node["description"], node["lid"]) for node in truth["nodes"]})
    assert links_of(document) == sorted(truth["links"])
    assert [(sm["lid"], sm["state"]) for sm in document["subnet_managers"]] == [(1, "master")]
    assert not document["partial"] and not document["changes"]
    assert [link for link in degraded(document) if link[0] != "info"] == [("warning", 3, "4xQDR")]


def test_text_has_a_line_for_each_port(ibscope, sweep, truth):
    text = ibscope("fabric", sweep).stdout
    assert text.startswith("Fabric: 4 switches, 12 adapters, 20 links\nSubnet manager: mgmt01 mlx5_0 (lid 1), master\n")
    assert text.count("Active/LinkUp") == 2 * len(truth["links"])
    assert re.search(r"5 +3 ==\( 1xSDR +Active/LinkUp +\)==> +23 +1  oss02 HCA-1  \(could be 4xQDR\)", text)
    assert "partial" not in text


def test_part_of_a_sweep_gives_part_of_a_map_and_says_so(ibscope, sweep, truth, write_capture):
    records = pcap.read(sweep).records
    for part in (records[:150], records[60:]):
        capture = write_capture(part, pcap.ERF)
        document = ibscope.json("fabric", capture)
        cables = {(link["a"]["guid"], link["a"]["port"]) for link in document["links"]}
        assert document["partial"] and 0 < len(cables) < 20
        assert cables <= {tuple(link[end:end + 2]) for link in truth["links"] for end in (0, 2)}
        assert "The map is partial" in ibscope("fabric", capture).stdout
        assert "The map is partial" in ibscope("fabric", "--dot", capture).stdout


def test_a_capture_without_a_sweep_says_how_to_get_one(ibscope, captures):
    assert "no sweep" in ibscope("fabric", captures / "roce/rping.pcap").stdout


def test_a_real_port_never_shows_its_own_node(ibscope, write_capture):
    capture = write_capture(star({}, {}, own_node=False), pcap.ERF)
    document = ibscope.json("fabric", capture)
    assert not document["partial"] and len(document["links"]) == 2
    assert [port["port"] for port in document["nodes"][0]["ports"] if port.get("faces_capture")] == [1]
    assert "the port where the capture was taken" in ibscope("fabric", capture).stdout


def test_answers_to_another_requester_do_not_bend_the_map(fabric):
    from_host3 = HERE.via(1, 3).via(1, 1)
    document = fabric(star({}, {}) + from_host3.node(host_guid(1), "host1") + [from_host3.port(1, lid=1)])
    assert links_of(document) == links_of(fabric(star({}, {}))) and not document["changes"]


def test_a_new_route_is_followed_along_known_cables(fabric):
    back_and_forth = LEAF.via(2, 1).via(1, 2).via(3, 1)
    wrong_entry = LEAF.via(2, 7).via(1, 2).via(3, 1)
    document = fabric(star({}, {}) + [back_and_forth.port(1, lid=33), wrong_entry.port(1, lid=44)])
    assert [(c["kind"], c["a"]["name"], c["before"], c["after"]) for c in document["changes"]] == [
        ("lid", "host3", 3, 33)]
    assert document["gaps"]["unplaced_answers"] == 1


@pytest.mark.parametrize("rate", ["1xSDR", "2xDDR", "8xQDR", "12xFDR", "4xEDR", "4xNDR", "4xXDR"])
def test_the_real_width_and_speed(fabric, rate):
    assert links_of(fabric(star({"rate": rate})))[1][-1] == rate


def test_extended_speeds_count_only_with_the_capability_of_port_0(fabric):
    frames = [*LEAF.node(LEAF_GUID, "leaf", subnet.SWITCH, 1), LEAF.port(0, capabilities=8), LEAF.port(1)]
    assert fabric(frames)["nodes"][0]["ports"][0]["speed"] == "QDR"


def test_sa_tables_alone_give_a_map(fabric):
    def table(attribute_id, records):
        stride = -(-len(records[0]) // 8) * 8
        data = b"".join(record.ljust(stride, b"\0") for record in records)
        parts = [data[start:start + 200] for start in range(0, len(data), 200)]
        return [mad.frame(mad.sa(mad.GET_TABLE | mad.RESPONSE, attribute_id, part, attribute_offset=stride // 8,
                                 transaction_id=attribute_id,
                                 rmpp_header=mad.rmpp(flags=1 | 2 * (n == 1) | 4 * (n == len(parts)), segment=n,
                                                      length=20 + len(part))))
                for n, part in enumerate(parts, 1)]

    nodes = [(50, LEAF_GUID, subnet.SWITCH, 2, 0), (1, 0x100, subnet.CA, 1, 1), (2, 0x200, subnet.CA, 1, 1)]
    frames = table(0x11, [struct.pack(">H2x40s64s", lid, subnet.node_info(*info), b"node%d" % lid)
                          for lid, *info in nodes])
    frames += table(0x12, [struct.pack(">HBx", 50, port) + subnet.port_info("4xEDR", lid=50) for port in range(3)])
    frames += table(0x20, [struct.pack(">HBBH", lid, 1, lid, 50) for lid in (1, 2)])
    frames += table(0x15, [struct.pack(">HH4x64s", 50, 0, bytes([255, 1, 2]))])
    document = fabric(frames)
    assert links_of(document) == [[guid(0x100 * n), 1, guid(LEAF_GUID), n, "4xEDR"] for n in (1, 2)]
    assert not document["partial"]
    assert fabric(frames, "--route", "node1", "node2")["result"] == "arrives"


def test_each_trap_128_gets_the_port_that_was_unplugged(ibscope, captures):
    lines = (captures / "mad/linkflap.truth/events.tsv").read_text().split("capture begins")[1]
    done = [(verb, name, int(port)) for verb, name, port in re.findall(r'(Unlink|ReLink) "(\w+)"\[(\d+)\]', lines)]
    topology = captures / "mad/sweep.truth/001-ibnetdiscover.txt"
    document = ibscope.json("fabric", "--topology", topology, captures / "mad/linkflap.pcap")
    assert all(change["explained"] for change in document["changes"] if change["kind"] == "trap")
    assert len({change["trap_frame"] for change in changes_of(document)}) == 11
    seen = [change for change in changes_of(document) if "spine" not in change["a"]["name"]]
    assert len(seen) == len(done)
    for change, (verb, name, port) in zip(seen, done):
        assert change["kind"] == {"Unlink": "link_down", "ReLink": "link_up"}[verb]
        assert any(name in change[end]["name"] and change[end]["port"] == port for end in "ab")
    assert [node["name"] for node in document["nodes"] if node["cut_off"]] == ["gpu04 mlx5_0"]
    assert len(document["links"]) == 19


def test_a_trap_with_no_earlier_reading_gets_only_suspects(ibscope, captures):
    traps = [c for c in ibscope.json("fabric", captures / "mad/linkflap.pcap")["changes"] if c["kind"] == "trap"]
    assert [trap["explained"] for trap in traps] == [False] + [True] * 10
    assert traps[0]["message"].endswith("down afterwards: 3, 7, 8")


def test_a_handover_and_a_failover(ibscope, captures):
    document = ibscope.json("fabric", captures / "mad/handover.pcap")
    first, second = guid(0x98039b03009f4a11), guid(0x506b4b03004c2271)
    assert [(c["port_guid"], c["after"]) for c in document["changes"] if c["kind"] == "sm_state"] == [
        (second, "master"), (first, "standby"), (second, "not_active"), (first, "master")]
    assert {c["port_guid"] for c in document["changes"] if c["kind"] == "sm_silent"} == {second}


def test_each_kind_of_change(fabric):
    trap = mad.trap(128, mad.switch_details(LEAF_LID), LEAF_LID)
    before = star({}, {}, {})
    frames = before + [trap, LEAF.port(2, state=subnet.INIT), LEAF.port(2), LEAF.via(2, 1).port(1, lid=2),
                       LEAF.port(2, rate="2xHDR"), *LEAF.via(3, 1).node(host_guid(3), "renamed"),
                       *LEAF.via(4, 1).node(0x900, "other")]
    changes = changes_of(fabric(frames))
    assert [change["message"] for change in changes] == [
        "leaf port 2 to host2 port 1 went down and came back at 4xHDR",
        "leaf port 2 to host2 port 1 now runs at 2xHDR, no longer 4xHDR",
        "renamed changed its description",
        "leaf port 4 now leads to other port 1, no longer to host4 port 1"]
    assert [change["trap_frame"] for change in changes[:2]] == [len(before) + 1, None]


def test_a_second_sweep_of_the_same_fabric_changes_nothing(fabric):
    once = star({}, {"rate": "4xEDR"})
    same, other = ([pcap.at(10, sweep[0]), *sweep[1:]] for sweep in (once, star({}, {})))
    assert fabric(once + same)["changes"] == []
    assert fabric(once + other)["changes"]


@pytest.mark.parametrize("host, expected", [
    ({"rate": "1xHDR"}, [("warning", 4, "4xHDR")]),
    ({"rate": "1xHDR", "enables": "1xHDR"}, [("warning", 4, "4xHDR")]),
    ({"rate": "1xHDR", "supports": "1xHDR"}, []),
    ({"rate": "4xSDR"}, [("warning", 4, "4xHDR")]),
    ({"rate": "2xHDR"}, [("warning", 4, "4xHDR")]),
    ({"rate": "4xFDR", "supports": "4xEDR"}, [("warning", 4, "4xEDR")]),
    ({"rate": "4xEDR", "supports": "4xEDR"}, []),
    ({"rate": "4xEDR", "enables": "4xEDR"}, [("info", 4, "4xHDR")]),
    ({"supports": "12xNDR"}, []),
])
def test_degraded_links_and_near_misses(fabric, host, expected):
    assert degraded(fabric(star({}, {}, host))) == expected


def test_a_link_as_fast_as_most_of_its_neighbours_is_not_degraded(fabric):
    assert degraded(fabric(star(*[{"rate": "4xEDR"}] * 3))) == []


def test_a_link_that_recovers_is_not_degraded(fabric):
    assert degraded(fabric(star({}, {"rate": "1xSDR"}))) == [("warning", 3, "4xHDR")]
    assert degraded(fabric(star({}, {"rate": "1xSDR"}) + [LEAF.port(3)])) == []


def test_fail_on(ibscope, sweep):
    ibscope("fabric", "--fail-on", "warning", sweep, status=1)
    ibscope("fabric", "--fail-on", "error", sweep)
    ibscope("fabric", "--fail-on", "warning", "--host", "11", sweep)


def test_selection_narrows_what_is_shown(ibscope, captures, sweep):
    for host in ("23", "fe80::506b:4b03:4c:4491"):
        document = ibscope.json("fabric", "--host", host, sweep)
        assert [node["name"] for node in document["nodes"]] == ["oss02 HCA-1"]
        assert [link["a"]["port"] for link in document["links"]] == [3]
    document = ibscope.json("fabric", "--where", "node_info.device_id == 0x1003", sweep)
    assert [node["name"] for node in document["nodes"]] == ["mds01 mlx4_0", "nfs01 mlx4_0"]
    document = ibscope.json("fabric", "--host", "3", captures / "mad/linkflap.pcap")
    assert {change["a"]["port"] for change in changes_of(document)} == {2, 12}


def svg_of(dot):
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True)
    assert not drawn.stderr
    return ElementTree.fromstring(drawn.stdout)


def test_graphviz_draws_every_node_and_link(ibscope, sweep):
    kinds = [group.get("class") for group in svg_of(ibscope("fabric", "--dot", sweep).raw).iter()]
    assert (kinds.count("node"), kinds.count("edge")) == (16, 20)


def test_a_description_stays_text(ibscope, write_capture):
    frames = star({}, {"rate": "1xSDR"}) + LEAF.via(3, 1).node(host_guid(3), ODD_NAME) + [LEAF.forwards({3: 3})]
    capture = write_capture(frames, pcap.ERF)
    escaped = r'a"b\N &amp; <i>\x1b[2J\xff\x0a' + "\\"
    for options in ([], ["--route", "1", "3"]):
        text = ibscope("fabric", *options, capture).stdout
        assert escaped in text and "\x1b" not in text
    assert escaped in [node["name"] for node in ibscope.json("fabric", capture)["nodes"]]
    assert escaped in [element.text for element in svg_of(ibscope("fabric", "--dot", capture).raw).iter()]


def test_past_the_limit_on_ports_it_stops_and_keeps_the_map(ibscope, write_capture):
    first = bytearray(HERE.answer(mad.NODE_INFO, subnet.node_info(1, subnet.CA, 254, 1)))
    place = first.index(subnet.node_info(1, subnet.CA, 254, 1)) + 12
    frames = [first[:place] + struct.pack(">Q", number) + first[place + 8:] for number in range(1, 4200)]
    result = ibscope("fabric", write_capture(frames, pcap.ERF), status=3)
    assert "1,048,576 ports" in result.stderr and f"{2**20 // 254} adapters" in result.stdout


def test_a_node_without_a_name_shows_its_guid_once(ibscope, captures):
    before_its_name = (captures / "mad/sweep.pcap").read_bytes()[:40000]
    assert "Switch 0x0c42a10300a1b200" in ibscope("fabric", "-", stdin=before_its_name, status=3).lines
