"""Each fuzz target passes on its seeds, and on every input that once found a fault."""
import os
import subprocess
import sys

import pytest

from support import paths, program

FUZZ = paths.ROOT / "tests/fuzz"


@pytest.mark.parametrize("target", [path.stem.removeprefix("fuzz_") for path in sorted(FUZZ.glob("fuzz_*.c"))])
def test_replay(target, tmp_path):
    subprocess.run([sys.executable, FUZZ / "seeds.py", target, tmp_path], check=True,
                   env={**os.environ, "PYTHONPATH": str(paths.ROOT / "tests/e2e")})
    seeds = sorted(tmp_path.iterdir())
    assert seeds
    program.Program(paths.BUILD / f"tests/fuzz/fuzz_{target}")(*seeds)
