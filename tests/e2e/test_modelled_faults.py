"""Each fault of the model gets its own verdict or none, wherever the capture was taken and however it was cut."""
import random
from collections import Counter

import pytest

from support import pcap
from support.conversation import Conversation
from support.go_back_n import Model

SCENARIOS = 40
ANY_WORK = ["send"], ["write"], ["read"], ["send", "write"], ["send", "write", "read"]


def work_of(dice, kinds, sizes=([64], [1024], [4096], [8, 300, 1024, 3000, 9000]), counts=(3, 10, 40)):
    kinds, sizes = dice.choice(kinds), dice.choice(sizes)
    return [(dice.choice(kinds), dice.choice(sizes)) for _ in range(dice.choice(counts))]


def loss(dice):
    return work_of(dice, ANY_WORK, counts=[40]), {dice.choice(["lost_before", "lost_after"]): 0.03}


def short_timeout(dice):
    delay_ns = dice.choice([20_000, 200_000, 2_000_000, 50_000_000])
    return work_of(dice, ANY_WORK), {"delay_ns": delay_ns, "timeout_ns": int(delay_ns * dice.uniform(0.5, 1.8))}


def reordering(dice):
    return work_of(dice, ANY_WORK, counts=[40]), {"overtaken": 0.02}


def black_hole(dice):
    kinds = [dice.choice(ANY_WORK)]
    work = work_of(dice, kinds, [[64, 1024]]) + work_of(dice, kinds, [[9000]], [1]) + work_of(dice, kinds, [[64]], [3])
    return work, {dice.choice(["largest_before", "largest_after"]): 1024, "retries": 7}


def not_ready(dice):
    return work_of(dice, [["send"]], counts=[40]), {"not_ready": 0.1}


def page_faults(dice):
    return work_of(dice, [["write"], ["read"]], counts=[40]), {"page_faults": 0.1}


def dead_peer(dice):
    return work_of(dice, ANY_WORK, [[1024]], [40]), {"dies_at": 100 + dice.randrange(20, 40), "retries": 7}


VERDICTS = {loss: "packet_loss", short_timeout: "timeout_too_short", reordering: "reordering",
            black_hole: "mtu_black_hole", not_ready: "rnr_stall", page_faults: "page_fault_stall",
            dead_peer: "peer_stopped_answering"}


def captures_of(fault, seed):
    dice = random.Random(f"{fault.__name__} {seed}")
    work, setting = fault(dice)
    setting = {"delay_ns": dice.choice([3_000, 20_000, 200_000]), "point": dice.choice([0, 0.5, 1]),
               "ip_ids": dice.random() < 0.5, **setting}
    mtu = 4096 if fault is black_hole else 1024
    records = Model(Conversation(), work, 100, mtu, dice.choice([1, 4, 16]), dice, **setting).run()
    return {"whole": records, "ended early": records[:dice.randrange(len(records)) + 1],
            "with drops": [record for record in records if dice.random() > 0.03]}


@pytest.mark.parametrize("fault", VERDICTS, ids=VERDICTS.values())
def test_no_fault_is_taken_for_another(ibscope, tmp_path, fault):
    """A few messages with unlucky drops can look just like loss, so a few captures may be misjudged."""
    right, wrong = 0, {}
    for seed in range(SCENARIOS):
        for name, records in captures_of(fault, seed).items():
            path = pcap.write(tmp_path / "capture.pcap", [record.cut(128) for record in records], nanoseconds=True)
            kinds = {found["kind"] for found in ibscope.json("stats", path)["findings"] if found["severity"] != "info"}
            right += name == "whole" and VERDICTS[fault] in kinds
            if others := kinds - {VERDICTS[fault], "unexplained_resends"}:
                wrong[seed, name] = others
    misjudged = Counter(name for _, name in wrong)
    assert misjudged["whole"] <= 1 and max(misjudged.values(), default=0) <= SCENARIOS // 8, wrong
    assert right >= SCENARIOS // 3
