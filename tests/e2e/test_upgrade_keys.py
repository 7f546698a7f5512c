"""`selvage upgrade-keys`: an organisation moves to version 2 of the enrolment."""

import base64
import hashlib
import json

import pytest

from support.consortium import NO_SIGNER, Consortium, refusal
from support.msp import credential, write_msp
from support.scripted_registry import ENDORSEMENT_POLICY_FAILURE
from support.signer import proposal
from support.user import Response, User, transaction_of
from support.wire import one

CA = credential("ca")
CLERK, CHIEF = '{"attrs":{"role":"clerk"}}', '{"attrs":{"role":"chief"}}'


@pytest.fixture
def trust_version():
    return 1


@pytest.fixture
def users(tmp_path):
    return tmp_path / "users"


def add_user(folder, name, attributes=None, issuer=CA):
    user = credential(name, issuer=issuer, attributes=attributes and attributes.encode())
    return write_msp(folder / name / "msp", user) / "signcerts/cert.pem"


def upgrade_trust(*consortia):
    for each in consortia:
        each.run.ok("trust", "upgrade", each.trust)


def upgrade(consortium, *options, code=0, **by):
    result = consortium.record("upgrade-keys", *options, **by)
    assert result.returncode == code, result.stderr
    return result.json()


def names(entries, field="enrolment_version"):
    return {each["key"]: each[field] for each in entries}


def test_the_root_moves_every_good_key_once(consortium, users):
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.new_key_file("witness", "witness")
    for name, attributes in (("anna", CLERK), ("ben", None), ("gone", CLERK), ("stopped", CLERK)):
        add_user(users, name, attributes)
    before = consortium.enrol("--certs", users, "--expires", "2099-01-01", issuer=issuer)["keys"]
    consortium.revoke("--key", "gone")
    consortium.api.stop_key(consortium.api.key_id("stopped"))
    consortium.new_client("theirs", "--msp-id", "Org2MSP", authority=consortium.roots["org2"])
    assert refusal(consortium.record("upgrade-keys")) == (
        2,
        "the trust file of mychannel is of version 1",
    )
    upgrade_trust(consortium)

    planned = upgrade(consortium, "--certs", users, "--dry-run")
    assert (planned["upgraded"], consortium.listed("anna")["enrolment_version"]) == (0, 1)
    done = upgrade(consortium, "--certs", users)
    assert (done["upgraded"], done["left"], done["keys"]) == (4, [], planned["keys"])
    assert [each["role"] for each in done["keys"]] == ["issuer", "witness", "client", "client"]
    for old, attributes in zip(before, (CLERK, None), strict=False):
        now = consortium.listed(old["key"])
        assert (now["enrolment_version"], now["cert_attributes"]) == (2, attributes)
        assert (now["key_id"], now["expires"]) == (old["key_id"], old["expires"])
    assert before[0]["expires"] < "2099"  # the root gives it no longer than its issuer did
    forged = credential("anna", issuer=CA, attributes=CHIEF.encode())
    assert consortium.api.seal("anna", proposal(forged)).refusal == (403, "wrong_identity")

    last = consortium.new_key_file("late", "witness")
    again = upgrade(consortium)
    assert (again["upgraded"], again["already_upgraded"]) == (0, 5)
    report = consortium.audit(consortium.revoke("--public", last))
    assert (report["findings"], report["records"]["accepted"]) == ([], 7 + 1 + 4 + 2)


def test_lists_the_keys_that_it_leaves_and_why(consortium, users, tmp_path, key):
    issuer = consortium.new_issuer_on_signer("issuer")
    for name in ("anna", "ben", "cleo"):
        add_user(users, name, CLERK)
    consortium.enrol("--certs", users, issuer=issuer)
    consortium.new_client("user1", issuer=issuer)
    consortium.write(key, "--seal", "user1")  # its certificate is on the ledger now
    upgrade_trust(consortium)

    given = (
        *("--certs", users / "anna", "--certs", users / "ben"),
        *("--cert", add_user(tmp_path / "new", "ben", CHIEF)),
        *("--cert", add_user(tmp_path / "new", "cleo", CLERK, issuer=credential("another ca"))),
    )
    left = {
        "issuer": "needs_root",
        "ben": "certificates_differ",
        "cleo": "no_certificate",
        "user1": "no_certificate",
    }
    report = upgrade(consortium, *given, issuer=issuer, code=3)
    assert (names(report["keys"]), names(report["left"], "reason")) == ({"anna": 2}, left)
    assert (report["ok"], report["error"]["message"]) == (False, "4 keys are left at version 1")
    words = [word for word in consortium.words("upgrade-keys", issuer=issuer) if word != "--json"]
    assert "cleo on the signer, of CN=cleo: no certificate" in consortium.run(*words).stdout

    (users / "cut.pem").write_text("-----BEGIN CERTIFICATE-----\nMII")
    result = consortium.record("upgrade-keys", "--certs", users)
    assert (result.returncode, "cut.pem" in result.stderr) == (3, True)
    assert consortium.listed("issuer")["enrolment_version"] == 1


def test_list_keys_says_whom_a_rule_needs_again(consortium, users):
    for name in ("anna", "ben", "cleo"):
        add_user(users, name, CLERK)
    consortium.enrol("--certs", users)
    consortium.run.ok("signer", "create-key", "spare")
    upgrade_trust(consortium)
    upgrade(consortium, "--certs", users / "anna", code=3)
    words = ("signer", "list-keys", "--trust", consortium.trust)

    def due(**rule):
        consortium.change_rule(**rule)
        keys = consortium.run.ok(*words, "--json").json()["key_info"]
        return [
            name for name, key in keys.items() if (key["enrolment"] or {}).get("must_enrol_again")
        ]

    assert due(seals="requests") == []
    assert due(seals="transactions") == ["ben", "cleo"]
    assert due(chaincode=None, whole_channel=True, seals=None) == ["ben", "cleo"]
    assert due(seals="everything", exempt=[{"msp_id": "Org1MSP", "subject": "CN=ben"}]) == ["cleo"]
    assert [" ".join(line.split()) for line in consortium.run.ok(*words).stdout.splitlines()] == [
        "NAME ROLE STATE VERSION ADDRESS ATTRIBUTES",
        f"anna client good 2 - {CLERK}",
        "ben client good 1 - -",
        "cleo client good 1 - - must enrol again",
        "spare client not_enrolled",
        "The trust file's rules need version 2 of 1 key: run `selvage upgrade-keys`.",
    ]
    assert due(msp_ids=["Org2MSP"]) == []


def test_an_offline_root_moves_them(consortium, courier, users):
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.new_client("anna", "--cert", add_user(users, "anna", CLERK), issuer=issuer)
    upgrade_trust(consortium)
    prepared = courier.prepare("upgrade-keys", "--certs", users)
    assert consortium.listed("anna")["enrolment_version"] == 1
    shown = courier.sign("--yes").stdout
    assert (prepared["fingerprint"] in shown, CLERK in shown) == (True, True)
    assert names(courier.submit().json()["keys"]) == {"issuer": 2, "anna": 2}
    assert consortium.listed("anna")["cert_attributes"] == CLERK
    assert courier.prepare("upgrade-keys")["request"] is None
    assert not courier.request.exists()


def test_a_second_run_tells_a_signer_that_the_first_did_not(consortium, users):
    consortium.new_client("anna", "--cert", add_user(users, "anna", CLERK))
    consortium.api.rotate("anna")
    successor = consortium.dir / "next.pub"  # enrolled, as when a rotation waits to switch
    successor.write_text(consortium.api.key("anna")["keys"]["2"]["public_key"])
    consortium.enrol("--public", successor, "--cert", users / "anna/msp/signcerts/cert.pem")
    upgrade_trust(consortium)

    result = consortium.record("upgrade-keys", "--certs", users, env=NO_SIGNER)
    assert (result.json()["upgraded"], "no signer is told" in result.stderr) == (2, True)
    assert consortium.listed("anna")["enrolment_version"] == 1
    assert upgrade(consortium)["already_upgraded"] == 2
    now = consortium.listed("anna")
    assert (now["enrolment_version"], now["key_id"]) == (2, consortium.api.key_id("anna", 1).hex())


@pytest.mark.parametrize("command", ["upgrade-keys", "enrol"])
def test_an_enrolment_in_an_invalid_transaction_counts_and_is_posted_again(
    consortium, courier, network, users, command
):
    consortium.new_client("anna", "--cert", add_user(users, "anna", CLERK))
    upgrade_trust(consortium)
    courier.prepare("upgrade-keys", "--certs", users)
    courier.sign("--yes")
    (item,) = json.loads(courier.signed.read_text())["items"]
    record = base64.b64decode(item["record"])
    with User(network.profile()) as user:
        put = user.propose("selvage-registry", "put", record)
        result = one(user.endorse(put), 2, 1, 2, 2, 1)
        unendorsed = transaction_of(put, [Response(200, "", b"", result, b"")])
        assert user.submit(put, unendorsed) == ENDORSEMENT_POLICY_FAILURE

    def stored():
        return record in consortium.run("query", "selvage-registry", "get", digest).stdout_bytes

    digest = hashlib.sha384(record).hexdigest()
    assert upgrade(consortium, "--dry-run")["already_upgraded"] == 1
    assert not stored()
    assert consortium.record(command, "--certs", users).returncode == 0
    assert stored()
    assert consortium.listed("anna")["enrolment_version"] == 2


def test_moves_them_on_several_channels(selvage, serve, full_site, users, tmp_path):
    first = Consortium(selvage, serve, full_site, tmp_path, trust_version=1)
    second = first.on_channel(full_site.second)
    both = ("--trust", second.trust)
    first.new_client("anna", "--cert", add_user(users, "anna", CLERK), *both)
    second.new_client("ben", "--cert", add_user(users, "ben", CHIEF))
    upgrade_trust(first, second)
    done = upgrade(first, "--certs", users, *both)["keys"]
    moved = [("mychannel", "anna"), ("second", "anna"), ("second", "ben")]
    assert [(each["channel"], each["key"]) for each in done] == moved
    told = [first.listed("anna"), second.listed("anna"), second.listed("ben"), first.listed("ben")]
    assert [each and each["cert_attributes"] for each in told] == [CLERK, CLERK, CHIEF, None]


@pytest.mark.slow
def test_moves_a_crowd_in_batches(consortium, users):
    count = 2100
    users.mkdir()
    for n in range(count):
        user = credential(f"user{n}", issuer=CA, attributes=b'{"attrs":{"n":"%d"}}' % n)
        (users / f"{n}.pem").write_bytes(user.certificate_pem)
    consortium.run.ok(*consortium.words("enrol", "--certs", users), timeout=600)
    upgrade_trust(consortium)
    words = consortium.words("upgrade-keys", "--certs", users)
    moved = names(consortium.run.ok(*words, timeout=600).json()["keys"], "cert_attributes")
    assert moved == {f"user{n}": f'{{"attrs":{{"n":"{n}"}}}}' for n in range(count)}
    assert consortium.run.ok(*words, timeout=600).json()["already_upgraded"] == count
