"""A model of an RC requester and responder on a lossy link. It knows what it sent, which makes it an oracle."""
import heapq
import itertools
from collections import Counter

from support import pcap, transport

DELAY_NS, PACKET_NS, TIMEOUT_NS = 20_000, 2_000, 67_000_000


class Model:
    """`work` lists ("send" | "write" | "read", bytes). Packets are lost before or after the point of capture."""

    def __init__(self, conversation, work, first_psn, mtu, depth, random, lost_before=0.0, lost_after=0.0):
        self.conversation, self.mtu, self.depth, self.random = conversation, mtu, depth, random
        self.lost_before, self.lost_after = lost_before, lost_after
        self.messages, psn = [], first_psn
        for kind, size in work:
            self.messages.append((kind, size, psn, psn + max(1, -(-size // mtu))))
            psn = self.messages[-1][3]
        self.last_psn = psn
        self.unacknowledged = self.to_send = self.highest = self.expected = first_psn
        self.nak_sent = self.asked_again = False
        self.now, self.events, self.order = pcap.START_NS, [], itertools.count()
        self.free_at = {True: 0, False: 0}
        self.records, self.counts = [], Counter()

    def message_at(self, psn):
        return next((index, *message) for index, message in enumerate(self.messages) if psn < message[3])

    def transmit(self, frame, is_request, deliver, *arguments):
        time_ns = self.free_at[is_request] = max(self.now, self.free_at[is_request]) + PACKET_NS
        if self.random.random() < self.lost_before:
            return
        self.records.append(pcap.Record(time_ns + (0 if is_request else DELAY_NS), frame, len(frame)))
        if self.random.random() >= self.lost_after:
            heapq.heappush(self.events, (time_ns + DELAY_NS, next(self.order), deliver, arguments))

    def pump(self):
        while self.to_send < self.last_psn:
            psn = self.to_send
            index, kind, size, first, end = self.message_at(psn)
            if index - self.message_at(self.unacknowledged)[0] >= self.depth:
                return
            if kind == "read":
                frame, = self.conversation.read(psn, size - (psn - first) * self.mtu)
            else:
                frame = getattr(self.conversation, kind)(first, size, mtu=self.mtu)[psn - first]
            self.to_send = end if kind == "read" else psn + 1
            self.counts["retransmitted_packets"] += psn < self.highest
            self.highest = max(self.highest, self.to_send)
            self.transmit(frame, True, self.receive_request, psn)

    def go_back(self):
        self.counts["retry_rounds"] += 1
        self.to_send = self.unacknowledged
        self.pump()

    def receive_request(self, psn):
        _, kind, size, first, end = self.message_at(psn)
        if psn > self.expected:
            if not self.nak_sent:
                self.counts["sequence_naks"] += 1
                self.transmit(*self.conversation.ack(self.expected, transport.NAK_SEQUENCE), False, self.receive_nak,
                              self.expected)
            self.nak_sent = True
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
            self.unacknowledged += 1
        return True

    def receive_reply(self, psn):
        if psn < self.unacknowledged:
            return
        if self.advance(psn):
            self.unacknowledged, self.asked_again = psn + 1, False
            self.to_send = max(self.to_send, self.unacknowledged)
            self.pump()
        elif not self.asked_again:
            self.asked_again = True
            self.go_back()

    def receive_nak(self, psn):
        if psn >= self.unacknowledged:
            self.advance(psn)
            self.go_back()

    def run(self):
        """The records, in the order of their times."""
        self.pump()
        while self.events or self.unacknowledged < self.last_psn:
            if self.events:
                self.now, _, deliver, arguments = heapq.heappop(self.events)
                deliver(*arguments)
            else:
                self.now += TIMEOUT_NS
                self.go_back()
        return sorted(self.records, key=lambda record: record.time_ns)
