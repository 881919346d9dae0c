"""One RC connection between two hosts, as frames: what the requester sends and what the responder answers."""
import struct

from support import link, mad, transport

CM_REQ, CM_REJ, CM_REP, CM_RTU, CM_DREQ, CM_DREP = 0x10, 0x12, 0x13, 0x14, 0x15, 0x16


class Conversation:
    def __init__(self, requester_qpn=17, responder_qpn=34, hosts=(link.HOST_A, link.HOST_B), **framing):
        self.requester_qpn, self.responder_qpn, self.hosts, self.framing = requester_qpn, responder_qpn, hosts, framing

    def forth(self, *packets, **framing):
        return [link.roce_v2(packet, *self.hosts, **self.framing, **framing) for packet in packets]

    def back(self, *packets, **framing):
        return [link.roce_v2(packet, *self.hosts[::-1], **self.framing, **framing) for packet in packets]

    def request(self, opcode, psn, headers=b"", payload=b"", **bth_fields):
        return self.forth(transport.packet(opcode, self.responder_qpn, psn, headers, payload, **bth_fields))

    def reply(self, opcode, psn, headers=b"", payload=b""):
        return self.back(transport.packet(opcode, self.requester_qpn, psn, headers, payload))

    def send(self, psn, size=64, **options):
        return self.forth(*transport.send(self.responder_qpn, psn, size, **options))

    def write(self, psn, size, **options):
        return self.forth(*transport.write(self.responder_qpn, psn, size, **options))

    def read(self, psn, size):
        return self.request(transport.READ_REQUEST, psn, transport.reth(size))

    def read_response(self, psn, size, **options):
        return self.back(*transport.read_response(self.requester_qpn, psn, size, **options))

    def atomic(self, psn, **fields):
        return self.request(transport.FETCH_ADD, psn, transport.atomic_eth(**fields))

    def atomic_ack(self, psn):
        return self.reply(transport.ATOMIC_ACK, psn, transport.aeth() + transport.atomic_ack_eth())

    def ack(self, psn, syndrome=transport.ACK_NO_CREDITS):
        return self.back(transport.ack(self.requester_qpn, psn, syndrome))

    def exchanges(self, psn, count):
        """That many SENDs, each acknowledged."""
        return [frame for n in range(psn, psn + count) for frame in self.send(n) + self.ack(n)]

    def _cm(self, attribute, body):
        return mad.packet(mad.mad(mad.CM, mad.SEND, attribute, body, transaction_id=self.requester_qpn), psn=attribute)

    def _ids(self, from_requester):
        ids = self.requester_qpn << 8 | self.responder_qpn, self.responder_qpn << 8
        return struct.pack(">II", *(ids if from_requester else ids[::-1]))

    def cm_request(self, port=7174, retry_count=7):
        """For a path MTU of 1024."""
        body = self._ids(True)[:4] + struct.pack(
            ">4xQ16xI11xB2xB", 0x0106 << 16 | port, self.requester_qpn << 8 | 4, retry_count, 0x30)
        return self.forth(self._cm(CM_REQ, body))

    def handshake(self, first_psn, responder_resources=4, retry_count=7):
        reply = self._ids(False) + struct.pack(">4xI4xIB", self.responder_qpn << 8, first_psn << 8, responder_resources)
        return (self.cm_request(retry_count=retry_count) + self.back(self._cm(CM_REP, reply))
                + self.forth(self._cm(CM_RTU, self._ids(True))))

    def reject(self, reason):
        return self.back(self._cm(CM_REJ, self._ids(False) + struct.pack(">xxH", reason)))

    def disconnect(self):
        return self.forth(self._cm(CM_DREQ, self._ids(True))) + self.back(self._cm(CM_DREP, self._ids(False)))

    def requester_row(self, stats):
        row, = (row for row in stats["qps"] if (row["address"], row["peer_qpn"]) == (self.hosts[0], self.responder_qpn))
        return row

    def responder_row(self, stats):
        row, = (row for row in stats["qps"] if (row["address"], row["peer_qpn"]) == (self.hosts[1], self.requester_qpn))
        return row
