"""Builds the answers that a sweep of an InfiniBand subnet gets."""
import struct

from support import mad

CA, SWITCH = 1, 2
DOWN, INIT, ACTIVE = 1, 2, 4
WIDTHS = {"1x": 1, "4x": 2, "8x": 4, "12x": 8, "2x": 16}
# The bits in LinkSpeed, LinkSpeedExt and LinkSpeedExt2.
SPEEDS = {"SDR": (1, 0, 0), "DDR": (2, 0, 0), "QDR": (4, 0, 0), "FDR": (4, 1, 0), "EDR": (4, 2, 0), "HDR": (4, 4, 0),
          "NDR": (4, 8, 0), "XDR": (4, 8, 1)}
IS_SM, EXTENDED_SPEEDS, HAS_MASK2, EXTENDED_SPEEDS2 = 1 << 1, 1 << 14, 1 << 15, 1 << 11
LINEAR_FORWARDING_TABLE = 0x19


def guid(number):
    return f"0x{number:016x}"


def node_info(node_guid, kind, ports, entry):
    port_guid = node_guid if kind == SWITCH else node_guid + entry
    return struct.pack(">BBBBQQQHHII", 1, 1, kind, ports, node_guid, node_guid, port_guid, 8, 0x101B, 0, entry << 24)


def _up_to(rate):
    """The masks of every width and speed up to this rate."""
    width, speed = rate.split("x")
    widths = sum(bit for name, bit in WIDTHS.items() if int(name[:-1]) <= int(width))
    return widths, *(max(2 * bit - 1, 0) for bit in SPEEDS[speed])


def port_info(rate="4xHDR", state=ACTIVE, lid=0, lmc=0, supports="4xHDR", enables=None, master_lid=0,
              capabilities=EXTENDED_SPEEDS | HAS_MASK2):
    width, speed = rate.split("x")
    active, supported, enabled = SPEEDS[speed], _up_to(supports), _up_to(enables or supports)
    info = bytearray(64)
    struct.pack_into(">HHI", info, 16, lid, master_lid, capabilities)
    info[29:36] = (enabled[0], supported[0], WIDTHS[width + "x"], supported[1] << 4 | state,
                   0x20 if state == DOWN else 0x50, lmc, active[0] << 4 | enabled[1])
    info[56] = active[2] << 5 | supported[3] << 3 | enabled[3]
    struct.pack_into(">HBB", info, 60, EXTENDED_SPEEDS2, active[1] << 4 | supported[2], enabled[2])
    return bytes(info)


class Route:
    """A directed route: the ports that it leaves by, and those that it enters by."""

    def __init__(self, exits=(), entries=()):
        self.exits, self.entries = exits, entries

    def via(self, exit_port, entry_port):
        return Route((*self.exits, exit_port), (*self.entries, entry_port))

    def answer(self, attribute_id, data, modifier=0):
        smp = mad.directed_smp(mad.GET_RESP, attribute_id, data, self.exits, self.entries, modifier=modifier)
        return mad.frame(smp, mad.PERMISSIVE_LID, mad.PERMISSIVE_LID)

    def node(self, node_guid, name, kind=CA, ports=1):
        entry = self.entries[-1] if self.entries else 1
        return [self.answer(mad.NODE_INFO, node_info(node_guid, kind, ports, entry)),
                self.answer(mad.NODE_DESCRIPTION, name if isinstance(name, bytes) else name.encode())]

    def port(self, number, **fields):
        return self.answer(mad.PORT_INFO, port_info(**fields), number)

    def forwards(self, port_by_lid):
        return self.answer(LINEAR_FORWARDING_TABLE, bytes(port_by_lid.get(lid, 255) for lid in range(64)))


HERE = Route()
LEAF = HERE.via(1, 1)
LEAF_GUID, LEAF_LID = 0x5000, 50


def host_guid(port):
    return 0x100 * port


def star(*hosts, own_node=True):
    """A switch with the capture's host on port 1, and from port 2 on a host for each dict of PortInfo fields.

    A host's LID is its port's number. Its link's `rate` holds for both ends, and the other fields for the host."""
    frames = [*HERE.node(host_guid(1), "host1"), HERE.port(1, lid=1)] if own_node else []
    frames += [*LEAF.node(LEAF_GUID, "leaf", SWITCH, len(hosts) + 1), LEAF.port(0, lid=LEAF_LID), LEAF.port(1)]
    for port, fields in enumerate(hosts, 2):
        route = LEAF.via(port, 1)
        frames += [LEAF.port(port, rate=fields.get("rate", "4xHDR")), *route.node(host_guid(port), f"host{port}"),
                   route.port(1, **{"lid": port, **fields})]
    return frames
