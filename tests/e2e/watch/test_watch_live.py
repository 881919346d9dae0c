"""`watch` on a network interface. Skipped without the privilege to make a veth pair."""
import pytest

from support import network

pytestmark = pytest.mark.threads


def test_a_port_gives_the_alerts_of_the_file(ibscope, captures):
    def brief(alerts):
        return [(alert["id"], alert["message"], alert["frame"]) for alert in alerts]

    sample = captures / "roce/access-error.pcap"
    with network.namespace(ibscope) as net:
        process = net.listen("watch", "--json", "-i", network.TAP)
        net.replay(sample)
        live = net.stop(process).json_lines()
    assert live and brief(live) == brief(ibscope.json_lines("watch", sample))
