"""`watch --local-counters`, on what Soft-RoCE's counters said before and after each recording."""
import contextlib
import signal

import pytest

from support import paths, sysfs
from support.watching import Watch, of_rule


@contextlib.contextmanager
def watching(ibscope, root, **devices):
    environment = sysfs.write(root, **{name: {f"ports/1/{key}": str(value) for key, value in counters.items()}
                                       for name, counters in devices.items()})
    with Watch(ibscope, source="--local-counters", env=environment) as watch:
        watch.said("each second")
        yield watch
        watch.finish(by_signal=signal.SIGTERM)


def put(root, device, counters):
    for key, value in counters.items():
        (root / "new").write_text(f"{value}\n")
        (root / "new").replace(root / "class/infiniband" / device / "ports/1" / key)


def kinds(watch, device=""):
    return {alert["kind"] for alert in of_rule(watch.alerts, "finding") if device in alert["where"]}


@pytest.mark.parametrize("scenario", ["loss", "loss-before-tap", "rnr", "write-multi-qp"])
def test_each_end_finds_what_the_capture_shows(ibscope, tmp_path, scenario):
    def recorded(host, when):
        text = (paths.CAPTURES / f"roce/{scenario}.truth/{host}.counters.{when}").read_text()
        return dict(line.split(":") for line in text.splitlines())

    with watching(ibscope, tmp_path, rxe_a=recorded("a", "before"), rxe_b=recorded("b", "before")) as watch:
        watch.process.send_signal(signal.SIGSTOP)
        for host in "ab":
            put(tmp_path, f"rxe_{host}", recorded(host, "after"))
        watch.process.send_signal(signal.SIGCONT)
    findings = ibscope.json("stats", paths.CAPTURES / f"roce/{scenario}.pcap")["findings"]
    wanted = {finding["kind"] for finding in findings if finding["severity"] != "info"}
    assert kinds(watch, "rxe_a port 1") == kinds(watch, "rxe_b port 1") == wanted


def test_what_comes_again_after_an_rnr_nak_is_no_loss(ibscope, tmp_path):
    """Soft-RoCE's counts, from a receiver that posted its buffers slowly."""
    rises = {"hw_counters/duplicate_request": 12, "hw_counters/out_of_seq_request": 10, "hw_counters/send_rnr_err": 10}
    zeros = dict.fromkeys(rises, 0)
    with watching(ibscope, tmp_path, rxe_slow=zeros, rxe_lossy=zeros) as watch:
        watch.process.send_signal(signal.SIGSTOP)
        put(tmp_path, "rxe_slow", rises)
        put(tmp_path, "rxe_lossy", {"hw_counters/duplicate_request": 12})
        watch.process.send_signal(signal.SIGCONT)
    assert kinds(watch, "rxe_slow") == {"rnr_stall"} and kinds(watch, "rxe_lossy") == {"packet_loss"}


def test_old_counts_are_no_news_and_a_wrap_is_no_reset(ibscope, tmp_path):
    counters = {"hw_counters/packet_seq_err": 2**32 - 2, "hw_counters/out_of_buffer": 900,
                "hw_counters/req_remote_access_errors": 7, "hw_counters/rp_cnp_ignored": "N/A"}
    with watching(ibscope, tmp_path, mlx5_0=counters) as watch:
        put(tmp_path, "mlx5_0", {"hw_counters/packet_seq_err": 3, "hw_counters/out_of_buffer": 0})
    assert kinds(watch) == {"packet_loss"} and ": 5 NAKs" in watch.alerts[0]["message"]


def test_timeouts_that_end_a_request_are_a_dead_peer_and_no_loss(ibscope, tmp_path):
    names = "hw_counters/req_transport_retries_exceeded", "hw_counters/local_ack_timeout_err"
    with watching(ibscope, tmp_path, mlx5_0=dict.fromkeys(names, 0)) as watch:
        put(tmp_path, "mlx5_0", {names[1]: 7, names[0]: 1})
    assert kinds(watch) == {"peer_stopped_answering"}


def test_port_errors_are_those_of_a_poll(ibscope, tmp_path):
    counters = {"counters/symbol_error": 500, "counters/port_rcv_errors": 4}
    with watching(ibscope, tmp_path, mlx5_0=counters, mlx5_1=counters) as watch:
        put(tmp_path, "mlx5_1", {"counters/symbol_error": 712})
    alert, = [alert for alert in of_rule(watch.alerts, "counter_errors") if alert["state"] == "firing"]
    assert "mlx5_1 port 1" in alert["where"] and "212" in alert["message"]


def test_a_reading_that_fails_is_no_reset_and_a_stuck_counter_is_named(ibscope, tmp_path):
    counters = {"counters/symbol_error": "N/A (no PMA)", "counters/link_downed": 255, "counters/port_rcv_errors": 0}
    with watching(ibscope, tmp_path, mlx5_0=counters) as watch:
        put(tmp_path, "mlx5_0", {"counters/symbol_error": 500})
        assert "link_downed_counter of" in watch.said("at its maximum")
        put(tmp_path, "mlx5_0", {"counters/port_rcv_errors": 300})
    alert, = [alert for alert in of_rule(watch.alerts, "counter_errors") if alert["state"] == "firing"]
    assert "300" in alert["message"] and "500" not in alert["message"]


def test_no_port_is_an_error(ibscope, tmp_path):
    environment = sysfs.write(tmp_path, mlx5_0=sysfs.INFINIBAND_ADAPTER)
    assert "no such RDMA port" in ibscope("watch", "--local-counters", "-d", "mlx5_9", env=environment, status=2).stderr
