"""A network namespace of the test's own, in which captures are replayed across a veth pair."""
import contextlib
import signal
import subprocess
import time

import pytest

from support import limits
from support.program import HANG_SECONDS, Program

SENDER, TAP = "sender", "tap"

# Without addresses the kernel sends nothing of its own. The namespace lasts until standard input closes.
SET_UP = f"""set -e
    ip link add name {SENDER} type veth peer name {TAP}
    for end in {SENDER} {TAP}; do
        ip link set dev $end addrgenmode none || true
        ip link set dev $end mtu 9000 up
    done
    until ip link show dev {SENDER} | grep -q 'state UP'; do sleep 0.01; done
    echo ready
    cat"""


def wait_for(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Network:
    def __init__(self, holder, ibscope):
        self.enter = ["--target", str(holder.pid), "--net"]
        self.sockets = f"/proc/{holder.pid}/net/packet"
        self.ibscope = ibscope
        self.started = []

    def run(self, *command):
        subprocess.run(["nsenter", *self.enter, *map(str, command)], check=True, capture_output=True)

    def start(self, *arguments, prefix=(), **options):
        """Starts ibscope inside, behind the command `prefix`. Hand the process to ibscope.finish()."""
        process = Program("nsenter").start(*self.enter, *prefix, self.ibscope.path, *arguments, **options)
        self.started.append(process)
        return process

    def listen(self, *arguments, **options):
        """As start(), but returns once ibscope captures and has its signal handlers."""
        process = self.start(*arguments, **options)
        self.await_capture(process)
        return process

    def await_capture(self, process):
        wait_for(lambda: process.poll() is not None or (self._is_capturing() and _catches_sigint(process)))

    def replay(self, capture):
        self.run("tcpreplay", "--quiet", "--topspeed", "--intf1", SENDER, capture)

    def stop(self, process, signal_number=signal.SIGINT, status=0):
        process.send_signal(signal_number)
        return self.ibscope.finish(process, status=status)

    def _is_capturing(self):
        with open(self.sockets) as table:
            return any(line.split()[3] == "0003" for line in table)  # bound to ETH_P_ALL


def _catches_sigint(process):
    with open(f"/proc/{process.pid}/status") as status:
        caught = next(int(line.split()[1], 16) for line in status if line.startswith("SigCgt:"))
    return caught >> (signal.SIGINT - 1) & 1


@contextlib.contextmanager
def namespace(ibscope):
    """Gives a Network, or skips the test where the privilege is lacking."""
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip(limits.NO_NAMESPACES)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "--net", "sh", "-c", SET_UP], text=True, **pipes) as holder:
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"cannot make a veth pair: {holder.stderr.read().strip()}")
        network = Network(holder, ibscope)
        try:
            yield network
        finally:
            for process in network.started:
                with process:
                    process.kill()
