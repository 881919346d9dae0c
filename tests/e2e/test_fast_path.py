"""Without a selection, `stats` takes a fast path for ordinary packets. It must change no result."""
import os
import random
import re
import struct
import subprocess
import sys

import pytest

from support import kernel, paths, pcap, program
from support.conversation import Conversation
from support.go_back_n import Model

# The fast path opens once 4,096 packets have shown no copies.
OTHER_HOSTS = "198.51.100.1", "198.51.100.2"
WARM_UP = Conversation(1000, 1001, OTHER_HOSTS).exchanges(0, 2048)
GENERAL_PATH = "--where", "true"
BTH = 42
# It takes only the SENDs, WRITEs and READs of RC, and stays closed while packets are recorded twice.
NOT_FOR_THE_FAST_PATH = {"atomic", "uc", "ud", "sll2-vlan"}


def fast_packets(result):
    """What tests/fast_path/counter.c said."""
    return int(re.search(r"^fast path: (\d+) packets$", result.stderr, re.MULTILINE)[1])


@pytest.fixture
def stats():
    """Gives the document, and how many packets took the fast path."""
    def run(*arguments):
        result = program.Program(paths.BUILD / "tests/fast_path/ibscope_counting")("stats", "--json", *arguments)
        return result.json(), fast_packets(result)

    return run


def warm_up_before(records, link_type):
    def cooked(frame):
        return frame[12:14] + struct.pack(">HIHBB8s", 0, 1, 1, 0, 6, frame[6:12]) + frame[14:]

    frames = {pcap.ETHERNET: WARM_UP, pcap.LINUX_SLL2: map(cooked, WARM_UP)}[link_type]
    start_ns = records[0].time_ns - 10 * pcap.MILLISECOND
    return [pcap.Record(start_ns + n * pcap.MICROSECOND, frame, len(frame)) for n, frame in enumerate(frames)]


def verdicts(document):
    return [(finding["kind"], finding["severity"], finding["count"]) for finding in document["findings"]]


@pytest.mark.parametrize("options", [(), ("--verify-crc",)], ids=["plain", "crc"])
@pytest.mark.parametrize("sample", paths.samples("roce"), ids=lambda path: path.stem)
def test_recordings_behind_a_warm_up_give_the_kernels_counts(stats, write_capture, sample, options):
    records, link_type = pcap.read(sample)
    truth = paths.expected(sample)
    capture = write_capture(warm_up_before(records, link_type) + records, link_type, nanoseconds=True)
    warm, taken = stats(*options, capture)
    assert [warm["capture"][key] - len(WARM_UP) for key in ("frames", "rdma_frames")] == [
        truth["frames"], truth["roce_frames"]]
    kernel.assert_rows_agree(warm["qps"], truth)
    assert stats(*options, *GENERAL_PATH, capture) == (warm, 0)
    assert verdicts(warm) == verdicts(stats(*options, sample)[0])
    assert taken > truth["roce_frames"] / 5 or sample.stem in NOT_FOR_THE_FAST_PATH


def test_the_warm_up_adds_no_packet_to_those_of_the_fast_path(stats, write_capture):
    assert stats(write_capture(WARM_UP))[1] == 0


def test_the_fuzzer_s_seeds_take_the_fast_path(tmp_path):
    subprocess.run([sys.executable, paths.ROOT / "tests/fuzz/seeds.py", "both_paths", tmp_path], check=True,
                   env={**os.environ, "PYTHONPATH": str(paths.ROOT / "tests/e2e")})
    seeds = sorted(tmp_path.iterdir())
    frames = sum(seed.read_bytes().count(b"FRME") + 1 for seed in seeds)
    assert fast_packets(program.Program(paths.BUILD / "tests/fuzz/fuzz_both_paths")(*seeds)) > frames / 3


def damaged(record, chance):
    """One bit of the BTH or what follows it, outside the destination QP."""
    offset = BTH + chance.choice([0, 0, 0, 1, 4, 11, 11, 12, 26, 27])
    data = bytearray(record.data)
    data[min(offset, len(data) - 1)] ^= 1 << chance.randrange(8)
    return record._replace(data=bytes(data))


def traffic(seed, interleaved):
    """Connections take turns packet by packet, or one runs after another."""
    chance = random.Random(seed)
    records = []
    for n in range(40):
        hosts = ("2001:db8::1", "2001:db8::2") if n % 5 == 0 else ("192.0.2.1", "192.0.2.2")
        work = [(chance.choice(["send", "write", "read"]), chance.choice([0, 8, 256, 300, 512, 1300]))
                for _ in range(60)]
        losses = chance.choice([{}, {"lost_before": 0.01}, {"lost_after": 0.01}])
        model = Model(Conversation(n + 2, n + 100, hosts), work, chance.choice([2**24 - 40 - 1000 * n, 5000 * n]), 256,
                      chance.choice([1, 1, 4]), chance, **losses)
        one_way = n % 7 == 0
        for record in (record for record in model.run() if not one_way or record.data[11] == 1):
            fate = chance.random() if n % 2 else 1
            records += [] if fate < 0.02 else [damaged(record, chance)] if fate < 0.06 else [record]
    if interleaved:
        records.sort(key=lambda record: record.time_ns)
    # A copy closes the fast path again, so these come last.
    return records[:-300] + [copy for record in records[-300:] for copy in [record] * (1 + (chance.random() < 0.02))]


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(1, 7))
def test_damaged_traffic_gives_what_the_general_path_gives_on_one_core(stats, write_capture, seed):
    capture = write_capture([pcap.at(0, frame) for frame in WARM_UP] + traffic(seed, interleaved=seed < 3),
                            snap_length=[128, 65535][seed % 2])
    fast, taken = stats(capture)
    assert taken > 1000
    assert {"packet_loss", "capture_loss", "protocol_violation"} <= {finding["kind"] for finding in fast["findings"]}

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert stats(*GENERAL_PATH, capture) == (fast, 0)
    finally:
        os.sched_setaffinity(0, cores)
