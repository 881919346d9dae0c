"""Mirrors, tunnels and sFlow in Wireshark."""
import struct

import pytest

from support import link, switches, transport

NAMES = ["bth.psn", "sample.rate", "sample.input_port", "sample.drop_reason", "sflow.sequence", "erspan.session",
         "gre.sequence", "geneve.vni", "arista.seconds", "srh.segments_left", "pfc_counters.requests"]


@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
def test_each_sample_and_each_header_has_its_fields(wireshark, ibscope, write_capture, passes):
    frames = switches.tunnel_examples() + [switches.udp(6343, datagram) for datagram in switches.sflow_examples()]
    capture = write_capture(frames)
    wanted = [[[] for _ in NAMES] for _ in frames]
    for packet in ibscope.json_lines("dump", "--all", capture):
        for values, (header, field) in zip(wanted[packet["frame"] - 1], (name.split(".") for name in NAMES)):
            if field in packet.get(header, {}) and packet.get("content") != "unread_tunnel":
                values.append(str(packet[header][field]))
    assert all(any(column) for column in zip(*wanted))
    assert wireshark.fields(capture, *(f"ibscope.{name}" for name in NAMES), options=passes) == [
        tuple(map(",".join, row)) for row in wanted]
    last = len(frames)
    assert wireshark.matching(capture, "ibscope.finding.switch_drop", *passes) == [last - 1, last]
    assert wireshark.matching(capture, "ibscope.analysis.rnr_nak", *passes) == [last]


def test_roce_on_another_port(wireshark, write_capture):
    frame = link.roce_v2(transport.write(0x11, 7, 10)[0])
    capture = write_capture([frame[:36] + struct.pack(">H", 5000) + frame[38:]])
    assert wireshark.matching(capture, "ibscope.bth.psn == 7") == []
    assert wireshark.matching(capture, "ibscope.bth.psn == 7", "-o", "ibscope.roce_port:5000") == [1]
