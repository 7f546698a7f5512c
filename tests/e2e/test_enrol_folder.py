"""`selvage enrol --certs`: a key for each identity in a folder."""

import shutil

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import Encoding

from support.consortium import refusal, wait_until
from support.msp import credential, write_msp
from support.signer import proposal

CA = credential("ca")


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "users"
    path.mkdir()
    return path


def add_users(folder, count):
    users = {f"user{n:04}": credential(f"user{n:04}", issuer=CA) for n in range(count)}
    for name, user in users.items():
        (folder / f"{name}.pem").write_bytes(user.certificate_pem)
    return users


def key_names(consortium):
    return consortium.api.call("GET", "/v1/transit/keys").body.get("data", {}).get("keys", [])


def last(result):
    return max(result["keys"], key=lambda key: key["block"])


@pytest.mark.parametrize("count", [120, pytest.param(2000, marks=pytest.mark.slow)])
def test_an_issuer_on_the_signer_enrols_a_folder(consortium, folder, count):
    users = add_users(folder, count)
    issuer = consortium.new_issuer_on_signer("issuer")
    words = consortium.words("enrol", "--certs", folder, issuer=issuer)
    first = consortium.run.ok(*words, timeout=600).json()
    assert (first["enrolled"], [key["key"] for key in first["keys"]]) == (count, list(users))
    assert len({key["tx_id"] for key in first["keys"]}) == -(-count // 100)

    name, user = users.popitem()
    assert consortium.api.seal(name, proposal(user)).status == 200
    assert consortium.api.seal("user0000", proposal(user)).refusal == (403, "wrong_identity")

    second = consortium.run.ok(*words, timeout=600).json()
    assert (second["enrolled"], second["already_enrolled"]) == (0, count)
    assert second["keys"] == first["keys"]
    assert consortium.audit(last(first))["records"]["accepted"] == count + 1


def test_finishes_without_duplicates_after_it_is_killed(consortium, folder):
    add_users(folder, 210)
    first_key = "/v1/transit/keys/user0099"

    def first_batch_is_told():
        answer = consortium.api.call("GET", first_key)
        return answer.status == 200 and answer.data["keys"]["1"]["enrolment"]

    with consortium.killed_afterwards(*consortium.words("enrol", "--certs", folder)) as process:
        wait_until(first_batch_is_told, process)
    result = consortium.enrol("--certs", folder)
    assert result["already_enrolled"] >= 100
    assert result["enrolled"] + result["already_enrolled"] == 210
    assert consortium.audit(last(result))["records"]["accepted"] == 210


def test_finds_the_users_of_an_msp_tree(consortium, network, folder, key):
    profile = network.profile("org1", "admin")
    shutil.copytree(profile.parent / yaml.safe_load(profile.read_text())["msp_dir"], folder / "adm")
    anna = credential("Anna Müller", issuer=CA)
    write_msp(folder / "anna/msp", anna)
    (folder / "anna/tls").mkdir()
    (folder / "anna/tls/client.crt").write_bytes(
        credential("Anna Müller", issuer=credential("tlsca")).certificate_pem
    )
    (folder / "anna/copy.CRT").write_bytes(anna.certificate_pem.decode().encode("utf-16"))
    (folder / "b.der").write_bytes(
        credential("../b", issuer=CA).certificate.public_bytes(Encoding.DER)
    )
    chain = [credential("c", issuer=CA), credential("d", issuer=CA), CA]
    (folder / "bundle.txt").write_bytes(b"".join(each.certificate_pem for each in chain))
    (folder / "key.pem").write_bytes(anna.key_pem())
    (folder / "README").write_text("our users")

    result = consortium.enrol("--certs", folder, "--prefix", "org1-", "--algorithm", "ml-dsa-44")
    assert set(key_names(consortium)) > {"org1-.._b", "org1-Anna_Mc3bcller", "org1-c", "org1-d"}
    assert [each["algorithm"] for each in result["keys"]] == ["ml-dsa-44"] * 5
    (admin,) = (name for name in key_names(consortium) if "admin" in name.lower())
    commit = consortium.write(key, "--seal", admin, "--profile", profile)
    assert consortium.audit(commit)["transactions"]["verified"] == 1


def test_names_every_problem_before_it_makes_a_key(consortium, folder):
    add_users(folder, 2)
    (folder / "one.pem").write_bytes(credential("a b", issuer=CA).certificate_pem)
    (folder / "two.pem").write_bytes(credential("a/b", issuer=CA).certificate_pem)
    (folder / "cut.pem").write_bytes(credential("cut", issuer=CA).certificate_pem[:200])
    (folder / "empty.crt").touch()
    (folder / "gone.pem").symlink_to("nowhere")
    result = consortium.record("enrol", "--certs", folder)
    assert "has 4 problems" in refusal(result)[1]
    for name in ("one.pem", "two.pem", "named a_b", "cut.pem", "empty.crt", "gone.pem"):
        assert name in result.stderr
    assert key_names(consortium) == []


def test_leaves_the_keys_of_others_alone(consortium, folder):
    assert (
        "holds no user's certificate" in refusal(consortium.record("enrol", "--certs", folder))[1]
    )
    add_users(folder, 2)
    consortium.new_client("user0001")
    assert "1 name is taken" in refusal(consortium.record("enrol", "--certs", folder))[1]
    assert key_names(consortium) == ["user0001"]


def test_renews_on_request_but_revives_no_revoked_key(consortium, folder):
    add_users(folder, 2)
    before = consortium.enrol("--certs", folder, "--expires", "1d")["keys"][0]
    consortium.revoke("--key", "user0001")
    result = consortium.enrol("--certs", folder, "--renew")
    (after,) = result["keys"]
    assert (result["enrolled"], result["revoked"]) == (1, 1)
    assert (after["key_id"], after["expires"] > before["expires"]) == (before["key_id"], True)


@pytest.mark.parametrize("whole_folder", [True, False])
def test_leaves_a_namesake_of_another_organisation_alone(consortium, folder, whole_folder):
    first = add_users(folder, 1)["user0000"]
    consortium.enrol("--certs", folder)
    file = folder / "user0000.pem"
    file.write_bytes(credential("user0000", issuer=credential("org2-ca")).certificate_pem)

    which = ("--certs", folder) if whole_folder else ("--key", "user0000", "--cert", file)
    result = consortium.record(
        "enrol", *which, "--msp-id", "Org2MSP", authority=consortium.roots["org2"]
    )
    assert consortium.api.seal("user0000", proposal(first)).status == 200
    assert ("1 name is taken" if whole_folder else "enrolled in Org1MSP") in refusal(result)[1]


def test_gives_no_identity_to_a_key_that_was_planted_under_its_name(consortium, folder):
    add_users(folder, 1)
    planted = consortium.dir / "planted.key"
    consortium.run.ok("key", "generate", "--out", planted)
    consortium.run.ok("signer", "import-key", "user0000", planted)
    assert "1 name is taken" in refusal(consortium.record("enrol", "--certs", folder))[1]
