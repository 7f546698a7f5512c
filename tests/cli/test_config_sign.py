"""`selvage config sign` adds an administrator's seal, with a key file or through the signer."""

import hashlib
import os

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.made_up_ledger import GENESIS, MadeUpLedger
from support.made_up_update import CONFIG_UPDATE, group, signed_by, update_file
from support.msp import credential, write_msp
from support.service import Services
from support.signer import Keystore, enrolment, transaction_subject
from support.verifier import prefixed
from support.wire import every, field, one

ADMIN, OTHER = credential("admin"), credential("other")
CONTEXT = b"selvage configuration seal v1"
UNSIGNED = update_file(group(), group(1))


@pytest.fixture(scope="module")
def home(selvage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    MadeUpLedger(folder).save()
    selvage.ok("root", "create", "--out", folder / "admin.key")
    write_msp(folder / "msp", ADMIN)
    (folder / "admin.yaml").write_text("{peer: '127.0.0.1:1', msp_id: Org1MSP, msp_dir: msp}")
    (folder / "admin.pem").write_bytes(ADMIN.certificate_pem)
    return folder


@pytest.fixture(scope="module")
def keystore(selvage, home):
    return Keystore(selvage, home)


@pytest.fixture(scope="module")
def signer(keystore):
    with Services() as serve:
        signer = keystore.start(serve)
        record = enrolment(signer.create_key("admin"), ADMIN, version=2, genesis=GENESIS)
        assert signer.enrol("admin", record, channel="mychannel").status == 200
        yield signer


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "update.pb"
    file.write_bytes(signed_by(ADMIN, signed_by(OTHER, UNSIGNED, "Org2MSP")))
    file.chmod(0o660)
    return file


@pytest.fixture
def sign(selvage, home, path):
    def run(*options, env=None):
        who = () if "--cert" in options else ("--profile", home / "admin.yaml")
        key = () if env else ("--seal-file", home / "admin.key")
        trust = ("--trust", home / "trust.yaml")
        return selvage("config", "sign", path, *trust, *who, *key, *options, env=env)

    return run


def verify(path, position, key):
    """Checks that signature's seal with none of Selvage's code, and gives its digest."""
    data = one(path.read_bytes(), 1, 2)
    signature = every(data, 2)[position]
    seal = one(signature, 1001)
    covered = seal.removesuffix(field(5, one(seal, 5)))
    parts = CONTEXT, GENESIS, covered, hashlib.sha384(one(data, 1)).digest(), one(signature, 1)
    digest = hashlib.sha384(b"".join(map(prefixed, parts))).digest()
    key.verify(one(seal, 5), digest, CONTEXT)
    return digest


def test_seals_its_own_signature_once_however_often_it_runs(selvage, sign, home, path):
    before = one(path.read_bytes(), 1, 2)
    for _ in range(2):
        report = sign("--json").json()
        digest = verify(path, 1, load_pem_public_key((home / "admin.pub").read_bytes()))
        file = path.read_bytes()
        theirs, own = every(one(file, 1, 2), 2)
        assert (one(file, 1, 2, 1), theirs) == (one(before, 1), every(before, 2)[0])
        assert own.startswith(every(before, 2)[1])
        ADMIN.key.public_key().verify(one(file, 2), one(file, 1), ec.ECDSA(hashes.SHA256()))
    assert [it["seal"] and it["seal"]["digest"] for it in report["signatures"]] == [
        None,
        digest.hex(),
    ]
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o660, [path])
    (first, second) = selvage.ok("inspect", path, "--json").json()["envelope"]["signatures"]
    assert (first["msp_id"], first["seal"]) == ("Org2MSP", None)
    assert (second["cert_subject"], second["seal"]["kind"]) == ("CN=admin", "configuration")


def test_seals_each_signature_of_a_certificate_whose_key_is_elsewhere(sign, home, path):
    path.write_bytes(signed_by(ADMIN, path.read_bytes()))
    assert "The file now has your seal." in sign("--cert", home / "admin.pem").stdout
    for position in (1, 2):
        verify(path, position, load_pem_public_key((home / "admin.pub").read_bytes()))


@pytest.mark.parametrize("named", [(), ("--seal", "admin")])
def test_the_signer_seals_inline_and_logs_it(sign, signer, keystore, path, named):
    assert sign(*named, env=signer.env).returncode == 0
    digest = verify(path, 1, signer.public_key("admin"))
    logged = f"event=seal-configuration token=admin key=admin version=1 digest={digest.hex()}"
    assert logged in keystore.log.read_text()


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        ({}, True),
        ({"channels": ["mychannel"]}, True),
        ({"channels": ["other"]}, False),
        ({"chaincodes": ["asset"]}, False),
        ({"chaincodes": ["*"]}, False),
        ({"functions": ["*"]}, False),
        ({"chaincodes": ["(configuration)"], "functions": ["Create"]}, True),
    ],
)
def test_a_scope_withholds_both_seals_of_an_update(sign, signer, scope, allowed):
    policy = {"operations": ["seal"], "keys": ["*"], **scope}
    token = signer.call("POST", f"/v1/tokens/t{os.urandom(4).hex()}", policy).data["token"]
    result = sign(env=signer.env | {"SELVAGE_TOKEN": token})
    assert (result.returncode == 0, "may not seal" in result.stderr) == (allowed, not allowed)

    subject = transaction_subject(
        ADMIN, GENESIS
    )  # of a call to asset, which its header still names
    assert subject["channel_header"].startswith(field(1, 3))
    subject["channel_header"] = field(1, CONFIG_UPDATE) + subject["channel_header"][2:]
    answer = signer.seal_subject(subject, token=token)
    assert answer.body.get("code") == (None if allowed else "out_of_scope")


def spoilt(file):
    good = one(file, 1, 2, 2, 2)
    return file.replace(good, good[:-4] + bytes(4))


@pytest.mark.parametrize(
    ("content", "options", "code", "cause"),
    [
        (UNSIGNED, (), 2, "has no signature by CN=admin"),
        (spoilt(signed_by(ADMIN, UNSIGNED)), (), 1, "the administrator's signature"),
        (signed_by(ADMIN, UNSIGNED), ("--fingerprint", "00" * 48), 1, "holds another update"),
        (update_file(b"", b"", "other"), (), 2, "updates channel 'other'"),
        (signed_by(ADMIN, update_file(b"", group(groups={"": b""}))), (), 3, "for no name"),
        (one(UNSIGNED, 1, 2, 1), (), 3, "that `peer channel signconfigtx` takes"),
        (b'{"payload": {}}', (), 3, "decoded to JSON"),
    ],
    ids=range(7),
)
def test_leaves_the_file_alone_when_it_refuses(sign, path, content, options, code, cause):
    path.write_bytes(content)
    result = sign(*options)
    assert (result.returncode, path.read_bytes()) == (code, content)
    assert cause in result.stderr


def test_seals_the_update_that_was_shown(selvage, sign, path):
    shown = selvage.ok("config", "sign", path, "--show", "--json").json()
    assert shown["fingerprint"] == hashlib.sha384(one(UNSIGNED, 1, 2, 1)).hexdigest()
    assert sign("--fingerprint", shown["fingerprint"], "--json").json()["sealed"]
