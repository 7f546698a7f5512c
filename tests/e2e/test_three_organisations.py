"""The proxy and the endorsers among three organisations on real Fabric, with unchanged chaincode.

Any two are a majority. `probe` has a collection of Org1 and Org2. The tests share one network, and
the last class takes Org2 down for good.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
import pytest

from support.endorsed_site import MODES, EndorsedSite, endorsers_of, peer_metric
from support.guard import eventually
from support.lifecycle import Administrator, allow_launching, package
from support.network import Network
from support.node import FOLDER, PROBE, require_node, start_probe
from support.ports import free_port
from support.proxy import Caller
from support.sealed_calls import message
from support.service import Services
from support.twins import SHARED_COLLECTION
from support.wire import field

pytestmark = pytest.mark.fabric

LAUNCHED = "launched"
SECRET = b"the price"


@pytest.fixture(scope="module")
def three(selvage, tmp_path_factory):
    require_node()
    folder = tmp_path_factory.mktemp("three")
    with Network(folder / "network") as network, Services() as serve:
        network.up("--leveldb", "--orgs", "3", "--batch-timeout", "50ms")
        collections, address = folder / "collections.json", f"127.0.0.1:{free_port()}"
        collections.write_text(json.dumps([SHARED_COLLECTION]))
        start_probe(serve, address, network.deploy(PROBE, address, "--collections", collections))
        chaincodes = ("asset", PROBE, LAUNCHED, "_lifecycle")
        site = EndorsedSite(selvage, serve, network, folder, chaincodes=chaincodes)
        site.gateways = {
            org: serve.enter_context(Caller(network.profile(org))) for org in site.orgs
        }
        yield site


@pytest.fixture(params=MODES)
def site(three, request):
    """Whatever a test commits must be sealed throughout."""
    yield three.start(request.param)
    report = three.audit()
    assert (report["ok"], report["findings"]) == (True, [])


def script(user, *steps, chaincode=PROBE, **options):
    return user.propose(chaincode, "run", json.dumps(steps), **options)


def policy_of_all(*msp_ids):
    """In hex, a key's policy that takes a member of each of these organisations."""
    each = b"".join(field(2, field(1, n)) for n in range(len(msp_ids)))
    principals = b"".join(field(3, field(2, field(1, msp_id))) for msp_id in msp_ids)
    return (field(2, field(2, field(1, len(msp_ids)) + each)) + principals).hex()


def shown_to(site, user, steps, *named):
    """Who ran a proposal with transient data, and then who endorsed it or the call's status."""
    peers = [peer for peer in site.endorsers if peer not in site.stopped_peers]
    series = f'endorser_proposal_duration_count{{chaincode="{PROBE}"'
    before = {peer: peer_metric(site.network, peer, series) for peer in peers}
    try:
        outcome = endorsers_of(user.endorse(script(user, *steps, secret=SECRET), *named))
    except grpc.RpcError as error:
        outcome = error.code().name
    ran = (peer for peer in peers if peer_metric(site.network, peer, series) > before[peer])
    return sorted({peer.partition(".")[2] for peer in ran}), outcome


def as_the_gateway(site, steps, *named, at="org1"):
    """What `shown_to` gives, which must be the same with the proxy and without it."""
    gateway, proxy = site.gateways[at], site.caller(at)
    expected = shown_to(site, gateway, steps, *named)
    for _ in range(3):  # each draws among equal layouts
        assert shown_to(site, proxy, steps, *named) == expected
    return expected


ORG1_AND_2, ORG1_AND_3 = ["org1", "org2"], ["org1", "org3"]


class TestAllAreUp:
    def test_private_data_goes_to_the_collections_members(self, site, key):
        steps = [["putPrivate", key]]
        assert as_the_gateway(site, steps) == (ORG1_AND_2, ORG1_AND_2)
        assert as_the_gateway(site, steps, at="org3") == (site.orgs, ORG1_AND_2)

        proposal = script(site.user, *steps, secret=SECRET)
        assert site.commit(proposal) == ORG1_AND_2
        assert site.modes_in(proposal) == [site.mode] * 3
        for org in ORG1_AND_2:
            member = site.gateways[org]
            assert json.loads(member.evaluate(script(member, ["getPrivate", key]))) == ["the price"]

    def test_private_data_goes_to_an_outsider_only_if_the_client_names_it(self, site, key):
        outsiders_too = policy_of_all("Org1MSP", "Org3MSP")
        site.commit(script(site.user, ["put", key, "old"], ["setPolicy", key, outsiders_too]))
        steps = [["put", key, "new"], ["putPrivate", key]]
        assert as_the_gateway(site, steps) == (["org1"], "FAILED_PRECONDITION")

        named = ("Org1MSP", "Org3MSP")
        assert as_the_gateway(site, steps, *named) == (ORG1_AND_3, ORG1_AND_3)
        assert as_the_gateway(site, steps, "Org1MSP", "Org4MSP") == ([], "UNAVAILABLE")
        assert site.commit(script(site.user, *steps, secret=SECRET), *named) == ORG1_AND_3

    def test_a_chaincodes_failure_keeps_transient_data_at_home(self, site, key):
        steps = [["putPrivate", key], ["call", "asset", "ReadAsset", key]]
        assert as_the_gateway(site, steps) == (["org1"], "ABORTED")

    def test_a_keys_own_policy_chooses_the_endorsers(self, site, key):
        others, everyone = ("Org2MSP", "Org3MSP"), ("Org1MSP", "Org2MSP", "Org3MSP")
        site.commit(
            script(site.user, ["put", key, "1"], ["setPolicy", key, policy_of_all(*others)])
        )
        handover = script(site.user, ["setPolicy", key, policy_of_all(*everyone)])
        assert site.commit(handover) == ["org2", "org3"]
        last = script(site.user, ["put", key, "2"])
        assert site.commit(last) == site.orgs
        assert site.modes_in(last) == [site.mode] * 4

    def test_another_peer_stands_in_for_an_endorser_that_is_down(self, site, key):
        for peer in ("peer0.org1", "peer0.org2"):
            site.endorsers[peer].service.stop()
        proposal = script(site.user, ["putPrivate", key], secret=SECRET)
        assert site.commit(proposal) == ORG1_AND_2

        site.endorsers["peer1.org2"].service.stop()
        assert shown_to(site, site.user, [["putPrivate", key]]) == (ORG1_AND_2, "ABORTED")
        assert site.commit(site.user.write(key)) == ORG1_AND_3


@pytest.fixture(scope="module")
def launched(three):
    """Org1's and Org2's first peers launch it, and Org1 alone must endorse it.

    Fabric's own command installs it through the endorsers, and defines it through the proxy.
    """
    site, consortium = three.start("inline"), three.consortium
    allow_launching(site.network)
    archive = package(consortium.dir / f"{LAUNCHED}.tgz", "node", {"folder": bytes(FOLDER)})
    policy = ("--signature-policy", "OR('Org1MSP.peer')")

    def install_and_approve(org):
        profile = ("--profile", site.network.profile(org, "admin"))
        consortium.new_client(f"admin-{org}", *profile, authority=consortium.roots[org])
        listener = site.proxy.addresses[site.orgs.index(org)]
        admin = Administrator(site.network, org, LAUNCHED, *policy, through=listener)
        admin.approve(admin.install(archive, [site.endorsers[f"peer0.{org}"].address]))
        return admin

    before = site.audit()["transactions"]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(install_and_approve, ORG1_AND_2)
    site.await_peers()
    first.commit(second)
    after = site.audit()["transactions"]
    eventually(lambda: can_endorse(site.gateways["org1"], ORG1_AND_2))
    return {name: after[name] - before[name] for name in ("verified", "endorsement_seals")}


def can_endorse(gateway, orgs):
    """Peers hear of each other's chaincodes by gossip."""
    try:
        return gateway.endorse(
            script(gateway, chaincode=LAUNCHED), *(f"{o.title()}MSP" for o in orgs)
        )
    except grpc.RpcError:
        return False


class TestAChaincodeThatPeersLaunch:
    def test_its_approvals_and_its_commit_are_sealed(self, launched):
        assert launched == {"verified": 3, "endorsement_seals": 4}

    @pytest.mark.usefixtures("launched")
    def test_a_definition_through_the_gateways_calls_is_sealed(self, site, key):
        """As an administration SDK sends it: an approval names its organisation."""
        policy = field(2, "/Channel/Application/Endorsement")
        definition = message(1, f"cc{key}", "1", "escc", "vscc", policy)
        for org in ORG1_AND_2:
            admin = site.proxy.caller(org, "admin")
            approval = admin.propose("_lifecycle", "ApproveChaincodeDefinitionForMyOrg", definition)
            assert site.commit(approval, f"{org.title()}MSP", by=admin) == [org]
            assert site.modes_in(approval) == [site.mode] * 2
        commit = admin.propose("_lifecycle", "CommitChaincodeDefinition", definition)
        assert site.commit(commit, "Org1MSP", "Org2MSP", by=admin) == ORG1_AND_2
        assert site.modes_in(commit) == [site.mode] * 3

    @pytest.mark.usefixtures("launched")
    def test_a_call_to_another_chaincode_adds_that_ones_policy(self, site, key):
        alone = script(site.user, ["put", key, "linen"], chaincode=LAUNCHED)
        assert site.commit(alone) == ["org1"]
        create = ["call", "asset", "CreateAsset", key, "buyer", "linen"]
        both = script(site.user, create, chaincode=LAUNCHED)
        assert site.commit(both) == ORG1_AND_2
        assert (site.modes_in(alone), site.modes_in(both)) == ([site.mode] * 2, [site.mode] * 3)
        assert b"buyer" in site.user.evaluate(site.user.propose("asset", "ReadAsset", key))


@pytest.fixture(scope="module")
def org2_down(three):
    three.stopped_peers = {"peer0.org2", "peer1.org2"}
    three.network.net.ok("stop", *three.stopped_peers)


@pytest.mark.usefixtures("org2_down")
class TestOneIsDown:
    def test_the_other_two_are_a_majority(self, site, key):
        for n in range(4):
            proposal = site.user.write(f"{key}-{n}")
            assert site.commit(proposal) == ORG1_AND_3
            assert site.modes_in(proposal) == [site.mode] * 3

    def test_private_data_does_not_go_to_the_outsider_instead(self, site, key):
        """Until gossip has noticed, a peer can hang for a minute in sending the data to Org2."""
        others = len(site.endorsers) - len(site.stopped_peers) - 1
        for peer in ("peer0.org1", "peer1.org1"):
            known = partial(peer_metric, site.network, peer, "gossip_membership_total_peers_known")
            eventually(lambda known=known: known() == others)
        for user in (site.gateways["org1"], site.user):
            ran, status = shown_to(site, user, [["putPrivate", key]])
            assert (ran, status in ("ABORTED", "FAILED_PRECONDITION")) == (["org1"], True)
