"""The life of a ledger whose endorsements are sealed: keys, adoption, and a forger on the way."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from support.consortium import findings
from support.endorsed_site import ENDORSEMENT_SEAL, MODES, EndorsedSite
from support.endorser import RESPONSE_SALT, RESPONSE_SEAL
from support.grpc_server import GrpcServer
from support.guard import eventually
from support.node import Client
from support.proposal import Proposal
from support.proxy import failure, refusal
from support.user import VALID
from support.wire import every, field, one

MVCC_CONFLICT = 11
AT_ONCE = ("--announce", "0s", "--drain", "0s")


@pytest.fixture
def site(selvage, serve, network, tmp_path):
    return EndorsedSite(selvage, serve, network, tmp_path)


def as_its_organisation(site, peer, command, *options):
    """`enrol`, `rotate` or `revoke`, of that peer's key."""
    consortium, org = site.consortium, site.endorsers[peer].org
    profile = ("--profile", site.network.profile(org))
    act = getattr(consortium, command)
    return act("--key", peer, *profile, *options, authority=consortium.roots[org])


def what_peers_said(call, *args):
    error = failure(call, *args)
    assert error.code() == grpc.StatusCode.ABORTED
    return dict(error.trailing_metadata())["grpc-status-details-bin"].decode(errors="replace")


def test_an_honest_ledger_gives_no_finding(site, node, key):
    """In each mode: the official SDK, a conflict, a failover, and every key's rotation."""
    committed = []

    def write(name):
        committed.append(site.user.write(f"{key}-{site.mode}-{name}"))
        site.commit(committed[-1])

    for mode in MODES:
        user = site.start(mode).user
        application = Client(node, site.proxy.profile(), "asset")
        application.transact("CreateAsset", f"{key}-{mode}-sdk", "buyer", "linen")

        rivals = [user.write(f"{key}-{mode}") for _ in range(2)]
        endorsed = [(rival, user.endorse(rival)) for rival in rivals]
        assert [user.submit(*each) for each in endorsed] == [VALID, MVCC_CONFLICT]
        user.endorse(user.write(f"{key}-never-submitted"))

        if len(site.endorsers) > 1:
            for peer in ("peer0.org1", "peer0.org2"):
                site.endorsers[peer].service.kill()
        write("failover")
        site.start(mode)

        with ThreadPoolExecutor() as pool:
            rotations = [
                pool.submit(as_its_organisation, site, peer, "rotate", *AT_ONCE)
                for peer in site.endorsers
            ]
            site.consortium.rotate("--key", "user1", *AT_ONCE)
            assert all(len(each.result()["revoked"]) == 1 for each in rotations)
        write("rotated")
        assert set(site.modes_in(committed[-1])) == {mode}

    report, endorsers = site.audit(), len(site.orgs)
    assert (report["ok"], report["findings"]) == (True, [])
    counts = report["transactions"]
    assert (counts["verified"], counts["endorsement_seals"]) == (8, 8 * endorsers)

    # A receipt shows a result to someone without the ledger, under a key that is revoked by now.
    run, folder, ledger = site.consortium.run, site.consortium.dir, site.network.ledger
    trust, witness = (
        ("--trust", site.consortium.trust),
        site.consortium.new_key_file("w", "witness"),
    )
    run.ok("checkpoint", *trust, "--witness", witness, "--out", folder / "checkpoint", ledger)
    for proposal in committed:
        receipt = folder / proposal.tx_id.decode()
        options = ("--checkpoint", folder / "checkpoint", "--out", receipt)
        run.ok("prove", *trust, *options, receipt.name, ledger)
        proven = run.ok("verify-receipt", "--json", *trust, receipt).json()
        assert [each["sealed"] for each in proven["endorsers"]] == [True] * endorsers


def test_a_revoked_or_expired_key_endorses_nothing_until_another_is_enrolled(site, key):
    """Of one organisation, whose other peer has no key."""
    own = [peer for peer in site.endorsers if peer.endswith(site.orgs[-1])]
    endorser, user = site.endorsers[own[0]], site.start("inline").user
    before = user.write(key)
    site.commit(before, *(f"{org.title()}MSP" for org in site.orgs))
    prepared = user.envelope(user.write(f"{key}-prepared"))

    for peer in own:
        revocation = as_its_organisation(site, peer, "revoke", "--grace", "0s")
    eventually(lambda: site.proxy.metric("view_height") > revocation["block"])
    assert refusal(user.send, prepared) == ("FAILED_PRECONDITION", "revoked_key")
    assert "revoked" in what_peers_said(user.endorse, user.write(f"{key}-2"))
    direct = endorser.caller()
    request = direct.signed(bytes(direct.write(f"{key}-2")))
    assert "code=revoked_key" in failure(direct.ask_endorser, request).details()

    site.consortium.run.ok("signer", "rotate-key", endorser.peer)
    holder = ("--cert", endorser.certificate, "--address", endorser.address)
    as_its_organisation(site, endorser.peer, "enrol", *holder, "--expires", "6s")
    eventually(lambda: "code=expired_key" in outcome_of(direct.ask_endorser, request))
    assert "expired" in what_peers_said(user.endorse, user.write(f"{key}-2"))

    renewal = as_its_organisation(site, endorser.peer, "enrol", *holder, "--expires", "1d")
    eventually(lambda: site.proxy.metric("view_height") > renewal["block"])
    eventually(lambda: not outcome_of(direct.ask_endorser, request))
    site.commit(user.write(f"{key}-2"))
    assert site.audit()["findings"] == []

    # The key had leaked before the first of these.
    first_key = one(every(site.envelopes()[before.tx_id], ENDORSEMENT_SEAL)[0], 2).hex()
    (peer,) = (p for p, each in site.endorsers.items() if each.enrolment["key_id"] == first_key)
    backdated = ("--key-version", "1", "--from-block", site.rules[0]["from_block"], "--grace", "0s")
    report = site.consortium.audit(as_its_organisation(site, peer, "revoke", *backdated))
    assert ("revoked_key", before.tx_id.decode()) in [each[1:] for each in findings(report)]


def outcome_of(call, *args):
    """The text of its failure, or none."""
    try:
        call(*args)
    except grpc.RpcError as error:
        return error.details()
    return ""


def test_organisations_adopt_it_one_at_a_time(selvage, serve, network, tmp_path, key):
    """The sandbox has one endorsing organisation, which then comes second."""
    site = EndorsedSite(selvage, serve, network, tmp_path, without=("org1",))
    (rule,) = site.rules
    site.consortium.change_trust(rules=[rule | {"endorser_msp_ids": ["Org2MSP"]}])
    early = site.start("inline").user.write(f"{key}-early")
    site.commit(early)
    counts = site.audit()["transactions"]
    assert (counts["verified"], counts["excused_endorsements"]) == (1, 1)
    assert counts["endorsement_seals"] == len(site.orgs) - 1

    due = rule | {"endorser_msp_ids": ["Org1MSP"], "from_block": site.audit()["height"]}
    site.consortium.change_trust(rules=[rule | {"endorser_msp_ids": ["Org2MSP"]}, due])
    user = site.start("rollup").user
    assert "code=no_endorser" in what_peers_said(user.endorse, user.write(f"{key}-late"))
    enrolment = site.add_endorser("peer0.org1").start(mode="rollup").enrolment
    eventually(lambda: site.proxy.metric("view_height") > enrolment["block"])
    late = user.write(f"{key}-late")
    site.commit(late)
    assert set(site.modes_in(late)) == {"rollup"}
    report = site.audit()
    counts = report["transactions"]
    assert (report["findings"], counts["verified"], counts["excused_endorsements"]) == ([], 2, 1)


class ManInTheMiddle(GrpcServer):
    """Stands at an endorser's enrolled address, with the peer's TLS key and the client's key."""

    def __init__(self, endorser):
        self._onward = endorser.caller()
        self.secret, self.change_response = None, lambda response: response
        tls, credentials = endorser.identity / "tls", None
        if tls.is_dir():
            pair = ((tls / "server.key").read_bytes(), (tls / "server.crt").read_bytes())
            credentials = grpc.ssl_server_credentials([pair])
        handler = grpc.unary_unary_rpc_method_handler(self._process)
        super().__init__({"protos.Endorser": {"ProcessProposal": handler}}, 2, credentials)

    def _process(self, request, _):
        if self.secret is not None:
            proposal = Proposal(one(request, 1, 1), one(request, 1, 2, 1), self.secret)
            request = self._onward.signed(bytes(proposal))
        return self.change_response(self._onward.ask_endorser(request))


def without(number):
    return lambda response: response.replace(field(number, one(response, number)), b"")


def test_the_proxy_refuses_transient_data_that_was_swapped_on_the_way(serve, site, key):
    org = site.orgs[-1]
    site.start("inline")
    middles = []
    for peer, endorser in site.endorsers.items():
        if endorser.org == org:
            middles.append(serve.enter_context(ManInTheMiddle(endorser)))
            holder = ("--cert", endorser.certificate, "--address", middles[-1].address)
            moved = as_its_organisation(site, peer, "enrol", *holder, "--expires", "2099-01-01")

    def attempt(sent, arrives=None, change_response=lambda response: response):
        for middle in middles:
            middle.secret, middle.change_response = arrives, change_response
        user = site.user
        return user.endorse, user.propose("asset", "CreateAsset", key, "a", "b", secret=sent)

    for mode in MODES:
        site.start(mode)
        eventually(lambda: site.proxy.metric("view_height") > moved["block"])
        for sent, arrives in ((b"10", b"99"), (b"10", b""), (b"", b"99")):
            assert refusal(*attempt(sent, arrives)) == ("FAILED_PRECONDITION", "changed_transient")
        hidden = attempt(b"10", b"99", without(RESPONSE_SALT))
        assert refusal(*hidden) == ("FAILED_PRECONDITION", "changed_transient")
        stripped = attempt(b"10", b"99", without(RESPONSE_SEAL))
        assert "code=missing_seal" in what_peers_said(*stripped)
        endorse, proposal = attempt(b"10", b"10")
        assert endorse(proposal)
