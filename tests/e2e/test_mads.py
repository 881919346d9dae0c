"""The recorded management traffic, against what the InfiniBand tools printed for it."""
import functools
import ipaddress
import re

import pytest

from support import paths

FOLDER = paths.CAPTURES / "mad"
RECORDINGS = ["badkeys", "handover", "linkflap", "queries", "sweep"]


def expected(recording):
    return paths.expected(f"mad/{recording}")


STEPS = [step for step in expected("queries")["steps"] if step.get("frames")]


def steps(pattern):
    chosen = [step for step in STEPS if re.search(pattern, step["command"]) and step["exit"] == 0]
    return pytest.mark.parametrize("step", chosen, ids=[step["file"] for step in chosen])


def printed(step):
    return (FOLDER / "queries.truth" / step["file"]).read_text()


@pytest.fixture(scope="module")
def packets(ibscope):
    @functools.cache
    def of(recording):
        return {packet["frame"]: packet for packet in ibscope.json_lines("dump", FOLDER / f"{recording}.pcap")}
    return of


@pytest.fixture
def answers(packets, step):
    first, last = step["frames"]
    during = [packets("queries")[frame] for frame in range(first, last + 1)]
    return [packet for packet in during if packet["mad"]["response"]]


def flattened(header):
    """The fields of a record and of the attributes inside it."""
    fields = dict(header)
    for value in header.values():
        if isinstance(value, dict):
            fields = {**value, **fields}
    return fields


def squeezed(name):
    return re.sub("[^a-z0-9]", "", name.lower())


def packed(*parts):
    """For what a tool prints as one word: the fields in it, each with its shift."""
    return lambda fields: sum(fields[name] << shift for name, shift in parts)


def either(*names):
    return lambda fields: next(fields[name] for name in names if name in fields)


# The tools' names, where they differ from ours by more than case and underscores.
ALIASES = dict(re.findall(r"(\w+)=(\w+)", """
    basevers=base_version classvers=class_version systemguid=system_image_guid sysguid=system_image_guid
    partcap=partition_cap devid=device_id localport=local_port_num nodedescription=node_string smlid=master_sm_lid
    capmask=capability_mask linkstate=port_state physlinkstate=port_physical_state
    linkdowndefstate=link_down_default_state protectbits=m_key_protect_bits smsl=master_sm_sl
    vlarbhighcap=vl_arbitration_high_cap vlarblowcap=vl_arbitration_low_cap initreply=init_type_reply
    opervls=operational_vls partenforceinb=partition_enforcement_inbound
    partenforceoutb=partition_enforcement_outbound filterrawinb=filter_raw_inbound filterrawoutb=filter_raw_outbound
    resptimeval=resp_time_value responsetimevalue=resp_time_value localphyserr=local_phy_errors
    overrunerr=overrun_errors roundtrip=link_round_trip_latency mcastfdbcap=multicast_fdb_cap defport=default_port
    defmcastprimport=default_multicast_primary_port defmcastnotprimport=default_multicast_not_primary_port
    lifetime=life_time_value statechange=port_state_change optsltovlmapping=optimized_sl_to_vl_mapping_programming
    partenforcecap=partition_enforcement_cap inboundpartenf=inbound_enforcement_cap
    outboundpartenf=outbound_enforcement_cap filterrawinbound=filter_raw_inbound_cap
    filterrawoutbound=filter_raw_outbound_cap state=sm_state portmalformedpkterrors=port_malformed_packet_errors
    block=block_num inport=input_port_num outport=output_port_num
    mcastpkeytrapsuppressionenabled=multicast_p_key_trap_suppression_enabled"""))
COMPOUNDS = {
    "guid": either("guid", "node_guid"),
    "port": either("port_num", "output_port_num"),
    "portnum": either("port_num", "local_port_num"),
    "mtu": packed(("mtu_selector", 6), ("mtu", 0)),
    "rate": packed(("rate_selector", 6), ("rate", 0)),
    "pktlife": packed(("packet_life_time_selector", 6), ("packet_life_time", 0)),
    "hopflowraw": packed(("raw_traffic", 31), ("flow_label", 8), ("hop_limit", 0)),
    "numpathrevers": packed(("reversible", 7), ("numb_path", 0)),
    "redirecttcslfl": packed(("redirect_tc", 24), ("redirect_sl", 20), ("redirect_fl", 0)),
    "traptcslfl": packed(("trap_tc", 24), ("trap_sl", 20), ("trap_fl", 0)),
    "traphlqp": packed(("trap_hl", 24), ("trap_qp", 0)),
    "lifetimevalueportstatechangeopsl2vl": packed(("life_time_value", 3), ("port_state_change", 2),
                                                  ("optimized_sl_to_vl_mapping_programming", 0)),
    "flags": packed(("inbound_enforcement_cap", 7), ("outbound_enforcement_cap", 6), ("filter_raw_inbound_cap", 5),
                    ("filter_raw_outbound_cap", 4), ("enhanced_port0", 3)),
    **{f"guid{index}": lambda fields, index=index: fields["entries"][index]["guid"] for index in range(8)},
}
NOT_FIELDS = {"reserved", "resv2", "mkey"}  # the tools hide the M_Key
WORDS = {"Channel Adapter": "CA", "2.5 Gbps": "SDR", "5.0 Gbps": "DDR", "10.0 Gbps": "QDR", "14.0625 Gbps": "FDR",
         "25.78125 Gbps": "EDR", "53.125 Gbps": "HDR", "Initialize": "Init", "No Extended Speed": None, "0": None}


def number(value):
    if isinstance(value, int):
        return value
    return int(ipaddress.IPv6Address(value)) if ":" in value else int(value, 0)


def agrees(fields, key, text):
    if key in COMPOUNDS:
        return number(COMPOUNDS[key](fields)) == number(text)
    name = ALIASES.get(key) or next(name for name in fields if squeezed(name) == key)
    if name == "node_string":
        return fields[name] == text
    if re.fullmatch(r"0x\w+|\d+|[\w:]*:[\w:]*", str(text)) and not name.endswith(("mtu", "mtu_cap")):
        return number(fields[name]) == number(text)
    ours = fields.get(f"{name}_flags", [fields.get(f"{name}_name")])
    return {str(word).lower() for word in ours} == {str(WORDS.get(word, word)).lower() for word in text.split(" or ")}


def records_of(packet):
    if "records" in packet:
        return packet["records"]
    headers = [header for name, header in packet.items() if isinstance(header, dict) and name != "analysis"]
    return [header for header in headers if "icrc" not in header][-1:]


@pytest.mark.parametrize("step", [step for step in STEPS if step.get("records")], ids=lambda step: step["file"])
def test_a_query_gives_what_the_tool_printed(step, answers):
    answer = answers[-2 if step["command"].startswith("perfquery -r") else -1]  # -r prints, then resets
    ours, theirs = records_of(answer), step["records"]
    if step["command"] == "saquery NodeRecord":
        theirs = theirs[:1]  # the simulator cuts a long table at 256 bytes, in its second record
    assert len(ours) == len(theirs)
    for record, values in zip(ours, theirs):
        fields = {"lid": answer["lrh"]["slid"], **flattened(record)}
        wrong = {key: text for key, text in values.items()
                 if squeezed(key) not in NOT_FIELDS and not agrees(fields, squeezed(key), text)}
        assert wrong == {}


@steps(r"ServiceRecord|NodeRecord 99|::dead")
def test_an_empty_table_has_no_records(step, answers):
    assert printed(step).strip() == ""
    assert answers[-1]["records"] == []


@pytest.mark.parametrize("step", [step for step in STEPS if "mad_status" in step], ids=lambda step: step["file"])
def test_a_status_is_the_one_the_tool_reported(step, answers):
    assert answers[-1]["mad"]["status"] == step["mad_status"]
    assert answers[-1]["mad"]["status_name"]


def tables(answers, name):
    """Those that came alone, and those inside records."""
    holders = [holder for packet in answers for holder in [packet, *packet.get("records", [])]]
    return [holder[name] for holder in holders if name in holder]


def entries(answers, name):
    return [entry for table in tables(answers, name) for entry in table["entries"]]


@steps("pkeys|PKeyTableRecord")
def test_partition_tables(step, answers):
    keys = [int(key, 16) for key in re.findall(r"0x[0-9a-f]{4}\b", printed(step))]
    assert [(entry["index"], entry["p_key"]) for entry in entries(answers, "p_key_table")] == list(enumerate(keys))


@steps("guidinfo")
def test_guid_tables(step, answers):
    guids = re.findall(r"0x[0-9a-f]{16}", printed(step))
    assert [(entry["index"], entry["guid"]) for entry in entries(answers, "guid_info")] == list(enumerate(guids))


def cells(text, row_start):
    rows = re.findall(rf"^\s*(?:{row_start})\s*:(.*)", text, re.MULTILINE | re.IGNORECASE)
    return [[int(cell, 0) for cell in re.findall(r"\w+", row)] for row in rows]


@steps("sl2vl|SL2VL")
def test_sl_to_vl_tables(step, answers):
    ours = [[table[f"sl{sl}_to_vl"] for sl in range(16)] for table in tables(answers, "sl_to_vl_mapping_table")]
    assert ours and ours == cells(printed(step), r"ports: in +\d+, out +\d+|VL")


@steps("smpquery vlarb")
def test_arbitration_tables(step, answers):
    found = tables(answers, "vl_arbitration_table")
    assert [table["priority_name"] for table in found] == re.findall("# (low|high) priority", printed(step).lower())
    for field in ("vl", "weight"):
        assert [[entry[field] for entry in table["entries"][:8]] for table in found] == cells(printed(step), field)


@steps("VLArbitrationTableRecord")
def test_arbitration_records(step, answers):
    for field in ("vl", "weight"):
        ours = [entry[field] for entry in entries(answers, "vl_arbitration_table")]
        assert ours == sum(cells(printed(step), field), [])


@steps("[LM]FTRecord")
def test_forwarding_records(step, answers):
    name, field = ("linear", "port") if "LFT" in step["command"] else ("multicast", "port_mask")
    rows = [(int(lid, 0), int(out, 0)) for lid, out in re.findall(r"^\t\t(\d\w*)\t(\w+)$", printed(step), re.MULTILINE)]
    assert rows and [(entry["lid"], entry[field]) for entry in entries(answers, f"{name}_forwarding_table")] == rows


def test_forwarding_tables_hold_the_routes_that_the_switches_report(packets):
    sent = [{str(entry["lid"]): entry["port"] for entry in table["entries"] if entry["port"] != 255}
            for table in tables(packets("sweep").values(), "linear_forwarding_table")]
    for switch in expected("sweep")["routes"]:
        assert switch["port_by_lid"] in sent


def test_real_speeds_are_those_of_the_fabric(packets):
    ports = [packet["port_info"] for packet in packets("sweep").values()
             if "speed" in packet.get("port_info", {}) and packet["mad"]["response"]]
    links = {name.replace("FDR10", "QDR") for name in expected("sweep")["link_counts"]}
    assert links <= {port["link_width_active_name"] + port["speed_name"] for port in ports}


DETAILS = {"pkey": "key", "sw_lid": "switch_lid", "attr_id": "attribute_id", "attr_mod": "attribute_modifier",
           "dr_hops": "dr_hop_count", "sys_guid": "system_image_guid", "number": "trap_number", "issuer": "issuer_lid",
           "producer": "producer_type", "toggle": "notice_toggle", "count": "notice_count"}


@pytest.mark.parametrize("sent", expected("badkeys")["traps_sent_by_test_program"], ids=lambda sent: sent["tid"])
def test_a_trap_holds_what_its_sender_put_in(packets, sent):
    fields = flattened(packets("badkeys")[sent["frames"][0]]["notice"])
    values = {key: text for key, text in sent.items() if key not in ("node", "frames", "sm", "tid", "reserved")}
    if "dr_path" in values:
        assert ",".join(map(str, fields["dr_notice_return_path"])) == values.pop("dr_path")
    assert {key: number(fields[DETAILS.get(key, key)]) for key in values} == \
        {key: number(text) for key, text in values.items()}


def test_reports_hold_what_the_subscriber_received(packets):
    ours = [flattened(packet["notice"]) for packet in packets("linkflap").values()
            if packet["mad"]["method_name"] == "Report"]
    for fields, report in zip(ours, expected("linkflap")["reports_received"], strict=True):
        assert {key: number(fields[DETAILS.get(key, key)]) for key in report} == \
            {key: number(text) for key, text in report.items()}


@pytest.mark.parametrize("recording", RECORDINGS)
def test_no_mad_is_left_undecoded(packets, recording):
    assert len(packets(recording)) == expected(recording)["frames"]
    for packet in packets(recording).values():
        header = packet["mad"]
        assert all(header[f"{name}_name"] for name in ("mgmt_class", "method", "attribute_id", "status"))
        assert "mad_data" not in packet and "bytes" not in packet.get("notice", {}).get("details", {})
        carries_attribute = header["method_name"] not in ("Get", "GetTable") and header["status"] == 0
        assert not carries_attribute or set(packet) - {"frame", "time", "lrh", "bth", "deth", "mad", "smp", "rmpp",
                                                       "sa", "crc", "analysis"}
