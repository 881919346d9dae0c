"""Runs the program with a pseudo-terminal as its standard output."""
import contextlib
import fcntl
import os
import re
import select
import struct
import termios
import tty

from support.program import HANG_SECONDS

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def plain(text):
    return ESCAPE.sub("", text)


class Terminal:
    def __init__(self, ibscope, *arguments, columns=80, rows=24, env=None):
        self.ibscope, self.received = ibscope, b""
        self.master, slave = os.openpty()
        tty.setraw(slave)
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = ibscope.start(*arguments, stdout=slave, env={"TERM": "xterm", "NO_COLOR": "", **(env or {})})
        os.close(slave)

    def _receive(self):
        assert select.select([self.master], [], [], HANG_SECONDS)[0], "the program prints nothing"
        with contextlib.suppress(OSError):  # Linux gives EIO once the other end is closed
            data = os.read(self.master, 65536)
            self.received += data
            return data

    def wait_for(self, text):
        while text.encode() not in self.received:
            assert self._receive(), f"{text!r} never came: {self.received!r}"

    def finish(self, status=0):
        """All that was printed."""
        while self._receive():
            pass
        os.close(self.master)
        self.ibscope.finish(self.process, status=status)
        return self.received.decode()
