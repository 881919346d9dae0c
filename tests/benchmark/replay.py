"""Replays a workload across a veth pair, as fast as tcpreplay can, and measures whoever listens."""
import json
import os
import re
import signal
import subprocess
import time
from dataclasses import dataclass

from harness import PROGRAM, require_equal
from support import network, program

SETTLING_SECONDS = 1.2  # tcpdump gets its last packets after a second


def stated(pattern, text):
    return sum(map(int, re.findall(pattern, text)))


def counts_of_tcpdump(_, messages):
    return stated(r"(\d+) packets? captured", messages), stated(r"(\d+) packets? dropped", messages)


def counts_of_capture(_, messages):
    return stated(r"wrote (\d+) frame", messages), stated(r"dropped by the capture: (\d+)", messages)


def counts_of_stats(output, _):
    capture = json.loads(output)["capture"]
    return capture["frames"], capture["dropped"]


def counts_of_watch(_, messages):
    """It gives counts only where it has dropped."""
    told = re.search(r"dropped by the capture: (\d+) of (\d+)", messages)
    return (int(told[2]) - int(told[1]), int(told[1])) if told else (None, 0)


def listeners():
    """By name: the command, and what reads its own counts of the frames that it took and dropped."""
    tap = ["-i", network.TAP]
    return {"tcpdump": (["tcpdump", *tap, "-w", "/dev/null"], counts_of_tcpdump),
            "capture": ([PROGRAM, "capture", *tap, "-w", "/dev/null"], counts_of_capture),
            "stats -i": ([PROGRAM, "stats", "--json", *tap], counts_of_stats),
            "watch -i": ([PROGRAM, "watch", "--json", *tap], counts_of_watch)}


@dataclass
class Reception:
    packets_a_second: float
    dropped: int
    processor_ns: float  # for each packet taken


def receive(bench, workload, command, read_counts):
    """Every packet sent must be either taken or reported as dropped."""
    output, messages = bench.scratch / "output", bench.scratch / "messages"
    with network.namespace(program.Program(PROGRAM)) as net, output.open("w") as out, messages.open("w") as err:
        listener = subprocess.Popen(["nsenter", *net.enter, *command], stdout=out, stderr=err)
        net.started.append(listener)
        net.await_capture(listener)
        sender = subprocess.check_output(["nsenter", *net.enter, "tcpreplay", "--topspeed", "--preload-pcap",
                                          "--intf1", network.SENDER, workload.path],
                                         stderr=subprocess.STDOUT, text=True)
        time.sleep(SETTLING_SECONDS)
        listener.send_signal(signal.SIGINT)
        usage = os.wait4(listener.pid, 0)[2]
    taken, dropped = read_counts(output.read_text(), messages.read_text())
    sent = stated(r"Successful packets: +(\d+)", sender)
    taken = sent if taken is None else taken
    require_equal("frames taken and dropped", taken + dropped, sent)
    rate = float(re.findall(r"([\d.]+) pps", sender)[-1])
    return Reception(rate, dropped, (usage.ru_utime + usage.ru_stime) * 1e9 / taken)
