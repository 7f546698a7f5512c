"""From the signer, through a commit, to the audit of the peer's own block file."""

import base64
import dataclasses
import os

from support.consortium import finding, findings
from support.verifier import Verifier


def test_a_sealed_transaction_commits_and_is_proven_from_the_ledger(consortium, network, key):
    consortium.new_client("user1")
    commit = consortium.write(key, "--seal", "user1")
    report = consortium.audit(commit)
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)

    asset = consortium.run.ok("query", "asset", "ReadAsset", key).json()
    assert (asset["owner"], base64.b64decode(asset["data"])) == ("buyer", b"linen")
    block_file = network.ledger / "blockfile_000000"
    assert Verifier(consortium.trust).sealed_in(block_file) == [commit["tx_id"]]


def test_seals_transient_data_and_a_large_binary_argument(consortium, network, key, tmp_path):
    data = tmp_path / "data"
    data.write_bytes(os.urandom(1 << 20))
    secret = os.urandom(16).hex()
    consortium.new_client("user1")
    options = ("--seal", "user1", "--transient", f"price={secret}", "--arg-file", data, "--json")
    commit = consortium.run.ok("submit", *options, "asset", "CreateAsset", key, "buyer").json()

    assert consortium.audit(commit)["transactions"]["verified"] == 1
    asset = consortium.run.ok("query", "asset", "ReadAsset", key).json()
    assert base64.b64decode(asset["data"]) == data.read_bytes()
    assert secret.encode() not in (network.ledger / "blockfile_000000").read_bytes()


def test_the_official_sdk_commits_what_the_signer_sealed(consortium, sdk, key):
    consortium.new_client("user1")
    seal = {"url": f"http://{consortium.signer.address}", "token": consortium.token, "key": "user1"}
    asset = dataclasses.replace(sdk, chaincode="asset")
    commit = asset.transact("CreateAsset", key, "buyer", "linen", seal=seal)
    report = consortium.audit(commit)
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)


def test_each_organisation_seals_under_its_own_root(consortium, network, key):
    as_org2 = ("--profile", network.profile("org2", "user1"))
    consortium.new_client("theirs", *as_org2, authority=consortium.roots["org2"])
    commit = consortium.write(key, "--seal", "theirs", *as_org2)
    assert consortium.audit(commit)["transactions"]["verified"] == 1

    refused = consortium.run("submit", "--seal", "theirs", "asset", "DeleteAsset", key)
    assert (refused.returncode, "enrolled in Org2MSP" in refused.stderr) == (3, True)


def test_names_an_unsealed_write_until_the_rules_excuse_it(consortium, network, key):
    subject = consortium.new_client("user1")["cert_subject"]
    by_user = consortium.write(f"{key}-1")
    by_org2 = consortium.write(f"{key}-2", "--profile", network.profile("org2", "user1"))
    read = consortium.run.ok("submit", "--json", "asset", "ReadAsset", f"{key}-1").json()
    last = max(by_org2, read, key=lambda commit: commit["block"])
    assert findings(consortium.audit(last)) == [
        finding("missing_seal", by_user),
        finding("missing_seal", by_org2),
    ]

    consortium.change_rule(msp_ids=["Org1MSP"], exempt=[{"msp_id": "Org1MSP", "subject": subject}])
    report = consortium.audit(last)
    counts = report["transactions"]
    assert (report["ok"], counts["exempt_writes"], counts["unlisted_msp_writes"]) == (True, 1, 1)


def test_ecdsa_is_allowed_only_by_name_and_never_counts_as_verified(consortium, key):
    commits = {}
    for algorithm in ("ml-dsa-44", "ml-dsa-87", "ml-dsa-65-ecdsa-p256", "ecdsa-p256"):
        consortium.new_client(algorithm, algorithm=algorithm)
        commits[algorithm] = consortium.write(f"{key}-{algorithm}", "--seal", algorithm)
    classical = commits["ecdsa-p256"]
    assert findings(consortium.audit(classical)) == [finding("forbidden_algorithm", classical)]

    consortium.change_rule(algorithms=list(commits))
    report = consortium.audit(classical)
    counts = report["transactions"]
    assert (report["ok"], counts["verified"], counts["classical"]) == (True, 3, 1)


def test_a_wrong_token_sends_nothing_to_the_ledger(consortium, key):
    consortium.new_client("user1")
    call = ("--seal", "user1", "asset", "CreateAsset", key, "buyer", "linen")
    refused = consortium.run("submit", "--json", *call, env={"SELVAGE_TOKEN": "x" * 40})
    assert (refused.returncode, refused.json()["error"]["code"]) == (3, "unauthenticated")
    missing = consortium.run("query", "asset", "ReadAsset", key)
    assert (missing.returncode, "does not exist" in missing.stderr) == (1, True)
