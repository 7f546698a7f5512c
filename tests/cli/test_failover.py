"""Profiles that name several peers, and connections that go silent."""

from contextlib import ExitStack, closing

import grpc
import pytest
import yaml

from support.block_files import read_blocks
from support.follower import Follower
from support.guard import eventually
from support.held_relay import HeldRelay
from support.keyed_stage import KeyedStage
from support.msp import credential, write_msp, write_private
from support.paths import RECORDED
from support.ports import free_port
from support.scripted_deliver import ScriptedDeliver
from support.scripted_peer import ScriptedPeer, fail

BLOCKS = list(read_blocks(RECORDED / "ledger"))
UNAVAILABLE = fail(grpc.StatusCode.UNAVAILABLE, "not now")


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def profile(tmp_path):
    def write(peer, **more):
        settings = {"peer": peer, "channel": "mychannel", "msp_id": "Org1MSP", "msp_dir": "msp"}
        (tmp_path / "user.yaml").write_text(yaml.safe_dump(settings | more))
        return f"--profile={tmp_path / 'user.yaml'}"

    write_msp(tmp_path / "msp", credential())
    return write


def nowhere():
    return f"127.0.0.1:{free_port()}"


def late(keep, address):
    """A way to that address that refuses until it is opened, so that no race can go to it."""
    return keep(closing(HeldRelay(address, refusing=True)))


class TestProfile:
    def test_each_peer_may_have_its_own_name(self, selvage, profile, keep, tmp_path):
        authority = credential("tls-ca")
        server = credential(issuer=authority, hosts=["peer1"])
        write_private(tmp_path / "ca.crt", authority.certificate_pem)
        tls = grpc.ssl_server_credentials([(server.key_pem(), server.certificate_pem)])
        peer = keep(ScriptedPeer(tls))
        peers = [nowhere(), {"address": f"grpcs://{peer.address}", "tls_server_name": "peer1"}]
        named = profile(peers, tls_ca="ca.crt", tls_server_name="peer0")
        assert selvage.ok("query", named, "asset", "Read").stdout == "done"

    @pytest.mark.parametrize(
        ("peers", "cause"),
        [
            ([], "peer is not set"),
            (",", "peer is not set"),
            ("a:1, b", "'b' is not an address"),
            ("a:1 " * 17, "17 peers; the limit is 16"),
            ("unix:no such, socket", "cannot connect to unix:no such, socket"),
            (["a:1", "b"], "'b' is not an address"),
            (["a:1", {"tls_server_name": "b"}], "address"),
            (["a:1", ["b:1"]], "line 6"),
            (["a:1", {"adress": "b:1"}], "adress"),
            (["a:1", {"address": "b:1", "tls_server_name": "c"}], "needs tls_ca"),
            (["a:1", "grpcs://b:1"], "needs tls_ca"),
        ],
    )
    def test_says_what_is_wrong_with_a_list(self, selvage, profile, peers, cause):
        result = selvage("query", profile(peers), "asset", "Read")
        assert (result.returncode, cause in result.stderr) == (3, True), result.stderr

    @pytest.mark.parametrize("between", [",", ", ", " ", "\n"])
    def test_one_value_may_hold_the_list(self, selvage, profile, keep, between):
        peers = between.join([nowhere(), nowhere(), f"grpc://{keep(ScriptedPeer()).address}"])
        assert selvage.ok("query", profile(peers), "asset", "Read").stdout == "done"

    def test_names_every_peer_that_is_down(self, selvage, profile):
        peers = [nowhere(), nowhere()]
        result = selvage("query", profile(peers), "asset", "Read")
        assert result.returncode == 3
        assert all(f"cannot connect to {peer}" in result.stderr for peer in peers)


class TestSubmit:
    @pytest.fixture
    def submit_with(self, selvage, profile, keep):
        """The first peer fails at that step, from when the second can be reached."""

        def run(step, second_is_up=True):
            first, second = keep(ScriptedPeer()), keep(ScriptedPeer())
            way = late(keep, second.address)

            def fault(context):
                way.refusing = not second_is_up
                second.proposal = first.proposal
                return UNAVAILABLE(context)

            first.faults[step] = fault
            named = profile([first.address, way.address])
            return selvage("submit", "--json", named, "asset", "Do").json(), second.calls

        return run

    def test_an_endorsement_is_asked_of_the_next_peer(self, submit_with):
        answer, calls = submit_with("Endorse")
        assert (answer["outcome"], calls) == ("valid", ["Endorse", "Submit", "CommitStatus"])

    def test_a_transaction_that_may_have_been_taken_goes_to_no_other_peer(self, submit_with):
        answer, calls = submit_with("Submit")
        assert (answer["outcome"], calls) == ("unknown", [])

    def test_the_commit_is_asked_of_the_next_peer(self, submit_with):
        answer, calls = submit_with("CommitStatus")
        assert (answer["outcome"], calls) == ("valid", ["CommitStatus"])


def test_an_audit_goes_on_from_the_same_block(selvage, profile, keep):
    first, second = keep(ScriptedDeliver()), keep(ScriptedDeliver())
    way = late(keep, second.address)

    def lose(context):
        way.refusing = False
        UNAVAILABLE(context)

    first.faults[2] = lose
    for peer in (first, second):
        peer.have(BLOCKS[:5])
    selvage.ok("audit", profile([first.address, way.address]))
    assert second.sent == [2, 3, 4]


class TestFollowing:
    def follow(self, serve, named, *options):
        return Follower(serve, "--trust", RECORDED / "trust.yaml", named, *options)

    def test_a_silent_connection_is_replaced(self, serve, profile, keep):
        peer = keep(ScriptedDeliver())
        peer.have(BLOCKS[:3])
        relay = keep(closing(HeldRelay(peer.address)))
        follower = self.follow(serve, profile(relay.address, timeout="500ms")).await_height(3)
        relay.silence()
        peer.have(BLOCKS[:5])
        follower.await_height(5)

    def test_passes_over_a_peer_that_lags(self, serve, profile, keep):
        first, lagging, last = (keep(ScriptedDeliver()) for _ in range(3))
        for peer, height in ((first, 4), (lagging, 2), (last, 6)):
            peer.have(BLOCKS[:height])
        ways = [late(keep, peer.address) for peer in (first, lagging, last)]
        ways[0].refusing = False
        follower = self.follow(serve, profile([way.address for way in ways])).await_height(4)
        ways[1].refusing = ways[2].refusing = False
        ways[0].cut()
        follower.await_height(6)
        assert not [each for each in follower.events("finding") if "rewritten" in str(each)]


class TestView:
    """The guard follows `stage.registry` at first. `other` has the first blocks, and no more."""

    @pytest.fixture
    def stage(self, serve, tmp_path, keep):
        stage = keep(KeyedStage(serve, tmp_path))
        stage.other, _ = stage.new_registry("other", tmp_path)
        stage.ways = [late(keep, peer.address) for peer in (stage.registry, stage.other)]
        stage.ways[0].refusing = False
        path = tmp_path / "reader.yaml"
        peers = {"peer": [way.address for way in stage.ways]}
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | peers))
        stage.start(max_view_age="1s")
        eventually(stage.guard.ready)
        stage.ways[1].refusing = False
        return stage

    def revoke(self, stage):
        stage.ledger.revoke(stage.key, len(stage.ledger.blocks), by=stage.issuer)

    def test_takes_a_revocation_from_the_next_peer(self, stage):
        stage.ways[0].cut()
        self.revoke(stage)
        stage.other.have(stage.ledger.blocks)
        eventually(lambda: stage.verdict() == "revoked_key")

    def test_is_stale_until_a_peer_that_lags_has_caught_up(self, stage):
        stage.pad(2)
        stage.publish()
        eventually(lambda: len(stage.ledger.blocks) - 1 in stage.registry.streamed)
        stage.settle()
        stage.ways[0].cut()
        stage.guard.service.wait_for("the peers that answer have 3 blocks at most")
        eventually(lambda: not stage.guard.ready())
        asked = stage.other.heights_given
        eventually(lambda: stage.other.heights_given > asked + 4)
        assert not stage.guard.ready()
        stage.other.have(stage.ledger.blocks)
        eventually(stage.guard.ready)

    def test_leaves_a_peer_that_answers_but_gets_no_blocks(self, stage):
        self.revoke(stage)
        stage.other.have(stage.ledger.blocks)
        eventually(lambda: stage.verdict() == "revoked_key")

    def test_follows_a_rollback_of_every_peer(self, stage):
        stage.registry.height = stage.other.height = 2
        eventually(lambda: stage.verdict() == "unknown_key")
