"""Makes workloads, checks the program's counts on them, and measures commands."""
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from support import paths

PROGRAM = paths.BUILD / "bin/ibscope"
TIMED_PROGRAM = paths.BUILD / "tests/benchmark/ibscope_timed"
GENERATOR = paths.BUILD / "tests/benchmark/workload"
RESPONDER_QPN_BIT = 1 << 23  # as in connections.h


class WrongResult(Exception):
    pass


def require_equal(what, found, wanted):
    if found != wanted:
        raise WrongResult(f"{what}: {found}, not {wanted}")


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    at_least: float = None
    at_most: float = None

    @property
    def missed(self):
        return self.value < (self.at_least or 0) or (self.at_most is not None and self.value > self.at_most)

    def __str__(self):
        goal = f">= {self.at_least}" if self.at_least else f"<= {self.at_most}" if self.at_most is not None else ""
        verdict = "" if not goal else "MISSED" if self.missed else "met"
        return f"  {self.what:<58} {self.value:9.2f} {self.unit:<10} {goal:<8} {verdict}".rstrip()


@dataclass
class Workload:
    path: Path
    options: dict
    counts: dict


def generate(path, **options):
    """`options` are the generator's, with underscores for dashes."""
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
             for name, value in options.items() if value is not False]
    with open(path, "wb") as capture:
        done = subprocess.run([GENERATOR, *flags], stdout=capture, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Workload(path, options, json.loads(done.stderr))


def stats(workload, *options):
    return [PROGRAM, "stats", "--json", *options, workload.path]


def check_stats(workload, *options):
    """Holds `stats` against what the generator wrote. Returns the share of QPs that it paired."""
    def slim(row):  # a million whole rows would not fit in memory
        if "peer_qpn" not in row or "messages" not in row:
            return row
        messages = row["messages"].values()
        return {"qpn": row["qpn"], "peer_qpn": row["peer_qpn"], "packets": row["packets"],
                "retransmitted_packets": row["retransmitted_packets"],
                "messages": sum(kind["count"] for kind in messages),
                "message_bytes": sum(kind["bytes"] for kind in messages)}

    document = json.loads(subprocess.check_output(stats(workload, *options)), object_hook=slim)
    rows = document["qps"]
    paired = [row for row in rows if row["qpn"] is not None]
    require_equal("QPs", len(rows), 2 * workload.options["connections"])
    require_equal("counts", {name: sum(row[name] for row in rows) for name in workload.counts}, workload.counts)
    require_equal("wrong pairs", sum(row["qpn"] ^ row["peer_qpn"] != RESPONDER_QPN_BIT for row in paired), 0)
    if "--verify-crc" in options:
        require_equal("bad ICRCs and VCRCs", [document["capture"][key] for key in ("bad_icrc", "bad_vcrc")], [0, 0])
    return len(paired) / len(rows)


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_mib(command):
    """By GNU time: a child of this process would count this process's memory as its own."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          check=True)
    return int(done.stderr.split()[-1]) / 1024


@dataclass
class Bench:
    scratch: Path
    quick: bool

    def size(self, full):
        return max(1, full // 100) if self.quick else full

    def workload(self, packets, **options):
        """In the page cache, and no longer being written to disk."""
        path = self.scratch / f"{len(list(self.scratch.iterdir()))}.pcap"
        workload = generate(path, packets=self.size(packets), **options)
        subprocess.run(["sync", path], check=True)
        return workload

    def median_seconds(self, command, runs=5):
        return statistics.median(seconds(command) for _ in range(1 if self.quick else runs))

    def time_ratio(self, first, second, runs=5):
        """The first command's time over the second's. They take turns, so that both meet the same noise."""
        return statistics.median(seconds(first) / seconds(second) for _ in range(1 if self.quick else runs))
