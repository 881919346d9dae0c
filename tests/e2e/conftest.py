"""Fixtures of the end-to-end tests."""
import itertools
import os
import signal

import pytest

pytest.register_assert_rewrite("support")

from support import limits, paths, pcap, program  # noqa: E402


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    forbid_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    forbid_skip((yield).get_result())


def forbid_skip(report):
    """CI installs every tool, so a skip there means that a test has quietly stopped running."""
    if report.skipped and os.environ.get("IBSCOPE_REQUIRE_TOOLS"):
        reason = report.longrepr[2].removeprefix("Skipped: ") if isinstance(report.longrepr, tuple) else "xfail"
        if reason not in limits.ALL:
            report.outcome, report.longrepr = "failed", f"IBSCOPE_REQUIRE_TOOLS forbids this skip: {reason}"


@pytest.fixture(scope="session", autouse=True)
def signals_reach_programs():
    """A signal that nohup or a background job ignores stays ignored in the programs that the tests send it to."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def ibscope():
    """The built program: see support.program.Program."""
    path = paths.BUILD / "bin" / "ibscope"
    assert path.exists(), f"{path} is not built: run scripts/test, or set IBSCOPE_BUILD to the build folder"
    return program.Program(path)


@pytest.fixture(scope="session")
def captures():
    """The folder of sample captures: captures / "roce/loss.pcap"."""
    return paths.CAPTURES


@pytest.fixture
def write_capture(tmp_path):
    """A function that takes the arguments of pcap.encode(), writes a new file and returns its path."""
    numbers = itertools.count(1)

    def write(packets, link_type=pcap.ETHERNET, **options):
        return pcap.write(tmp_path / f"capture{next(numbers)}.pcap", packets, link_type, **options)

    return write
