"""Wireshark's programs with the plugin loaded."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import paths
from support.program import HANG_SECONDS, SANITIZER_REPORT

PLUGIN = next(paths.BUILD.glob("plugins/*/epan/ibscope.so"), None)
PROFILE = paths.ROOT / "plugins/wireshark/profile"
# As root, Wireshark loads no plugin of a user's.
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
COMPLAINT = re.compile(r"Dissector bug, protocol ibscope|CRITICAL|[Ee]rror.*plugin|Couldn't load|[Dd]uplicate field")


def sanitizer_environment():
    """Wireshark is not built with the sanitizer, whose library must then be loaded first."""
    if "address" not in paths.cmake_option("IBSCOPE_SANITIZE"):
        return []
    library = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    # The last has Wireshark allocate each object apart, where the sanitizer sees its bounds.
    return [f"LD_PRELOAD={library}", "ASAN_OPTIONS=detect_leaks=0", "WIRESHARK_DEBUG_WMEM_OVERRIDE=simple"]


def usable():
    return bool(PLUGIN and shutil.which("tshark"))


class Wireshark:
    def __init__(self, home, plugins):
        """`plugins` is the folder to load them from, or None for Wireshark's usual ones."""
        self.home = home
        folder = [f"WIRESHARK_PLUGIN_DIR={plugins}"] if plugins else []
        folder += [f"WIRESHARK_EXTCAP_DIR={home}/none"]  # tshark -G would run those programs, and one can hang
        self.prefix = [*AS_USER, "env", "-u", "XDG_CONFIG_HOME", f"HOME={home}", "LC_ALL=C.UTF-8", *folder,
                       *sanitizer_environment()]

    def stage(self, capture):
        """A copy that the other user can read."""
        handle, name = tempfile.mkstemp(dir=self.home, suffix=Path(capture).name)
        os.fchmod(handle, 0o644)
        os.close(handle)
        return shutil.copyfile(capture, name)

    def run(self, *command, status=0, stdin=None):
        result = subprocess.run([*self.prefix, *map(str, command)], input=stdin, capture_output=True, text=True,
                                errors="backslashreplace", timeout=HANG_SECONDS, cwd=self.home)
        assert not SANITIZER_REPORT.search(result.stderr) and not COMPLAINT.search(result.stderr), result.stderr
        assert result.returncode in (status if isinstance(status, tuple) else (status,)), result.stderr
        return result

    def tshark(self, capture, *options, **expectations):
        copy = self.stage(capture)
        try:
            return self.run("tshark", "-n", "-r", copy, *options, **expectations)
        finally:
            os.unlink(copy)

    def fields(self, capture, *names, options=()):
        """A tuple of texts for each frame. A repeated field has commas between its values."""
        selection = [word for name in names for word in ("-e", name)]
        output = self.tshark(capture, "-T", "fields", *selection, *options).stdout
        return [tuple(line.split("\t")) for line in output.splitlines()]

    def matching(self, capture, display_filter, *options):
        """The numbers of the frames that pass, by a run that builds no more of the tree than the filter needs."""
        output = self.tshark(capture, "-Y", display_filter, "-o", 'gui.column.format:"No.","%m"', *options).stdout
        return [int(number) for number in output.split()]

    def matching_each(self, capture, filters):
        """As matching() for each filter, in one run and on the second pass."""
        requests = (("frames", {"filter": text}) for text in filters)
        results = self.sharkd(("load", {"file": self.stage(capture)}), *requests)[1:]
        return [[frame["num"] for frame in frames] for frames in results]

    def sharkd(self, *requests):
        """The result of each (method, parameters). sharkd loads a file and then visits frames, as the window does."""
        lines = (json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}) + "\n"
                 for number, (method, parameters) in enumerate(requests, 1))
        output = self.run("sharkd", "-", stdin="".join(lines)).stdout
        return [json.loads(line)["result"] for line in output.splitlines() if line]


@contextmanager
def public_folder():
    with tempfile.TemporaryDirectory(prefix="ibscope-wireshark-") as name:
        yield Path(name)


def share(folder):
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)


@contextmanager
def with_plugin():
    """A Wireshark whose home has the profile, and which loads the built plugin and no other."""
    with public_folder() as home:
        shutil.copytree(PLUGIN.parent, home / "plugins" / PLUGIN.parent.relative_to(paths.BUILD / "plugins"))
        shutil.copytree(PROFILE, home / ".config/wireshark/profiles/RDMA")
        share(home)
        yield Wireshark(home, home / "plugins")
