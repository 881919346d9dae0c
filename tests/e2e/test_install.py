"""An installation in an empty prefix, moved elsewhere, and used from outside the checkout."""
import os
import re
import subprocess

import pytest

from support import limits, paths, program

pytestmark = pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED)

LOSS = paths.CAPTURES / "roce/loss.pcap"
COMMANDS = ["stats", "dump", "watch", "fabric", "report", "locate", "capture", "devices", "fields"]


def run(*command, cwd="/", **environment):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **environment}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("install") / "first"
    for component in "program", "library", "development":
        run("cmake", "--install", paths.BUILD, "--prefix", first, "--component", component)
    return first.rename(first.with_name("moved"))


@pytest.fixture
def libdir(prefix):
    return prefix / paths.cmake_option("CMAKE_INSTALL_LIBDIR")


@pytest.fixture
def manual(tmp_path):
    """The first code block of each language in docs/library.md, with its example and a sample in tmp_path."""
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (paths.ROOT / "docs/library.md").read_text(), re.S)[::-1])
    (tmp_path / "example.c").write_text(blocks["c"])
    (tmp_path / "captures").symlink_to(paths.CAPTURES)
    return blocks


def check_example_output(output):
    ends = [pair[side] for pair in paths.expected(LOSS)["qp_pairs"] for side in "ab"]
    assert output.count(": NAK 0 for PSN ") == sum(end["sequence_naks_sent"] for end in ends) > 0
    assert sorted(map(int, re.findall(r"resent (\d+)", output))) == \
        sorted(filter(None, (end["retransmitted_request_packets"] for end in ends)))
    assert "warning: packet_loss" in output


def test_stats(prefix):
    stats = program.Program(prefix / "bin/ibscope").json("stats", LOSS, cwd="/")
    assert stats["capture"]["rdma_frames"] == paths.expected(LOSS)["roce_frames"]


def test_the_example_of_the_first_release_runs_with_its_own_headers(libdir, tmp_path):
    release = paths.ROOT / "tests/baselines/0.1.0"
    run("cc", "-I", release, "-o", tmp_path / "example", release / "manual_program.c", "-L", libdir, "-libscope")
    check_example_output(run(tmp_path / "example", LOSS, LD_LIBRARY_PATH=libdir).stdout)


def test_the_example_builds_with_pkg_config(libdir, manual, tmp_path):
    done = run("sh", "-ec", manual["sh"], cwd=tmp_path, PKG_CONFIG_PATH=libdir / "pkgconfig", LD_LIBRARY_PATH=libdir)
    check_example_output(done.stdout)


def test_the_example_builds_as_cxx(prefix, libdir, manual, tmp_path):
    run("c++", "-Wall", "-Werror", "-xc++", "example.c", f"-I{prefix}/include", f"-L{libdir}", "-libscope",
        cwd=tmp_path)
    check_example_output(run(tmp_path / "a.out", LOSS, LD_LIBRARY_PATH=libdir).stdout)


def test_the_example_builds_with_cmake(prefix, manual, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(manual["cmake"])
    run("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    check_example_output(run(tmp_path / "build/example", LOSS).stdout)


def test_the_command_line_needs_no_wireshark(prefix):
    needed = run("ldd", prefix / "bin/ibscope").stdout
    assert "libpcap" in needed and "wireshark" not in needed


def test_rules_and_units_are_installed(prefix):
    assert (prefix / "share/ibscope/default_rules.lua").read_bytes() == \
        (paths.ROOT / "lib/alert/default_rules.lua").read_bytes()
    units = list((prefix / "lib/systemd/system").glob("*.service"))
    assert units
    for unit in units:
        assert f"ExecStart={prefix.with_name('first')}/bin/ibscope " in unit.read_text()


@pytest.mark.parametrize("command", [None, *COMMANDS])
def test_each_manual_page_holds_its_help(ibscope, prefix, command):
    page = prefix / f"share/man/man1/ibscope{f'-{command}' if command else ''}.1"
    done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=400n", page)
    assert done.stderr == ""
    shown = " ".join(done.stdout.split())
    for line in ibscope(*filter(None, [command]), "--help").lines:
        if not line.endswith(":"):
            assert " ".join(line.removeprefix("Usage:").replace("…", "...").split()) in shown


@pytest.mark.parametrize("line, wanted", [
    ("f", ["fabric", "fields"]),
    ("stats --verif", ["--verify-crc"]),
    ("dump -e bth.ps", ["bth.psn"]),
    ("stats some-file", []),
])
def test_completion(prefix, line, wanted):
    script = """. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _ibscope "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    done = run("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/ibscope",
               prefix / "bin/ibscope", *line.split())
    assert done.stdout.split() == wanted
