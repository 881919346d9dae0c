"""Runs the program, and fails the test on a wrong exit status, a hang or a sanitizer's report."""
import json
import os
import re
import subprocess
from dataclasses import dataclass

HANG_SECONDS = 120
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL): \w+Sanitizer|: runtime error: ")


@dataclass
class Result:
    status: int
    raw: bytes
    stderr: str

    @property
    def stdout(self):
        """Fails where the output is not UTF-8."""
        return self.raw.decode()

    @property
    def lines(self):
        return self.stdout.splitlines()

    def json(self):
        return json.loads(self.stdout)

    def json_lines(self):
        return [json.loads(line) for line in self.raw.splitlines()]


class Program:
    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, status=0, stdin=b"", env=None, **options):
        """Runs to the end. `status` may be a number, a tuple of them or None; `env` adds to the environment."""
        with self.start(*arguments, env=env, **options) as process:
            return self.finish(process, status=status, stdin=stdin)

    def json(self, command, *arguments, **options):
        """ibscope.json("stats", path) adds --json and parses the document."""
        return self(command, "--json", *arguments, **options).json()

    def json_lines(self, command, *arguments, **options):
        """ibscope.json_lines("dump", path) adds --json and parses each line."""
        return self(command, "--json", *arguments, **options).json_lines()

    def start(self, *arguments, env=None, **options):
        """A subprocess.Popen with three pipes, unless `options` say otherwise. Hand it to finish()."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        # A sanitizer sees neither the blocks nor the locks of GLib's slice allocator.
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "G_SLICE": "always-malloc", **(env or {})}
        return subprocess.Popen([self.path, *map(str, arguments)], env=environment, **{**pipes, **options})

    @staticmethod
    def finish(process, status=0, stdin=b""):
        """Sends the rest of the input, waits for the end and checks it."""
        if process.stdin and process.stdin.closed:
            process.stdin = None
        try:
            stdout, stderr = process.communicate(stdin if process.stdin else None, timeout=HANG_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            raise
        result = Result(process.returncode, stdout or b"", (stderr or b"").decode(errors="backslashreplace"))
        assert not SANITIZER_REPORT.search(result.stderr), result.stderr
        if status is not None:
            allowed = status if isinstance(status, tuple) else (status,)
            assert result.status in allowed, f"{process.args}\n{result.stderr}"
        return result
