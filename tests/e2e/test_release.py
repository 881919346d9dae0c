"""What was stored with release 0.1.0 still works. tests/baselines/0.1.0 holds its files, and what it wrote."""
from collections import Counter

import pytest

from support import paths, pcap

RELEASE = paths.ROOT / "tests/baselines/0.1.0"
# What 0.1.0 made of mad/linkflap with each file alone.
ALERTS = {
    "default_rules.lua": {("trap", "info"): 5, ("trap", "warning"): 10, ("trap", "error"): 2, ("finding", "warning"): 1,
                          ("link_down", "warning"): 7, ("link_flap", "error"): 1},
    "manual_rules.lua": {("bad_cable", "critical"): 1},
}


@pytest.mark.parametrize("name", ALERTS)
def test_its_rule_files_give_the_same_alerts(ibscope, captures, name):
    capture = captures / "mad/linkflap.pcap"
    alerts = ibscope.json_lines("watch", "--no-default-rules", "--rules", RELEASE / name, capture)
    assert Counter((alert["rule"], alert["severity"]) for alert in alerts) == ALERTS[name]


@pytest.mark.parametrize("name", ["infiniband.pcap", "roce.pcap"])
def test_its_captures_open_whole(ibscope, tmp_path, name):
    ibscope("dump", "--all", "-w", tmp_path / name, RELEASE / name)
    assert pcap.read(tmp_path / name) == pcap.read(RELEASE / name)
    counts = ibscope.json("stats", RELEASE / name)["capture"]
    assert counts["rdma_frames"] > 0 == counts["malformed"]
