"""Management traffic that the recordings lack, built from its definition; and the wording of the summaries."""
import struct

import pytest

from support import mad, paths, pcap

GET_TABLE_RESP, LINK_RECORD, PATH_RECORD = 0x92, 0x20, 0x35
DATA, ACK, ABORT = 1, 2, 4
ACTIVE, FIRST, LAST = 1, 2, 4
SA_HEADER = 20
EXTENDED_SPEEDS, MASK2, EXTENDED_SPEEDS2 = 1 << 14, 1 << 15, 1 << 11


@pytest.fixture
def decode(ibscope, write_capture):
    """One MAD's JSON and its line."""
    def run(datagram, **options):
        capture = write_capture([mad.frame(datagram)], pcap.ERF, **options)
        return ibscope.json_lines("dump", capture)[0], ibscope("dump", capture).stdout
    return run


def port_info(mask=0, mask2=0, speed=4, extended=0, extended2=0, state=4):
    return struct.pack(">20xI7xBBBxB20xB3xHBx", mask, 2, state, 0x52, speed << 4, extended2 << 5, mask2, extended << 4)


@pytest.mark.parametrize("fields, speed", [
    ({"mask": 8, "speed": 2}, "DDR"),
    ({"mask": 8, "extended": 2}, "QDR"),
    ({"mask": EXTENDED_SPEEDS, "extended": 8}, "NDR"),
    ({"mask": 0, "extended": 4}, "HDR"),
    ({"mask": EXTENDED_SPEEDS | MASK2, "mask2": EXTENDED_SPEEDS2, "extended": 8, "extended2": 1}, "XDR"),
    ({"mask": EXTENDED_SPEEDS, "mask2": EXTENDED_SPEEDS2, "extended": 8, "extended2": 1}, "NDR"),
], ids=["plain", "extended field not valid", "NDR", "switch port", "XDR", "second mask not valid"])
def test_the_real_speed_is_the_newest_valid_one(decode, fields, speed):
    packet, line = decode(mad.smp(mad.GET_RESP, mad.PORT_INFO, port_info(**fields), modifier=7))
    assert packet["port_info"]["speed_name"] == speed
    assert f"GetResp(PortInfo) port 7: Active LinkUp 4x {speed}" in line


def test_a_port_that_is_down_has_no_speed(decode):
    packet, line = decode(mad.smp(mad.GET_RESP, mad.PORT_INFO, port_info(state=1)))
    assert "speed" not in packet["port_info"] and "QDR" not in line
    packet, line = decode(mad.smp(mad.GET_RESP, mad.PORT_INFO, port_info()))
    assert "speed" in packet["port_info"] and "QDR" in line


def test_a_get_shows_only_what_it_selects(decode):
    assert "port_info" not in decode(mad.smp(mad.GET, mad.PORT_INFO, port_info()))[0]
    packet, _ = decode(mad.perf(mad.GET, 0x12, b"\0\x03\0\0" + b"\xff" * 40))
    assert packet["port_counters"] == {"port_select": 3, "counter_select": 0}


def test_a_directed_response_has_its_route_and_a_status_without_the_direction(decode):
    packet, line = decode(mad.directed_smp(mad.GET_RESP, mad.NODE_INFO, path=(1, 9), return_path=(4, 2), status=0x1C))
    assert (packet["mad"]["status"], packet["smp"]["direction"]) == (0x1C, 1)
    assert (packet["smp"]["initial_path"], packet["smp"]["return_path"]) == ([0, 1, 9], [0, 4, 2])
    assert "route 0,1,9: error 0x001c (invalid value in attribute or modifier)" in line


def test_a_hop_count_past_the_path_is_clamped(decode):
    datagram = bytearray(mad.directed_smp(mad.GET, mad.NODE_INFO))
    datagram[7] = 255
    assert len(decode(bytes(datagram))[0]["smp"]["return_path"]) == 64


@pytest.mark.parametrize("modifier, name", enumerate(["HANDOVER", "ACKNOWLEDGE", "DISABLE", "STANDBY", "DISCOVER"], 1))
def test_sm_control_packets(decode, modifier, name):
    packet, line = decode(mad.smp(mad.SET, mad.SM_INFO, modifier=modifier))
    assert packet["sm_info"]["control_name"] == name and f"Set(SMInfo) {name}" in line


@pytest.mark.parametrize("attribute_id, name, modifier, field, first, count", [
    (0x19, "linear_forwarding_table", 3, "lid", 192, 64),
    (0x1A, "random_forwarding_table", 2, "index", 32, 16),
    (0x1B, "multicast_forwarding_table", 2 << 28 | 5, "lid", 0xC000 + 160, 32),
    (0x16, "p_key_table", 9 << 16 | 1, "index", 32, 32),
    (0x18, "vl_arbitration_table", 4 << 16 | 9, "index", 32, 32),
])
def test_table_entries_count_from_their_block(decode, attribute_id, name, modifier, field, first, count):
    packet, _ = decode(mad.smp(mad.SET, attribute_id, modifier=modifier))
    assert [entry[field] for entry in packet[name]["entries"]] == list(range(first, first + count))


def link_table(records, header):
    return mad.sa(GET_TABLE_RESP, LINK_RECORD, b"".join(records), header, attribute_offset=1)


LINK = struct.pack(">HBBHxx", 5, 3, 1, 23)


@pytest.mark.parametrize("records, length, count", [
    ([LINK, bytes(8)], SA_HEADER + 16, 2),
    ([LINK, LINK, LINK], SA_HEADER + 8, 1),
    ([LINK], SA_HEADER, 0),
    ([LINK, bytes(8), LINK], 0, 3),
    ([LINK] * 25, 0xFFFFFFFF, 25),
], ids=["a record of zeros", "stale bytes", "empty", "no length", "length past the MAD"])
def test_the_payload_length_decides_the_record_count(decode, records, length, count):
    packet, line = decode(link_table(records, mad.rmpp(DATA, ACTIVE | FIRST | LAST, 1, length)))
    assert len(packet["records"]) == count and f": {count} record" in line


@pytest.mark.parametrize("header, words, has_data", [
    (mad.rmpp(DATA, ACTIVE, 2), "RMPP segment 2", True),
    (mad.rmpp(ACK, ACTIVE, 3, 67), "RMPP ACK of segment 3, window to 67", False),
    (mad.rmpp(ABORT, ACTIVE, status=126), "RMPP ABORT, too many retries", False),
], ids=["DATA", "ACK", "ABORT"])
def test_other_rmpp_packets_hold_no_records(decode, header, words, has_data):
    packet, line = decode(link_table([LINK], header))
    assert "records" not in packet and ("mad_data" in packet) == has_data and words in line


def test_a_component_mask_is_named(decode):
    packet, line = decode(mad.sa(mad.GET, PATH_RECORD, struct.pack(">40xHH", 22, 15), component_mask=0x30))
    assert packet["sa"]["component_mask_flags"] == ["dlid", "slid"]
    assert "Get(PathRecord): dlid 22 slid 15" in line


def test_trap_numbers_belong_to_their_class(decode):
    notice = mad.notice(259, struct.pack(">HBxHIIQ", 12, mad.SET, 0x20, 0, 1, 0x5EC2E7))
    packet, line = decode(mad.mad(0x05, mad.TRAP, mad.NOTICE, bytes(40) + notice))
    assert packet["notice"]["details"]["b_key"] == "0x00000000005ec2e7"
    assert "trap 259 (bad B_Key)" in line and "Set WriteVPD sent by lid 12" in line and "5ec2e7" not in line


def test_a_vendors_notice_has_no_trap_number(decode):
    packet, line = decode(mad.smp(mad.TRAP, mad.NOTICE, mad.notice(128, b"\xab", producer=0x2C9, generic=False)))
    notice = packet["notice"]
    assert (notice["vendor_id"], notice["device_id"]) == (0x2C9, 128) and "trap_number" not in notice
    assert notice["details"]["bytes"].startswith("ab00") and "link state" not in line


def test_vendor_data_is_kept_as_bytes(decode):
    packet, line = decode(mad.mad(0x32, mad.GET, 0x77, bytes(13) + b"\x00\x14\x05ping"))
    assert packet["vendor"]["oui"] == 0x1405
    assert bytes.fromhex(packet["mad_data"]["bytes"]) == b"ping".ljust(216, b"\0")
    assert "Vendor0x32 Get(attribute 0x0077) oui 0x001405" in line


def test_a_node_description_cannot_steer_the_terminal(decode):
    _, line = decode(mad.smp(mad.GET_RESP, mad.NODE_DESCRIPTION, b"a\x1b[2J\nb\xff"))
    assert r'"a\x1b[2J\x0ab\xff"' in line


def test_a_reject_tells_its_reason(decode):
    packet, line = decode(mad.mad(mad.CM, mad.SEND, 0x12, struct.pack(">IIBBH", 0, 7, 0, 0, 8)))
    assert packet["cm_rej"]["reason_name"] == "invalid service ID"
    assert "CM REJ: reason 8 (invalid service ID)" in line


def test_a_cm_message_survives_the_loss_of_its_private_data(decode):
    reply = struct.pack(">12xI4xI", 0x11 << 8, 500 << 8)
    packet, line = decode(mad.mad(mad.CM, mad.SEND, 0x13, reply), snap_length=128)
    assert packet["cm_rep"]["local_qpn"] == 0x11 and "private_data" not in packet["cm_rep"]
    assert "CM REP: qp 0x11 psn 500" in line
    assert "private_data" in decode(mad.mad(mad.CM, mad.SEND, 0x13, reply))[0]["cm_rep"]


@pytest.mark.parametrize("recording, words", [
    ("badkeys", "trap 259 (bad P_Key at a switch port) from Switch lid 4: key 0x0a21 sl 13 lid 14 qp 0x654321 > lid 23 "
                "qp 0xfedcba at switch lid 4 port 5"),
    ("badkeys", "Get LinearForwardingTable by directed route, return path 0,6,1,9"),
    ("linkflap", "trap 129 (link integrity threshold reached) from Switch lid 5: lid 5 port 3"),
    ("linkflap", "Set(InformInfo): subscribe to trap 128"),
    ("queries", "symbol_error_counter 65535 (stuck at its maximum) port_rcv_errors 3"),
    ("queries", "port_rcv_data 2736 (10944 bytes)"),
    ("queries", "GetTableResp(LinkRecord): 4 records"),
    ("queries", "GetResp(PathRecord): error 0x0300 (no records)"),
    ("queries", "vl0=32 vl1=64 vl2=8 vl3=128"),
])
def test_a_line_tells_what_the_tools_saw(ibscope, recording, words):
    assert words in ibscope("dump", paths.CAPTURES / f"mad/{recording}.pcap").stdout
