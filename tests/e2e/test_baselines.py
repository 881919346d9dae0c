"""Nothing that was promised is removed or changed. After an addition, scripts/refresh-baselines promises it too."""
import struct
import subprocess

import pytest

from support import baselines, limits, paths


@pytest.mark.parametrize("name", baselines.NAME_LISTS)
def test_no_name_is_removed_or_changes_its_type(ibscope, name):
    promised = set((baselines.FOLDER / name).read_text().splitlines())
    assert promised
    assert sorted(promised - baselines.NAME_LISTS[name](ibscope)) == []


@pytest.mark.skipif(struct.calcsize("P") != 8, reason=limits.NOT_64_BITS)
@pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED)
def test_the_abi_only_grows(tmp_path):
    current = tmp_path / "libibscope.abi"
    current.write_text(baselines.abi())
    assert "<function-decl" in current.read_text(), "the library was built without debugging information"
    done = subprocess.run(["abidiff", "--no-added-syms", baselines.FOLDER / current.name, current], capture_output=True,
                          text=True)
    assert done.returncode == 0, done.stdout + done.stderr
