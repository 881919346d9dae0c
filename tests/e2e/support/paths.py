"""Where the checkout, the build and the sample captures are."""
import json
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("IBSCOPE_BUILD", "build")
CAPTURES = ROOT / "captures"


def samples(folder="*"):
    """The sample captures of one folder of captures/, or of all. Of a recording at several points, the first."""
    found = sorted(path for path in CAPTURES.glob(f"{folder}/*.pcap") if path.suffixes[0] in (".pcap", ".a"))
    assert found, f"no captures in {CAPTURES / folder}"
    return found


def expected(capture):
    """What the kernel and the tools reported while a sample was recorded. Takes its path, or "roce/loss"."""
    return json.loads((CAPTURES / capture).with_suffix(".expected.json").read_text())


def cmake_option(name):
    """A variable's value in the build's CMake cache, or ""."""
    for line in (BUILD / "CMakeCache.txt").read_text().splitlines():
        if line.startswith(f"{name}:"):
            return line.split("=", 1)[1]
    return ""


def sanitized():
    """Whether the build has a sanitizer, which rules out caps on memory and most preloaded libraries."""
    return bool(cmake_option("IBSCOPE_SANITIZE"))
