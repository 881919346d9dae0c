"""`ibscope devices`, and the choice of a device with -d, on made-up sysfs trees."""
import shlex
import socket

import pytest
from support import limits, paths, sysfs
from support.watching import program, run

# Names that no real adapter has, so that the machine's own cannot answer for them.
MACHINE = {"made_10": sysfs.roce_adapter("eth7"), "made_2": sysfs.INFINIBAND_ADAPTER, "soft0": sysfs.soft_roce("eth8")}


@pytest.fixture
def machine(tmp_path):
    return sysfs.write(tmp_path, **MACHINE)


def test_json_shows_an_infiniband_adapter(ibscope, machine):
    devices = ibscope.json("devices", env=machine)["devices"]
    assert [device["name"] for device in devices] == ["made_2", "made_10", "soft0"]
    assert "libibverbs" in devices[0].pop("query_error")
    assert devices[0] == {
        "name": "made_2", "description": "node01 HCA-1", "board_id": "MT_0000000223", "fw_ver": "20.39.1002",
        "node_guid": "0xb8599f0300d41f2a", "sys_image_guid": "0xb8599f0300d41f28",
        "ports": [
            {"port": 1, "state": "ACTIVE", "physical_state": "LinkUp", "rate": "200 Gb/sec (4X HDR)",
             "link_layer": "InfiniBand", "lid": 28, "sm_lid": 1,
             "gids": [{"index": 0, "gid": "fe80::b859:9f03:d4:1f2a"}],
             "p_keys": [{"index": 0, "p_key": 0xFFFF}, {"index": 10, "p_key": 0x8012}],
             "capture_command": "ibdump -d made_2 -i 1 -w - | ibscope capture -"},
            {"port": 2, "state": "DOWN", "link_layer": "InfiniBand", "gids": [], "p_keys": [],
             "capture_command": "ibdump -d made_2 -i 2 -w - | ibscope capture -"}]}


def test_json_shows_roce_gids_and_soft_roce(ibscope, machine):
    _, hardware, soft = ibscope.json("devices", env=machine)["devices"]
    assert hardware["ports"][0]["gids"] == [
        {"index": 0, "gid": "fe80::ba59:9fff:fed4:1f2a", "roce_version": 1, "interface": "eth7"},
        {"index": 11, "gid": "::ffff:192.0.2.1", "roce_version": 2, "interface": "eth7"}]
    assert "lid" not in hardware["ports"][0]
    assert soft["soft_roce_interface"] == "eth8"
    assert soft["ports"][0]["capture_command"] == "ibscope capture -d soft0 -i 1"


def test_text_shows_the_same(ibscope, machine):
    lines = [" ".join(line.split()) for line in ibscope("devices", env=machine).lines]
    for line in ("board MT_0000000223", "node GUID 0xb8599f0300d41f2a", "rate 200 Gb/sec (4X HDR)", "LID 28",
                 "P_Keys 0xffff 0x8012", "GID 11 ::ffff:192.0.2.1, RoCE v2, on eth7",
                 "capture with ibscope capture -d soft0 -i 1"):
        assert line in lines


def test_ibdump_is_not_offered_for_another_makers_adapter(ibscope, tmp_path):
    env = sysfs.write(tmp_path, made_0=sysfs.roce_adapter("eth7", vendor="0x14e4"))
    assert ibscope.json("devices", env=env)["devices"][0]["ports"][0]["capture_command"] is None
    assert "ibdump" not in ibscope("devices", env=env).stdout
    message = ibscope("dump", "-d", "made_0", env=env, status=2).stderr
    assert "mirror port" in message and "ibdump -d" not in message


def test_b_is_refused_on_the_rdma_sniffer(ibscope, machine, tmp_path):
    """The preloaded library makes libpcap claim the adapter, as one that is built with the sniffer does."""
    source = """#include <pcap.h>
        static pcap_if_t adapter = {.name = "made_2", .description = "RDMA sniffer"};
        int pcap_findalldevs(pcap_if_t **all, char *reason) { *all = &adapter; return 0; }
        void pcap_freealldevs(pcap_if_t *all) {}"""
    if paths.sanitized():
        pytest.skip(limits.SANITIZED)
    run(program("cc"), "-shared", "-fPIC", "-xc", "-o", tmp_path / "sniffer.so", "-", input=source)
    env = {**machine, "LD_PRELOAD": str(tmp_path / "sniffer.so")}
    assert "-b cannot be" in ibscope("capture", "-d", "made_2", "-b", "14", env=env, cwd=tmp_path, status=2).stderr


def test_missing_and_garbled_attributes_are_left_out(ibscope, tmp_path):
    garbled = {"node_guid": "n/a", "board_id": "", "fw_ver/is_a_folder": "", "ports/1/lid": "none",
               "ports/1/gids/0": "?", "ports/1/pkeys/0": "0x12345", "ports/notes": ""}
    bare, odd = ibscope.json("devices", env=sysfs.write(tmp_path, bare={}, odd=garbled))["devices"]
    assert set(bare) == set(odd) == {"name", "query_error", "ports"}
    assert [(set(port), port["gids"], port["p_keys"]) for port in odd["ports"]] == [
        ({"port", "gids", "p_keys", "capture_command"}, [], [])]


def test_names_stay_text_and_commands_stay_one_command(ibscope, tmp_path):
    env = sysfs.write(tmp_path, **{"a;b $c": {**sysfs.soft_roce("eth0"), "node_desc": "x\x1b[2J\udcff"}})
    assert "x\\x1b[2J\\xff" in ibscope("devices", env=env).stdout
    command = ibscope.json("devices", env=env)["devices"][0]["ports"][0]["capture_command"]
    assert shlex.split(command) == ["ibscope", "capture", "-d", "a;b $c", "-i", "1"]


def test_without_devices_it_says_so_and_lists_the_interfaces(ibscope, tmp_path):
    env = sysfs.write(tmp_path)
    text = ibscope("devices", env=env).stdout
    assert "no RDMA device" in text and "\n  lo " in text
    document = ibscope.json("devices", env=env)
    assert document["devices"] == []
    assert {each["name"] for each in document["interfaces"]} == {name for _, name in socket.if_nameindex()}


@pytest.mark.parametrize("arguments, words", [
    ("dump -d made_2 -i 2", "no RDMA sniffer for it; let ibdump do the capturing: ibdump -d made_2 -i 2 -w - | "
                            "ibscope dump -"),
    ("dump -i made_2:2", "ibdump -d made_2 -i 2 -w -"),
    ("capture --ib-dev=made_10 --ib-port=1", "ibdump -d made_10 -i 1 -w - | ibscope capture -"),
    ("capture", "ibdump -d made_2 -i 1 -w -"),
    ("capture -i 2", "ibdump -d made_2 -i 2 -w -"),
    ("capture -d made_3", "no RDMA device 'made_3'; choose one of made_2, made_10, soft0"),
    ("capture -d made_2 -i 3", "made_2 has no port 3"),
    ("capture -d made_2 -i eth0", "-i takes a port's number"),
    ("capture -d lo", "lo is a network interface, not an RDMA device: use -i lo"),
    ("capture -i ''", "-i needs an interface's name"),
])
def test_a_port_that_cannot_be_had_gets_cause_and_cure(ibscope, machine, tmp_path, arguments, words):
    result = ibscope(*shlex.split(arguments), env=machine, cwd=tmp_path, status=2)
    assert words in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "sniffer.pcap").exists()


def test_capture_on_a_machine_without_devices_points_to_interfaces(ibscope, tmp_path):
    assert "name a network interface with -i" in ibscope("capture", env=sysfs.write(tmp_path), status=2).stderr
