"""The guard through an upgrade of its chaincode, which brings a new package id."""

import pytest

from support.guard import eventually
from support.guard_stage import PACKAGE_ID
from support.keyed_stage import KeyedStage
from support.made_up_ledger import MVCC_READ_CONFLICT, Member
from support.scripted_ends import REGISTERED, message
from support.wire import field, one

NEXT = "asset_2.0:77aa"
APPROVE, COMMIT = "ApproveChaincodeDefinitionForMyOrg", "CommitChaincodeDefinition"


def private_write(msp_id):
    return field(3, field(1, f"_implicit_org_{msp_id}") + field(2, field(2, field(1, "hash"))))


def approval(sequence, package_id, by="Org1MSP", name="asset", endorser=None):
    args = field(1, sequence) + field(2, name) + field(9, field(2, field(1, package_id)))
    rwset = private_write(endorser or by)
    return Member("admin", by).call("_lifecycle", APPROVE, args=[args], rwset=rwset)


def commit(sequence, rwset=None):
    write = field(1, "namespaces/fields/asset/Sequence") + field(3, field(1, sequence))
    args = [field(1, sequence) + field(2, "asset")]
    return Member().call("_lifecycle", COMMIT, args=args, rwset=rwset or field(2, field(3, write)))


@pytest.fixture
def stage(serve, tmp_path):
    with KeyedStage(serve, tmp_path) as made:
        made.ledger.add(approval(1, PACKAGE_ID), commit(1))
        made.start()
        yield made


def land(stage, *envelopes, code=0):
    stage.ledger.add(*envelopes, code=code)
    stage.publish()
    stage.settle()


def is_bypassed(guard):
    return (guard.metric("bypassed", channel="mychannel"), guard.ready()) == (1, False)


def test_says_that_it_is_bypassed_until_a_peer_dials_it_for_the_new_package(stage):
    guard = stage.guard
    assert stage.connect().registered_as == PACKAGE_ID
    land(stage, approval(2, NEXT), commit(2))
    eventually(lambda: is_bypassed(guard))
    guard.service.wait_for(f"the approved package of asset is '{NEXT}', and no peer has dialled")
    assert is_bypassed(stage.restart(package_id=NEXT))

    stage.chaincode.package_id = NEXT
    assert stage.connect().registered_as == NEXT
    assert (guard.metric("bypassed"), guard.ready()) == (0, True)
    guard.service.wait_for("is guarded")
    assert stage.verdict() is None
    eventually(stage.restart(package_id=PACKAGE_ID).ready)


def test_an_organisation_can_change_its_package_under_the_same_definition(stage):
    land(stage, approval(1, NEXT))
    eventually(lambda: is_bypassed(stage.guard))
    land(stage, approval(1, PACKAGE_ID))
    eventually(stage.guard.ready)


def test_offers_the_coming_id_to_a_peer_that_passes_over_the_current(stage):
    """A peer dials at the commit, which the guard may not have seen yet."""
    land(stage, approval(2, NEXT))
    peer = stage.dial()
    assert [one(peer.receive(), 3, 2).decode() for _ in range(2)] == [PACKAGE_ID, NEXT]
    peer.send(accepted := message(REGISTERED))
    assert stage.chaincode.accept().receive() == accepted
    land(stage, commit(2))
    assert stage.connect().registered_as == NEXT
    assert stage.guard.ready()


def test_nobody_else_can_say_that_the_package_has_changed(stage):
    land(stage, approval(1, NEXT), commit(2), code=MVCC_READ_CONFLICT)
    land(
        stage,
        approval(1, NEXT, by="Org2MSP"),
        approval(1, NEXT, name="other"),
        approval(1, NEXT, endorser="Org2MSP"),
        approval(2, NEXT),
        commit(2, rwset=private_write("Org2MSP")),
    )
    assert stage.connect().registered_as == PACKAGE_ID
    assert (stage.guard.metric("bypassed"), stage.guard.ready()) == (0, True)


@pytest.mark.slow
def test_names_the_id_that_a_peer_does_not_accept(stage):
    assert one(stage.dial().receive(), 3, 2).decode() == PACKAGE_ID
    stage.guard.service.wait_for(f"the peer does not accept the package id '{PACKAGE_ID}'")
