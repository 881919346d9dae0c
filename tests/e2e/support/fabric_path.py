"""RC traffic through a line of capture points, with each packet's fate written down as it is decided."""
import heapq
import itertools
import random
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from support import link, pcap, transport

US = pcap.MICROSECOND
TIMEOUT_NS = 3000 * US
WINDOW = 12
HOSTS = link.HOST_A, link.HOST_B
GIDS = link.GID_A, link.GID_B
FRAMINGS = "roce", "routed", "infiniband", "routed infiniband"  # only "routed" tells a resend from its original


@dataclass
class Point:
    offset_ns: int = 0
    drift_ppm: float = 0
    miss: float = 0
    blind_ns: range = range(0)  # when it misses all
    snap_length: int = 128
    nanoseconds: bool = True
    from_ns: int = -10**18
    until_ns: int = 10**18
    doubles: bool = False
    tunnelled: bool = False
    shows: object = lambda qp, backwards: True

    def clock(self, time_ns):
        return pcap.START_NS + self.offset_ns + round(time_ns * (1 + self.drift_ppm / 1e6))


@dataclass
class Hop:
    delay_ns: int = 20 * US
    jitter_ns: int = 0
    loss: float = 0
    lossy_qps: object = None
    lossy_ns: range = range(10**18)


@dataclass
class Qp:
    number: int
    first_psn: int
    sent: int = 0
    acknowledged: int = 0
    expected: int = 0
    has_complained: bool = False
    timer: int = 0


@dataclass
class Truth:
    entered: int = 0
    lost_frames: list = field(default_factory=list)  # None where the hop's start has no record of it
    delays: list = field(default_factory=list)


class FabricPath:
    """Host A sends to host B by go-back-N. `hops` maps (from, to), as indexes of `points`, to a Hop."""

    def __init__(self, seed, points, hops, framing="roce", qps=2, packets=150, sender_loss=0, receiver_loss=0,
                 turnaround_ns=5 * US, gap_ns=10 * US):
        self.random, self.points, self.hops, self.framing = random.Random(seed), points, hops, framing
        self.packets, self.turnaround_ns, self.gap_ns = packets, turnaround_ns, gap_ns
        self.sender_loss, self.receiver_loss = sender_loss, receiver_loss
        self.records = [[] for _ in points]
        self.truth = defaultdict(Truth)
        self.missed, self.free_at = Counter(), Counter()
        self.dropped_by_receiver = self.now = 0
        self.events, self.order = [], itertools.count()
        for number in range(qps):
            self.later(self.random.randrange(gap_ns), self.send, Qp(number, self.random.randrange(2**24)))
        self.mark_the_edges(-1000 * US)
        while self.events:
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)
        self.mark_the_edges(self.now + 1000 * US)

    def later(self, delay_ns, action, *arguments):
        heapq.heappush(self.events, (self.now + delay_ns, next(self.order), action, arguments))

    def mark_the_edges(self, time_ns):
        """Other traffic, which shows that the points were recording."""
        for point, records in zip(self.points, self.records):
            if point.from_ns <= time_ns <= point.until_ns:
                records.append(pcap.Record(point.clock(time_ns), bytes(60), 60))

    def send(self, qp):
        if qp.acknowledged == self.packets:
            return
        if self.now - qp.timer > TIMEOUT_NS + 3 * self.gap_ns and qp.sent > qp.acknowledged:
            qp.sent = qp.acknowledged
        if qp.sent < min(self.packets, qp.acknowledged + WINDOW):
            qp.timer = self.now
            packet = transport.packet(transport.SEND_ONLY, 0x100 + qp.number, qp.first_psn + qp.sent, payload=64)
            if self.random.random() >= self.sender_loss:
                self.reach(0, 1, qp, packet, next(self.order), self.receive, qp.sent)
            qp.sent += 1
        self.later(self.gap_ns + self.random.randrange(self.gap_ns), self.send, qp)

    def receive(self, qp, number):
        if number == qp.expected and self.random.random() < self.receiver_loss:
            self.dropped_by_receiver += 1
        elif number <= qp.expected:
            qp.has_complained &= number < qp.expected
            qp.expected += number == qp.expected
            self.answer(qp, qp.expected - 1, transport.ACK_NO_CREDITS)
        elif not qp.has_complained:
            qp.has_complained = True
            self.answer(qp, qp.expected, transport.NAK_SEQUENCE)

    def answer(self, qp, number, syndrome):
        packet = transport.ack(0x200 + qp.number, qp.first_psn + number, syndrome)
        self.later(self.turnaround_ns, self.reach, len(self.points) - 1, -1, qp, packet, next(self.order), self.hear,
                   (number, syndrome))

    def hear(self, qp, answer):
        number, syndrome = answer
        is_nak = syndrome == transport.NAK_SEQUENCE
        qp.acknowledged = max(qp.acknowledged, number + (not is_nak))
        qp.sent = qp.acknowledged if is_nak else max(qp.sent, qp.acknowledged)

    def frame(self, place, step, qp, packet, serial):
        routers = place if step > 0 else len(self.points) - 1 - place
        if self.framing == "infiniband":
            return link.infiniband(packet, *(1, 2)[::step])
        if self.framing == "routed infiniband":
            frame = bytearray(link.infiniband(packet, *(10 + place, 100 + place)[::step], gids=GIDS[::step]))
            frame[15] = 128 - routers
            return bytes(frame)
        frame = bytearray(link.roce_v2(packet, *HOSTS[::step], source_port=0xC000 + qp.number))
        if self.framing == "routed":
            struct.pack_into(">H", frame, 18, serial % 2**16)
            frame[22] = 128 - routers
        if not self.points[place].tunnelled:
            return bytes(frame)
        gre = struct.pack(">HH", 0, 0x6558) + frame
        return link.ethernet(0x0800, link.ip_header("203.0.113.1", "203.0.113.2", 47, len(gre)) + gre)

    def record(self, place, step, qp, packet, serial):
        point, records = self.points[place], self.records[place]
        if not point.from_ns <= self.now <= point.until_ns or not point.shows(qp.number, step < 0):
            return None
        if self.random.random() < point.miss or self.now in point.blind_ns:
            self.missed[place] += 1
            return None
        frame = self.frame(place, step, qp, packet, serial)
        records += [pcap.Record(point.clock(self.now), frame, len(frame))] * (1 + point.doubles)
        return len(records) - point.doubles

    def reach(self, place, step, qp, packet, serial, deliver, news):
        number = self.record(place, step, qp, packet, serial)
        ends = place, place + step
        if ends not in self.hops:
            deliver(qp, news)
            return
        hop, truth = self.hops[ends], self.truth[ends]
        truth.entered += 1
        is_at_risk = self.now in hop.lossy_ns and (hop.lossy_qps is None or qp.number in hop.lossy_qps)
        if self.random.random() < hop.loss and is_at_risk:
            truth.lost_frames.append(number)
            return
        queued = round(self.random.expovariate(1) * hop.jitter_ns) * (self.random.random() < 0.3)
        self.free_at[ends] = max(self.free_at[ends] + 1, self.now + hop.delay_ns + queued)
        truth.delays.append(self.free_at[ends] - self.now)
        self.later(truth.delays[-1], self.reach, place + step, step, qp, packet, serial, deliver, news)

    def write(self, folder):
        """The operands of locate, for points named p0, p1 and so on."""
        link_type = pcap.INFINIBAND if "infiniband" in self.framing else pcap.ETHERNET
        for index, (point, records) in enumerate(zip(self.points, self.records)):
            pcap.write(folder / f"p{index}.pcap", records, link_type, nanoseconds=point.nanoseconds,
                       snap_length=point.snap_length)
        return [f"p{index}={folder}/p{index}.pcap" for index in range(len(self.points))]


def line(count, **options):
    """The hops between this many points, all alike."""
    return {ends: Hop(**options) for place in range(count - 1) for ends in ((place, place + 1), (place + 1, place))}
