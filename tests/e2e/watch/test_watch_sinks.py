"""Each kind of sink, rate caps, and what happens when a sink is slow or dead."""
import email.utils
import json
import os
import re
import resource
import shlex
import signal
import socket
import threading
import time

import pytest

from support import mad, subnet
from support.watching import (NO_PROXY, Receiver, Watch, idle, link_trap, of_rule, port_trap, reserve_port, trap,
                              until)

pytestmark = pytest.mark.threads
HOSTILE = "<!channel> & <http://x|y> $(touch pwned) `id`\n"
SHOWN = HOSTILE.replace("\n", r"\x0a")
SOON = ("--flush-timeout", "0.3")


def hostile_switch():
    return [*subnet.Route().node(0x10, HOSTILE, subnet.SWITCH, 4), subnet.Route().port(0, lid=2), link_trap(1)]


def rack(count, start=0):
    return [link_trap(start + n / 10**4, lid=2 + n) for n in range(count)]


def test_files_are_appended_to_each_with_its_own_severity(ibscope, captures, tmp_path):
    text, lines, path = tmp_path / "a:b,c.log", tmp_path / "alerts.json", captures / "mad/badkeys.pcap"
    text.write_text("earlier\n")
    result = ibscope("watch", "-q", "--min-severity", "warning", "--sink", f"text,min-severity=info:{text}",
                     "--sink", f"json:{lines}", path)
    assert not result.lines and text.read_text().splitlines() == ["earlier", *ibscope("watch", path).lines]
    assert list(map(json.loads, lines.read_text().splitlines())) == [
        alert for alert in ibscope.json_lines("watch", path) if alert["trap_number"] != 145]


def test_syslog(ibscope, capture, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        log.bind(str(tmp_path / "log"))
        log.setblocking(False)
        ibscope("watch", "--sink", f"syslog:{tmp_path}/log", capture([*hostile_switch(), port_trap(20, lid=3)]))
        warning, error = log.recv(4096).decode(), log.recv(4096).decode()
    # The facility daemon is 3; warning is 4, and err 3.
    assert re.fullmatch(r"<28>\w{3} [ \d]\d \d\d:\d\d:\d\d ibscope\[\d+\]: warning trap: " + re.escape(SHOWN) + ": .*",
                        warning)
    assert error.startswith("<27>")


def test_syslog_that_comes_up_late(ibscope, tmp_path):
    with Watch(ibscope, "--sink", f"syslog:{tmp_path}/log") as watch, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        watch.send(link_trap(0))
        watch.said("trying again")
        log.bind(str(tmp_path / "log"))
        watch.said("delivering again")
        assert b"trap 128" in log.recv(4096)
        watch.finish()


def test_a_command_gets_the_alert_on_its_input_and_no_shell(ibscope, capture, tmp_path):
    result = ibscope("watch", "--json", "--sink", "command:tee -a 'a file' >other $HOME", capture(hostile_switch()),
                     cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"capture1.pcap", "a file", ">other", "$HOME"}
    assert (tmp_path / "a file").read_text() == result.stdout == result.stderr
    assert result.json()["where"] == SHOWN


@pytest.mark.parametrize("command, cause", [(":false", "exited with status 1"), (",timeout=50ms:sleep 60", "too long")])
def test_a_command_that_fails(ibscope, capture, command, cause):
    result = ibscope("watch", "--sink", f"command{command}", "--flush-timeout", "60", "--fail-on", "info",
                     capture([link_trap(0)]), status=4)
    assert re.search(f"not delivered .*{cause}.*: {re.escape(result.lines[0])}", result.stderr)
    assert "1 of 1 alerts could not be delivered" in result.stderr


def test_a_webhook_gets_the_json_in_order_after_passing_failures(ibscope, captures, tmp_path):
    with Receiver([500, 429, 503]) as hook:
        (tmp_path / "url").write_text(f"\ufeff{hook.url}/secret\r\n")
        result = ibscope("watch", "--json", "--label", "subnet=hall-a", "--sink", f"webhook:@{tmp_path}/url",
                         "--flush-timeout", "60", captures / "mad/badkeys.pcap", env=NO_PROXY)
    assert hook.posts == result.json_lines() and hook.paths == {"/secret"}
    assert hook.posts[0]["labels"] == {"subnet": "hall-a"}
    assert result.stderr.count("trying again") == 1 and "secret" not in result.stderr


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(ibscope, capture, as_date):
    due = int(time.time()) + 3
    with Receiver([429], email.utils.formatdate(due, usegmt=True) if as_date else "1") as hook:
        ibscope("watch", "--sink", f"slack:{hook.url}", capture(rack(1)), env=NO_PROXY)
    refused, taken = hook.times
    assert taken >= (due - 0.1 if as_date else refused + 1)


def test_an_alert_that_is_refused_does_not_hold_up_the_next(ibscope, capture):
    with Receiver([400]) as hook:
        result = ibscope("watch", "--sink", f"webhook:{hook.url}/secret", capture(rack(2)), status=4, env=NO_PROXY)
    assert [post["issuer_lid"] for post in hook.posts] == [3] and hook.attempts == 2
    assert "HTTP status 400" in result.stderr and "secret" not in result.stderr


def test_slack_gets_text_that_mentions_nobody(ibscope, capture):
    with Receiver() as hook:
        [line] = ibscope("watch", "--sink", f"slack:{hook.url}", capture(hostile_switch()), env=NO_PROXY).lines
    [post] = hook.posts
    assert post["text"] == line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert "&lt;!channel&gt;" in post["text"] and post["mrkdwn"] is False


def test_a_rack_losing_power_is_a_few_chat_messages(ibscope, capture):
    with Receiver() as hook:
        result = ibscope("watch", "--sink", f"slack:{hook.url}", capture(rack(5000)), env=NO_PROXY)
    assert len(result.lines) == 5000 and len(hook.posts) == 11
    assert "warning rate_cap: 4990 more alerts" in hook.posts[-1]["text"]


@pytest.mark.parametrize("count, expected", [(2, [1, 1]), (3, [1, 1, 1]), (4, [1, 1, 1, "1 summed"]),
                                             (9, [1, 1, 1, "6 summed"])])
def test_a_rate_cap_at_its_edge_and_in_its_next_period(ibscope, capture, count, expected):
    found = ibscope("watch", "--sink", "json,rate=3/min", capture([*rack(count), *rack(count, start=61)])).json_lines()
    assert [f"{alert['count']} summed" if alert["rule"] == "rate_cap" else 1 for alert in found] == expected * 2


def test_a_worse_alert_and_the_end_of_a_known_condition_pass_the_cap(ibscope, capture, rules):
    own = rules('rule "on" { on = "notice", resolve_after = 2 }')
    records = [*rack(3), trap(1, 999, kind=mad.FATAL), idle(10)]
    found = ibscope("watch", "--no-default-rules", *own, "--sink", "json,rate=1/h", capture(records)).json_lines()
    assert [(alert.get("trap_number"), alert["state"]) for alert in found] == [
        (128, "firing"), (999, "firing"), (128, "resolved"), (999, "resolved"), (None, "firing")]
    assert "(2 on, 2 on resolved)" in found[-1]["message"]


def test_alertmanager_catches_up_on_conditions_past_its_cap(ibscope, capture, rules):
    """Of seven, two pass, one ends while it waits, and the others follow two a period."""
    own = rules('''rule "on" { on = "notice", source = "{lid}", severity = "warning",
        when = function(e) return e.trap == 128 end, resolve_when = function() return true end }''')
    records = [*rack(7), port_trap(30, lid=5), idle(61), port_trap(62, lid=4), idle(122), port_trap(123, lid=8)]
    with Receiver() as manager:
        ibscope("watch", "--no-default-rules", *own, "--sink", f"alertmanager,rate=2/min:{manager.url}",
                capture(records), env=NO_PROXY)
    posted = [alert["labels"]["source"] + "-" * alert["annotations"]["summary"].endswith("has ended")
              for post in manager.posts for alert in post if alert["labels"]["alertname"] == "on"]
    assert posted == ["2", "3", "4", "6", "4-", "7", "8", "8-"]


def test_a_condition_that_cannot_be_posted_again_is_told_of(ibscope, rules):
    own = rules('rule "on" { on = "notice", resolve_after = 600 }')
    with Receiver([200, 503, 503]) as manager, \
            Watch(ibscope, "--no-default-rules", *own, "--metrics", "0", "--sink",
                  f"alertmanager,resend=50ms:{manager.url}") as watch:
        watch.send(link_trap(0))
        watch.said("delivering again")
        assert watch.metrics()['ibscope_sink_failures_total{sink="alertmanager"}'] == 2
        watch.finish()
    assert watch.stderr.count("503; trying again") == 1


def test_a_hung_sink_stalls_nothing_and_what_it_lost_is_told(ibscope):
    with Receiver() as hook, Watch(ibscope, "--sink", f"webhook,queue=5,timeout=1h:{hook.url}", *SOON) as watch:
        hook.open.clear()
        watch.send(link_trap(0, lid=99))
        until(lambda: hook.attempts)
        watch.send(*rack(20))
        watch.alert("trap", 21)
        watch.said("the queue is full", 15)
        watch.finish(4, signal.SIGTERM)
    assert watch.stderr.count("not delivered") == 21 and "21 of 21 alerts" in watch.stderr


def test_a_dead_webhook(ibscope, capture):
    with reserve_port() as dead:
        sink = f"webhook:http://127.0.0.1:{dead.getsockname()[1]}/secret"
        result = ibscope("watch", "--sink", sink, *SOON, capture(rack(3)), status=4, env=NO_PROXY)
    assert all(line in result.stderr for line in result.lines) and len(result.lines) == 3
    assert "secret" not in result.stderr


def test_a_stalled_reader_of_the_output_does_not_stall_a_pipe(ibscope, tmp_path):
    unread, output = os.pipe()
    with Watch(ibscope, "--sink", f"text:{tmp_path}/log", *SOON, stdout=output) as watch:
        os.close(output)
        watch.send(*rack(1000))
        until(lambda: (tmp_path / "log").exists() and (tmp_path / "log").read_text().count("\n") == 1000)
        watch.finish(4, signal.SIGTERM)
    with open(unread) as pipe:
        assert len(list(map(json.loads, pipe))) + watch.stderr.count("not delivered") == 1000


def test_from_a_file_the_reader_of_the_output_is_waited_for(ibscope, capture):
    assert len(ibscope("watch", "--sink", "text,queue=1", "--flush-timeout", "0", capture(rack(2000))).lines) == 2000


def test_sigterm_flushes_what_is_folded(ibscope, rules):
    with Receiver() as hook, Watch(ibscope, "--sink", f"webhook:{hook.url}", "--flush-timeout", "60",
                                   *rules('rule "trap" { fold = "1h" }')) as watch:
        watch.send(port_trap(0), port_trap(0), port_trap(0), link_trap(0))
        watch.alert("trap", trap_number=128)
        watch.finish(0, signal.SIGTERM)
    assert [alert["count"] for alert in of_rule(hook.posts, "trap")] == [1, 1, 2] and hook.posts == watch.alerts


def test_a_closed_output_ends_it_quietly_and_a_full_one_is_an_error(ibscope, captures):
    gone, output = os.pipe()
    os.close(gone)
    with Watch(ibscope, stdout=output) as watch:
        os.close(output)
        watch.send(link_trap(0))
        assert watch.process.wait(60) == 0
    assert not watch.stderr
    with open("/dev/full", "w") as full:
        assert "No space left" in ibscope("watch", captures / "mad/badkeys.pcap", stdout=full, status=2).stderr


def test_beside_other_sinks_a_closed_output_is_one_that_fails(ibscope):
    gone, output = os.pipe()
    os.close(gone)
    with Receiver() as hook, Watch(ibscope, "--sink", f"webhook:{hook.url}", stdout=output) as watch:
        os.close(output)
        watch.send(link_trap(0))
        watch.said("not delivered")
        watch.send(link_trap(1, lid=3))
        watch.finish(4)
    assert len(hook.posts) == 2 and "sink json: 2 of 2 alerts could not be delivered" in watch.stderr


def test_an_unread_standard_error_stalls_nothing_and_hears_what_it_missed(ibscope):
    unread, errors = os.pipe()
    with reserve_port() as dead, open(unread) as pipe:
        sink = f"webhook,rate=none,queue=1:http://127.0.0.1:{dead.getsockname()[1]}"
        with Watch(ibscope, "--sink", sink, *SOON, stderr=errors) as watch:
            os.close(errors)
            sending = threading.Thread(target=watch.send, args=rack(1000), daemon=True)
            sending.start()
            watch.alert("trap", 1000)
            sending.join()
            watch.process.stdin.close()
            said = pipe.read()
            assert watch.process.wait(60) == 4
    missed = sum(map(int, re.findall(r"was too slow, and missed (\d+) message", said)))
    assert missed > 0 and missed + said.count("not delivered (") + said.count("trying again") == 1001


def test_a_file_that_fills_up_loses_nothing_in_silence(ibscope, capture, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    result = ibscope("watch", "-q", "--sink", f"text:{tmp_path}/log", *SOON, capture(rack(50)), status=4,
                     preexec_fn=limit_files)
    assert 0 < (tmp_path / "log").read_text().count("\n") == 50 - result.stderr.count("not delivered")


@pytest.mark.parametrize("arguments, complaint", [
    ("--sink mail:root", "'mail' is no kind of sink"),
    ("--sink webhook", "needs a target"),
    ("--sink webhook:file:///nowhere", "must start with http"),
    ("--sink slack:@missing", "cannot read missing"),
    ("--sink text,rate=often", "such as 10/min"),
    ("--sink text,colour=red", "no option 'colour'"),
    ("--sink text:missing/log", "cannot write to missing/log"),
    ("--sink text:capture1.pcap", "overwrite the input"),
    ("--sink command:./missing", "no program"),
    ("--json --sink text", "standard output takes one"),
    ("--label severity=high", "in use"),
    ("--label 'a b=c'", "NAME=VALUE"),
    ("--min-severity high", "takes info"),
    ("--metrics many", "PORT or HOST:PORT"),
    ("--query-ports", "need --subscribe"),
    ("--subscribe", "reads no file"),
    ("--no-default-rules", "no rules"),
])
def test_bad_usage(ibscope, capture, tmp_path, arguments, complaint):
    result = ibscope("watch", *shlex.split(arguments), capture([link_trap(0)]), status=2, cwd=tmp_path)
    assert complaint in result.stderr and result.stderr.count("\n") == 1 and not result.lines


@pytest.mark.parametrize("arguments", ["-f udp", "--verify-crc"])
def test_a_subscription_refuses_options_for_frames(ibscope, arguments):
    result = ibscope("watch", "--subscribe", *arguments.split(), status=2)
    assert "no frames for -f or --verify-crc" in result.stderr and result.stderr.count("\n") == 1
