"""One cause is one alert. What was done to the fabric says which."""
from collections import Counter
from pathlib import Path

import pytest

from support import mad, paths, pcap, subnet
from support.tree import Tree
from support.watching import counters, idle, link_trap, of_rule, seconds, states

LEAF_DOWN = paths.CAPTURES / "incidents/leaf_down"
HOUR = 3600
UPLINK, HOST_LINK = ("leaf2", 5), ("leaf2", 1)


def serious(alerts):
    return [alert for alert in alerts if alert["severity"] != "info"]


def story(alerts):
    return [(alert["rule"], alert["state"]) for alert in serious(alerts)]


def names(nodes):
    return sorted(node["name"].split()[0] for node in nodes)


def ends(alert):
    return [{(end["name"].split()[0], end["port"]) for end in (link["a"], link["b"])} for link in alert["links"]]


@pytest.fixture
def tree():
    return Tree().sweep(0)


@pytest.fixture(params=["capture", "log"])
def watch(request, ibscope, alerts, tmp_path):
    """The alerts for what was done to a tree, as the wire shows it and as OpenSM's log does."""
    def from_log(tree, *arguments):
        (tmp_path / "topology").write_text(Tree().ibnetdiscover())
        (tmp_path / "log").write_text("".join(tree.log))
        return ibscope.json_lines("watch", "--topology", tmp_path / "topology", tmp_path / "log", *arguments)
    return from_log if request.param == "log" else lambda tree, *arguments: alerts(tree.records, *arguments)


@pytest.mark.parametrize("inputs", [
    [f"{LEAF_DOWN}.pcap.zst"], [f"{LEAF_DOWN}.truth/opensm-gpu001.log"],
    [f"{LEAF_DOWN}.truth/opensm-gpu001.log", "--topology", f"{LEAF_DOWN}.truth/ibnetdiscover-before.txt"],
], ids=["capture", "log alone", "log and topology"])
def test_a_recorded_leaf_loses_power(ibscope, inputs):
    truth, found = paths.expected(LEAF_DOWN), ibscope.json_lines("watch", *inputs)
    down, back = serious(found)
    assert (down["rule"], down["severity"], back["state"], back["id"]) == (
        "switch_down", "critical", "resolved", down["id"])
    assert [node["guid"] for node in down["nodes"]] == [
        action["node"]["guid"] for action in truth["actions"] if action["action"] == "power_off"]
    assert names(down["cut_off"]) == truth["hosts_ever_cut_off"] and "20 hosts: gpu[061-080]." in down["message"]
    traps = [alert for alert in of_rule(found, "trap") if alert["trap_number"] == 128]
    assert {alert["explained_by"] for alert in traps} == {down["id"]}
    # On the wire, ibsim's two traps from each spine have one ID, and so pass for one that was sent again.
    logged = Path(f"{LEAF_DOWN}.truth/opensm-gpu001.log").read_text().count("num:128")
    assert sum(alert["count"] for alert in traps) == (logged if "log" in Path(inputs[0]).suffix else logged // 2)


def test_a_dead_spine_cuts_off_nobody(watch, tree):
    down, back = serious(watch(tree.change(10, off=["spine2"]).change(60, on=["spine2"])))
    assert (down["rule"], down["severity"], down["cut_off"], len(down["links"])) == ("switch_down", "error", [], 6)
    assert (names(down["nodes"]), back["state"]) == (["spine2"], "resolved")


def test_a_cause_is_named_within_seconds_however_long_the_silence_after_it(alerts, tree):
    [down] = serious(alerts([*tree.change(10, off=["leaf3"]).records, idle(HOUR)]))
    assert 10 < seconds(down) < 12


def test_what_lies_behind_dead_switches_is_not_dead(watch, tree):
    found = serious(watch(tree.change(10, off=["spine1", "spine2"])))
    assert sorted(alert["where"] for alert in found) == ["spine1", "spine2"]
    assert names(node for alert in found for node in alert["cut_off"]) == [f"gpu{n:03}" for n in range(5, 13)]


def test_the_last_spine_to_die_cuts_the_hosts_off(watch, tree):
    found = serious(watch(tree.change(10, off=["spine1"]).change(100, off=["spine2"]).change(200, on=["spine1"])))
    assert [(alert["where"], alert["severity"], len(alert["cut_off"])) for alert in found
            if alert["state"] == "firing"] == [
        ("spine1", "error", 0), ("spine2", "critical", 8), ("spine2", "critical", 0)]


def test_a_replaced_switch_is_one_recabling(alerts, tree):
    tree.change(10, off=["spine2"]).nodes["spine2"] = tree.nodes["spine2"]._replace(guid=0x999000, description="new")
    found = serious(alerts(tree.change(100, on=["spine2"]).records))
    assert story(found) == [("switch_down", "firing"), ("recabled", "firing"), ("switch_down", "resolved")]
    assert len(found[1]["links"]) == 6 and found[2]["message"] == "spine2: the cabling has changed"


def test_a_host_that_was_down_before_or_stays_down_is_its_own_cause(watch, tree):
    tree.change(10, off=["gpu005"]).change(100, off=["leaf2"]).change(150, off=["gpu006"]).change(200, on=["leaf2"])
    found = serious(watch(tree.change(300, off=["gpu012"])))
    assert [(alert["rule"], names(alert["cut_off"])) for alert in found if alert["state"] == "firing"] == [
        ("link_down", ["gpu005"]), ("switch_down", ["gpu006", "gpu007", "gpu008"]), ("link_down", ["gpu006"]),
        ("link_down", ["gpu012"])]


def test_our_own_cable_is_no_dead_switch(alerts, tree):
    assert story(alerts(tree.change(10, off=[("gpu001", 1)]).records)) == [("link_down", "firing")]


def test_reboots_are_one_alert_and_never_a_flap(watch, tree):
    hosts = [f"gpu{n:03}" for n in range(3, 12)]
    for start in (100, HOUR, 2 * HOUR):
        tree.change(start, off=hosts[:1]).change(start + 4, off=hosts[1:]).change(start + 60, on=hosts)
        tree.change(start + 90, off=hosts[:5]).change(start + 95, on=hosts[:5])
    found = serious(watch(tree))
    assert {alert["rule"] for alert in found} == {"link_down", "hosts_down"}
    assert of_rule(found, "hosts_down")[0]["where"] == "gpu[003-011]"
    assert {alert["state"] for alert in {alert["id"]: alert for alert in found}.values()} == {"resolved"}


def test_hosts_that_stay_down_stay_in_the_alert(watch, tree):
    hosts = [f"gpu{n:03}" for n in range(2, 13)]
    tree.change(10, off=hosts).change(60, on=hosts[:3]).change(63, on=hosts[4:-1]).change(200, on=["gpu005", "gpu012"])
    found = serious(watch(tree))
    assert [(alert["state"], alert["where"]) for alert in found] == [
        ("firing", "gpu[002-012]"), ("firing", "gpu[005,012]"), ("resolved", "gpu[005,012]")]
    assert len({alert["id"] for alert in found}) == 1 and names(found[1]["nodes"]) == ["gpu005", "gpu012"]


def flap(tree, cable, starts):
    for start in starts:
        tree.change(start, off=[cable]).change(start + 15, on=[cable])
    return tree


@pytest.mark.parametrize("cable, far_end", [(HOST_LINK, ("gpu005", 1)), (UPLINK, ("spine1", 3))])
def test_the_third_fall_is_a_flap_and_later_ones_fold_into_it(watch, tree, cable, far_end):
    found = watch(flap(tree, cable, range(30, 300, 30)).change(2 * HOUR, off=["gpu012"]))
    assert story(found)[:-1] == [*[("link_down", "firing"), ("link_down", "resolved")] * 2,
                                 ("link_flap", "firing"), ("link_flap", "resolved")]
    # Upstream's log cannot tell the two cables between these switches apart.
    assert ends(of_rule(found, "link_flap")[0]) in ([{cable, far_end}], [{("leaf2", None), ("spine1", None)}])


@pytest.mark.parametrize("last, flaps", [(12 * HOUR, True), (12 * HOUR + 60, False)])
def test_three_falls_in_twelve_hours(watch, tree, last, flaps):
    assert bool(of_rule(watch(flap(tree, HOST_LINK, [30, 6 * HOUR, last])), "link_flap")) == flaps


def test_a_flap_that_ends_down_leaves_a_link_down(alerts, tree):
    found = alerts([*flap(tree, UPLINK, [30, 60]).change(90, off=[UPLINK]).records, idle(2 * HOUR)])
    assert story(found)[-3:] == [("link_flap", "firing"), ("link_flap", "resolved"), ("link_down", "firing")]


def test_a_bounce_counts_once_for_both_ends(alerts, ibscope, capture, tree):
    for time in (30, 60, 90):
        tree.connect(UPLINK, tree.cables[UPLINK])
        tree.change(time)
    assert [rule for rule, _ in story(alerts(tree.records))] == ["link_bounced", "link_bounced", "link_flap"]
    findings = {finding["kind"]: finding for finding in ibscope.json("fabric", capture(tree.records))["findings"]}
    assert (findings["link_flap"]["count"], ends(findings["link_flap"])) == (3, [{UPLINK, ("spine1", 3)}])


def test_a_threshold_counts_falls(alerts, rules, tree):
    own = rules('rule "link_flap" { threshold = 5, severity = "critical" }')
    assert not of_rule(alerts(flap(tree, UPLINK, [30, 60, 90, 120]).records, *own), "link_flap")
    assert of_rule(alerts(flap(tree, UPLINK, [150]).records, *own), "link_flap")[0]["severity"] == "critical"


def test_a_retrain(alerts, rules, tree):
    tree.change(10, off=[UPLINK]).rates[UPLINK] = "2xHDR"
    tree.change(20, on=[UPLINK]).change(100, off=[UPLINK]).rates.clear()
    found = alerts(tree.change(110, on=[UPLINK]).records, *rules('''
        rule "rate" { on = "change", kinds = {"rate"}, fold = 0, message = "{link.rate_before} {link.rate}" }
        rule "any" { on = "cause", when = function(e) return e.link.mbps < e.link.mbps_before end, severity = "info",
            message = function(e) local l = e.links[1] return ("%s %d %s"):format(l.b.name, l.b.port, l.rate) end }'''))
    slow, restored = of_rule(found, "link_degraded")
    assert (slow["links"][0]["width"], slow["links"][0]["before"]["width"]) == ("2x", "4x") and seconds(restored) > 110
    assert [(alert["severity"], alert["explained_by"]) for alert in of_rule(found, "finding")] == [("info", slow["id"])]
    assert [alert["message"] for alert in of_rule(found, "rate")] == ["4xHDR 2xHDR", "2xHDR 4xHDR"]
    assert "leaf2 5 2xHDR" in [alert["message"] for alert in of_rule(found, "any")]


def test_a_link_below_its_topology_file(alerts, tmp_path):
    tree = Tree()
    (tmp_path / "topology").write_text(tree.ibnetdiscover())
    tree.rates[HOST_LINK] = "4xEDR"
    assert not of_rule(alerts(tree.sweep(0).records), "link_degraded")
    [slow] = serious(alerts(tree.records, "--topology", tmp_path / "topology"))
    assert "runs at 4xEDR, no longer at 4xHDR" in slow["message"]


def test_swapped_cables(alerts, tree):
    a, b = ("leaf2", 1), ("leaf3", 2)
    tree.change(10, off=[a, b]).connect(a, ("gpu010", 1))
    tree.connect(b, ("gpu005", 1))
    found = alerts(tree.change(60).records)
    [recabled] = of_rule(found, "recabled")
    assert ends(recabled) == [{a, ("gpu010", 1)}, {b, ("gpu005", 1)}]
    assert story(found) == [("hosts_down", "firing"), ("recabled", "firing"), ("hosts_down", "resolved")]


def test_a_trap_that_nothing_explains_is_a_warning_within_seconds(alerts, tree):
    [trap] = alerts([*tree.records, link_trap(10, tree.nodes["leaf2"].lid), idle(HOUR)])
    assert trap["severity"] == "warning" and "explained_by" not in trap and seconds(trap) < 20


def test_traps_alone_show_a_flap_unless_many_hosts_come_and_go(alerts):
    records = [link_trap(30 * n) for n in range(5)]
    [found] = of_rule(alerts(records), "link_flap")
    assert (found["where"], found["links"][0]["a"]["port"]) == ("lid:2", None)
    assert not of_rule(alerts(records[:-1]), "link_flap")
    leaving = [pcap.at(30 * n + 1, mad.report(65, mad.gid_details(f"fe80::{n + 1}"), 1)) for n in range(5)]
    assert not of_rule(alerts(sorted(records + leaving)), "link_flap")


def unanswered(time, smp, lid=mad.PERMISSIVE_LID):
    return [pcap.at(time + n / 10, mad.frame(smp, mad.PERMISSIVE_LID if lid == mad.PERMISSIVE_LID else 1, lid))
            for n in range(3)]


def test_requests_to_the_dead_are_explained_and_others_are_not(alerts, ibscope, capture, tree):
    tree.change(10, off=["leaf3"])
    routes = {"dr:0,1,5,5": (1, 5, 5), "dr:0,1,5,3": (1, 5, 3)}
    for number, path in enumerate(routes.values(), 7):
        smp = mad.directed_smp(mad.GET, mad.NODE_INFO, b"", path, transaction_id=number)
        tree.records += unanswered(number + 20, smp)
    tree.records += unanswered(30, mad.smp(mad.GET, mad.NODE_INFO, transaction_id=9), tree.nodes["gpu010"].lid)
    assert {alert["where"]: alert["severity"] for alert in of_rule(alerts([*tree.records, idle(60)]), "finding")} == {
        "dr:0,1,5,5": "info", "dr:0,1,5,3": "warning", "gpu010 mlx5_0": "info"}
    findings = ibscope.json("stats", capture([*tree.records, idle(60)]))["findings"]
    assert [(each["kind"], each["subjects"]) for each in findings if each["severity"] != "info"] == [
        ("switch_down", ["leaf3"]), ("mad_unanswered", ["dr:0,1,5,3"])]
    assert {each["kind"] for each in findings if each["severity"] == "info"} >= {"trap", "mad_unanswered"}


def test_what_is_explained_can_be_had_back(watch, rules, tree):
    tree.change(10, off=["gpu005"])
    assert Counter(alert["rule"] for alert in serious(watch(tree))) == {"link_down": 1}
    assert "trap" in {alert["rule"] for alert in serious(watch(tree, *rules('rule "trap" { explained = false }')))}


def test_the_reports_of_a_subscription_name_a_dead_leaf(alerts, tmp_path):
    tree = Tree()
    (tmp_path / "topology").write_text(tree.ibnetdiscover())
    for name in ("gpu009", "gpu010", "leaf3", "gpu011", "gpu012"):
        tree.report(1, 65, name)
    [down] = serious(alerts(tree.records, "--topology", tmp_path / "topology"))
    assert "cuts off 4 hosts: gpu[009-012]" in down["message"]


def test_a_trap_reported_to_two_subscribers_counts_once(alerts):
    tree = Tree()
    for time in (1, 3):
        tree.report(time, 65, "gpu005", subscriber=8)
        tree.report(time + 0.001, 65, "gpu005", subscriber=9)
    assert sum(alert["count"] for alert in of_rule(alerts(tree.records), "trap")) == 2


def test_errors_have_a_rate_and_the_switchs_total_is_no_double(alerts, tree):
    lid = tree.nodes["leaf2"].lid
    for time, errors in ((10, 0), (20, 400), (30, 800)):
        tree.records += [counters(time, lid, 255, errors), counters(time + 0.5, lid, 1, errors)]
    rising, quiet = serious(alerts([*tree.records, idle(HOUR)]))
    assert (ends(rising), rising["errors_per_second"], quiet["state"]) == ([{HOST_LINK, ("gpu005", 1)}], 40, "resolved")
    assert rising["bit_error_rate"] == pytest.approx(40 / 200e9)


def test_errors_in_the_total_alone_name_the_switch(alerts):
    [alert] = alerts([counters(0, port=255), counters(10, port=255, symbol_errors=5)])
    assert alert["where"] == "lid:2" and "bit_error_rate" not in alert


def test_a_saturated_counter_is_no_sign_of_health(alerts):
    def later(errors):
        return alerts([counters(0), *(counters(60 * n, symbol_errors=errors) for n in range(1, 60))])
    assert states(later(65535), "counter_errors") == ["firing"]
    assert states(later(65534), "counter_errors") == ["firing", "resolved"]


def test_the_errors_of_a_link_that_went_down_are_no_bad_cable(alerts, tree):
    lid = tree.nodes["leaf2"].lid
    tree.records += [counters(5, lid, port) for port in (1, 2)]
    tree.change(10, off=["gpu005"]).records += [counters(35, lid, port, 9) for port in (1, 2)]
    assert [alert["source"] for alert in of_rule(alerts(tree.records), "counter_errors")] == [f"lid:{lid} port 2"]


def test_namesakes_are_told_apart(alerts):
    fresh = {"gpu005": "MT4123 ConnectX6", "gpu006": "MT4123 ConnectX6", "leaf2": "Quantum", "leaf3": "Quantum"}
    tree = Tree(describe=fresh.get).sweep(0)
    tree.change(10, off=["gpu005", "gpu006", "gpu002", "gpu003"]).change(100, off=["leaf3"])
    hosts, switch = serious(alerts(tree.records))
    leaf = f"Quantum ({tree.guid('leaf2')})"
    assert hosts["where"] == (f"MT4123 ConnectX6 ({tree.guid('gpu005')} at {leaf} port 1),"
                              f"MT4123 ConnectX6 ({tree.guid('gpu006')} at {leaf} port 2),gpu[002-003]")
    assert switch["where"] == f"Quantum ({tree.guid('leaf3')})"


def test_a_name_is_plain_again_once_it_is_unique(ibscope, capture):
    tree = Tree(describe={"gpu005": "fresh", "gpu006": "fresh"}.get).sweep(0)
    tree.nodes["gpu005"] = tree.nodes["gpu005"]._replace(description="gpu005 mlx5_0")
    assert "fresh" in [node["name"] for node in ibscope.json("fabric", capture(tree.sweep(9).records))["nodes"]]


@pytest.mark.parametrize("hosts, listed", [
    (["n8", "n9", "n10", "n12"], "n[8-10,12]"), (["n09", "n10", "n011"], "n[09-10,011]"),
    (["a1 mlx5_0", "a1 mlx5_1", "a2 HCA-1", "login"], "a[1-2],login"), (["r1n1", "r1n2", "r2n1"], "r1n[1-2],r2n1")])
def test_host_lists_are_slurms(alerts, hosts, listed):
    described = {f"gpu{n:03}": name for n, name in enumerate(hosts, 2)}
    tree = Tree(describe=described.get).sweep(0)
    assert serious(alerts(tree.change(10, off=described).records))[0]["where"] == listed


def test_fabric_stats_and_the_report_show_the_causes(ibscope, capture, tree):
    path = capture(flap(tree, UPLINK, [30, 60, 90]).change(200, off=["leaf3"]).records)
    fabric = ibscope.json("fabric", path)
    assert names(node for node in fabric["nodes"] if node["cut_off"]) == [
        "gpu009", "gpu010", "gpu011", "gpu012", "leaf3"]
    for findings in fabric["findings"], ibscope.json("stats", path)["findings"]:
        assert [(each["kind"], each["count"]) for each in findings if each["severity"] != "info"] == [
            ("switch_down", 1), ("link_flap", 3)]
    assert "gpu[009-012]" in ibscope("report", "-o", "-", path).stdout
    assert "switch_down: leaf3" in ibscope("capture", "--stop-on", "critical", "-w", f"{path}.out", path).stderr


def test_a_switch_that_is_barely_on_the_map_is_not_called_dead(alerts):
    near, far = subnet.LEAF, subnet.LEAF.via(2, 1)
    frames = [*near.node(0x500, "near", subnet.SWITCH, 2), near.port(1), near.port(2),
              *far.node(0x600, "far", subnet.SWITCH, 8), far.port(1), near.port(2, state=subnet.DOWN)]
    assert story(alerts([pcap.at(*timed) for timed in enumerate(frames)])) == [("link_down", "firing")]
