"""Transactions that share a block, some of them with one id."""

import pytest

from support.block_files import Call, read_blocks
from support.user import VALID, User
from support.wire import field, one

DUPLICATE_TXID, ENDORSEMENT_POLICY_FAILURE, MVCC_READ_CONFLICT = 9, 10, 11


@pytest.fixture
def user(full_site):
    with User(full_site.profile()) as user:
        yield user


def without_endorsements(proposal, transaction):
    action = one(transaction, 2, 1)
    payload = field(1, one(action, 2, 1)) + field(2, field(1, one(action, 2, 2, 1)))
    return field(1, proposal.header) + field(
        2, field(1, field(1, one(action, 1)) + field(2, payload))
    )


def in_one_block(site, user, make):
    """Sends what `make(attempt)` gives, as (proposal, transaction), until it shares a block."""
    for attempt in range(10):
        sent = make(attempt)
        for proposal, transaction in sent:
            user._ask("Submit", proposal, user.signed(transaction))
        user.await_commit(sent[0][0])
        tx_id = sent[0][0].tx_id.decode()
        block = next(
            block
            for block in read_blocks(site.ledger)
            if block.number and Call(block.envelopes[0]).tx_id == tx_id
        )
        if len(block.envelopes) == len(sent):
            return tx_id, block
        user.transact(user.propose("selvage-registry", "head"))
    pytest.fail("the transactions never shared a block")


def create(user, name):
    proposal = user.propose("asset", "CreateAsset", name, "buyer", "linen")
    return proposal, user.endorse(proposal)


@pytest.mark.parametrize(
    ("whole", "codes"),
    [
        ([False, True, True], [ENDORSEMENT_POLICY_FAILURE, VALID, DUPLICATE_TXID]),
        ([False, False], [ENDORSEMENT_POLICY_FAILURE] * 2),
    ],
    ids=["applied", "never applied"],
)
def test_commit_status_answers_for_the_valid_one(selvage, full_site, user, key, whole, codes):
    def copies(attempt):
        proposal, endorsed = create(user, f"{key}-{attempt}")
        bare = without_endorsements(proposal, endorsed)
        return [(proposal, endorsed if is_whole else bare) for is_whole in whole]

    tx_id, block = in_one_block(full_site, user, copies)
    assert list(block.codes) == codes
    result = selvage("commit-status", "--json", "--profile", full_site.profile(), tx_id)
    report = result.json()
    expected = (0, "valid", VALID) if VALID in codes else (1, "invalid", codes[0])
    assert (result.returncode, report["outcome"], report["validation_code"]) == expected
    assert report["block"] == block.number


def test_a_write_conflicts_with_a_later_read_in_its_block(full_site, user, key):
    def rivals(attempt):
        return [create(user, f"{key}-{attempt}") for _ in range(2)]

    _, block = in_one_block(full_site, user, rivals)
    assert list(block.codes) == [VALID, MVCC_READ_CONFLICT]
