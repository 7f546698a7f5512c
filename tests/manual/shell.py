"""One interactive session of bash: variables and jobs last from one command to the next."""

import contextlib
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import time

import pytest

from support.program import TIMEOUT_S, Result, clean_environment

READY = re.compile(r"^(listening|.*operations) on ", re.MULTILINE)


def commands_in(script):
    """Splits where a shell would stop asking for more lines."""
    command = ""
    for line in f"{script.rstrip()}\n".splitlines(keepends=True):
        command += line
        if _is_whole(command):
            if shlex.split(command.partition("<<")[0], comments=True):
                yield command
            command = ""
    assert not command, f"unfinished: {command}"


def _is_whole(command):
    if document := re.search(r"<<'?(\w+)", command):
        return command.endswith(f"\n{document[1]}\n")
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return False
    return not command.endswith(("\\\n", "|\n", "&&\n"))


class Shell(contextlib.AbstractContextManager):
    """Works in `cwd`, and keeps each command and its output in `records`."""

    def __init__(self, cwd, records, env):
        self._records = records
        self._count = 0
        self._keyboard, self._terminal = pty.openpty()
        self._bash = subprocess.Popen(
            ["bash", "-u", "-o", "pipefail"],
            cwd=cwd,
            env=clean_environment(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[self._terminal],
            start_new_session=True,
            text=True,
        )

    def __exit__(self, *_):
        with self._bash:
            os.killpg(self._bash.pid, signal.SIGKILL)
        os.close(self._keyboard)
        os.close(self._terminal)

    def type(self, line):
        """For the next command that asks a question."""
        os.write(self._keyboard, f"{line}\n".encode())

    def __call__(self, command):
        """Returns when the command has ended or, if it ends in `&`, when its service is ready."""
        self._count += 1
        script, out, err = (self._records / f"{self._count}.{end}" for end in ("sh", "out", "err"))
        script.write_text(command)
        source, stdout, stderr = (shlex.quote(str(path)) for path in (script, out, err))
        status = self._ask(f". {source} <&{self._terminal} >{stdout} 2>{stderr}; echo $?")
        if not status:
            pytest.fail(f"the shell did not come back from:\n{command}{err.read_text()}")
        if re.search(r"&\s*(#.*)?\s*\Z", command):
            self._await_service(command, out, err)
        return Result(int(status), out.read_bytes(), err.read_text())

    def _await_service(self, command, out, err):
        deadline = time.monotonic() + TIMEOUT_S
        while not READY.search(out.read_text() + err.read_text()):
            if self._ask("kill -0 $! 2>/dev/null; echo $?") != "0" or time.monotonic() > deadline:
                pytest.fail(f"no service came of:\n{command}{err.read_text()}")
            time.sleep(0.02)

    def _ask(self, line):
        print(line, file=self._bash.stdin, flush=True)
        answered = select.select([self._bash.stdout], [], [], TIMEOUT_S)[0]
        return self._bash.stdout.readline().strip() if answered else ""
