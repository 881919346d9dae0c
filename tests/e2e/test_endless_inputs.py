"""Each input that is no capture is refused at its limit, or passed over, within a cap on memory and on time."""
import functools
import gzip
import resource

import pytest

from support import limits, paths

pytestmark = pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED)

MEMORY_CAP, CPU_SECONDS_CAP = 512 << 20, 10
LOSS = paths.CAPTURES / "roce/loss.pcap"
TRUTH = paths.CAPTURES / "incidents/leaf_down.truth"


@pytest.fixture
def capped(ibscope):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))

    return functools.partial(ibscope, preexec_fn=cap)


def followed_by_a_gibibyte(path, start, filler):
    path.write_bytes(gzip.compress(start) + gzip.compress(filler * (1 << 20)) * 1024)
    return path


@pytest.mark.parametrize("option", [[], ["--topology"], ["--node-name-map"]])
def test_a_fabric_file(capped, tmp_path, option):
    path = followed_by_a_gibibyte(tmp_path / "fabric.gz", (TRUTH / "ibnetdiscover-before.txt").read_bytes(), b"\n")
    assert "larger than 64 MiB" in capped("fabric", *option, path, *[LOSS] * len(option), status=2).stderr


def test_a_line_of_opensm(capped, tmp_path):
    log = (TRUTH / "opensm-gpu001.log").read_bytes()
    result = capped("watch", followed_by_a_gibibyte(tmp_path / "opensm.log.gz", log, b"x"))
    assert "switch_down" in result.stdout and "unknown line" in result.stderr


def test_a_line_of_a_job(capped, tmp_path):
    result = capped("explain", followed_by_a_gibibyte(tmp_path / "job.log.gz", b"step 1\n", b"x"))
    assert "skipped 1 line of more than 8192 bytes" in result.stderr


def test_a_state_file_is_left_as_it_is(capped, tmp_path):
    state = tmp_path / "watch.state"
    with state.open("wb") as file:
        file.truncate((1 << 30) + 1)
    assert "at most 1 GiB" in capped("watch", "--state", state, LOSS, status=2).stderr
    assert [path.stat().st_size for path in tmp_path.iterdir()] == [(1 << 30) + 1]


@pytest.mark.parametrize("arguments, complaint", [
    (["watch", "--state", "/dev/zero", LOSS], "no plain file"),
    (["watch", "--rules", "/dev/zero", LOSS], "no text"),
    (["watch", "--sink", "webhook:@/dev/zero", LOSS], "no text"),
    (["watch", "--topology", "/dev/zero", LOSS], "not plain text"),
    (["watch", "--follow", "/dev/zero"], "is not a pcap"),
    (["explain", "/dev/zero"], "no log"),
    (["locate", "a=/dev/zero", f"b={LOSS}"], "no plain file"),
])
def test_a_device_without_end(capped, arguments, complaint):
    assert complaint in capped(*arguments, status=2).stderr
