"""Builds NVIDIA's MADs."""
import random
import struct

from support import mad, subnet

VENDOR, SHARP, NEIGHBOR = 0x0A, 0x0B, 0x0C
GENERAL_INFO, ACCESS_REGISTER = 0x17, 0x51
AR_INFO, AR_LFT, TEMPERATURE, SMP_ACCESS_REGISTER, EXTENDED_PORT_INFO = 0xFF20, 0xFF23, 0xFF40, 0xFF52, 0xFF90
PPCNT, MTMP, PHYSICAL_STATISTICS = 0x5008, 0x900A, 0x16
KEY = 0x5EC2E75EC2E75EC2


def vendor(method, attribute_id, data=b"", mgmt_class=VENDOR, **header):
    padding = bytes(32 if mgmt_class == SHARP else 0)
    return mad.mad(mgmt_class, method, attribute_id, struct.pack(">Q", KEY) + padding + data, **header)


def register(register_id, data, method=mad.GET_RESP, block=0, **header):
    return vendor(method, ACCESS_REGISTER, struct.pack(">H2x220s", block, data), modifier=register_id, **header)


def smp_register(register_id, data, method=mad.GET_RESP, status=0):
    """A query, or its answer: the operation's TLV, then the register's."""
    operation = struct.pack(">HBxHBBQ", 1 << 11 | 4, status, register_id, method & mad.RESPONSE | 1, 1, 77)
    return mad.smp(method, SMP_ACCESS_REGISTER, operation + struct.pack(">H2x", 3 << 11 | 12) + data[:44])


def ppcnt(counters, group=PHYSICAL_STATISTICS, port=3):
    return struct.pack(">xBxB4x", port, group) + counters


def ar_info(enabled=True, sl_mask=None, disabled_transports=0):
    return struct.pack(">IIII", enabled | (sl_mask is not None) << 28, 0, (sl_mask or 0) << 16, disabled_transports)


def sharp_trap(number, kind=mad.SECURITY, **header):
    """Its details repeat the key, as those of the standard's traps for a wrong key do."""
    return vendor(mad.TRAP, mad.NOTICE, mad.notice(number, struct.pack(">6xQ", KEY), kind=kind), SHARP, **header)


def samples():
    """ERF frames of each layout, with random contents, from a small fabric."""
    noise = random.Random(17).randbytes
    registers = (PPCNT, ppcnt(noise(212))), (PPCNT, ppcnt(noise(212), 0x20)), (MTMP, noise(32)), (0x5031, noise(220))
    datagrams = [vendor(mad.GET_RESP, GENERAL_INFO, noise(48) + b"MT_0000000063\0\0\0" + noise(80)), sharp_trap(257),
                 sharp_trap(132), vendor(mad.SET, 0x10, noise(12), SHARP), vendor(mad.SET, 0x10, noise(64), NEIGHBOR),
                 *(build(*each) for build in (register, smp_register) for each in registers)]
    return [*subnet.star({}), *map(mad.frame, datagrams),
            *(subnet.LEAF.answer(each, noise(64)) for each in (AR_INFO, AR_LFT, TEMPERATURE, EXTENDED_PORT_INFO))]
