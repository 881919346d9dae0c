"""The MAD fields that libibmad and OpenSM do not define, against tshark on seeded random bytes."""
import ipaddress
import random
import re
import struct

import pytest

from support import mad, paths, pcap, tshark

ROUNDS = 16
IP_SERVICE = b"\0\0\0\0\x01"


def pairs(ours, theirs, text):
    """From "our_name=their_name ...", full names by full names."""
    return {f"{ours}.{mine}": f"infiniband.{theirs}{other}" for mine, other in re.findall(r"(\w+)=(\S*)", text)}


def path(ours, theirs):
    """Without the flow label and the packet rate, which tshark 4.0 misreads."""
    return pairs(f"cm_req.{ours}", f"cm.req.{theirs}_", """
        local_port_lid=locallid remote_port_lid=remotelid local_port_gid=localgid remote_port_gid=remotegid
        traffic_class=tfcclass hop_limit=hoplim sl=sl subnet_local=subnetlocal local_ack_timeout=localacktout""")


def cm(attribute_id, **fixed):
    """Random bytes, but for `fixed`: at_8=b"..." sets those from offset 8."""
    def build(data):
        for name, value in fixed.items():
            offset = int(name.removeprefix("at_"))
            data = data[:offset] + value + data[offset + len(value):]
        return mad.mad(mad.CM, mad.SEND, attribute_id, data)
    return build


def smp(attribute_id):
    return lambda data: mad.smp(mad.GET_RESP, attribute_id, data)


def record(attribute_id):
    return lambda data: mad.sa(mad.GET_RESP, attribute_id, data[:200])


CASES = {
    "REQ": (cm(0x10), {**path("primary", "prim"), **path("alternate", "alt"), **pairs("cm_req", "cm.req", """
        local_comm_id= service_id=.serviceid local_ca_guid=.localcaguid local_q_key=.localqkey local_qpn=.localqpn
        responder_resources=.responderres local_eecn=.localeecn initiator_depth=.initdepth remote_eecn=.remoteeecn
        remote_cm_response_timeout=.remoteresptout transport_service_type=.transpsvctype
        end_to_end_flow_control=.e2eflowctrl starting_psn=.startpsn local_cm_response_timeout=.localresptout
        retry_count=.retrcount partition_key=.pkey path_packet_payload_mtu=.pppmtu rdc_exists=.rdcexist
        rnr_retry_count=.rnrretrcount max_cm_retries=.maxcmretr srq=.srq extended_transport_type=.ext_transport
        private_data=.private""")}),
    "REQ over IPv4": (cm(0x10, at_8=IP_SERVICE, at_141=b"\x40"), {
        **pairs("cm_req", "cm.req.serviceid.", "service_protocol=protocol service_port=dport"),
        **pairs("ip_cm", "cm.req.ip_cm.", """major_version=majv minor_version=minv ip_version=ipv source_port=sport
            source_ipv4=sip4 destination_ipv4=dip4 consumer_data=private""")}),
    "REQ over IPv6": (cm(0x10, at_8=IP_SERVICE, at_141=b"\x60"),
                      pairs("ip_cm", "cm.req.ip_cm.", "source_ipv6=sip6 destination_ipv6=dip6")),
    "REJ": (cm(0x12, at_9=bytes([72 << 1])), pairs("cm_rej", "cm.rej.", """
        local_comm_id=localcommid remote_comm_id=remotecommid message_rejected=msgrej reject_info_length=rejinfolen
        reason=reason additional_reject_information=ari private_data=private""")),
    "REP": (cm(0x13), pairs("cm_rep", "cm.rep", """
        local_comm_id= remote_comm_id=.remotecommid local_q_key=.localqkey local_qpn=.localqpn local_eecn=.localeecn
        starting_psn=.startpsn responder_resources=.respres initiator_depth=.initdepth target_ack_delay=.tgtackdelay
        failover_accepted=.failoveracc end_to_end_flow_control=.e2eflowctrl rnr_retry_count=.rnrretrcount srq=.srq
        local_ca_guid=.localcaguid private_data=.private""")),
    "RTU": (cm(0x14), pairs("cm_rtu", "cm.rtu.",
                            "local_comm_id=localcommid remote_comm_id=remotecommid private_data=private")),
    "DREQ": (cm(0x15), pairs("cm_dreq", "cm.", """local_comm_id=dreq.localcommid remote_comm_id=dreq.remotecommid
        remote_qpn=req.remoteqpneecn private_data=dreq.private""")),
    "DREP": (cm(0x16), pairs("cm_drep", "cm.drsp.",
                             "local_comm_id=localcommid remote_comm_id=remotecommid private_data=private")),
    "LedInfo": (smp(0x31), pairs("led_info", "ledinfo.", "led_mask=ledmask")),
    "VendorDiag": (smp(0x30), pairs("vendor_diag", "vendordiag.", "next_index=nextindex diag_data=diagdata")),
    "LinkSpeedWidthPairsTable": (smp(0x1C), pairs("link_speed_width_pairs_table", "linkspeedwidthpairstable.",
                                                  "num_tables=numtables port_mask=portmask")),
    "RandomForwardingTable": (smp(0x1A), pairs("random_forwarding_table.entries", "randomforwardingtable.",
                                               "lid=lid valid=valid lmc=lmc port=port")),
    "RandomForwardingTableRecord": (record(0x16), pairs("random_forwarding_table_record", "sa.",
                                                        "lid=lid block_num=blocknum_sixteenbit")),
    "ServiceAssociationRecord": (record(0x3B), pairs("service_association_record", "serviceassociationrecord.",
                                                     "service_key=servicekey")),
    "TraceRecord": (record(0x39), pairs("trace_record", "tracerecord.", """
        gid_prefix=gidprefix id_generation=idgeneration node_type=nodetype node_id=nodeid chassis_id=chassisid
        entry_port_id=entryportid exit_port_id=exitportid entry_port=entryport exit_port=exitport""")),
    "trap 68": (lambda data: mad.smp(mad.TRAP, mad.NOTICE, mad.notice(68, data)),
                pairs("notice.details", "trap.", "component_mask=comp_mask wait_for_repath=wait_for_repath")),
}


def lookup(packet, name):
    """Of a list, the first entry."""
    value = packet["cm_req"] if name.startswith("ip_cm.") else packet
    for step in name.split("."):
        value = value[step][0] if step == "entries" else value[step]
    return value


def comparable(value):
    if isinstance(value, int):
        return value
    if re.fullmatch(r"0x[0-9a-f]+|\d{1,10}", value):
        return int(value, 0)
    return ipaddress.ip_address(value).packed if re.search("[.:]", value) else bytes.fromhex(value)


@pytest.fixture(scope="module")
def decoded(ibscope, tmp_path_factory):
    """For each case, what both programs make of each of its MADs."""
    generator = random.Random(12)
    frames = [mad.frame(build(generator.randbytes(232))) for build, _ in CASES.values() for _ in range(ROUNDS)]
    capture = pcap.write(tmp_path_factory.mktemp("mads") / "random.pcap", frames, pcap.ERF)
    theirs = tshark.fields(capture, *(name for _, names in CASES.values() for name in names.values()))
    both = list(zip(ibscope.json_lines("dump", capture), theirs, strict=True))
    return {case: both[index * ROUNDS:(index + 1) * ROUNDS] for index, case in enumerate(CASES)}


@pytest.mark.parametrize("case", CASES)
def test_fields_equal_tsharks(decoded, case):
    names = CASES[case][1]
    for ours, theirs in decoded[case]:
        assert {name: comparable(lookup(ours, name)) for name in names} == \
            {name: comparable(theirs[other]) for name, other in names.items()}


def test_the_flow_label_and_rate_of_a_path(ibscope, write_capture):
    word = struct.pack(">I", 0x12345 << 12 | 16)
    [packet] = ibscope.json_lines("dump", write_capture([mad.frame(cm(0x10, at_88=word)(bytes(232)))], pcap.ERF))
    primary = packet["cm_req"]["primary"]
    assert (primary["flow_label"], primary["packet_rate_name"]) == (0x12345, "100 Gb/s")
    assert "alternate" not in packet["cm_req"]


def test_the_manual_lists_what_is_compared_here():
    listed = (paths.ROOT / "tests/conformance/README.md").read_text()
    section = listed.split("### Compared with tshark")[1].split("###")[0]
    rows = [re.findall("`(.+?)`", line) for line in section.splitlines() if line.startswith("| `")]
    assert {f"{layout}.{field}" for layout, *fields in rows for field in fields} == \
        {name for _, names in CASES.values() for name in names}


GID_A, GID_B = ipaddress.IPv6Address("fe80::a"), ipaddress.IPv6Address("fe80::b")


# tshark knows none of these five. The bytes follow chapter 12's tables as Linux's ibta_vol1_c12.h gives them.
@pytest.mark.parametrize("attribute_id, name, data, fields, summary", [
    (0x11, "cm_mra", struct.pack(">IIBB", 1, 2, 1 << 6, 24 << 3),
     {"local_comm_id": 1, "remote_comm_id": 2, "message_mraed_name": "REP", "service_timeout": 24}, "CM MRA"),
    (0x17, "cm_sidr_req",
     struct.pack(">IH2xQBBH12x4s12x4s", 7, 0x8001, 0x01111234, 0, 0x40, 999, b"\n\0\0\1", b"\n\0\0\2"),
     {"request_id": 7, "partition_key": 0x8001, "service_protocol": 17, "service_port": 0x1234},
     "CM SIDR_REQ: 10.0.0.1:999 > 10.0.0.2:4660"),
    (0x18, "cm_sidr_rep", struct.pack(">IBBHIQI2s", 7, 3, 2, 0x0002, 0x123456C9, 9, 0x1EE7, b"hi"),
     {"status_name": "no QP available", "qpn": 0x123456, "vendor_id": 0x0002C9, "q_key": 0x1EE7,
      "service_id": "0x0000000000000009", "additional_information": "6869"}, "CM SIDR_REP: no QP available"),
    (0x19, "cm_lap", struct.pack(">II4xI4xHH16s16sIBBBB", 1, 2, 0xABCDEF << 8 | 20 << 3, 5, 6, GID_A.packed,
                                 GID_B.packed, 0x12345 << 12 | 0x28, 64, 16, 3 << 4 | 8, 14 << 3),
     {"remote_qpn": 0xABCDEF, "remote_cm_response_timeout": 20, "local_port_lid": 5, "remote_port_lid": 6,
      "flow_label": 0x12345, "traffic_class": 0x28, "hop_limit": 64, "packet_rate_name": "100 Gb/s", "sl": 3,
      "subnet_local": 1, "local_ack_timeout": 14}, "CM LAP: fe80::a > fe80::b"),
    (0x1A, "cm_apr", struct.pack(">IIBB2x1s", 1, 2, 1, 7, b"\xee"),
     {"ap_status": 7, "additional_information": "ee"}, "CM APR: invalid LID"),
], ids=["MRA", "SIDR_REQ", "SIDR_REP", "LAP", "APR"])
def test_the_other_cm_messages(ibscope, write_capture, attribute_id, name, data, fields, summary):
    capture = write_capture([mad.frame(mad.mad(mad.CM, mad.SEND, attribute_id, data))], pcap.ERF)
    [packet] = ibscope.json_lines("dump", capture)
    assert {field: packet[name][field] for field in fields} == fields
    assert summary in ibscope("dump", capture).stdout
