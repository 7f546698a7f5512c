"""docs/security.md under a rule on the whole channel, on a real network with gates.

Each forgery is sent to every gate, and then around them, to an orderer's own port.
"""

import uuid
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from support.endorsed_site import MODES
from support.forged_channel import OF_RESULTS, OTHERS, ChannelForger, Outcome
from support.forged_results import a_renewed_certificate, nothing
from support.gate import code_in
from support.gated_site import GatedSite, needs_tools
from support.guard import eventually
from support.network import Network
from support.service import Services
from support.sites import FabricSite
from support.user import VALID
from support.wire import one

pytestmark = [pytest.mark.fabric, needs_tools]

CASES = [(forge, mode, outcome) for mode in MODES for forge, outcome in OF_RESULTS.items()]
CASES += [(forge, "rollup", outcome) for forge, outcome in OTHERS.items()]
NAMES = [
    f"{forge.__name__}-{mode}" if forge in OF_RESULTS else forge.__name__
    for forge, mode, _ in CASES
]


@dataclass
class Attempt:
    expected: Outcome
    envelope: bytes
    replies: list  # of the gates
    was_ordered: bool = None  # before it went around them
    block: int = None  # afterwards
    code: int = None

    def place(self, blocks):
        """Its block and its validation code. A configuration holds its update as it was sent."""
        for block in blocks:
            for envelope, code in zip(block.envelopes, block.codes, strict=True):
                if one(self.envelope, 1) in envelope:
                    return block.number, code
        return None


def send_through_gates(site, forger):
    """Gives the attempts by name, and the ids of the honest transactions that went between them."""
    gates, attempts, honest = [gate.caller() for gate in site.gates], {}, []
    for mode in MODES:
        site.seal_in(mode)
        for name, (forge, its_mode, outcome) in zip(NAMES, CASES, strict=True):
            if its_mode == mode:
                envelope = forge(forger, uuid.uuid4().hex)
                replies = [reply for gate in gates for reply in gate.broadcast(envelope)]
                attempts[name] = Attempt(outcome, envelope, replies)
        # What a gate had passed on would be ordered before what follows it through the same gate.
        for gate, make in zip(gates, (nothing, a_renewed_certificate, nothing), strict=True):
            proposal, answers = make(forger, uuid.uuid4().hex)
            assert gate.broadcast(forger.envelope(proposal, answers)) == [(200, "")]
            assert forger.user.await_commit(proposal) == VALID
            honest.append(proposal.tx_id.decode())
        caller = site.caller()
        honest.append(caller.commit(caller.write(uuid.uuid4().hex))["tx_id"])
    blocks = site.blocks()
    for attempt in attempts.values():
        attempt.was_ordered = bool(attempt.place(blocks))
    return attempts, honest


def send_around_gates(site, attempts):
    """One at a time, so that each has a block of its own."""
    orderer = site.behind_gate()
    for name, attempt in attempts.items():
        assert orderer.broadcast(attempt.envelope) == [(200, "")], name
        attempt.block, attempt.code = eventually(lambda a=attempt: a.place(site.blocks()))


@pytest.fixture(scope="module")
def scene(selvage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gated")
    with Services() as serve:
        network = serve.enter_context(Network(folder / "network"))
        network.up("--leveldb", "--batch-timeout", "50ms")
        site = GatedSite(selvage, serve, network, folder, FabricSite(network).second).enforce()
        consortium = site.consortium
        consortium.new_client("leaked")
        consortium.revoke("--key", "leaked", "--grace", "0s")
        forger = ChannelForger(serve, site)

        attempts, honest = send_through_gates(site, forger)
        before, classes = site.audit()

        send_around_gates(site, attempts)
        since = min(attempt.block for attempt in attempts.values())
        consortium.change_trust(rollup_deadline_blocks=1)
        after, _ = site.audit()
    return SimpleNamespace(
        attempts=attempts,
        honest=[classes[tx_id] for tx_id in honest],
        before=before,
        findings=[(f["block"], f["kind"]) for f in after["findings"] if f["block"] >= since],
        notices=after["notices"],
    )


@pytest.mark.parametrize("name", NAMES)
def test_every_gate_refuses_it_and_it_reaches_no_block(scene, name):
    attempt = scene.attempts[name]
    assert [code_in(text) for _, text in attempt.replies] == [(attempt.expected.refusal, "no")] * 3
    assert all(400 <= status < 500 for status, _ in attempt.replies)
    assert not attempt.was_ordered


def test_honest_transactions_pass_meanwhile_and_the_audit_is_clean(scene):
    assert scene.honest == ["verified"] * 8
    assert (scene.before["ok"], scene.before["findings"]) == (True, [])


@pytest.mark.parametrize("name", NAMES)
def test_around_the_gates_fabric_takes_it_and_the_audit_names_it(scene, name):
    attempt = scene.attempts[name]
    expected = attempt.expected
    assert (attempt.code == VALID) == expected.is_valid
    kinds = [kind for block, kind in scene.findings if block == attempt.block]
    assert kinds == expected.findings.split()
    if expected.notice:
        tx_id = one(attempt.envelope, 1, 1, 1, 5).decode()
        assert [n["kind"] for n in scene.notices if tx_id in n["message"]] == [expected.notice]


def test_the_audit_names_nothing_else(scene):
    assert {block for block, _ in scene.findings} <= {a.block for a in scene.attempts.values()}
