"""From OpenSM on ibsim, through `watch --subscribe --query-ports`, to Alertmanager with the packaged configuration."""
import contextlib
import sys

import pytest

from support import limits, paths
from support.simulator import RECORDER, Simulator, subscriber
from support.watching import Receiver, of_rule, run, until

pytestmark = [pytest.mark.skipif(paths.sanitized(), reason=limits.SANITIZED),
              pytest.mark.skipif(paths.cmake_option("UMAD_FOUND") != "1", reason="built without libibumad")]


@contextlib.contextmanager
def site(ibscope, folder, manager, spines, leaves, hosts):
    (folder / "fabric.txt").write_text(
        run(sys.executable, RECORDER / "fattree.py", f"--spines={spines}", f"--leaves={leaves}", f"--hosts={hosts}"))
    with Receiver() as pager, Receiver() as tickets, Simulator(folder, folder / "fabric.txt") as lab:
        packaged = (paths.ROOT / "packaging/prometheus/alertmanager.yml").read_text()
        packaged = packaged.replace("https://pager.example.org", pager.url)
        (manager.folder / "alertmanager.yml").write_text(packaged.replace("https://tickets.example.org", tickets.url))
        manager.start()
        options = "--query-ports", "--label", "subnet=hall-a", "--sink", f"alertmanager:{manager.url}"
        with subscriber(ibscope, lab, *options, node="node002", lid=101, sm="node001",
                        sm_settings=["sweep_interval 10"], ready="surveyed") as watch:
            yield lab, watch, pager


def test_reboots_page_nobody_and_a_dead_leaf_pages_once(ibscope, tmp_path, manager):
    with site(ibscope, tmp_path, manager, 2, 3, 4) as (lab, watch, pager):
        for command in "Clear", "ReLink":
            lab.type("\n".join(f'{command} "node{n:03}"' for n in range(3, 9)))
            watch.alert("hosts_down", where="node[003-008]", state="firing" if command == "Clear" else "resolved")
        assert not pager.posts

        lab.type('Clear "leaf03"')
        [page] = until(lambda: pager.posts)[0]["alerts"]
        assert page["labels"]["alertname"] == "switch_down" and "node[009-012]" in page["annotations"]["summary"]
        lab.type('ReLink "leaf03"')
        watch.alert("switch_down", state="resolved")
        assert len(pager.posts) == 1
        assert {alert["rule"] for alert in watch.alerts if alert["severity"] != "info"} == {"hosts_down", "switch_down"}


def test_swapped_cables_are_seen_without_a_sweep_in_view(ibscope, tmp_path, manager):
    with site(ibscope, tmp_path, manager, 1, 2, 3) as (lab, watch, _):
        lab.type('Unlink "leaf01"[3]\nUnlink "leaf02"[1]')
        watch.alert("hosts_down")
        lab.type('Link "leaf01"[3] "node004"[1]\nLink "leaf02"[1] "node003"[1]')

        def cables():
            return {(link["a"]["port"], link["b"]["name"]) for alert in of_rule(watch.alerts, "recabled")
                    for link in alert["links"]}
        until(lambda: cables() == {(3, "node004 mlx5_0"), (1, "node003 mlx5_0")}, lambda: watch.alerts)
