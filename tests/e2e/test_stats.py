"""The forms of stats: JSON, CSV, the table, sorting, sums by host, and the further sections."""
import collections
import csv
import ipaddress
import re
import signal
import struct

import pytest

from support import link, mad, paths, pcap, transport
from support.terminal import Terminal, plain

LOSS = paths.CAPTURES / "roce/loss.pcap"
RPING = paths.CAPTURES / "roce/rping.pcap"
QUERIES = paths.CAPTURES / "mad/queries.pcap"
LONG_A, LONG_B = "2001:db8:aaaa:bbbb:cccc:dddd:eeee:1", "2001:db8:aaaa:bbbb:cccc:dddd:eeee:2"


def exchange(qpn, size, a=link.HOST_A, b=link.HOST_B, psn=None):
    """One WRITE from QP `qpn` of `a` to QP 1000 + `qpn` of `b`, and its ACK."""
    psn = qpn * 1000 if psn is None else psn
    requests = transport.write(1000 + qpn, psn, size)
    ack = transport.ack(qpn, psn + len(requests) - 1)
    return [*(link.roce_v2(request, a, b) for request in requests), link.roce_v2(ack, b, a)]


def flattened(value, prefix=""):
    if not isinstance(value, dict):
        return {prefix[:-1]: value}
    return {name: leaf for key, member in value.items() for name, leaf in flattened(member, f"{prefix}{key}.").items()}


def table_after(lines, start):
    """The rows of the table whose heading starts with `start`, as dictionaries. The second QP is "PEER-QP"."""
    first = next(number for number, line in enumerate(lines) if line.startswith(start))
    headings = re.sub(r"(QP .*)QP", r"\1PEER-QP", lines[first]).split()
    rows = lines[first + 1:lines.index("", first)]
    return [dict(zip(headings, re.split(r"  +", row.strip()))) for row in rows]


def test_json_of_a_known_exchange(ibscope, write_capture):
    frames = exchange(17, 2500)
    arp = link.ethernet(0x0806, bytes(28))
    stats = ibscope.json("stats", write_capture([*frames, arp]))
    assert stats["schema"] == 1
    assert stats["capture"] == {
        "frames": 5, "rdma_frames": 4, "truncated": 0, "malformed": 0, "duplicates": 0, "bad_icrc": None,
        "bad_vcrc": None, "dropped": None, "first_time": "2023-11-14T22:13:20.000000Z", "duration_ns": 40_000,
        "mirror_lost": None, "samples": 0, "other_frames": {"arp": 1}}
    writer, responder = stats["qps"]
    want = {"address": link.HOST_A, "qpn": 17, "peer_qpn": 1017, "packets": 3, "payload_bytes": 2500,
            "wire_bytes": sum(map(len, frames[:3])), "duration_ns": 20_000, "goodput_bits_per_second": 10**9,
            "messages": {"write": {"count": 1, "bytes": 2500}}, "failed_messages": {},
            "message_bytes": {"p50": 2500, "p99": 2500, "max": 2500},
            "ack_latency_ns": {"p50": 10_000, "p99": 10_000, "max": 10_000}}
    assert {key: writer[key] for key in want} == want
    for unknown in ("goodput_bits_per_second", "message_bytes", "ack_latency_ns", "vlan", "sl", "bad_icrc"):
        assert responder[unknown] is None


def test_a_qpn_that_was_not_learned_is_unknown_in_every_form(ibscope, write_capture):
    capture = write_capture(exchange(17, 100)[:-1])
    assert ibscope.json("stats", capture)["qps"][0]["qpn"] is None
    assert next(csv.DictReader(ibscope("stats", "--csv", capture).lines))["qpn"] == ""
    assert table_after(ibscope("stats", capture).lines, "FROM")[0]["QP"] == "?"


@pytest.mark.parametrize("name", ["loss", "atomic", "immediate", "access-error"])
@pytest.mark.parametrize("by", ["qp", "host"])
def test_csv_holds_what_json_holds(ibscope, captures, name, by):
    arguments = ("--by", by, "--verify-crc", captures / f"roce/{name}.pcap")
    rows = list(csv.DictReader(ibscope("stats", "--csv", *arguments).lines))
    objects = ibscope.json("stats", *arguments)[f"{by}s"]
    assert len(rows) == len(objects) > 0
    for row, values in zip(rows, map(flattened, objects)):
        known = {key: str(value) for key, value in values.items() if value is not None}
        assert {key: row[key] for key in known} == known
        assert {row[key] for key in row.keys() - known.keys()} <= {"", "0"}


def test_several_files_name_the_file_of_each_frame(ibscope, write_capture):
    first = write_capture(exchange(1, 3000))
    second = write_capture([pcap.at(1, frame) for frame in exchange(2, 9000)])
    busiest = next(csv.DictReader(ibscope("stats", "--csv", first, second).lines))
    assert (busiest["first_frame"], busiest["first_frame_file"]) == ("1", str(second))
    assert f"1 of {second}" in ibscope("stats", "--sort", "first_frame", first, second).stdout


@pytest.fixture
def mixed(write_capture):
    """Sizes, addresses and QPNs, each in another order."""
    senders = [(3, 1000, "192.0.2.10"), (1, 5000, "192.0.2.9"), (2, 3000, "192.0.2.100")]
    frames = [frame for qpn, size, host in senders for frame in exchange(qpn, size, host)]
    return write_capture(frames + exchange(4, 2000, LONG_B, LONG_A))


@pytest.mark.parametrize("options, qpns", [
    ((), [1, 2, 4, 3]),
    (("--sort", "qp"), [1, 2, 3, 4]),
    (("--sort", "QPN", "--reverse"), [1004, 1003, 1002, 1001]),
    (("--sort", "payload"), [1, 2, 4, 3]),
    (("--sort", "message_bytes.max", "--reverse"), [3, 4, 2, 1]),
    (("--sort", "first_time"), [3, 1003, 1, 1001]),
])
def test_sorting(ibscope, mixed, options, qpns):
    assert [row["qpn"] for row in ibscope.json("stats", "--top", 4, *options, mixed)["qps"]] == qpns


def test_addresses_sort_as_numbers(ibscope, mixed):
    found = [ipaddress.ip_address(row["address"]) for row in ibscope.json("stats", "--sort", "from", mixed)["qps"]]
    assert found == sorted(found, key=lambda address: (address.version, address))


def test_the_sorted_column_is_always_shown(ibscope):
    assert "mtu" not in ibscope("stats", LOSS, env={"COLUMNS": "80"}).stdout.lower()
    assert table_after(ibscope("stats", "--sort", "mtu", LOSS, env={"COLUMNS": "80"}).lines, "FROM")[0]["MTU"] == "1024"


def test_by_host_sums_the_qps(ibscope):
    qps = ibscope.json("stats", LOSS)["qps"]
    hosts = ibscope.json("stats", "--by", "host", LOSS)["hosts"]
    assert len(hosts) == 2
    for host in hosts:
        members = [row for row in qps if row["address"] == host["address"]]
        assert host["qps"] == len(members) == 2 and "qpn" not in host
        totals = collections.Counter()
        for row in members:
            totals.update(flattened({key: row[key] for key in (
                "packets", "wire_bytes", "messages", "retransmitted_packets", "retry_wait_ns", "naks_sent")}))
        assert {key: flattened(host)[key] for key in totals} == totals
    assert hosts[0]["ack_latency_ns"]["max"] == max(row["ack_latency_ns"]["max"] for row in qps if row["messages"])


@pytest.mark.parametrize("capture", [LOSS, RPING, QUERIES, paths.CAPTURES / "roce/ipv6.pcap"], ids=lambda p: p.stem)
def test_the_text_fits_80_columns(ibscope, capture):
    lines = plain(Terminal(ibscope, "stats", capture).finish()).splitlines()
    assert max(map(len, lines)) <= 80
    assert [line for line in lines if line != line.rstrip()] == []


def test_a_wider_terminal_shows_more(ibscope):
    narrow, wide = (table_after(plain(Terminal(ibscope, "stats", LOSS, columns=columns).finish()).splitlines(), "FROM")
                    for columns in (80, 160))
    assert narrow[0].keys() < wide[0].keys() < table_after(ibscope("stats", "--wide", LOSS).lines, "FROM")[0].keys()
    assert (narrow[0]["QP"], narrow[0]["PEER-QP"], narrow[0]["PAYLOAD"]) == ("0x11", "0x14", "293 KiB")


def test_long_addresses_get_a_line_of_their_own(ibscope, write_capture):
    capture = write_capture(exchange(1, 5000, LONG_A, LONG_B) + exchange(2, 4000, LONG_A, LONG_B))
    lines = ibscope("stats", capture, env={"COLUMNS": "80"}).lines
    assert max(map(len, lines)) <= 80
    caption = lines.index(f"{LONG_A} > {LONG_B}")
    assert [line.split()[0] for line in lines[caption + 1:caption + 4]] == ["0x1", "0x2", LONG_B]


def test_colour_only_on_a_terminal(ibscope):
    assert "\x1b[" in Terminal(ibscope, "stats", LOSS).finish()
    assert "\x1b" not in Terminal(ibscope, "stats", LOSS, env={"NO_COLOR": "1"}).finish()
    assert "\x1b" not in ibscope("stats", LOSS).stdout


def test_only_a_terminal_limits_the_rows_unasked(ibscope, write_capture):
    capture = write_capture([frame for qpn in range(2, 17) for frame in exchange(qpn, 100)])
    assert len(table_after(ibscope("stats", capture).lines, "FROM")) == 30
    assert "and 10 more" in Terminal(ibscope, "stats", capture).finish()
    assert "more" not in Terminal(ibscope, "stats", "--top", 0, capture).finish()
    assert "and 27 more" in ibscope("stats", "--top", 3, capture).stdout


def test_retries_show_their_cause_and_cost(ibscope, write_capture):
    request = link.roce_v2(transport.send(20, 100, 64)[0])
    reply = [link.roce_v2(transport.ack(17, 100, syndrome), link.HOST_B, link.HOST_A)
             for syndrome in (transport.RNR_NAK | 14, transport.ACK_NO_CREDITS)]
    capture = write_capture([pcap.at(0, request), pcap.at(0, reply[0]), pcap.at(0.002, request),
                             pcap.at(0.003, reply[1])])
    lines = ibscope("stats", capture).lines
    row, = table_after(lines[lines.index("", 2):], "FROM")
    assert (row["ROUNDS"], row["RNR"], row["RNR-WAIT"]) == ("1", "1", "2 ms")
    assert lines[lines.index("Findings") + 1].startswith("warning: Receiver not ready")


def test_congestion_per_qp(ibscope, write_capture):
    marked = [link.roce_v2(packet, ecn=3) for packet in transport.write(20, 100, 3000)]
    replies = [link.roce_v2(packet, link.HOST_B, link.HOST_A) for packet in (transport.ack(17, 102), transport.cnp(17))]
    lines = ibscope("stats", write_capture(marked + replies)).lines
    start = next(number for number, line in enumerate(lines) if line.startswith("Congestion"))
    assert [(row["QP"], row["ECN"], row["CNPS"]) for row in table_after(lines[start:], "FROM")] == [
        ("0x11", "3", "0"), ("0x14", "0", "1")]


@pytest.mark.parametrize("options, gbps", [((), 100), (("--link-speed", "25"), 25), (("--link-speed", "400G"), 400)])
def test_time_paused_follows_the_link_speed(ibscope, write_capture, options, gbps):
    quanta = 1000
    pfc = link.ethernet(0x8808, struct.pack(">HH8H", 0x0101, 1 << 3, 0, 0, 0, quanta, 0, 0, 0, 0) + bytes(26))
    capture = write_capture([pcap.at(0, pfc), *(pcap.at(1, frame) for frame in exchange(17, 100))])
    stats = ibscope.json("stats", *options, capture)
    row, = stats["pauses"]
    assert (row["sender"], row["priority"], row["pause_frames"]) == ("02:00:00:00:00:01", 3, 1)
    assert (row["paused_ns"], stats["pause_link_gbps"]) == (quanta * 512 // gbps, gbps)
    assert [row["pause_frames"] for row in ibscope.json_lines("stats", "--interval", "1s", capture)] == [1, 0]
    assert f"{gbps} Gb/s" in ibscope("stats", *options, capture).stdout


def test_connections_show_their_set_up_and_end(ibscope):
    times = {packet["mad"]["attribute_id"]: pcap.read(RPING).records[packet["frame"] - 1].time_ns
             for packet in reversed(ibscope.json_lines("dump", "--qp", 1, RPING))}
    request, ready_to_use = 0x10, 0x14
    rejected, closed = ibscope.json("stats", RPING)["connections"]
    assert (rejected["state"], rejected["reject_reason"], rejected["setup_ns"]) == ("rejected", 8, None)
    assert (closed["state"], closed["setup_ns"]) == ("disconnected", times[ready_to_use] - times[request])
    assert [row["state"] for row in ibscope.json("stats", "--qp", 17, RPING)["connections"]] == ["disconnected"]


@pytest.fixture
def flood(write_capture):
    """LID 7 asks the SA for 12 paths and is refused one; LID 8 asks a node for its NodeInfo."""
    path_record, node_info, no_resources = 0x35, 0x11, 0x0100
    frames = [mad.frame(mad.smp(0x01, node_info), 8, 3), mad.frame(mad.smp(0x81, node_info), 3, 8)]
    for number in range(12):
        status = no_resources if number == 5 else 0
        frames += [mad.frame(mad.sa(0x01, path_record, transaction_id=number + 2), 7, 1),
                   mad.frame(mad.sa(0x81, path_record, transaction_id=number + 2, status=status), 1, 7)]
    return write_capture(frames, pcap.ERF)


def test_management_names_who_floods_the_sa(ibscope, flood):
    management = ibscope.json("stats", flood)["management"]
    assert (management["mads"], management["requests"], management["errors"]) == (26, 13, 1)
    paths_row = management["transactions"][0]
    assert (paths_row["attribute_id_name"], paths_row["requests"], paths_row["answered"]) == ("PathRecord", 12, 12)
    assert [(status["status"], status["count"]) for status in paths_row["error_statuses"]] == [(0x0100, 1)]
    assert paths_row["latency_ns"] == {"p50": 10_000, "p99": 10_000, "max": 10_000}
    assert management["requesters"][0]["requests_per_second"] == 50_000
    busiest = table_after(ibscope("stats", flood).lines, "REQUESTER")[0]
    assert (busiest["REQUESTER"], busiest["REQUESTS"]) == ("lid:7", "12") and "PathRecord" in busiest["MOSTLY"]


def test_what_does_not_fit_beside_a_row_goes_under_it(ibscope):
    lines = ibscope("stats", RPING, env={"COLUMNS": "80"}).lines
    assert "rejected" in lines[lines.index("    invalid service ID") - 1]


@pytest.mark.parametrize("attributes, has_majority", [([0x10, 0x11, 0x15], False), ([0x10] + [0x11] * 4, True)])
def test_no_request_is_usual_without_a_majority(ibscope, write_capture, attributes, has_majority):
    frames = [mad.frame(mad.smp(0x01, attribute, transaction_id=n)) for n, attribute in enumerate(attributes)]
    requester, = ibscope.json("stats", write_capture(frames, pcap.ERF))["management"]["requesters"]
    assert (requester["usual_request"] is not None) == has_majority


@pytest.mark.parametrize("selection", [("--host", "8"), ("--attr", "NodeInfo"), ("--where", "lrh.slid == 3")])
def test_selection_narrows_the_management_tables(ibscope, flood, selection):
    management = ibscope.json("stats", *selection, flood)["management"]
    assert [row["attribute_id_name"] for row in management["transactions"]] == ["NodeInfo"]
    assert [row["address"] for row in management["requesters"]] == ["lid:8"]


def test_selection_narrows_the_rows_and_not_the_analysis(ibscope):
    whole = ibscope.json("stats", LOSS)
    narrowed = ibscope.json("stats", "--qp", "0x11", LOSS)
    assert narrowed["qps"] == [row for row in whole["qps"] if 17 in (row["qpn"], row["peer_qpn"])]
    assert narrowed["findings"] == whole["findings"]
    assert "No QP matches" in ibscope("stats", "--qp", 999, LOSS).stdout


@pytest.mark.parametrize("form", [(), ("--json",), ("--csv",), ("--interval", "1s")])
def test_fail_on_holds_in_every_form(ibscope, form):
    ibscope("stats", "--fail-on", "warning", *form, LOSS, status=1)
    ibscope("stats", "--fail-on", "error", *form, LOSS)


@pytest.mark.parametrize("options, cure", [
    (("--sort", "retrns"), "'retrans'"), (("--by", "host", "--sort", "qpn"), "no column"),
    (("--top", "-1"), "--top"), (("--by", "rack"), "qp or host"), (("--json", "--csv"), "not both"),
    (("--interval", "0"), "10ms"), (("--interval", "soon"), "10ms"), (("--interval", "1s", "--sort", "qp"), "order"),
    (("--interval", "1s", "--moderation"), "not both"), (("--link-speed", "25M"), "gigabits"),
    (("--link-speed", "nan"), "gigabits"),
])
def test_bad_usage(ibscope, options, cure):
    result = ibscope("stats", *options, LOSS, status=2)
    assert result.stdout == "" and cure in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.threads
@pytest.mark.parametrize("options", [(), ("--by", "host")])
def test_a_pipe_is_redrawn_on_a_terminal_until_ctrl_c(ibscope, options):
    terminal = Terminal(ibscope, "stats", *options, "-", rows=10)
    terminal.process.stdin.write(pcap.encode([frame for qpn in range(2, 12) for frame in exchange(qpn, 100)]))
    terminal.process.stdin.flush()
    terminal.wait_for("20 frames")
    terminal.wait_for("NOW")
    terminal.process.send_signal(signal.SIGINT)
    *drawings, final = re.split(r"\r\x1b\[\d+A\x1b\[J", terminal.finish())
    assert drawings and all(drawing.count("\n") < 10 for drawing in drawings)
    assert "NOW" not in final and "drops unknown" in final and "Findings" in final
