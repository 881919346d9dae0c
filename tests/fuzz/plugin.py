"""Runs mutated sample captures through the plugin in a real tshark, and keeps those that make it fail."""
import argparse
import itertools
import random
import shutil
import subprocess
import sys
import time

from support import paths, pcap, wireshark

FRAMES = 400
ERF_HEADER_SIZE = 16
HEADERS_SIZE = 140  # from the link header to a MAD's first data
TABLES = [word for name in ("ibscope,qps", "ibscope,traps", "ibscope,findings", "conv,ibscope", "endpoints,ibscope",
                            "expert") for word in ("-z", name)]
RUNS = [
    ["-O", "ibscope", "-P", *TABLES],
    ["-2", "-O", "ibscope", "-x", "-o", "ibscope.verify_crc:TRUE", *TABLES],
    ["-2", "-C", "RDMA", "--color"],
    ["-2", "-R", "frame.len & 4 || ibscope.mad", "-T", "pdml", "-J", "ibscope"],
]
# Wireshark's own dissectors report bugs on such input too, and those do not count.
OUR_BUG = "Dissector bug, protocol ibscope"


def mutated_frame(chance, record, start):
    data = bytearray(record.data)
    for _ in range(chance.choice((1, 1, 2, 4, 32))):
        end = min(len(data), start + HEADERS_SIZE) if chance.random() < 0.7 else len(data)
        at = chance.randrange(start, end)
        data[at] = chance.choice((0, 0xFF, data[at] ^ 1 << chance.randrange(8), chance.randrange(256)))
    record = record._replace(data=bytes(data))
    if chance.random() < 0.15:
        record = record.cut(chance.randint(start, len(data)))
        return record._replace(length=len(record.data)) if chance.random() < 0.5 else record
    return record


def mutated(chance, capture):
    """A stretch of the capture, with frames changed, cut, dropped and repeated."""
    start = ERF_HEADER_SIZE if capture.link_type == pcap.ERF else 0
    first = chance.randrange(max(1, len(capture.records) - FRAMES))
    stretch, rate = capture.records[first:first + FRAMES], chance.choice((0.05, 0.3, 0.9))
    for record in stretch:
        if chance.random() < 0.05:
            record = chance.choice(stretch)
        yield mutated_frame(chance, record, start) if chance.random() < rate else record


def failure(programs, path, options):
    try:
        return OUR_BUG if OUR_BUG in programs.tshark(path, *options).stdout else None
    except (AssertionError, subprocess.TimeoutExpired) as error:
        return str(error) or "tshark failed"


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz-plugin", description=__doc__)
    parser.add_argument("--seconds", type=float, default=120, help="how long to run (default: 120)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the first round")
    arguments = parser.parse_args()
    samples = {folder: [pcap.read(path) for path in paths.samples(folder)] for folder in ("mad", "roce")}
    end, frames = time.monotonic() + arguments.seconds, 0
    with wireshark.with_plugin() as programs:
        for seed in itertools.count(arguments.seed):
            chance = random.Random(seed)
            parts = chance.choices(samples[chance.choice(list(samples))], k=5)
            records = [record for part in parts if part.link_type == parts[0].link_type
                       for record in mutated(chance, part)]
            path = pcap.write(programs.home / "mutated.pcap", records, parts[0].link_type)
            options = RUNS[seed % len(RUNS)]
            if reason := failure(programs, path, options):
                kept = shutil.copyfile(path, paths.BUILD / f"plugin-failure-{seed}.pcap")
                sys.exit(f"{reason}\nRound {seed} failed: tshark -n -r {kept} {subprocess.list2cmdline(options)}")
            frames += len(records)
            if time.monotonic() > end:
                break
    print(f"No failure in rounds {arguments.seed} to {seed}: {frames} frames")


if __name__ == "__main__":
    main()
