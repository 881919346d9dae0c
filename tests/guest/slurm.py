#!/usr/bin/python3
"""Runs the recipe of docs/jobs.md under Slurm, with two nodes on this machine.

    sudo tests/guest/slurm.py build/bin/ibscope

It needs root and Debian's slurmctld, slurmd, slurm-client and munge, so it is no part of the default tests. The daemons
live in namespaces of their own, and end with it. The two ranks play a sample to each other, and fail as NCCL would.
"""
import csv
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import job_logs, paths, pcap  # noqa: E402

SAMPLE = "roce/access-error"
TRUTH = paths.expected(SAMPLE)
HOSTS = list(TRUTH["hosts"].values())
CLUSTER = r"""set -e
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=gpu1(203.0.113.1)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
NodeName=gpu[1-2] NodeAddr=203.0.113.[1-2]
PartitionName=all Nodes=ALL Default=YES
END
    echo CgroupPlugin=cgroup/v1 >cgroup.conf  # unlike v2, it needs no systemd, and here makes no group
    chmod 755 . && mkdir state spool-gpu1 spool-gpu2
    mount -t tmpfs none /run
    ip netns add gpu2
    for link in eth0 rdma0; do ip link add $link type veth peer name $link netns gpu2; done
    mungekey --keyfile munge.key
    munged --key-file munge.key --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \
        --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
    node='hostname gpu$0; mount -t tmpfs none /var/tmp; ip address add 203.0.113.$0/24 dev eth0
        for link in lo eth0 rdma0; do ip link set $link up; done; slurmd -L "$PWD/gpu$0.log"'
    nsenter --net=/run/netns/gpu2 unshare --uts --mount sh -ec "$node" 2
    unshare --uts --mount sh -ec "$node; slurmctld -L $PWD/slurmctld.log" 1
    PORT='-i rdma0' timeout 120 sbatch --wait --nodes=2 --ntasks-per-node=1 capture-job.sh "$@"
"""


def play_rank():
    """Each rank sends its host's frames, once it has received those that came before them."""
    rank = int(os.environ["SLURM_PROCID"])
    print(*job_logs.start(rank + 1, rank, 2), sep="\n", flush=True)
    wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    wire.bind(("rdma0", 0x0800))
    if rank == 1:
        Path("ready").touch()
    subprocess.run(["sh", "-c", "until [ -e ready ]; do sleep 0.1; done"], check=True)
    for frame in (record.data for record in pcap.read(paths.CAPTURES / f"{SAMPLE}.pcap").records):
        if frame[36:38] != (4791).to_bytes(2, "big"):
            continue
        if frame[26:30] == socket.inet_aton(HOSTS[rank]):
            wire.send(frame)
        else:
            wire.recv(len(frame))
    if rank == 0:
        print(job_logs.completion(1, 2, 10, addresses=HOSTS))
        sys.exit(7)


def run_recipe(program, folder):
    recipe, = re.findall(r"```bash\n(.*?)```", (paths.ROOT / "docs/jobs.md").read_text(), re.S)
    (folder / "capture-job.sh").write_text(recipe)
    done = subprocess.run(["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "bash", "-c", CLUSTER,
                           "cluster", Path(__file__).resolve(), "--rank"],
                          cwd=folder, env={"PATH": f"{program.parent}:/usr/sbin:/usr/bin"})
    out = folder / "job-1"
    for path in *folder.glob("slurm-1.out"), *(out.glob("*.txt") if done.returncode == 7 else folder.rglob("*.log")):
        print(f"== {path.name}\n{path.read_text()}")
    assert done.returncode == 7, "the program's exit status is the job's"
    for node in "gpu1", "gpu2":
        rows = list(csv.DictReader((out / f"{node}.csv").read_text().splitlines()))
        assert {row["node"] for row in rows} == {node}
        assert sum(int(row["packets"]) for row in rows) == TRUTH["roce_frames"]
    assert "gpu1 ---> gpu2" in (out / "locate.txt").read_text()
    assert re.search(r"gpu1 .* QP 0x11 > gpu2 .*: remote_access_error", (out / "explain.txt").read_text())


if __name__ == "__main__":
    if sys.argv[1] == "--rank":
        play_rank()
    else:
        with tempfile.TemporaryDirectory() as name:
            run_recipe(Path(sys.argv[1]).resolve(), Path(name))
