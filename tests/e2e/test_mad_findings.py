"""The findings about management traffic, and that no capture set-up invents one."""
import json

import pytest

from support import conditions, link, mad, paths, pcap
from support.watching import MASTER, STANDBY, idle, link_trap, of_rule, sm_poll, trap

RECORDINGS = {path.stem: path for path in paths.samples("mad")}
M_KEY = 0x1122334455667788
HOST, AGENT = 15, 22
SM_RULES = ("sm_change", "two_masters", "sm_silent")
COUNTS = ("requests", "retries", "answered", "stray_responses")


def of_kind(document, kind):
    return [finding for finding in document["findings"] if finding["kind"] == kind]


def ask(seconds, number, psn=0, attribute=mad.NODE_INFO):
    return pcap.at(seconds, mad.frame(mad.smp(mad.GET, attribute, transaction_id=number), HOST, AGENT, psn))


def answer(seconds, number, psn=0, attribute=mad.NODE_INFO):
    return pcap.at(seconds, mad.frame(mad.smp(mad.GET_RESP, attribute, transaction_id=number), AGENT, HOST, psn))


def other_query(seconds, number, psn=0):
    return [ask(seconds, number, psn, mad.SWITCH_INFO), answer(seconds + 0.0001, number, psn, mad.SWITCH_INFO)]


@pytest.fixture
def erf(write_capture):
    return lambda frames: write_capture(frames, pcap.ERF)


def test_notices_from_warning_up_fold_by_kind_with_their_severity(ibscope, erf):
    capture = erf([trap(0, 144, kind=mad.INFO), link_trap(1, lid=2), link_trap(2, lid=3), link_trap(3, lid=3),
                   trap(4, 256, mad.bad_m_key_details(7, M_KEY))])
    findings = of_kind(ibscope.json("stats", "--fail-on", "error", capture, status=1), "trap")
    assert [(it["severity"], it["count"], it["frame"]) for it in findings] == [("error", 1, 5), ("warning", 3, 2)]
    assert findings[1]["subjects"] == ["lid:3: 2 notices", "lid:2: 1 notice"]
    assert "M_Key" in findings[0]["advice"] and f"{M_KEY:x}" not in json.dumps(findings)
    assert findings[0]["message"] in ibscope("report", "-o", "-", capture).stdout


def test_a_trap_is_one_alert_and_stops_a_capture_once(ibscope, erf, tmp_path):
    capture, rules = erf([link_trap(0), idle(0.5)]), tmp_path / "rules.lua"
    rules.write_text('rule "mine" { on = "finding", min_severity = "warning" }')
    assert [alert["rule"] for alert in ibscope.json_lines("watch", "--rules", rules, capture)] == ["trap"]
    said = ibscope("capture", "--stop-on", "warning", "--linger", "5s", "-w", tmp_path / "out.pcap", capture).stderr
    assert said.count("stopping at") == 1


@pytest.mark.parametrize("name", RECORDINGS)
def test_fabric_has_the_findings_of_stats(ibscope, name):
    findings = ibscope.json("fabric", RECORDINGS[name])["findings"]
    for finding in findings:
        links = finding.pop("links")
        is_cause = (finding.pop("nodes", None), finding.pop("cut_off", None)) != (None, None)
        assert links if is_cause else len(links) == (finding["count"] if finding["kind"] == "degraded_link" else 0)
    assert findings == ibscope.json("stats", RECORDINGS[name])["findings"]


@pytest.mark.parametrize("kept, count", [(10, 1), (127, 1), (128, 0)])
def test_an_smp_is_cut_where_its_attribute_is(ibscope, erf, kept, count):
    headers = 16 + 8 + 12 + 8  # ERF, LRH, BTH, DETH
    findings = of_kind(ibscope.json("stats", erf([link_trap(0).cut(headers + kept)])), "truncated_mads")
    assert [f"after {kept} of its 256 bytes" in finding["message"] for finding in findings] == [True] * count


def test_cut_mads_are_told_while_the_pipe_is_open(ibscope):
    with ibscope.start("watch", "--json", "-") as watch:
        watch.stdin.write(pcap.encode([link_trap(0).cut(128)], pcap.ERF))
        watch.stdin.flush()
        alert = json.loads(watch.stdout.readline())
        assert (alert["kind"], alert["severity"]) == ("truncated_mads", "warning")
        ibscope.finish(watch)


def test_an_unanswered_request_is_named_by_its_id_and_sl(ibscope, erf):
    frame = bytearray(link.infiniband(mad.packet(mad.perf(mad.GET, 0x12, transaction_id=0xABC)), HOST, AGENT))
    frame[1] |= 5 << 4
    capture = erf([pcap.at(seconds, link.erf(bytes(frame))) for seconds in range(3)])
    finding, = of_kind(ibscope.json("stats", capture), "mad_unanswered")
    assert finding["message"].endswith("in 3 tries (transaction ID 0x0000000000000abc, SL 5)")


HEALTHY = [frame for n in range(5) for frame in other_query(n / 100, 100 + n, psn=n)]
# The frames after HEALTHY; then how many more are answered, unanswered, retries and stray.
EXCHANGES = {
    "silence": ([ask(1, 1, 5)], (0, 1, 0, 0)),
    "silence with no gap": ([ask(1, 1, 5), ask(1.1, 2, 6, mad.PORT_INFO), answer(1.2, 2, 5, mad.PORT_INFO)],
                            (1, 1, 0, 0)),
    "a gap in the responder's PSNs": ([ask(1, 1, 5), *other_query(1.1, 2, 6)], (1, 0, 0, 0)),
    "PSNs out of order are no gap": ([ask(0.5, 8, 6), ask(0.501, 9, 5), answer(0.502, 8, 5), answer(0.503, 9, 6),
                                      ask(1, 1, 7)], (2, 1, 0, 0)),
    "a stray answer": ([answer(0.5, 9, 5), ask(1, 1, 5)], (0, 0, 0, 1)),
    "a gap long ago": ([answer(0.5, 9, 5), ask(100, 1, 5)], (0, 1, 0, 1)),
    "three tries in spite of gaps": ([answer(0.5, 9, 5), ask(1, 1, 5), ask(1.2, 1, 6), ask(1.4, 1, 7)], (0, 1, 2, 1)),
    "an answer to each try is no gap": ([ask(0.5, 9, 5), ask(0.6, 9, 6), answer(0.7, 9, 5), answer(0.8, 9, 6),
                                         ask(1, 1, 7)], (1, 1, 1, 1)),
    "the requester goes on": ([ask(1, 1), ask(1.1, 2), answer(1.2, 2)], (1, 0, 0, 0)),
    "the answer first": ([answer(0.999, 1, 5), ask(1, 1, 5)], (1, 0, 0, 0)),
    "a step of the clock": ([ask(1, 1, 5), ask(101, 2, 6, mad.PORT_INFO), answer(101.02, 1, 5),
                             answer(101.03, 2, 6, mad.PORT_INFO)], (2, 0, 0, 0)),
    "a late copy": ([ask(1, 1, 5), answer(1.0001, 1, 5), ask(1.001, 1, 5)], (1, 0, 0, 0)),
    "a quick retry": ([ask(1, 1, 5), ask(1.00004, 1, 6), answer(1.001, 1, 5)], (1, 0, 1, 0)),
}


@pytest.mark.parametrize("case", EXCHANGES)
def test_what_counts_as_unanswered(ibscope, erf, case):
    frames, (answered, *rest) = EXCHANGES[case]
    end = idle(0)._replace(time_ns=frames[-1].time_ns + 3 * pcap.SECOND)
    totals = ibscope.json("stats", erf(HEALTHY + frames + [end]))["management"]
    assert [totals[key] for key in ("answered", "unanswered", "retries", "stray_responses")] == [5 + answered, *rest]


def polls(*claims):
    return [frame for seconds, lid in claims for frame in sm_poll(seconds, lid, MASTER)]


@pytest.mark.parametrize("frames, fires", [
    (polls((0, 1), (1, 2), (2, 1)), True),
    (polls(*((n / 1000, 1 + n % 2) for n in range(10))), True),
    (polls((0, 1), (1, 2), (1.001, 1)) + sm_poll(1.1, 1, STANDBY) + polls((2, 2)), False),
    (polls((0, 1), (1, 2)) + [answer(1.5, 9)] + polls((2, 1), (3, 1)), False),
    (polls((0, 1), (1, 2)) + [answer(1.5, 9)] + polls((2, 1), (3, 2)), True),
], ids=["a pair", "a pair polled fast", "a skewed handover", "a return after a gap", "a pair in spite of a gap"])
def test_two_masters(ibscope, erf, frames, fires):
    assert bool(of_rule(ibscope.json_lines("watch", erf(frames)), "two_masters")) == fires


def test_slow_polls_still_show_a_silent_master(ibscope, erf):
    capture = erf(polls((0, 1)) + sm_poll(10, 1) + sm_poll(20, 1) + polls((30, 1)))
    assert [alert["state"] for alert in of_rule(ibscope.json_lines("watch", capture), "sm_silent")] == [
        "firing", "resolved"]


@pytest.mark.parametrize("seed, name", list(enumerate(RECORDINGS)))
def test_no_capture_set_up_invents_a_fault(ibscope, tmp_path, seed, name):
    def verdict(capture):
        stats = ibscope.json("stats", capture)
        alerts = ibscope.json_lines("watch", "--min-severity", "warning", capture)
        troubles = {finding["kind"] for finding in stats["findings"] if finding["severity"] != "info"}
        return troubles | {alert["rule"] for alert in alerts if alert["rule"] in SM_RULES}, stats["management"]

    recording = pcap.read(RECORDINGS[name])
    truth, totals = verdict(RECORDINGS[name])
    for variant in conditions.variants(conditions.frames_of(*recording), seed):
        troubles, counts = verdict(variant.write(tmp_path / "variant.pcap", recording.link_type))
        # A link that was pulled shows as a bounce where the readings in between are lost.
        allowed = truth | {"truncated_mads"} | ({"link_bounced"} if "link_flap" in truth else set())
        assert troubles <= allowed and counts["unanswered"] <= totals["unanswered"], variant.name
        if variant.is_whole:
            assert [counts[key] for key in COUNTS] == [totals[key] for key in COUNTS], variant.name
            assert troubles == truth or "fast" in variant.name, variant.name  # no wait runs out in so short a time
