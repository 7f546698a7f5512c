"""Enrolment and revocation, through the registry."""

import re
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.consortium import NO_SIGNER, finding, findings, refusal
from support.msp import credential
from support.signer import proposal


def test_an_issuer_enrols_and_revokes_while_the_root_stays_away(consortium, key):
    issuer = consortium.new_issuer("issuer")
    consortium.roots["org1"].unlink()
    key_id = consortium.new_client("user1", authority=issuer)["key_id"]
    consortium.write(f"{key}-before", "--seal", "user1")
    why = ("--reason", "left the company")
    untold = consortium.record("revoke", "--key-id", key_id, *why, authority=issuer, env=NO_SIGNER)
    assert (untold.json()["signer_told"], "no signer was told" in untold.stderr) == (False, True)
    after = consortium.write(f"{key}-after", "--seal", "user1")

    report = consortium.audit(after)
    assert findings(report) == [finding("revoked_key", after)]
    assert report["transactions"]["verified"] == 1


def test_the_signer_stops_sealing_with_a_key_that_is_revoked(consortium):
    key_id = consortium.new_client("user1")["key_id"]
    record = consortium.api.call("GET", "/v1/transit/keys/user1").data["keys"]["1"]["enrolment"]
    revoked = consortium.revoke("--key-id", key_id)
    assert revoked["signer_told"]

    sealed = consortium.api.seal("user1", proposal(credential()))
    assert sealed.refusal == (403, "key_revoked")
    again = {"record": record["record"]}
    told = consortium.api.call("PUT", "/v1/transit/keys/user1/enrolment", again)
    assert told.refusal == (403, "key_revoked")
    assert consortium.audit(revoked)["ok"]


def test_a_signer_that_is_down_does_not_keep_a_revocation_off_the_ledger(consortium):
    enrolled = consortium.new_client("user1")
    consortium.signer.stop()
    code, message = refusal(consortium.record("revoke", "--key-id", enrolled["key_id"]))
    assert (code, "revoked on the ledger, but the signer was not told" in message) == (3, True)
    assert consortium.audit({"block": enrolled["block"] + 1})["records"]["accepted"] == 2


def test_a_revocation_reaches_back_to_the_leak(consortium, key):
    consortium.new_client("user1")
    consortium.write(f"{key}-honest", "--seal", "user1")
    stolen = consortium.write(f"{key}-stolen", "--seal", "user1")
    revoked = consortium.revoke("--key", "user1", "--from-block", stolen["block"])
    assert findings(consortium.audit(revoked)) == [finding("revoked_key", stolen)]

    assert consortium.revoke("--key", "user1")["from_block"] == stolen["block"]
    code, message = refusal(consortium.record("enrol", "--key", "user1"))
    assert (code, f"is revoked from block {stolen['block']}" in message) == (1, True)


def test_revoking_an_issuer_voids_only_its_later_enrolments(consortium, key):
    issuer = consortium.new_issuer("issuer")
    consortium.new_client("early", authority=issuer)
    leak = consortium.new_client("late", authority=issuer)["block"]
    revoked = consortium.revoke("--public", issuer, "--from-block", leak, env=NO_SIGNER)
    consortium.write(f"{key}-early", "--seal", "early")
    late = consortium.write(f"{key}-late", "--seal", "late")
    assert revoked["from_block"] == leak
    assert findings(consortium.audit(late)) == [finding("revoked_key", late)]

    code, message = refusal(consortium.record("enrol", "--key", "late", authority=issuer))
    assert (code, "is revoked" in message) == (1, True)


def test_posts_no_record_that_readers_would_ignore(consortium):
    issuer = consortium.new_issuer("issuer")
    other = consortium.new_issuer("other")
    last = consortium.new_client("user1")
    stranger = consortium.roots["org2"]
    as_admin = consortium.network.profile("org1", "admin")
    for cause, command, options, authority in [
        ("neither a root nor an issuer of Org1MSP", "enrol", ("--key", "user1"), stranger),
        ("only a root can enrol", "enrol", ("--public", stranger, "--role", "issuer"), issuer),
        ("already has the role issuer", "enrol", ("--public", other), None),
        ("is a root", "enrol", ("--public", consortium.roots["org1"]), None),
        ("only a root can revoke", "revoke", ("--public", other), issuer),
        ("is enrolled to CN=", "enrol", ("--key", "user1", "--profile", as_admin), None),
        (
            "no record ends one",
            "revoke",
            ("--public", consortium.roots["org1"], "--unchecked"),
            None,
        ),
        ("is not enrolled", "revoke", ("--key-id", "00" * 16), None),
    ]:
        code, message = refusal(consortium.record(command, *options, authority=authority))
        assert (code, cause in message) == (1, True), message
    assert consortium.audit(last)["height"] == last["block"] + 1
    blind = consortium.revoke("--key-id", "00" * 16, "--unchecked")
    assert (blind["block"], blind["checked"]) == (last["block"] + 1, False)


def test_reports_the_expiry_that_holds(consortium):
    issuer = consortium.dir / "issuer.key"
    consortium.run.ok("key", "generate", "--out", issuer)
    sooner = consortium.enrol("--public", issuer, "--role", "issuer", "--expires", "1h")["expires"]
    assert consortium.new_client("user1", authority=issuer)["expires"] == sooner


@pytest.mark.parametrize("form", ["der", "utf-16"])
def test_enrols_for_another_user_from_a_certificate_file(consortium, network, key, form):
    profile = network.profile("org1", "admin")
    msp = profile.parent / yaml.safe_load(profile.read_text())["msp_dir"]
    pem = next((msp / "signcerts").iterdir()).read_text()
    saved = consortium.dir / "admin.crt"
    saved.write_bytes(ssl.PEM_cert_to_DER_cert(pem) if form == "der" else pem.encode(form))
    consortium.new_client("admin", "--cert", saved)
    commit = consortium.write(key, "--seal", "admin", "--profile", profile)
    assert consortium.audit(commit)["transactions"]["verified"] == 1


def test_notices_the_trust_file_of_another_network(consortium):
    text = consortium.trust.read_text()
    consortium.trust.write_text(re.sub(r'genesis: "\w+"', f"genesis: {'ab' * 32}", text))
    consortium.run.ok("signer", "create-key", "user1")
    code, message = refusal(consortium.record("enrol", "--key", "user1"))
    assert (code, "not the trust file's" in message) == (1, True)


def test_says_when_the_registry_is_not_deployed(consortium):
    text = consortium.trust.read_text()
    consortium.trust.write_text(text.replace("registry: selvage-registry", "registry: elsewhere"))
    consortium.run.ok("signer", "create-key", "user1")
    result = consortium.record("enrol", "--key", "user1")
    assert result.returncode != 0
    assert "under the name elsewhere" in result.json()["error"]["hint"]


def test_enrolments_at_the_same_time_do_not_conflict(consortium):
    with ThreadPoolExecutor() as pool:
        commits = list(pool.map(consortium.new_client, ["a", "b", "c", "d"]))
    report = consortium.audit(max(commits, key=lambda commit: commit["block"]))
    assert report["records"]["accepted"] == 4


def test_refuses_bad_usage_before_it_signs(consortium):
    consortium.run.ok("signer", "create-key", "user1")
    for cause, command, options in [
        ("exactly one of", "enrol", ()),
        ("must be in the future", "enrol", ("--key", "user1", "--expires", "2001-01-01")),
        ("is not a duration", "enrol", ("--key", "user1", "--expires", "soon")),
        ("not made for the role witness", "enrol", ("--key", "user1", "--role", "witness")),
        ("a key id has 32", "revoke", ("--key-id", "abcd")),
    ]:
        code, message = refusal(consortium.record(command, *options))
        assert (code, cause in message) == (2, True), message
