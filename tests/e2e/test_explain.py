"""explain, on logs of a made-up job whose truth each test states."""
import datetime
import gzip
import itertools
import lzma
import os
import shlex
import shutil

import pytest

from support import job_logs as logs, link, paths, pcap
from support.conversation import Conversation

UTC = {"TZ": "UTC"}


@pytest.fixture
def write_log(tmp_path):
    def write(lines, name="job.log"):
        (tmp_path / name).write_text("".join(line + "\n" for line in lines))
        return tmp_path / name

    return write


@pytest.fixture
def explain(ibscope, write_log):
    return lambda lines, *files, **options: ibscope.json("explain", write_log(lines), *files, env=UTC, **options)


def pick(records, *keys):
    return [tuple(record[key] for key in keys) if len(keys) > 1 else record[keys[0]] for record in records]


def failures(*pairs, **options):
    return [logs.completion(host, peer, **options) for host, peer in pairs]


def star(centre, others):
    return [(other, centre) for other in others]


@pytest.mark.parametrize("roce", [True, False])
@pytest.mark.parametrize("version", logs.COMPLETIONS)
def test_each_wording_of_a_completion(explain, version, roce):
    lines = [*logs.start(9), "", *failures((1, 9), (2, 9), version=version, roce=roce),
             logs.completion(3, 2, 5, version, roce)]
    got = explain(lines)
    _, _, gids, hca = logs.COMPLETIONS[version]
    addresses = ("198.51.100.1", "198.51.100.9") if roce and gids else (None, None)
    assert pick(got["errors"], "line", "host", "status", "vendor_error", "peer_host") == [
        (4, "gpu1", 12, 129, "gpu9"), (5, "gpu2", 12, 129, "gpu9")]
    assert pick(got["errors"], "address", "peer_address", "device")[0] == (*addresses, "mlx5_2" if hca else None)
    assert (got["flushes"], pick(got["suspects"], "host", "address", "errors")) == (1, [("gpu9", addresses[1], 2)])


@pytest.mark.parametrize("version", logs.CONNECTIONS)
def test_each_wording_of_a_connection(explain, version):
    got = explain([*logs.start(17, rank=11), logs.channel(17, 11, 19), logs.channel(17, 11, 3),
                   logs.connection(17, 4711, version), logs.connection(17, 4712, version)])
    address = "lid:17" if "IB" in version else "198.51.100.17"
    assert pick(got["connections"], "rank", "host", "device", "address", "qpn", "peer_rank") == [
        (11, "gpu17", "mlx5_2", address, 4711, 19), (11, "gpu17", "mlx5_2", address, 4712, 3)]


def test_a_peer_rank_is_unknown_where_the_order_cannot_tell(explain):
    shared = [*logs.start(1), logs.channel(1, 1, 2), logs.channel(1, 1, 3), logs.connection(1, 17)]
    in_subgroup = [*logs.start(2), *logs.start(2, rank=0, ranks=4), logs.channel(2, 0, 1), logs.connection(2, 18)]
    assert pick(explain(shared + in_subgroup)["connections"], "rank", "peer_rank") == [(1, None), (2, None)]


def test_ucx_in_two_lines_of_interleaved_ranks(explain):
    errors = [logs.ucx_error(1, 93), logs.ucx_error(2, "198.51.100.9", 0x20, 0x30, syndrome=0x16, fatal=True),
              [logs.ucx(3, "send completion with error: remote access error [qpn 0x12 wrid 0x58 vendor_err 0x88]"),
               logs.ucx(3, "[rqpn 0x13 dlid=94 sl=0 port=1 src_path_bits=0]")],
              [logs.ucx_error(4, 0)[0], logs.ucx(4, "DCI QP 0xa9 wqe[0]: SEND s-e [rqpn 0xa6 rlid 703] [inl len 18]")],
              logs.ucx_error(5, 95, syndrome=5)]
    got = explain([line for lines in zip(*errors) for line in lines])
    assert pick(got["errors"], "host", "status", "qpn", "peer_qpn", "peer_address") == [
        ("gpu1", 12, 0x1267, 0x2A1, "lid:93"), ("gpu2", 13, 0x20, 0x30, "198.51.100.9"),
        ("gpu3", 10, 0x12, 0x13, "lid:94"), ("gpu4", 12, 0xA9, 0xA6, "lid:703")]
    assert pick(got["errors"], "time")[:2] == ["2026-03-07T04:15:41.120443Z", None]


def test_the_other_lines(explain):
    got = explain(list(logs.samples())[-1])
    assert pick(got["errors"], "status", "qpn", "device", "peer_address") == [
        (12, 4711, "mlx5_2", "198.51.100.2"), (None, None, "mlx5_2", "198.51.100.1")]
    assert pick(got["events"], "host", "device", "text") == [("gpu1", "mlx5_2", "port error")]


DRESSES = {
    "srun": lambda line: f" 12: {line}",
    "mpirun": lambda line: f"[1,12]<stdout>:{line}",
    "torchrun": lambda line: f"[default4]:{line}",
    "pdsh": lambda line: f"node-3: {line}",
    "kubectl": lambda line: f"[pod/a/b] 2026-03-07T04:15:41.5Z {line}",
    "ray": lambda line: f"\x1b[36m(Worker pid=7, ip=192.0.2.77)\x1b[0m {line}",
    "grep": lambda line: "\x1b[m" + line.replace("completion", "\x1b[01;31m\x1b[Kcompletion\x1b[m\x1b[K"),
    "web page": lambda line: line.replace(" ", "\xa0"),
    "padding": lambda line: line.rjust(400) + "\0",
    "progress bar": lambda line: f" 40%|████ | 4/10 [00:12<00:18]\r{line}\r",
    "after a word": lambda line: "étapeê" + line,
    "after another rank": lambda line: logs.info(7, "Connected all rings ") + line,
}


@pytest.mark.parametrize("dress", DRESSES)
def test_what_launchers_and_terminals_add(explain, dress):
    got = explain(map(DRESSES[dress], failures((1, 9), (2, 9), (9, 1))))
    assert pick(got["errors"], "line", "host") == [(1, "gpu1"), (2, "gpu2"), (3, "gpu9")]
    assert pick(got["errors"], "device") == ["mlx5_2"] * 3
    assert pick(got["suspects"], "host", "device", "address", "errors") == [("gpu9", "mlx5_2", "198.51.100.9", 3)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_compression_and_pipes(ibscope, pack):
    text = "\n".join(failures((1, 9), (2, 9))).encode()
    assert pick(ibscope.json("explain", "-", stdin=pack(text))["errors"], "host") == ["gpu1", "gpu2"]


def test_an_exception_that_repeats_an_error_is_no_second_one(explain):
    echoes = [f"[rank1]: {logs.completion_text(host, 9)}" for host in (1, 2, 2)]
    assert pick(explain(echoes + failures((1, 9)))["errors"], "host", "address") == [
        (None, "198.51.100.2"), ("gpu1", "198.51.100.1")]


def at(time, *pairs):
    return failures(*pairs, time=f"2026-03-07 {time}")


PORT_ERROR = "NET/IB : mlx5_2:1 Got async event : port error"
BLAME = {
    "one pair": (failures((1, 2), (2, 1)), []),
    "one pair, over and over": (failures(*[(1, 2)] * 50, (3, 4)), []),
    "a ring": (failures(*((n, n % 8 + 1) for n in range(1, 9))), []),
    "a chain": (failures((1, 2), (2, 3), (3, 4)), []),
    "two halves": (failures(*itertools.product((1, 2, 3), (4, 5, 6))), []),
    "nearly all with all": (failures(*list(itertools.combinations(range(1, 6), 2))[1:]), []),
    "one among many": (failures(*star(9, (1, 2)), (11, 12), (13, 14), (15, 16)), []),
    "only flushes": (failures(*star(9, (1, 2, 3)), status=5), []),
    "every host's own fault": (failures((1, 2), (2, 1), status=4), []),
    "a port error elsewhere": ([*failures((1, 2)), logs.warn(7, PORT_ERROR)], []),
    "the ports of what may be one peer": (
        logs.ucx_error(1, 8) + [line.replace("mlx5_2", "mlx5_3") for line in logs.ucx_error(1, 9)], []),
    "a silent host": (failures(*star(9, (1, 2, 3)), (11, 12)), ["198.51.100.9"]),
    "the one that complains": (failures((9, 1), (9, 2), (9, 3)), ["198.51.100.9"]),
    "a noisy pair beside it": (failures(*star(9, (1, 2, 3)), *[(11, 12)] * 50), ["198.51.100.9"]),
    "two hosts": (failures(*star(8, (1, 2, 3)), *star(9, (4, 5, 6, 7)), (8, 9)), ["198.51.100.9", "198.51.100.8"]),
    "a port error at one end": ([*failures((1, 2), (2, 1)), logs.warn(2, PORT_ERROR)], ["198.51.100.2"]),
    "the witness of a switch's hosts": (
        [*failures((9, 1), (9, 2), (9, 3)), *(logs.warn(host, PORT_ERROR) for host in (1, 2, 3)),
         *(line for host in (1, 2, 3) for line in logs.start(host))], []),
    "a port error that did no harm": ([logs.warn(2, PORT_ERROR)], []),
    "a port error, and flushes": ([logs.warn(2, PORT_ERROR), logs.completion(2, 1, 5)], ["198.51.100.2"]),
    "a port error hours before": (
        [logs.warn(2, PORT_ERROR, "2026-03-07 01:00:00"), *at("04:15:00", (1, 2), (2, 1))], []),
    "a port error just before": (
        [logs.warn(2, PORT_ERROR, "2026-03-07 04:14:25"), *at("04:15:00", (1, 2), (2, 1))], ["198.51.100.2"]),
    "a local error": ([logs.completion(1, 2, 4), logs.completion(2, 1)], ["198.51.100.1"]),
    "a witness that exits": (at("04:15:00", (1, 9)) + at("04:15:35", *star(1, (2, 3, 4))), []),
    "a silent host, and witnesses that exit": (
        at("04:15:35", *star(1, (3, 4, 5, 6))) + at("04:15:00", (1, 9), (2, 9)), ["198.51.100.9"]),
    "a port that fails both ways at once": (at("04:15:00", (9, 1)) + at("04:15:02", (2, 9), (3, 9)), ["198.51.100.9"]),
    "a host that fails in a later run too": (at("04:15:00", (9, 1)) + at("06:00:00", (2, 9), (3, 9)), ["198.51.100.9"]),
    "a LID": (logs.ucx_error(1, 9) + logs.ucx_error(2, 9), ["lid:9"]),
    "a host on two rails": ([logs.completion(host, 9, addresses=(f"10.{rail}.0.{host}", f"10.{rail}.0.9"))
                             for host, rail in ((1, 0), (2, 1), (3, 1))], ["10.1.0.9", "10.0.0.9"]),
}


@pytest.mark.parametrize("case", BLAME)
def test_whom_the_errors_single_out(ibscope, explain, write_log, case):
    lines, suspects = BLAME[case]
    got = explain(lines)
    assert pick(got["suspects"], "address") == suspects
    text = ibscope("explain", write_log(lines)).stdout
    assert ("singles out nobody" in text) == bool(got["errors"] and not suspects)


def test_the_first_error_leads_the_text(ibscope, write_log):
    lines = [logs.completion(1, 2, 12, time="2026-03-07 04:15:41"),
             logs.completion(2, 3, 10, time="2026-03-07 04:15:09")]
    text = ibscope("explain", write_log(lines), env={"TZ": "CET-1"}).stdout
    assert text.index("Status 10: remote access error") < text.index("2026-03-07T03:15:09Z") < text.index("Status 12")


@pytest.fixture
def stalled_capture(write_capture):
    """QP 17 of host A stops getting answers from QP 34 of host B, while QP 18 goes on with QP 35."""
    stalled, healthy = Conversation(17, 34), Conversation(18, 35)
    start = 1_772_856_900 * 10**9
    frames = stalled.exchanges(100, 5) + healthy.exchanges(5000, 5)
    times = [start + 10_000 * n for n in range(len(frames))] + [start + n * 10**9 for n in range(1, 9)]
    frames += stalled.send(105) * 8
    return write_capture([pcap.Record(time_ns=time, data=data, length=len(data)) for time, data in zip(times, frames)])


HOSTS = (link.HOST_A, link.HOST_B)


def test_an_error_is_tied_to_its_qp_and_the_filters_select_it(ibscope, explain, write_log, stalled_capture):
    lines = [*logs.start(1, rank=11), logs.channel(1, 11, 19), logs.connection(1, 17, address=link.HOST_A),
             logs.completion(1, 2, addresses=HOSTS), logs.completion(3, 4)]
    got = explain(lines, stalled_capture)
    assert pick(got["errors"], "qpn", "finding") == [(17, "peer_stopped_answering"), (None, None)]
    assert pick(got["qps"], "rank", "qpn", "peer_rank", "peer_qpn") == [(11, 17, 19, 34), (19, 34, 11, 17)]
    assert pick(got["findings"], "kind", "file") == [("peer_stopped_answering", str(stalled_capture))]

    odd_name = shutil.copy(stalled_capture, stalled_capture.with_name("a b;'c.pcap"))
    command, = (line for line in ibscope("explain", write_log(lines), odd_name).lines if "ibscope dump --host" in line)
    assert pick(ibscope.json_lines(*shlex.split(command)[1:]), "frame") == [*range(1, 11), *range(21, 29)]


def test_a_logged_qp_gets_no_finding_of_another(explain, stalled_capture):
    got = explain(logs.ucx_error(1, link.HOST_B, 18, 35) + logs.ucx_error(1, link.HOST_B, 17, 34), stalled_capture)
    assert [(error["finding"], pick(error["qps"], "qpn")) for error in got["errors"]] == [
        (None, [18]), ("peer_stopped_answering", [17])]


def test_two_qps_of_a_recording_fit_one_error(explain, captures):
    truth = paths.expected("roce/access-error")
    got = explain([logs.completion(1, 2, 10, addresses=truth["hosts"].values())], captures / "roce/access-error.pcap")
    assert pick(got["errors"], "qpn", "finding") == [(None, "remote_access_error")]
    assert pick(got["errors"][0]["qps"], "qpn", "peer_qpn") == [
        (pair["a"]["qpn"], pair["b"]["qpn"]) for pair in truth["qp_pairs"]]


def test_the_files_of_a_ring_are_one_capture(explain, stalled_capture, tmp_path):
    records = pcap.read(stalled_capture).records
    parts = [pcap.write(tmp_path / f"gpu1-0000000{n}.pcap", part, pcap.ETHERNET)
             for n, part in enumerate((records[:20], records[20:]), 1)]
    got = explain([logs.completion(1, 2, addresses=HOSTS)], *parts[::-1])
    assert pick(got["errors"], "qpn", "finding") == [(17, "peer_stopped_answering")]


@pytest.fixture
def opensm_log(captures, tmp_path):
    """In it, LID 14, "gpu04 mlx5_0", is removed at 10:32:28.221553 on 25 December."""
    path = shutil.copy(captures / "mad/linkflap.truth/opensm-mgmt01.log", tmp_path / "sm")
    os.utime(path, (datetime.datetime(2026, 12, 26).timestamp(),) * 2)
    return path


def test_opensm_tells_what_became_of_the_link(explain, opensm_log):
    def changes(lines):
        got = explain(lines, opensm_log)
        return ([change for change in pick(got["link_changes"], "time", "host", "kind") if change[2] == "link_down"],
                pick(got["suspects"], "host", "device"))

    expected = [("2026-12-25T10:32:28.221553Z", "gpu04", "link_down")]
    then = datetime.datetime(2026, 12, 25, 10, 32, 58, tzinfo=datetime.timezone.utc).timestamp()
    assert changes(logs.ucx_error(77, 14, time=then)) == (expected, [("gpu04", "mlx5_0")])
    assert changes(logs.ucx_error(77, 14, time=then + 3600)) == ([], [])
    assert changes(logs.ucx_error(77, 14, time=then - 300)) == (expected, [])
    for device, found in ("mlx5_0", expected), ("mlx5_1", []):
        assert changes([logs.completion(4, 77, roce=False, device=device).replace("gpu4", "gpu04")]) == (found, [])


def test_a_short_list_keeps_the_changes_around_the_error(ibscope, write_log):
    port = "port with GUID:0x0002c90300bb0021 LID range"
    down = f"drop_mgr_remove_port: Removed {port} [14, 14] of node:gpu9 mlx5_2"
    up = f"state_mgr_report_new_ports: Discovered new {port} [14,14] of node: gpu9 mlx5_2"
    flaps = write_log([f"Mar 07 04:1{n}:00 000000 [9A7FC6C0] 0x02 -> {(down, up)[n % 2]}" for n in range(10)], "sm")
    os.utime(flaps, (datetime.datetime(2026, 3, 9).timestamp(),) * 2)
    then = datetime.datetime(2026, 3, 7, 4, 14, 30, tzinfo=datetime.timezone.utc).timestamp()
    assert ibscope("explain", "--top", 2, write_log(logs.ucx_error(1, 14, time=then)), flaps, env=UTC).lines[-3:] == [
        "  2026-03-07T04:14:00.000Z  gpu9 mlx5_2 port 1 went down",
        "  2026-03-07T04:15:00.000Z  gpu9 mlx5_2 port 1 came up",
        "  and 8 more; --top 0 shows all"]


def test_a_log_cannot_steer_the_terminal(ibscope, write_log):
    lines = [logs.completion(1, 2, device="mlx5\x1b]0;x\x07\u202e"), logs.warn(1, PORT_ERROR + "\x9b2J\x1bc")]
    text = ibscope("explain", write_log(lines, "\x1b[2J.log")).stdout
    assert "gpu1 mlx5 " in text and text.isascii() and text.replace("\n", "").isprintable()


def test_limits(ibscope, write_log):
    result = ibscope("explain", "--json", write_log(["x" * 9000, *failures(*[(1, 9)] * 1003, (2, 9))]))
    got = result.json()
    assert "skipped 1 line of more than 8192 bytes" in result.stderr
    assert (len(got["errors"]), got["errors_omitted"], got["errors"][-1]["line"]) == (1001, 3, 1005)
    assert pick(got["suspects"], "address") == ["198.51.100.9"]


def test_bad_input(ibscope, write_log, captures, tmp_path):
    log = write_log(failures((1, 2)))
    assert "none of these files is a job's log" in ibscope("explain", captures / "roce/loss.pcap", status=2).stderr
    assert "missing" in ibscope("explain", tmp_path / "missing", status=2).stderr
    assert "1 RDMA error" in ibscope("explain", tmp_path / "missing", log, status=3).stdout
    assert "as files" in ibscope("explain", "-", stdin=(captures / "roce/rnr.pcap").read_bytes(), status=2).stderr
    cut = ibscope("explain", "-", stdin=gzip.compress(log.read_bytes() * 9)[:-4], status=3)
    assert "cut short" in cut.stderr and "9 RDMA errors" in cut.stdout
    assert "NCCL_DEBUG=INFO" in ibscope("explain", write_log(["step 1"], "other.log")).stdout
    with log.open("a") as output:
        assert "would overwrite" in ibscope("explain", log, stdout=output, status=2).stderr
