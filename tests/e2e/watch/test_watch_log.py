"""OpenSM's log as an input. The captures that were taken while it was written say what it must give."""
import gzip
import os
import signal
from collections import Counter
from datetime import datetime, timedelta, timezone

import pytest

from support import logs, paths
from support.watching import Receiver, Watch, of_rule, until

MAD = paths.CAPTURES / "mad"
TOPOLOGY = MAD / "sweep.truth/001-ibnetdiscover.txt"


def log_of(scenario):
    return MAD / f"{scenario}.truth/opensm-mgmt01.log"


def alerts_of(ibscope, *arguments, **options):
    return ibscope.json_lines("watch", *arguments, **options)


def traps(alerts):
    counts = Counter()
    for alert in of_rule(alerts, "trap"):
        counts[alert.get("trap_number"), alert["notice"]["details"].get("gid") or alert["issuer_lid"]] += alert["count"]
    return counts


def written(path, text, when="2027-03-08"):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    os.utime(path, (datetime.fromisoformat(when).replace(tzinfo=timezone.utc).timestamp(),) * 2)
    return path


@pytest.mark.parametrize("scenario", ["linkflap", "badkeys"])
def test_each_trap_counts_as_on_the_wire(ibscope, scenario):
    on_wire = traps(alerts_of(ibscope, MAD / f"{scenario}.pcap"))
    assert len(on_wire) > 5 and traps(alerts_of(ibscope, log_of(scenario))) == on_wire


def test_details_are_those_on_the_wire_and_keys_stay_secret(ibscope):
    def details(source):
        return [alert["notice"]["details"] for alert in of_rule(alerts_of(ibscope, source), "trap")
                if alert["trap_number"] != 256]

    assert details(log_of("badkeys")) == details(MAD / "badkeys.pcap")
    for command in ["watch"], ["watch", "--json"], ["fabric", "--json"], ["report", "-o", "-"]:
        done = ibscope(*command, log_of("badkeys"))
        assert "1badc0de" not in done.stdout + done.stderr
    assert "0x1badc0de0badf00d" in ibscope("watch", "--json", "--show-keys", log_of("badkeys")).stdout


def test_the_map_says_which_link_a_removed_port_had(ibscope):
    def changes(source):
        fabric = ibscope.json("fabric", "--topology", TOPOLOGY, source)
        return [change for change in fabric["changes"] if change["kind"] in ("link_down", "link_up")]

    def gist(changes):
        return [(change["kind"], change["a"], change["b"]) for change in changes]

    logged = changes(log_of("linkflap"))
    # Upstream's log names no port of a link between two switches.
    of_hosts = [link for link in gist(changes(MAD / "linkflap.pcap")) if "spine" not in str(link)]
    assert logged and gist(logged) == of_hosts
    assert {change["frame"] for change in logged} == {None}


def test_a_takeover_is_told_and_a_first_start_is_not(ibscope, tmp_path):
    def states(*names):
        text = "".join(logs.line(f"Entering {name} state") for name in names)
        return alerts_of(ibscope, written(tmp_path / "log", text))

    assert len(of_rule(states("DISCOVERING", "STANDBY", "DISCOVERING", "MASTER"), "sm_change")) == 1
    assert states("DISCOVERING", "MASTER") == []


def test_nvidias_log_names_the_port(ibscope, tmp_path):
    log = written(tmp_path / "log", logs.NVIDIA)
    assert not ibscope("watch", log).stderr
    alerts = alerts_of(ibscope, log)
    assert traps(alerts) == {(128, 41): 1, (65, "fe80::2:c903:bb:21"): 1, (257, 93): 1, (None, 41): 1}
    assert [(alert["state"], alert["where"]) for alert in of_rule(alerts, "link_down")] == [
        (state, "MF0;leaf 7:MQM9700/U1 port 17") for state in ("firing", "resolved")]
    assert next(alert for alert in alerts if alert.get("trap_number") == 257)["notice"]["details"]["lid1"] == 77


def test_rotated_files_go_by_their_times_across_new_year_and_a_pipe_is_read_too(ibscope, tmp_path):
    new = written(tmp_path / "log", logs.port_trap(3, "Jan 01 00:00:01"), "2027-01-02")
    old = written(tmp_path / "log.1.gz", gzip.compress(logs.port_trap(2, "Dec 31 23:59:59").encode()), "2027-01-02")
    assert [alert["time"] for alert in alerts_of(ibscope, new, old, env={"TZ": "UTC"})] == [
        "2026-12-31T23:59:59.120443Z", "2027-01-01T00:00:01.120443Z"]
    assert traps(alerts_of(ibscope, "-", stdin=old.read_bytes())) == {(129, 2): 1}


def test_the_hour_that_comes_twice(ibscope, tmp_path):
    log = written(tmp_path / "log", logs.port_trap(2, "Oct 25 02:50:00") + logs.port_trap(3, "Oct 25 02:10:00"))
    assert [alert["time"][:16] for alert in alerts_of(ibscope, log, env={"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"})] == [
        "2026-10-25T00:50", "2026-10-25T01:10"]


def test_unknown_long_and_cut_lines_are_counted_and_a_description_is_no_line(ibscope, tmp_path):
    forged = logs.line("mcmr_rcv_join_mgrp: ERR 1B11: Port 0x1 (" + logs.port_trap(9).split("-> ")[1].strip())
    cut = logs.line('log_notice: Reporting Informational Notice "GID out of service", GID:fe80::2:c903:bb:2').strip()
    log = written(tmp_path / "log", "junk\n" + forged + logs.port_trap(8).strip() + "x" * 8192 + "\n"
                  + logs.port_trap(7, "Feb 30 00:00:00") + logs.port_trap(2) + cut)
    assert traps(alerts_of(ibscope, log)) == {(129, 2): 1}
    assert "skipped 5 unknown lines" in ibscope("watch", log).stderr


def test_follow_goes_through_half_lines_rotation_and_truncation(ibscope, tmp_path):
    log = written(tmp_path / "log", "")

    def append(path, text):
        with path.open("a") as file:
            file.write(text)

    with Watch(ibscope, log, source="--follow") as watch:
        first, rest = logs.port_trap(41).split("1 Port")
        append(log, logs.port_trap(2) + first)
        watch.alert("trap", issuer_lid=2)
        append(log, "1 Port" + rest)
        watch.alert("trap", issuer_lid=41)

        old = log.rename(tmp_path / "log.1")
        log.touch()
        append(old, logs.port_trap(3))
        watch.alert("trap", issuer_lid=3)
        append(old, logs.port_trap(4) + first)
        append(log, logs.port_trap(5))
        watch.alert("trap", issuer_lid=5)

        log.write_text(logs.port_trap(6) + logs.port_trap(7))  # longer than it was
        watch.alert("trap", issuer_lid=7)
        watch.finish(by_signal=signal.SIGTERM)
    assert traps(watch.alerts) == {(129, lid): 1 for lid in (2, 41, 3, 4, 5, 6, 7)} and not watch.stderr


def test_a_followed_logs_past_pages_only_for_what_still_fires(ibscope, tmp_path, rules):
    def trap_at(lid, **ago):
        return logs.port_trap(lid, (datetime.now() - timedelta(**ago)).strftime("%b %d %H:%M:%S"))

    own = rules('''rule "event" { on = "notice", traps = 129 }
                   rule "condition" { on = "notice", traps = 129, resolve_after = "30h" }''')
    log = tmp_path / "log"
    log.write_text(trap_at(2, days=3) + trap_at(3, days=1))
    with Receiver() as hook, Watch(ibscope, log, "--no-default-rules", *own, "--sink", f"webhook:{hook.url}",
                                   source="--follow") as watch:
        until(lambda: hook.posts)
        with log.open("a") as file:
            file.write(trap_at(4, hours=1))
        watch.alert("condition", issuer_lid=4)
        watch.finish(by_signal=signal.SIGTERM)
    assert [alert["issuer_lid"] for alert in of_rule(watch.alerts, "event")] == [2, 3, 4]
    assert sorted((post["rule"], post["issuer_lid"]) for post in hook.posts) == [
        ("condition", 3), ("condition", 4), ("event", 4)]

    log.write_text(trap_at(2, days=3) + trap_at(5, minutes=1))
    with Receiver() as hook, Watch(ibscope, log, "--sink", f"webhook:{hook.url}", source="--follow"):
        assert until(lambda: hook.posts)[0]["issuer_lid"] == 5


def test_what_cannot_use_a_log_says_so_and_none_is_overwritten(ibscope, tmp_path):
    log = written(tmp_path / "log", logs.NVIDIA)
    assert "OpenSM's log" in ibscope("stats", log, status=2).stderr
    assert "--follow is for" in ibscope("watch", "--follow", MAD / "linkflap.pcap", status=2).stderr
    assert "overwrite the log" in ibscope("report", "-o", log, log_of("sweep"), status=2).stderr
    assert log.read_text() == logs.NVIDIA
