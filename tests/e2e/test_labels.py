"""stats --csv --label, and the manual's query over the files of many nodes."""
import csv
import json
import os
import re
import shutil
import subprocess

import pytest

from support import paths, pcap
from support.conversation import Conversation


@pytest.mark.parametrize("table", [(), ("--by", "host"), ("--interval", "100ms"), ("--moderation",)])
def test_labels_lead_each_row(ibscope, captures, table):
    command = "stats", "--csv", *table, captures / "roce/rnr.pcap"
    heading, *rows = csv.reader(ibscope(*command).lines)
    labelled = ibscope(*command, "--label", "node=gpu17", "--label", 'Note=größe="a,b"', "--label", "sum==1+1")
    assert rows and list(csv.reader(labelled.lines)) == [
        ["node", "Note", "sum", *heading], *(["gpu17", 'größe="a,b"', "'=1+1", *row] for row in rows)]


@pytest.mark.parametrize("options, complaint", [
    ("--label node=a", "--csv"), ("--csv --label node", "NAME=VALUE"), ("--csv --label a,b=c", "NAME=VALUE"),
    ("--csv --label nê=1", "NAME=VALUE"),
    ("--csv --label Packets=1", "'Packets' already"), ("--csv --label a=1 --label A=2", "'A' already")])
def test_a_bad_label_is_refused(ibscope, captures, options, complaint):
    assert complaint in ibscope("stats", *options.split(), captures / "roce/rnr.pcap", status=2).stderr


@pytest.fixture
def duckdb():
    places = os.pathsep.join([os.environ["PATH"], str(paths.BUILD / "duckdb/bin")])
    return shutil.which("duckdb", path=places) or pytest.skip("needs duckdb: see docs/development.md")


def test_the_query_of_the_manual(ibscope, duckdb, write_capture, tmp_path):
    """Both ends capture each connection. gpu1 sends three packets twice, and the idle node's file has no row."""
    a, b, c = "192.0.2.1", "192.0.2.2", "192.0.2.3"
    troubled, second, healthy = Conversation(17, 34, (a, b)), Conversation(18, 35, (a, b)), Conversation(19, 34, (c, b))
    from_a = troubled.exchanges(100, 5) + troubled.send(105) * 3 + troubled.exchanges(105, 1) + second.exchanges(900, 2)
    from_c = healthy.exchanges(5000, 4)
    arrived = troubled.exchanges(100, 6) + second.exchanges(900, 2) + from_c
    (tmp_path / "job-4711").mkdir()
    for node, frames in ("gpu0", []), ("gpu1", from_a), ("gpu2", arrived), ("gpu3", from_c):
        capture = write_capture([pcap.at(n, frame) for n, frame in enumerate(frames)])
        table = ibscope("stats", "--csv", "--label", f"node={node}", capture).stdout
        (tmp_path / f"job-4711/{node}.csv").write_text(table)

    query, = re.findall(r"```sql\n(.*?)```", (paths.ROOT / "docs/jobs.md").read_text(), re.S)
    rows = json.loads(subprocess.check_output([duckdb, "-json", "-c", query], cwd=tmp_path))
    assert [[str(value) for value in row.values()] for row in rows] == [[a, b, "11", "3", "gpu1 gpu2"]]
