"""What needs a library that the build left out, or that the machine lacks, says so. All else works."""
import shutil
import subprocess

import pytest

from support import paths, program, sysfs

LOSS = paths.CAPTURES / "roce/loss.pcap"
SONAMES = {"libcurl": 4, "libmicrohttpd": 12, "libibumad": 3, "libibverbs": 1}


@pytest.fixture(params=["left out", "unloadable"])
def lacking(request, ibscope, tmp_path):
    """The program, and an environment in which it has none of the optional libraries."""
    if request.param == "left out":
        return program.Program(paths.BUILD / "tests/bare/ibscope_bare"), {}
    for name, version in SONAMES.items():
        (tmp_path / f"{name}.so.{version}").touch()
    return ibscope, {"LD_LIBRARY_PATH": str(tmp_path)}


@pytest.mark.parametrize("arguments, library", [
    ([LOSS, "--sink", "webhook:http://127.0.0.1:1/"], "libcurl"),
    ([LOSS, "--sink", "alertmanager:http://127.0.0.1:1"], "libcurl"),
    ([LOSS, "--metrics", "0"], "libmicrohttpd"),
    (["--subscribe"], "libibumad"),
    (["--poll-counters", "1m"], "libibumad"),
])
def test_watch_names_the_library(lacking, arguments, library):
    ibscope, env = lacking
    message = ibscope("watch", *arguments, env=env, status=2).stderr
    assert library in message and "install" in message and message.count("\n") == 1


def test_devices_names_the_library_and_shows_what_sysfs_knows(lacking, tmp_path):
    ibscope, env = lacking
    words = "needs the library libibverbs" if env else "without libibverbs"
    assert words in ibscope("devices", env={**env, **sysfs.write(tmp_path / "none")}).stdout
    machine = sysfs.write(tmp_path / "one", made_0=sysfs.INFINIBAND_ADAPTER)
    device, = ibscope.json("devices", env={**env, **machine})["devices"]
    assert words in device["query_error"] and device["ports"][0]["lid"] == 28


def test_alerts_need_none_of_them(lacking):
    ibscope, env = lacking
    assert "Packets lost" in ibscope("watch", LOSS, env=env).stdout


def test_without_apt_the_packages_are_named_for_dnf(tmp_path):
    """On a PATH with no apt-get, and an rpm that knows of every package but two."""
    (tmp_path / "rpm").write_text('#!/bin/bash\n[[ $* != *lua-devel && $* != *glib2-devel ]]\n')
    (tmp_path / "rpm").chmod(0o755)
    for tool in "dirname", "realpath", "mkdir", "flock":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run([paths.ROOT / "scripts/run", "--version"], capture_output=True, text=True,
                          env={"PATH": tmp_path, "IBSCOPE_BUILD": tmp_path / "build"})
    assert "dnf install --enablerepo=crb glib2-devel lua-devel\n" in done.stderr
    assert (done.returncode, done.stdout) == (2, "")
