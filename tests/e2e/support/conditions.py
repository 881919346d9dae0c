"""Turns a recording, of InfiniBand or RoCE, into what other capture set-ups would have made of the same traffic."""
import random
from typing import NamedTuple

from support import pcap
from support.pcap import MICROSECOND, MILLISECOND, SECOND

ERF_HEADER, LRH, GRH, BTH_AND_DETH = 16, 8, 40, 20
VLAN, IPV4, ROCE_PORT = b"\x81\x00", b"\x08\x00", (4791).to_bytes(2, "big")


class Frame(NamedTuple):
    record: pcap.Record
    outbound: bool  # sent by the first sender of a RoCE recording, or by LID 1, where InfiniBand is recorded
    queue: bytes  # the destination QP, by which an adapter spreads what it receives
    ip_id_at: int | None

    @property
    def time_ns(self):
        return self.record.time_ns

    def at(self, time_ns):
        return self._replace(record=self.record._replace(time_ns=time_ns))


class Variant(NamedTuple):
    name: str
    frames: list
    is_whole: bool  # it lacks no packet and no byte

    def write(self, path, link_type):
        return pcap.write(path, [frame.record for frame in self.frames], link_type, nanoseconds=True)


def _infiniband(record):
    lrh = record.data[ERF_HEADER:]
    bth = lrh[LRH if lrh[1] & 3 == 2 else LRH + GRH:]
    source = int.from_bytes(lrh[6:8], "big")
    outbound = not bth[BTH_AND_DETH + 4] & 0x80 if source == 0xFFFF else source == 1  # a directed route's D bit
    return Frame(record, outbound, bth[5:8], None)


def _roce(records, link_type):
    first_sender = None
    for record in records:
        data = record.data
        ethertype, ip = (data[:2], 20) if link_type == pcap.LINUX_SLL2 else (data[12:14], 14)
        while ethertype == VLAN:
            ethertype, ip = data[ip + 2:ip + 4], ip + 4
        sender, udp = (data[ip + 12:ip + 16], ip + 20) if ethertype == IPV4 else (data[ip + 8:ip + 24], ip + 40)
        if data[udp + 2:udp + 4] == ROCE_PORT:
            first_sender = first_sender or sender
            yield Frame(record, sender == first_sender, data[udp + 13:udp + 16], ip + 4 if ethertype == IPV4 else None)


def frames_of(records, link_type):
    """The RDMA frames among them."""
    return list(map(_infiniband, records) if link_type == pcap.ERF else _roce(records, link_type))


def _merged(frames):
    return sorted(frames, key=lambda frame: frame.time_ns)


def one_direction(frames, outbound):
    return [frame for frame in frames if frame.outbound == outbound]


def dropped(frames, share, dice):
    return [frame for frame in frames if dice.random() >= share]


def stalled(frames, first, count):
    return frames[:first] + frames[first + count:]


def snapped(frames, length):
    return [frame._replace(record=frame.record.cut(length)) for frame in frames]


def skewed(frames, inbound_ns):
    """Each direction is stamped by a clock of its own."""
    return _merged(frame if frame.outbound else frame.at(frame.time_ns + inbound_ns) for frame in frames)


def batched(frames, interval_ns, outbound_first=False):
    """Queues are emptied one after the other at each interval, and frames are stamped as they come out."""
    def turn(frame):
        return frame.time_ns // interval_ns, frame.outbound != outbound_first, frame.queue
    return [frame.at(slot.time_ns) for frame, slot in zip(sorted(frames, key=turn), _merged(frames))]


def doubled(frames, delay_ns, directions=(True, False)):
    return _merged(frames + [frame.at(frame.time_ns + delay_ns) for frame in frames if frame.outbound in directions])


def faster(frames, factor):
    start_ns = frames[0].time_ns
    return [frame.at(start_ns + (frame.time_ns - start_ns) // factor) for frame in frames]


def without_ip_ids(frames):
    def blank(frame):
        data, at = frame.record.data, frame.ip_id_at
        return frame._replace(record=frame.record._replace(data=data[:at] + bytes(2) + data[at + 2:]))
    return [blank(frame) if frame.ip_id_at else frame for frame in frames]


def coarse_clock(frames, tick_ns):
    return [frame.at(frame.time_ns - frame.time_ns % tick_ns) for frame in frames]


def stepped_clock(frames, first, step_ns):
    return frames[:first] + [frame.at(frame.time_ns + step_ns) for frame in frames[first:]]


def _partial(frames, dice):
    def place():
        return dice.randrange(1, len(frames))

    for first, end in ((place(), place()) for _ in range(3)):
        yield f"starts at {first}", frames[first:]
        yield f"ends at {end}", frames[:end]
    for outbound in (True, False):
        yield f"only {'outbound' if outbound else 'inbound'}", one_direction(frames, outbound)
    for one_in in (2, 3, dice.randrange(4, 100)):
        yield f"one in {one_in}", frames[dice.randrange(one_in)::one_in]
    for share in (0.01, 0.1, 0.5):
        yield f"drops {share:.0%}", dropped(frames, share, dice)
    for first, count in ((place(), count) for count in (1, 3, 20, 100)):
        yield f"misses {count} from {first}", stalled(frames, first, count)
    for length in (dice.randrange(54, 80), dice.randrange(80, 257)):
        yield f"snapped at {length}", snapped(frames, length)


def _whole(frames, dice):
    fast = faster(frames, 100)
    yield "100 times as fast", fast
    yield "fast and without IP IDs", without_ip_ids(fast)
    for tick_ns in (MILLISECOND, SECOND):
        yield f"clock ticks of {tick_ns} ns", coarse_clock(frames, tick_ns)
    for first, step_ns in ((dice.randrange(1, len(frames)), sign * 100 * SECOND) for sign in (1, -1)):
        yield f"clock steps {step_ns} ns at {first}", stepped_clock(frames, first, step_ns)
    for speed, base in (("", frames), (", fast", fast)):
        for ns in (dice.choice((1, 10, 100)) * MICROSECOND, MILLISECOND):
            yield f"skewed by {ns} ns{speed}", skewed(base, ns)
            yield f"skewed by {-ns} ns{speed}", skewed(base, -ns)
            yield f"batched for {ns} ns{speed}", batched(base, ns)
            yield f"doubled after {ns} ns{speed}", doubled(base, ns)
            yield f"outbound doubled after {ns} ns{speed}", doubled(base, ns, (True,))


def variants(frames, seed):
    """About 50 set-ups, of every kind. The seed chooses places and amounts."""
    dice = random.Random(seed)
    yield from (Variant(name, result, False) for name, result in _partial(frames, dice))
    yield from (Variant(name, result, True) for name, result in _whole(frames, dice))
