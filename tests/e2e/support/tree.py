"""A fat tree to do things to, and what its subnet manager, its log and ibnetdiscover then show."""
import time
from typing import NamedTuple

from support import logs, mad, pcap, subnet
from support.watching import link_trap

TRANSACTION_ID = 16 + 8 + 12 + 8 + 8  # after ERF, LRH, BTH, DETH and the MAD's first words


class Node(NamedTuple):
    guid: int
    lid: int
    description: str
    ports: int

    @property
    def is_switch(self):
        return self.ports > 1


class Tree:
    """gpu001 runs the SM. Hosts fill each leaf's ports from 1, and two uplinks to each spine follow."""

    def __init__(self, spines=2, leaves=3, hosts=4, describe=lambda name: None):
        self.nodes, self.cables, self.rates, self.out, self.trained = {}, {}, {}, set(), set()
        self.records, self.log = [], []
        for name in [*(f"spine{n + 1}" for n in range(spines)), *(f"leaf{n + 1}" for n in range(leaves))]:
            self._add(name, describe(name) or name, 2 * leaves if "spine" in name else hosts + 2 * spines)
        for n in range(leaves * hosts):
            name = f"gpu{n + 1:03}"
            self._add(name, describe(name) or f"{name} mlx5_0", 1)
            self.connect((f"leaf{n // hosts + 1}", n % hosts + 1), (name, 1))
        for leaf in range(leaves):
            for n in range(2 * spines):
                self.connect((f"leaf{leaf + 1}", hosts + n + 1), (f"spine{n // 2 + 1}", 2 * leaf + n % 2 + 1))
        self.trained.clear()
        self.found = set(self._routes())

    def _add(self, name, description, ports):
        number = len(self.nodes) + 1
        self.nodes[name] = Node(0x100000 + number * 0x10, number + 1, description, ports)

    def guid(self, name):
        return subnet.guid(self.nodes[name].guid)

    def connect(self, a, b):
        self.cables[a], self.cables[b] = b, a
        self.out -= {a, b}
        self.trained |= {a, b}

    def _is_up(self, end):
        return end in self.cables and not self.out & {end, self.cables[end], end[0], self.cables[end][0]}

    def _routes(self):
        routes, queue = {"gpu001": subnet.HERE}, ["gpu001"]
        for name in queue:
            for port in range(1, self.nodes[name].ports + 1):
                far, entry = self.cables.get((name, port), (None, None))
                if self._is_up((name, port)) and far not in routes:
                    routes[far] = routes[name].via(port, entry)
                    queue.append(far)
        return routes

    def _rate(self, end):
        return self.rates.get(end) or self.rates.get(self.cables.get(end), "4xHDR")

    def _read(self, name, route):
        node = self.nodes[name]
        frames = route.node(node.guid, node.description, subnet.SWITCH if node.is_switch else subnet.CA, node.ports)
        frames += [route.port(0, lid=node.lid)] * node.is_switch
        for port in range(1, node.ports + 1):
            end = (name, port)
            state = subnet.DOWN if not self._is_up(end) else subnet.INIT if end in self.trained else subnet.ACTIVE
            frames.append(route.port(port, state=state, rate=self._rate(end), lid=0 if node.is_switch else node.lid))
        return frames

    def sweep(self, seconds):
        """Reads every node and cable, and then activates the links that have trained."""
        routes, frames = self._routes(), []
        for name, route in routes.items():
            frames += self._read(name, route)
            for port in range(1, self.nodes[name].ports + 1):
                if self.nodes[name].is_switch and self._is_up((name, port)):
                    far, entry = self.cables[name, port]
                    if self.nodes[far].is_switch:
                        frames += route.via(port, entry).node(self.nodes[far].guid, self.nodes[far].description,
                                                              subnet.SWITCH, self.nodes[far].ports)[:1]
        trained, self.trained = self.trained, set()
        for name in sorted({name for name, _ in trained} & routes.keys()):
            frames += self._read(name, routes[name])
        for n, frame in enumerate(frames):
            numbered = frame[:TRANSACTION_ID] + len(self.records).to_bytes(8, "big") + frame[TRANSACTION_ID + 8:]
            self.records.append(pcap.at(seconds + n / 10**6, numbered))
        for name in sorted(self.found ^ routes.keys()):
            node = self.nodes[name]
            self._write(seconds, ("state_mgr_report_new_ports: Discovered new" if name in routes else
                                  "drop_mgr_remove_port: Removed") +
                        f" port with GUID:0x{node.guid + (not node.is_switch):016x} LID range [{node.lid}, {node.lid}] "
                        f"of node:{node.description}")
        self.found = set(routes)
        return self

    def _write(self, seconds, text):
        self.log.append(logs.line(text, time.strftime("%b %d %H:%M:%S", time.gmtime(10**6 + seconds))))

    def change(self, seconds, off=(), on=()):
        """Takes nodes and cables, by name and by (name, port), out and back. Traps and a sweep follow."""
        before = {end for end in self.cables if self._is_up(end)} - self.trained
        self.out = (self.out | set(off)) - set(on)
        after = {end for end in self.cables if self._is_up(end)}
        self.trained |= after - before
        heard = self.found & self._routes().keys()
        for name, _ in sorted(before ^ after):
            node = self.nodes[name]
            if node.is_switch and name in heard:
                self.records.append(link_trap(seconds, node.lid))
                self._write(seconds, "log_trap_info: Received Generic Notice type:1 num:128 (Link state change) "
                            f"Producer:2 (Switch) from LID:{node.lid} TID:0x0000000000000000")
                self._write(seconds, 'log_notice: Reporting Urgent Notice "Link state change" from switch LID '
                            f"{node.lid}, GUID 0x{node.guid:016x}")
        return self.sweep(seconds + 0.1)

    def report(self, seconds, number, name, subscriber=9):
        node = self.nodes[name]
        guid = f"{node.guid + (not node.is_switch):016x}"
        gid = "fe80::" + ":".join(guid[at:at + 4] for at in range(0, 16, 4))
        self.records.append(pcap.at(seconds, mad.report(number, mad.gid_details(gid), 1, subscriber_lid=subscriber,
                                                        transaction_id=len(self.records))))

    def ibnetdiscover(self):
        def known_as(name):
            return f'"{"S" if self.nodes[name].is_switch else "H"}-{self.nodes[name].guid:016x}"'

        lines = ["#", "# Topology file: generated on Tue Nov 14 22:13:20 2023", "#"]
        for name in self._routes():
            node = self.nodes[name]
            lines += ["", "vendid=0x2c9", f"devid={0xD2F0 if node.is_switch else 0x101B:#x}",
                      f'{"Switch" if node.is_switch else "Ca"}\t{node.ports} {known_as(name)}\t# "{node.description}"'
                      + f" enhanced port 0 lid {node.lid} lmc 0" * node.is_switch]
            for end in filter(self._is_up, ((name, port) for port in range(1, node.ports + 1))):
                far, entry = self.cables[end]
                own = ("", "") if node.is_switch else (f"({node.guid + 1:x})", f"lid {node.lid} lmc 0 ")
                lines.append(f'[{end[1]}]{own[0]}\t{known_as(far)}[{entry}]\t# {own[1]}"{self.nodes[far].description}" '
                             f"lid {self.nodes[far].lid} {self._rate(end)}")
        return "\n".join(lines) + "\n"
