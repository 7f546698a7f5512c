"""The samples of version 2 of the trust file and of the enrolment, and what 1.0.0 made of them."""

import json
import shutil

import pytest
import yaml

from support.block_files import read_blocks
from support.follower import Follower
from support.guard_stage import Stage
from support.msp import credential, write_msp
from support.paths import RECORDED
from support.scripted_deliver import ScriptedDeliver
from support.scripted_ends import transaction
from support.verifier import Verifier

SAMPLE = RECORDED / "upgraded"
COMMITS = json.loads((SAMPLE / "commits.json").read_text())
TRUST, LEDGER = SAMPLE / "trust.yaml", SAMPLE / "ledger/blockfile_000000"


def test_the_trust_file_means_what_it_did(selvage):
    trust = selvage.ok("trust", "show", "--json", TRUST).json()
    assert trust["version"] == 2
    assert [(r["chaincode"], r["seals"], r["endorser_msp_ids"]) for r in trust["rules"]] == [
        ("orders", "transactions", None),
        ("asset", "everything", ["Org1MSP"]),
        ("asset", "requests", None),
    ]


def test_the_enrolments_of_both_versions_count(selvage):
    report = selvage.ok("audit", "--json", "--trust", TRUST, LEDGER).json()
    assert (report["records"]["accepted"], report["transactions"]["verified"]) == (7, 2)
    assert Verifier(TRUST).sealed_in(LEDGER) == [COMMITS[n]["tx_id"] for n in ("before", "after")]


@pytest.fixture(params=["old", "new"])
def trust(request, tmp_path):
    """The file that 1.0.0 read, and the upgraded one."""
    if request.param == "new":
        return TRUST
    new = yaml.safe_load(TRUST.read_text())
    old = tmp_path / "old.yaml"
    old.write_text(yaml.safe_dump(new | {"version": 1, "rules": new["rules"][-1:]}))
    return old


def test_a_guard_reads_the_records_that_it_stored_as_too_new(serve, trust, tmp_path):
    shutil.copy(SAMPLE / "guard-state.db", tmp_path)
    with Stage(serve, tmp_path, LEDGER.parent, trust) as stage:
        stage.guard.start(state="guard-state.db")
        stage.guard.service.wait_for("the view of the keys is fresh")
        sealed = stage.registry.transactions[COMMITS["after"]["tx_id"]]
        # Its age is judged last, once its key is found good. 1.0.0 said "newer_record".
        assert stage.connect().refusal_of(transaction(sealed.signed_proposal)) == "stale_seal"


def test_a_follower_drops_its_findings_about_them(serve, trust, tmp_path):
    state, profile = shutil.copy(SAMPLE / "audit-state.db", tmp_path), tmp_path / "profile.yaml"
    blocks = list(read_blocks(LEDGER.parent))
    with ScriptedDeliver() as peer:
        peer.write_profile(profile, write_msp(tmp_path / "msp", credential()))
        peer.have(blocks)
        follower = Follower(serve, "--trust", trust, "--profile", profile, "--state", state)
        follower.await_height(len(blocks))
        assert follower.metric("transactions", **{"class": "verified"}) == 2
        assert (follower.metric("findings"), follower.service.stop()) == (0, 0)
