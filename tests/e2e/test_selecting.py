"""The selectors that every reading command shares, against Wireshark's display filters."""
import pytest
from support import link, mad, paths, pcap, transport, tshark
from support.conversation import Conversation


def frames(ibscope, *arguments, **options):
    return [int(line) for line in ibscope("dump", "-e", "frame", *arguments, **options).lines]


@pytest.fixture(scope="module")
def queries():
    """The recording, and Wireshark's reading of each frame."""
    path = paths.CAPTURES / "mad/queries.pcap"
    names = {"frame": "frame.number", "slid": "infiniband.lrh.slid", "dlid": "infiniband.lrh.dlid",
             "cls": "infiniband.mad.mgmtclass", "attr": "infiniband.mad.attributeid",
             "status": "infiniband.mad.status", "method": "infiniband.mad.method"}
    return path, [dict(zip(names, row.values())) for row in tshark.numbers(path, *names.values())]


@pytest.mark.parametrize("options, holds", [
    (["--class", "SA"], lambda row: row["cls"] == 3),
    (["--class", "smp"], lambda row: row["cls"] in (1, 0x81)),
    (["--class", "subnadm, 0x4"], lambda row: row["cls"] in (3, 4)),
    (["--class=dr", "--class=perf"], lambda row: row["cls"] in (0x81, 4)),
    (["--attr", "PORTCOUNTERS"], lambda row: (row["cls"], row["attr"]) == (4, 0x12)),
    (["--attr", "port_info"], lambda row: row["cls"] in (1, 0x81) and row["attr"] == 0x15),
    (["--attr", "0x12"], lambda row: row["attr"] == 0x12),
    (["--attr", "18", "--class", "1"], lambda row: (row["cls"], row["attr"]) == (1, 0x12)),
    (["--host", "lid:22"], lambda row: 22 in (row["slid"], row["dlid"])),
    (["--host", "0x16,1"], lambda row: {1, 22} & {row["slid"], row["dlid"]}),
    (["--where", "mad.status ~= 0"], lambda row: row["status"] & 0x7FFF),
    (["--where", "mad.method_name == 'Get'", "--where", "sa"], lambda row: (row["method"], row["cls"]) == (1, 3)),
    (["--where", "(reth and reth.r_key > 0) or lrh.slid == 22 -- a.b"], lambda row: row["slid"] == 22),
    (["--where", "({[22] = true, x = 'y.z'})[lrh.slid] and math.abs(1.5e0) > 1"], lambda row: row["slid"] == 22),
])
def test_management_selectors(ibscope, queries, options, holds):
    path, rows = queries
    want = [row["frame"] for row in rows if holds(row)]
    assert 0 < len(want) < len(rows)
    assert frames(ibscope, *options, path) == want


@pytest.mark.parametrize("words, numbers", [("259", {259}), ("Bad-P_Key,0x102", {257, 258})])
def test_traps(ibscope, captures, words, numbers):
    capture = captures / "mad/badkeys.pcap"
    sent = paths.expected(capture)["traps_sent_by_test_program"]
    selected = set(frames(ibscope, "--trap", words, capture))
    assert selected
    for trap in sent:
        assert (trap["frames"][0] in selected) == (int(trap["number"]) in numbers)


def test_qp_selects_both_directions_from_the_first_packet(ibscope, captures):
    capture = captures / "roce/rnr.pcap"
    pair = paths.expected(capture)["qp_pairs"][0]
    for end in "ab":
        for form in ("{}", "0x{:06x}"):
            selected = frames(ibscope, "--qp", form.format(pair[end]["qpn"]), capture)
            assert len(selected) == pair["a"]["packets"] + pair["b"]["packets"]


def test_packets_from_before_the_first_reply_are_selected_by_their_sender(ibscope):
    def request(psn):
        return link.roce_v2(transport.send(0x14, psn, 8)[0])

    capture = pcap.encode([request(1), link.roce_v2(transport.ack(0x11, 1), link.HOST_B, link.HOST_A), request(2)])
    assert frames(ibscope, "--qp", "0x11", "-", stdin=capture) == [1, 2, 3]


def test_a_sender_that_is_named_too_late_gets_a_warning(ibscope, write_capture):
    other = link.ethernet(0x0806, bytes(60_000))
    rc = Conversation()
    capture = write_capture(rc.send(1) + [other] * 1200 + rc.ack(1) + rc.send(2))
    result = ibscope("dump", "-e", "frame", "--qp", "0x11", capture)
    assert result.lines == ["1202", "1203"] and "add --qp 0x22" in result.stderr
    assert frames(ibscope, "--qp", "0x11,0x22", capture) == [1, 1202, 1203]


def test_a_host_has_several_names(ibscope, write_capture):
    packet = transport.send(5, 1, 8)[0]
    ethernet = write_capture([link.roce_v2(packet, "10.0.0.1"), link.roce_v1(packet, "::ffff:10.0.0.1"),
                              link.roce_v2(packet, "10.0.0.9")])
    for name in ("10.0.0.1", "::FFFF:10.0.0.1", "0000:0000:0000:0000:0000:ffff:0a00:0001"):
        assert frames(ibscope, "--host", name, ethernet) == [1, 2]
    native = write_capture([link.erf(link.infiniband(packet, 12, gids=("fe80::c", "fe80::2"))),
                            link.erf(link.infiniband(packet, 13))], pcap.ERF)
    assert frames(ibscope, "--host", "12", native) == frames(ibscope, "--host", "fe80::c", native) == [1]


@pytest.mark.parametrize("options, want", [
    (["--since", "1", "--until", "+2s"], [2, 3]),
    (["--since", "2500ms"], [4]),
    (["--until", "2023-11-14T22:13:21Z"], [1, 2]),
    (["--since", "2023-11-14t22:13:21.000000001z"], [3, 4]),
    (["--since", "2023-11-14 23:13:22+01:00"], [3, 4]),
    (["--since", "22:13:21", "--until", "22:13:22.5"], [2, 3]),
    (["--since", "2023-11-15"], []),
])
def test_time_range(ibscope, write_capture, options, want):
    capture = write_capture([pcap.at(second, link.roce_v2(transport.send(5, second, 8)[0])) for second in range(4)])
    assert frames(ibscope, *options, capture, env={"TZ": "JST-9"}) == want


def test_selection_leaves_the_analysis_whole_and_bpf_does_not(ibscope, captures):
    capture = captures / "roce/rnr.pcap"
    everything = {packet["frame"]: packet for packet in ibscope.json_lines("dump", capture)}
    replies = ibscope.json_lines("dump", "--where", "ipv4.source == '192.0.2.2'", capture)
    assert all(packet == everything[packet["frame"]] for packet in replies)
    assert any("acknowledges" in packet["analysis"] for packet in replies)
    filtered = ibscope.json_lines("dump", "-f", "src host 192.0.2.2", capture)
    assert [packet["frame"] for packet in filtered] == [packet["frame"] for packet in replies]
    assert not any("acknowledges" in packet["analysis"] for packet in filtered)


@pytest.mark.parametrize("expression, holds", [
    ("node_info.node_guid == 0xf452140300e155a0", lambda p: p["node_info"]["node_guid"] == "0xf452140300e155a0"),
    ("port_info.capability_mask_flags.IsVendorClassSupported",
     lambda p: p["port_info"]["capability_mask"] & 1 << 20),
    ("#records > 1", lambda p: len(p["records"]) > 1),
    ("records[2].to_port > 0", lambda p: p["records"][1]["to_port"] > 0),
    ("any(records, function(r) return r.lid == 1 end)", lambda p: any(r["lid"] == 1 for r in p["records"])),
    ("link_record.to_port > 0", lambda p: (p.get("link_record") or p["records"][0])["to_port"] > 0),
    ("#p_key_table.entries == 32", lambda p: len(p["p_key_table"]["entries"]) == 32),
    ("smp.initial_path[3] > 1", lambda p: p["smp"]["initial_path"][2] > 1),
    ("node_description.node_string:find('leaf%d+')", lambda p: "leaf0" in p["node_description"]["node_string"]),
    ("analysis.response_to == frame - 1", lambda p: p["analysis"]["response_to"] == p["frame"] - 1),
])
def test_lua_sees_what_json_shows(ibscope, captures, expression, holds):
    def matches(packet):
        try:
            return holds(packet)
        except LookupError:
            return False

    capture = captures / "mad/queries.pcap"
    want = [packet["frame"] for packet in ibscope.json_lines("dump", capture) if matches(packet)]
    assert want and frames(ibscope, "--where", expression, capture) == want


def test_an_absent_header_or_field_does_not_match(ibscope, write_capture):
    capture = write_capture([mad.trap(128, mad.switch_details(2)), mad.trap(129, mad.port_details(2, 4))], pcap.ERF)
    assert frames(ibscope, "--where", "notice.details.port > 3", capture) == [2]
    assert frames(ibscope, "--where", "not reth", capture) == [1, 2]
    assert "no packet matches" in ibscope("dump", "--where", "reth.r_key ~= 0 or true", capture).stderr


@pytest.mark.parametrize("options, words", [
    (["--qp", "0x1000000"], "24 bits"),
    (["--qp", ""], "24 bits"),
    (["--host", "node7"], "'node7'"),
    (["--class", "prf"], "did you mean 'perf'"),
    (["--attr", "PortInof"], "did you mean 'PortInfo'"),
    (["--trap", "flap"], "a number such as 128"),
    (["--since", "2023-02-30"], "--since takes"),
    (["--since", "3", "--until", "2"], "later than"),
    (["-f", "port what ever"], "port what ever"),
    (["--where", 'mad.attribute_id == "PortInfo"'], "compare a label with mad.attribute_id_name"),
    (["--where", "lrh and bth.opcode~='RC_ACKNOWLEDGE'"], "compare a label with bth.opcode_name"),
    (["--where", "mad.staus ~= 0"], "did you mean 'mad.status'"),
    (["--where", "notice.details.prot == 1"], "did you mean 'notice.details.port'"),
    (["--where", "records[1].to_prot == 1"], "did you mean 'records.to_port'"),
    (["--where", "bht.psn == 1"], "did you mean 'bth.psn'"),
    (["--where", "bth['pns'] == 1"], "did you mean 'bth.psn'"),
    (["--where", "bth.psn != 1"], "~="),
    (["--where", " "], "empty"),
    (["--where", "bth.psn > 'x'"], "compare"),
    (["--where", "os.exit(0)"], "no field"),
    (["--where", "(function() return io or load or debug or require or setmetatable end)()"], "no field"),
    (["--where", "pcall(function() while true do end end)"], "too long"),
    (["--where", "pcall(string.rep, '', 1e15)"], "too long"),
    (["--where", "('a'):rep(999):find('.-.-.-.-.-b')"], "too long"),
    (["--where", "table.move({}, 1, 1e15, 2)"], "too long"),
    (["--where", "pcall(string.rep, 'x', 1e8)"], "memory"),
])
def test_a_bad_selector_gets_one_line(ibscope, captures, options, words):
    result = ibscope("dump", *options, captures / "roce/uc.pcap", status=2)
    assert result.raw == b"" and words in result.stderr and result.stderr.count("\n") == 1


def test_ip_cm_has_its_own_name(ibscope, captures):
    capture = captures / "roce/rping.pcap"
    rows = tshark.numbers(capture, "frame.number", display_filter="infiniband.cm.req.ip_cm")
    want = [row["frame.number"] for row in rows]
    assert want and frames(ibscope, "--where", "ip_cm", capture) == want


@pytest.mark.parametrize("expression, hint", [
    ('"Get" == mad.method', "mad.method_name"),
    ("mad.method ~= [[Get]]", "mad.method_name"),
    ("mad.method == Get", "in quotes, with mad.method_name"),
    ("records[1].node_info.node_type == 'Switch'", "records[1].node_info.node_type_name"),
    ("any(records, function(r) return r.node_info.node_type == 'Switch' end)", "r.node_info.node_type_name"),
    ('port_info.capability_mask == "IsSM"', "port_info.capability_mask_flags"),
])
def test_a_number_compared_with_a_label_gets_a_hint(ibscope, captures, expression, hint):
    assert hint in ibscope("dump", "--where", expression, captures / "mad/sweep.pcap", status=2).stderr


@pytest.mark.parametrize("expression", ['"Get" == mad.method_name', '"" .. mad.method == "1"', "mad.method ~= nil",
                                        'tostring(mad.method) == "1" -- mad.method == "Get"'])
def test_a_sound_comparison_gets_no_hint(ibscope, captures, expression):
    assert ibscope("dump", "--where", expression, captures / "mad/sweep.pcap").lines
