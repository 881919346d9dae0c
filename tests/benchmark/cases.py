"""What is measured, and the goal of each figure."""
import getpass
import json
import os
import select
import shutil
import statistics
import subprocess
import time

import replay
from harness import PROGRAM, TIMED_PROGRAM, Figure, WrongResult, check_stats, peak_mib, require_equal, stats
from support import job_logs, mad, paths, pcap

HEADERS_ONLY = {"connections": 1024, "snap_length": 128}
TSHARK_STATS_FIELDS = ("ip.src", "ip.dst", "infiniband.bth.opcode", "infiniband.bth.destqp", "infiniband.bth.psn",
                       "infiniband.aeth.syndrome", "udp.length")


def checked(bench, packets, *stats_options, **options):
    workload = bench.workload(packets, **options)
    require_equal("share of QPs paired", check_stats(workload, *stats_options), 1)
    return workload


def headers(bench):
    """stats on 5 million packets cut at 128 bytes, 2,048 QPs"""
    roce = checked(bench, 5_000_000, **HEADERS_ONLY)
    yield Figure("RoCE v2", roce.counts["packets"] / bench.median_seconds(stats(roce)) / 1e6, "Mpacket/s")
    yield Figure("speed beside tcpdump --count",
                 bench.time_ratio(["tcpdump", "--count", "-r", roce.path], stats(roce)), "times", at_least=3)
    native = checked(bench, 5_000_000, infiniband=True, **HEADERS_ONLY)
    yield Figure("native InfiniBand: speed beside RoCE", bench.time_ratio(stats(roce), stats(native)), "times",
                 at_least=1)
    pcapng = checked(bench, 5_000_000, pcapng=True, **HEADERS_ONLY)
    yield Figure("pcapng: time beside pcap", bench.time_ratio(stats(pcapng), stats(roce)), "times", at_most=1.15)


def commands(bench):
    """the other commands on the same 5 million packets, beside tcpdump --count"""
    roce = checked(bench, 5_000_000, **HEADERS_ONLY)
    for command, goal in (("watch", 2), ("stats --interval 10ms --csv", 2), ("report -o -", 1.5)):
        ratio = bench.time_ratio(["tcpdump", "--count", "-r", roce.path], [PROGRAM, *command.split(), roce.path])
        yield Figure(command, ratio, "times", at_least=goal)


def threads(bench):
    """the shares of one thread's time that stay serial in stats on those packets, and what they predict"""
    roce = checked(bench, 5_000_000, **HEADERS_ONLY)
    alone = stats(roce, "--threads", "1")
    yield Figure("speed beside one thread", bench.time_ratio(alone, stats(roce)), "times")
    whole_ns = bench.median_seconds(alone) * 1e9
    runs = [json.loads(subprocess.run([TIMED_PROGRAM, *stats(roce, "--threads", "3")[1:]], stdout=subprocess.DEVNULL,
                                      stderr=subprocess.PIPE, check=True).stderr) for _ in range(5)]
    in_order, filling = (statistics.median(run[key] for run in runs) / whole_ns
                         for key in ("in_order_ns", "filling_ns"))
    yield Figure("on the first thread: start, general path, output", 100 * in_order, "%", at_most=10)
    yield Figure("on one thread at a time, beside that: finding the records", 100 * filling, "%", at_most=10)
    serial = max(in_order, filling)
    for cores in 8, 32:
        yield Figure(f"predicted speed on {cores} cores beside one", 1 / (serial + (1 - serial) / cores), "times")


def whole(bench):
    """stats on 400,000 whole packets, MTU 4,096"""
    for name, crcs, infiniband in ("RoCE v2", "ICRC", False), ("native InfiniBand", "ICRC and VCRC", True):
        workload = checked(bench, 400_000, "--verify-crc", connections=1024, infiniband=infiniband)
        cat = ["cat", workload.path]
        yield Figure(f"{name}: speed beside cat", bench.time_ratio(cat, stats(workload)), "times", at_least=1)
        yield Figure(f"{name}, checking {crcs}: beside cat", bench.time_ratio(cat, stats(workload, "--verify-crc")),
                     "times", at_least=0.55)


def tshark(bench):
    """stats beside tshark printing the fields that it needs, on 500,000 packets"""
    workload = checked(bench, 500_000, **HEADERS_ONLY)
    command = ["tshark", "-n", "-r", workload.path, "-T", "fields", *(f"-e{name}" for name in TSHARK_STATS_FIELDS)]
    theirs, ours = bench.median_seconds(command, runs=1), bench.median_seconds(stats(workload))
    yield Figure("tshark", theirs / workload.counts["packets"] * 1e6, "us/packet")
    yield Figure("speed beside tshark", theirs / ours, "times")


def repeated_sweep(bench, packets):
    """The sample sweep again and again, a minute apart. Returns the file and its number of frames."""
    sweep = pcap.read(paths.CAPTURES / "mad/sweep.pcap").records
    copies = -(-bench.size(packets) // len(sweep))
    records = [record._replace(time_ns=record.time_ns + copy * 60 * pcap.SECOND)
               for copy in range(copies) for record in sweep]
    return pcap.write(bench.scratch / f"sweeps{packets}.pcap", records, pcap.ERF), len(records)


def dump(bench):
    """dump on management traffic"""
    for packets, ours, theirs, goal in (300_000, [], [], 20), (30_000, ["--json"], ["-T", "ek"], 30):
        path, frames = repeated_sweep(bench, packets)
        command = [PROGRAM, "dump", *ours, path]
        require_equal("lines", subprocess.check_output(command).count(b"\n"), frames)
        ratio = bench.time_ratio(["tshark", "-n", "-r", path, *theirs], command, runs=3)
        yield Figure(" ".join(["dump", *ours, "beside tshark", *theirs]), ratio, "times", at_least=goal)


def scale(bench):
    """stats on 1 million packets, and on 10 million"""
    small, large = (stats(checked(bench, packets, **HEADERS_ONLY)) for packets in (1_000_000, 10_000_000))
    yield Figure("time for ten times the packets", bench.time_ratio(large, small), "times", at_most=11)
    yield Figure("memory for 1 million", peak_mib(small), "MiB", at_most=64)
    yield Figure("memory for 10 million", peak_mib(large), "MiB", at_most=64)


def many_qps(bench):
    """stats on a million QPs, 8 million packets"""
    workload = bench.workload(8_000_000, connections=bench.size(500_000), snap_length=128)
    yield Figure("QPs paired", 100 * check_stats(workload), "%")
    yield Figure("time, with the JSON", bench.median_seconds(stats(workload), runs=1), "s")
    yield Figure("memory", peak_mib(stats(workload)), "MiB", at_most=512)


def pairing(bench):
    """stats on 10,000 QPs between two hosts, and on 100,000: 10 times the time is linear, 100 quadratic"""
    for name, alike in ("random PSNs", False), ("all from PSN 0 and one port", True):
        small, large = (bench.workload(20 * qps, connections=bench.size(qps // 2), hosts=2, alike=alike,
                                       snap_length=128) for qps in (10_000, 100_000))
        yield Figure(f"{name}: QPs paired", 100 * check_stats(large), "%")
        yield Figure(f"{name}: time for ten times the QPs", bench.time_ratio(stats(large), stats(small)), "times",
                     at_most=13)


def joined(bench, packets, points):
    """The workloads, and the command, which has placed every loss on the hop in the middle."""
    line = [bench.workload(packets, point=point, behind_loss=point > points // 2, **HEADERS_ONLY)
            for point in range(1, points + 1)]
    command = [PROGRAM, "locate", "--json", *(f"{each.options['point']}={each.path}" for each in line)]
    hops = json.loads(subprocess.check_output(command))["hops"]
    require_equal("hops", len(hops), 2 * (points - 1))
    require_equal("lost and uncertain", {(hop["from"], hop["to"]): (hop["lost"], hop["uncertain"])
                                         for hop in hops if hop["lost"] or hop["uncertain"]},
                  {(str(points // 2), str(points // 2 + 1)): (line[0].counts["retransmitted_packets"] // 3, 0)})
    return line, command


def locate(bench):
    """locate on two files of 5 million packets, and on 64 of 200,000"""
    for points, packets, goal in (2, 5_000_000, 3), (64, 200_000, None):
        line, command = joined(bench, packets, points)
        alone = ["sh", "-c", 'for file; do "$0" stats --json "$file"; done', PROGRAM, *(each.path for each in line)]
        yield Figure(f"{points} points: time beside stats on each", bench.time_ratio(command, alone), "times",
                     at_most=goal)
        yield Figure(f"{points} points: memory", peak_mib(command), "MiB", at_most=256)
        for each in line:
            each.path.write_bytes(b"")


def plugin(bench):
    """tshark's summary run with the plugin, beside the same without"""
    shutil.copytree(paths.BUILD / "plugins", bench.scratch / "plugins",
                    ignore=lambda _, names: [name for name in names if name == "wireshark"])
    # tshark loads no plugin of a user's while it runs as root.
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
    without, with_plugin = ([*user, "env", f"HOME={bench.scratch}", f"WIRESHARK_PLUGIN_DIR={bench.scratch / folder}",
                             "tshark"] for folder in ("no-plugins", "plugins"))
    require_equal("the plugin is loaded", [b"ibscope" in subprocess.check_output([*command, "-G", "protocols"])
                                           for command in (without, with_plugin)], [False, True])
    for name, path in (("RoCE v2", bench.workload(100_000, connections=64).path),
                       ("management traffic", repeated_sweep(bench, 100_000)[0])):
        ratio = bench.time_ratio([*with_plugin, "-n", "-r", path], [*without, "-n", "-r", path], runs=3)
        yield Figure(name, ratio, "times", at_most=1.4)


def alert_delay_ms(watch, lid):
    trap = pcap.at(lid, mad.trap(128, mad.switch_details(lid), issuer_lid=lid, transaction_id=lid))
    start = time.perf_counter()
    watch.stdin.write(pcap.encode_record(trap))
    while select.select([watch.stdout], [], [], 10)[0] and (line := watch.stdout.readline()):
        if json.loads(line).get("issuer_lid") == lid:
            return (time.perf_counter() - start) * 1000
    raise WrongResult(f"no alert for the trap from LID {lid}")


def alert_latency(bench):
    """from a trap entering watch's pipe to its alert leaving"""
    with subprocess.Popen([PROGRAM, "watch", "--json", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, bufsize=0) as watch:
        watch.stdin.write(pcap.file_header(pcap.ERF))
        alert_delay_ms(watch, 2)  # waits for the program to start
        delays = []
        for lid in range(3, 8 if bench.quick else 103):
            time.sleep(0.037)  # out of step with any timer
            delays.append(alert_delay_ms(watch, lid))
        watch.communicate()
    yield Figure("median", statistics.median(delays), "ms")
    yield Figure(f"the worst of {len(delays)}", max(delays), "ms", at_most=50)


def watch_storm(bench, traps, **options):
    """The workload, and the command, whose alerts have counted every trap."""
    storm = bench.workload(traps, trap_sources=bench.size(50_000), **options)
    command = [PROGRAM, "watch", "--json", storm.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:
        counted = sum(alert["count"] for alert in map(json.loads, watch.stdout) if alert["rule"] == "trap")
    require_equal("traps counted", counted, storm.options["packets"])
    return storm, command


def millions_a_second(bench, storm, command):
    return storm.counts["packets"] / bench.median_seconds(command) / 1e6


def trap_storm(bench):
    """watch on ten million traps from 50,000 sources"""
    for name, key_traps in ("link traps", False), ("key violations", True):
        storm, command = watch_storm(bench, 10_000_000, key_traps=key_traps)
        yield Figure(f"{name}: speed", millions_a_second(bench, storm, command), "Mtrap/s", at_least=1)
        yield Figure(f"{name}: memory", peak_mib(command), "MiB", at_most=128)
        if not key_traps:
            piped = ["sh", "-c", 'cat "$1" | "$0" watch --json -', PROGRAM, storm.path]
            yield Figure(f"{name}: speed through a pipe", millions_a_second(bench, storm, piped), "Mtrap/s")
        storm.path.unlink()
    storm, command = watch_storm(bench, 5_000_000, repressed=True)
    yield Figure("half as many, repressed: speed", millions_a_second(bench, storm, command), "Mpacket/s")
    yield Figure("half as many, repressed: memory", peak_mib(command), "MiB")


def live(bench):
    """capture, stats -i and watch -i on a veth pair, beside tcpdump -w /dev/null; needs root"""
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        raise WrongResult("cannot make a network namespace: run this case as root")
    for name, packets, mtu in ("MTU 256", 2_000_000, 256), ("MTU 4,096", 400_000, 4096):
        workload = bench.workload(packets, connections=1024, mtu=mtu)
        allowed = None
        for listener, (command, read_counts) in replay.listeners().items():
            reception = replay.receive(bench, workload, command, read_counts)
            yield Figure(f"{name}, {listener}: sent", reception.packets_a_second / 1e6, "Mpacket/s")
            yield Figure(f"{name}, {listener}: dropped", reception.dropped, "packets", at_most=allowed)
            yield Figure(f"{name}, {listener}: processor time", reception.processor_ns, "ns/packet")
            allowed = reception.dropped if allowed is None else allowed
        workload.path.write_bytes(b"")


def compressed(bench):
    """stats on 5 million packets, in compressed files of 100 MB"""
    roce = checked(bench, 5_000_000, **HEADERS_ONLY)
    subprocess.run(["tcpdump", "-Z", getpass.getuser(), "-r", roce.path, "-C", "1" if bench.quick else "100", "-w",
                    bench.scratch / "part"], check=True, capture_output=True)
    parts = sorted(bench.scratch.glob("part*"))
    for compressor, suffix in ("gzip", ".gz"), ("zstd", ".zst"):
        subprocess.run([compressor, "-1", "-q", "-k", *parts], check=True)
        command = [PROGRAM, "stats", "--json", *(part.with_suffix(suffix) for part in parts)]
        require_equal("frames", json.loads(subprocess.check_output(command))["capture"]["frames"],
                      roce.counts["packets"])
        yield Figure(f"{compressor}: speed beside one thread", bench.time_ratio([*command, "--threads", "1"], command),
                     "times")
        yield Figure(f"{compressor}: memory", peak_mib(command), "MiB", at_most=320)


def job_log(bench, chatter, size):
    """The start of 128 hosts with 256 connections each, `chatter` up to the size, and the failure of one host."""
    start = "".join(line + "\n" for host in range(1, 129) for line in (
        *job_logs.start(host), *(line for qpn in range(256) for line in (
            job_logs.channel(host, host, host + 1), job_logs.connection(host, qpn)))))
    block = "".join(chatter(n % 128 + 1) + "\n" for n in range(5000))
    path = bench.scratch / "job.log"
    with path.open("w") as log:
        log.write(start)
        log.writelines(block for _ in range(bench.size(size) // len(block)))
        log.writelines(job_logs.completion(host, 9) + "\n" for host in (1, 2, 3))
    found = json.loads(subprocess.check_output([PROGRAM, "explain", "--json", path]))
    require_equal("suspects", [(suspect["host"], suspect["errors"]) for suspect in found["suspects"]], [("gpu9", 3)])
    return [PROGRAM, "explain", path]


def explain(bench):
    """explain on 1 GB of a job's log"""
    def collective(host):
        return job_logs.info(host, "AllReduce: opCount 1f3 sendbuff 0x7f1000 recvbuff 0x7f1000 count 1048576 "
                                   "datatype 7 op 0 root 0 comm 0x7f10 [nranks=1024] stream 0x55d0")

    def progress(host):
        return f"{host}: step 4711 | loss 2.3456 | lr 3.0e-4"

    yield Figure("memory for 100 MB", peak_mib(job_log(bench, collective, 10**8)), "MiB")
    for name, chatter, goal in (("the program's output", progress, 5),
                                ("NCCL's trace of collectives", collective, 5),
                                ("nothing but flushes", lambda host: job_logs.completion(host, 9, 5), None)):
        command = job_log(bench, chatter, 10**9)
        yield Figure(f"{name}: time", bench.median_seconds(command, runs=3), "s", at_most=goal)
        yield Figure(f"{name}: memory", peak_mib(command), "MiB", at_most=64)


CASES = {case.__name__.replace("_", "-"): case
         for case in (headers, commands, threads, whole, tshark, dump, scale, many_qps, pairing, locate, plugin,
                      alert_latency, trap_storm, live, compressed, explain)}
