"""Runs a program to its end: in a clean environment, under a timeout, and without a crash."""

import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass

import pytest

TIMEOUT_S = 60
SANITIZER_OPTIONS = ("ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")
INHERITED = ("PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "LD_LIBRARY_PATH", *SANITIZER_OPTIONS)
SANITIZER_REPORT = re.compile(r"==\d+==.*Sanitizer|SUMMARY: \w+Sanitizer|:\d+:\d+: runtime error: ")


def clean_environment(extra=None):
    """Leaves out the developer's own SELVAGE_* and CORE_PEER_*. A value of None unsets a name."""
    merged = {name: os.environ.get(name) for name in INHERITED} | (extra or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def command_line(words):
    """Paths and numbers become text; bytes stay, so that a test can pass what is not UTF-8."""
    return [word if isinstance(word, bytes) else str(word) for word in words]


def describe(command):
    return shlex.join(os.fsdecode(word)[:200] for word in command)


def fail_on_sanitizer_report(command, stderr):
    # A sanitizer exits with 1, as a failed check does, so only the text can tell them apart.
    if SANITIZER_REPORT.search(stderr):
        pytest.fail(f"sanitizer report from {describe(command)}\n{stderr}")


@dataclass
class Result:
    returncode: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode()

    def json(self):
        return json.loads(self.stdout_bytes)


class Program:
    """`program(*args)` gives a Result. `program.ok(*args)` also insists on exit code 0."""

    def __init__(self, *prefix, env=None, timeout=TIMEOUT_S):
        self.prefix = prefix
        self.env = env or {}
        self.timeout = timeout

    def __call__(self, *args, stdin=b"", env=None, cwd=None, timeout=None):
        command = command_line([*self.prefix, *args])
        done = subprocess.run(
            command,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=clean_environment(self.env | (env or {})),
            cwd=cwd,
            timeout=timeout or self.timeout,
            capture_output=True,
        )
        stderr = done.stderr.decode(errors="backslashreplace")
        fail_on_sanitizer_report(command, stderr)
        if done.returncode < 0:
            pytest.fail(f"{describe(command)} died of signal {-done.returncode}\n{stderr}")
        return Result(done.returncode, done.stdout, stderr)

    def ok(self, *args, **options):
        result = self(*args, **options)
        if result.returncode != 0:
            command = describe(command_line([*self.prefix, *args]))
            stdout = result.stdout_bytes.decode(errors="backslashreplace")
            pytest.fail(f"{command} exited with {result.returncode}\n{stdout}{result.stderr}")
        return result
