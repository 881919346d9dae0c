"""`watch --subscribe` against OpenSM on ibsim."""
import itertools
import os
import re
import signal
import time

import pytest

from support import limits, logs, paths
from support.simulator import Simulator, port_files, set_master, subscriber
from support.watching import Watch, of_rule, until

pytestmark = pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED)
CABLE = "MF0;leaf02:MSB7800/U1 port 3 to oss02 HCA-1 port 1"
TOPOLOGY = paths.CAPTURES / "mad/sweep.truth/001-ibnetdiscover.txt"


@pytest.fixture
def lab(tmp_path):
    if paths.cmake_option("UMAD_FOUND") != "1":
        pytest.skip("built without libibumad")
    with Simulator(tmp_path) as simulator:
        yield simulator


def subscriptions(lab):
    return lab.tool("saquery", "IIR").count("InformInfoRecord dump")


def test_an_unlinked_port_is_an_alert_and_the_subscription_ends_with_the_program(ibscope, lab):
    with subscriber(ibscope, lab) as watch:
        assert watch.metrics()["ibscope_subscribed"] == 1 and subscriptions(lab) == 2
        lab.type('Unlink "leaf02"[3]')
        assert watch.alert("trap", trap_number=128, issuer_lid=5)["frame"] is None
        assert watch.alert("trap", trap_number=65)["where"] == "fe80::506b:4b03:4c:4491"
        for count, command in enumerate(["ReLink", "Unlink"] * 2, 2):
            assert not of_rule(watch.alerts, "link_flap")
            time.sleep(0.6)  # closer traps are one burst
            lab.type(f'{command} "leaf02"[3]')
            until(lambda: watch.metrics()['ibscope_notices_total{trap="128"}'] == count)
        watch.alert("link_flap")
        watch.finish(0, signal.SIGTERM)
    assert subscriptions(lab) == 0
    assert not of_rule(watch.alerts, "link_down") and not of_rule(watch.alerts, "finding")


def test_rules_see_each_mad_and_no_header_that_was_not_received(ibscope, lab, rules):
    own = rules('''
        rule "notice" { on = "notice", traps = 128, message = "{lid} {notice.details.lid} {mad.method_name} {frame}" }
        rule "report" { on = "mad", when = function(e) return e.mad.attribute_id_name == "Notice" end, fold = 0,
            message = "{mad.method_name} from {lid}: {lrh.slid} {bth.psn} {deth.q_key} {analysis.response_to}" }
        rule "key" { on = "mad", when = function(e) return e.smp end, message = "{smp.m_key} {summary}" }
        rule "packet" { on = "packet" }''')
    with subscriber(ibscope, lab, "--query-ports", *own) as watch:
        assert watch.alert("key")["message"].startswith("redacted SubnDR GetResp(NodeInfo)")
        lab.type('Unlink "leaf02"[3]')
        assert watch.alert("notice")["message"] == "5 5 Report ?"
        watch.alert("report", message="Report from 1: ? ? ? ?", source="lid:1", frame=None)
        watch.alert("report", message="ReportResp from 15: ? ? ? ?")
        assert watch.metrics()["ibscope_frames_total"] >= 3
        watch.finish(0, signal.SIGTERM)
    assert not of_rule(watch.alerts, "packet") and not of_rule(watch.alerts, "finding")


@pytest.mark.parametrize("with_topology", [False, True])
def test_query_ports_names_the_cable(ibscope, lab, with_topology):
    topology = ["--topology", TOPOLOGY] * with_topology
    with subscriber(ibscope, lab, "--query-ports", *topology) as watch:
        if not with_topology:
            assert watch.said("surveyed").endswith("surveyed 16 nodes\n")
        lab.type('Unlink "leaf02"[3]')
        watch.alert("link_down", where=CABLE, state="firing")
        watch.alert("trap", trap_number=65, where="oss02 HCA-1")
        lab.type('ReLink "leaf02"[3]')
        watch.alert("link_down", where=CABLE, state="resolved")
        watch.finish(0, signal.SIGINT)
    assert len(of_rule(watch.alerts, "link_down")) == 2


def test_query_ports_finds_what_changed_while_no_sm_ran(ibscope, lab):
    with subscriber(ibscope, lab, "--query-ports") as watch:
        watch.said("surveyed")
        lab.kill_sm()
        until(lambda: watch.metrics()["ibscope_subscribed"] == 0)
        lab.type('Unlink "leaf02"[3]')
        lab.start_sm()
        watch.alert("link_down", where=CABLE, state="firing")
        assert not [alert for alert in of_rule(watch.alerts, "trap") if alert["trap_number"] == 128]


def test_query_ports_reads_a_switch_again_whose_traps_have_stopped(ibscope, lab):
    with subscriber(ibscope, lab, "--query-ports") as watch:
        watch.said("surveyed")
        lab.type('Unlink "leaf02"[3]')
        watch.alert("link_down", where=CABLE, state="firing")
        lab.kill_sm()
        lab.type('ReLink "leaf02"[3]')
        watch.alert("link_down", where=CABLE, state="resolved")


def test_it_subscribes_again_after_a_restart_and_with_a_new_master(ibscope, lab):
    with subscriber(ibscope, lab) as watch:
        lab.kill_sm()
        watch.alert("sm_silent", state="firing")
        assert watch.metrics()["ibscope_subscribed"] == 0
        lab.start_sm()
        watch.said("with the SA at LID 1", 2)
        watch.alert("sm_silent", state="resolved")
        lab.type('Unlink "leaf02"[3]')
        watch.alert("trap", trap_number=128, issuer_lid=5)
        assert not of_rule(watch.alerts, "sm_change")

        lab.kill_sm()
        lab.start_sm("mgmt02")
        set_master(lab, watch, 21)
        watch.said("with the SA at LID 21")
        assert "in place of lid:1" in watch.alert("sm_change", where="lid:21")["message"]
        lab.type('Unlink "leaf01"[5]')
        watch.alert("trap", trap_number=128, issuer_lid=4)
        watch.finish(0, signal.SIGTERM)


def test_a_wrong_key_is_no_silent_sm(ibscope, lab):
    with subscriber(ibscope, lab, "--sa-key", "0xbad", ready="not to this --sa-key") as watch:
        assert "--sa-key" in watch.alert("subscription", severity="error")["message"]
    assert not of_rule(watch.alerts, "sm_silent")


def test_our_own_cable_is_no_silent_sm(ibscope, lab):
    with subscriber(ibscope, lab) as watch:
        lab.type('Unlink "login01"[1]')
        assert "own ibsim0 port 1 is down" in watch.alert("subscription", state="firing")["message"]
        lab.type('ReLink "login01"[1]')
        watch.alert("subscription", state="resolved")
    assert not of_rule(watch.alerts, "sm_silent")


def test_an_sm_that_routes_is_no_silent_sm(ibscope, lab, tmp_path):
    """The routing engine `file` holds OpenSM's lock for as long as its file, a pipe here, stays unwritten."""
    tables = tmp_path / "tables"
    with subscriber(ibscope, lab, sm_settings=["routing_engine file", f"lfts_file {tables}"]) as watch:
        os.mkfifo(tables)
        lab.managers["mgmt01"].send_signal(signal.SIGHUP)
        with open(tables, "w") as pipe:
            tables.unlink()
            watch.said("alive but busy")
            pipe.write("Unicast lids that cannot be parsed, so that minhop takes over\n")
        watch.said("subscribed from", 2)
    assert not of_rule(watch.alerts, "sm_silent") and not of_rule(watch.alerts, "subscription")


def test_a_limited_member_is_warned_and_polls(ibscope, lab, tmp_path):
    (tmp_path / "partitions").write_text("Default=0x7fff : ALL=limited, SELF=full;\n")
    with subscriber(ibscope, lab, sm_settings=[f"partition_config_file {tmp_path}/partitions"]) as watch:
        (port_files(lab, watch) / "pkeys/0").write_text("0x7fff")
        assert "limited member" in watch.alert("subscription", severity="warning")["message"]
        watch.said("surveyed")
        lab.type('Unlink "leaf02"[3]')
        watch.alert("link_down", where=CABLE, state="firing")
        assert watch.metrics()['ibscope_notices_total{trap="128"}'] == 0


def test_a_device_that_is_not_there(ibscope, lab):
    result = ibscope("watch", "--subscribe", "-d", "mlx5_9", status=2, env=lab.at("login01"), cwd=lab.folder)
    assert "no such InfiniBand port" in result.stderr


def set_symbol_errors(lab, count):
    lab.type(f'PerformanceSet "leaf02"[3] PortCounters.SymbolErrorCounter={count}')


@pytest.mark.parametrize("source", [["--json"], ["-", "--topology", TOPOLOGY]], ids=["alone", "beside a capture"])
def test_polling_finds_a_rise_after_somebodys_reset_and_resets_nothing(ibscope, lab, source):
    lab.start_sm()
    set_symbol_errors(lab, 500)
    lab.type('PerformanceSet "leaf01"[5] PortCounters.PortRcvErrors=65535')
    with Watch(ibscope, *source[1:], "--poll-counters", "200ms", source=source[0], cwd=lab.folder,
               env=lab.at("login01")) as watch:
        ports = sum(int(line.split()[1]) for line in lab.tool("ibnetdiscover").splitlines() if line[:7] == "Switch\t")
        assert f"read {ports} of {ports} switch ports" in watch.said("switch ports")
        assert watch.said("at its maximum").endswith(": port_rcv_errors of LID 4 port 5\n")
        assert re.search(r"SymbolErrorCounter:\.*500\n", lab.tool("perfquery", "-r", 5, 3))
        rises = itertools.count(1)

        def has_fired():
            set_symbol_errors(lab, min(next(rises), 499))
            time.sleep(0.05)
            return [alert for alert in of_rule(watch.alerts, "counter_errors") if alert["where"] == CABLE]

        until(has_fired, "an alert")
        watch.finish(by_signal=signal.SIGTERM)
    assert {alert["where"] for alert in of_rule(watch.alerts, "counter_errors")} == {CABLE}
    assert watch.stderr.count("at its maximum") == 1


def test_a_poll_goes_on_past_a_dead_switch_and_blames_no_mad(ibscope, lab):
    lab.start_sm()
    with Watch(ibscope, "--poll-counters", "200ms", "--topology", TOPOLOGY, source="--json", cwd=lab.folder,
               env=lab.at("login01")) as watch:
        watch.said("switch ports")
        lab.type('Unlink "spine02"')
        watch.said("switches are down")
        watch.finish(by_signal=signal.SIGTERM)
    assert "mad_unanswered" not in {alert.get("kind") for alert in watch.alerts}


def test_the_log_and_a_poll_beside_a_subscription(ibscope, lab):
    log = lab.folder / "followed.log"
    log.touch()
    with subscriber(ibscope, lab, "--poll-counters", "200ms", log) as watch:
        watch.said("switch ports")
        lab.type('Unlink "leaf02"[3]')
        watch.alert("trap", trap_number=65)
        until(lambda: "Removed port" in lab.log.read_text())
        log.write_text(lab.log.read_text() + logs.port_trap(5, time.strftime("%b %d %H:%M:%S")))
        watch.alert("trap", trap_number=129)
        watch.finish(by_signal=signal.SIGTERM)
    for number, words in (128, "num:128"), (65, "GID out of service"):
        counts = [alert["count"] for alert in of_rule(watch.alerts, "trap") if alert["trap_number"] == number]
        assert sum(counts) == log.read_text().count(words) > 0
