"""What version 2 of the enrolment adds to a key's life: attributes, and endorsers."""

import pytest

from support.consortium import refusal
from support.msp import credential
from support.signer import proposal

CA = credential("ca")
CLERK, CHIEF = '{"attrs":{"role":"clerk"}}', '{"attrs":{"role":"chief"}}'
AT_ONCE = ("--announce", "0s", "--drain", "0s")


@pytest.fixture
def certificate(tmp_path):
    """Writes one, and gives the options that name it."""

    def write(attributes, name="anna"):
        path = tmp_path / f"{name}-{len(list(tmp_path.glob('*.pem')))}.pem"
        user = credential(name, issuer=CA, attributes=attributes and attributes.encode())
        path.write_bytes(user.certificate_pem)
        return ("--cert", path)

    return write


def terms(entry):
    return entry["enrolment_version"], entry["cert_attributes"], entry["address"]


def seal_as(consortium, attributes):
    user = credential("anna", issuer=CA, attributes=attributes.encode())
    return consortium.api.seal("anna", proposal(user))


@pytest.mark.parametrize(("trust_version", "attributes"), [(1, None), (2, CLERK)])
def test_every_path_writes_the_trust_files_version(
    consortium, courier, certificate, tmp_path, trust_version, attributes
):
    anna = certificate(CLERK)
    consortium.run.ok("signer", "create-key", "issuer", "--role", "issuer")
    courier.prepare("enrol", "--key", "issuer")
    courier.sign("--yes")
    assert terms(courier.submit().json()) == (trust_version, None, None)

    expected = (trust_version, attributes, None)
    assert terms(consortium.new_client("one", *anna, issuer="issuer")) == expected
    (from_folder,) = consortium.enrol("--certs", anna[1])["keys"]
    assert terms(from_folder) == expected
    consortium.rotate("--key", "one", *AT_ONCE)
    assert terms(consortium.listed("one")) == expected

    by = ("--trust", consortium.trust, "--authority", consortium.roots["org1"])
    consortium.run.ok("witness", "create", *by, "--out", tmp_path / "witness.key")
    assert (tmp_path / "witness.key.enrolment").read_bytes().count(
        b"\x08%c\x10\x01\x1a" % trust_version
    ) == 1


def test_other_attributes_take_a_word_and_then_replace_the_old(consortium, certificate):
    clerk, chief = certificate(CLERK), certificate(CHIEF)
    consortium.new_client("anna", *clerk, "--expires", "2099-01-01")
    assert seal_as(consortium, CHIEF).refusal == (403, "wrong_identity")
    for other in (chief, certificate(None)):
        code, message = refusal(consortium.record("enrol", "--key", "anna", *other))
        assert (code, "enrolled to other Fabric CA attributes" in message) == (1, True)
    assert consortium.record("enrol", "--certs", chief[1]).returncode == 1

    consortium.enrol("--key", "anna", *chief, "--new-attributes")
    assert terms(consortium.enrol("--key", "anna", *chief, "--expires", "9d")) == (2, CHIEF, None)
    assert seal_as(consortium, CHIEF).status == 200
    assert consortium.record("enrol", "--key", "anna", *clerk).returncode == 1
    back = ("--key", "anna", *clerk, "--new-attributes", "--expires", "2099-01-01")
    assert "would change nothing" in refusal(consortium.record("enrol", *back))[1]


def test_an_offline_root_sees_the_attributes_that_it_signs(consortium, courier, certificate):
    consortium.new_client("anna", *certificate(CLERK))
    courier.prepare("enrol", "--key", "anna", *certificate("\0\x1b[2J" + CHIEF))
    shown = courier.sign("--yes").stdout
    assert (CHIEF in shown, "\x1b" in shown) == (True, False)
    assert "other Fabric CA attributes" in refusal(courier.submit())[1]
    assert courier.submit(options=["--new-attributes"]).returncode == 0
    assert consortium.listed("anna")["cert_attributes"] == "\0\x1b[2J" + CHIEF


def test_a_folder_must_agree_on_an_identitys_attributes(consortium, certificate, tmp_path):
    (tmp_path / "users").mkdir()
    for attributes in (CLERK, CHIEF):
        path = certificate(attributes)[1]
        path.rename(tmp_path / "users" / f"{hash(attributes)}.pem")
    result = consortium.record("enrol", "--certs", tmp_path / "users")
    assert (result.returncode, "give anna different attributes" in result.stderr) == (3, True)
    consortium.change_trust(version=1)
    assert consortium.enrol("--certs", tmp_path / "users")["enrolled"] == 1


@pytest.mark.parametrize("trust_version", [1])
def test_a_rotation_neither_invents_attributes_nor_drops_them(consortium, certificate):
    anna = certificate(CLERK)
    first = consortium.new_client("anna", *anna)
    consortium.change_trust(version=2)
    result = consortium.record("rotate", "--key", "anna", *AT_ONCE)
    assert (result.returncode, "selvage upgrade-keys" in result.stderr) == (0, True)
    assert terms(consortium.listed("anna")) == (1, None, None)
    assert consortium.listed("anna")["key_id"] != first["key_id"]

    public = consortium.dir / "anna.pub"  # so that the signer is not told
    public.write_text(consortium.api.key("anna")["keys"]["2"]["public_key"])
    consortium.enrol("--public", public, *anna)
    consortium.change_trust(version=1)
    for words in (("rotate", *AT_ONCE), ("enrol", *anna)):
        code, message = refusal(consortium.record(*words, "--key", "anna"))
        assert (code, "has an enrolment of version 2" in message) == (1, True)
    consortium.change_trust(version=2)
    consortium.rotate("--key", "anna", *AT_ONCE)
    assert terms(consortium.listed("anna")) == (2, CLERK, None)


def test_an_endorsers_key_is_enrolled_moved_rotated_and_revoked(consortium, certificate):
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.run.ok("signer", "create-key", "peer0", "--role", "endorser")
    peer = ("--key", "peer0", *certificate(CLERK, "peer0"), "--address")
    made = consortium.enrol(*peer, " peer0:7151 ", issuer=issuer)
    assert (made["role"], terms(made)) == ("endorser", (2, CLERK, "peer0:7151"))
    consortium.enrol(*peer, "[::1]:7152", "--expires", "30d", issuer=issuer)

    rotated = consortium.rotate("--key", "peer0", *AT_ONCE, issuer=issuer)
    assert [each["key_id"] for each in rotated["revoked"]] == [made["key_id"]]
    assert terms(consortium.listed("peer0")) == (2, CLERK, "[::1]:7152")
    revoked = consortium.revoke("--key", "peer0", issuer=issuer)
    assert (revoked["key_id"], revoked["signer_told"]) == (rotated["key_id"], True)
    assert consortium.listed("peer0")["state"] == "revoked"
    assert consortium.audit(revoked)["findings"] == []


def test_an_endorser_needs_a_certificate_an_address_and_version_2(consortium, certificate):
    key = consortium.dir / "peer.key"
    consortium.run.ok("key", "generate", "--out", key)
    role, cert, address = ("--role", "endorser"), certificate(None), ("--address", "peer0:7151")
    cases = [
        ((*role, *cert), "says where proxies reach it"),
        ((*role, *address), "its peer's certificate"),
        ((*cert, *address), "for endorser keys only"),
        ((*role, *cert, "--address", "peer0"), "it has no port"),
        *(
            ((*role, *cert, "--address", local), "no other machine can dial it")
            for local in (":7151", "[::]:7151", "peer0:0", "unix:/run/endorser")
        ),
    ]
    for options, cause in cases:
        code, message = refusal(consortium.record("enrol", "--public", key, *options))
        assert (code, cause in message) == (2, True), message
    consortium.change_trust(version=1)
    result = consortium.record("enrol", "--public", key, *role, *cert, *address)
    assert "takes version 2 of the trust file" in refusal(result)[1]
