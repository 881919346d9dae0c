"""OpenSM on ibsim, with the fabric of the sample captures. They talk over unix sockets only."""
import contextlib
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support import paths
from support.watching import Watch, program, run, until

RECORDER = paths.CAPTURES / "recorders/mad"
FABRIC = RECORDER / "fabrics/small"
SM_SETTINGS = ["log_file opensm.log", "force_log_flush TRUE", "dump_files_dir .", "sweep_interval 0",
               "force_link_speed 0", "force_link_speed_ext 0", "force_link_width 0", "transaction_timeout 5000"]


class Simulator:
    def __init__(self, folder, fabric=FABRIC / "fabric.txt"):
        libraries = sorted(Path("/usr/lib").glob("**/umad2sim/libumad2sim.so"))
        self.library = libraries[0] if libraries else pytest.skip("needs libumad2sim")
        self.folder, self.socket_name, self.managers, self.starts = folder, f"test{uuid.uuid4().hex[:12]}", {}, 0
        self.opensm = program("opensm")
        run(sys.executable, RECORDER / "topology.py", fabric, "fabric.net", "guid2lid", cwd=folder)
        with open(folder / "ibsim.log", "w") as log:
            self.ibsim = subprocess.Popen([program("ibsim"), "-s", "fabric.net"], cwd=folder, stdin=subprocess.PIPE,
                                          stdout=log, stderr=log, text=True, env=self._environment())

    def __enter__(self):
        until(lambda: f"@{self.socket_name}:ctl" in Path("/proc/net/unix").read_text(), "ibsim's socket")
        return self

    def __exit__(self, *_):
        for process in (*self.managers.values(), self.ibsim):
            process.kill()
            process.communicate()

    def _environment(self, **more):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("IBSIM_")}
        return {**inherited, "IBSIM_SOCKNAME": self.socket_name, **more}

    def at(self, node, **more):
        """The environment of a program that runs on a node."""
        return self._environment(SIM_HOST=node, LD_PRELOAD=str(self.library), **more)

    def tool(self, name, *arguments):
        return run(program(name), *arguments, env=self.at("oss01"), cwd=self.folder)

    def type(self, command):
        """Types at ibsim's console, and waits until it has been carried out."""
        log = self.folder / "ibsim.log"
        seen = log.read_text().count("simulator verbose level")
        self.ibsim.stdin.write(f"{command}\nVerbose\n")
        self.ibsim.stdin.flush()
        until(lambda: log.read_text().count("simulator verbose level") > seen, command)

    def start_sm(self, node="mgmt01", *settings):
        self.starts += 1
        home = self.folder / f"sm{self.starts}"
        home.mkdir()
        shutil.copy(self.folder / "guid2lid", home)
        (home / "opensm.conf").write_text("\n".join([*SM_SETTINGS, *settings, ""]))
        self.log = home / "opensm.log"
        self.log.touch()
        self.managers[node] = subprocess.Popen([self.opensm, "-F", "opensm.conf"], cwd=home,
                                               env=self.at(node, OSM_CACHE_DIR=".", OSM_TMP_DIR="."),
                                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        until(lambda: "SUBNET UP" in self.log.read_text(), self.log.read_text)

    def kill_sm(self, node="mgmt01"):
        manager = self.managers.pop(node)
        manager.kill()
        manager.wait()


def port_files(lab, watch):
    """ibsim makes each program a sysfs of its own, and never changes it."""
    return next(lab.folder.glob(f"sys-{watch.process.pid}/sys/class/infiniband/*/ports/1"))


def set_master(lab, watch, lid, own_lid=15):
    """What the kernel does when an SM configures the port."""
    for name, value in (("state", "4: ACTIVE"), ("lid", hex(own_lid)), ("sm_lid", hex(lid))):
        (port_files(lab, watch) / "new").write_text(value)
        (port_files(lab, watch) / "new").replace(port_files(lab, watch) / name)


@contextlib.contextmanager
def subscriber(ibscope, lab, *arguments, sm_settings=(), ready="subscribed from", node="login01", lid=15,
               sm="mgmt01"):
    # ibsim hands Reports only to a program that claims to be an SM. Replugging the cable hides that claim from OpenSM.
    with Watch(ibscope, "--renew", "200ms", "--metrics", "0", *arguments, source="--subscribe", cwd=lab.folder,
               env=lab.at(node, SIM_SET_ISSM="1")) as watch:
        assert watch.metrics()["ibscope_subscribed"] == 0
        lab.type(f'Unlink "{node}"[1]')
        lab.type(f'ReLink "{node}"[1]')
        lab.start_sm(sm, *sm_settings)
        set_master(lab, watch, 1, lid)
        watch.said(ready)
        yield watch
