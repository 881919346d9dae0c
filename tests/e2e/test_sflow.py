"""sFlow: built datagrams against tshark, and those of a real agent against what it was given."""
import random
from collections import Counter

import pytest

from support import link, mad, network, paths, pcap, switches, transport, tshark
from support.program import Program
from support.switches import ACL, SWITCH, SWITCH6, drop, pfc_counters, sample, sflow
from support.watching import program

WRITE = link.roce_v2(transport.write(0x11, 7, 1024)[0])
TCP = switches.ip(6, bytes(40))


def reply(syndrome):
    return link.roce_v2(transport.ack(0x12, 7, syndrome), link.HOST_B, link.HOST_A)


def findings(stats):
    return {finding["kind"]: finding for finding in stats["findings"]}


def test_fields_agree_with_tshark(ibscope, write_capture):
    capture = write_capture([sflow(8, sample(WRITE, 4096, (70000, 12))), sflow(9, sample(WRITE, 7, expanded=True))])
    compact, expanded = tshark.fields(
        capture, "sflow_245.agent", "sflow_245.sequence_number", "sflow_245.sysuptime",
        "sflow.flow_sample.sampling_rate", "sflow.flow_sample.sample_pool", "sflow.flow_sample.dropped_packets",
        "infiniband.bth.psn", "sflow.flow_sample.input_interface", "sflow.flow_sample.input_interface_value",
        "sflow.flow_sample.output_interface_value")
    del compact["sflow.flow_sample.input_interface_value"], expanded["sflow.flow_sample.input_interface"]
    names = ("sflow.agent,sflow.sequence,sflow.uptime_ms,sample.rate,sample.pool,sample.missed,bth.psn,"
             "sample.input_port,sample.output_port")
    assert [line.split("\t") for line in ibscope("dump", "-e", names, capture).lines] == [
        list(compact.values()), list(expanded.values())]


def test_each_sample_is_a_packet_of_its_datagram_s_frame(ibscope, write_capture, tmp_path):
    packet = transport.write(0x22, 9, 1024)[0]
    capture = write_capture([
        sflow(1, sample(TCP), sample(WRITE), sample(link.infiniband(packet, 4, 6), protocol=18)),
        sflow(1, sample(link.roce_v2_ip(packet, "2001:db8::1", "2001:db8::2"), protocol=12), agent=SWITCH6, port=9995),
        sflow(2, sample(sflow(1, sample(WRITE))))])
    assert [(packet["frame"], packet["bth"]["dest_qp"], packet["payload_length"], packet.get("lrh", {}).get("dlid"))
            for packet in ibscope.json_lines("dump", capture)] == [(1, 0x11, 1024, None), (1, 0x22, 1024, 6),
                                                                   (2, 0x22, 1024, None)]
    [line] = ibscope("dump", "--qp", "0x11", capture).lines
    assert f"[1 in 1000 at switch {SWITCH} port 3 towards port 5]" in line
    assert ibscope("dump", "-e", "frame", "--where", f"sflow.agent_ipv6 == '{SWITCH6}'", capture).lines == ["2"]
    counts = ibscope.json("stats", capture)["capture"]
    assert [counts[key] for key in ("frames", "rdma_frames", "samples", "other_frames")] == [3, 3, 3, {"sflow": 3}]
    ibscope("dump", "-w", tmp_path / "rdma.pcap", capture)
    assert pcap.read(tmp_path / "rdma.pcap").records == pcap.read(capture).records[:2]


def test_estimates_come_near_the_traffic_however_many_switches_sample_it(ibscope, write_capture):
    chance, sent, rates = random.Random(5), {0x11: 400_000, 0x12: 100_000}, {SWITCH: 100, "203.0.113.10": 250}
    picked = sorted((psn / count * 20, agent, qpn, psn) for qpn, count in sent.items() for agent, rate in rates.items()
                    for psn in range(count) if chance.random() < 1 / rate)
    numbers = Counter()
    frames = [pcap.at(time, sflow(numbers[agent], sample(link.roce_v2(transport.write(qpn, psn, 64)[0]), rates[agent]),
                                  agent=agent))
              for time, agent, qpn, psn in picked if not numbers.update([agent])]
    capture = write_capture(frames)
    stats = ibscope.json("stats", capture)
    assert {row["peer_qpn"]: row["estimated_packets"] for row in stats["qps"]} == pytest.approx(sent, rel=0.1)
    for row in stats["qps"]:
        assert row["estimated_payload_bytes"] == 64 * row["estimated_packets"]
        assert row["estimated_bits_per_second"] == pytest.approx(sent[row["peer_qpn"]] * 64 * 8 / 20, rel=0.1)
        assert [row[key] for key in ("goodput_bits_per_second", "message_bytes", "ack_latency_ns")] == [None] * 3
    [hosts] = ibscope.json("stats", "--by", "host", capture)["hosts"]
    assert hosts["estimated_packets"] == sum(row["estimated_packets"] for row in stats["qps"])
    [finding] = stats["findings"]
    assert (finding["kind"], finding["count"]) == ("sampled_capture", len(picked))
    assert "100 to 250" in finding["message"] and "estimate" in finding["message"]
    assert "EST-PAYLOAD" in ibscope("stats", capture).stdout
    assert "EST-" not in ibscope("stats", paths.CAPTURES / "roce/read.pcap").stdout


def test_a_packet_counts_once_at_both_sides_of_a_switch_and_in_a_doubled_datagram(ibscope, write_capture):
    both = sflow(1, sample(WRITE), sample(WRITE, source=5))
    stats = ibscope.json("stats", write_capture([both, both, sflow(4, sample(WRITE, ports=(4, 5)))]))
    assert [(row["packets"], row["estimated_packets"]) for row in stats["qps"]] == [(3, 2000)]
    assert stats["capture"]["duplicates"] == 2
    assert "2 sFlow datagrams never" in findings(stats)["capture_loss"]["message"]


def test_nothing_follows_from_the_psns_or_the_mads_of_samples(ibscope, write_capture):
    for name, kind in ("roce/loss", "packet_loss"), ("mad/queries", "mad_unanswered"):
        records, link_type = pcap.read(paths.CAPTURES / f"{name}.pcap")
        assert kind in findings(ibscope.json("stats", paths.CAPTURES / f"{name}.pcap"))
        samples = [sample(record.data[16:], protocol=18) if link_type == pcap.ERF else sample(record.data)
                   for record in records if link_type == pcap.ERF or record.data[42:43] != bytes([transport.ACK])]
        stats = ibscope.json("stats", write_capture([sflow(*numbered) for numbered in enumerate(samples)]))
        assert set(findings(stats)) == {"sampled_capture"}
        assert not any(row["retransmitted_packets"] + row["missed_by_capture"] for row in stats["qps"])


def test_samples_leave_the_whole_traffic_beside_them_alone(ibscope, write_capture):
    records = pcap.read(paths.CAPTURES / "roce/loss.pcap").records
    mixed = [one for number, record in enumerate(records) for data in [sflow(number, sample(record.data))]
             for one in (record, record._replace(data=data, length=len(data)))]

    def whole_rows(frames):
        return [{**row, "first_frame": 0} for row in ibscope.json("stats", write_capture(frames))["qps"]
                if "estimated_packets" not in row]

    assert whole_rows(mixed) == whole_rows(records) != []


@pytest.mark.parametrize("frame, kind", [
    (reply(transport.NAK_SEQUENCE), "packet_loss"), (reply(transport.RNR_NAK), "rnr_stall"),
    (reply(transport.NAK_REMOTE_ACCESS), "remote_access_error"), (link.roce_v2(transport.cnp(0x11)), "congestion"),
    (link.roce_v2(transport.write(0x11, 7, 64)[0], ecn=3), "congestion")], ids="nak rnr fatal cnp ecn".split())
def test_sampled_signs_are_evidence(ibscope, write_capture, frame, kind):
    other = link.roce_v2(frame[42:47] + b"\0\0\x77" + frame[50:-4], ecn=frame[15] & 3)
    capture = write_capture([sflow(1, sample(frame), sample(other))])
    found = findings(ibscope.json("stats", capture))
    assert set(found) == {"sampled_capture", kind}
    assert found[kind]["count"] == 2 and "On 2 QPs" in found[kind]["message"]


def test_a_drop_names_the_switch_the_ports_the_reason_and_the_qp(ibscope, write_capture):
    capture = write_capture([sflow(1, drop(WRITE), drop(TCP, 257), drop(WRITE)),
                             sflow(1, sample(WRITE, ports=(8, 0), reason=ACL), drop(WRITE, 999), agent=SWITCH6)])
    stats = ibscope.json("stats", capture)
    qp = f"{link.HOST_A} > {link.HOST_B} QP 0x11"
    assert [finding["message"] for finding in stats["findings"] if finding["kind"] == "switch_drop"] == [
        f"2 RDMA packets reported as dropped (no buffer space) at switch {SWITCH} port 3 towards port 5, "
        f"the latest of {qp}",
        f"1 RDMA packet reported as dropped (ACL) at switch {SWITCH6} port 8, of {qp}",
        f"1 RDMA packet reported as dropped (reason 999) at switch {SWITCH6} port 3 towards port 5, of {qp}"]
    assert [(row["switch_drops"], row["estimated_packets"]) for row in stats["qps"]] == [(4, 1000)]
    alert = ibscope.json_lines("watch", capture)[0]
    assert alert["severity"] == "warning" and all(word in alert["message"] for word in (SWITCH, "no buffer", qp))
    assert ibscope("dump", "-e", "sample.drop_reason", capture).lines == ["259", "259", "258", "999"]


@pytest.mark.parametrize("later, uptime_ms, expected", [
    (pfc_counters(3, 5010, 7020, 1), 30000, ("info", "10 PFC frames sent, 20 PFC frames received")),
    (pfc_counters(3, 5000, 7000, 2, expanded=True), 30000, ("warning", "1 PFC storm detected")),
    (pfc_counters(3, 5000, 7000, 1), 30000, None), (pfc_counters(3, 4, 4, 0), 30000, None),
    (pfc_counters(3, *[switches.UNKNOWN] * 3), 30000, None), (pfc_counters(4, 9000, 9000, 9), 30000, None),
    (pfc_counters(3, 9000, 9000, 9), 500, None)],
    ids=["rise", "storm", "steady", "cleared", "not kept", "another port", "restarted"])
def test_pfc_counters_count_by_their_rise(ibscope, write_capture, later, uptime_ms, expected):
    capture = write_capture([sflow(1, pfc_counters(3, 5000, 7000, 1)), sflow(2, later, uptime_ms=uptime_ms)])
    found = findings(ibscope.json("stats", capture))
    assert "sFlow arrives" in found["no_rdma_traffic"]["advice"]
    assert ("pfc_pause" in found) == bool(expected)
    if expected:
        assert found["pfc_pause"]["severity"] == expected[0]
        assert found["pfc_pause"]["subjects"] == [f"switch {SWITCH} port 3: {expected[1]}"]
        assert bool(ibscope.json_lines("watch", capture)) == (expected[0] == "warning")


def test_every_command_takes_samples(ibscope, write_capture, tmp_path):
    trap = sample(mad.trap(128, bytes(54))[16:], protocol=18)
    frames = [switches.udp(6343, datagram) for datagram in switches.sflow_examples()] + [sflow(4, trap)]
    capture = write_capture(frames)
    rdma = ibscope.json("stats", capture)["capture"]["rdma_frames"]
    for selector in (), ("--where", "sample.type"):
        rows = ibscope.json_lines("stats", "--interval", "1s", *selector, capture)
        assert sum(row["packets"] for row in rows) == rdma
    assert "Packets dropped by a switch" in ibscope("report", "-o", "-", capture).stdout
    ibscope("capture", "-w", tmp_path / "copy.pcap", capture)
    assert [record.data for record in pcap.read(tmp_path / "copy.pcap").records] == frames


def test_open_vswitch_s_samples(ibscope, captures):
    sent = tshark.fields(captures / "roce/atomic.pcap", "infiniband.bth.psn", display_filter="udp.port == 4791")[:30]
    assert ibscope("dump", "-e", "bth.psn", captures / "switches/sflow.pcap").lines == [
        row["infiniband.bth.psn"] for row in (*sent, sent[0])]
    found = findings(ibscope.json("stats", captures / "switches/sflow.pcap"))
    assert set(found) == {"sampled_capture", "switch_drop"}
    assert found["switch_drop"]["count"] == 1 and f"switch {SWITCH} port 4," in found["switch_drop"]["message"]


def test_pmacct_s_samples_live(ibscope, tmp_path):
    """pmacct samples a recording, and sends that to the loopback interface of the test's own namespace."""
    pmacctd, source = program("pmacctd"), paths.CAPTURES / "roce/write-multi-qp.pcap"
    (tmp_path / "pmacctd.conf").write_text(f"""daemonize: false
        pcap_savefile: {source}
        plugins: sfprobe
        sampling_rate: 4
        snaplen: 128
        sfprobe_receiver: 127.0.0.1:6343
        sfprobe_agentip: {SWITCH}
        """)
    with network.namespace(ibscope) as net:
        net.run("ip", "link", "set", "lo", "up")
        recorder = net.listen("capture", "-i", "lo", "-f", "udp port 6343", "-w", tmp_path / "sflow.pcap")
        live = net.listen("stats", "--json", "-i", "lo")
        # It exits with 1 where its plugin happens to end first.
        ibscope.finish(Program("nsenter").start(*net.enter, pmacctd, "-f", tmp_path / "pmacctd.conf"), status=(0, 1))
        net.stop(recorder)
        stats = net.stop(live).json()

    ours = Counter(tuple(line.split("\t")) for line in
                   ibscope("dump", "-e", "sflow.agent,sample.rate,bth.psn", tmp_path / "sflow.pcap").lines)
    theirs = Counter((row["sflow_245.agent"], "4", psn) for row in tshark.fields(
        tmp_path / "sflow.pcap", "sflow_245.agent", "infiniband.bth.psn", options=["-E", "occurrence=a"])
        for psn in row["infiniband.bth.psn"].split(",") if psn)
    assert ours == theirs and stats["capture"]["rdma_frames"] == ours.total()
    assert set(findings(stats)) == {"sampled_capture"}
    assert sum(row["estimated_packets"] for row in stats["qps"]) == pytest.approx(
        paths.expected(source)["roce_frames"], rel=0.35)
