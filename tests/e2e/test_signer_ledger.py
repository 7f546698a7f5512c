"""A signer that follows the ledger, and is told nothing."""

import datetime
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from cryptography import x509

from support.consortium import Consortium
from support.guard import eventually
from support.msp import Credential
from support.ports import free_port
from support.rollups import new_rolling_client, start_rolling
from support.signer import Signer, proposal, transaction_subject
from support.sites import SECOND


@dataclass
class Copy:
    """A keystore from a backup of the consortium's, made now."""

    consortium: Consortium
    serve: object

    def __post_init__(self):
        run, folder = self.consortium.run, self.consortium.dir
        self.options = ("--keystore", folder / "copy.db", *self.consortium.keystore[2:])
        run.ok("signer", "backup", folder / "backup", *self.consortium.keystore)
        run.ok("signer", "restore", folder / "backup", *self.options)

    def start(self, *more, profile=None, how="follow"):
        profile = profile or self.consortium.network.profile()
        peer = (f"--{how}-trust", self.consortium.trust, f"--{how}-profile", profile)
        service = self.serve("signer", *self.options, "--listen", "127.0.0.1:0", *peer, *more)
        return Signer(service, self.consortium.token)


def profile_of(consortium):
    path = consortium.network.profile()
    profile = yaml.safe_load(path.read_text())
    for name in ("msp_dir", "tls_ca"):
        if name in profile:
            profile[name] = str(path.parent / profile[name])
    return profile


def user1(consortium):
    (pem,) = Path(profile_of(consortium)["msp_dir"], "signcerts").iterdir()
    return Credential(None, x509.load_pem_x509_certificate(pem.read_bytes()))


def call_by_user1(consortium, channel="mychannel"):
    return proposal(user1(consortium), channel=channel)


def subject_by_user1(consortium):
    genesis = bytes.fromhex(yaml.safe_load(consortium.trust.read_text())["genesis"])
    return transaction_subject(user1(consortium), genesis)


def profile_at(consortium, port):
    path = consortium.dir / "elsewhere.yaml"
    path.write_text(yaml.safe_dump(profile_of(consortium) | {"peer": f"127.0.0.1:{port}"}))
    return path


def await_block(signer, commit, channel="mychannel"):
    eventually(lambda: signer.metrics()[f'view_height{{channel="{channel}"}}'] > commit["block"])


@pytest.mark.parametrize("how", ["follow", "rollup"])
def test_a_restored_backup_knows_what_happened_since(consortium, serve, how):
    for name in ("revoked", "rotated", "later"):
        consortium.new_client(name)
    consortium.run.ok("signer", "rotate-key", "rotated")
    consortium.run.ok("signer", "create-key", "enrolled")
    copy = Copy(consortium, serve)
    consortium.revoke("--key", "revoked")
    consortium.rotate("--key", "rotated", "--announce", "0s", "--drain", "0s")
    consortium.enrol("--key", "enrolled")

    signer, call = copy.start(how=how), call_by_user1(consortium)
    expected = {"revoked": "key_revoked", "rotated": 2, "enrolled": 1, "later": 1}
    eventually(lambda: signer.sealer("revoked", call) != "not_caught_up")
    assert {name: signer.sealer(name, call) for name in expected} == expected
    assert "event=seal token=admin key=revoked" not in (consortium.dir / "copy.db.log").read_text()
    described = signer.key("rotated")
    assert described["sealing_version"] == 2
    (channel,) = described["channels"]
    assert (channel["channel"], channel["sealing_version"]) == ("mychannel", 2)
    assert described["keys"]["1"]["channels"][0]["revoked"]

    await_block(signer, consortium.revoke("--key", "later"))
    assert signer.sealer("later", call) == "key_revoked"


def test_a_key_follows_its_issuer(consortium, serve):
    issuer = consortium.dir / "issuer.key"
    consortium.run.ok("key", "generate", "--out", issuer)
    soon = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=2)
    as_issuer = ("--public", issuer, "--role", "issuer")
    consortium.enrol(*as_issuer, "--expires", f"{soon:%F}")
    first = consortium.new_client("first", authority=issuer)
    second = consortium.new_client("second", authority=issuer)
    signer, call = Copy(consortium, serve).start(), call_by_user1(consortium)

    def enrolment():
        return signer.key("first")["keys"]["1"]["enrolment"]

    await_block(signer, second)
    assert enrolment()["valid_until"] == f"{soon:%F}T00:00:00Z"
    await_block(signer, consortium.enrol(*as_issuer, "--expires", "2999-01-01"))
    assert enrolment()["valid_until"] == enrolment()["expires"]

    await_block(signer, consortium.revoke("--public", issuer, "--from-block", first["block"] + 1))
    assert (signer.sealer("first", call), signer.sealer("second", call)) == (1, "key_revoked")
    assert signer.key("second")["keys"]["1"]["channels"][0]["state"] == "void"
    await_block(signer, consortium.enrol("--key", "second"))
    assert signer.sealer("second", call) == 1


def test_a_stopped_key_still_gets_its_backlog_proven(consortium, serve, key):
    start_rolling(serve, consortium)
    key_id = bytes.fromhex(new_rolling_client(consortium, "user1")["key_id"])
    commit = consortium.write(key, "--seal", "user1")
    (seal,) = consortium.api.stop_key(key_id).data["recent_seals"]
    assert (seal["channel"], seal["tx_id"]) == ("mychannel", commit["tx_id"])
    report = consortium.audit(consortium.run.ok("signer", "drain", "--json").json())
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)


def test_another_organisation_cannot_end_a_key(consortium, serve):
    key_id = consortium.new_client("user1")["key_id"]
    signer = Copy(consortium, serve).start()
    as_org2 = ("--key-id", key_id, "--unchecked", "--profile", consortium.network.profile("org2"))
    no_signer = {"SELVAGE_SIGNER": None, "SELVAGE_TOKEN": None}
    revoked = consortium.revoke(*as_org2, authority=consortium.roots["org2"], env=no_signer)
    await_block(signer, revoked)
    assert signer.sealer("user1", call_by_user1(consortium)) == 1


def test_without_its_peer_only_a_backup_that_never_caught_up_refuses(consortium, serve):
    for name in ("user1", "revoked"):
        consortium.new_client(name)
    copy, call = Copy(consortium, serve), call_by_user1(consortium)
    consortium.revoke("--key", "revoked")
    away = profile_at(consortium, free_port())

    signer = copy.start(profile=away)
    assert signer.seal("revoked", call).refusal == (503, "not_caught_up")
    assert "from a backup" in signer.call("GET", "/readyz").cause
    assert signer.metrics()['view_caught_up{channel="mychannel"}'] == 0
    assert signer.service.stop() == 0

    signer = copy.start()
    eventually(lambda: signer.call("GET", "/readyz").status == 200)
    assert signer.metrics()['view_caught_up{channel="mychannel"}'] == 1
    signer.service.kill()

    signer = copy.start(profile=away)
    assert (signer.sealer("user1", call), signer.sealer("revoked", call)) == (1, "key_revoked")
    assert signer.call("GET", "/readyz").status == 200


def test_seals_nothing_while_a_slow_peer_may_still_answer(consortium, serve):
    consortium.new_client("user1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        peer = ("--follow-profile", profile_at(consortium, silent.getsockname()[1]))
        options = ("--listen", "127.0.0.1:0", "--follow-trust", consortium.trust, *peer)
        signer = Signer(serve("signer", *consortium.keystore, *options), consortium.token)
        call = call_by_user1(consortium)
        assert signer.seal("user1", call).refusal == (503, "not_caught_up")
        for name in ("user1", None):
            assert signer.seal_subject(subject_by_user1(consortium), name).refusal == (
                503,
                "not_caught_up",
            )
        assert signer.call("GET", "/readyz").refusal == (503, "not_ready")
    eventually(lambda: signer.sealer("user1", call) == 1)


def test_learns_a_second_channel_and_a_revocation_on_it(selvage, serve, full_site, tmp_path):
    consortium = Consortium(selvage, serve, full_site, tmp_path)
    trust = tmp_path / "second.yaml"
    on_second = ("--channel", full_site.second.name)
    pin = ("--root", f"Org1MSP={consortium.roots['org1'].with_suffix('.pub')}")
    consortium.run.ok("trust", "create", *on_second, *pin, "--require", "asset", "--out", trust)
    consortium.new_client("user1")
    public = tmp_path / "user1.pub"
    public.write_text(consortium.api.key("user1")["keys"]["1"]["public_key"])
    signer = Copy(consortium, serve).start("--follow-trust", trust)

    def sealers():
        calls = (call_by_user1(consortium, name) for name in ("mychannel", SECOND))
        return [signer.sealer("user1", call) for call in calls]

    def record(command):
        by = ("--trust", trust, "--authority", consortium.roots["org1"], *on_second)
        env = {"SELVAGE_SIGNER": None, "SELVAGE_TOKEN": None}
        commit = consortium.run.ok(command, *by, "--public", public, "--json", env=env).json()
        await_block(signer, commit, SECOND)

    eventually(lambda: signer.call("GET", "/readyz").status == 200)
    assert sealers() == [1, "not_enrolled"]
    record("enrol")
    assert sealers() == [1, 1]
    assert [on["channel"] for on in signer.key("user1")["channels"]] == ["mychannel", SECOND]
    record("revoke")
    assert sealers() == ["key_revoked"] * 2
    channels = signer.key("user1")["keys"]["1"]["channels"]
    assert [on["revoked"] for on in channels] == [False, True]


def test_finds_an_identity_s_key_by_what_only_the_ledger_has(consortium, serve):
    for name in ("old", "new"):
        consortium.run.ok("signer", "create-key", name)
    signer = Copy(consortium, serve).start()
    subject = subject_by_user1(consortium)

    def sealer(after):
        await_block(signer, after)
        answer = signer.seal_subject(subject).body
        return answer.get("key") or answer["code"]

    assert sealer(consortium.new_client("not-in-the-copy")) == "no_key_for_identity"
    assert sealer(consortium.enrol("--key", "new")) == "new"
    consortium.change_trust(version=1)
    assert sealer(consortium.enrol("--key", "old")) == "new"
    assert sealer(consortium.revoke("--key", "new")) == "old"
    assert sealer(consortium.revoke("--key", "old")) == "key_revoked"
