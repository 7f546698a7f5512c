"""The guard's story fits one screen, and leaves files that bear it out."""

import re

import pytest

from support.ports import free_port


@pytest.fixture
def demo_options(network, request):
    """The demo starts a sandbox of its own. On Fabric, --profile chooses this story."""
    if network.kind == "sandbox":
        yield ("--story", "guard")
        return
    with request.getfixturevalue("fabric_network").vacated() as post:
        guard = (f"--{key.replace('_', '-')}={value}" for key, value in post.items())
        yield ("--profile", network.profile(), "--ledger", network.ledger, *guard)


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_the_files_that_it_leaves_bear_the_story_out(
    selvage, network, demo_options, tmp_path, mode
):
    story = selvage.ok(
        "demo", *demo_options, "--dir", "d", "--transactions", 5, "--mode", mode, cwd=tmp_path
    ).stdout
    lines = story.splitlines()
    assert (len(lines) <= 24, max(map(len, lines)) <= 100) == (True, True)
    assert ("This was the sandbox" in story) == (network.kind == "sandbox")
    assert re.findall(r"REFUSED, (\w+)", story) == ["missing_seal", "revoked_key"]
    assert "a query passes" in story
    assert set(re.findall(r"\+(\d+) bytes", story)) == {"3338" if mode == "inline" else "25"}
    assert ("rolls their digests up" in story) == (mode == "rollup")
    guard_log = (tmp_path / "d/logs/guard.log").read_text()
    assert ("missing_seal" in guard_log, "revoked_key" in guard_log) == (True, True)

    audit = ("audit", "--json", "--trust", tmp_path / "d/trust.yaml")
    honest = selvage.ok(*audit, tmp_path / "d/ledger/blockfile_000000").json()
    assert honest["transactions"]["verified"] == 5
    witnessed = (*audit, "--checkpoint", tmp_path / "d/checkpoint")
    for ledger, holds in [("ledger", True), ("tampered", False)]:
        assert (
            selvage(*witnessed, tmp_path / "d" / ledger).json()["checkpoints"][0]["holds"] == holds
        )
    forged = selvage(*audit, tmp_path / "d/tampered")
    found, classical = forged.json()["findings"]
    assert classical["kind"] == "bad_orderer_signature"  # which a forger of ECDSA could mend
    kind = "bad_signature" if mode == "inline" else "overdue_seal"
    assert (forged.returncode, found["kind"]) == (1, kind)
    assert re.search(rf"FAILS: {kind} in block {found['block']}, tx {found['tx_id'][:8]}", story)


@pytest.mark.fabric
def test_fails_when_no_guard_is_in_the_way(selvage, fabric_network):
    """The peers still dial the chaincode itself, so the demo's guard sees nothing."""
    network = ("--profile", fabric_network.profile(), "--ledger", fabric_network.ledger)
    aside = ("--listen=127.0.0.1:0", f"--upstream=127.0.0.1:{free_port()}", "--package-id=a:1")
    result = selvage("demo", *network, *aside, "--transactions", 1)
    assert (result.returncode, "REFUSED" in result.stdout) == (1, False)
    assert "a write got through that the guard should refuse as missing_seal" in result.stderr


def test_names_the_option_that_a_real_network_lacks(selvage):
    result = selvage("demo", "--profile", "user1.yaml", "--ledger", "ledger")
    assert (result.returncode, "--profile and --listen go together" in result.stderr) == (2, True)
