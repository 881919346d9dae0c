"""Files as people have them: rotated, empty, or in an output's way."""
import gzip
import lzma
import os
import random
import resource

import pytest

from support import pcap
from support.conversation import Conversation

rc = Conversation()
RECORDS = list(pcap.records(rc.exchanges(0, 30)))
CAPTURE = pcap.encode(RECORDS)
TOPOLOGY = b'Ca\t1 "H-0000000000002001"\t# "host"\n'
WRITERS = {"dump": ("dump", "-w", "{}"), "report": ("report", "-o", "{}"), "watch": ("watch", "--sink", "json:{}")}


def writing(command, path):
    return [word.format(path) for word in WRITERS[command]]


def made(path, content):
    path.write_bytes(content)
    return path


@pytest.fixture
def good(tmp_path):
    return made(tmp_path / "good.pcap", CAPTURE)


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("content", [CAPTURE, gzip.compress(CAPTURE), lzma.compress(CAPTURE), CAPTURE[:30],
                                     pcap.file_header()], ids=["pcap", "gzip", "xz", "cut", "no frames"])
def test_only_force_writes_over_a_capture(ibscope, captures, tmp_path, command, content):
    old, loss = made(tmp_path / "old", content), captures / "roce/loss.pcap"
    assert "--force" in ibscope(*writing(command, old), loss, status=2).stderr
    assert old.read_bytes() == content
    ibscope(*writing(command, old), "--force", loss)
    assert old.read_bytes() != content


@pytest.mark.parametrize("make_link", [os.link, os.symlink])
@pytest.mark.parametrize("command, reading, content", [
    *((command, ["{}"], CAPTURE) for command in WRITERS),
    *((command, ["--topology", "{}"], TOPOLOGY) for command in ("report", "watch")),
    *((command, ["--node-name-map", "{}"], b'0x2001 "host"\n') for command in ("report", "watch")),
    ("watch", ["--rules", "{}"], b"-- none\n"),
    ("watch", ["--sink", "json:{}.other", "--sink", "webhook:@{}"], b"no URL\n"),
], ids=lambda value: "file" if isinstance(value, bytes) else str(value))
def test_nothing_writes_over_what_it_reads(ibscope, good, tmp_path, command, reading, content, make_link):
    read, alias = made(tmp_path / "read", content), tmp_path / "alias"
    make_link(read, alias)
    result = ibscope(*writing(command, alias), "--force", *(word.format(read) for word in reading), good, status=2)
    assert "overwrite the input" in result.stderr and read.read_bytes() == content


def test_fabric_does_not_append_to_its_topology(ibscope, good, tmp_path):
    topology = made(tmp_path / "topology", TOPOLOGY)
    with topology.open("ab") as output:
        result = ibscope("fabric", "--topology", topology, good, stdout=output, status=2)
    assert "overwrite the input" in result.stderr and topology.read_bytes() == TOPOLOGY


def test_capture_moves_earlier_files_aside(ibscope, good, tmp_path):
    job, kept = tmp_path / "job.pcap", made(tmp_path / "job-00000007.pcap", b"earlier")
    said = [ibscope("capture", "-s", "-c", count, "-w", job, good).stderr for count in (1, 2, 3)]
    assert said[0] == "" and "job-00000008.pcap" in said[1] and "job-00000009.pcap" in said[2]
    ibscope("capture", "--force", "-c", 4, "-w", job, good)
    assert kept.read_bytes() == b"earlier"
    assert {path.name: len(pcap.read(path).records) for path in tmp_path.glob("job*") if path != kept} == {
        "job-00000008.pcap": 1, "job-00000009.pcap": 2, "job.pcap": 4}


def test_capture_writes_through_a_link_and_keeps_its_old_target(ibscope, good, tmp_path):
    target, alias = made(tmp_path / "disk.pcap", CAPTURE), tmp_path / "alias.pcap"
    alias.symlink_to(target)
    ibscope("capture", "-c", 1, "-w", alias, good)
    assert alias.is_symlink() and len(pcap.read(target).records) == 1
    assert (tmp_path / "disk-00000001.pcap").read_bytes() == CAPTURE


def test_rotation_spares_a_file_that_appears_in_its_way(ibscope, tmp_path):
    with ibscope.start("capture", "--rotate-size", 2000, "-w", tmp_path / "job.pcap", "-") as process:
        assert b"recording" in process.stderr.readline()
        made(tmp_path / "job-00000002.pcap", b"of another recorder")
        ibscope.finish(process, stdin=CAPTURE)
    assert (tmp_path / "job-00000002-00000001.pcap").read_bytes() == b"of another recorder"


@pytest.fixture(params=["missing", "empty", "text", "folder"])
def unusable(request, tmp_path):
    path = tmp_path / "unusable"
    if request.param == "folder":
        path.mkdir()
    elif request.param != "missing":
        path.write_text("" if request.param == "empty" else "notes\n")
    return path


@pytest.mark.parametrize("command", [("dump",), ("stats",), ("fabric",), ("watch",), ("report", "-o", "-"),
                                     ("capture", "-w", "-")], ids=lambda command: command[0])
def test_an_unusable_file_costs_only_itself(ibscope, captures, unusable, command):
    sample = captures / ("mad/sweep.pcap" if command[0] == "fabric" else "roce/loss.pcap")
    for files in (unusable, sample), (sample, unusable):
        result = ibscope(*command, *files, status=3)
        assert result.raw and str(unusable) in result.stderr
    assert ibscope(*command, unusable, unusable, status=2).raw == b""


def test_the_files_around_an_unusable_one_count_in_full(ibscope, unusable, tmp_path):
    first, last = pcap.write(tmp_path / "a", RECORDS[:21]), pcap.write(tmp_path / "b", RECORDS[21:])
    result = ibscope.json("stats", last, unusable, first, status=3)
    assert (result["capture"]["frames"], result["findings"]) == (len(RECORDS), [])


def test_rotated_files_are_read_in_time_order_under_their_own_names(ibscope, tmp_path):
    parts = {str(tmp_path / f"x{n or ''}"): RECORDS[5 * n:5 * n + 5] for n in range(12)}
    for n, (name, records) in enumerate(parts.items()):
        made(tmp_path / name, (gzip.compress if n % 2 else bytes)(pcap.encode(records)))
    result = ibscope("dump", "-e", "file,frame", *sorted(parts))
    assert result.lines == [f"{name}\t{frame}" for name in parts for frame in range(1, 6)] and result.stderr == ""
    assert ibscope.json("stats", *sorted(parts))["findings"] == []
    assert f"acknowledges frame 5 of {tmp_path}/x " in ibscope("dump", *sorted(parts, reverse=True)).lines[5]


def test_thousands_of_files_are_not_held_open(ibscope, tmp_path):
    records = list(pcap.records(rc.exchanges(0, 1000)))
    names = [pcap.write(tmp_path / str(n), [record]).name for n, record in enumerate(records)]
    random.Random(1).shuffle(names)
    result = ibscope.json("stats", *names, cwd=tmp_path,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert (result["capture"]["frames"], result["findings"]) == (2000, [])


def test_files_that_truly_overlap_draw_a_warning(ibscope, tmp_path):
    early, late = pcap.write(tmp_path / "early", RECORDS[::2]), pcap.write(tmp_path / "late", RECORDS[1::2])
    assert f"{late} starts before" in ibscope("stats", late, early).stderr
