"""Seals in roll-up mode, from the signer to the audit, and across the end of their key."""

import pytest
import yaml

from support.guard import eventually
from support.ports import free_port
from support.rollups import Footprint, new_rolling_client, start_rolling

AT_ONCE = ("--announce", "0s", "--drain", "0s")


@pytest.fixture
def signer(serve, consortium):
    return start_rolling(serve, consortium)


@pytest.fixture
def key_id(consortium, signer):
    return new_rolling_client(consortium, "user1")["key_id"]


def standing(consortium, through):
    report = consortium.audit(through)
    counts = report["transactions"]
    return report["ok"], counts["verified"], counts["pending"]


def test_a_seal_is_pending_until_a_rollup_that_writes_nothing(consortium, key_id, key):
    consortium.write(f"{key}-1", "--seal", "user1")
    last = consortium.write(f"{key}-2", "--seal", "user1", "--transient", "price=7")
    assert standing(consortium, last) == (False, 0, 2)

    consortium.run.ok("signer", "drain")
    assert standing(consortium, {"block": last["block"] + 1}) == (True, 2, 0)
    footprint = Footprint(consortium.network.ledger, key_id)
    assert [call.writes for call in footprint.seals] == [1, 1]
    assert ([call.writes for call in footprint.postings], footprint.inline) == ([0], [])


@pytest.mark.parametrize("command", ["rotate", "revoke"])
def test_the_rollups_land_before_the_revocation(consortium, key_id, key, command):
    commit = consortium.write(key, "--seal", "user1")
    assert standing(consortium, commit) == (False, 0, 1)
    if command == "rotate":
        (revoked,) = consortium.rotate("--key", "user1", *AT_ONCE)["revoked"]
    else:
        revoked = consortium.revoke("--key", "user1")
    assert revoked["key_id"] == key_id
    assert standing(consortium, revoked) == (True, 1, 0)


@pytest.mark.slow  # each waits for the signer to give up
@pytest.mark.usefixtures("key_id")
class TestWhenTheSignerCannotPost:
    @pytest.fixture
    def signer(self, serve, consortium):
        """Its peer is at an address where nothing listens."""
        usual = consortium.network.profile("org2", "user1")
        profile = usual.with_stem(consortium.dir.name)
        nowhere = {"peer": f"127.0.0.1:{free_port()}"}
        profile.write_text(yaml.safe_dump(yaml.safe_load(usual.read_text()) | nowhere))
        signer = start_rolling(serve, consortium, profile=profile)
        yield signer
        signer.service.kill()

    def test_rotate_warns_and_the_new_version_proves_the_seal(self, consortium, signer, key):
        consortium.write(key, "--seal", "user1")
        result = consortium.run.ok(
            *consortium.words("rotate", "--key", "user1", *AT_ONCE), timeout=120
        )
        assert "cannot post the roll-ups of key user1" in result.stderr
        (revoked,) = result.json()["revoked"]

        signer.service.kill()
        signer.start(profile=consortium.network.profile())
        consortium.run.ok("signer", "drain")
        eventually(lambda: standing(consortium, revoked) == (True, 1, 0))

    def test_revoke_warns_and_revokes_all_the_same(self, consortium, key):
        consortium.write(key, "--seal", "user1")
        result = consortium.run.ok(*consortium.words("revoke", "--key", "user1"), timeout=120)
        assert "cannot post the roll-ups of key user1" in result.stderr
        assert "unproven until `selvage rotate --key user1`" in result.stderr
        assert standing(consortium, result.json()) == (False, 0, 1)
