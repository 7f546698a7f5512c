"""A root on a machine without a network: prepare, sign, submit."""

import base64
import json

from support.consortium import refusal
from support.msp import credential
from support.terminal import on_terminal


def test_enrols_and_revokes_an_issuer(consortium, courier, key):
    consortium.run.ok("signer", "create-key", "issuer", "--role", "issuer")
    prepared = courier.prepare("enrol", "--key", "issuer", "--expires", "2099-01-01")
    courier.request.write_bytes(courier.request.read_text().replace("\n", "\r\n").encode("utf-16"))
    shown = courier.sign("--yes").stdout
    for words in ("issuer of Org1MSP", "2099-01-01", "1 new issuer", prepared["fingerprint"]):
        assert words in shown
    key_id = courier.submit().json()["key_id"]
    assert key_id in shown
    consortium.new_client("user1", issuer="issuer")
    commit = consortium.write(key, "--seal", "user1")

    courier.prepare("revoke", "--key", "issuer", "--reason", "retired\x1b[2J")
    shown = courier.sign("--yes").stdout
    assert f"Revoke key {key_id} of Org1MSP for good, from block {commit['block'] + 1}" in shown
    assert ("retired" in shown, "\x1b" in shown) == (True, False)
    revoked = courier.submit().json()
    report = consortium.audit(revoked)
    assert (revoked["signer_told"], report["ok"], report["records"]["accepted"]) == (True, True, 3)


def test_enrols_a_folder_and_asks_only_for_what_is_missing(consortium, courier):
    folder, ca = consortium.dir / "users", credential("ca")
    folder.mkdir()
    for names in ("ab", "cde"):
        for name in names:
            (folder / f"{name}.pem").write_bytes(credential(name, issuer=ca).certificate_pem)
        assert courier.prepare("enrol", "--certs", folder)["records"] == len(names)
        assert courier.sign("--yes").returncode == 0
        assert [each["key"] for each in courier.submit().json()["keys"]] == list(names)


def test_signs_nothing_unasked_or_with_another_key(consortium, courier):
    consortium.run.ok("signer", "create-key", "user1")
    courier.prepare("enrol", "--key", "user1")
    unasked = courier.sign()
    assert (unasked.returncode, "subject  CN=" in unasked.stdout) == (2, True)
    assert "to sign, not for key" in courier.sign("--yes", root=consortium.roots["org2"]).stderr
    assert "is not signed" in refusal(courier.submit(courier.request))[1]

    request = json.loads(courier.request.read_text())
    courier.request.write_text(json.dumps(request | {"selvage_request": 2}))
    assert "is of version 2" in courier.sign("--yes").stderr
    assert not courier.signed.exists()


def test_submit_checks_the_request_against_the_ledger_as_it_is_then(consortium, courier):
    consortium.new_client("user1")
    consortium.run.ok("signer", "create-key", "user2")
    courier.prepare("enrol", "--key", "user1")
    courier.sign("--yes")
    signed = json.loads(courier.signed.read_text())
    (item,) = signed["items"]
    forged = bytearray(base64.b64decode(item["record"]))
    forged[-100] ^= 1
    revoked = consortium.revoke("--key", "user1")
    for cause, change in [
        ("signature", {"record": base64.b64encode(forged).decode()}),
        ("user2 on the signer is not key", {"key": "user2"}),
        ("is revoked from block", {}),
    ]:
        courier.signed.write_text(json.dumps(signed | {"items": [item | change]}))
        code, message = refusal(courier.submit())
        assert (code, cause in message) == (1, True), message
    assert consortium.audit(revoked)["height"] == revoked["block"] + 1


def test_asks_and_shows_progress_on_a_terminal(consortium, courier):
    consortium.run.ok("signer", "create-key", "user1")
    courier.prepare("enrol", "--key", "user1")
    words = ("root", "sign", "--authority", courier.root, "--out", courier.signed, courier.request)
    for typed in (b"y\n", b"\n", b"\x04", b"yes please\n"):
        code, shown = on_terminal(courier.offline, *words, typed=typed)
        assert (code != 0, "the answer was not yes" in shown) == (True, True)
        assert not courier.signed.exists()
    code, shown = on_terminal(courier.offline, *words, typed=b" Yes\n")
    assert (code, shown.index("fingerprint") < shown.index("Type yes")) == (0, True)

    words = ("root", "submit", "--trust", consortium.trust, courier.signed)
    code, shown = on_terminal(consortium.run, *words)
    progress = "Enrolling: 0 of 1"
    assert (code, f"{progress}\r{' ' * len(progress)}\rEnrolled " in shown) == (0, True)
