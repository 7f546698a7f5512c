"""With the profile's peer down, a revocation goes straight to the channel's orderers."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import yaml

from support.block_files import Call, read_blocks
from support.consortium import Consortium, finding, findings, refusal
from support.guard import eventually
from support.msp import credential
from support.ports import free_port
from support.scripted_orderer import UNAVAILABLE, ScriptedOrderer, configuration
from support.user import VALID, User


class Outage(ExitStack):
    """A consortium with the key `user1`, and a profile whose peer is not there."""

    def __init__(self, consortium):
        super().__init__()
        self.consortium = consortium
        self.key_id = consortium.new_client("user1")["key_id"]
        self._usual = yaml.safe_load(consortium.network.profile().read_text())
        self.profile = consortium.network.profile().with_stem(f"{consortium.dir.name}-down")
        self.set_profile()

    def set_profile(self, **changes):
        self.profile.write_text(yaml.safe_dump(self._usual | {"peer": nowhere()} | changes))

    def orderer(self, **script):
        return self.enter_context(ScriptedOrderer(self._usual["peer"], **script))

    def sql(self, statement, *parameters):
        (path,) = self.consortium.cache.glob("selvage/*.db")
        with closing(sqlite3.connect(path)) as cache, cache:
            return cache.execute(statement, parameters).fetchall()

    def configure(self, *addresses, **more):
        """The sandbox's own configuration names no orderer."""
        self.sql("UPDATE configurations SET envelope = ?", configuration(addresses, **more))

    def revoke(self, *options, **by):
        words = ("--key", "user1", "--profile", self.profile, *options)
        return self.consortium.record("revoke", *words, **by)


def nowhere():
    return f"127.0.0.1:{free_port()}"


def is_stopped(consortium):
    return consortium.api.call("GET", "/v1/transit/keys/user1").data["keys"]["1"]["stopped"]


def sealed_write(consortium, user, asset):
    proposal = user.propose("asset", "CreateAsset", asset, "buyer", "linen")
    return proposal.sealed_by(consortium.api, "user1")


def landed(consortium, result):
    report = result.json()
    assert "counts, but has no valid commit" in result.stderr
    assert (result.returncode, report["valid"], report["signer_told"]) == (3, False, True)
    consortium.audit(report)
    block = next(b for b in read_blocks(consortium.network.ledger) if b.number == report["block"])
    assert report["tx_id"] in [Call(envelope).tx_id for envelope in block.envelopes]
    return report


@pytest.fixture
def outage(selvage, serve, on_sandbox, tmp_path):
    with Outage(Consortium(selvage, serve, on_sandbox, tmp_path)) as outage:
        yield outage


@pytest.mark.fabric
def test_lands_on_fabric_while_the_peer_is_stopped(selvage, serve, fabric_network, tmp_path, key):
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    consortium.new_client("user1")
    consortium.write(f"{key}-honest", "--seal", "user1")
    with User(fabric_network.profile()) as user:
        stolen = sealed_write(consortium, user, key)
        endorsed = user.endorse(stolen)
    fabric_network.net.ok("stop", "peer0.org1")
    try:
        result = consortium.record("revoke", "--key", "user1", "--grace", "0s")
    finally:
        fabric_network.net.ok("start", "peer0.org1")
    revoked = landed(consortium, result)
    with User(fabric_network.profile()) as user:
        assert user.submit(stolen, endorsed) == VALID
    report = consortium.audit({"block": revoked["block"] + 1})
    assert [kind for _, kind, _ in findings(report)] == ["revoked_key"]
    assert report["transactions"]["verified"] == 1


def test_the_cache_keeps_the_configuration(outage):
    genesis = next(read_blocks(outage.consortium.network.ledger))
    assert outage.sql("SELECT block, envelope FROM configurations") == [(0, *genesis.envelopes)]


def test_spares_a_seal_in_flight_and_no_later_one(outage, key):
    consortium = outage.consortium
    outage.configure(outage.orderer().address)
    with User(consortium.network.profile()) as user, ThreadPoolExecutor() as pool:
        honest, stolen = (sealed_write(consortium, user, f"{key}-{n}") for n in range(2))
        revoking = pool.submit(outage.revoke, "--grace", "6s")
        eventually(lambda: is_stopped(consortium))
        assert user.transact(honest) == VALID
        revoked = landed(consortium, revoking.result())
        assert user.transact(stolen) == VALID
    late = {"block": revoked["block"] + 1, "tx_id": stolen.tx_id.decode()}
    report = consortium.audit(late)
    assert findings(report) == [finding("revoked_key", late)]
    assert report["transactions"]["verified"] == 1
    again = consortium.revoke("--key", "user1", "--grace", "0s")
    assert (again["valid"], again["from_block"]) == (True, revoked["from_block"])


@pytest.mark.parametrize("per_organisation", [True, False])
def test_on_raft_it_tries_orderers_until_one_takes_it(outage, per_organisation):
    orderers = [outage.orderer(status=UNAVAILABLE), outage.orderer(), outage.orderer()]
    addresses = (each.address for each in orderers)
    outage.configure(nowhere(), *addresses, per_organisation=per_organisation)
    landed(outage.consortium, outage.revoke("--from-block", 0))
    assert [len(each.received) for each in orderers] == [1, 1, 0]


def test_on_bft_every_orderer_gets_it(outage):
    orderers = [outage.orderer(orders=False), outage.orderer(orders=False), outage.orderer()]
    outage.configure(*(each.address for each in orderers), consensus="BFT")
    landed(outage.consortium, outage.revoke("--from-block", 0))
    assert [len(each.received) for each in orderers] == [1, 1, 1]


def test_an_orderer_that_only_takes_it_is_not_believed(outage):
    outage.configure(outage.orderer(orders=False).address)
    code, message = refusal(outage.revoke("--from-block", 0, "--timeout", "2s"))
    assert (code, "the ledger may not have the revocation" in message) == (3, True)


def test_trusts_the_tls_roots_of_the_configuration_alone(outage):
    ca, other, peer_ca = credential("ca"), credential("other"), outage.consortium.dir / "ca.pem"
    orderer = outage.orderer(tls=credential("orderer", issuer=ca, hosts=["127.0.0.1"]))
    peer_ca.write_bytes(ca.certificate_pem)
    outage.set_profile(tls_ca=str(peer_ca))
    outage.configure(orderer.address, tls_root=other.certificate_pem)
    code, message = refusal(outage.revoke("--from-block", 0))
    assert (code, "certificate" in message, orderer.received) == (3, True, []), message
    outage.configure(orderer.address, tls_root=ca.certificate_pem)
    landed(outage.consortium, outage.revoke("--from-block", 0))


def test_options_serve_a_machine_without_a_cache_and_an_offline_root(outage):
    consortium, ca = outage.consortium, credential("ca")
    request, signed, pem = (consortium.dir / name for name in ("request", "signed", "ca.pem"))
    pem.write_bytes(ca.certificate_pem)
    orderer = outage.orderer(tls=credential("orderer", issuer=ca, hosts=["orderer.test"]))
    options = ("--orderer", orderer.address, "--orderer-tls-ca", pem)
    options += ("--orderer-tls-server-name", "orderer.test")
    consortium.run.env["XDG_CACHE_HOME"] = consortium.dir / "empty"
    root = consortium.roots["org1"]
    prepared = outage.revoke("--prepare", request, *options, authority=root.with_suffix(".pub"))
    assert prepared.returncode == 0, prepared.stderr
    consortium.run.ok("root", "sign", "--yes", "--authority", root, "--out", signed, request)

    submit = ("root", "submit", "--json", "--trust", consortium.trust, "--profile", outage.profile)
    result = consortium.run(*submit, signed)
    assert (result.returncode, "name one with --orderer" in result.stderr) == (3, True)
    landed(consortium, consortium.run(*submit, *options, signed))


def test_sends_nothing_to_another_network(outage):
    orderer = outage.orderer()
    outage.consortium.change_trust(genesis="ab" * 32)
    _, message = refusal(outage.revoke("--orderer", orderer.address))
    assert ("another genesis block" in message, orderer.received) == (True, [])


def test_a_wrong_key_file_stops_no_key(outage):
    consortium, stray = outage.consortium, outage.consortium.dir / "stray.key"
    consortium.run.ok("key", "generate", "--out", stray)
    revoked, good = consortium.new_issuer("revoked"), consortium.new_issuer("good")
    consortium.revoke("--public", revoked)
    consortium.new_client("user2")
    outage.configure(outage.orderer().address)
    for authority, cause in [(stray, "neither a root nor an issuer"), (revoked, "is revoked")]:
        code, message = refusal(outage.revoke(authority=authority))
        assert (code, cause in message, is_stopped(consortium)) == (1, True, False), message
    code, message = refusal(outage.revoke("--orderer", "no port"))
    assert (code, is_stopped(consortium)) == (2, False)
    landed(consortium, outage.revoke(authority=good))
