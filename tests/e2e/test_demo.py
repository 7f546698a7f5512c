"""The demo tells the gate's story on one screen, and leaves files that bear it out."""

import re
import shlex

import pytest

from support.network import NET, Network
from support.paths import ROOT
from support.program import Program

ANYWHERE = ("--listen", "127.0.0.1:0")


def check_story(selvage, story, folder, count, mode, endorsements):
    lines = story.splitlines()
    assert (len(lines) <= 24, max(map(len, lines[:-1])) <= 100) == (True, True)
    copied = "bad_signature" if mode == "inline" else "pending_seal"
    assert re.findall(r"the gate REFUSES, (\w+)", story) == ["missing_seal", copied]
    seal_bytes = 3338 if mode == "inline" else 25
    assert set(re.findall(r"\+(\d+) bytes", story)) == {str(seal_bytes * (1 + endorsements))}
    assert ("rolls their digests up" in story) == (mode == "rollup")

    audit = ("audit", "--json", "--classical", "--trust", folder / "trust.yaml")
    audit += ("--checkpoint", folder / "checkpoint")
    honest = selvage.ok(*audit, folder / "ledger/blockfile_000000").json()
    assert (honest["transactions"]["verified"], honest["transactions"]["invalid"]) == (count, 0)
    assert honest["checkpoints"][0]["holds"]
    assert f"Blocks: {honest['height']}, transactions verified: {count}, findings: 0" in story

    result = selvage(*audit, folder / "tampered")
    (found,) = result.json()["findings"]
    assert (result.returncode, found["kind"]) == (1, "missing_seal")
    block, tx = found["block"], found["tx_id"][:8]
    assert block == honest["height"]  # so no block holds what the gate refused
    assert f"invents tx {tx}" in story
    assert f"tx {tx} is VALID in block {block}" in story
    assert f"FAILS: missing_seal in block {block}, tx {tx}" in story
    # The forger's ECDSA signatures are good ones.
    assert result.json()["signatures"]["creators"] == honest["signatures"]["creators"] + 1


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_the_files_that_it_leaves_bear_the_story_out(selvage, tmp_path, mode):
    options = ("--dir", "d", "--transactions", 5, "--mode", mode)
    story = selvage.ok("demo", *options, cwd=tmp_path).stdout
    folder = tmp_path / "d"
    check_story(selvage, story, folder, 5, mode, endorsements=1)
    assert "This was the sandbox" in story
    assert "the whole channel" in selvage.ok("trust", "show", folder / "trust.yaml").stdout

    first = re.search(r"CreateAsset .*: tx (\w+)", story)[1]
    (tx_id,) = re.findall(rf"{first}\w{{56}}", (folder / "logs/sandbox.log").read_text())
    trust, receipt = ("--trust", folder / "trust.yaml"), tmp_path / "receipt"
    witnessed = ("--checkpoint", folder / "checkpoint", "--out", receipt)
    selvage.ok("prove", tx_id, *trust, *witnessed, folder / "ledger")
    assert "CreateAsset" in selvage.ok("verify-receipt", *trust, receipt).stdout


@pytest.mark.fabric
@pytest.mark.slow
@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_on_fabric(selvage, tmp_path, mode):
    with Network(tmp_path / "net") as network:
        network.up("--leveldb")
        demo = Program(*selvage.prefix, "demo", env=network.net.env, timeout=network.net.timeout)
        options = ("--network", network.dir, "--launcher", NET, "--mode", mode)
        story = demo.ok(*options, "--dir", tmp_path / "d").stdout
    check_story(selvage, story, tmp_path / "d", 3, mode, endorsements=2)
    assert "3 gates and 4 endorsers" in story
    assert "This was real, unmodified Fabric" in story


def test_the_readme_shows_what_it_prints(selvage):
    def without_chance(text):
        return re.sub(r"127\.0\.0\.1:\d+|bolt-\w+|tx \w{8}|back end: \w+", "…", text)

    shown = re.search(r"```text\n(1\. Start.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert without_chance(selvage.ok("demo").stdout).startswith(without_chance(shown) + "\n")


@pytest.fixture
def ungated(serve, tmp_path):
    """Options for a sandbox in the place of a network, so that its peer submits to no gate."""
    serve("sandbox", "--dir", tmp_path / "net", *ANYWHERE)
    return ("--network", tmp_path / "net", "--launcher")


def launcher(folder, script):
    path = folder / "launcher"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_fails_when_no_gate_is_in_the_way(selvage, ungated, tmp_path):
    gate = tmp_path / "net/nodes/gate0/gate.yaml"
    gate.parent.mkdir(parents=True)
    gate.write_text(
        "{mode: enforce, listen: '127.0.0.1:1', orderer: '127.0.0.1:2',"
        " msp_id: m, msp_dir: m, trust: t, state: s}"
    )
    result = selvage("demo", *ungated, launcher(tmp_path, "true"))
    assert (result.returncode, "REFUSES" in result.stdout) == (1, False)
    assert "a forgery was ordered that a gate should refuse as missing_seal" in result.stderr


def test_says_why_the_launcher_failed(selvage, ungated, tmp_path):
    result = selvage("demo", *ungated, launcher(tmp_path, "seq 999 >&2; echo no jq >&2; exit 3"))
    assert (result.returncode, result.stderr.rstrip().endswith("no jq")) == (3, True)
    result = selvage("demo", *ungated, tmp_path / "absent")
    assert (result.returncode, f"cannot run {tmp_path}/absent" in result.stderr) == (3, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--story moat", "--story is 'moat', not gate or guard"),
        ("--story guard --network net", "--network is for the story `gate`"),
        (
            "--story gate --profile p --ledger l --listen a --upstream b --package-id c",
            "--profile for `guard`",
        ),
        ("--launcher net", "--launcher needs --network"),
    ],
)
def test_refuses_options_that_do_not_go_together(selvage, options, cause):
    result = selvage("demo", *options.split())
    assert (result.returncode, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["gate", "guard"])
def test_needs_no_other_program_and_leaves_nothing_behind(selvage, tmp_path, name):
    users_own = {"SELVAGE_SIGNER": "no URL", "SELVAGE_SIGNER_CA": "absent", "SELVAGE_TOKEN": "x"}
    env = {"PATH": "", "TMPDIR": tmp_path} | users_own
    story = selvage.ok("demo", "--story", name, env=env, cwd=tmp_path).stdout
    assert "transactions verified: 3, findings: 0" in story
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


def test_its_last_line_can_be_typed_whatever_the_folders_name(selvage, tmp_path):
    name = "-Bob's $HOME; demo"
    story = selvage.ok("demo", f"--dir={name}", "--transactions", 1, cwd=tmp_path).stdout
    _, *words = shlex.split(story.split("Try: ")[1])
    assert "missing_seal in block" in selvage(*words, cwd=tmp_path).stdout


def test_will_not_write_into_a_folder_that_is_in_use(selvage, tmp_path):
    (tmp_path / "trust.yaml").write_text("mine")
    result = selvage("demo", "--dir", tmp_path)
    assert (result.returncode, "is not empty" in result.stderr) == (3, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
