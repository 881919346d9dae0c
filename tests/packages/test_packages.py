"""What scripts/package made. scripts/test-packages runs these, as root, and makes their chroot."""
import http.server
import json
import os
import re
import shutil
import ssl
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("IBSCOPE_BUILD", "build-package")
LOSS = ROOT / "captures/roce/loss.pcap"


def run(*command, status=(0,)):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env={"PATH": os.environ["PATH"]})
    assert done.returncode in status, done.stdout + done.stderr
    return done


def made(pattern):
    return max(BUILD.glob(pattern), key=os.path.getmtime)


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    """Debian 11's base system, with the tarball unpacked in /opt."""
    folder = tmp_path_factory.mktemp("chroot") / "root"
    run("cp", "-a", BUILD / "debian-11", folder)
    run("tar", "-C", folder / "opt", "-xf", made("ibscope-*-linux-x86_64.tar.gz"))
    shutil.copy(LOSS, folder)
    yield folder
    shutil.rmtree(folder)


def ibscope(system, *arguments, program="/opt/ibscope/bin/ibscope", **options):
    return run("chroot", "--userspec=nobody", system, program, *arguments, **options)


def check_stats(done):
    expected = json.loads(LOSS.with_suffix(".expected.json").read_text())
    assert json.loads(done.stdout)["capture"]["rdma_frames"] == expected["roce_frames"]


def test_it_runs_with_nothing_installed(system):
    assert not list(system.glob("usr/lib/*/libglib*"))
    check_stats(ibscope(system, "stats", "--json", "/loss.pcap"))
    assert "serving http://" in ibscope(system, "watch", "/loss.pcap", "--metrics", "0").stderr


def test_it_runs_from_any_folder_by_a_link_and_among_other_libraries(system, tmp_path):
    (tmp_path / "ibscope").symlink_to(system / "opt/ibscope/bin/ibscope")
    (tmp_path / "libglib-2.0.so.0").touch()
    check_stats(run("env", f"LD_LIBRARY_PATH={tmp_path}", tmp_path / "ibscope", "stats", "--json", LOSS))


def test_the_rdma_libraries_are_the_sites(system):
    assert "needs the library libibverbs.so.1" in ibscope(system, "devices").stdout
    assert "needs the library libibumad.so.3" in ibscope(system, "watch", "--subscribe", status=(2,)).stderr


def test_no_symbol_is_newer_than_glibc_2_28(system):
    symbols = run("objdump", "-T", system / "opt/ibscope/bin/ibscope", *system.glob("opt/ibscope/lib/ibscope/*")).stdout
    versions = [tuple(map(int, each.split("."))) for each in re.findall(r"GLIBC_([\d.]+)", symbols)]
    assert max(versions) <= (2, 28)


def test_each_library_has_its_licence_and_no_path_of_the_build(system):
    licences = system / "opt/ibscope/share/doc/ibscope/licenses"
    packages = dict(re.findall(r"^(\S+\.so\S*): (\S+)", (licences / "README").read_text(), re.M))
    libraries = list(system.glob("opt/ibscope/lib/ibscope/*"))
    assert {library.name for library in libraries} == set(packages) > {"libcurl.so.4"}
    for library in libraries:
        assert {file.name for file in (licences / packages[library.name]).iterdir()} - {"recipe.yaml"}
        assert bytes(BUILD) not in library.read_bytes()


@pytest.mark.parametrize("bundle", ["etc/ssl/certs/ca-certificates.crt", "etc/pki/tls/certs/ca-bundle.crt"])
@pytest.mark.parametrize("trusted", ["server", "stranger"])
def test_https_trusts_the_systems_certificates_alone(system, tmp_path, bundle, trusted):
    posts = []

    class Hook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    for name in "server", "stranger":
        run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}", "-addext",
            "subjectAltName=IP:127.0.0.1", "-keyout", tmp_path / f"{name}.key", "-out", tmp_path / name)
    (system / bundle).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(tmp_path / trusted, system / bundle)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server", tmp_path / "server.key")
    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        done = ibscope(system, "watch", "/loss.pcap", "--sink", f"webhook:https://127.0.0.1:{server.server_port}/",
                       status=range(5))
        server.shutdown()
    (system / bundle).unlink()
    assert (b"Packets lost" in b"".join(posts)) == (trusted == "server")
    assert ("certificate" in done.stderr) == (trusted == "stranger")


def test_the_portable_rpm_installs_and_runs(system):
    package = made("ibscope-portable-*.rpm")
    needs = run("rpm", "-qpR", package).stdout.splitlines()
    assert [line for line in needs if "rpmlib" not in line] == ["glibc >= 2.28"]
    run("rpm", "--root", system, "--install", "--nodeps", package)
    check_stats(ibscope(system, "stats", "--json", "/loss.pcap", program="/usr/bin/ibscope"))


def test_the_programs_rpm_needs_no_optional_library():
    needs = run("rpm", "-qpR", made("ibscope-[0-9]*.rpm")).stdout
    assert "libglib-2.0.so.0" in needs and not re.search("wireshark|curl|microhttpd|umad|verbs", needs)


@pytest.mark.parametrize("name, licence", [("ibscope", "BSD-2-Clause"), ("ibscope-wireshark", "GPL-2.0-or-later")])
def test_an_rpm_names_its_licence(name, licence):
    assert run("rpm", "-qp", "--queryformat", "%{LICENSE}", made(f"{name}-[0-9]*.rpm")).stdout == licence


def test_rpmlint_finds_no_error():
    done = run("rpmlint", "--rpmlintrc", ROOT / "packaging/rpmlintrc", *BUILD.glob("*.rpm"))
    assert " 0 errors" in done.stdout
