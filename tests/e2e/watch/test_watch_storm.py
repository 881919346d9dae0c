"""A storm from many sources, among other traffic: the short ways that make it fast must change no alert."""
import functools
import random
import re
from collections import Counter

import pytest

from support import link, mad, pcap, transport
from support.watching import FLAP_BY_TRAPS, idle, link_trap, of_rule, port_trap, seconds, trap

pytestmark = pytest.mark.threads
LIDS = range(2, 402)
TRAPS, TRAPS_A_SECOND = 12000, 500
ALWAYS = "".join(f'rule "{name}" {{ when = function() return true end }}\n'
                 for name in ("trap", "trap_storm", "link_flap", "key_violations"))
SOURCE_BY_FUNCTION = 'rule "key_violations" { source = function(e) return "lid:" .. e.lid end }'


def bad_p_key(time, lid):
    return trap(time, 257, mad.bad_key_details(lid, 2 + lid % 3, 0x8001), issuer_lid=2 + lid % 3)


@functools.cache
def storm():
    """The records, and each trap's time, number and LID. WRITEs lie between, whose packets share a digest."""
    dice = random.Random(1)
    records, traps = [], []
    for n in range(TRAPS):
        time, lid = n / TRAPS_A_SECOND, dice.choice(LIDS)
        number, build = dice.choice([(128, link_trap), (129, port_trap), (257, bad_p_key)])
        records.append(build(time, lid))
        traps.append((time, number, lid))
        if n % 10 == 0:
            records += [pcap.at(time, link.erf(link.infiniband(packet, 500, 501)))
                        for packet in transport.write(17, n // 10 * 3, 768, mtu=256)]
    return [*records, idle(1000)], traps


def culprit(alert):
    details = alert["notice"]["details"]
    return alert["trap_number"], details.get("lid1", details.get("lid"))


def test_every_trap_is_counted_under_its_source(alerts):
    records, traps = storm()
    counted = Counter()
    for alert in of_rule(alerts(records), "trap"):
        counted[culprit(alert)] += alert["count"]
    assert counted == Counter((number, lid) for _, number, lid in traps)


@pytest.mark.parametrize("rule, number", [("link_flap", 128), ("key_violations", 257)])
def test_a_condition_lasts_from_its_fifth_trap_to_a_minute_past_its_last(alerts, rules, rule, number):
    records, traps = storm()
    expected = {}
    for lid in LIDS:
        times = [time for time, *source in traps if source == [number, lid]]
        if len(times) >= 5:
            expected[lid] = [("firing", times[4]), ("resolved", round(times[-1] + 60, 3))]
    found = {}
    for alert in of_rule(alerts(records, *rules(FLAP_BY_TRAPS)), rule):
        found.setdefault(culprit(alert)[1], []).append((alert["state"], seconds(alert)))
    assert found == expected and len(LIDS) > len(found) > 300


@pytest.mark.parametrize("long_way", [ALWAYS, SOURCE_BY_FUNCTION], ids=["when", "source"])
def test_rules_that_run_lua_for_each_trap_give_the_same_alerts(alerts, rules, long_way):
    records, _ = storm()
    assert alerts(records, *rules(long_way)) == alerts(records)


def test_a_bpf_filter_that_passes_all_gives_the_same_alerts(alerts):
    records, _ = storm()
    assert alerts(records, "-f", "len > 0") == alerts(records)


def test_stats_counts_the_same_traps(ibscope, capture):
    records, traps = storm()
    rows = ibscope.json("stats", capture(records))["management"]["notices"]
    counted = {(row["trap_number"], int(re.findall(r"lid:(\d+)", row["source"])[-1])): row["count"] for row in rows}
    assert counted == Counter((number, lid) for _, number, lid in traps)
