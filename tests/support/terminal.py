"""Runs a program to its end on a terminal."""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

from support.program import clean_environment, command_line, fail_on_sanitizer_report


def on_terminal(program, *words, typed=b"", columns=80):
    """The exit code, and all that the terminal was sent."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command, shown = command_line([*program.prefix, *words]), b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, env=clean_environment(program.env), **streams) as process:
        os.close(theirs)
        os.write(ours, typed)
        with contextlib.suppress(OSError):  # EIO is how a terminal ends
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    fail_on_sanitizer_report(command, shown.decode())
    return process.returncode, shown.decode()
