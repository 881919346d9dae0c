"""The public library gives the command line's values, under the same names."""
import subprocess
from collections import defaultdict

import pytest

from support import paths, pcap, program
from support.link import pfc

PRINT_RECORDS = program.Program(paths.BUILD / "tests/library/print_records")
HEADERS = sorted((paths.ROOT / "lib/include/ibscope").glob("*.h"))
NO_DEFAULTS, SHOW_KEYS = "1", "2"
LIBRARY_ONLY = {"file", "time_ns", "content", "payload"}


def records(*files, status=0, **env):
    found = defaultdict(list)
    for line in PRINT_RECORDS(*files, status=status, env=env).lines:
        kind, *values = line.split("\t")
        found[kind].append(dict(value.split("=", 1) for value in values))
    return found


def flatten(value, name=""):
    """A JSON value as the library names it and writes it."""
    if isinstance(value, list) and name.endswith(("_flags", "_path")):
        return {name: ",".join(map(str, value))}
    if isinstance(value, (dict, list)):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return {path: text for key, member in members
                for path, text in flatten(member, f"{name}.{key}".lstrip(".")).items()}
    if isinstance(value, (bool, float)):
        return {name: str(value).lower() if isinstance(value, bool) else f"{value:.12g}"}
    return {} if value is None else {name: str(value)}


def shared(record):
    return {name: text for name, text in record.items() if name not in LIBRARY_ONLY and not name.endswith("_file")}


@pytest.mark.parametrize("name", ["roce/loss", "roce/rping", "roce/ipv6", "mad/queries", "mad/badkeys"])
def test_records_equal_the_json(ibscope, captures, name):
    path = captures / f"{name}.pcap"
    found = records(path)
    assert len(found["packet"]) == paths.expected(name)["frames"]
    packets = [shared(packet) for packet in found["packet"] if packet["content"] == "rdma"]
    assert packets == [flatten(packet) for packet in ibscope.json_lines("dump", "--verify-crc", path)]

    stats = ibscope.json("stats", "--verify-crc", path)
    assert shared(found["totals"][0]) == flatten(stats["capture"])
    assert sorted(sorted(shared(qp).items()) for qp in found["qp"]) == \
        sorted(sorted(flatten(qp).items()) for qp in stats["qps"])
    assert [shared(finding) for finding in found["finding"]] == [flatten(finding) for finding in stats["findings"]]


def assert_tables_equal(found, stats, fabric):
    """Returns the names of the tables that have rows."""
    management = stats["management"]
    tables = {name: stats[name] for name in ("connections", "pauses")}
    tables.update({name: management.pop(name) for name in ("transactions", "requesters", "notices")})
    tables.update({name: fabric[name] for name in ("nodes", "links", "subnet_managers", "changes")})
    tables.update(management=[management],
                  fabric=[{key: fabric[key] for key in ("partial", "gaps", "changes_omitted")}])
    for name, rows in tables.items():
        assert [shared(row) for row in found[name]] == [flatten(row) for row in rows], name
    return {name for name, rows in tables.items() if rows}


def test_tables_equal_the_json(ibscope, captures, write_capture):
    files = [*sorted(captures.glob("mad/*.pcap")), captures / "roce/rping.pcap", write_capture([pfc(3, 0xFFFF)])]
    filled = set()
    for path in files:
        filled |= assert_tables_equal(records(path), ibscope.json("stats", path), ibscope.json("fabric", path))
    assert len(filled) == 11


def test_the_fabric_starts_from_its_files(ibscope, captures, tmp_path):
    path, topology = captures / "mad/linkflap.pcap", captures / "mad/sweep.truth/001-ibnetdiscover.txt"
    truth = paths.expected("mad/sweep")["nodes"]
    names = tmp_path / "names"
    names.write_text(f'{truth[0]["guid"]} "rack 7"\n')
    found = records(path, TOPOLOGY=str(topology), NODE_NAME_MAP=str(names))
    named = {node["guid"]: node["name"] for node in found["nodes"]}
    assert set(named) == {node["guid"] for node in truth} and named[truth[0]["guid"]] == "rack 7"
    assert_tables_equal(found, ibscope.json("stats", path),
                        ibscope.json("fabric", "--topology", topology, "--node-name-map", names, path))


def test_keys_are_redacted_on_request(captures):
    path = captures / "mad/badkeys.pcap"
    shown, redacted = records(path)["packet"], records(path, REDACT_KEYS="1")["packet"]
    secrets = ("m_key", "sm_key", "b_key", "cc_key", "service_key")
    assert any(name.endswith(secrets) and int(text, 16) for packet in shown for name, text in packet.items())
    assert all("payload" in packet for packet in shown)
    assert redacted == [{name: "redacted" if name.split(".")[-1] in secrets else text
                         for name, text in packet.items() if name != "payload"} for packet in shown]


@pytest.mark.parametrize("order", [{"ALERTS_FIRST": "1"}, {}], ids=["alerts first", "packets first"])
def test_alerts_equal_those_of_watch(ibscope, order):
    seen = set()
    for path in paths.samples():
        alerts = ibscope.json_lines("watch", path)
        assert [shared(alert) for alert in records(path, RULE_FLAGS="0", **order)["alert"]] == \
            [flatten(alert) for alert in alerts], path
        seen |= {(alert["rule"], alert["state"]) for alert in alerts}
    assert seen >= {("trap", "firing"), ("finding", "firing"), ("link_down", "resolved")}


def test_alerts_take_own_rules_a_topology_and_several_files(ibscope, captures, tmp_path):
    files, own = [captures / "mad/badkeys.pcap", captures / "mad/linkflap.pcap"], tmp_path / "own.lua"
    topology = captures / "mad/sweep.truth/001-ibnetdiscover.txt"
    own.write_text('rule "own" { on = "notice", message = "{where} in {file}" }\n'
                   'rule "broken" { on = "mad", when = function(e) error("no\\27") end }')
    found = records(*files, RULE_FLAGS=NO_DEFAULTS, RULES=str(own), TOPOLOGY=str(topology), ALERTS_FIRST="1")
    arguments = ["--no-default-rules", "--rules", own, "--topology", topology, *files]
    assert found["alert"] == [flatten(alert) for alert in ibscope.json_lines("watch", *arguments)]
    assert {(alert["rule"], alert["file"]) for alert in found["alert"]} == {("own", str(file)) for file in files}
    [warning] = found["warning"]
    assert "no\\x1b" in warning["text"] and f"ibscope: {warning['text']}\n" in ibscope("watch", *arguments).stderr


@pytest.mark.parametrize("env, key", [({"RULE_FLAGS": "0"}, "redacted"),
                                      ({"RULE_FLAGS": SHOW_KEYS}, "0x1badc0de0badf00d"),
                                      ({"RULE_FLAGS": SHOW_KEYS, "REDACT_KEYS": "1"}, "redacted")])
def test_alerts_show_keys_only_on_request(captures, tmp_path, env, key):
    own = tmp_path / "own.lua"
    own.write_text('rule "key" { on = "notice", traps = 256, message = "{notice.details.m_key:x}" }')
    alerts = records(captures / "mad/badkeys.pcap", RULES=str(own), **env)["alert"]
    first = next(alert for alert in alerts if alert["rule"] == "key")
    assert first["message"] == first["notice.details.m_key"] == key
    assert key != "redacted" or "1badc0de" not in str(alerts)


def test_a_cut_file_is_damaged_and_keeps_its_results(captures, tmp_path):
    whole, cut = captures / "roce/ud.pcap", tmp_path / "cut.pcap"
    cut.write_bytes(whole.read_bytes()[:-1])
    found = records(whole, cut, status=2)
    frames = paths.expected(whole)["frames"]
    assert found["totals"][0]["frames"] == str(2 * frames - 1)
    assert (found["packet"][frames]["file"], found["packet"][frames]["frame"]) == (str(cut), "1")


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
@pytest.mark.parametrize("compiler", [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")], ids=["c", "c++"])
def test_each_header_compiles_alone(header, compiler):
    command = [*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-I", header.parents[1], "-"]
    subprocess.run(command, input=f"#include <ibscope/{header.name}>\n", text=True, check=True)


def test_files_come_in_time_order_and_an_unusable_one_costs_only_itself(captures, tmp_path):
    frames = pcap.read(captures / "roce/ud.pcap").records
    late, early = pcap.write(tmp_path / "late", frames[10:]), pcap.write(tmp_path / "early", frames[:10])
    found = records(late, tmp_path / "missing", early, status=2)  # IBS_STATUS_DAMAGED
    assert [packet["file"] for packet in found["packet"]] == [str(early)] * 10 + [str(late)] * (len(frames) - 10)
