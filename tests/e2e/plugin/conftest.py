"""Fixtures of the Wireshark plugin's tests."""
import pytest

from support import wireshark as programs


@pytest.fixture(scope="session")
def wireshark():
    """Wireshark's programs with the built plugin: see support.wireshark.Wireshark."""
    if not programs.usable():
        pytest.skip("the plugin is not built, or tshark is missing")
    with programs.with_plugin() as staged:
        yield staged
