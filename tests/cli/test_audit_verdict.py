"""What the verdict line says was proven, and what every report says beside it."""

import json
import subprocess

import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.audit_case import AuditCase
from support.block_files import read_blocks, write_mended
from support.made_up_ledger import Member
from support.paths import RECORDED, SELVAGE_BIN, outside_data
from support.verifier import key_id
from support.wire import field

ALICE = Member()


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


def notices(report, kind):
    return [notice["message"] for notice in report["notices"] if notice["kind"] == kind]


def definition(name):
    key = field(1, f"namespaces/metadata/{name}") + field(3, "value")
    return ALICE.call("_lifecycle", rwset=field(2, field(3, key)))


def test_counts_the_seals_that_were_required_and_the_writes_that_needed_none(case):
    (key,) = case.enrol(ALICE)
    case.add(*(ALICE.call(key=key) for _ in range(3)))
    case.add(ALICE.call("other"), ALICE.call("other"), ALICE.call("other", key=key))
    case.add(definition("other"))
    case.add(ALICE.call(), code=11)
    assert case.verdict() == (
        "ok: 3 of 3 required seals are good; 1 optional seal is good; "
        "4 writes to 2 chaincodes need none"
    )
    assert ": 1 to _lifecycle, 2 to other." in case.caveat("unsealed_writes")
    assert case.audit()["coverage"] == {
        "required": 3,
        "required_good": 3,
        "other_writes": 4,
        "other_chaincodes": [
            {"name": "other", "unsealed": 2},
            {"name": "_lifecycle", "unsealed": 1},
        ],
        "request_only": 4,
        "transaction_only": 0,
        "excused_endorsers": [],
    }

    case.revoke(key, 2)
    assert case.verdict().startswith("NOT OK: 4 findings; 0 of 3 required seals are good;")


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ([], ", as the trust file has no rule"),
        ([{"chaincode": "asset", "from_block": 2}], ", as no rule is in force in these blocks"),
        (
            [{"chaincode": "asset", "from_block": 12000}, {"chaincode": "token"}],
            "; 1 of 2 rules is not in force",
        ),
        ([{"chaincode": "asset", "to_block": 0}], ""),
    ],
)
def test_says_that_no_seal_was_required(case, rules, said):
    case.trust["rules"] = rules
    case.add(ALICE.call())
    assert case.verdict() == f"ok: no seal was required{said}; 1 write to 1 chaincode needs none"
    assert 'class="verdict open"' in case.page()


def test_says_that_there_is_no_trust_file(selvage):
    report = selvage.ok("audit", "--json", RECORDED / "ledger").json()
    assert report["verdict"] == (
        "ok: the hashes of 13 blocks were checked, and no seal, as there is no trust file"
    )
    assert (report["coverage"], report["caveats"][0]["kind"]) == (None, "no_trust_file")


def test_counts_excused_writes(case):
    exempt = [{"msp_id": "Org1MSP", "subject": "CN=robot"}]
    case.trust["rules"][0] |= {"msp_ids": ["Org1MSP"], "exempt": exempt}
    stranger = Member(msp_id="Org9MSP")
    case.add(Member("robot").call(), stranger.call(), stranger.call())
    assert case.verdict() == (
        "ok: no seal was required; 3 writes to 1 chaincode need none, 1 as exempt, "
        "2 by unlisted MSPs"
    )


def test_invented_chaincodes_do_not_hide_a_write_to_the_lifecycle(case):
    case.add(*(ALICE.call(f"junk{number}") for number in range(1002)), definition("token"))
    assert "1003 writes to more than 1001 chaincodes" in case.audit()["verdict"]
    assert ": 1 to _lifecycle, 1 to junk0," in case.caveat("unsealed_writes")


@pytest.mark.parametrize("by_issuer", [False, True])
def test_names_a_key_whose_revocation_a_roots_range_leaves_out(case, by_issuer):
    key, other = case.enrol(ALICE, 2)
    case.trust["roots"][0]["to_block"] = 2
    case.put([b"junk"] * 10 + [case.junk_revocation()])
    issuer = mldsa.MLDSA44PrivateKey.generate() if by_issuer else None
    revocation = case.revocation(key, 3, by=issuer)
    stranger = mldsa.MLDSA44PrivateKey.generate()
    case.put([case.enrolment(issuer)] if by_issuer else [b"junk"])
    case.put([revocation, revocation, case.revocation(other, 3, by=stranger)])
    case.add(ALICE.call(key=key))

    assert case.verdict() == "ok: 1 of 1 required seals are good; 1 revoked key is good again"
    (revived,) = notices(case.audit(), "revived_key")
    (lost,) = notices(case.audit(), "lost_revocation")
    name = key_id(key.public_key()).hex()
    assert f"key {name} of Org1MSP is good again from block 3" in revived
    assert name in lost
    assert revived in case.run().stdout


def test_a_flood_of_one_notice_hides_no_other(case):
    keys = case.enrol(ALICE, 101)
    case.trust["roots"][0]["to_block"] = 1
    case.put([case.revocation(key, 2) for key in keys])
    report = case.audit()
    assert [len(notices(report, kind)) for kind in ("lost_revocation", "revived_key")] == [10, 101]
    assert "idle_rule: " in case.page()


@pytest.mark.parametrize(
    "deployment", [ALICE.call("Asset"), definition("Asset")], ids=["written", "defined"]
)
def test_a_rule_in_another_case_than_the_chaincode_is_an_error(case, deployment):
    case.add(deployment)
    result = case.run()
    cause = "a rule names 'asset', and the channel's chaincode is 'Asset'"
    assert (result.returncode, cause in result.stderr) == (3, True)
    assert case.verdict().startswith(f"NOT OK: no finding, but {cause};")

    case.add(definition("asset"))
    assert case.audit()["ok"]


def test_knows_a_chaincode_by_the_definition_that_fabric_wrote(selvage, tmp_path):
    first_write = json.loads((RECORDED / "commits.json").read_text())["sealed"]["block"]
    blocks = write_mended(list(read_blocks(RECORDED / "ledger"))[:first_write], tmp_path / "blocks")
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text())
    (tmp_path / "trust.yaml").write_text(
        yaml.safe_dump(trust | {"rules": [{"chaincode": "Asset"}]})
    )
    result = selvage("audit", "--json", "--trust", tmp_path / "trust.yaml", blocks)
    assert (result.returncode, "chaincode is 'asset'" in result.stderr) == (3, True)
    assert [each["name"] for each in result.json()["coverage"]["other_chaincodes"]] == [
        "_lifecycle"
    ]


def test_says_so_on_the_shared_cases(selvage):
    def audit(name):
        folder = outside_data(f"cases/{name}")
        return selvage.ok("audit", "--json", "--trust", folder / "trust.yaml", folder / "ledger")

    assert audit("rule-not-in-force").json()["verdict"] == (
        "ok: no seal was required, as no rule is in force in these blocks; "
        "1 write to 1 chaincode needs none"
    )
    (revived,) = notices(audit("lost-revocation").json(), "revived_key")
    assert revived.startswith("key c83a36fafbe52d97cc09983be0c8f55e of Org1MSP is good again")


@pytest.mark.parametrize("option", ["--list", "--html"])
def test_mentions_both_the_findings_and_a_report_that_was_not_written(case, option):
    case.add(ALICE.call("other"))
    result = case.run(option, "/dev/full")
    assert (result.returncode, result.stdout) == (3, "")

    case.add(ALICE.call())
    result = case.run(option, "/dev/full")
    assert (result.returncode, "FINDING       missing_seal" in result.stdout) == (1, True)
    assert "the audit has 1 finding; " in result.stderr
    assert "No space left" in result.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_mentions_both_the_findings_and_a_summary_that_was_not_written(options):
    command = [
        SELVAGE_BIN,
        "audit",
        *options,
        "--trust",
        RECORDED / "trust.yaml",
        RECORDED / "ledger",
    ]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert done.returncode == 1
    assert "the audit has 2 findings; cannot write to standard output" in done.stderr
