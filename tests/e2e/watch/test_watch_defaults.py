"""The default rules, on the recordings and at the edges of their thresholds."""
import json
from collections import Counter

import pytest

from support import mad, paths, pcap, subnet
from support.watching import (FLAP_BY_TRAPS, MASTER, STANDBY, Watch, counters, idle, link_trap, of_rule, port_trap,
                              seconds, sm_poll, states, trap)

TOPOLOGY = "mad/sweep.truth/001-ibnetdiscover.txt"
FLAPPING_CABLE = "MF0;leaf02:MSB7800/U1 port 3 to oss02 HCA-1 port 1"


@pytest.mark.parametrize("name", ["linkflap", "badkeys", "handover"])
def test_counts_add_up_to_what_opensm_logged(ibscope, captures, name):
    truth = paths.expected(f"mad/{name}")
    counted = Counter()
    for alert in of_rule(ibscope.json_lines("watch", captures / f"mad/{name}.pcap"), "trap"):
        counted[str(alert["trap_number"])] += alert["count"]
    assert counted == {**truth.get("report_counts", {}), **truth.get("trap_counts", {})}


def test_each_unplugged_cable_is_named(ibscope, captures):
    found = ibscope.json_lines("watch", "--topology", captures / TOPOLOGY, captures / "mad/linkflap.pcap")
    uplink = "MF0;spine02:MQM8700/U1 port 2 to MF0;leaf01:MQM8700/U1 port 12"
    # The commands in linkflap.truth/events.tsv.
    assert [(alert["where"], alert["state"]) for alert in of_rule(found, "link_down")] == [
        (uplink, "firing"), (uplink, "resolved"), ("MF0;leaf01:MQM8700/U1 port 5 to gpu04 mlx5_0 port 1", "firing")]
    [flap] = of_rule(found, "link_flap")
    assert (flap["where"], flap["count"]) == (FLAPPING_CABLE, 3)
    assert [alert["time"] for alert in found] == sorted(alert["time"] for alert in found)


def test_the_name_map_names_a_node_that_no_sweep_shows(alerts, tmp_path):
    names = tmp_path / "names"
    names.write_text('0x0002c90300000011 "rack 7 storage"\n')
    gone = pcap.at(0, mad.report(65, mad.gid_details("fe80::2:c903:0:11"), issuer_lid=1))
    assert alerts([gone], "--node-name-map", names)[0]["where"] == "rack 7 storage"


def test_handover_and_failover(ibscope, captures):
    found = ibscope.json_lines("watch", "--topology", captures / TOPOLOGY, captures / "mad/handover.pcap")
    assert [alert["where"] for alert in of_rule(found, "sm_change")] == ["mgmt02 mlx5_0", "mgmt01 mlx5_0"]
    assert [(alert["where"], alert["state"]) for alert in of_rule(found, "sm_silent")] == [
        ("mgmt02 mlx5_0", "firing"), ("mgmt02 mlx5_0", "resolved")]
    assert not of_rule(found, "two_masters")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_keys_are_redacted_unless_asked_for(ibscope, captures, rules, form):
    own = rules('rule "key" { on = "notice", traps = 256, message = "key {notice.details.m_key:x}" }')
    command = ["watch", *form, *own, captures / "mad/badkeys.pcap"]
    assert "1badc0de0badf00d" not in ibscope(*command).stdout
    assert "key 0x1badc0de0badf00d" in ibscope(*command, "--show-keys").stdout


def test_a_vendor_notice_and_an_unknown_trap(alerts):
    vendor, unknown = alerts([trap(0, 128, generic=False, producer=0x0002C9, kind=mad.FATAL), trap(0, 999)])
    assert (vendor["severity"], vendor["trap_number"], vendor["notice"]["vendor_id"]) == ("critical", None, 0x2C9)
    assert unknown["trap_number"] == 999 and "manual" in unknown["message"]


def test_repeats_fold_into_ever_longer_windows(alerts):
    found = of_rule(alerts([port_trap(time + 0.5 * (time > 0)) for time in range(40)]), "trap")
    assert [(seconds(alert), alert["count"]) for alert in found] == [(0, 1), (5, 4), (15, 10), (35, 20), (39.5, 5)]
    assert (seconds(found[1], "first_time"), seconds(found[1], "last_time"), found[1]["frame"]) == (1.5, 4.5, 2)
    assert len({alert["id"] for alert in found}) == 1


def test_after_a_quiet_window_the_next_is_sent_at_once(alerts):
    assert [seconds(alert) for alert in alerts([port_trap(0), port_trap(5.001), idle(100)])] == [0, 5.001]


def test_sources_have_ids_of_their_own_that_hold_across_runs(alerts):
    records = [port_trap(0), port_trap(0, port=2), port_trap(0, lid=3), trap(0, 130, mad.port_details(2, 1))]
    first, second = ({alert["source"]: alert["id"] for alert in alerts(order)} for order in (records, records[::-1]))
    assert first == second and len(set(first.values())) == 4


def bad_p_key(time, sender=7):
    refuser = 20 + int(time)
    return trap(time, 257, mad.bad_key_details(sender, refuser, 0x8001), issuer_lid=refuser)


@pytest.mark.parametrize("more", [-1, 0, 1])
@pytest.mark.parametrize("rule, threshold, event, step", [
    ("link_flap", 5, link_trap, 10),
    ("link_flap", 5, lambda time: link_trap(time, build=mad.report), 10),
    ("trap_storm", 10, port_trap, 4),
    ("key_violations", 5, bad_p_key, 10),
], ids=["flap", "flap-by-reports", "storm", "keys"])
def test_thresholds(alerts, rules, rule, threshold, event, step, more):
    records = [*(event(n * step) for n in range(threshold + more)), idle(1000)]
    found = of_rule(alerts(records, *rules(FLAP_BY_TRAPS)), rule)
    if more < 0:
        assert not found
        return
    firing, resolved = found
    assert (firing["state"], firing["count"], firing["frame"]) == ("firing", threshold, threshold)
    assert (resolved["state"], resolved["count"], resolved["id"]) == ("resolved", 0, firing["id"])
    assert seconds(resolved) == (threshold + more - 1) * step + (5 if rule == "trap_storm" else 60)


@pytest.mark.parametrize("rule, records, fires", [
    ("link_flap", [link_trap(time) for time in (0, 10, 20, 30, 60)], True),
    ("link_flap", [link_trap(time) for time in (0, 10, 20, 30, 60.001)], False),
    ("link_flap", [link_trap(time) for time in (0, 58, 59, 61, 62, 63)], True),
    ("link_flap", [link_trap(time, lid=2 + time % 2) for time in range(8)], False),
    ("link_flap", [port_trap(time) for time in range(8)], False),
    ("trap_storm", [port_trap(5 * n) for n in range(10)], True),
    ("trap_storm", [port_trap(n + 4.001 * (n > 4)) for n in range(10)], False),
    ("key_violations", [bad_p_key(time, sender=7 + time % 2) for time in range(8)], False),
])
def test_the_edges_of_windows(alerts, rules, rule, records, fires):
    assert states(alerts(records, *rules(FLAP_BY_TRAPS)), rule) == ["firing"] * fires


def test_a_key_violation_that_names_no_sender(ibscope, capture):
    result = ibscope("watch", "--json", capture([bad_p_key(time, sender=0) for time in range(5)]))
    [violations] = of_rule(result.json_lines(), "key_violations")
    assert violations["message"].startswith("an unknown node: keeps sending wrong keys") and not result.stderr


def test_readings_may_lie_days_apart(alerts):
    week = 7 * 24 * 3600
    records = [*sm_poll(0, 1, MASTER), counters(1), *sm_poll(week, 2, MASTER), counters(week + 1, symbol_errors=5)]
    assert [alert["rule"] for alert in alerts(records)] == ["sm_change", "counter_errors"]


@pytest.mark.parametrize("old_guid", [None, 0x4000, 0x6000])
@pytest.mark.parametrize("new_guid", [0x4100, 0x6100])
def test_a_link_that_comes_up_to_another_switch_is_resolved(alerts, old_guid, new_guid):
    """Their GUIDs lie below that of the leaf, or above."""
    here, leaf, spine = subnet.HERE, subnet.LEAF, subnet.LEAF.via(2, 1)
    frames = [*here.node(0x100, "host"), here.port(1, lid=1),
              *leaf.node(subnet.LEAF_GUID, "leaf", subnet.SWITCH, 4), leaf.port(0, lid=50), leaf.port(1), leaf.port(2)]
    if old_guid:
        frames += [*spine.node(old_guid, "old", subnet.SWITCH, 4), spine.port(0, lid=60), spine.port(1)]
    later = [*spine.node(new_guid, "new", subnet.SWITCH, 4), spine.port(0, lid=61), leaf.port(2, state=subnet.INIT)]
    records = [*enumerate([*frames, leaf.port(2, state=subnet.DOWN)]), *enumerate(later, 100)]
    assert states(alerts([pcap.at(*timed) for timed in records]), "link_down") == ["firing", "resolved"]


def test_a_condition_can_begin_again(alerts, rules):
    records = [link_trap(start + n) for start in (0, 500) for n in range(5)]
    assert states(alerts(records, *rules(FLAP_BY_TRAPS)), "link_flap") == ["firing", "resolved", "firing"]


def test_windows_go_on_after_the_clock_is_set_back(alerts):
    records = [idle(10**6), *(port_trap(n) for n in range(10)), idle(20)]
    assert [seconds(alert) for alert in of_rule(alerts(records), "trap_storm")] == [9, 14]


def falls_silent():
    """A master answers three polls, ten seconds apart, and then none."""
    return [record for n in range(9) for record in sm_poll(10 * n, 1, MASTER if n < 3 else None)]


def timeline(found):
    return [(alert["rule"], seconds(alert), alert["count"]) for alert in found]


@pytest.mark.parametrize("ahead", [100, 10**9])
def test_waits_for_answers_go_on_after_the_clock_is_set_back(alerts, ahead):
    records = [*falls_silent(), idle(80.1)]
    found = timeline(alerts([idle(ahead), *records]))
    assert ("sm_silent", 50, 1) in found and found == timeline(alerts(records))


def test_two_clocks_that_take_turns_close_nothing_early(alerts):
    """Every 10 ms, a frame from an interface that is a minute behind."""
    ask, answer = sm_poll(101, 1, MASTER)
    records = [*sm_poll(100, 1, MASTER), ask]
    for n in range(1, 11):
        records += [idle(41 + n / 100), port_trap(101 + n / 100)]
    found = alerts([*records, answer._replace(time_ns=answer.time_ns + pcap.SECOND // 5)])
    assert timeline(found) == [("trap", 101.01, 1), ("trap_storm", 101.1, 10), ("trap", 101.2, 9)]


def test_two_stale_frames_cost_no_answer(alerts):
    ask, answer = sm_poll(101, 1, MASTER)
    assert not alerts([*sm_poll(100, 1, MASTER), ask, idle(10), idle(12), answer, idle(102), idle(120)])
    assert alerts([*sm_poll(100, 1, MASTER), ask, idle(10), idle(12), idle(102), idle(120)])


def test_a_clock_that_is_ahead_and_speaks_seldom_closes_nothing_early(alerts, rules):
    records = [idle(100)]
    for tenth in range(1, 600):
        ask, answer = sm_poll(tenth / 10, 1, MASTER)
        records += [ask, *[idle(100 + tenth / 10)] * (tenth % 30 == 0), answer]
        records += [link_trap(tenth / 10, build=mad.report)] * (tenth % 140 == 1)
    found = [alert for alert in alerts(records, *rules(FLAP_BY_TRAPS)) if "Report(Notice)" not in alert["message"]]
    assert [(rule, time) for rule, time, _ in timeline(found) if rule != "trap"] == [("link_flap", 56.1)]


def polls(*answers):
    return [record for time, answer in enumerate(answers) for record in sm_poll(time * 3, *answer)]


@pytest.mark.parametrize("answers, expected", [
    ([(1, MASTER), (2, STANDBY), (1, MASTER)], {}),
    ([(1, MASTER), (2, MASTER), (2, MASTER)], {"sm_change": ["firing"]}),
    ([(1, MASTER), (2, MASTER), (1, STANDBY), (1, MASTER)], {"sm_change": ["firing"] * 2}),
    ([(1, MASTER), (2, MASTER), (1, MASTER), (3, STANDBY)], {"sm_change": ["firing"] * 2, "two_masters": ["firing"]}),
    ([(1, MASTER), (2, MASTER), (1, MASTER), (2, STANDBY)],
     {"sm_change": ["firing"] * 2, "two_masters": ["firing", "resolved"]}),
    ([(1, MASTER), (1,), (1, MASTER), (1,), (1, MASTER)], {}),
    ([(1, MASTER), (1,), (1,)], {"sm_silent": ["firing"]}),
    ([(1, MASTER), (1,), (1,), (1,), (1, MASTER)], {"sm_silent": ["firing", "resolved"]}),
    ([(1, MASTER), (2, STANDBY), (2,), (2,), (2,)], {}),
])
def test_subnet_managers(alerts, answers, expected):
    found = alerts([*polls(*answers), idle(3 * len(answers) + 1)])
    assert {rule: states(found, rule) for rule in ("sm_change", "two_masters", "sm_silent") if
            of_rule(found, rule)} == expected


def test_error_counters_that_rise(alerts):
    [alert] = alerts([counters(0, symbol_errors=10, discards=1), counters(60, symbol_errors=17, discards=3)])
    assert (alert["rule"], alert["where"], alert["frame"]) == ("counter_errors", "lid:2 port 1", 2)
    assert "symbol_error_counter +7, port_xmit_discards +2 in 1 min, 0.15 a second." in alert["message"]


@pytest.mark.parametrize("later", [{"symbol_errors": 10, "sent_data": 999}, {"symbol_errors": 0},
                                   {"symbol_errors": 20, "port": 2}, {"symbol_errors": 20, "lid": 3},
                                   {"symbol_errors": 20, "status": 0x1C}])
def test_counters_that_do_not(alerts, later):
    assert not of_rule(alerts([counters(0, symbol_errors=10), counters(60, **later)]), "counter_errors")


def test_findings_of_warning_and_above_are_folded(ibscope, captures):
    found = ibscope.json_lines("watch", captures / "roce/loss.pcap")
    assert {(alert["rule"], alert["kind"]) for alert in found} == {("finding", "packet_loss")}
    assert max(Counter(alert["id"] for alert in found).values()) == 2 < max(alert["count"] for alert in found)
    assert not ibscope("watch", captures / "roce/atomic.pcap").lines


def test_selection_narrows_notices_and_findings(ibscope, captures):
    found = ibscope.json_lines("watch", "--where", "lrh.slid == 5", captures / "mad/badkeys.pcap")
    assert [alert["trap_number"] for alert in found] == [256, 259, 131]
    assert not ibscope("watch", "--where", "bth.opcode == 0x64", captures / "roce/loss.pcap").lines


@pytest.mark.parametrize("severity, status", [("error", 1), ("critical", 0)])
def test_fail_on(ibscope, captures, severity, status):
    assert ibscope("watch", "--fail-on", severity, captures / "mad/badkeys.pcap", status=status).lines


def test_a_cut_file_still_flushes_what_was_folded(ibscope, capture):
    path = capture([port_trap(n / 10) for n in range(4)])
    path.write_bytes(path.read_bytes()[:-9])
    assert [alert["count"] for alert in ibscope.json_lines("watch", path, status=3)] == [1, 2]


def test_a_hostile_description_stays_text(ibscope, capture):
    sweep = subnet.Route().node(0x10, b'\x1b[2J"\n\xff{summary}%s', subnet.SWITCH, 4)
    path = capture([*sweep, subnet.Route().port(0, lid=2), link_trap(1)])
    shown = r'\x1b[2J"\x0a\xff{summary}%s'
    [line] = ibscope("watch", path).lines
    assert f" trap: {shown}: trap 128 " in line
    assert json.loads(ibscope("watch", "--json", path).stdout)["where"] == shown


@pytest.mark.threads
def test_windows_close_while_the_pipe_is_quiet(ibscope, rules):
    with Watch(ibscope, *rules('rule "trap" { fold = 0.3 } rule "trap_storm" { resolve_after = 0.3 }')) as watch:
        watch.send(*(port_trap(0) for _ in range(12)))
        watch.alert("trap_storm", state="resolved")
        watch.alert("trap", 2)
        assert [alert["count"] for alert in of_rule(watch.alerts, "trap")] == [1, 11]
        watch.finish()
