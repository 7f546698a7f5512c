"""The optimised program, under caps that a late refusal would pass.

Sanitizers reserve too much memory for a cap. The cap on time counts CPU time, which a busy machine
does not stretch.
"""

import contextlib
import socket
import time

from support.paths import OPTIMISED
from support.program import TIMEOUT_S, Program
from support.service import LISTENING, Service, Services
from support.signer import DEV_TOKEN, Signer

MIB = 1 << 20
SLACK_BYTES = 48 * MIB
CPU_S = 10
REGISTRY_STACKS_BYTES = 64 * MIB
SCRYPT_BYTES = 64 * MIB  # of a new keystore


def command(holding=0, cpu_s=CPU_S):
    """`holding` is how many bytes it may take for its input."""
    caps = (f"--data={SLACK_BYTES + holding}", f"--cpu={cpu_s}", f"--stack={2 * MIB}")
    return "prlimit", "--core=0", *caps, OPTIMISED / "selvage"


def capped(*words, holding=0, cpu_s=CPU_S):
    """Runs it to its end. A kill by the cap on time fails the test."""
    program = Program(*command(holding, cpu_s), env={"SELVAGE_TOKEN": DEV_TOKEN})
    return program(*words, timeout=10 * TIMEOUT_S)


class CappedServices(Services):
    """A service that a cap has killed, or that does not stop cleanly, fails the test."""

    def __call__(self, *words, holding=0, cpu_s=CPU_S):
        service = Service([*command(holding, cpu_s), *words], {"SELVAGE_TOKEN": DEV_TOKEN})
        self.callback(service.close, expect_success=True)
        service.address = service.wait_for(LISTENING)[1]
        return service

    def signer(self, *options, **caps):
        words = ("signer", "--dev", "--workers", 1, "--listen", "127.0.0.1:0", *options)
        return Signer(self(*words, **caps), DEV_TOKEN)

    def registry(self, holding=0):
        words = ("registry", "--id", "a:1", "--listen", "127.0.0.1:0")
        return self(*words, holding=REGISTRY_STACKS_BYTES + holding)


def dial(service, timeout_s=TIMEOUT_S):
    return socket.create_connection(("127.0.0.1", service.port), timeout_s)


@contextlib.contextmanager
def lasting(limit, early_s=0.1):
    """The block must not end before the limit's time. A busy machine can only make it longer."""
    began = time.monotonic()
    yield
    assert time.monotonic() - began >= limit.seconds - early_s


def assert_refused(result, row, cause):
    """As the table says, and with `cause` in the error. Checks the JSON too, if there is any."""
    status, code = row.exit
    assert result.returncode == status, result.stderr
    assert cause in result.stderr, result.stderr
    if result.stdout.startswith("{"):
        assert result.json()["error"]["code"] == code


def sparse(path, size, start=b""):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(size)
    return path
