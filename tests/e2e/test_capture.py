"""`ibscope capture` on files and pipes, which need no privilege. Ports are in test_live.py."""
import resource
import signal
import subprocess

import pytest
from support import link, mad, pcap, transport, tshark
from support.network import wait_for


def sends(count, gap=0.1, first=0):
    """Healthy traffic: a SEND and its ACK in turn, `count` frames in all."""
    def frame(number):
        if number % 2:
            return link.roce_v2(transport.ack(17, number // 2), link.HOST_B, link.HOST_A)
        return link.roce_v2(transport.send(18, number // 2, 200)[0])
    return [pcap.at(number * gap, frame(number)) for number in range(first, first + count)]


def contents(folder, pattern="ring-*.pcap"):
    return [pcap.read(path).records for path in sorted(folder.glob(pattern))]


@pytest.fixture
def capture(ibscope, tmp_path):
    """Runs in tmp_path, on records that come down a pipe."""
    def run(records, *arguments, link_type=pcap.ETHERNET, **options):
        return ibscope("capture", *arguments, "-", stdin=pcap.encode(records, link_type), cwd=tmp_path, **options)
    return run


def test_keeps_every_frame_in_sniffer_pcap(capture, captures, tmp_path):
    sample = pcap.read(captures / "roce/rping.pcap")
    result = capture(sample.records)
    assert pcap.read(tmp_path / "sniffer.pcap") == sample
    assert f"wrote {len(sample.records)} frames" in result.stderr and "dropped by the capture: unknown" in result.stderr


def test_silent_and_standard_output_say_nothing(capture, tmp_path):
    assert capture(sends(4), "-s", "-o", "old.pcap").stderr == ""
    assert pcap.read(tmp_path / "old.pcap").records == sends(4)
    result = capture(sends(4), "-w", "-")
    assert result.stderr == ""
    copy = subprocess.run(["tcpdump", "-r", "-", "-w", "-"], input=result.raw, capture_output=True, check=True).stdout
    assert pcap.decode(copy).records == sends(4)


@pytest.mark.parametrize("arguments, kept", [
    (["-c", "3"], sends(3)),
    (["--duration", "450ms"], sends(5)),
    (["-M", "300"], sends(2)),
    (["--snaplen", "60"], [record.cut(60) for record in sends(10)]),
    (["--snaplen", "0"], sends(10)),
    (["--where", "bth.opcode == 17", "-c", "2"], sends(4)[1::2]),
    (["-f", "src host 192.0.2.1"], sends(10)[::2]),
])
def test_limits_and_selection(capture, tmp_path, arguments, kept):
    capture(sends(10), *arguments)
    assert pcap.read(tmp_path / "sniffer.pcap").records == kept


def test_infiniband_is_written_for_wireshark_and_cut_from_the_lrh(capture, tmp_path):
    packets = [link.infiniband(transport.send(18, psn, 200)[0]) for psn in (5, 6)]
    for link_type, records in (pcap.INFINIBAND, packets), (pcap.ERF, map(link.erf, packets)):
        capture(records, "--snaplen", "20", link_type=link_type)
        assert pcap.read(tmp_path / "sniffer.pcap").link_type == pcap.ERF
        assert tshark.numbers(tmp_path / "sniffer.pcap", "frame.cap_len", "frame.len", "infiniband.bth.psn") == [
            {"frame.cap_len": 20, "frame.len": len(packets[0]), "infiniband.bth.psn": psn} for psn in (5, 6)]


def test_decap_unwraps_mirrored_packets_only(capture, tmp_path):
    inner = link.infiniband(transport.send(18, 5, 40)[0])
    wrapped = bytes(10) + b"\x11\x23" + bytes(4) + inner + b"\xaa\xbb"
    capture([link.erf(wrapped), link.erf(inner)], "--decap", "--qp", "18", link_type=pcap.ERF)
    records = pcap.read(tmp_path / "sniffer.pcap").records
    assert [(record.data[9], record.data[16:]) for record in records] == [(5, inner), (4, inner)]


def test_rotation_loses_nothing_and_a_restart_overwrites_nothing(capture, tmp_path):
    capture(sends(40), "-w", "ring.pcap", "--rotate-size", "1K")
    by_size = contents(tmp_path)
    assert len(by_size) > 5 and sum(by_size, []) == sends(40)
    capture(sends(25), "-w", "ring.pcap", "--rotate-time", "1s", "--ring", "2")
    assert contents(tmp_path) == by_size + [sends(10, first=10), sends(5, first=20)]


def test_a_finding_stops_the_ring_and_lingering_removes_nothing(capture, tmp_path):
    refusal = pcap.at(3.1, link.roce_v2(transport.ack(17, 15, transport.NAK_REMOTE_ACCESS), link.HOST_B, link.HOST_A))
    traffic = [*sends(31), refusal, *sends(40, first=32)]
    ring = ["--rotate-time", "1s", "--ring", "2", "--stop-on", "Warning"]
    result = capture(traffic, "-w", "ring.pcap", *ring)
    assert "remote_access_error" in result.stderr
    assert sum(contents(tmp_path), []) == traffic[20:32]
    capture(traffic, "-w", "long.pcap", *ring, "--linger", "2s", "--fail-on", "warning", status=1)
    assert sum(contents(tmp_path, "long-*"), []) == traffic[20:52]


@pytest.mark.parametrize("severity, frames", [("info", 1), ("warning", 2), ("error", 3), ("critical", 4)])
def test_a_trap_of_the_severity_stops_it(ibscope, capture, tmp_path, severity, frames):
    traps = [mad.trap(144, transaction_id=1), mad.trap(128, mad.switch_details(2), transaction_id=2),
             mad.trap(256, mad.bad_m_key_details(3, 0xFEEDC0DE), transaction_id=3), mad.trap(144, transaction_id=4)]
    result = capture(traps, "--stop-on", severity, link_type=pcap.ERF)
    assert len(pcap.read(tmp_path / "sniffer.pcap").records) == frames
    assert ("stopping at" in result.stderr) == (frames < 4)
    assert "feedc0de" not in result.stderr
    assert ("feedc0de" in ibscope("dump", "--json", tmp_path / "sniffer.pcap").stdout) == (frames >= 3)


def test_a_limit_that_parts_a_request_from_its_answer_is_no_trouble(ibscope, captures, tmp_path):
    result = ibscope("capture", "--stop-on", "info", "-c", "1", captures / "mad/sweep.pcap", cwd=tmp_path)
    assert "stopping" not in result.stderr


@pytest.mark.threads
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, "--duration"])
def test_an_open_pipe_is_written_as_it_comes_and_can_be_stopped(ibscope, tmp_path, stop):
    file = tmp_path / "sniffer.pcap"
    data = pcap.encode(sends(4, gap=0.001) if stop != "--duration" else [])
    with ibscope.start("capture", *([stop, "200ms"] if stop == "--duration" else []), "-", cwd=tmp_path) as process:
        process.stdin.write(data)
        process.stdin.flush()
        wait_for(lambda: file.exists() and file.stat().st_size == len(data))
        if stop != "--duration":
            process.send_signal(stop)
        assert process.wait(60) == 0
    assert file.read_bytes()[20:] == data[20:]


def test_a_full_disk_is_an_error_and_the_file_stays_readable(capture, tmp_path):
    room = len(pcap.encode(sends(7))) + 30
    result = capture(sends(20), status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "sniffer.pcap: cannot be written" in result.stderr
    assert pcap.read(tmp_path / "sniffer.pcap").records == sends(7)
    assert "No space left on device" in capture(sends(2), "-w", "/dev/full", status=2).stderr


def test_bad_input_costs_no_existing_file(ibscope, tmp_path):
    file = pcap.write(tmp_path / "sniffer.pcap", sends(2))
    ibscope("capture", "-", stdin=b"usage: ibdump\n", cwd=tmp_path, status=2)
    ibscope("capture", file, cwd=tmp_path, status=2)
    assert pcap.read(file).records == sends(2)


@pytest.mark.parametrize("flag", ["-p 4096", "-T", "-j", "-m /dev/mst/x", "--erf 1", "--a0-mode"])
def test_ibdumps_other_flags_are_answered(capture, tmp_path, flag):
    assert "has no effect here" in capture(sends(2), "-b", "14", *flag.split()).stderr
    assert pcap.read(tmp_path / "sniffer.pcap").records == sends(2)


@pytest.mark.parametrize("arguments, words", [
    ("-s 128", "use --snaplen 128"), ("-s0", "use --snaplen 0"), ("-q 17", "select with --qp"),
    ("-I rx", "both directions"), ("-b 30", "from 0 to 17"), ("--ring 1", "from 2 up"),
    ("--ring 3 -w -", "cannot rotate"), ("--rotate-size 5X", "such as 4096, 500M"), ("--duration 0", "above 0"),
    ("--stop-on loud", "info, warning, error or critical"), ("--linger 1s", "add --stop-on"),
    ("-w no/such/folder", "cannot be written: No such file"),
])
def test_bad_usage_gets_the_cure(capture, tmp_path, arguments, words):
    assert words in capture(sends(2), *arguments.split(), status=2).stderr
    assert not list(tmp_path.iterdir())


def test_version_as_ibdump_asks_for_it(ibscope):
    assert ibscope("capture", "-v").stdout == ibscope("--version").stdout
