"""The packet builders, held against tshark and against recorded packets."""
from support import link, mad, pcap, transport, tshark


def test_tshark_reads_built_roce(write_capture):
    write = transport.write(0x11, 7, 10)[0]
    frames = [link.roce_v2(write, vlan=5), link.roce_v2(write, "2001:db8::1", "2001:db8::2"), link.roce_v1(write)]
    wanted = {"infiniband.bth.destqp": 0x11, "infiniband.bth.psn": 7, "infiniband.bth.padcnt": 2,
              "infiniband.reth.dmalen": 10}
    assert tshark.numbers(write_capture(frames), *wanted) == [wanted] * 3


def test_tshark_reads_a_built_trap(write_capture):
    path = write_capture([mad.trap(129, mad.port_details(7, 3), issuer_lid=7)], pcap.ERF)
    wanted = {"infiniband.lrh.slid": 7, "infiniband.notice.trapnumberdeviceid": 129, "infiniband.trap.portno": 3}
    assert tshark.numbers(path, *wanted) == [wanted]


def test_the_icrc_is_the_one_that_linux_computes(captures):
    frames = [record.data for record in pcap.read(captures / "roce/read.pcap").records]
    roce = [frame for frame in frames if frame[36:38] == link.ROCE_PORT.to_bytes(2, "big")]
    assert roce
    for frame in roce:
        assert link.roce_v2_icrc(frame[14:34], frame[34:42], frame[42:-4]) == frame[-4:]
