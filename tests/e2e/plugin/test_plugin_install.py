"""The profile, and the two ways to install it with the plugin."""
import csv
import os
import subprocess
from xml.etree import ElementTree

import pytest

from support import paths
from support import wireshark as programs


def profile_lines(name):
    return [line for line in (programs.PROFILE / name).read_text().splitlines() if not line.startswith("#")]


def test_wireshark_lists_the_plugin_as_a_dissector(wireshark):
    rows = (line.split("\t") for line in wireshark.run("tshark", "-G", "plugins").stdout.splitlines())
    assert [row[2].lower() for row in rows if row[0].strip() == "ibscope.so"] == ["dissector"]


def test_every_filter_of_the_profile_compiles(wireshark):
    filters = [line.split("@")[2] for line in profile_lines("colorfilters")]
    filters += [row[2] for row in csv.reader(profile_lines("dfilter_buttons"))]
    results = wireshark.sharkd(*(("check", {"filter": text}) for text in filters))
    assert results == [{"status": "OK"}] * len(filters)


def test_the_profile_colours_troubles_and_fills_its_columns(wireshark, captures):
    names = ("frame.coloring_rule.name", "ibscope.analysis.retransmission", "ibscope.analysis.nak",
             "infiniband.bth.psn")
    capture = captures / "roce/loss.pcap"
    rows = wireshark.fields(capture, *names, options=["-C", "RDMA", "--color"])
    assert {row[0] for row in rows if row[1]} == {"Lost or resent"} and {row[0] for row in rows if row[2]} == {"NAK"}
    assert {"RDMA", "Acknowledgement"} <= {row[0] for row in rows}
    listing = ElementTree.fromstring(wireshark.tshark(capture, "-C", "RDMA", "-T", "psml").stdout)
    titles, *lines = ([cell.text or "" for cell in line] for line in listing)
    assert [line[titles.index("PSN")] for line in lines] == [row[3] for row in rows]


@pytest.mark.usefixtures("wireshark")
def test_the_plugin_brings_no_lua_into_wireshark():
    def names_lua(path):
        return "lua_pcall" in subprocess.check_output(["nm", path], text=True)
    assert names_lua(paths.BUILD / "lib/libibscope.so") and not names_lua(programs.PLUGIN)


def install_plugin(home, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "XDG_CONFIG_HOME"}
    return subprocess.run([paths.ROOT / "scripts/install-plugin", *arguments], check=True, text=True,
                          env={**environment, "HOME": str(home)}, stdout=subprocess.PIPE).stdout


@pytest.mark.usefixtures("wireshark")
def test_one_command_installs_for_the_user_and_keeps_their_edits(captures):
    with programs.public_folder() as home:
        install_plugin(home)
        programs.share(home)
        installed = programs.Wireshark(home, plugins=None)
        assert installed.matching(captures / "roce/rnr.pcap", "ibscope.analysis.rnr_nak", "-C", "RDMA")

        colours = home / ".config/wireshark/profiles/RDMA/colorfilters"
        colours.write_text("# mine\n")
        assert "Kept your" in install_plugin(home)
        install_plugin(home, "--remove")
        assert [path for path in home.glob(".*/**/*") if path.is_file() and ".cache" not in path.parts] == [colours]


@pytest.mark.usefixtures("wireshark")
def test_the_system_wide_install_goes_where_wireshark_looks(tmp_path):
    subprocess.run(["cmake", "--install", paths.BUILD, "--component", "wireshark", "--prefix", "/usr/local"],
                   check=True, env={**os.environ, "DESTDIR": str(tmp_path)}, stdout=subprocess.DEVNULL)
    listing = subprocess.check_output(["tshark", "-G", "folders"], text=True, stderr=subprocess.DEVNULL)
    folders = {name: path.strip().lstrip("/") for name, path in (line.split(":", 1) for line in listing.splitlines())}
    assert (tmp_path / folders["Global Plugins"] / "epan/ibscope.so").is_file()
    assert (tmp_path / folders["Global configuration"] / "profiles/RDMA/colorfilters").is_file()
