"""NVIDIA's DC transport: its headers against tshark, and what is and is not concluded from it."""
import random

import pytest

from support import link, pcap, transport, tshark
from support.conversation import Conversation
from support.transport import ACK, DC_CONTROL, aeth, dc, reth

DCI, DCT = 51, 50
ends = Conversation(DCI, DCT)
IN_TSHARK = {"rdeth.ee_context": "rdeth.eecnxt", "deth.source_qp": "deth.srcqp", "reth.dma_length": "reth.dmalen",
             "reth.r_key": "reth.r_key", "aeth.syndrome": "aeth.syndrome", "aeth.msn": "aeth.msn",
             "atomic_eth.compare_data": "atomiceth.cmpdt", "atomic_ack_eth.original_remote_data":
             "atomicacketh.origremdt"}


@pytest.fixture
def stats(ibscope, write_capture):
    return lambda frames: ibscope.json("stats", write_capture(frames))


def kinds(result):
    return {finding["kind"] for finding in result["findings"] if finding["severity"] != "info"}


def test_headers_lie_where_tshark_reads_them(ibscope, write_capture):
    chance = random.Random(1)
    packets = [transport.packet(transport.DC | operation, DCT, 1, chance.randbytes(64), solicited=solicited)
               for operation in range(DC_CONTROL + 1) for solicited in (False, True)]
    capture = write_capture([link.erf(link.infiniband(packet)) for packet in packets], pcap.ERF)
    theirs = tshark.numbers(capture, "data.len", *(f"infiniband.{name}" for name in IN_TSHARK.values()))
    compared = set()
    for ours, row in zip(ibscope.json_lines("dump", capture), theirs, strict=True):
        assert ours["bth"]["opcode_name"].startswith("DC ")
        assert row["data.len"] in (None, ours["payload_length"])
        for name, their_name in IN_TSHARK.items():
            header, field = name.split(".")
            value = ours.get("atomic_eth" if field == "r_key" and "atomic_eth" in ours else header, {}).get(field)
            assert (int(value, 0) if isinstance(value, str) else value) == row[f"infiniband.{their_name}"], name
            compared |= {name} if value is not None else set()
    assert compared == set(IN_TSHARK)


def test_messages_are_counted_for_each_initiator(stats):
    frames = (ends.forth(dc(DC_CONTROL, DCT, 0, bytes(16)),
                         dc(transport.WRITE_FIRST, DCT, 1, reth(1030), 1024),
                         dc(transport.SEND_ONLY, DCT, 900, payload=5, source_qp=52),
                         dc(transport.WRITE_LAST, DCT, 2, payload=6),
                         dc(transport.READ_REQUEST, DCT, 3, reth(100)))
              + ends.back(dc(ACK, DCI, 2, aeth()), dc(transport.READ_RESPONSE_ONLY, DCI, 3, aeth(), 100))
              + ends.forth(dc(DC_CONTROL, DCT, 4, solicited=True)))
    result = stats(frames)
    assert {row["transport"] for row in result["qps"]} == {"dc"} and not result["findings"]
    assert {(row["qpn"], row["peer_qpn"]): (row["packets"], row["payload_bytes"], row["messages"])
            for row in result["qps"]} == {
        (DCI, DCT): (3, 1030, {"write": {"count": 1, "bytes": 1030}, "read": {"count": 1, "bytes": 100}}),
        (52, DCT): (1, 5, {"send": {"count": 1, "bytes": 5}}),
        (None, DCT): (2, 0, {}),
        (None, DCI): (2, 100, {})}


@pytest.mark.parametrize("syndrome", [transport.NAK_SEQUENCE, transport.RNR_NAK | 1])
def test_what_is_a_fault_on_rc_is_only_counted(stats, syndrome):
    def exchange(send, answer):
        return [*send(1), *answer(1), *send(2), *send(4), *answer(3, syndrome), *send(3), *send(4), *answer(4)]

    assert kinds(stats(exchange(ends.send, ends.ack)))
    result = stats(exchange(lambda psn: ends.forth(dc(transport.SEND_ONLY, DCT, psn, payload=64)),
                            lambda psn, *code: ends.back(dc(ACK, DCI, psn, aeth(*code)))))
    assert not result["findings"]
    assert sum(sum(row["naks_sent"].values()) for row in result["qps"]) == 1


@pytest.mark.parametrize("rdeth", [b"", transport.word(3)])
def test_a_fatal_nak_is_found_with_or_without_an_rdeth(ibscope, write_capture, rdeth):
    capture = write_capture(ends.back(dc(ACK, DCI, 1, rdeth + aeth(transport.NAK_REMOTE_ACCESS, 9))))
    packet, = ibscope.json_lines("dump", capture)
    assert (packet["aeth"]["msn"], packet["payload_length"]) == (9, 0)
    assert kinds(ibscope.json("stats", capture)) == {"remote_access_error"}
