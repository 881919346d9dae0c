"""Statistics depend neither on how a capture is split nor on where its PSNs start. The choices are seeded."""
import random

import pytest

from support import paths, pcap

pytestmark = pytest.mark.threads

CM_STARTING_PSN = {0x10: 44, 0x13: 20}  # of a REQ and a REP, after the MAD header


def name_of(path):
    return path.stem


def without_frames(value):
    """Frames are numbered within their file."""
    if isinstance(value, list):
        return [without_frames(member) for member in value]
    if isinstance(value, dict):
        return {key: without_frames(member) for key, member in value.items()
                if key.rpartition("_")[2] not in ("frame", "file", "files", "message")}
    return value


@pytest.mark.parametrize("sample", paths.samples(), ids=name_of)
def test_where_files_end_changes_nothing(ibscope, write_capture, sample):
    records, link_type = pcap.read(sample)
    cuts = [0, *sorted(random.Random(sample.name).sample(range(1, len(records)), 12)), len(records)]
    parts = [write_capture(records[start:end], link_type) for start, end in zip(cuts, cuts[1:])]
    whole = write_capture(records, link_type)
    assert without_frames(ibscope.json("stats", *parts)) == without_frames(ibscope.json("stats", whole))


@pytest.mark.parametrize("sample", paths.samples(), ids=name_of)
def test_where_a_pipe_s_writes_end_changes_nothing(ibscope, sample):
    data, sizes = memoryview(sample.read_bytes()), random.Random(sample.name)
    with ibscope.start("stats", "--json", "-", bufsize=0) as process:
        while data:
            data = data[process.stdin.write(data[:sizes.randint(1, 700)]):]
        assert without_frames(ibscope.finish(process).json()) == without_frames(ibscope.json("stats", sample))


def psn_offsets(frame, link_type):
    """Where a RoCE v2 frame holds PSNs."""
    kind, ip = (frame[12:14], 14) if link_type == pcap.ETHERNET else (frame[:2], 20)
    if kind == b"\x81\x00":
        kind, ip = frame[ip + 2:ip + 4], ip + 4
    protocol, udp = {b"\x08\x00": (ip + 9, ip + 20), b"\x86\xdd": (ip + 6, ip + 40)}.get(kind, (None, None))
    if not udp or frame[protocol] != 17 or frame[udp + 2:udp + 4] != (4791).to_bytes(2, "big"):
        return []
    bth, mad = udp + 8, udp + 28
    offsets = [bth + 9]
    if frame[bth + 5:bth + 8] == b"\0\0\1" and frame[mad + 17] in CM_STARTING_PSN:
        offsets.append(mad + 24 + CM_STARTING_PSN[frame[mad + 17]])
    return [offset for offset in offsets if offset + 3 <= len(frame)]


def shifted(record, link_type, shift):
    frame = bytearray(record.data)
    for at in psn_offsets(record.data, link_type):
        frame[at:at + 3] = ((int.from_bytes(frame[at:at + 3], "big") + shift) % 2**24).to_bytes(3, "big")
    return record._replace(data=bytes(frame))


@pytest.mark.parametrize("sample", paths.samples("roce"), ids=name_of)
def test_an_offset_added_to_all_psns_changes_nothing(ibscope, write_capture, sample):
    records, link_type = pcap.read(sample)
    psns = [int.from_bytes(record.data[at:at + 3], "big") for record in records
            for at in psn_offsets(record.data, link_type)[:1]]
    assert len(psns) == paths.expected(sample)["roce_frames"]
    wanted = without_frames(ibscope.json("stats", sample))
    # Each offset puts a packet's PSN where it wraps, or where its sign would change.
    for psn, edge in zip(random.Random(sample.name).sample(psns, 6), [2**24, 2**24, 2**23] * 2):
        path = write_capture([shifted(record, link_type, edge - psn) for record in records], link_type)
        assert without_frames(ibscope.json("stats", path)) == wanted, f"PSN {psn} moved to {edge}"
