"""docs/security.md under a rule on everything, on real Fabric.

The forger has every ECDSA key and one enrolled client key. Fabric takes each forgery as valid.
"""

import csv
import uuid
from dataclasses import replace
from types import SimpleNamespace

import pytest

from support.consortium import findings
from support.endorsed_site import MODES, EndorsedSite
from support.result_forger import Endorsed, ResultForger
from support.service import Services
from support.user import VALID
from support.wire import every, field, one

pytestmark = pytest.mark.fabric

MVCC_CONFLICT = 11


def create(forger, key):
    return forger.user.propose("asset", "CreateAsset", key, "buyer", "linen")


def stolen(answers):
    """The same answers, with the thief as the owner in the write set."""
    assert b'"owner":"buyer"' in answers[0].payload
    payload = answers[0].payload.replace(b'"owner":"buyer"', b'"owner":"thief"')
    return [replace(each, payload=payload) for each in answers]


def nothing(forger, key):
    proposal = create(forger, key)
    return proposal, forger.ask(proposal)


def a_renewed_certificate(forger, key):
    proposal = forger.reissue(None).propose("asset", "CreateAsset", key, "buyer", "linen")
    return proposal, forger.ask(proposal)


def other_writes(forger, key):
    proposal = create(forger, key)
    return proposal, stolen(forger.ask(proposal))


def with_reads_of(payload, newer):
    """`payload` with the reads of `newer`. Each ends with the namespace `asset`'s one read."""
    old, new = (one(last_namespace(each), 2, 1) for each in (payload, newer))
    assert (old != new, len(old)) == (True, len(new))
    return payload.replace(field(1, old), field(1, new))


def last_namespace(payload):
    return every(one(payload, 2, 1), 2)[-1]


def another_read_version(forger, key):
    """A transfer that lost a race, and would have been a conflict."""
    assert forger.commit(*nothing(forger, key)) == VALID
    forger.await_peers()
    stale, lost, winner, probe = (
        forger.user.propose("asset", "TransferAsset", key, owner)
        for owner in ("thief", "loser", "other", "probe")
    )
    answers, losers = forger.ask(stale), forger.ask(lost)
    assert forger.commit(winner, forger.ask(winner)) == VALID
    assert forger.commit(lost, losers) == MVCC_CONFLICT
    payload = with_reads_of(answers[0].payload, forger.ask(probe, "peer0.org1")[0].payload)
    return stale, [replace(each, payload=payload) for each in answers]


def an_invented_endorsement(forger, key):
    proposal = create(forger, key)
    (true,) = forger.ask(proposal, "peer0.org1")
    return proposal, [true, Endorsed("peer0.org2", true.payload)]


def a_third_unsealed_endorsement(forger, key):
    proposal, answers = nothing(forger, key)
    return proposal, [*answers, Endorsed("peer1.org2", answers[0].payload)]


def with_seals_of(others, answers):
    return [replace(each, seal=other.seal) for each, other in zip(answers, others, strict=True)]


def seals_of_another_transaction(forger, key):
    earlier, others = nothing(forger, f"{key}-earlier")
    assert forger.commit(earlier, others) == VALID
    proposal, answers = other_writes(forger, key)
    return proposal, with_seals_of(others, answers)


def seals_of_another_channel(forger, key):
    elsewhere = forger.on_second_channel().propose("asset", "CreateAsset", key, "thief", "linen")
    proposal, answers = other_writes(forger, key)
    return proposal, with_seals_of(forger.ask(elsewhere), answers)


def the_seal_of_a_colleague(forger, key):
    proposal = create(forger, key)
    first, second = forger.ask(proposal, "peer0.org1", "peer1.org2")
    return proposal, [first, replace(second, peer="peer0.org2")]


def the_seal_of_another_organisations_peer(forger, key):
    proposal = create(forger, key)
    (true,) = forger.ask(proposal, "peer0.org1")
    return proposal, [true, replace(true, peer="peer0.org2")]


def a_client_key_as_an_endorsers(forger, key):
    proposal = create(forger, key)
    (true,) = forger.ask(proposal, "peer0.org2")
    return proposal, [forger.sealed_by_client(replace(true, peer="peer0.org1")), true]


def a_certificate_with_other_attributes(forger, key):
    chief = forger.reissue(b'{"attrs":{"role":"chief"}}')
    proposal = chief.propose("asset", "CreateAsset", key, "buyer", "linen")
    return proposal, forger.ask(proposal)


# A seal without its signature claims a roll-up, and none ever comes for a changed response.
UNPROVEN = {"inline": "bad_signature", "rollup": "overdue_seal"}
FORGERIES = {
    nothing: None,
    a_renewed_certificate: None,
    other_writes: UNPROVEN,
    another_read_version: UNPROVEN,
    an_invented_endorsement: "missing_seal",
    a_third_unsealed_endorsement: "missing_seal",
    seals_of_another_transaction: UNPROVEN,
    seals_of_another_channel: UNPROVEN,
    the_seal_of_a_colleague: "wrong_identity",
    the_seal_of_another_organisations_peer: "unknown_key",
    a_client_key_as_an_endorsers: "unknown_key",
    a_certificate_with_other_attributes: "wrong_identity",
}


@pytest.fixture(scope="module")
def scene(selvage, on_fabric, site_on_fabric, tmp_path_factory):
    """Every forgery in both modes, and one audit of them all."""
    with Services() as serve:
        folder = tmp_path_factory.mktemp("forged")
        site = EndorsedSite(selvage, serve, on_fabric, folder, second=site_on_fabric.second)
        forger, tx_ids = ResultForger(serve, site), {}
        for mode in MODES:
            site.start(mode)
            for forge in FORGERIES:
                proposal, answers = forge(forger, uuid.uuid4().hex)
                assert forger.commit(proposal, answers) == VALID, forge.__name__
                tx_ids[forge, mode] = proposal.tx_id.decode()
        site.audit()
        for _ in range(2):  # blocks, for the deadline to pass
            site.consortium.run.ok("submit", "selvage-registry", "head")
        site.consortium.change_trust(rollup_deadline_blocks=1)
        listed = site.consortium.dir / "list.csv"
        report = site.audit("--list", listed)
        with listed.open(newline="") as rows:
            classes = {row["tx_id"]: row["class"] for row in csv.DictReader(rows)}
        return SimpleNamespace(tx_ids=tx_ids, findings=findings(report), classes=classes)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("forge", FORGERIES, ids=lambda forge: forge.__name__)
def test_the_audit_names_each_forgery(scene, forge, mode):
    tx_id, expected = scene.tx_ids[forge, mode], FORGERIES[forge]
    kinds = [kind for _, kind, named in scene.findings if named == tx_id]
    if expected:
        assert kinds == [expected[mode] if expected is UNPROVEN else expected]
    else:
        assert kinds == []
    assert (scene.classes[tx_id] == "verified") == (expected is None)


def test_it_names_nothing_else(scene):
    assert {tx_id for _, _, tx_id in scene.findings} <= set(scene.tx_ids.values())
