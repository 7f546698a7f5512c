"""A load whose peer fails every call, or answers none."""

import itertools
import json

import grpc
import pytest

from limits.capped import MIB, command
from limits.profile import profile_with
from limits.relay import relay
from limits.table import past
from support.guard import eventually
from support.program import TIMEOUT_S
from support.scripted_peer import fail, stall
from support.signer import DEV_TOKEN


@pytest.fixture
def load(start):
    """Starts a load of `count` transactions, all due within a tenth of a second."""

    def started(count, *options, endorse=stall, **caps):
        sandbox = start("sandbox", "--dir=sandbox", "--listen=127.0.0.1:0")
        peer = relay(start, {"Endorse": endorse}, sandbox.address)
        words = ("load", "--json", profile_with("sandbox/org1-user1.yaml", peer=peer), *options)
        words += ("--rate", count * 10, "--duration=100ms", "asset", "Put", "{key}", "{payload}")
        return start.other(*command(**caps), *words, env={"SELVAGE_TOKEN": DEV_TOKEN})

    return started


def causes(service):
    assert service.process.wait(5 * TIMEOUT_S) == 1, service.stderr
    return {each["cause"]: each["count"] for each in json.loads(service.stdout)["failures"]}


@pytest.mark.slow
@past("Load: Transactions in flight")
def test_transactions_in_flight(load, limit):
    found = causes(load(limit.most + 7, "--timeout=45s", holding=64 * MIB))
    assert found == {"endorse.timeout": limit.most, "endorse.not_sent": 7}


@pytest.mark.slow
@past("Load: Proposals in flight")
def test_bytes_in_flight(load, limit):
    fitting, large = limit.most // (16 * MIB), f"--payload-bytes={16 * MIB}"
    found = causes(load(fitting + 7, large, "--timeout=55s", holding=5 * limit.most, cpu_s=60))
    assert found == {"endorse.timeout": fitting, "endorse.not_sent": 7}


@past("Load: Calls of the signer")
def test_calls_of_the_signer(start, load, limit):
    """A connection takes one call at a time, and stays open while the peer stalls."""
    signer, count = start.signer(), 3 * limit.most
    signer.create_key("alice")
    options = ("--seal=alice", "--sign-delay=100ms", "--signer", signer.service.address)
    running = load(count, *options, holding=32 * MIB)
    sealed = 'requests_total{route="/v1/seal/{}",outcome="ok"}'
    eventually(lambda: signer.metrics().get(sealed) == count)
    eventually(lambda: signer.metrics()["connections"] == limit.most + 1)  # and the one that asks
    running.kill()


@past("Load: Causes of failure")
def test_causes_of_failure(load, limit):
    codes = map("".join, itertools.product("abcdefgh", repeat=3))

    def refuse(context):
        said = f"selvage guard refused (code={next(codes)}, retry=no)"
        fail(grpc.StatusCode.ABORTED, "failed", ("peer", "Org1MSP", said))(context)

    found = causes(load(limit.most + 7, endorse=refuse, holding=32 * MIB))
    assert (len(found), found["other"]) == (limit.most, 8)
