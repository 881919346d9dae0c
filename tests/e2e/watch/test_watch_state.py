"""--state: what one run hands to the next."""
import hashlib
import shutil
from pathlib import Path

import pytest

from support import paths
from support.tree import Tree
from support.watching import MASTER, Watch, counters, idle, of_rule, port_trap, sm_poll, until

UPLINK = ("leaf2", 5)
FIRST_FORMAT = Path(__file__).with_name("first_format.state")


def story(alerts):
    return [(alert["rule"], alert["state"], alert["id"], alert["message"]) for alert in alerts
            if alert["severity"] != "info" and alert["rule"] not in ("trap", "finding")]


def troubled_day():
    """The records before and after second 1,000, at which `first_format.state` was written."""
    tree = Tree().sweep(0)
    for start in (30, 60):
        tree.change(start, off=[UPLINK]).change(start + 15, on=[UPLINK])
    tree.change(100, off=["gpu002", "gpu003", "gpu004"]).change(200, off=["leaf3"])
    tree.records += [*sm_poll(300, 7, MASTER), counters(400, 4), *(port_trap(990 + n, 4) for n in range(9)), idle(1000)]
    before, tree.records = tree.records, [port_trap(1001, 4)]
    tree.change(1100, on=["leaf3"]).change(1200, off=[UPLINK]).change(1300, on=["gpu002", "gpu003", "gpu004"])
    return before, [*tree.records, *sm_poll(1400, 8, MASTER), counters(1500, 4, symbol_errors=9), idle(1600)]


AFTERWARDS = [("trap_storm", "firing"), ("trap_storm", "resolved"), ("switch_down", "resolved"),
              ("link_flap", "firing"), ("hosts_down", "resolved"), ("sm_change", "firing"),
              ("counter_errors", "firing")]


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


def test_two_runs_give_the_alerts_of_one(alerts, state):
    before, after = troubled_day()
    first, second = alerts(before, "--state", state), alerts(after, "--state", state)
    assert [entry[:2] for entry in story(second)] == AFTERWARDS
    assert story(first + second) == story(alerts(before + after))
    assert sum(alert["count"] for alert in of_rule(first + second, "trap") if alert["trap_number"] == 129) == 10
    assert not of_rule(alerts(after), "switch_down") and state.stat().st_mode & 0o777 == 0o600


def test_a_file_of_the_first_format_is_read(alerts, state):
    shutil.copy(FIRST_FORMAT, state)
    assert [entry[:2] for entry in story(alerts(troubled_day()[1], "--state", state))] == AFTERWARDS


@pytest.mark.threads
def test_it_survives_kill_and_alertmanager_keeps_the_alert(ibscope, state, manager):
    tree = Tree().sweep(0)
    with Watch(ibscope, "--state", state) as watch:
        watch.send(*tree.change(10, off=["leaf3"]).records, idle(20))
        down = watch.alert("switch_down")
        until(lambda: down["message"].encode() in state.read_bytes())
    manager.start()
    tree.records.clear()
    with Watch(ibscope, "--state", state, "--min-severity=error", "--sink", f"alertmanager:{manager.url}") as watch:
        assert manager.shows("switch_down")["switch_down"]["annotations"]["id"] == down["id"]
        watch.send(*tree.change(100, on=["leaf3"]).records, idle(110))
        watch.alert("switch_down", state="resolved", id=down["id"])
        until(lambda: manager.active() == {})
        assert len(watch.alerts) == 1


def test_a_log_is_not_told_twice(ibscope, state, tmp_path):
    truth = paths.CAPTURES / "incidents/leaf_down.truth"
    whole, log = (truth / "opensm-gpu001.log").read_text(), tmp_path / "log"
    runs, topology = [], truth / "ibnetdiscover-before.txt"
    for text in whole[:whole.index("Dec 29 15:45:43")], whole, whole:
        log.write_text(text)
        runs.append(ibscope.json_lines("watch", "--state", state, "--topology", topology, log))
    assert [[entry[:2] for entry in story(run)] for run in runs] == [
        [("switch_down", "firing")], [("switch_down", "resolved")], []]
    counts = [alert["count"] for run in runs for alert in run if alert.get("trap_number") == 128]
    assert sum(counts) == whole.count("num:128")


def test_a_new_topology_file_is_a_later_state(alerts, state, tmp_path):
    tree, topology = Tree(), tmp_path / "topology"
    topology.write_text(tree.ibnetdiscover())
    assert not alerts([idle(0)], "--state", state, "--topology", topology)
    topology.write_text(tree.change(1, off=["leaf3"]).ibnetdiscover())
    assert [alert["rule"] for alert in alerts([idle(9)], "--state", state, "--topology", topology)] == ["switch_down"]


def test_the_alerts_of_a_rule_that_is_gone_resolve(alerts, rules, state):
    alerts(Tree().sweep(0).change(10, off=["leaf3"]).records, "--state", state)
    [alert] = alerts([idle(20)], "--state", state, *rules('rule "switch_down" { enabled = false }'))
    assert (alert["rule"], alert["state"]) == ("switch_down", "resolved")


def sealed(data):
    return data + hashlib.sha256(data).digest()


@pytest.mark.parametrize("spoil, words", [
    (lambda data: data[:len(data) // 2], "damaged"), (lambda data: b"", "damaged"),
    (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "damaged"),
    (lambda data: sealed(data[:-32].replace(b"state 1", b"state 2")), "another version")])
def test_a_file_that_cannot_be_used_is_set_aside(ibscope, capture, state, spoil, words):
    spoilt = spoil(FIRST_FORMAT.read_bytes())
    for name in "state.unusable", "state.unusable-2":
        state.write_bytes(spoilt)
        result = ibscope("watch", "--state", state, capture([port_trap(0)]))
        assert words in result.stderr and name in result.stderr and len(result.lines) == 1
        assert state.with_name(name).read_bytes() == spoilt
    assert not ibscope("watch", "--state", state, capture([port_trap(9)])).stderr


def test_a_path_that_will_not_do_is_refused(ibscope, capture, tmp_path):
    path = capture([port_trap(0)])
    before = path.read_bytes()
    for bad in path, tmp_path, tmp_path / "no/such/folder", "-":
        result = ibscope("watch", "--state", bad, path, status=2)
        assert result.stderr and not result.lines
    assert path.read_bytes() == before


def test_no_key_is_kept(ibscope, captures, rules, state):
    own = rules('rule "key" { on = "notice", traps = 256, resolve_after = "1h" }')
    assert "1badc0de0badf00d" in ibscope("watch", "--json", "--show-keys", *own, captures / "mad/badkeys.pcap").stdout
    ibscope("watch", "--state", state, *own, captures / "mad/badkeys.pcap")
    assert b"trap 256" in state.read_bytes() and bytes.fromhex("1badc0de0badf00d") not in state.read_bytes()
