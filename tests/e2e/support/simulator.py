"""OpenSM on ibsim, with the fabric of the sample captures. They talk over unix sockets only."""
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support import paths
from support.watching import program, run, until

RECORDER = paths.CAPTURES / "recorders/mad"
FABRIC = RECORDER / "fabrics/small"
SM_SETTINGS = ["log_file opensm.log", "force_log_flush TRUE", "dump_files_dir .", "sweep_interval 0",
               "force_link_speed 0", "force_link_speed_ext 0", "force_link_width 0", "transaction_timeout 5000"]


class Simulator:
    def __init__(self, folder):
        libraries = sorted(Path("/usr/lib").glob("**/umad2sim/libumad2sim.so"))
        self.library = libraries[0] if libraries else pytest.skip("needs libumad2sim")
        self.folder, self.socket_name, self.managers, self.starts = folder, f"test{uuid.uuid4().hex[:12]}", {}, 0
        self.opensm = program("opensm")
        run(sys.executable, RECORDER / "topology.py", FABRIC / "fabric.txt", "fabric.net", "guid2lid", cwd=folder)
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
