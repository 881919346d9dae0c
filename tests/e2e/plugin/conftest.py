"""Fixtures of the Wireshark plugin's tests."""
import subprocess

import pytest

from support import limits, paths
from support import wireshark as programs


@pytest.fixture(scope="session")
def wireshark():
    """Wireshark's programs with the built plugin: see support.wireshark.Wireshark."""
    if "thread" in paths.cmake_option("IBSCOPE_SANITIZE"):
        pytest.skip(limits.SANITIZED)
    if not programs.usable():
        pytest.skip("the plugin is not built, or tshark is missing")
    with programs.with_plugin() as staged:
        yield staged


@pytest.fixture
def joined(tmp_path):
    """A function that joins captures, or samples named as "roce/loss", in one pcapng: tshark starts slowly."""
    def join(*parts):
        files = [paths.CAPTURES / f"{part}.pcap" if isinstance(part, str) else part for part in parts]
        subprocess.run(["mergecap", "-a", "-I", "none", "-w", tmp_path / "joined.pcapng", *files], check=True)
        return tmp_path / "joined.pcapng"

    return join
