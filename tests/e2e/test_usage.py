"""Slips on the command line: each gets its cause and cure, and costs no file."""
import os
import struct
import zlib

import pytest


@pytest.fixture
def loss(captures):
    return captures / "roce/loss.pcap"


@pytest.mark.parametrize("arguments, cure", [
    (["--json", "stats", "FILE"], "a command comes before '--json'"),
    (["stats", "-r", "FILE"], "without -r"),
    (["dump", "FILE", "udp", "port", "4791"], "after -f"),
    (["dump", "FILE", "src host 192.0.2.1"], "after -f"),
    (["fabric", "--route", "gpu01", "FILE"], "taken as an option's value"),
    (["stats", "-", "-"], "give - once"),
    (["dump", "-w", "", "FILE"], "name is empty"),
    (["dump", "-w", "--all", "FILE"], "missing before --all"),
    (["capture", "-w", "job.pcap.gz", "FILE"], "would not be compressed"),
])
def test_a_slip_is_one_line_and_writes_nothing(ibscope, loss, tmp_path, arguments, cure):
    result = ibscope(*[loss if word == "FILE" else word for word in arguments], status=2, cwd=tmp_path)
    assert cure in result.stderr and result.stderr.count("\n") == 1
    assert not result.raw and not os.listdir(tmp_path)


def test_a_file_may_be_named_like_a_filter(ibscope, loss, tmp_path):
    (tmp_path / "udp").symlink_to(loss)
    assert ibscope.json("stats", "udp", cwd=tmp_path) == ibscope.json("stats", loss)


def test_help_takes_a_command(ibscope):
    assert ibscope("help", "fabric").stdout == ibscope("fabric", "--help").stdout


def test_every_filter_must_hold(ibscope, loss):
    both = ibscope("dump", "-f", "src host 192.0.2.2", "-f", "arp or udp", loss).lines
    assert both and both == ibscope("dump", "-f", "src host 192.0.2.2 and (arp or udp)", loss).lines


def test_a_report_replaces_a_report_but_no_capture(ibscope, loss, tmp_path):
    first = tmp_path / "first.pcap"
    first.write_bytes(loss.read_bytes())
    assert "overwrite the capture" in ibscope("report", "-o", first, loss, status=2).stderr
    assert first.read_bytes() == loss.read_bytes()
    for _ in range(2):
        ibscope("report", "-o", tmp_path / "report.html", loss)


def test_results_are_not_appended_to_the_input(ibscope, loss, tmp_path):
    copy = tmp_path / "copy.pcap"
    copy.write_bytes(loss.read_bytes())
    with copy.open("ab") as output:
        ibscope("stats", copy, stdout=output, status=2)
    assert copy.read_bytes() == loss.read_bytes()


def test_closed_standard_files_put_no_message_into_a_capture(ibscope, loss, tmp_path):
    arguments = ["capture", "--stop-on", "warning", "--linger", "1s", loss, "-w"]
    ibscope(*arguments, tmp_path / "open.pcap")
    ibscope(*arguments, tmp_path / "closed.pcap", preexec_fn=lambda: os.closerange(1, 3))
    assert (tmp_path / "closed.pcap").read_bytes() == (tmp_path / "open.pcap").read_bytes()


def test_dump_says_why_it_printed_nothing(ibscope, write_capture):
    assert "no frames" in ibscope("dump", write_capture([])).stderr


def test_a_senseless_record_in_compressed_data_points_at_the_compression(ibscope, loss):
    compressor = zlib.compressobj(wbits=31)
    data = compressor.compress(loss.read_bytes() + struct.pack("<4I", 0, 0, 1 << 30, 1 << 30)) + compressor.flush()
    assert "'gzip -t'" in ibscope("stats", "-", stdin=data, status=3).stderr
