"""The plugin takes nothing from Wireshark's own dissectors, and shows the packets on which they fail."""
import struct
import subprocess

import pytest

from support import link, mad, pcap, transport

COLUMNS = ("_ws.col.Protocol", "_ws.col.Info")


def without_plugin(wireshark, capture, *names):
    return wireshark.fields(capture, *names, options=["--disable-protocol", "ibscope"])


def send(payload, psn=0):
    return link.erf(link.infiniband(transport.packet(transport.SEND_ONLY, 0x22, psn, payload=payload)))


def connected(port):
    """The CM's REQ, REP and RTU between QP 0x11 of LID 1 and QP 0x22 of LID 2, for an IP service."""
    request = struct.pack(">I4xQ16xI16xHH", 1, 0x1060000 | port, 0x11 << 8, 1, 2)
    reply = struct.pack(">II4xI", 2, 1, 0x22 << 8)
    return [mad.frame(mad.mad(mad.CM, mad.SEND, attribute, data), *lids)
            for attribute, data, lids in ((0x10, request, (1, 2)), (0x13, reply, (2, 1)),
                                          (0x14, struct.pack(">II", 1, 2), (1, 2)))]


def ipoib():
    udp = link.udp_header(40000, 40001, 4) + b"ping"
    payload = struct.pack(">HH", link.ETHERTYPE_IPV4, 0) + link.ip_header("10.0.0.1", "10.0.0.2", 17, len(udp)) + udp
    datagram = transport.packet(transport.UD | transport.SEND_ONLY, 0x22, 1, transport.deth(0x11), payload)
    return link.erf(link.infiniband(datagram))


SMB_NEGOTIATE = struct.pack("<HHHHIII", 0x100, 0x100, 0, 255, 1364, 8192, 1 << 20)
NFS_GETATTR = struct.pack(">4I12x", 9, 1, 32, 0) + struct.pack(">6I16xI8x", 9, 0, 2, 100003, 3, 1, 8)
CARRIED = {
    "udp": [ipoib()],
    "smb_direct": [send(SMB_NEGOTIATE)],
    "nfs": [send(NFS_GETATTR)],
    "nvme-rdma": [*connected(4420), send(b"\x7f\x40\x01\x00\x04".ljust(64, b"\0"))],
    "iser": [*connected(3260), send(b"\x10".ljust(28, b"\0") + b"\x40\x80".ljust(48, b"\0"))],
}


@pytest.mark.parametrize("protocol", CARRIED)
def test_a_protocol_above_rdma_keeps_its_tree_and_its_columns(wireshark, write_capture, protocol):
    capture = write_capture(CARRIED[protocol], pcap.ERF)
    last = wireshark.fields(capture, "frame.protocols", *COLUMNS, "ibscope.bth.dest_qp")[-1]
    assert protocol in last[0].split(":") and last[3] == "0x000022"
    assert last[:3] == without_plugin(wireshark, capture, "frame.protocols", *COLUMNS)[-1]


def test_a_protocol_above_rdma_gets_the_marks_in_front_of_its_summary(wireshark, write_capture):
    capture = write_capture([send(SMB_NEGOTIATE, 1), send(SMB_NEGOTIATE, 5)], pcap.ERF)
    first, second = wireshark.fields(capture, "_ws.col.Info")
    assert second[0] == "[PSNs before this one are missing] " + first[0]


def test_the_built_in_tree_is_untouched(wireshark, joined):
    capture = joined("mad/badkeys", "roce/rping", "roce/snaplen96")
    options = ["-T", "json", "-J", "frame eth ip udp tcp arp infiniband data"]
    ours = wireshark.tshark(capture, *options).stdout
    theirs = subprocess.check_output(["tshark", "-n", "-r", capture, *options], stderr=subprocess.DEVNULL, text=True)

    def built_in(output):
        return [line.rstrip(",") for line in output.splitlines() if '": "' in line and "ibscope" not in line]

    assert "infiniband.bth.psn" in theirs and built_in(ours) == built_in(theirs)


def test_the_info_column_tells_the_truth_where_the_built_in_dissector_fails(wireshark, write_capture):
    trap = mad.trap(259, mad.switch_p_key_details(4, 5, 0x8001, valid=0xFFFF))
    capture = write_capture([trap], pcap.ERF)
    (info, key), = wireshark.fields(capture, "_ws.col.Info", "ibscope.notice.details.key")
    assert "259" in info and "Malformed" not in info and "bug" not in info and int(key, 0) == 0x8001

    write = link.roce_v2(transport.write(0x11, 5, 1000)[0])
    from_tftp = link.roce_v2(transport.write(0x12, 6, 8)[0], source_port=69)
    capture = write_capture([pcap.at(0, write).cut(60), link.roce_v2(transport.cnp(0x11)), from_tftp])
    cut, cnp, tftp = wireshark.fields(capture, *COLUMNS)
    assert without_plugin(wireshark, capture, "_ws.col.Protocol")[2] == ("TFTP",)
    assert cut[0] == cnp[0] == tftp[0] == "RoCEv2"
    assert "write" in cut[1].lower() and "truncated" in cut[1] and "CNP" in cnp[1] and "write" in tftp[1].lower()


def test_an_ethernet_frame_labelled_as_infiniband_gets_its_own_addresses(wireshark, write_capture):
    capture = write_capture([link.erf(link.roce_v2(transport.ack(0x11, 1)))], pcap.ERF)
    assert wireshark.fields(capture, "_ws.col.Source", "_ws.col.Destination", "_ws.col.Protocol") == [
        (link.HOST_A, link.HOST_B, "RoCEv2")]


def test_the_info_column_is_the_command_lines_summary(wireshark, ibscope, captures):
    capture = captures / "mad/badkeys.pcap"
    rows = wireshark.fields(capture, "_ws.col.Info")
    listed = wireshark.tshark(capture, "-o", 'gui.column.format:"Info","%i"').stdout.splitlines()
    for (info,), column, line in zip(rows, listed, ibscope("dump", capture).lines, strict=True):
        assert info and line.endswith(info) and column == info


def test_the_info_column_preference(wireshark, write_capture):
    capture = write_capture([send(b"short"), send(SMB_NEGOTIATE, 1)], pcap.ERF)
    theirs = without_plugin(wireshark, capture, *COLUMNS)
    never, auto, always = (wireshark.fields(capture, *COLUMNS, options=["-o", f"ibscope.info_column:{choice}"])
                           for choice in ("never", "auto", "always"))
    assert never == theirs
    assert auto == [always[0], theirs[1]] and always[0] != theirs[0] and always[1][0] == "InfiniBand"


def test_other_traffic_is_left_alone(wireshark, write_capture):
    udp = link.udp_header(40000, 40001, 4) + b"ping"
    frame = link.ethernet(link.ETHERTYPE_IPV4, link.ip_header(link.HOST_A, link.HOST_B, 17, len(udp)) + udp)
    assert "ibscope" not in wireshark.tshark(write_capture([frame, b""]), "-2", "-V").stdout
    assert "ibscope" in wireshark.tshark(write_capture([link.roce_v2(transport.ack(17, 0))]), "-2", "-V").stdout
