"""An endorser's key on the signer: its enrolment by an issuer there, and its roll-ups."""

import base64
import hashlib

import pytest
import yaml

from support.block_files import read_blocks
from support.consortium import findings
from support.msp import credential
from support.rollups import RollingSigner, start_rolling
from support.signer import Signer, endorsement_subject
from support.verifier import prefixed
from support.wire import field, one

PEER = credential("peer9", issuer=credential("ca"))
PREDECESSOR = 9  # in a roll-up's body


@pytest.fixture
def enrol(consortium, serve):
    """Enrols the latest version of the key `peer`."""
    start_rolling(serve, consortium)
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.run.ok("signer", "create-key", "peer", "--role", "endorser", "--seal-mode", "rollup")
    certificate = consortium.dir / "peer.pem"
    certificate.write_bytes(PEER.certificate_pem)
    options = ("--key", "peer", "--cert", certificate, "--address", "127.0.0.1:7051")
    return lambda *more: consortium.enrol(*options, *more, issuer=issuer)


def seal(consortium, signer):
    """Gives the digest of a new seal in roll-up mode."""
    genesis = bytes.fromhex(yaml.safe_load(consortium.trust.read_text())["genesis"])
    subject = endorsement_subject(PEER, genesis)
    answer = signer.seal_subject(subject).data
    assert (answer["key"], answer["mode"]) == ("peer", "rollup")
    sealed = base64.b64decode(answer["seal"])
    covered = sealed.removesuffix(field(5, one(sealed, 5)))
    parts = b"selvage endorsement seal v1", genesis, covered, subject["hash"], subject["endorser"]
    return hashlib.sha384(b"".join(map(prefixed, parts))).digest()


def rollup_of(consortium, signer, digest):
    drained = signer.call("POST", "/v1/drain", {}).data
    assert findings(consortium.audit(drained)) == []
    calls = [call for block in read_blocks(consortium.network.ledger) for call in block.valid_calls]
    (rollup,) = [rollup for call in calls for rollup in call.rollups if digest in rollup]
    return one(rollup, 3)


def test_an_issuer_enrols_it_and_it_rolls_up(consortium, enrol):
    key_id = enrol()["key_id"]
    enrolment = consortium.api.key("peer")["keys"]["1"]["enrolment"]
    assert (enrolment["version"], enrolment["address"]) == (2, "127.0.0.1:7051")
    digest = seal(consortium, consortium.api)
    assert one(rollup_of(consortium, consortium.api, digest), 3).hex() == key_id


def test_its_next_version_proves_what_a_replica_still_held(consortium, serve, enrol):
    first = enrol()["key_id"]
    replica = RollingSigner(serve, consortium, "replica").start()
    digest = seal(consortium, Signer(replica.service, consortium.token))
    replica.service.kill()

    consortium.run.ok("signer", "rotate-key", "peer")
    second = enrol("--key-version", "2")["key_id"]
    consortium.revoke("--key", "peer", "--key-version", "1", "--grace", "0s")
    rollup = rollup_of(consortium, Signer(replica.start().service, consortium.token), digest)
    assert (one(rollup, 3).hex(), one(rollup, PREDECESSOR).hex()) == (second, first)
