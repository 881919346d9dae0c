"""Without a selection, `stats` takes short ways for ordinary packets. They must change no result."""
import os
import random

import pytest

from support import pcap
from support.conversation import Conversation
from support.go_back_n import Model

# The short ways open once this many packets have shown no copies.
WARM_UP = Conversation(1000, 1001).exchanges(0, 2100)
BTH = 42


def damaged(record, chance):
    """One bit of the BTH or what follows it, outside the destination QP."""
    offset = BTH + chance.choice([0, 0, 0, 1, 4, 11, 11, 12, 26, 27])
    data = bytearray(record.data)
    data[min(offset, len(data) - 1)] ^= 1 << chance.randrange(8)
    return record._replace(data=bytes(data))


def traffic(seed, interleaved):
    """Connections take turns packet by packet, or one runs after another, so that its packets come in bursts."""
    chance = random.Random(seed)
    records = []
    for n in range(40):
        hosts = ("2001:db8::1", "2001:db8::2") if n % 5 == 0 else ("192.0.2.1", "192.0.2.2")
        work = [(chance.choice(["send", "write", "read"]), chance.choice([0, 8, 256, 300, 512, 1300]))
                for _ in range(60)]
        losses = chance.choice([{}, {"lost_before": 0.01}, {"lost_after": 0.01}])
        model = Model(Conversation(n + 2, n + 100, hosts), work, chance.choice([2**24 - 40 - 1000 * n, 5000 * n]), 256,
                      chance.choice([1, 1, 4]), chance, **losses)
        one_way = n % 7 == 0
        for record in (record for record in model.run() if not one_way or record.data[11] == 1):
            fate = chance.random() if n % 2 else 1
            records += [] if fate < 0.02 else [damaged(record, chance)] if fate < 0.06 else (
                [record] * (1 + (fate < 0.07)))
    return sorted(records, key=lambda record: record.time_ns) if interleaved else records


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(6))
def test_skimming_equals_packet_by_packet_on_one_core(ibscope, write_capture, seed):
    capture = write_capture([pcap.at(0, frame) for frame in WARM_UP] + traffic(seed, interleaved=seed < 2),
                            snap_length=[128, 65535][seed % 2])
    skimmed = ibscope.json("stats", capture)
    assert {"packet_loss", "capture_loss", "protocol_violation"} <= {finding["kind"] for finding in skimmed["findings"]}

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert ibscope.json("stats", "--where", "true", capture) == skimmed
    finally:
        os.sched_setaffinity(0, cores)
