"""Seals that wait for a peer which is not there."""

import signal
from pathlib import Path

import pytest
import yaml

from limits.capped import assert_refused, capped, lasting
from limits.table import past
from support.msp import credential
from support.signer import enrolment, proposal

USER = credential()
QUICK_STOP = "--rollup-drain-timeout=1ms"


@pytest.fixture
def with_a_seal(start):
    """Starts a signer, and leaves one seal in its journal."""

    def started(*options):
        trust = yaml.safe_load(Path("trust").read_text()) | {"genesis": bytes(32).hex()}
        Path("trust").write_text(yaml.safe_dump(trust))
        files = ("--rollup-trust=trust", "--rollup-profile=profile", "--rollup-journal=journal")
        signer = start.signer(*files, *options)
        assert signer.enrol("alice", enrolment(signer.create_key("alice"), USER)).status == 200
        assert seal(signer)["mode"] == "rollup"
        return signer

    return started


def seal(signer):
    return signer.seal("alice", proposal(USER), mode="rollup").data


def test_a_backlog_that_an_option_has_made_small(with_a_seal):
    answer = seal(with_a_seal("--rollup-backlog=1", QUICK_STOP))
    assert (answer["mode"], answer["fallback"]) == ("inline", "backlog_full")


@pytest.mark.slow
@past("Roll-ups: The wait of a drain")
def test_a_drain_request(with_a_seal, limit):
    signer = with_a_seal(QUICK_STOP)
    with lasting(limit):
        assert signer.call("POST", "/v1/drain").refusal == limit.refusal


@pytest.mark.slow
@past("Roll-ups: The time in which")
def test_the_drain_command(with_a_seal, limit):
    address = with_a_seal(QUICK_STOP).service.address
    with lasting(limit):
        result = capped("signer", "drain", "--json", "--signer", address)
    assert_refused(result, limit, "still wait")


@pytest.mark.slow
@past("Roll-ups: Posting after SIGTERM")
def test_posting_after_sigterm(with_a_seal, limit):
    service = with_a_seal().service
    with lasting(limit):
        assert service.stop(signal.SIGTERM) == 0
    assert "stay in the journal until the next start: 1" in service.stderr
