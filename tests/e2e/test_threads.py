"""With three threads or more, each takes the plain packets of some pairs of hosts. No output may show that."""
import gzip
import ipaddress
import lzma
import random
import re

import pytest

from support import conditions, paths, pcap, program
from test_fast_path import WARM_UP

pytestmark = pytest.mark.threads

RECORDINGS = ["roce/loss", "roce/loss-before-tap", "roce/rnr", "roce/access-error", "roce/ipv6", "roce/immediate",
              "paths/reordering", "paths/lost_acks", "paths/short_ack_timeout", "paths/bad_ecmp_path.a"]
HEALTHY = ["roce/write-multi-qp", "roce/read", "roce/psn-wrap"]
COMMANDS = [["stats", "--json"], ["watch", "--json"], ["stats", "--interval", "5ms", "--csv"]]
# With a selection these wait longer for a sender's QPN, or say that there is one.
OTHER_COMMANDS = [["stats", "--interval", "5ms", "--by", "qp", "--csv"], ["report", "-o", "-"]]


def between_other_hosts(data, number):
    """The recordings' two hosts differ in their last byte."""
    if data[12:14] == conditions.IPV4:
        prefix = ipaddress.ip_address(f"10.{number // 256}.{number % 256}.0").packed[:3]
        return data[:26] + prefix + data[29:30] + prefix + data[33:]
    return data[:30] + number.to_bytes(2, "big") + data[32:46] + number.to_bytes(2, "big") + data[48:]


def many_hosts(seed):
    """Each pair of hosts plays a recording. One ends up doubled, and one connects by the CM.

    With an odd seed each pair's packets are written with a lag of their own, so that the times go back and forth."""
    dice = random.Random(seed)
    samples = {name: [frame.record for frame in conditions.frames_of(*pcap.read(paths.CAPTURES / f"{name}.pcap"))]
               for name in [*RECORDINGS, *HEALTHY, "roce/rping"]}
    records = []
    for number, name in enumerate(["roce/rping", "roce/read"] + RECORDINGS * 2 + HEALTHY * 25):
        shift_ns = pcap.START_NS + dice.randrange(5, 60) * pcap.MILLISECOND - samples[name][0].time_ns
        played = [pcap.Record(record.time_ns + shift_ns, between_other_hosts(record.data[:128], number), record.length)
                  for record in samples[name]]
        copies = [record._replace(time_ns=record.time_ns + 1000) for record in played[-20:]] if number == 1 else []
        lag_ns = dice.randrange(pcap.MILLISECOND) * (seed % 2)
        records += [(record.time_ns + lag_ns, record) for record in played + copies]
    return [pcap.at(0, frame).cut(128) for frame in WARM_UP] + [record for _, record in sorted(records)]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_output_is_the_same_for_any_number_of_threads(ibscope, write_capture, seed):
    capture = write_capture(many_hosts(seed), nanoseconds=True)
    for command in COMMANDS + OTHER_COMMANDS:
        alone = ibscope(*command, "--threads", 1, capture).stdout
        assert all(ibscope(*command, "--threads", threads, capture).stdout == alone for threads in (2, 3, 8)), command
        if command in COMMANDS:
            assert ibscope(*command, "--where", "true", capture).stdout == alone, "as on the general path"

    counting = program.Program(paths.BUILD / "tests/fast_path/ibscope_counting")
    result = counting("stats", "--json", "--threads", 3, capture)
    assert int(re.search(r"^shards: (\d+) packets$", result.stderr, re.MULTILINE)[1]) > 5000
    assert {"packet_loss", "rnr_stall", "duplicate_packets"} <= {each["kind"] for each in result.json()["findings"]}


def test_threads_read_several_files_as_one_does(ibscope, write_capture):
    records = many_hosts(2)
    parts = [write_capture(records[start:start + 4500], nanoseconds=True) for start in range(0, len(records), 4500)]
    parts[3].write_bytes(gzip.compress(parts[3].read_bytes()))
    alone = ibscope.json("stats", "--threads", 1, *parts)
    assert alone["capture"]["frames"] == len(records)
    assert ibscope.json("stats", "--threads", 8, *parts) == alone


@pytest.mark.parametrize("command", [["stats", "--json"], ["dump"], ["dump", "-c", 5000], ["watch", "--json"]])
def test_files_decompressed_side_by_side_give_the_same_output_and_faults(ibscope, write_capture, command):
    records = many_hosts(2)
    size = len(records) // 8 + 1
    parts = [write_capture(records[start:start + size], nanoseconds=True) for start in range(0, len(records), size)]
    # xz is slow, so that the other threads get well ahead. Then: cut short, plain, a wrong checksum, no capture.
    forms = [lambda data: lzma.compress(data, preset=0), gzip.compress, lambda data: gzip.compress(data)[:-900], bytes,
             lambda data: gzip.compress(data)[:-8] + bytes(8), lambda _: gzip.compress(b"no capture" * 99),
             gzip.compress, gzip.compress]
    for part, form in zip(parts, forms, strict=True):
        part.write_bytes(form(part.read_bytes()))

    def run(threads):
        done = ibscope(*command, "--threads", threads, *parts, status=None)
        return done.status, done.stdout, done.stderr

    alone = run(1)
    assert alone[1] and ("-c" in command or all(fault in alone[2] for fault in ("cut short", "corrupt")))
    assert all(run(threads) == alone for threads in (2, 3, 8))


@pytest.mark.parametrize("threads", ["0", "65", "many"])
def test_a_number_of_threads_that_cannot_be_is_refused(ibscope, captures, threads):
    assert "from 1 to 64" in ibscope("stats", "--threads", threads, captures / "roce/read.pcap", status=2).stderr
