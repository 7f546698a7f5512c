"""The demo tells its story on one screen, and leaves files that bear it out."""

import re

import pytest

from support.ports import free_port
from support.program import Program


@pytest.fixture
def demo_options(network, request):
    """On the sandbox the demo needs nothing: it starts one of its own."""
    if network.kind == "sandbox":
        yield ()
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


def test_needs_no_other_program_and_leaves_nothing_behind(selvage, tmp_path):
    story = selvage.ok("demo", env={"PATH": "", "TMPDIR": tmp_path}, cwd=tmp_path).stdout
    assert "seals verified: 3, findings: 0" in story
    assert list(tmp_path.iterdir()) == []


def test_cleans_up_when_it_is_interrupted(selvage, serve, tmp_path):
    demo = serve.other(*selvage.prefix, "demo", "--transactions", 100000, env={"TMPDIR": tmp_path})
    demo.wait_for("VALID in block")
    assert (demo.stop(), "interrupted" in demo.stderr) == (3, True)
    assert list(tmp_path.iterdir()) == []


def test_names_the_cause_when_its_output_is_lost(selvage):
    result = Program("sh", "-c", '"$0" demo >/dev/full', *selvage.prefix)()
    assert (result.returncode, "No space left" in result.stderr) == (3, True)


def test_runs_on_the_portable_back_end(selvage):
    assert "back end: portable" in selvage.ok("demo", env={"SELVAGE_BACKEND": "portable"}).stdout


def test_will_not_write_into_a_folder_that_is_in_use(selvage, tmp_path):
    (tmp_path / "trust.yaml").write_text("mine")
    result = selvage("demo", "--dir", tmp_path)
    assert (result.returncode, "is not empty" in result.stderr) == (3, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
