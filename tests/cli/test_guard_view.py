"""What the guard knows of the registry, when its peer is down, behind, rolled back or new."""

import contextlib
import json
import shutil
import sqlite3
import time
from types import SimpleNamespace

import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually
from support.guard_stage import RECORDED, Stage
from support.ports import free_port
from support.scripted_ends import transaction, unsealed
from support.service import Services


@pytest.fixture(scope="module")
def history(selvage, tmp_path_factory):
    """A ledger on which an issuer enrols a key, which seals a write and is then revoked."""
    folder, anywhere = tmp_path_factory.mktemp("history"), ("--listen", "127.0.0.1:0")
    with Services() as serve:
        registry = serve("registry", *anywhere, "--id", "registry").address
        asset = serve("demo", "chaincode", *anywhere).address
        chaincodes = (f"--chaincode=selvage-registry={registry}", f"--chaincode=asset={asset}")
        serve("sandbox", "--dir", folder / "net", *anywhere, *chaincodes)
        network = SimpleNamespace(profile=lambda *_: folder / "net/org1-user1.yaml")
        consortium = Consortium(selvage, serve, network, folder)
        issuer = consortium.new_issuer("issuer")
        consortium.new_client("till", authority=issuer)
        write = consortium.write("a1", "--seal", "till")
        consortium.revoke("--key", "till", authority=issuer)
    return SimpleNamespace(ledger=folder / "net/ledger", trust=consortium.trust, write=write)


@pytest.fixture
def stage(serve, history, tmp_path):
    """Its registry starts just before the revocation. `sealed` is a call with the key."""
    with Stage(serve, tmp_path, history.ledger, history.trust) as made:
        made.registry.height -= 1
        write = made.registry.transactions[history.write["tx_id"]]
        made.sealed = transaction(write.signed_proposal)
        yield made


def await_polls(registry):
    """Three more, so that a scan which had begun, and one to repeat it, have ended."""

    def polls():
        return sum(query.args == [b"head"] for query in registry.queries)

    before = polls()
    eventually(lambda: polls() >= before + 3)


def revoke(stage):
    stage.registry.height += 1
    await_polls(stage.registry)


def test_a_revocation_outlasts_a_rollback_and_a_crash(stage):
    stage.guard.start()
    link = stage.connect()
    assert link.write(stage.sealed) is None
    revoke(stage)
    assert link.refusal_of(stage.sealed) == "revoked_key"

    stage.registry.height -= 1
    await_polls(stage.registry)
    assert link.refusal_of(stage.sealed) == "revoked_key"
    stage.guard.service.kill()
    stage.guard.start()
    assert stage.connect().refusal_of(stage.sealed) == "revoked_key"

    stage.guard.start(state="new.db")
    assert stage.connect().write(stage.sealed) is None


def test_a_listing_from_a_peer_that_lags_does_not_hide_a_revocation(stage):
    stage.guard.start()
    await_polls(stage.registry)
    stage.registry.listing_heights = [stage.registry.height]
    revoke(stage)
    assert stage.connect().refusal_of(stage.sealed) == "revoked_key"


def test_a_long_fetch_of_keys_delays_no_revocation_and_leaves_the_view_fresh(stage):
    guard, registry = stage.guard.start(max_view_age="2s"), stage.registry
    await_polls(registry)
    link = stage.connect()
    registry.commit_status_s = 0.5
    registry.add_idle_enrolments(100)  # 50 s of fetching, which the test does not wait for
    time.sleep(2.5)
    assert link.write(stage.sealed) is None
    registry.height += 1
    state = guard.config.with_suffix(".db")
    with contextlib.closing(sqlite3.connect(state)) as kept:
        eventually(lambda: kept.execute("SELECT count(*) FROM records").fetchone() == (3,))
    assert link.refusal_of(stage.sealed) == "revoked_key"


def test_asks_only_its_own_organisation_and_lists_only_after_a_change(stage):
    stage.guard.start()
    await_polls(stage.registry)
    queries = stage.registry.queries
    assert all(query.endorsers == [b"Org1MSP"] for query in queries)
    assert sum(query.args[0] == b"list" for query in queries) == 2


def test_a_stale_view_stops_writes_but_not_queries_until_the_peer_is_back(stage):
    guard = stage.guard.start(max_view_age="1s")
    link = stage.connect()
    stage.registry.down = True
    eventually(lambda: not guard.ready())
    assert link.refusal_of(stage.sealed) == link.write(unsealed()) == "stale_view"
    link.query(unsealed())
    assert guard.metric("view_age_seconds", channel="mychannel") >= 1
    assert "ok" in guard.get("/healthz")
    assert guard.service.stderr.count("the test has taken the peer down") == 1

    stage.registry.down = False
    eventually(guard.ready)
    assert link.write(stage.sealed) is None


def test_starts_without_its_peer(stage):
    profile = stage.dir / "reader.yaml"
    settings = yaml.safe_load(profile.read_text()) | {"peer": f"127.0.0.1:{free_port()}"}
    profile.write_text(yaml.safe_dump(settings))
    guard = stage.guard.start()
    assert (guard.ready(), guard.metric("view_age_seconds")) == (False, -1)
    assert stage.connect().refusal_of(stage.sealed) == "stale_view"


def test_is_never_ready_on_another_network(stage):
    _, profile = stage.new_registry("other")
    channel = stage.guard.settings["channels"][0] | {"profile": str(profile)}
    guard = stage.guard.start(mode="observe", channels=[channel])
    guard.service.wait_for("the trust file is for another network")
    assert not guard.ready()


def test_learns_keys_from_a_peer_that_joined_from_a_snapshot(stage, history):
    stage.registry.first_block = history.write["block"]
    stage.guard.start()
    await_polls(stage.registry)
    assert stage.connect().write(stage.sealed) is None
    revoke(stage)
    stage.registry.height -= 1
    stage.guard.start()
    assert stage.connect().refusal_of(stage.sealed) == "revoked_key"


def test_a_revocation_from_before_the_snapshot_counts(stage):
    stage.registry.height += 1
    stage.registry.first_block = stage.registry.height  # no block has followed the snapshot yet
    stage.guard.start()
    await_polls(stage.registry)
    assert stage.connect().refusal_of(stage.sealed) == "revoked_key"


def test_each_channel_has_its_own_rules_and_its_own_view(stage):
    registry, profile = stage.new_registry("second-reader")
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text())
    trust["channel"], trust["rules"][0]["msp_ids"] = "second", ["Org2MSP"]
    (stage.dir / "second.yaml").write_text(yaml.safe_dump(trust))
    channels = [
        *stage.guard.settings["channels"],
        {"trust": "second.yaml", "profile": str(profile)},
    ]
    guard = stage.guard.start(channels=channels, max_view_age="1s")
    link = stage.connect()
    verdicts = [link.write(unsealed(channel)) for channel in ("mychannel", "second", "third")]
    assert verdicts == ["missing_seal", None, "unknown_channel"]
    assert {query.channel for query in registry.queries} == {"second"}

    registry.down = True
    eventually(lambda: not guard.ready())
    assert link.write(stage.sealed) is None
    guard.start(pass_other_channels=True, channels=channels[:1])
    assert stage.connect().write(unsealed("third")) is None


def test_reads_a_state_file_of_version_1(serve, tmp_path):
    """Only the file holds the key and its revocation: the peer has been rolled back past both."""
    commits = json.loads((RECORDED / "commits.json").read_text())
    shutil.copy(RECORDED / "guard-state.db", tmp_path)
    with Stage(serve, tmp_path) as stage:
        stage.registry.height = 1
        stage.guard.start(state="guard-state.db")
        call = transaction(stage.registry.transactions[commits["revoked"]["tx_id"]].signed_proposal)
        assert stage.connect().refusal_of(call) == "revoked_key"
