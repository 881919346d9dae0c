#!/usr/bin/python3
"""Runs `devices` and `capture -d` on a real Soft-RoCE device, and compares with ibv_devinfo and the kernel's counters.

    captures/recorders/roce/build.sh WORK
    tests/guest/soft_roce.py WORK build/bin/ibscope

It boots the recorder's two guests under QEMU, so it is no part of the default tests.
"""
import argparse
import base64
import contextlib
import ipaddress
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "captures/recorders/roce"))
import record  # noqa: E402

SCENARIO = {"a": {"address": "192.0.2.1"}, "b": {"address": "192.0.2.2"}}
ATOMIC_CAPS = {"ATOMIC_NONE": "none", "ATOMIC_HCA": "hca", "ATOMIC_GLOB": "global"}
NUMBERS = ("vendor_id vendor_part_id hw_ver max_qp max_qp_wr max_cq max_cqe max_mr max_pd max_sge max_sge_rd "
           "max_qp_rd_atom max_qp_init_rd_atom max_res_rd_atom").split()
PACK = """set -e
    ldd tools/* | grep -o '[[:space:]]/[^ ]*' | sort -u | xargs cp -L --parents -t .
    find . | cpio --quiet -o -H newc -R 0:0"""


def add_programs(work, ibscope, scratch):
    """The kernel unpacks archives that follow one another, so the recorder's initrd stays as it is."""
    tools = scratch / "root/tools"
    tools.mkdir(parents=True)
    shutil.copy(ibscope, tools / "ibscope")
    shutil.copy(shutil.which("ibv_devinfo"), tools)
    archive = subprocess.run(PACK, shell=True, cwd=tools.parent, check=True, stdout=subprocess.PIPE).stdout
    (scratch / "initrd").write_bytes((work / "initrd").read_bytes() + archive)
    (scratch / "vmlinuz").symlink_to(work / "vmlinuz")


def compare_devices(guest):
    """Yields what is compared, ibscope's value and the reference."""
    device, = json.loads(guest.sh("ibscope devices --json"))["devices"]
    port, = device["ports"]
    devinfo = guest.sh("ibv_devinfo -v")
    told = dict(re.findall(r"^\s*(\w+):\s+(\S+)", devinfo, re.MULTILINE))
    yield "name", device["name"], told["hca_id"]
    yield "fw_ver", device["fw_ver"], told["fw_ver"]
    for key in "node_guid", "sys_image_guid":
        yield key, device[key], "0x" + told[key].replace(":", "")
    for key in NUMBERS:
        yield key, device[key], int(told[key], 0)
    yield "atomic_cap", device["atomic_cap"], ATOMIC_CAPS[told["atomic_cap"]]
    yield "state", "PORT_" + port["state"], told["state"]
    yield "physical_state", port["physical_state"].upper(), told["phys_state"].replace("_", "")
    yield "link_layer", port["link_layer"], told["link_layer"]
    gids = re.findall(r"GID\[\s*(\d+)\]:\s+([\w:.]+), RoCE v(\d)", devinfo)
    yield ("gids", [(gid["index"], ipaddress.ip_address(gid["gid"]), gid["roce_version"]) for gid in port["gids"]],
           [(int(index), ipaddress.ip_address(gid), int(version)) for index, gid, version in gids])
    yield "interface", device["soft_roce_interface"], re.search(r"netdev (\w+)", guest.sh("rdma link"))[1]


def compare_capture(a, b, scratch):
    a.sh("ibscope capture -d rxe0 -i 1 -w /tmp/pcap >/tmp/log 2>&1 &\n"
         "echo $! >/tmp/pid; until grep -qs ibscope: /tmp/log; do sleep 0.1; done")
    rping = f"rping -V -C 20 -S 2500 -p 7174 -a {b.address}"
    b.start(f"{rping} -s")
    b.wait_listening()
    a.start(f"{rping} -c")
    yield "rping", a.finish().strip().splitlines()[-1], "exit status 0"
    b.finish()
    log = a.sh("sleep 1; kill $(cat /tmp/pid); until grep -q dropped /tmp/log; do sleep 0.1; done; cat /tmp/log")
    yield "drops", re.search(r"dropped by the capture: (\w+)", log)[1], "0"

    file = scratch / "guest.pcap"
    file.write_bytes(base64.b64decode(a.sh("base64 /tmp/pcap")))
    for guest in a, b:
        command = ["tcpdump", "--count", "-r", file, f"udp dst port 4791 and src host {guest.address}"]
        captured = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[0]
        yield f"packets from {guest.name}", captured, guest.sh(f"cat {record.PORT}/hw_counters/sent_pkts").strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="the folder that build.sh made")
    parser.add_argument("ibscope", type=Path)
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        add_programs(arguments.work.resolve(), arguments.ibscope, scratch)
        a, b = (record.Guest(name, scratch, scratch, stack) for name in "ab")
        for guest in a, b:
            guest.prepare()
            guest.configure(SCENARIO)
        print(a.sh("ibscope devices"))
        results = [*compare_devices(a), *compare_capture(a, b, scratch)]
    for what, got, want in results:
        print(f"ok    {what}: {got}" if got == want else f"WRONG {what}: {got}, not {want}")
    return any(got != want for _, got, want in results)


if __name__ == "__main__":
    sys.exit(main())
