"""`watch --subscribe` on adapters that ibsim cannot play, over a mock of libibumad."""
import signal

import pytest

from support import limits, paths
from support.watching import Watch, of_rule, program, run

pytestmark = pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED)


@pytest.fixture
def adapter(tmp_path):
    if paths.cmake_option("UMAD_FOUND") != "1":
        pytest.skip("built without libibumad")
    run(program("cc"), "-shared", "-fPIC", "-o", tmp_path / "umad.so", paths.ROOT / "tests/e2e/support/strict_umad.c")
    return {"LD_PRELOAD": str(tmp_path / "umad.so"), "UMAD_LOG": str(tmp_path / "sent")}


def test_a_grh_goes_where_one_is_required_and_smps_go_by_the_smi_device(ibscope, adapter, tmp_path):
    with Watch(ibscope, "--query-ports", source="--subscribe", env=adapter) as watch:
        watch.said("subscribed from mlx5_0 port 1")
        assert "unanswered" not in watch.said("surveyed 1 node")
        watch.finish(0, signal.SIGTERM)
    # Sets go to the SA's well-known GUID, as in Linux's sa_query.c, and a ReportResp to the Report's sender.
    assert set((tmp_path / "sent").read_text().splitlines()) == {
        "mlx5_0 03 02 fec0000000000005:0200000000000002", "mlx5_0 03 86 fec0000000000005:0000000000000011",
        "smi1 81 01 0000000000000000:0000000000000000"}


def test_a_port_that_refuses_to_send_is_no_silent_sm(ibscope, adapter):
    with Watch(ibscope, source="--subscribe", env={**adapter, "UMAD_REFUSES": "1"}) as watch:
        assert "own mlx5_0 port 1 refuses to send" in watch.alert("subscription")["message"]
        watch.finish(0, signal.SIGTERM)
    assert watch.stderr.count("refuses to send MADs: Invalid argument") == 1 and not of_rule(watch.alerts, "sm_silent")
