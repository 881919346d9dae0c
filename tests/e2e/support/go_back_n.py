"""A model of an RC requester and responder on a faulty path. It knows what it did, which makes it an oracle."""
import heapq
import itertools
from collections import Counter
from typing import NamedTuple

from support import pcap, transport

PACKET_NS = 2_000
RNR_TIMER, RNR_WAIT_NS = 14, 1_280_000
IP_ID_AT, HEADERS = 18, 58  # of untagged RoCE over IPv4, with the ICRC


class Setting(NamedTuple):
    """Chances are for each packet. "Before" and "after" the point of capture, as the packet travels."""
    lost_before: float = 0.0
    lost_after: float = 0.0
    overtaken: float = 0.0  # a request is held up before the point
    not_ready: float = 0.0  # a SEND finds no receive
    page_faults: float = 0.0  # a WRITE or READ finds no page
    largest_before: int = 1 << 16  # the payload that gets through
    largest_after: int = 1 << 16
    dies_at: int | None = None  # the responder, at this PSN
    delay_ns: int = 20_000
    point: float = 0.0  # of capture: 0 at the requester, 1 at the responder
    timeout_ns: int = 67_000_000
    retries: int | None = None
    ip_ids: bool = False


class Model:
    """`work` lists ("send" | "write" | "read", bytes). `setting` has the members of Setting."""

    def __init__(self, conversation, work, first_psn, mtu, depth, random, **setting):
        self.conversation, self.mtu, self.depth, self.random = conversation, mtu, depth, random
        self.setting = Setting(**setting)
        self.messages, psn = [], first_psn
        for kind, size in work:
            self.messages.append((kind, size, psn, psn + max(1, -(-size // mtu))))
            psn = self.messages[-1][3]
        self.last_psn = psn
        self.unacknowledged = self.to_send = self.highest = self.expected = first_psn
        self.nak_sent = self.asked_again = self.is_paused = False
        self.timeouts_in_a_row, self.timer = 0, None
        self.now, self.events, self.order = pcap.START_NS, [], itertools.count()
        self.free_at, self.ip_id = {True: 0, False: 0}, {True: itertools.count(1000), False: itertools.count(5000)}
        self.records, self.counts = [], Counter()

    def message_at(self, psn):
        return next((index, *message) for index, message in enumerate(self.messages) if psn < message[3])

    def at(self, time_ns, action, *arguments):
        heapq.heappush(self.events, (time_ns, next(self.order), action, arguments))

    def happens(self, fault, chance):
        happened = self.random.random() < chance
        self.counts[fault] += happened
        return happened

    def transmit(self, frame, is_request, deliver, *arguments):
        setting = self.setting
        time_ns = self.free_at[is_request] = max(self.now, self.free_at[is_request]) + PACKET_NS
        if setting.ip_ids:
            frame = frame[:IP_ID_AT] + next(self.ip_id[is_request]).to_bytes(2, "big") + frame[IP_ID_AT + 2:]
        if is_request and setting.overtaken and self.happens("held_up", setting.overtaken):
            time_ns += self.random.randint(PACKET_NS + 1, 10 * PACKET_NS)
        payload = len(frame) - HEADERS
        if self.happens("lost", setting.lost_before) or payload > setting.largest_before + 20:
            return
        share = setting.point if is_request else 1 - setting.point
        self.records.append(pcap.Record(time_ns + int(share * setting.delay_ns), frame, len(frame)))
        if not self.happens("lost", setting.lost_after) and payload <= setting.largest_after + 20:
            self.at(time_ns + setting.delay_ns, deliver, *arguments)

    def pump(self):
        while self.to_send < self.last_psn and not self.is_paused:
            psn = self.to_send
            index, kind, size, first, end = self.message_at(psn)
            if index - self.message_at(self.unacknowledged)[0] >= self.depth:
                break
            if kind == "read":
                frame, = self.conversation.read(psn, size - (psn - first) * self.mtu)
            else:
                frame = getattr(self.conversation, kind)(first, size, mtu=self.mtu)[psn - first]
            self.to_send = end if kind == "read" else psn + 1
            self.counts["retransmitted_packets"] += psn < self.highest
            self.highest = max(self.highest, self.to_send)
            self.transmit(frame, True, self.receive_request, psn)
        self.timer = max(self.now, self.free_at[True]) + self.setting.timeout_ns
        self.at(self.timer, self.time_out)

    def time_out(self):
        if self.now != self.timer or self.is_paused or self.unacknowledged == self.last_psn:
            return
        self.timeouts_in_a_row += 1
        if self.setting.retries is None or self.timeouts_in_a_row <= self.setting.retries:
            self.go_back()

    def go_back(self):
        self.counts["retry_rounds"] += 1
        self.to_send, self.is_paused = self.unacknowledged, False
        self.pump()

    def refuses(self, kind):
        fault, chance = ("rnr", self.setting.not_ready) if kind == "send" else ("page_fault", self.setting.page_faults)
        return chance and self.happens(fault, chance)

    def receive_request(self, psn):
        _, kind, size, first, end = self.message_at(psn)
        if self.expected == self.setting.dies_at:
            return
        if psn > self.expected:
            if not self.nak_sent:
                self.counts["sequence_naks"] += 1
                self.transmit(*self.conversation.ack(self.expected, transport.NAK_SEQUENCE), False, self.receive_nak,
                              self.expected)
            self.nak_sent = True
            return
        if psn == self.expected == first and self.refuses(kind):
            self.nak_sent = True
            self.transmit(*self.conversation.ack(psn, transport.RNR_NAK | RNR_TIMER), False, self.receive_rnr_nak, psn)
            return
        if psn == self.expected:
            self.expected, self.nak_sent = end if kind == "read" else psn + 1, False
        if kind == "read":
            frames = self.conversation.read_response(psn, size - (psn - first) * self.mtu, mtu=self.mtu)
            for offset, frame in enumerate(frames):
                self.transmit(frame, False, self.receive_reply, psn + offset)
        elif psn == end - 1:
            self.transmit(*self.conversation.ack(psn), False, self.receive_reply, psn)

    def advance(self, until):
        """False where a READ's data is still missing, which no acknowledgement makes up for."""
        while self.unacknowledged < until:
            if self.message_at(self.unacknowledged)[1] == "read":
                return False
            self.unacknowledged, self.timeouts_in_a_row = self.unacknowledged + 1, 0
        return True

    def receive_reply(self, psn):
        if psn < self.unacknowledged:
            return
        if self.advance(psn):
            self.unacknowledged, self.asked_again, self.timeouts_in_a_row = psn + 1, False, 0
            self.to_send = max(self.to_send, self.unacknowledged)
            self.pump()
        elif not self.asked_again:
            self.asked_again = True
            self.go_back()

    def receive_nak(self, psn):
        if psn >= self.unacknowledged and not self.is_paused:
            self.advance(psn)
            self.go_back()

    def receive_rnr_nak(self, psn):
        if psn >= self.unacknowledged and not self.is_paused:
            self.advance(psn)
            self.is_paused = True
            self.at(self.now + RNR_WAIT_NS, self.go_back)

    def run(self):
        """The records, in the order of their times."""
        self.pump()
        while self.events:
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)
        return sorted(self.records, key=lambda record: record.time_ns)
