"""The Lua API of rules: defining, changing, silencing, failing and reloading."""
import re
from collections import Counter

import pytest

from support import mad, paths, pcap
from support.watching import FLAP_BY_TRAPS, Watch, idle, link_trap, of_rule, port_trap, states, trap

ALONE = "--no-default-rules"


def messages(found):
    return [alert["message"] for alert in found]


def performance_notice(seconds, number):
    return pcap.at(seconds, mad.frame(mad.perf(mad.TRAP, mad.NOTICE, mad.notice(number).ljust(80, b"\0"))))


def test_the_printed_rules_are_the_default_ones(ibscope, captures, rules):
    printed = ibscope("watch", "--print-rules").raw
    assert printed == (paths.ROOT / "lib/alert/default_rules.lua").read_bytes()
    built_in = ibscope("watch", captures / "mad/linkflap.pcap").lines
    assert ibscope("watch", ALONE, *rules(printed), captures / "mad/linkflap.pcap").lines == built_in
    assert ibscope("watch", *rules(printed), captures / "mad/linkflap.pcap").lines == built_in


def test_the_manual_s_rules_load(ibscope, rules):
    examples = re.findall(r"```lua\n(.*?)```", (paths.ROOT / "docs/rules.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        ibscope("watch", "--check-rules", *rules(example))


def test_rules_see_the_fields_of_dump(ibscope, captures, rules):
    own = rules('''rule "p_key" { on = "notice", traps = {257, 259}, severity = "critical",
        when = function(e) return e.notice.details.key & 0x7fff == 0x0a21 end,
        message = "{notice.details.key:x} from {lid} by {lrh.slid}, {mad.method_name}, {grh.sgid} {not a name}" }''')
    [alert] = ibscope.json_lines("watch", ALONE, *own, captures / "mad/badkeys.pcap")
    assert (alert["message"], alert["severity"]) == ("0xa21 from 14 by 4, Trap, ? {not a name}", "critical")


@pytest.mark.parametrize("on, test", [("packet", "e.aeth.syndrome == 0x60"), ("mad", "e.mad.status ~= 0")])
def test_packet_rules_match_what_where_selects(ibscope, captures, rules, on, test):
    path = captures / ("roce/loss.pcap" if on == "packet" else "mad/queries.pcap")
    own = rules(f'rule "x" {{ on = "{on}", fold = 0, when = function(e) return {test} end }}')
    selected = [packet["frame"] for packet in ibscope.json_lines("dump", "--where", test[2:], path)]
    result = ibscope("watch", "--json", ALONE, *own, path)
    assert selected and [alert["frame"] for alert in result.json_lines()] == selected and not result.stderr


def test_findings_and_changes_by_kind(ibscope, captures, rules):
    own = rules('''rule "up" { on = "change", kinds = "link_up", fold = 0,
        message = function(e) return table.concat({name(e.guid), e.port, name(22), name("fe80::9")}, " ") end }''')
    found = ibscope.json_lines("watch", ALONE, *own, "--topology", captures / "mad/sweep.truth/001-ibnetdiscover.txt",
                               captures / "mad/linkflap.pcap")
    assert messages(found)[:3] == ["MF0;leaf02:MSB7800/U1 3 oss01 HCA-1 fe80::9"] * 3
    own = rules('rule "x" { on = "finding", kinds = {"rnr_stall"} }')
    assert not ibscope("watch", ALONE, *own, captures / "roce/loss.pcap").lines
    assert "Receiver not ready" in ibscope("watch", ALONE, *own, captures / "roce/rnr.pcap").stdout


def test_only_a_trap_of_subnet_management_has_a_trap_number(alerts, rules):
    records = [link_trap(0), link_trap(1, lid=3, build=mad.report), trap(2, 128, generic=False),
               performance_notice(3, 128)]
    own = rules('rule "x" { on = "notice", message = "{trap}" }')
    assert messages(alerts(records, ALONE, *own)) == ["128", "128", "?", "?"]


@pytest.mark.parametrize("source, expected", [
    ("host {lid:x}", {"host 0x2": 3, "host 0x3": 1}),
    ("{lid}/{port}", {"2/1": 2, "2/2": 1, "3/1": 1}),
    ("{port}", {"1": 3, "2": 1}),
])
def test_a_template_tells_sources_apart_by_all_that_it_names(alerts, rules, source, expected):
    records = [port_trap(0), port_trap(1, port=2), port_trap(2, lid=3), port_trap(3)]
    counted = Counter()
    for alert in alerts(records, ALONE, *rules(f'rule "x" {{ on = "notice", source = "{source}" }}')):
        counted[alert["source"]] += alert["count"]
    assert counted == expected


def test_a_rule_is_changed_replaced_or_turned_off(alerts, rules):
    records = [link_trap(0), link_trap(1)]
    found = alerts(records, *rules('rule "trap_storm" { threshold = 2 } rule "trap" { enabled = false }'))
    assert [(alert["rule"], alert["severity"]) for alert in found] == [("trap_storm", "error")]
    found = alerts(records, *rules('rule "link_flap" { on = "notice", fold = 0, message = "new" }'))
    assert messages(of_rule(found, "link_flap")) == ["new", "new"]


def test_a_threshold_without_an_end_counts_each_event_once(alerts, rules):
    own = rules('rule "many" { on = "notice", source = "all", threshold = 3, within = "1min" }')
    found = alerts([link_trap(n / 10, lid=2 + n) for n in range(7)], ALONE, *own)
    assert [(alert["count"], alert["source"]) for alert in found] == [(3, "all"), (4, "all")]


def test_remember_gives_the_earlier_value_and_its_age(alerts, rules):
    own = rules('''rule "x" { on = "notice", fold = 0, message = "{match}", when = function(e)
        local before, age = remember("port", e.port)
        return ("%s %s %s"):format(before, age, recall("port")) end }''')
    found = alerts([port_trap(0, port=1), port_trap(2.5, port=2), port_trap(90000, port=3)], ALONE, *own)
    assert messages(found) == ["nil nil 1", "1 2.5 2", "2 89997.5 3"]


def test_more_sources_than_there_is_room_for_are_counted_together(ibscope, capture, rules):
    own = rules('''rule "x" { on = "notice", threshold = 10000, within = 60, resolve_after = 60 }''')
    records = [port_trap(0, lid=2 + n) for n in range(255)] + [port_trap(1, lid=300 + n) for n in range(10000)]
    result = ibscope("watch", "--json", ALONE, *own, capture(records))
    assert [(alert["source"], alert["count"]) for alert in result.json_lines()] == [("other sources", 10000)]
    assert "no room for more sources" in result.stderr


@pytest.mark.parametrize("silence, left", [
    ("traps = 128", [129, 129]),
    ('rule = "trap", where = "lid:3 *"', [128, 129]),
    ('source = "trap 129 *"', [128]),
    ('rule = "link_*"', [128, 129, 129]),
    ('ends = "2023-11-14T22:13:21Z"', [129, 129]),
    ('traps = 129, starts = "2023-11-14T23:13:22+01:00"', [128, 129]),
])
def test_silences(alerts, rules, silence, left):
    found = alerts([link_trap(0), port_trap(1), port_trap(2, lid=3)], *rules(f"silence {{ {silence} }}"))
    assert [alert["trap_number"] for alert in found] == left


@pytest.mark.parametrize("ends, expected", [("13:50", ["firing", "resolved"]), ("20:00", [])])
def test_a_condition_that_outlasts_its_silence_is_sent_then(alerts, rules, ends, expected):
    records = [*(link_trap(n) for n in range(5)), *(idle(time) for time in range(10, 100, 10))]
    own = rules(FLAP_BY_TRAPS + f'silence {{ ends = "2023-11-14T22:{ends}Z" }}')
    assert states(alerts(records, *own), "link_flap") == expected


def test_a_silence_s_traps_are_those_of_subnet_management(alerts, rules):
    found = alerts([link_trap(0), performance_notice(1, 128)], *rules("silence { traps = 128 }"))
    assert [alert["source"] for alert in found] == ["class 0x04 trap 128 lid:2"]


@pytest.mark.parametrize("starts, counts", [(21, [1]), (22, [1, 3])])
def test_a_silence_keeps_no_earlier_trap_from_being_told(alerts, rules, starts, counts):
    own = rules(f'silence {{ starts = "2023-11-14T22:13:{starts}Z", ends = "2023-11-15T00:00:00Z" }}')
    assert [alert["count"] for alert in alerts([port_trap(time) for time in (0, 1, 2, 4)], *own)] == counts


def test_a_silence_can_be_extended_by_another(alerts, rules):
    own = rules('silence { ends = "2023-11-14T22:13:23Z" } silence { rule = "*", starts = "2023-11-14T22:13:23Z" }')
    traps = [port_trap(time) for time in range(6)]
    assert not alerts(traps, *own)
    assert alerts(traps, *rules('silence { ends = "2023-11-14T22:13:23Z" }'))


def test_a_silenced_alert_does_not_reach_fail_on(alerts, rules):
    assert not alerts([port_trap(0)], "--fail-on", "info", *rules("silence { traps = 129 }"))
    assert alerts([port_trap(0)], "--fail-on", "info", *rules("silence { traps = 128 }"), status=1)


@pytest.mark.parametrize("text, complaint", [
    ('rule "x" { on = }', "unexpected symbol"),
    ('rule "x" { on = "trap" }', 'on takes one of "notice"'),
    ('rule "x" { on = "notice", treshold = 3 }', "the nearest is 'threshold'"),
    ('rule "x" { on = "notice", threshold = 3 }', "needs within or gap"),
    ('rule "x" { on = "notice", within = "soon" }', "within takes seconds"),
    ('rule "x" { on = "notice", within = 0/0 }', "within takes seconds"),
    ('rule "x" { on = "notice", severity = "bad" }', "severity takes"),
    ('rule "x" { on = "notice", when = "e.port == 3" }', "when takes a function"),
    ('rule "x" { on = "notice", message = "{notice.trap_numbr}" }', "notice.trap_number"),
    ('rule "x" { on = "finding", kinds = {"loss"} }', '"packet_loss"'),
    ('rule "x" { on = "sm", traps = {128} }', "traps needs"),
    ('rule "link_flop" { threshold = 3 }', "it is new"),
    ('rule "a b" { on = "notice" }', "letters, digits and underscores"),
    ('rule { on = "notice" }', 'write rule "name"'),
    ("silence {}", "everything"),
    ('silence { ends = "2030-01-01 10:00" }', "with its zone"),
    ("os.exit(0)", "'os'"),
    ('io.open("own.lua")', "'io'"),
    ('load("return 1")', "'load'"),
    ('require "string"', "'require'"),
])
def test_a_bad_file_stops_the_start_with_its_line(ibscope, captures, rules, text, complaint):
    result = ibscope("watch", *rules(f"-- A comment.\n\n{text}\n"), captures / "mad/badkeys.pcap", status=2)
    assert "own.lua:3: " in result.stderr and complaint in result.stderr
    assert not result.lines and result.stderr.count("\n") == 1


@pytest.mark.parametrize("text, complaint", [
    ("while true do end", "runs too long"), ('rule "x"', "no members"), ("-- a".encode("utf-16"), "UTF-8"),
    ('pcall(rule "x", { on = "sm", traps = 1 })', "pcall hides"),
])
def test_other_files_that_cannot_be_used(ibscope, rules, text, complaint):
    stderr = ibscope("watch", "--check-rules", *rules(text), status=2).stderr
    assert "own.lua" in stderr and complaint in stderr


def test_a_file_from_windows(alerts, rules):
    text = '\ufeff-- Mine.\r\nrule "x" {\r\n  on = "Notice", severity = "CRITICAL",\r\n}\r\n'
    assert [alert["severity"] for alert in alerts([link_trap(0)], ALONE, *rules(text))] == ["critical"]


@pytest.mark.parametrize("member, complaint, still_alerts", [
    ('when = function(e) error("boom") end', "own.lua:1: boom", False),
    ("when = function(e) return e.notice.trap_numbr == 1 end", "notice.trap_number", False),
    ("when = function(e) return e.lid < limt end", "with nil", False),
    ("when = function(e) return e.lid + ({limit = 5}).limt > 9 end", "field 'limt'", False),
    ("when = function(e) while true do end end", "it is off", False),
    ('when = function(e) local t = {} for i = 1, 1e6 do t[i] = ("x"):rep(1e5) .. i end end', "memory", False),
    ("when = function(e) kept = kept or e return kept.port == 0 end", "earlier event", False),
    ('when = function(e) rule "y" { on = "sm" } end', "while the file loads", False),
    ("message = function(e) return e.nothing.here end", "in message", True),
    ("message = function(e) end", "returns nil", True),
    ('severity = function(e) return "dire" end', "'dire'", True),
])
def test_a_rule_that_fails_is_reported_once_and_the_others_go_on(ibscope, capture, rules, member, complaint,
                                                                 still_alerts):
    own = rules(f'rule "x" {{ on = "notice", {member} }}')
    result = ibscope("watch", "--json", *own, capture([port_trap(n, port=n + 1) for n in range(4)]))
    [line] = result.stderr.splitlines()
    assert 'rule "x"' in line and complaint in line
    assert len(of_rule(result.json_lines(), "trap")) == 4
    assert len(of_rule(result.json_lines(), "x")) == 4 * still_alerts


@pytest.mark.parametrize("test", ["e.guid > 0", "e.grh.hop_limit > 0", "e.notice.details.key > 0", "#e.records > 0"])
def test_what_the_event_lacks_is_no_match_and_no_error(ibscope, capture, rules, test):
    own = rules(f'rule "x" {{ on = "notice", when = function(e) return {test} end }}')
    result = ibscope("watch", ALONE, *own, capture([link_trap(0)]))
    assert not result.lines and not result.stderr
    own = rules(f'rule "x" {{ on = "notice", when = function(e) return e.trap == 128 or {test} end }}')
    assert len(ibscope("watch", ALONE, *own, capture([link_trap(0)])).lines) == 1


@pytest.mark.parametrize("leak", ["for i = 1, 1e4 do kept = {kept} end", "table.move(kept, 1, 1e4, #kept + 1)"])
def test_a_rule_that_hoards_memory_takes_no_other_with_it(ibscope, capture, rules, leak):
    own = rules(f'''local kept = {{}} for i = 1, 1e4 do kept[i] = i end
        rule "hoard" {{ on = "notice", when = function(e) {leak} end }}''')
    result = ibscope("watch", "--json", *own, capture([link_trap(n / 10, lid=2 + n) for n in range(600)]))
    [line] = result.stderr.splitlines()
    assert 'rule "hoard"' in line and "too much memory" in line
    assert sum("iblinkinfo" in message for message in messages(result.json_lines())) == 600


def test_the_memory_of_a_rule_that_is_off_is_free_for_the_others(ibscope, capture, rules):
    own = rules('''do local kept
            rule "hoard" { on = "notice", when = function(e) for i = 1, 1e6 do kept = {kept} end end } end
        rule "large" { on = "notice", when = function(e) return #("x"):rep(5e5) end, message = "{match}" }''')
    result = ibscope("watch", "--json", ALONE, *own, capture([link_trap(0)]))
    assert messages(result.json_lines()) == ["500000"] and 'rule "hoard"' in result.stderr


def test_a_rule_s_text_is_escaped_and_cut(alerts, rules):
    own = rules(r'rule "x" { on = "notice", message = function() return "\27\n" .. ("é"):rep(5000) end }')
    [text] = messages(alerts([trap(0, 64, mad.gid_details("fe80::1"))], ALONE, *own))
    assert text.startswith(r"\x1b\x0aéé") and text.endswith("é...") and len(text.encode()) <= 1000


@pytest.mark.threads
def test_a_reload_keeps_the_windows_and_a_broken_one_keeps_the_rules(ibscope, rules):
    own = rules(FLAP_BY_TRAPS + 'rule "link_flap" { message = "first" }')
    with Watch(ibscope, *own) as watch:
        watch.send(*(link_trap(n) for n in range(4)), port_trap(4))
        watch.alert("trap", trap_number=129)
        rules(FLAP_BY_TRAPS + 'rule "link_flap" { message = "second" }')
        assert "reloaded" in watch.reload()
        rules("\nrule = = 1")
        assert re.search("own.lua:2: .*the old rules stay", watch.reload())
        watch.send(link_trap(5))
        assert watch.alert("link_flap")["message"] == "second"

        rules('rule "link_flap" { enabled = false }')
        watch.reload()
        assert "changed or removed" in watch.alert("link_flap", state="resolved")["message"]
        watch.finish()
        assert sum(alert["count"] for alert in of_rule(watch.alerts, "trap")) == 6


@pytest.mark.threads
def test_a_rule_whose_sources_change_their_kind_starts_afresh(ibscope, rules):
    rule = 'rule "x" {{ on = "notice", resolve_after = 600, source = "{}" }}'
    with Watch(ibscope, ALONE, *rules(rule.format("{lid}"))) as watch:
        watch.send(port_trap(0))
        watch.alert("x", source="2")
        rules(rule.format("{lid} {port}"))
        watch.reload()
        watch.send(port_trap(1), port_trap(2, port=2))
        watch.finish()
    assert [(alert["source"], alert["state"]) for alert in watch.alerts] == [
        ("2", "firing"), ("2", "resolved"), ("2 1", "firing"), ("2 2", "firing")]


def test_many_sources_close_in_the_order_of_their_deadlines(alerts, rules):
    own = rules('rule "x" { on = "notice", resolve_after = 100 }')
    order = [(n * 37) % 101 for n in range(101)]
    records = [link_trap(n / 10, lid=2 + n) for n in range(101)]
    records += [link_trap(20 + n / 10, lid=2 + source) for n, source in enumerate(order)]
    found = alerts([*records, idle(500)], ALONE, *own)
    assert [alert["issuer_lid"] - 2 for alert in found if alert["state"] == "resolved"] == order
