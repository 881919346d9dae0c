"""Makes each fuzz target's first inputs, from the sample captures and, for what they lack, the packet builders.
Every input that once found a fault is among them.

usage: seeds.py TARGET FOLDER
"""
import gzip
import itertools
import lzma
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

from support import job_logs, link, logs, mad, nvidia, paths, pcap, switches, transport
from support.conversation import Conversation
from support.go_back_n import Model

LINK_TYPES = [pcap.ETHERNET, pcap.ERF, pcap.INFINIBAND, pcap.LINUX_SLL2]  # as in input.c
SNAP_LENGTH = 340  # keeps a MAD whole


def encode(packets, link_type, snap_length=SNAP_LENGTH, interface=lambda: 0):
    """The form that fuzz_next_frame() reads."""
    frames, before = [], None
    for record in pcap.records(packets):
        step = (record.time_ns - (before or record).time_ns).bit_length()
        data, before = record.data[:snap_length], record
        frames.append(struct.pack(">BBH", LINK_TYPES.index(link_type) | interface() << 4, step,
                                  record.length - len(data)) + data)
    return b"FRME".join(frames)


def rmpp_transfer():
    def segment(number, flags, length):
        header = mad.rmpp(flags=flags, segment=number, length=length)
        return mad.frame(mad.sa(mad.GET_TABLE | mad.RESPONSE, 0x35, bytes(range(200)), header, attribute_offset=8))

    request = mad.frame(mad.sa(mad.GET_TABLE, 0x35), slid=2, dlid=1)
    ack = mad.frame(mad.sa(mad.GET_TABLE, 0x35, rmpp_header=mad.rmpp(2, 1, 1, 3)), slid=2, dlid=1)
    return [request, segment(1, 3, 2 * 220 + 68), ack, segment(2, 1, 0), segment(2, 1, 0), segment(3, 5, 68)]


def built():
    write = transport.write(0x11, 7, 10)[0]
    yield rmpp_transfer(), pcap.ERF
    yield nvidia.samples(), pcap.ERF
    yield [link.roce_v1(write), link.roce_v2(transport.cnp(0x11), ecn=3),
           link.ethernet(0x8808, struct.pack(">HH8H", 0x101, 8, *range(8)))], pcap.ETHERNET
    yield switches.tunnel_examples(), pcap.ETHERNET
    yield [switches.udp(6343, datagram) for datagram in switches.sflow_examples()], pcap.ETHERNET
    yield [link.roce_v2(transport.dc(transport.ACK, 0x11, 7, lead + transport.aeth(transport.NAK_REMOTE_ACCESS)))
           for lead in (b"", transport.word(3))], pcap.ETHERNET
    for service in transport.RC, transport.UC, transport.DC, transport.UD, transport.XRC:
        yield [link.infiniband(transport.packet(service | operation, 0x11, operation, bytes(40)),
                               gids=(link.GID_A, link.GID_B)) for operation in range(0x1E)], pcap.INFINIBAND


def runs(length):
    """Each source of packets, in runs of this length."""
    for packets, link_type in *map(pcap.read, paths.samples()), *built():
        for start in range(0, len(packets), length):
            yield packets[start:start + length], link_type


def packets():
    """Runs that differ in link type, length or the first bytes of a MAD: all would take a minute to load."""
    kinds = {(link_type, *((len(record.data), record.data[45:48], record.data[60:62])
                           if link_type == pcap.ERF else len(record.data) for record in pcap.records(run))):
             (run, link_type) for run, link_type in runs(2)}
    # Registers differ only further in.
    return (encode(*run) for run in (*kinds.values(), *(([frame], pcap.ERF) for frame in nvidia.samples())))


def stories(length):
    """Short runs, which are quick, and a few long enough to discover some of a fabric."""
    short, long = itertools.islice(runs(length), 0, None, 7), itertools.islice(runs(60), 0, None, 20)
    yield from (encode(*run) for run in (*short, *long, *built()))
    yield from conversations()


def analysis():
    return (bytes([number % 2]) + story for number, story in enumerate(stories(8)))


def conversations():
    """Short RC conversations of every kind of message, in each framing that the fast path reads in its own way."""
    for seed in range(48):
        chance = random.Random(seed)
        work = [(chance.choice(["send", "write", "read"]), chance.choice([0, 8, 256, 300, 700])) for _ in range(10)]
        framing = {1: {"vlan": 5}, 2: {"hosts": ("2001:db8::1", "2001:db8::2")}}.get(seed % 8, {})
        losses = chance.choice([{}, {}, {"lost_before": 0.05}, {"lost_after": 0.05}])
        rc, first_psn = Conversation(**framing), chance.choice([100, 2**24 - 8])
        records = Model(rc, work, first_psn, 256, chance.choice([1, 4]), chance, **losses).run()
        if seed % 8 == 3:
            yield encode([record._replace(data=data, length=len(data)) for record in records
                          for data in [as_infiniband(record.data)]], pcap.ERF, 96)
        elif seed % 8 == 4:
            yield encode([*rc.handshake(first_psn), *rc.write(first_psn, 2500), *rc.ack(first_psn + 2),
                          *rc.exchanges(first_psn + 3, 3), *rc.disconnect(), *rc.send(first_psn + 6)], pcap.ETHERNET)
        else:
            yield encode(records, pcap.ETHERNET, 96)


def near_misses():
    """Each is what the fast path expects, but for one thing."""
    rc = Conversation()
    before, after = rc.write(0, 3000) + rc.ack(2) + rc.exchanges(3, 3), rc.exchanges(8, 2)
    for frames in (rc.read(6, 100) + rc.ack(6) + rc.read_response(6, 100), rc.send(6) + rc.read_response(6, 64),
                   rc.read(6, 100) + rc.read_response(6, 96), rc.write(6, 100)[:1] + rc.write(7, 2000)[1:],
                   rc.write(6, 2000)[:1] + rc.write(6, 1500)[1:], rc.write(6, 2000)[:1] + rc.send(6, 2000)[1:],
                   rc.write(6, 2000)[:1] + rc.send(7), rc.write(6, 1000, mtu=512), rc.send(6) + rc.ack(7),
                   rc.request(transport.WRITE_ONLY, 6, transport.reth(100), bytes(96))):
        yield encode(before + frames + after, pcap.ETHERNET, 96)


def as_infiniband(frame):
    """Of an untagged frame over IPv4. The last byte of each address becomes its LID."""
    return link.erf(link.infiniband(frame[42:-4], slid=frame[29], dlid=frame[33]))


def both_paths():
    recorded = (encode(records[start:start + 30], link_type, 96)
                for records, link_type in map(pcap.read, paths.samples("roce"))
                for start in (10, 40))
    for number, frames in enumerate((*conversations(), *near_misses(), *recorded)):
        yield bytes([number * 37 % 256 if number % 5 == 4 else number % 24]) + frames


def commands():
    table = re.findall(r'\{cli_\w+, "', Path(__file__).with_name("fuzz_commands.c").read_text())
    # No input grows beyond the longest seed, and output is slow to make.
    return (bytes([number % len(table)]) + story[:4000] for number, story in enumerate(stories(4)))


def locate():
    """Each frame passes the points in turn, and may be lost on its way, or missed by one of them."""
    chance = random.Random(1)
    for number, (run, link_type) in enumerate(itertools.islice(runs(5), 0, None, 53)):
        count = 2 + number % 2
        order = {True: range(count), False: range(count)[::-1]}
        passings = [(record, point) for record in pcap.records(run)
                    for point in order[record.data[29:30] == b"\1"][:chance.choice([1, *[count] * 9])]
                    if chance.random() > 0.03]
        hidden = (15 ^ 1 << point for _, point in passings)
        yield encode([record for record, _ in passings], link_type, 96, hidden.__next__)


def tunnels():
    return switches.tunnel_examples() + [switches.udp(9995, datagram) for datagram in switches.sflow_examples()]


def sflow():
    datagrams = switches.sflow_examples()
    return (encode(run, pcap.ETHERNET, 1500) for run in (datagrams, *zip(datagrams)))


def reader():
    def through(data, *command):
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    for name in "roce/snaplen96", "mad/badkeys":
        records, link_type = pcap.read(paths.CAPTURES / f"{name}.pcap")
        plain = pcap.encode(records[:4], link_type)
        pcapng = through(plain, "editcap", "-F", "pcapng", "-a", "1:comment", "-", "-")
        yield from (plain, pcapng, pcapng * 2, pcap.encode(records[:4], link_type, ">", nanoseconds=True))
        yield from (gzip.compress(plain), lzma.compress(pcapng), through(plain, "zstd"), through(pcapng, "lz4"))
    yield b"".join(record.data for record in records[:4])


def fabric_files():
    for path in sorted(paths.CAPTURES.glob("mad/*.truth/*-ibnetdiscover.txt")):
        yield path.read_bytes()
    nodes = paths.expected("mad/sweep")["nodes"]
    yield "".join(f'{node["guid"]} "{node["description"]}"  # {node["type"]}\r\n' for node in nodes).encode()


def opensm_log():
    texts = [path.read_bytes() for path in sorted(paths.CAPTURES.glob("mad/*.truth/opensm-*.log"))]
    for text in (*texts, logs.NVIDIA.encode()):
        lines = [line for line in text.splitlines(True) if re.search(rb"] 0x(0[123]|80) ", line)]
        yield from (b"".join(lines[at:at + 4]) for at in range(0, len(lines), 4))


def state():
    """Without its heading and checksum."""
    yield (paths.ROOT / "tests/e2e/watch/first_format.state").read_bytes().split(b"\n", 1)[1][:-32]


def job_log():
    return ("\n".join(lines).encode() for lines in job_logs.samples())


TARGETS = {make.__name__: make for make in (reader, packets, analysis, both_paths, commands, fabric_files,
                                            opensm_log, state, job_log, locate, tunnels, sflow)}


def write(target, folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    regressions = (path.read_bytes() for path in sorted(Path(__file__).parent.glob(f"regressions/{target}/*")))
    for number, seed in enumerate((*TARGETS[target](), *regressions)):
        Path(folder, f"seed{number}").write_bytes(seed)


if __name__ == "__main__":
    write(*sys.argv[1:])
