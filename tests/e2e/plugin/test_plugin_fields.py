"""Every field in Wireshark's tree has the value, the name and the bytes that it should."""
import ipaddress
import struct
import subprocess
from collections import defaultdict
from xml.etree import ElementTree

import pytest

from support import link, mad, paths, pcap, transport

PREFIX = "ibscope."
# The plugin's own, which `dump --json` does not have.
OWN = {"payload", "records"}


def add_json(values, name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            add_json(values, f"{name}.{key}", inner)
    elif isinstance(value, list) and name.endswith("_path"):
        values[name].append(",".join(map(str, value)))
    elif isinstance(value, list):
        for inner in value:
            add_json(values, name, inner)
    elif value is not None:
        values[name].append(value)


def json_values(packet, record_name):
    values = defaultdict(list)
    for key, value in packet.items():
        if key not in ("frame", "time"):
            add_json(values, record_name if key == "records" else key, value)
    return values


def as_json(field, like):
    """Wireshark's text of a value, in the type that JSON gives it."""
    shown = field.get("show")
    if isinstance(like, bool):
        return True
    if isinstance(like, int):
        return int(shown, 0)
    return shown if shown == like else shown.replace(":", "")


def is_value(field, name):
    """As against a header, a bit of a flag word, an alias or the trimmings of an expert item."""
    is_bit = field.get("showname", "").endswith((": Set", ": Not set"))
    is_header = len(field) and not field.get("value")
    return not (field.get("hide") or is_bit or is_header or name in OWN or name.startswith(("trap.", "finding.")))


def tree_values(tree, wanted):
    values = defaultdict(list)
    for field in tree.iter("field"):
        name = field.get("name").removeprefix(PREFIX)
        if name in wanted:
            values[name].append(as_json(field, wanted[name][0]))
        elif field.get("name").startswith(PREFIX) and is_value(field, name) and field.get("show"):
            values[name].append(field.get("show"))
    return values


def trees(wireshark, capture):
    """Our part of each frame's tree, by frame number."""
    document = ElementTree.fromstring(wireshark.tshark(capture, "-T", "pdml", "-J", "ibscope").stdout)
    found = ((number, packet.find("proto[@name='ibscope']")) for number, packet in enumerate(document, 1))
    return {number: tree for number, tree in found if tree is not None}


def assert_agrees(wireshark, ibscope, capture):
    shown = trees(wireshark, capture)
    packets = ibscope.json_lines("dump", capture)
    assert packets and list(shown) == [packet["frame"] for packet in packets]
    for packet in packets:
        tree = shown[packet["frame"]]
        record = tree.find("field[@name='ibscope.records']/field")
        wanted = json_values(packet, record is not None and record.get("name").removeprefix(PREFIX))
        assert tree_values(tree, wanted) == wanted, f"frame {packet['frame']}"


@pytest.mark.parametrize("capture", paths.samples(), ids=lambda path: path.stem)
def test_every_field_agrees_with_the_command_line(wireshark, ibscope, capture):
    assert_agrees(wireshark, ibscope, capture)


def test_attributes_that_no_sample_has_agree_too(wireshark, ibscope, write_capture):
    filling = bytes(range(65, 91)) * 8
    frames = [mad.frame(build(mad.GET_RESP, attribute, filling[:size], transaction_id=attribute))
              for build, size in ((mad.smp, 64), (mad.sa, 200), (mad.perf, 192)) for attribute in range(1, 0x50)]
    frames += [mad.frame(mad.mad(mad.CM, mad.SEND, attribute, filling)) for attribute in range(0x10, 0x1B)]
    frames += [mad.trap(number, filling[:54]) for number in (64, 68, 128, 129, 144, 145, 256, 257, 259, 999)]
    assert_agrees(wireshark, ibscope, write_capture(frames, pcap.ERF))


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


@pytest.mark.parametrize("name", ENCAPSULATIONS)
def test_a_field_highlights_its_own_bytes_in_any_encapsulation(wireshark, write_capture, name):
    link_type, frame = ENCAPSULATIONS[name]
    tree = trees(wireshark, write_capture([frame], link_type))[1]
    bth, psn, length = (tree.find(f".//field[@name='ibscope.{field}']")
                        for field in ("bth", "bth.psn", "reth.dma_length"))
    assert (psn.get("value"), length.get("value")) == ("000005", "00000028")
    assert int(psn.get("pos")) - int(bth.get("pos")) == 9


def test_pcapng_with_several_link_types_agrees(wireshark, ibscope, captures, tmp_path):
    merged = tmp_path / "merged.pcapng"
    parts = [captures / name for name in ("mad/badkeys.pcap", "roce/atomic.pcap", "roce/sll2.pcap")]
    subprocess.run(["mergecap", "-a", "-w", merged, *parts], check=True)
    assert_agrees(wireshark, ibscope, merged)


def test_labels_draw_bits_and_name_values(wireshark, write_capture):
    port_info = bytes(20) + struct.pack(">I", 0x2)
    frames = [link.erf(link.infiniband(transport.packet(transport.SEND_ONLY, 7, 1, payload=5, solicited=True))),
              mad.frame(mad.smp(mad.GET_RESP, mad.PORT_INFO, port_info)), mad.frame(mad.perf(mad.GET, 0x15))]
    shown = trees(wireshark, write_capture(frames, pcap.ERF))

    def label(frame, name):
        return shown[frame].find(f".//field[@name='ibscope.{name}']").get("showname")

    assert label(1, "bth.pad_count").startswith("..11 .... = ")
    assert label(2, "port_info.capability_mask.is_sm") == ".... .... .... .... .... .... .... ..1. = IsSM: Set"
    # One number, whose name depends on the class.
    assert label(2, "mad.attribute_id") == "Attribute: PortInfo (21, 0x15)"
    assert label(3, "mad.attribute_id") == "Attribute: PortRcvErrorDetails (21, 0x15)"


@pytest.mark.parametrize("display_filter, frames", [
    ("ibscope.notice.details.lid == 7", [1, 2]),  # one name, from two layouts
    ('ibscope.mad.attribute_id_name == "NodeRecord"', [3]),
    ("ibscope.node_info.num_ports == 36 && ibscope.node_record.node_info.num_ports == 36", [3]),
    (f"ibscope.notice.details.gid == {link.GID_B}", [4]),
    ('ibscope.mad.method == "Trap" && ibscope.notice', [1, 2, 4]),
])
def test_filters(wireshark, write_capture, display_filter, frames):
    capture = write_capture([mad.trap(128, mad.switch_details(7)), mad.trap(129, mad.port_details(7, 1)),
                             mad.frame(mad.sa(mad.GET_RESP, 0x11, bytes(4) + bytes([1, 1, 2, 36]))),
                             mad.trap(64, mad.gid_details(ipaddress.ip_address(link.GID_B)))], pcap.ERF)
    assert wireshark.matching(capture, display_filter) == frames


def test_text_from_the_wire_stays_text(wireshark, write_capture):
    capture = write_capture([mad.frame(mad.smp(mad.GET_RESP, mad.NODE_DESCRIPTION, b"%n%s\x1b[2J\xff\n"))], pcap.ERF)
    for options in ([], ["-O", "ibscope"]):
        output = wireshark.tshark(capture, *options).stdout
        assert "%n%s" in output and "x1b[2J" in output and "\x1b" not in output


def test_a_table_past_the_limit_on_tree_items_says_so(wireshark, captures):
    capture, limit = captures / "mad/queries.pcap", ("-o", "gui.max_tree_items:1000")
    cut = wireshark.tshark(capture, *limit, "-O", "ibscope", "-Y", "ibscope.records_left_out").stdout
    assert "Records past Wireshark's limit" in cut and "Dissector bug" not in cut
