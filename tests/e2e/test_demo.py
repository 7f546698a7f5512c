"""The demo tells its story on one screen, and leaves files that bear it out."""

import re

import pytest

from support.program import Program


@pytest.fixture
def demo_options(network):
    """On the sandbox the demo needs nothing: it starts one of its own."""
    real = network.kind == "fabric"
    return ("--profile", network.profile(), "--ledger", network.ledger) if real else ()


def test_the_files_that_it_leaves_bear_the_story_out(selvage, network, demo_options, tmp_path):
    story = selvage.ok(
        "demo", *demo_options, "--dir", "d", "--transactions", 5, cwd=tmp_path
    ).stdout
    lines = story.splitlines()
    assert (len(lines) <= 24, max(map(len, lines)) <= 100) == (True, True)
    assert ("This was the sandbox" in story) == (network.kind == "sandbox")

    audit = ("audit", "--json", "--trust", tmp_path / "d/trust.yaml")
    honest = selvage.ok(*audit, tmp_path / "d/ledger/blockfile_000000").json()
    assert honest["transactions"]["verified"] == 5
    forged = selvage(*audit, tmp_path / "d/tampered")
    (found,) = forged.json()["findings"]
    assert (forged.returncode, found["kind"]) == (1, "bad_signature")
    assert re.search(
        rf"FAILS: bad_signature in block {found['block']}, tx {found['tx_id'][:8]}", story
    )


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
