"""The expected values of each sample follow from what the tools reported, and were not edited to fit."""
import subprocess
import sys

import pytest

from support import paths

RECORDERS = paths.CAPTURES / "recorders"


@pytest.mark.parametrize("capture", paths.samples("mad"), ids=lambda path: path.stem)
def test_management_values_follow_from_the_truth(capture):
    command = [sys.executable, RECORDERS / "mad/expected.py", capture.stem, capture.with_suffix(".truth")]
    assert subprocess.check_output(command) == capture.with_suffix(".expected.json").read_bytes()


@pytest.mark.parametrize("capture", paths.samples("roce"), ids=lambda path: path.stem)
def test_roce_values_follow_from_the_truth(capture, tmp_path):
    copy = tmp_path / capture.name
    copy.symlink_to(capture)
    copy.with_suffix(".truth").symlink_to(capture.with_suffix(".truth"))
    subprocess.run([sys.executable, RECORDERS / "roce/expect.py", copy], check=True)
    assert paths.expected(copy) == paths.expected(capture)
