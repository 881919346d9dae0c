"""Reads and writes classic pcap."""
import struct
from pathlib import Path
from typing import NamedTuple

ETHERNET, RAW_IP, LINUX_SLL, ERF, INFINIBAND, LINUX_SLL2 = 1, 101, 113, 197, 247, 276
MICROSECOND, MILLISECOND, SECOND = 10**3, 10**6, 10**9
START_NS = 1_700_000_000 * SECOND
TICK_NS = {0xA1B2C3D4: MICROSECOND, 0xA1B23C4D: 1}


class Record(NamedTuple):
    time_ns: int
    data: bytes
    length: int  # on the wire

    def cut(self, snap_length):
        return self._replace(data=self.data[:snap_length])


class Capture(NamedTuple):
    """In the order of write()'s arguments: write(path, *read(other))."""
    records: list
    link_type: int


def at(seconds, data):
    """A record of a whole packet, this long after START_NS."""
    return Record(START_NS + round(seconds * SECOND), data, len(data))


def records(packets, gap_ns=10 * MICROSECOND):
    """Packets may be Records or bytes; bytes come `gap_ns` after the packet before."""
    time_ns = START_NS - gap_ns
    for packet in packets:
        record = packet if isinstance(packet, Record) else Record(time_ns + gap_ns, bytes(packet), len(packet))
        time_ns = record.time_ns
        yield record


def file_header(link_type=ETHERNET, order="<", nanoseconds=False, snap_length=262144):
    return struct.pack(order + "IHHiIII", 0xA1B23C4D if nanoseconds else 0xA1B2C3D4, 2, 4, 0, 0, snap_length, link_type)


def encode_record(record, order="<", nanoseconds=False):
    seconds, rest = divmod(record.time_ns, SECOND)
    fraction = rest if nanoseconds else rest // MICROSECOND
    return struct.pack(order + "IIII", seconds, fraction, len(record.data), record.length) + record.data


def encode(packets, link_type=ETHERNET, order="<", nanoseconds=False, snap_length=262144, gap_ns=10 * MICROSECOND):
    body = (encode_record(record.cut(snap_length), order, nanoseconds) for record in records(packets, gap_ns))
    return file_header(link_type, order, nanoseconds, snap_length) + b"".join(body)


def decode(data):
    order = "<" if int.from_bytes(data[:4], "little") in TICK_NS else ">"
    magic, link_type = struct.unpack_from(order + "I16xI", data)
    found, offset = [], 24
    while offset < len(data):
        seconds, fraction, captured, length = struct.unpack_from(order + "IIII", data, offset)
        offset += 16 + captured
        assert offset <= len(data), "the last record is cut short"
        found.append(Record(seconds * SECOND + fraction * TICK_NS[magic], data[offset - captured:offset], length))
    return Capture(found, link_type)


def write(path, packets, link_type=ETHERNET, **options):
    Path(path).write_bytes(encode(packets, link_type, **options))
    return path


def read(path):
    return decode(Path(path).read_bytes())
