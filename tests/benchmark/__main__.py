"""Runs the benchmark. Exits with 1 where a count is wrong or, at full size, a goal is missed."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES
from harness import Bench, WrongResult


def run(name, quick):
    print(f"{name}: {CASES[name].__doc__}", flush=True)
    good = True
    with tempfile.TemporaryDirectory(prefix="ibscope-benchmark-") as scratch:
        Path(scratch).chmod(0o755)  # tcpdump and tshark read it as other users
        try:
            for figure in CASES[name](Bench(Path(scratch), quick)):
                print(figure, flush=True)
                good &= quick or not figure.missed
        except (WrongResult, subprocess.CalledProcessError) as fault:
            print(f"  WRONG: {fault}", flush=True)
            return False
    return good


def main():
    listing = "\n".join(f"  {name:<14} {case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__, epilog=f"names:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all, which need 4 GB in TMPDIR")
    parser.add_argument("--quick", action="store_true", help="a hundredth of each workload, to try the benchmark")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(CASES):
        parser.error(f"there is no benchmark '{name}': --help lists them")
    if arguments.quick:
        print("A hundredth of each workload: the counts are checked, but the figures mean little.")
    return not all([run(name, arguments.quick) for name in arguments.names or CASES])


sys.exit(main())
