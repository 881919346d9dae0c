"""Live sources: the samples, replayed across a veth pair. Skipped without the privilege to make one."""
import os
import pwd
import re
import signal
import time

import pytest
from support import limits, network, pcap, sysfs
from support.network import TAP, wait_for

pytestmark = pytest.mark.threads


@pytest.fixture
def net(ibscope):
    with network.namespace(ibscope) as made:
        yield made


@pytest.fixture
def sample(captures):
    return captures / "roce/read.pcap"


def frames(*paths):
    return [record.data for path in paths for record in pcap.read(path).records]


def test_dump_shows_what_it_shows_of_the_file(ibscope, net, captures):
    sample = captures / "roce/vlan.pcap"
    columns = ["-e", "vlan.id", "-e", "bth.opcode", "-e", "bth.dest_qp", "-e", "bth.psn"]
    want = ibscope("dump", *columns, sample).lines
    process = net.listen("dump", "-i", TAP, "-c", len(want), *columns)
    net.replay(sample)
    assert ibscope.finish(process).lines == want


def test_ctrl_c_prints_the_statistics_of_the_file(ibscope, net, captures):
    def counts(document):
        keys = ("address", "qpn", "peer_qpn", "packets", "messages", "retransmitted_packets", "naks_sent")
        return document["capture"]["frames"], sorted(str([row[key] for key in keys]) for row in document["qps"])

    sample = captures / "roce/loss.pcap"
    process = net.listen("stats", "--json", "-i", TAP)
    net.replay(sample)
    assert counts(net.stop(process).json()) == counts(ibscope.json("stats", sample))


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_whole_file(net, sample, tmp_path, signal_number):
    process = net.listen("capture", "-i", TAP, cwd=tmp_path)
    net.replay(sample)
    assert "dropped by the capture: 0" in net.stop(process, signal_number).stderr
    assert frames(tmp_path / "sniffer.pcap") == frames(sample)


def test_rotation_loses_no_packet(net, sample, tmp_path):
    process = net.listen("capture", "-i", TAP, "--rotate-size", "16K", cwd=tmp_path)
    net.replay(sample)
    net.stop(process)
    files = sorted(tmp_path.glob("sniffer-*.pcap"))
    assert len(files) > 10 and frames(*files) == frames(sample)


def test_a_soft_roce_device_is_read_through_its_interface(ibscope, net, sample, tmp_path):
    want = [record.cut(96)[1:] for record in pcap.read(sample).records]
    process = net.listen("capture", "-d", "rxe0", "-i", "1", "-w", "-", "--snaplen", 96, "-c", len(want),
                         env=sysfs.write(tmp_path, rxe0=sysfs.soft_roce(TAP)))
    net.replay(sample)
    assert [record[1:] for record in pcap.decode(ibscope.finish(process).raw).records] == want


def test_the_flight_recorder_stops_by_itself(ibscope, net, captures, tmp_path):
    process = net.listen("capture", "-i", TAP, "--ring", 3, "--stop-on", "error", "--linger", "50ms", cwd=tmp_path)
    net.replay(captures / "roce/access-error.pcap")
    assert "remote_access_error" in ibscope.finish(process).stderr
    access_error_nak = (b"\x11", b"\x62")
    assert access_error_nak in [(data[42:43], data[54:55]) for data in frames(*tmp_path.glob("sniffer-*"))]


def test_a_duration_covers_the_packets_that_waited_in_the_kernel(ibscope, net, captures, tmp_path):
    sample = captures / "roce/loss.pcap"
    earliest_end = time.monotonic() + 2
    process = net.listen("capture", "-i", TAP, "--duration", "2s", cwd=tmp_path)
    process.stderr.readline()
    latest_end = time.monotonic() + 2
    process.send_signal(signal.SIGSTOP)
    net.replay(sample)
    replayed_in_time = time.monotonic() < earliest_end
    time.sleep(max(0, latest_end - time.monotonic()))
    net.replay(sample)
    process.send_signal(signal.SIGCONT)
    ibscope.finish(process)
    if not replayed_in_time:
        pytest.skip(limits.TOO_BUSY)
    assert frames(tmp_path / "sniffer.pcap") == frames(sample)


def test_drops_make_up_the_difference(net, captures, tmp_path):
    sample = captures / "roce/loss.pcap"
    process = net.listen("capture", "-i", TAP, "-b", 0, cwd=tmp_path)
    process.send_signal(signal.SIGSTOP)
    for _ in range(3):
        net.replay(sample)
    process.send_signal(signal.SIGCONT)
    dropped = int(re.search(r"dropped by the capture: (\d+)", net.stop(process).stderr)[1])
    assert dropped > 0 and dropped + len(frames(tmp_path / "sniffer.pcap")) == 3 * len(frames(sample))


@pytest.mark.parametrize("command", [["watch"], ["dump", "-e", "frame"]], ids=["watch", "dump"])
def test_a_command_without_totals_warns_of_drops(net, write_capture, command):
    sent = 5000  # more than the kernel's buffer holds
    jumbo = write_capture([pcap.at(0, bytes(12) + b"\x88\xb5" + bytes(8900))] * sent)
    process = net.listen(*command, "-i", TAP)
    process.send_signal(signal.SIGSTOP)
    net.replay(jumbo)
    process.send_signal(signal.SIGCONT)
    messages = net.stop(process).stderr
    dropped = int(re.search(rf"dropped by the capture: (\d+) of {sent} frames", messages)[1])
    assert 0 < dropped < sent and f"so far: {dropped} of" in messages


def test_a_silent_interface_over_rdma_hardware_is_explained(net, tmp_path):
    process = net.listen("dump", "-i", TAP, env=sysfs.write(tmp_path, made_0=sysfs.roce_adapter(TAP)))
    hint = process.stderr.readline().decode()
    assert "bypasses the kernel" in hint and "ibdump -d made_0 -i 1 -w - | ibscope dump -" in hint
    net.stop(process)


def test_it_becomes_the_user_and_goes_on_capturing(ibscope, net, sample):
    process = net.listen("capture", "-i", TAP, "--user", "nobody", "-w", "-", "-c", 20)
    nobody = pwd.getpwnam("nobody")
    with open(f"/proc/{process.pid}/status") as file:
        status = {line.split(":")[0]: line.split()[1:] for line in file}
    assert (status["Uid"], status["Gid"]) == ([str(nobody.pw_uid)] * 4, [str(nobody.pw_gid)] * 4)
    assert int(status["CapPrm"][0], 16) == 0 and "0" not in status["Groups"]
    net.replay(sample)
    assert [record.data for record in pcap.decode(ibscope.finish(process).raw).records] == frames(sample)[:20]


def test_an_interface_that_goes_away_ends_the_capture(ibscope, net, sample, tmp_path):
    file = tmp_path / "sniffer.pcap"
    process = net.listen("capture", "-i", TAP, "-w", file)
    net.replay(sample)
    wait_for(lambda: file.exists() and os.path.getsize(file) == os.path.getsize(sample))
    net.run("ip", "link", "delete", TAP)
    assert "tap: the capture ended early" in ibscope.finish(process, status=3).stderr
    assert frames(file) == frames(sample)


def test_each_failure_to_open_gets_its_cure(ibscope, net):
    def complaint(*arguments, **options):
        return ibscope.finish(net.start("dump", "-i", *arguments, **options), status=2).stderr

    assert "setcap cap_net_raw" in complaint(TAP, prefix=["setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw"])
    assert "no such interface; 'ibscope devices' lists them" in complaint("eth9")
    assert "no user 'no-one'" in complaint(TAP, "--user", "no-one")
    net.run("ip", "link", "set", "dev", TAP, "down")
    assert "ip link set tap up" in complaint(TAP)
