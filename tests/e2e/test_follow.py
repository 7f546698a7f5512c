"""`audit --follow` at a live peer."""

import pytest

from support.consortium import finding, findings
from support.follower import Follower
from support.guard import eventually
from support.rollups import new_rolling_client, start_rolling


def follow(serve, consortium, *options):
    given = ("--trust", consortium.trust, "--state", consortium.dir / "audit.db", *options)
    follower = Follower(serve, *given, "--profile", consortium.network.profile("org2"))
    follower.await_event("caught_up")
    return follower


def test_a_revocation_reaches_back_past_a_restart(serve, consortium, key):
    consortium.new_client("user1")
    follower = follow(serve, consortium, "--classical")
    sealed = consortium.write(key, "--seal", "user1")
    unsealed = consortium.write(f"{key}-bare")
    follower.await_height(unsealed["block"] + 1)
    assert findings(follower.report()) == [finding("missing_seal", unsealed)]
    follower.service.kill()

    follower = follow(serve, consortium, "--classical")
    assert f"resuming at block {unsealed['block'] + 1}, with 1 earlier" in follower.service.stderr
    revocation = consortium.revoke("--key", "user1", "--from-block", sealed["block"])
    follower.await_height(revocation["block"] + 1)
    assert findings(follower.report()) == [finding("revoked_key", sealed)]
    assert follower.service.stop() == 1


def test_a_revocation_takes_back_what_a_late_rollup_proved(serve, consortium, key):
    start_rolling(serve, consortium, interval="1s")
    new_rolling_client(consortium, "user1")
    follower = follow(serve, consortium)
    sealed = consortium.write(key, "--seal", "user1")
    eventually(lambda: follower.metric("transactions", **{"class": "verified"}) == 1)

    revocation = consortium.revoke("--key", "user1", "--from-block", sealed["block"] + 1)
    report = consortium.audit(revocation)
    follower.await_height(report["height"])
    assert findings(follower.report()) == findings(report)
    for name in ("verified", "pending"):
        assert follower.metric("transactions", **{"class": name}) == report["transactions"][name]


@pytest.mark.fabric
def test_outlasts_a_restart_of_its_peer(serve, selvage, fabric_network):
    follower = Follower(serve, "--profile", fabric_network.profile("org2"))
    height = follower.await_event("caught_up")["height"]
    fabric_network.net.ok("stop", "peer0.org2")
    try:
        eventually(lambda: not follower.ready())
    finally:
        fabric_network.net.ok("start", "peer0.org2")
    assert follower.await_event("caught_up", 2)["height"] >= height
    call = ("submit", "--json", "asset", "CreateAsset", f"after-{height}", "buyer", "linen")

    def committed():
        result = selvage(*call, "--profile", fabric_network.profile("org2"))
        return result.returncode == 0 and result.json()

    follower.await_height(eventually(committed, timeout=60)["block"] + 1)
    assert follower.service.stop() == 0
