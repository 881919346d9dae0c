"""The public library gives the command line's values, under the same names."""
import subprocess
from collections import defaultdict

import pytest

from support import paths, program

PRINT_RECORDS = program.Program(paths.BUILD / "tests/library/print_records")
HEADERS = sorted((paths.ROOT / "lib/include/ibscope").glob("*.h"))
LIBRARY_ONLY = {"file", "time_ns", "content", "payload"}


def records(*files, status=0):
    found = defaultdict(list)
    for line in PRINT_RECORDS(*files, status=status).lines:
        kind, *values = line.split("\t")
        found[kind].append(dict(value.split("=", 1) for value in values))
    return found


def flatten(value, name=""):
    """A JSON value as the library names it and writes it."""
    if isinstance(value, list) and name.endswith(("_flags", "_path")):
        return {name: ",".join(map(str, value))}
    if isinstance(value, (dict, list)):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return {path: text for key, member in members
                for path, text in flatten(member, f"{name}.{key}".lstrip(".")).items()}
    return {} if value is None else {name: "true" if value is True else str(value)}


def shared(record):
    return {name: text for name, text in record.items() if name not in LIBRARY_ONLY and not name.endswith("_file")}


@pytest.mark.parametrize("name", ["roce/loss", "roce/rping", "roce/ipv6", "mad/queries", "mad/badkeys"])
def test_records_equal_the_json(ibscope, captures, name):
    path = captures / f"{name}.pcap"
    found = records(path)
    assert len(found["packet"]) == paths.expected(name)["frames"]
    packets = [shared(packet) for packet in found["packet"] if packet["content"] == "rdma"]
    assert packets == [flatten(packet) for packet in ibscope.json_lines("dump", "--verify-crc", path)]

    stats = ibscope.json("stats", "--verify-crc", path)
    assert shared(found["totals"][0]) == flatten(stats["capture"])
    assert sorted(sorted(shared(qp).items()) for qp in found["qp"]) == \
        sorted(sorted(flatten(qp).items()) for qp in stats["qps"])
    assert [shared(finding) for finding in found["finding"]] == [flatten(finding) for finding in stats["findings"]]


def test_a_cut_file_is_damaged_and_keeps_its_results(captures, tmp_path):
    whole, cut = captures / "roce/ud.pcap", tmp_path / "cut.pcap"
    cut.write_bytes(whole.read_bytes()[:-1])
    found = records(whole, cut, status=2)
    frames = paths.expected(whole)["frames"]
    assert found["totals"][0]["frames"] == str(2 * frames - 1)
    assert (found["packet"][frames]["file"], found["packet"][frames]["frame"]) == (str(cut), "1")


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
@pytest.mark.parametrize("compiler", [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")], ids=["c", "c++"])
def test_each_header_compiles_alone(header, compiler):
    command = [*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-I", header.parents[1], "-"]
    subprocess.run(command, input=f"#include <ibscope/{header.name}>\n", text=True, check=True)
