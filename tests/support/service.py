"""Runs a service for as long as a test needs it."""

import contextlib
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.paths import SELVAGE_BIN
from support.program import (
    TIMEOUT_S,
    clean_environment,
    command_line,
    describe,
    fail_on_sanitizer_report,
)

LISTENING = r"^listening on (\S+)\n"


class Service:
    """A running program. Its output goes to files, so that a full pipe never stalls it."""

    def __init__(self, command, env=None, cwd=None):
        self.command = command_line(command)
        self.address = None
        self._killed = False
        self._folder = tempfile.TemporaryDirectory(prefix="selvage-service-")
        self._stdout = Path(self._folder.name, "stdout")
        self._stderr = Path(self._folder.name, "stderr")
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                self.command,
                env=clean_environment(env),
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )

    @property
    def stdout(self):
        return self._stdout.read_text(errors="backslashreplace")

    @property
    def stderr(self):
        return self._stderr.read_text(errors="backslashreplace")

    @property
    def port(self):
        return int(self.address.rpartition(":")[2])

    def wait_for(self, pattern, timeout=TIMEOUT_S):
        """The first match of a regular expression in stdout or stderr, once there is one."""
        deadline = time.monotonic() + timeout
        while True:
            ended = self.process.poll() is not None
            if match := re.search(pattern, f"{self.stdout}\0\n{self.stderr}", re.MULTILINE):
                return match
            if ended or time.monotonic() > deadline:
                pytest.fail(f"{describe(self.command)} never printed {pattern!r}\n{self.stderr}")
            time.sleep(0.02)

    def stop(self, signal_number=signal.SIGTERM):
        """Sends the signal, unless the service has ended already, and gives its exit code."""
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(TIMEOUT_S)
        except subprocess.TimeoutExpired:
            self.kill()
            pytest.fail(f"{describe(self.command)} ignored signal {signal_number}\n{self.stderr}")

    def kill(self):
        """Ends it as a crash would."""
        self._killed = True
        self.process.kill()
        self.process.wait()

    def close(self, expect_success):
        with self._folder:
            seen_to_end = self.process.returncode is not None
            code = self.stop()
            fail_on_sanitizer_report(self.command, self.stderr)
            crashed = code < 0 and not self._killed
            if expect_success and (crashed or (code != 0 and not seen_to_end)):
                pytest.fail(f"{describe(self.command)} ended with {code}\n{self.stderr}")


class Services(contextlib.ExitStack):
    """Starts services and stops them, last first, when its `with` block ends."""

    def __call__(self, *args, env=None, cwd=None):
        """Starts `selvage ARGS` and waits for `listening on`. It must exit with 0 on SIGTERM."""
        service = Service([SELVAGE_BIN, *args], env, cwd)
        self.callback(service.close, expect_success=True)
        service.address = service.wait_for(LISTENING)[1]
        return service

    def other(self, *command, env=None, cwd=None):
        """Starts any other program. Use `wait_for` to learn when it is ready."""
        service = Service(command, env, cwd)
        self.callback(service.close, expect_success=False)
        return service
