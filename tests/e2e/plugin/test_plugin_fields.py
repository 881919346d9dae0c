"""Every field in Wireshark's tree has the value, the name and the bytes that it should."""
import json
import struct
from collections import defaultdict
from xml.etree import ElementTree

import pytest

from support import link, mad, nvidia, paths, pcap, transport

# tshark's `-T ek` writes ibscope.bth.psn as ibscope_ibscope_bth_psn.
PREFIX = "ibscope_ibscope_"
# The plugin's own, which `dump --json` does not have.
OWN = ("payload", "records", "source", "destination", "address", "connection", "finding_", "trap_", "change_")
# Wireshark reads the time in the ERF header, which in the samples is this close to that of the pcap record.
CLOCKS_DIFFER_NS = 10_000


def add_json(values, name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            add_json(values, f"{name}_{key}", inner)
    elif isinstance(value, list) and name.endswith("_path"):
        values[name].append(",".join(map(str, value)))
    elif isinstance(value, list):
        for inner in value:
            add_json(values, name, inner)
    elif value is not None:
        values[name].append(value)


def add_tree(values, layer):
    for key, value in layer.items():
        several = value if isinstance(value, list) else [value]
        if key == "_ws_expert":
            for item in several:
                add_tree(values, item)
        elif key.startswith(PREFIX):
            values[key[len(PREFIX):]] = several


def is_same(name, shown, value):
    if value is True or shown is None:
        return value is True and shown is None
    if isinstance(value, str):
        # Wireshark 4.6 writes every number in decimal here.
        return value in (shown, shown.replace(":", ""), shown.isdecimal() and f"{int(shown):#018x}")
    number = int(shown, 0) if isinstance(shown, str) else shown
    return number == value or name.endswith("_ns") and abs(number - value) < CLOCKS_DIFFER_NS


def is_extra(name, shown, wanted):
    """As against a header, a bit of a flag word, or the short name of a field inside another."""
    if name.startswith("analysis_") or name == "node":
        return name != "node"
    return not (shown[0] in (None, True, False) or name.startswith(OWN) or any(key.endswith(name) for key in wanted))


def name_of_records(shown, packet):
    """That of the one header, beside the packet's others, which has the records' numbers."""
    keys = [key for record in packet["records"][:1] for key, value in record.items() if isinstance(value, int)]
    return next(name for name in shown if name not in packet and all(f"{name}_{key}" in shown for key in keys))


def assert_same_fields(layer, packet):
    shown, wanted = {}, defaultdict(list)
    add_tree(shown, layer)
    for key, value in packet.items():
        if key not in ("frame", "time"):
            add_json(wanted, name_of_records(shown, packet) if key == "records" else key, value)
    for name, values in wanted.items():
        pairs = zip(shown[name], values, strict=True)
        assert all(is_same(name, *pair) for pair in pairs), (packet["frame"], name, shown[name], values)
    assert [name for name in shown.keys() - wanted.keys() if is_extra(name, shown[name], wanted)] == [], packet["frame"]


def assert_agrees(wireshark, ibscope, capture):
    lines = wireshark.tshark(capture, "-2", "-T", "ek", "-J", "ibscope").stdout.splitlines()[1::2]
    packets = {packet["frame"]: packet for packet in ibscope.json_lines("dump", capture)}
    assert packets and max(packets) <= len(lines)
    for number, line in enumerate(lines, 1):
        layer = json.loads(line)["layers"].get("ibscope")
        assert bool(layer) == (number in packets), number
        if layer:
            forward_links = "_acknowledged_in", "_response_in"
            assert_same_fields({name: value for name, value in layer.items() if not name.endswith(forward_links)},
                               packets[number])


def trees(wireshark, capture):
    """Our part of each frame's tree, with labels and positions."""
    document = ElementTree.fromstring(wireshark.tshark(capture, "-T", "pdml", "-J", "ibscope").stdout)
    return [packet.find("proto[@name='ibscope']") for packet in document]


@pytest.mark.parametrize("capture", paths.samples("mad"), ids=lambda path: path.stem)
def test_every_field_of_management_traffic_agrees_with_the_command_line(wireshark, ibscope, capture):
    assert_agrees(wireshark, ibscope, capture)


def test_every_field_of_roce_agrees_with_the_command_line(wireshark, ibscope, joined):
    assert_agrees(wireshark, ibscope, joined(*paths.samples("roce")))


def test_attributes_that_no_sample_has_agree_too(wireshark, ibscope, write_capture):
    filling = bytes(range(65, 91)) * 8
    frames = [mad.frame(build(mad.GET_RESP, attribute, filling[:size], transaction_id=attribute))
              for build, size in ((mad.smp, 64), (mad.sa, 200), (mad.perf, 192)) for attribute in range(1, 0x50)]
    frames += [mad.frame(mad.mad(mad.CM, mad.SEND, attribute, filling)) for attribute in range(0x10, 0x1B)]
    frames += [mad.trap(number, filling[:54]) for number in (64, 68, 128, 129, 144, 145, 256, 257, 259, 999)]
    assert_agrees(wireshark, ibscope, write_capture(frames, pcap.ERF))


def test_nvidias_mads_and_dc_agree_too(wireshark, ibscope, write_capture):
    dc = [link.erf(link.infiniband(transport.dc(operation, 0x11, operation, bytes(range(32)))))
          for operation in range(transport.DC_CONTROL + 1)]
    assert_agrees(wireshark, ibscope, write_capture(nvidia.samples() + dc, pcap.ERF))


def erf_of(kind, payload, pad=b"", extension=b""):
    kind |= 0x80 if extension else 0
    body = extension + pad + payload
    return bytes(8) + struct.pack(">BBHHH", kind, 4, 16 + len(body), 0, len(payload)) + body


WRITE = transport.write(0x11, 5, 40)[0]
ENCAPSULATIONS = {
    "roce-v1": (pcap.ETHERNET, link.roce_v1(WRITE)),
    "raw-ip": (pcap.RAW_IP, link.roce_v2_ip(WRITE)),
    "cooked": (pcap.LINUX_SLL, struct.pack(">HHH8xH", 0, 1, 6, link.ETHERTYPE_IPV4) + link.roce_v2_ip(WRITE)),
    "erf-with-grh": (pcap.ERF, link.erf(link.infiniband(WRITE, gids=(link.GID_A, link.GID_B)))),
    "erf-extended": (pcap.ERF, erf_of(21, link.infiniband(WRITE), extension=b"\x11" + bytes(7))),
    "erf-ethernet": (pcap.ERF, erf_of(2, link.roce_v2(WRITE), pad=bytes(2))),
    "erf-ipv4": (pcap.ERF, erf_of(22, link.roce_v2_ip(WRITE))),
    "erf-mislabelled": (pcap.ERF, link.erf(link.roce_v2(WRITE))),
}


def test_a_field_highlights_its_own_bytes_in_any_encapsulation(wireshark, write_capture, joined):
    capture = joined(*(write_capture([frame], link_type) for link_type, frame in ENCAPSULATIONS.values()))
    for name, tree in zip(ENCAPSULATIONS, trees(wireshark, capture), strict=True):
        bth, psn, length = (tree.find(f".//field[@name='ibscope.{field}']")
                            for field in ("bth", "bth.psn", "reth.dma_length"))
        assert (psn.get("value"), length.get("value")) == ("000005", "00000028"), name
        assert int(psn.get("pos")) - int(bth.get("pos")) == 9, name


def test_labels_draw_bits_and_name_values(wireshark, write_capture):
    port_info = bytes(20) + struct.pack(">I", 0x2)
    frames = [link.erf(link.infiniband(transport.packet(transport.SEND_ONLY, 7, 1, payload=5, solicited=True))),
              mad.frame(mad.smp(mad.GET_RESP, mad.PORT_INFO, port_info)), mad.frame(mad.perf(mad.GET, 0x15))]
    shown = trees(wireshark, write_capture(frames, pcap.ERF))

    def label(frame, name):
        return shown[frame - 1].find(f".//field[@name='ibscope.{name}']").get("showname")

    assert label(1, "bth.pad_count").startswith("..11 .... = ")
    assert label(2, "port_info.capability_mask.is_sm") == ".... .... .... .... .... .... .... ..1. = IsSM: Set"
    # One number, whose name depends on the class.
    assert label(2, "mad.attribute_id") == "Attribute: PortInfo (21, 0x15)"
    assert label(3, "mad.attribute_id") == "Attribute: PortRcvErrorDetails (21, 0x15)"


def test_filters(wireshark, write_capture):
    capture = write_capture([mad.trap(128, mad.switch_details(7)), mad.trap(129, mad.port_details(7, 1)),
                             mad.frame(mad.sa(mad.GET_RESP, 0x11, bytes(4) + bytes([1, 1, 2, 36]))),
                             mad.trap(64, mad.gid_details(link.GID_B))], pcap.ERF)
    expected = {
        "ibscope.notice.details.lid == 7": [1, 2],  # one name, from two layouts
        'ibscope.mad.attribute_id_name == "NodeRecord"': [3],
        "ibscope.node_info.num_ports == 36": [3],
        "ibscope.node_record.node_info.num_ports == 36": [3],
        f"ibscope.notice.details.gid == {link.GID_B}": [4],
        'ibscope.mad.method == "Trap" && ibscope.notice': [1, 2, 4],
        'ibscope.source == "lid:1"': [3],
    }
    assert wireshark.matching_each(capture, expected) == list(expected.values())


def test_every_field_of_the_command_line_is_registered(wireshark, ibscope):
    registered = {line.split("\t")[2] for line in wireshark.run("tshark", "-G", "fields").stdout.splitlines()}
    listed = {f"ibscope.{field['name']}" for field in ibscope.json_lines("fields")}
    assert len(listed) > 1000 and listed - registered == set()


def test_text_from_the_wire_stays_text(wireshark, write_capture):
    capture = write_capture([mad.frame(mad.smp(mad.GET_RESP, mad.NODE_DESCRIPTION, b"%n%s\x1b[2J\xff\n"))], pcap.ERF)
    for options in ([], ["-O", "ibscope"]):
        output = wireshark.tshark(capture, *options).stdout
        assert "%n%s" in output and "x1b[2J" in output and "\x1b" not in output


def link_record_table(segments):
    """An RMPP transfer with 25 LinkRecords in each segment, from LIDs 1, 2 and so on."""
    for number in range(1, segments + 1):
        first, last = number == 1, number == segments
        header = mad.rmpp(flags=1 | first << 1 | last << 2, segment=number, length=220 * (segments if first else last))
        records = b"".join(struct.pack(">HBBH2x", number * 25 - 24 + i, 1, 2, 9) for i in range(25))
        yield mad.frame(mad.sa(mad.GET_TABLE | mad.RESPONSE, 0x20, records, header, attribute_offset=1))


def test_the_last_segment_shows_the_whole_table_over_the_reassembled_bytes(wireshark, write_capture):
    lids = trees(wireshark, write_capture(link_record_table(3), pcap.ERF))[-1].findall(
        ".//field[@name='ibscope.link_record.from_lid']")
    assert [(int(lid.get("show")), int(lid.get("value"), 16)) for lid in lids] == [(n, n) for n in range(1, 76)]


def test_a_table_past_the_limit_on_tree_items_says_so(wireshark, write_capture):
    capture = write_capture(link_record_table(40), pcap.ERF)
    total, left_out, lids = wireshark.fields(capture, "ibscope.records", "ibscope.records_left_out",
                                             "ibscope.link_record.from_lid",
                                             options=["-o", "gui.max_tree_items:2000"])[-1]
    assert total == "1000" and int(left_out) + len(lids.split(",")) == 1000


def test_the_protocol_as_a_field_is_the_command_lines_summary(wireshark, ibscope, write_capture):
    capture = write_capture([link.roce_v2(WRITE)])
    (shown,), = wireshark.fields(capture, "ibscope")
    name, _, summary = shown.partition(": ")
    assert name == "ibscope" and summary and ibscope("dump", capture).lines[0].endswith(summary)


def test_payload_length_is_the_command_lines(wireshark, ibscope, captures):
    capture = captures / "roce/loss.pcap"
    shown = [length for length, in wireshark.fields(capture, "ibscope.payload_length") if length]
    assert shown == ibscope("dump", "-e", "payload_length", capture).lines and any(map(int, shown))
