"""The real Alertmanager and promtool, on what `watch` sends and serves and on the example configuration."""
import json
import re
import time
import urllib.error

import pytest

from support import paths
from support.tree import Tree
from support.watching import FLAP_BY_TRAPS, Watch, fetch, idle, link_trap, port_trap, program, run, trap, until

pytestmark = pytest.mark.threads
EXAMPLES = paths.ROOT / "packaging/prometheus"


def test_alerts_wait_for_alertmanager_outlast_its_restart_and_resolve(ibscope, manager, rules):
    with Watch(ibscope, "--sink", f"alertmanager,resend=1s:{manager.url}/", "--label", "subnet=hall-a",
               *rules(FLAP_BY_TRAPS +
                      'rule "trap" { fold = "1h" } rule "link_flap" { resolve_after = "10min" }')) as watch:
        watch.send(*(link_trap(n) for n in range(5)))
        watch.said("trying again")
        manager.start()
        sent, shown = watch.alert("link_flap"), manager.shows("trap", "link_flap")["link_flap"]
        assert shown["labels"].items() >= {"severity": "error", "source": sent["source"], "subnet": "hall-a"}.items()
        assert shown["annotations"]["summary"] == sent["message"]

        manager.stop()
        manager.start()
        assert manager.shows("link_flap")["link_flap"]["fingerprint"] == shown["fingerprint"]

        watch.send(idle(1000))
        watch.alert("link_flap", state="resolved")
        watch.send(port_trap(1000))
        until(lambda: "trap" in manager.active())
        assert "link_flap" not in manager.active()
        time.sleep(1.2)
        assert "link_flap" not in manager.active(), "a resend brought it back"
        watch.finish()


def test_a_recording_with_conditions_that_begin_and_end(ibscope, captures, manager):
    manager.start()
    until(lambda: manager.active() is not None)
    ibscope("watch", "--sink", f"alertmanager:{manager.url}/api/v2/alerts", "--flush-timeout", "60",
            captures / "mad/linkflap.pcap", env={"no_proxy": "*"})
    active = [alert["labels"] for alert in json.loads(fetch(f"{manager.url}/api/v2/alerts"))]
    # Only gpu04's cable, on port 5 of leaf01, is still out at the end.
    assert [labels["source"] for labels in active if labels["alertname"] == "link_down"] == [
        "0xb8599f0300d41e40 port 5"]


def test_a_cause_that_grows_more_severe_stays_one_alert(ibscope, manager, rules):
    manager.start()
    tree = Tree().sweep(0)
    own = rules('rule "hosts_down" { severity = function(e) return #e.nodes > 2 and "critical" or "warning" end }')
    with Watch(ibscope, "--sink", f"alertmanager,min-severity=warning:{manager.url}", *own) as watch:
        until(lambda: manager.active() is not None)
        for start, hosts, severity in (10, ["gpu002", "gpu003"], "warning"), (20, ["gpu004"], "critical"):
            watch.send(*tree.change(start, off=hosts).records, idle(start + 5))
            tree.records.clear()
            until(lambda: [alert["labels"]["severity"] for alert in json.loads(fetch(f"{manager.url}/api/v2/alerts"))]
                  == [severity])


def test_metrics(ibscope, rules):
    own = rules(FLAP_BY_TRAPS +
                'rule "bad" { on = "notice", traps = 129, when = function() error("x") end } silence { traps = 999 }')
    with Watch(ibscope, "--metrics", "0", *own) as watch:
        assert watch.metrics_url().startswith("http://127.0.0.1:")
        before = watch.metrics()
        watch.send(*(link_trap(n) for n in range(5)), trap(5, 999), *(trap(5, 1000 + n) for n in range(20)),
                   trap(5, 1, generic=False), port_trap(5))
        watch.alert("trap", trap_number=129)
        after = watch.metrics()
        assert after.keys() == before.keys(), "the wire added a label"
        assert after.items() >= {
            "ibscope_frames_total": 28,
            'ibscope_notices_total{trap="128"}': 5,
            'ibscope_notices_total{trap="other"}': 21,
            'ibscope_notices_total{trap="vendor"}': 1,
            'ibscope_alerts_total{rule="link_flap",severity="error"}': 1,
            'ibscope_alerts_firing{rule="link_flap"}': 1,
            'ibscope_alerts_silenced_total{rule="trap"}': 1,
            'ibscope_rule_errors_total{rule="bad"}': 1,
            'ibscope_sink_undelivered_total{sink="json"}': 0,
            "ibscope_rules_last_reload_successful": 1}.items()
        assert run(program("promtool"), "check", "metrics", input=fetch(watch.metrics_url())) == ""

        documented = set(re.findall(r"ibscope_\w+", (paths.ROOT / "docs/alerting.md").read_text()))
        served = {name.split("{")[0] for name in after}
        used = set(re.findall(r"(?<!alert: )\bibscope_\w+", (EXAMPLES / "ibscope-rules.yml").read_text()))
        assert served <= documented and used <= served | {"ibscope_subscribed"}
        with pytest.raises(urllib.error.HTTPError, match="404"):
            fetch(watch.metrics_url() + "/other")
        port = re.search(r":(\d+)/", watch.metrics_url())[1]
        assert "in use" in ibscope("watch", "--metrics", port, "-", status=2).stderr
        watch.finish()


def test_the_example_configuration():
    assert "4 rules found" in run(program("promtool"), "check", "config", EXAMPLES / "prometheus.yml")
    for severity, receiver in (("info", "nobody"), ("error", "tickets"), ("critical", "pager")):
        assert run(program("amtool"), "config", "routes", "test", f"--config.file={EXAMPLES}/alertmanager.yml",
                   f"severity={severity}").split()[-1] == receiver


def test_a_storm_hides_the_traps_of_its_own_subnet_alone(ibscope, manager):
    inhibit_rules = re.search(r"^inhibit_rules:\n(?: .*\n)+", (EXAMPLES / "alertmanager.yml").read_text(), re.MULTILINE)
    with open(manager.folder / "alertmanager.yml", "a") as configuration:
        configuration.write(inhibit_rules[0])
    manager.start()

    def trap_states():
        alerts = json.loads(fetch(f"{manager.url}/api/v2/alerts"))
        return {alert["labels"]["subnet"]: alert["status"]["state"]
                for alert in alerts if alert["labels"]["alertname"] == "trap"}

    until(lambda: manager.active() is not None)
    for subnet, count in ("stormy", 10), ("calm", 1):
        with Watch(ibscope, "--sink", f"alertmanager:{manager.url}", "--label", f"subnet={subnet}") as watch:
            watch.send(*(port_trap(0) for _ in range(count)))
            until(lambda: trap_states().get(subnet) == "suppressed" if count > 1 else subnet in trap_states())
    assert trap_states() == {"stormy": "suppressed", "calm": "active"}


def test_the_dashboards_queries(ibscope, rules, tmp_path):
    """For ten minutes, each counter rises each minute by what a real scrape gave."""
    own = rules('''rule "held" { on = "notice", traps = 129, severity = "error", resolve_after = "1h" }
                   rule "bad" { on = "notice", traps = 129, when = function() error("x") end }''')
    with Watch(ibscope, "--metrics", "0", "--no-default-rules", *own) as watch:
        watch.send(*(port_trap(0, lid) for lid in (2, 3, 4)))
        watch.alert("held", 3)
        served = watch.metrics()
    # What takes a subscription, a capture with faults or a broken sink to come about.
    made_up = {'ibscope_findings_total{kind="packet_loss"}': 4, 'ibscope_sink_waiting{sink="json"}': 5,
               'ibscope_sink_failures_total{sink="json"}': 6, 'ibscope_sink_undelivered_total{sink="json"}': 7}
    assert made_up.keys() <= served.keys()
    series = [{"series": f'{name[:-1] + "," if "{" in name else name + "{"}job="ibscope",subnet="{subnet}"}}',
               "values": f"0+{value}x10" if "_total" in name else f"{value}+0x10"}
              for name, value in {**served, **made_up, "ibscope_subscribed": 0, "up": 0}.items() for subnet in "ab"]
    wanted = {
        "Conditions firing": [("", 3)],
        "Watchers down": [("", 1)],
        "Subscriptions lost": [("", 1)],
        "Alerts given up": [("", 56)],
        "Conditions firing, by rule": [('rule="held"', 3)],
        "Alerts a minute": [('rule="held"', 3)],
        "Traps a minute": [('trap="129"', 3)],
        "Findings a minute": [('kind="packet_loss"', 4)],
        "Alerts waiting for a sink": [('sink="json"', 5)],
        "Failures a minute": [('sink="json"', 6), ('rule="bad"', 3)]}
    queries = []
    for panel in json.loads((EXAMPLES / "grafana-dashboard.json").read_text())["panels"]:
        for target, (labels, value) in zip(panel["targets"], wanted.pop(panel["title"]), strict=True):
            query = target["expr"].replace("$subnet", "a").replace("$__rate_interval", "4m").replace("$__range", "8m")
            queries.append({"expr": f"round({query}, 0.5)", "eval_time": "10m", "exp_samples": [
                {"labels": f'{{subnet="a",{labels}}}' if labels else "{}", "value": value}]})
    assert not wanted
    (tmp_path / "queries.yml").write_text(json.dumps(
        {"tests": [{"interval": "1m", "input_series": series, "promql_expr_test": queries}]}))
    assert "SUCCESS" in run(program("promtool"), "test", "rules", tmp_path / "queries.yml")


def test_the_systemd_unit(ibscope, tmp_path):
    text = (paths.ROOT / "packaging/systemd/ibscope-watch.service").read_text()
    unit = tmp_path / "ibscope-watch.service"
    for fault in "\n[Service]\nNoSuchKey=1\n", "":
        unit.write_text(text.replace("/usr/bin/ibscope", str(ibscope.path)) + fault)
        assert (unit.name in run(program("systemd-analyze"), "verify", "--man=no", unit)) == bool(fault)
    command = re.search(r"^ExecStart=\S+ (.*) \$OPTIONS", text, re.MULTILINE)[1].split()
    for options in re.findall(r"OPTIONS=(.*)", text):
        ibscope(*command, *options.split(), "--check-rules")
