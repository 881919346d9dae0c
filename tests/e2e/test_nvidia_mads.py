"""NVIDIA's MADs: against vendstat and mstflint's register database, and what follows from them."""
import json
import os
import random
import re
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import mad, nvidia, pcap, subnet, watching
from support.nvidia import KEY, MTMP, PPCNT
from support.subnet import LEAF

DATABASE = Path("/usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb")


def short_id(value):
    return "mad" if isinstance(value, bytes) else None


@pytest.fixture
def capture(write_capture):
    return lambda *datagrams: write_capture([mad.frame(datagram) for datagram in datagrams], pcap.ERF)


@pytest.fixture
def decode(ibscope, capture):
    """One MAD's JSON and its line."""
    return lambda one: (ibscope.json_lines("dump", capture(one))[0], ibscope("dump", capture(one)).stdout)


@pytest.fixture(scope="module")
def database():
    if not DATABASE.exists():
        pytest.skip("needs mstflint")
    return {node.get("name"): node for node in ElementTree.parse(DATABASE).iter("node")}


def read_node(node, data):
    """Each field that lies in one word of `data`, with the halves of counters joined. A place is BYTE.BIT."""
    values = {}
    for field in node.iter("field"):
        (byte, shift), (size, bits) = ([int(part or "0", 0) for part in field.get(key).split(".")]
                                       for key in ("offset", "size"))
        if size <= 4 and byte + 4 <= len(data):
            values[field.get("name")] = int.from_bytes(data[byte:byte + 4], "big") >> shift & (1 << 8 * size + bits) - 1
    for name in [name[:-4] for name in values if name.endswith("_low")]:
        values[name] = values[f"{name}_high"] << 32 | values[f"{name}_low"]
    return {name.replace("symbol_fec_ber", "symbol_ber"): value for name, value in values.items()}


@pytest.mark.parametrize("build, counters", [(nvidia.register, 24), (nvidia.smp_register, 9)])
def test_registers_agree_with_mstflints_database(ibscope, capture, database, build, counters):
    noise = random.Random(1).randbytes
    ppcnts = [noise(3) + bytes([nvidia.PHYSICAL_STATISTICS]) + noise(216) for _ in range(16)]
    mtmps = [noise(32) for _ in range(16)]
    wanted = [{**read_node(database["ppcnt_reg_ext"], data),
               **read_node(database["phys_layer_stat_cntrs_ext"], data[8:])} for data in ppcnts]
    wanted += [read_node(database["mtmp_ext"], data) for data in mtmps]
    found = ibscope.json_lines("dump", capture(*(build(PPCNT, data) for data in ppcnts),
                                               *(build(MTMP, data) for data in mtmps)))
    for packet, theirs, count in zip(found, wanted, [counters] * 16 + [5] * 16, strict=True):
        ours = {name: value for name, value in packet["access_register"]["data"].items() if name != "pnat_name"}
        assert len(ours) == count and ours == {name: theirs[name] for name in ours}


def test_registers_have_mstflints_names(ibscope, capture, database):
    listed = next(field for field in database["access_reg_summary_ctrl_ext"] if field.get("name") == "id").get("enum")
    names = {int(number, 0): name for name, number in (pair.split("=") for pair in listed.split(","))}
    found = ibscope.json_lines("dump", capture(*(nvidia.register(number, b"") for number in names)))
    named = {access["register_id"]: access["register_id_name"] for access in (each["access_register"] for each in found)
             if access.get("register_id_name")}
    assert len(named) == 19 and named.items() <= names.items()


@pytest.mark.parametrize("device, version", [(0xCB20, "fw_extended_"), (0xB924, "fw_")])
def test_general_info_agrees_with_vendstat(decode, tmp_path, device, version):
    noise = random.Random(device).randbytes
    info = noise(2) + struct.pack(">H", device) + noise(44) + b"MT_0000000063\0\0\0" + noise(4)
    datagram = nvidia.vendor(mad.GET_RESP, nvidia.GENERAL_INFO, info + struct.pack(">III", 27, 2010, 6102))
    port, source = tmp_path / "port.so", Path(nvidia.__file__).with_name("vendor_answer.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", port, source], check=True)
    printed = subprocess.run([watching.program("vendstat"), "-N", "2"], input=datagram, capture_output=True, check=True,
                             env={**os.environ, "LD_PRELOAD": str(port)}).stdout.decode()
    theirs = dict(line.replace(":", "", 1).split() for line in printed.splitlines())
    packet, line = decode(datagram)
    ours = packet["general_info"]
    assert [ours[name] for name in ("hw_revision", "device_id", "uptime", "fw_build_id")] == [
        int(theirs[name], 16) for name in ("hw_dev_rev", "hw_dev_id", "hw_uptime", "fw_build_id")]
    assert [ours[f"fw_{part}"] for part in ("month", "day", "year")] == [
        int(part, 16) for part in theirs["fw_date"].split("/")]
    parts = [int(part) for part in theirs["fw_version"].split(".")]
    assert [ours[version + part] for part in ("major", "minor", "sub_minor")] == parts
    assert f"'{ours['psid']}'" == theirs["fw_psid"]
    assert "GetResp(GeneralInfo)" in line and "firmware {}.{}.{} psid".format(*parts) in line


# As ibis has them: the word's offset, the lowest bit and the highest.
IN_IBIS = {
    (nvidia.AR_INFO, "ar_info"): dict(
        enabled=(0, 0, 0), fr_enabled=(0, 4, 4), rn_xmit_enabled=(0, 5, 5), by_sl_enabled=(0, 28, 28),
        group_cap=(4, 0, 11), group_top=(4, 12, 23), sl_mask=(8, 16, 31), by_transport_disable=(12, 0, 7),
        ageing_time_us=(16, 0, 31)),
    (nvidia.AR_LFT, "ar_linear_forwarding_table"): dict(
        group=(60, 0, 11), default_port=(60, 16, 23), table=(60, 24, 27), state=(60, 30, 31)),
    (nvidia.TEMPERATURE, "temp_sensing"): dict(
        current_temperature=(4, 0, 10), max_temperature=(4, 16, 26), threshold_high=(8, 0, 10),
        threshold_low=(8, 16, 26)),
    (nvidia.SMP_ACCESS_REGISTER, "access_register"): dict(
        status=(0, 8, 14), method=(4, 8, 14), response=(4, 15, 15), register_id=(4, 16, 31)),
    (nvidia.EXTENDED_PORT_INFO, "mlnx_ext_port_info"): dict(
        sharp_node_enabled=(0, 30, 30), aggregation_management_enabled=(0, 31, 31), unhealthy_reason=(4, 8, 15),
        bw_utilization=(4, 16, 25), active_rs_fec_parity=(12, 8, 19), active_rs_fec_data=(12, 20, 31),
        capability_mask=(16, 0, 15), fec_mode_active=(16, 20, 23), retransmission_mode=(16, 28, 31),
        special_port_type=(44, 0, 3), is_special_port=(44, 7, 7), out_of_order_sl_mask=(52, 0, 15),
        adaptive_timeout_sl_mask=(52, 16, 31),
        **{f"{speed}_fec_mode_{half}": (word, low, low + 15) for half, low in (("supported", 0), ("enabled", 16))
           for speed, word in dict(fdr10=20, fdr=24, edr=32, hdr=48, ndr=56, xdr=60).items()}),
}


@pytest.mark.parametrize("attribute, layout", IN_IBIS)
def test_fields_lie_where_ibis_has_them(ibscope, capture, attribute, layout):
    samples = [random.Random(seed).randbytes(64) for seed in range(16)]
    found = ibscope.json_lines("dump", capture(*(mad.smp(mad.GET_RESP, attribute, data) for data in samples)))
    for data, packet in zip(samples, found, strict=True):
        ours = packet[layout].get("entries", [packet[layout]])[-1]
        for name, (word, low, high) in IN_IBIS[attribute, layout].items():
            assert ours[name] == (struct.unpack_from(">I", data, word)[0] & (2 << high) - 1) >> low, name


RATES = nvidia.ppcnt(bytes(96) + struct.pack(">III", 6 << 8 | 3, 12 << 8 | 1, 255 << 8 | 15))


@pytest.mark.parametrize("datagram, words", [
    (nvidia.register(PPCNT, RATES), "PPCNT: port 3 group 0x16 raw BER 3e-6 effective BER 1e-12 symbol BER 15e-255"),
    (nvidia.smp_register(MTMP, struct.pack(">II", 64, 0xFFE6)), "(AccessRegister): MTMP sensor 64 at -3.25 C"),
    (nvidia.smp_register(0x1234, b"", status=4), "register 0x1234 failed with status 4"),
    (mad.smp(mad.GET_RESP, nvidia.EXTENDED_PORT_INFO, struct.pack(">4xI8xI", 2 << 8, 4 << 20)),
     "FEC mode 4 unhealthy for reason 2"),
    (mad.smp(mad.SET, nvidia.AR_INFO, nvidia.ar_info()), "Set(AdaptiveRoutingInfo): adaptive routing on"),
    (nvidia.vendor(mad.SET, 0x12), "Vendor0x0a Set(SwitchReset)"),
    (nvidia.vendor(mad.GET, 0x23, mgmt_class=nvidia.SHARP), "Vendor0x0b Get(TreeConfig)"),
], ids=short_id)
def test_summaries(decode, datagram, words):
    assert words in decode(datagram)[1]


@pytest.mark.parametrize("datagram, has_rates", [
    (nvidia.register(PPCNT, RATES), True),
    (nvidia.register(PPCNT, RATES, mad.GET), False),
    (nvidia.register(PPCNT, RATES, status=0x1C), False),
    (nvidia.register(PPCNT, RATES, block=1), False),
    (nvidia.register(PPCNT, nvidia.ppcnt(RATES[8:], group=0x12)), False),
    (nvidia.smp_register(PPCNT, RATES), True),
    (nvidia.smp_register(PPCNT, RATES, mad.SET), False),
    (nvidia.smp_register(PPCNT, RATES, status=1), False),
], ids=short_id)
def test_only_an_answer_has_readings(decode, datagram, has_rates):
    assert ("phy_symbol_errors" in decode(datagram)[0]["access_register"]["data"]) == has_rates


def test_what_is_only_named_stays_bytes(decode):
    packet, _ = decode(nvidia.vendor(mad.GET_RESP, 0x78, b"\1\2"))
    assert (packet["nvidia"]["key"], packet["mad_data"]["bytes"]) == (hex(KEY), "0102" + "00" * 222)


@pytest.mark.parametrize("status, is_error", [(0x14, False), (0x1C, True)])
def test_asking_for_a_register_that_a_device_lacks_is_no_fault(ibscope, write_capture, status, is_error):
    frames = [mad.frame(nvidia.register(PPCNT, b"", mad.GET)),
              mad.frame(nvidia.register(PPCNT, b"", status=status), 2, 1)]
    findings = ibscope.json("stats", write_capture(frames, pcap.ERF))["findings"]
    assert any(finding["severity"] != "info" for finding in findings) == is_error


@pytest.mark.parametrize("datagram, member", [
    (nvidia.vendor(mad.GET, nvidia.GENERAL_INFO), "nvidia.key"),
    (nvidia.vendor(mad.GET, 0x10, mgmt_class=nvidia.NEIGHBOR), "nvidia.key"),
    (nvidia.vendor(mad.GET, 0x20, mgmt_class=nvidia.SHARP), "sharp.am_key"),
    (nvidia.vendor(mad.SET, 0x10, struct.pack(">Q", KEY), nvidia.SHARP), "mad_data.secret_bytes"),
    (mad.mad(0x05, mad.SET, 0x10, struct.pack(">40xQ", KEY)), "mad_data.secret_bytes"),
    (nvidia.sharp_trap(257), "notice.details.secret_bytes"),
], ids=short_id)
def test_keys_stay_out_of_alerts_and_summaries(ibscope, capture, tmp_path, datagram, member):
    rules = tmp_path / "own.lua"
    rules.write_text(f'rule "all" {{ on = "mad", severity = "warning", message = function(e) return '
                     f'tostring(e.{member}) .. tostring(e.mad_data and e.mad_data.bytes) end }}')
    path = capture(datagram)
    hidden, key = ibscope("watch", "--json", "--rules", rules, path).stdout, re.compile(f"{KEY:x}|{KEY}")
    assert "redacted" in hidden and not key.search(hidden + ibscope("dump", path).stdout)
    assert key.search(ibscope("watch", "--json", "--show-keys", "--rules", rules, path).stdout)


def test_sharps_trap_257_is_no_p_key_violation(ibscope, write_capture):
    def told(frames):
        path = write_capture(frames, pcap.ERF)
        return json.dumps([ibscope.json_lines("watch", path), ibscope.json("stats", path)["findings"]])

    of_subnet = told([mad.trap(257, mad.bad_key_details(3, 4, n), transaction_id=n) for n in range(1, 7)])
    of_sharp = told([mad.frame(nvidia.sharp_trap(257, transaction_id=n), 2, 1) for n in range(1, 7)])
    for words in "P_Key", "partitions", "key_violations":
        assert words in of_subnet and words not in of_sharp
    assert of_sharp.count("wrong SHARP AM key") >= 2


SPINE = LEAF.via(3, 1)
TWO_SWITCHES = [*subnet.star({}, {})[:-3],
                *SPINE.node(0x6000, "spine", subnet.SWITCH, 2), *SPINE.via(2, 1).node(0x900, "far"),
                SPINE.via(2, 1).port(1, lid=9), SPINE.forwards({9: 2}), SPINE.answer(nvidia.AR_INFO, nvidia.ar_info())]
ON, OFF = (LEAF.answer(nvidia.AR_INFO, nvidia.ar_info(enabled)) for enabled in (True, False))
ROUTES = LEAF.forwards({2: 2, 9: 3})
FREE, STATIC = (LEAF.answer(nvidia.AR_LFT, struct.pack(">I", state << 30 | 3 << 16 | 3)) for state in (1, 2))


@pytest.mark.parametrize("frames, destination, result, adapts", [
    ([ROUTES], 9, "arrives", False),
    ([ROUTES, ON], 9, "arrives", True),
    ([ROUTES, ON], 2, "arrives", False),
    ([ROUTES, ON, OFF], 9, "arrives", False),
    ([ROUTES, LEAF.answer(nvidia.AR_INFO, nvidia.ar_info(sl_mask=2))], 9, "arrives", True),
    ([ROUTES, LEAF.answer(nvidia.AR_INFO, nvidia.ar_info(sl_mask=0))], 9, "arrives", False),
    ([ROUTES, LEAF.answer(nvidia.AR_INFO, nvidia.ar_info(disabled_transports=15))], 9, "arrives", False),
    ([ROUTES, OFF, FREE], 9, "arrives", False),
    ([FREE], 9, "unknown_table", True),
    ([STATIC], 9, "unknown_table", False),
])
def test_a_route_says_where_adaptive_routing_has_a_choice(ibscope, write_capture, frames, destination, result, adapts):
    path = write_capture(TWO_SWITCHES + frames, pcap.ERF)
    route = ibscope.json("fabric", "--route", 1, destination, path)
    assert route["result"] == result
    assert route["adaptive_at"] == [{"guid": subnet.guid(subnet.LEAF_GUID), "name": "leaf"}] * adapts
    last = ibscope("fabric", "--route", 1, destination, path).lines[-1]
    assert (last == "This is one path of several: adaptive routing may choose other ports at leaf.") == adapts
