"""dump: its lines, fields, bytes and columns, and how it ends."""
import os
import pty
import re
import signal
import struct
import subprocess

import pytest
from support import link, mad, paths, pcap, transport, tshark

WIRESHARK_NAMES = {
    "bth.opcode": "infiniband.bth.opcode", "bth.p_key": "infiniband.bth.p_key", "bth.dest_qp": "infiniband.bth.destqp",
    "bth.psn": "infiniband.bth.psn",
    "reth.dma_length": "infiniband.reth.dmalen", "aeth.syndrome": "infiniband.aeth.syndrome",
    "aeth.msn": "infiniband.aeth.msn", "deth.source_qp": "infiniband.deth.srcqp", "lrh.slid": "infiniband.lrh.slid",
    "mad.method": "infiniband.mad.method", "mad.transaction_id": "infiniband.mad.transactionid",
    "mad.attribute_id": "infiniband.mad.attributeid",
}
SEND = link.roce_v2(transport.packet(transport.SEND_ONLY, 0x14, 7, payload=b"ping"))


def test_json_and_columns_agree_with_wireshark(ibscope, captures, tmp_path):
    mixed = tmp_path / "mixed.pcapng"
    samples = ["roce/read.pcap", "roce/rping.pcap", "roce/ud.pcap", "roce/ipv6.pcap", "mad/queries.pcap"]
    subprocess.run(["mergecap", "-a", "-w", mixed, *(captures / name for name in samples)], check=True)
    rows = tshark.numbers(mixed, "frame.number", *WIRESHARK_NAMES.values(), display_filter="infiniband.bth")
    packets = ibscope.json_lines("dump", mixed)
    lines = ibscope("dump", "-e", "frame", "-e", ",".join(WIRESHARK_NAMES), mixed).lines
    assert len(rows) == len(packets) == len(lines) > 500
    for row, packet, line in zip(rows, packets, lines):
        values = [packet.get(header, {}).get(field) for header, field in (name.split(".") for name in WIRESHARK_NAMES)]
        assert [packet["frame"], *(int(value, 0) if isinstance(value, str) else value for value in values)] == [
            *row.values()]
        assert [int(cell, 0) if cell else None for cell in line.split("\t")] == [*row.values()]


def leaves(value, name=""):
    if isinstance(value, dict):
        return {leaf for key, inner in value.items() for leaf in leaves(inner, f"{name}.{key}".lstrip("."))}
    if isinstance(value, list) and all(isinstance(inner, dict) for inner in value):
        return {leaf for inner in value for leaf in leaves(inner, name)}
    return set() if value in (None, "") else {name}


@pytest.mark.parametrize("name", ["mad/queries.pcap", "mad/badkeys.pcap", "roce/rping.pcap"])
def test_every_name_in_json_is_a_column(ibscope, captures, name):
    packets = ibscope.json_lines("dump", captures / name)
    names = sorted(set().union(*map(leaves, packets)))
    for packet, line in zip(packets, ibscope("dump", "-e", ",".join(names), captures / name).lines):
        assert leaves(packet) <= {name for name, cell in zip(names, line.split("\t")) if cell}


def test_lines_tell_what_the_kernel_counted(ibscope, captures):
    capture = captures / "roce/rnr.pcap"
    truth = paths.expected(capture)
    ends = [pair[end] for pair in truth["qp_pairs"] for end in "ab"]
    result = ibscope("dump", capture)
    assert len(result.lines) == truth["roce_frames"]
    assert result.stdout.count(" RC RNR NAK,") == sum(end["rnr_naks_sent"] for end in ends)
    assert result.stdout.count("[retransmission]") == sum(end["retransmitted_request_packets"] for end in ends)
    assert f"left out {truth['frames'] - truth['roce_frames']} frames that are not RDMA" in result.stderr
    assert "TCP" in result.stderr
    everything = ibscope("dump", "--all", capture)
    assert (len(everything.lines), everything.stderr) == (truth["frames"], "")


def from_b(packet):
    return link.roce_v2(packet, link.HOST_B, link.HOST_A)


@pytest.mark.parametrize("reply, words", [
    (transport.ack(0x11, 7), r"RC ACK, qp 0x14 > 0x11, psn 7, msn 0 \[acknowledges frame 1 after 10 us\]$"),
    (transport.ack(0x11, 7, transport.RNR_NAK), r"RC RNR NAK, .*receiver not ready, wait 655\.36 ms"),
    (transport.ack(0x11, 7, transport.RNR_NAK | 14), r"RC RNR NAK, .*wait 1\.28 ms"),
    (transport.ack(0x11, 7, transport.NAK_REMOTE_ACCESS), r"RC NAK, .*(?i:remote access error)"),
    (transport.cnp(0x11), r"CNP.* > 0x11: congestion"),
    (transport.packet(0xE3, 0x11, 1, payload=bytes(8)), r"0xe3.*8 bytes"),
    (transport.packet(transport.WRITE_ONLY, 0x11, 1), r"\[malformed\]"),
    (transport.packet(transport.CMP_SWAP, 0x11, 1, transport.atomic_eth(5, 6)), r"compare 0x6, swap 0x5"),
])
def test_a_line_says_what_happened(ibscope, write_capture, reply, words):
    first, second = ibscope("dump", write_capture([SEND, from_b(reply)])).lines
    assert first == "1 22:13:20.000000 192.0.2.1 > 192.0.2.2 RC SEND only, qp ? > 0x14, psn 7, 4 bytes"
    assert re.search(words, second)


def test_a_cut_packet_keeps_its_whole_headers(ibscope, write_capture):
    frame = link.roce_v2(transport.write(0x14, 7, 512)[0])
    capture = write_capture([pcap.Record(pcap.START_NS, frame[:60], len(frame))])
    assert ibscope("dump", capture).stdout.endswith("512 bytes [truncated]\n")
    packet, = ibscope.json_lines("dump", capture)
    assert packet["bth"]["psn"] == 7 and "reth" not in packet


def test_pause_frames_show_with_all(ibscope, write_capture):
    capture = write_capture([link.ethernet(0x8808, struct.pack(">10H", 0x0101, 1 << 3, 0, 0, 0, 999, 0, 0, 0, 0))])
    assert ibscope("dump", "--all", capture).stdout.endswith("priority 3 quanta 999\n")
    assert ibscope("dump", "--all", "-e", "pfc.quanta3", capture).stdout == "999\n"


def test_ipoib_is_named_only_where_it_agrees_with_itself(ibscope, write_capture):
    udp = link.udp_header(53, 5353, 4) + b"data"
    ipv4 = b"\x08\x00\0\0" + link.ip_header("10.0.0.1", "10.0.0.2", 17, len(udp)) + udp
    ipv6 = b"\x86\xdd\0\0" + link.ip_header("fd00::1", "fd00::2", 17, len(udp)) + udp
    arp = struct.pack(">HxxHHBBH20x4s20x4s", 0x0806, 32, 0x0800, 20, 4, 1, b"\x0a\0\0\1", b"\x0a\0\0\2")
    datagrams = [transport.packet(transport.UD | transport.SEND_ONLY, 0x48, psn, transport.deth(0x49), payload)
                 for psn, payload in enumerate([ipv4, ipv6, arp, ipv4 + b"more", ipv4[:3] + b"\1" + ipv4[4:]])]
    lines = ibscope("dump", write_capture([link.erf(link.infiniband(one)) for one in datagrams], pcap.ERF)).lines
    assert [line.partition("IPoIB ")[2] for line in lines] == [
        "10.0.0.1 > 10.0.0.2 UDP 53 > 5353", "fd00::1 > fd00::2 UDP 53 > 5353", "10.0.0.1 > 10.0.0.2 ARP request",
        "", ""]


def test_a_wrong_icrc_has_the_right_one_beside_it(ibscope, write_capture):
    text = ibscope("dump", "-v", "--verify-crc", write_capture([SEND[:-4] + b"\1\2\3\4"])).stdout
    assert f"icrc: 0x01020304 (wrong: computed 0x{SEND[-4:].hex()})" in text


def test_counters_show_bytes_and_saturation(ibscope, write_capture):
    counters = struct.pack(">4xH18xI", 0xFFFF, 1 << 20)
    capture = write_capture([mad.frame(mad.perf(mad.GET_RESP, 0x12, counters))], pcap.ERF)
    text = ibscope("dump", "-v", capture).stdout
    assert "symbol_error_counter: 65535 (stuck at its maximum)\n" in text
    assert "port_xmit_data: 1048576 (4194304 bytes, 4 MiB)\n" in text


def test_hex_is_the_frame(ibscope, write_capture):
    capture = write_capture([SEND])
    rows = ibscope("dump", "-x", capture).lines[1:-1]
    assert b"".join(bytes.fromhex(row[10:59]) for row in rows) == SEND
    assert ibscope.json_lines("dump", "-x", capture)[0]["bytes"] == SEND.hex()


def test_a_hostile_description_stays_text(ibscope, write_capture):
    name = 'r7 "\\\x1b[2J\n\t\x9b\u202e é'
    capture = write_capture([mad.frame(mad.smp(mad.GET_RESP, mad.NODE_DESCRIPTION, name.encode() + b"\xff"))], pcap.ERF)
    for options in ([], ["-v"], ["-x"], ["--json"], ["-e", "node_description.node_string"]):
        text = ibscope("dump", *options, capture).stdout
        assert "r7" in text and text.replace("\n", "").isprintable()
    assert len(ibscope("dump", capture).lines) == 1
    assert ibscope.json_lines("dump", capture)[0]["node_description"]["node_string"] == name + "\\xff"


def test_several_files_name_their_frames(ibscope, tmp_path):
    first = pcap.write(tmp_path / "größe.pcap", [pcap.at(0, SEND)])
    second = pcap.write(tmp_path / "-b.pcap", [pcap.at(1, from_b(transport.ack(0x11, 7)))])
    result = ibscope("dump", "--json", "--where", "file ~= 'é'", "--", first.name, second.name, cwd=tmp_path,
                     env={"LC_ALL": "C"})
    request, reply = result.json_lines()
    assert (request["frame"], request["file"], reply["frame"], reply["file"]) == (1, first.name, 1, second.name)
    assert (reply["analysis"]["acknowledges"], reply["analysis"]["acknowledges_file"]) == (1, first.name)
    assert ibscope("dump", first, second).lines[1].startswith(f"{second}:1 ")


def test_a_file_cut_short_gives_what_was_there(ibscope):
    result = ibscope("dump", "-", stdin=pcap.encode([SEND, SEND])[:-9], status=3)
    assert len(result.lines) == 1 and result.stderr.count("\n") == 1


@pytest.mark.threads
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_pipe_is_shown_as_it_arrives_and_a_signal_ends_it(ibscope, number):
    with ibscope.start("dump", "-") as process:
        process.stdin.write(pcap.encode([SEND]))
        process.stdin.flush()
        assert b"psn 7" in process.stdout.readline()
        process.send_signal(number)
        assert process.wait() == 0


@pytest.mark.threads
@pytest.mark.parametrize("options", [[], ["--json"], ["--all", "-x"]])
def test_several_cores_print_what_one_does(ibscope, captures, write_capture, options):
    records = pcap.read(captures / "roce/snaplen96.pcap").records * 40
    records.insert(700, pcap.Record(records[700].time_ns, bytes(262144), 262144))
    capture = write_capture(records)
    assert len(records) > 5000
    assert ibscope("dump", *options, capture).raw == ibscope("dump", *options, "-", stdin=capture.read_bytes()).raw


@pytest.mark.threads
def test_count_ends_an_open_pipe(ibscope):
    with ibscope.start("dump", "-c", 2, "-") as process:
        process.stdin.write(pcap.encode([SEND] * 3))
        process.stdin.flush()
        assert (len(process.stdout.readlines()), process.wait()) == (2, 0)


@pytest.mark.parametrize("options", [[], ["--json"], ["-w", "-"], ["--help"]])
def test_a_full_disk_is_an_error(ibscope, captures, options):
    with open("/dev/full", "wb") as full:
        result = ibscope("dump", *options, captures / "mad/sweep.pcap", stdout=full, status=2)
    assert "No space left" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("default_sigpipe", [True, False])
def test_a_closed_pipe_ends_quietly(ibscope, captures, default_sigpipe):
    reader, writer = os.pipe()
    os.close(reader)
    result = ibscope("dump", captures / "roce/loss.pcap", stdout=writer, restore_signals=default_sigpipe,
                     status=-signal.SIGPIPE if default_sigpipe else 0)
    os.close(writer)
    assert result.stderr == ""


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_needs_a_terminal_and_consent(ibscope, write_capture, no_color):
    capture = write_capture([from_b(transport.ack(0x11, 7, transport.NAK_SEQUENCE))])
    screen, terminal = pty.openpty()
    ibscope("dump", capture, stdout=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"\x1b[31m" in os.read(screen, 4096)) == (not no_color)
    os.close(screen)
    os.close(terminal)
    assert "\x1b" not in ibscope("dump", capture, env={"TERM": "xterm"}).stdout


@pytest.mark.parametrize("options, words", [
    (["--nonsense"], "ibscope dump --help"),
    (["-c", "0"], "from 1"),
    (["-c", "many"], "'many'"),
    (["-e", "bth.pns"], "did you mean 'bth.psn'"),
    (["-e", "psn"], "did you mean 'bth.psn'"),
    (["-e", "infiniband.bth.destqp"], "did you mean 'bth.dest_qp'"),
    (["-e", "bth"], "several fields"),
    (["-e", "bth.psn", "--json"], "columns alone"),
    (["-i", "lo"], "either files or a port"),
])
def test_bad_usage_gets_one_line(ibscope, captures, options, words):
    result = ibscope("dump", captures / "roce/ud.pcap", *options, status=2)
    assert result.raw == b"" and words in result.stderr and result.stderr[:-1].isprintable()


def test_a_missing_file_is_named_in_one_printable_line(ibscope):
    said = ibscope("dump", "missing\x1b.pcap", status=2).stderr
    assert "missing" in said and said[:-1].isprintable()


def test_a_value_may_touch_its_option(ibscope, tmp_path):
    pcap.write(tmp_path / "-c1", [SEND] * 3)
    assert ibscope("dump", "-c2", "-ebth.psn", "--where", "-bth.psn < 0", "--", "-c1", cwd=tmp_path).lines == ["7", "7"]


def test_help_has_examples_in_any_locale(ibscope):
    text = ibscope("dump", "--help", env={"LC_ALL": "C"}).stdout
    assert "Examples:" in text and "--where" in text and "?" not in text
    assert "no input" in ibscope("dump", status=2).stderr


def test_wireshark_opens_a_selection_from_link_type_247(ibscope, captures, write_capture, tmp_path):
    sample, written = captures / "mad/queries.pcap", tmp_path / "sa.pcap"
    bare = [pcap.Record(time, data[16:], length - 16) for time, data, length in pcap.read(sample).records]
    assert ibscope("dump", "--class", "sa", "-w", written, write_capture(bare, pcap.INFINIBAND)).raw == b""
    names = ("infiniband.mad.transactionid", "infiniband.mad.method", "infiniband.invariant.crc")
    want = tshark.fields(sample, *names, display_filter="infiniband.mad.mgmtclass == 3")
    assert want and tshark.fields(written, *names) == want


def test_an_empty_selection_is_still_a_capture(ibscope, write_capture, tmp_path):
    for selection, packets in (("--qp", 999), 0), ((), 1):
        ibscope("dump", *selection, "--force", "-w", tmp_path / "out.pcap", write_capture([SEND]))
        assert len(ibscope("dump", tmp_path / "out.pcap").lines) == packets


def test_writing_loses_nothing(ibscope, write_capture, tmp_path):
    capture, alias, notes = write_capture([SEND]), tmp_path / "alias", tmp_path / "notes.txt"
    before = capture.read_bytes()
    alias.symlink_to(capture)
    notes.write_text("These are notes, not packets.\n" * 9)
    assert "overwrite" in ibscope("dump", "-w", alias, capture, status=2).stderr
    ibscope("dump", "-w", capture, notes, status=2)
    assert capture.read_bytes() == before
