"""Fixtures of the tests of `watch`."""
import pytest

from support import pcap
from support.alertmanager import Alertmanager


@pytest.fixture
def capture(write_capture):
    """Writes records of ERF frames, and returns the path."""
    return lambda records: write_capture(records, pcap.ERF)


@pytest.fixture
def alerts(ibscope, capture):
    """The alerts for a list of records."""
    return lambda records, *arguments, **options: ibscope.json_lines("watch", capture(records), *arguments, **options)


@pytest.fixture
def rules(tmp_path):
    """Writes the rules file, and returns the options that name it."""
    def write(text):
        path = tmp_path / "own.lua"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return "--rules", path
    return write


@pytest.fixture
def manager(tmp_path):
    server = Alertmanager(tmp_path)
    yield server
    server.stop()
    server.holder.close()
