"""The display filter that explain prints."""
import pytest

from support import job_logs as logs, link, pcap, transport

HOSTS = {1: "192.0.2.1", 2: "192.0.2.2", 3: "192.0.2.3"}
LINKS = {
    "RoCE v2": lambda packet, a, b: link.roce_v2(packet, HOSTS[a], HOSTS[b]),
    "RoCE v1": lambda packet, a, b: link.roce_v1(packet, logs.gid(HOSTS[a]), logs.gid(HOSTS[b])),
    "InfiniBand": lambda packet, a, b: link.erf(link.infiniband(packet, a, b)),
}


@pytest.mark.parametrize("name", LINKS)
def test_the_filter_selects_both_directions_of_the_qp(ibscope, wireshark, write_capture, tmp_path, name):
    def exchange(peer, qpn, peer_qpn, psn):
        return [LINKS[name](*transport.send(peer_qpn, psn, 64), 1, peer), LINKS[name](transport.ack(qpn, psn), peer, 1)]

    is_native = name == "InfiniBand"
    frames = exchange(2, 18, 35, 900) + exchange(2, 17, 34, 100) + exchange(3, 19, 34, 500) + exchange(2, 17, 34, 101)
    capture = write_capture(frames, pcap.ERF if is_native else pcap.ETHERNET)
    log = tmp_path / "job.log"
    log.write_text("\n".join(logs.ucx_error(1, 2 if is_native else HOSTS[2], 17, 34)))
    qp, = ibscope.json("explain", log, capture)["errors"][0]["qps"]
    assert wireshark.matching(capture, qp["wireshark_filter"]) == [3, 4, 7, 8]
    packets = ibscope.json_lines("dump", *qp["dump_options"].split(), capture)
    assert [packet["frame"] for packet in packets] == [3, 4, 7, 8]
