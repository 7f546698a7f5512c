"""What a ResultForger makes of a transaction's results. Each gives a proposal and its answers."""

from dataclasses import replace

from support.result_forger import Endorsed
from support.user import VALID
from support.wire import every, field, one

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
