"""For the tests of `watch`: events to feed it, a running program to talk to, and servers to receive from it."""
import http.server
import itertools
import json
import shutil
import signal
import socket
import struct
import subprocess
import threading
import time
import urllib.request
from datetime import datetime

import pytest

from support import mad, pcap
from support.program import SANITIZER_REPORT

PATIENCE_SECONDS = 60
NO_PROXY = {"no_proxy": "*"}
STANDBY, MASTER = 2, 3
BASEBOARD, PORT_COUNTERS = 0x05, 0x12
# The link_flap of the first release, as a site may have copied it: a condition that a few traps begin.
FLAP_BY_TRAPS = '''rule "link_flap" {
    on = "notice", traps = {128}, threshold = 5, within = 60, resolve_after = 60, severity = "error" }
'''
_transactions = itertools.count(1)


def program(name):
    """The path of an installed program. Skips the test where there is none."""
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"needs {name}")


def until(probe, what="the condition"):
    """Waits for `probe` to return something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.01)
    return result


def trap(seconds, number, details=b"", **fields):
    return pcap.at(seconds, mad.trap(number, details, transaction_id=next(_transactions), **fields))


def link_trap(seconds, lid=2, build=mad.trap):
    return pcap.at(seconds, build(128, mad.switch_details(lid), issuer_lid=lid, transaction_id=next(_transactions)))


def port_trap(seconds, lid=2, port=1):
    return trap(seconds, 129, mad.port_details(lid, port), issuer_lid=lid)


def idle(seconds):
    """A frame that only moves the clock."""
    return pcap.at(seconds, mad.frame(mad.mad(BASEBOARD, mad.SEND, 0x20, transaction_id=next(_transactions))))


def sm_poll(seconds, lid, state=None):
    """A Get of SMInfo and, with a `state`, its answer. An SM's GUID is its LID and five hex zeros."""
    number = next(_transactions)
    records = [pcap.at(seconds, mad.frame(mad.smp(mad.GET, mad.SM_INFO, transaction_id=number), 9, lid))]
    if state is not None:
        info = struct.pack(">QQIB", lid << 20, 0, 0, state)
        records.append(pcap.at(seconds, mad.frame(mad.smp(mad.GET_RESP, mad.SM_INFO, info, transaction_id=number),
                                                  lid, 9)))
    return records


def counters(seconds, lid=2, port=1, symbol_errors=0, discards=0, sent_data=0, **header):
    data = struct.pack(">xBxxH8xH8xI", port, symbol_errors, discards, sent_data)
    answer = mad.perf(mad.GET_RESP, PORT_COUNTERS, data, transaction_id=next(_transactions), **header)
    return pcap.at(seconds, mad.frame(answer, lid, 9))


def of_rule(alerts, rule):
    return [alert for alert in alerts if alert["rule"] == rule]


def seconds(alert, key="time"):
    return round(datetime.fromisoformat(alert[key].replace("Z", "+00:00")).timestamp() - pcap.START_NS / 1e9, 3)


def states(alerts, rule):
    return [alert["state"] for alert in of_rule(alerts, rule)]


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE_SECONDS) as answer:
        return answer.read().decode()


class Watch:
    """`ibscope watch --json`, running. It reads ERF frames from a pipe unless `source` is another option."""

    def __init__(self, ibscope, *arguments, source="-", env=None, **options):
        self.process = ibscope.start("watch", "--json", source, *arguments, env={**NO_PROXY, **(env or {})}, **options)
        self.alerts, self.messages = [], []
        pipes = ((self.process.stdout, self.alerts, json.loads), (self.process.stderr, self.messages, bytes.decode))
        self.readers = [threading.Thread(target=self._collect, args=pipe) for pipe in pipes if pipe[0]]
        for reader in self.readers:
            reader.start()
        if source == "-":
            self._write(pcap.file_header(pcap.ERF))

    @staticmethod
    def _collect(pipe, lines, parse):
        for line in pipe:
            lines.append(parse(line))

    def _write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self._join()
        self.process.__exit__(None, None, None)

    def _join(self):
        self.process.wait(PATIENCE_SECONDS)
        for reader in self.readers:
            reader.join()

    @property
    def stderr(self):
        return "".join(self.messages)

    def send(self, *records):
        self._write(b"".join(map(pcap.encode_record, records)))

    def alert(self, rule, count=1, **members):
        """Waits for so many alerts of a rule with these members, and returns the last."""
        def found():
            return [alert for alert in of_rule(self.alerts, rule) if members.items() <= alert.items()][count - 1:]
        return until(found, lambda: f"{rule} {members} in {self.alerts}\n{self.stderr}")[0]

    def said(self, words, count=1):
        """Waits for so many lines of standard error with these words, and returns the last."""
        return until(lambda: [line for line in self.messages if words in line][count - 1:],
                     lambda: f"'{words}' in {self.stderr}")[0]

    def reload(self):
        seen = len(self.messages)
        self.process.send_signal(signal.SIGHUP)
        return until(lambda: self.messages[seen:], "a word about the reload")[0]

    def metrics_url(self):
        return self.said("serving ").split()[-1]

    def metrics(self):
        samples = (line.rsplit(" ", 1) for line in fetch(self.metrics_url()).splitlines() if line[0] != "#")
        return {name: int(value) for name, value in samples}

    def finish(self, status=0, by_signal=None):
        if by_signal:
            self.process.send_signal(by_signal)
        else:
            self.process.stdin.close()
        self._join()
        assert self.process.returncode == status and not SANITIZER_REPORT.search(self.stderr), self.stderr


def reserve_port(port=0):
    """A socket on loopback that refuses connections, so that the port stays ours while its server is down."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", port))
    return holder


class Receiver(http.server.ThreadingHTTPServer):
    """Keeps the JSON that is posted to it. It answers with `statuses` first, and not at all while `open` is clear."""

    def __init__(self, statuses=(), retry_after=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses, self.posts, self.paths, self.attempts = iter(statuses), [], set(), 0
        self.retry_after, self.times = retry_after, []
        self.open = threading.Event()
        self.open.set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def handle_error(self, *_):
        """A client that gave up waiting is no fault."""

    def __exit__(self, *_):
        self.open.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts += 1
        self.server.times.append(time.time())
        self.server.open.wait()
        status = next(self.server.statuses, 200) if self.headers["Content-Type"] == "application/json" else 415
        if status == 200:
            self.server.posts.append(body)
            self.server.paths.add(self.path)
        self.send_response(status)
        if status != 200 and self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        page = f"POST {self.path}".encode()  # as many servers' error pages have it
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, *_):
        pass


def run(*command, **options):
    """Runs a tool that must succeed, and returns what it printed."""
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          timeout=PATIENCE_SECONDS, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout
