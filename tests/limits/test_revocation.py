"""How long `revoke` waits, and how long a name may be and still be compared by meaning."""

import socket

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding

from limits.capped import assert_refused, command, lasting
from limits.table import past
from support.consortium import Consortium, wait_until
from support.msp import credential
from support.program import Program
from support.sites import SandboxSite
from support.user import User


@pytest.fixture
def consortium(serve, here):
    site = SandboxSite(serve, here / "sandbox")
    return Consortium(Program(*command(holding=128 << 20)), serve, site, here)


@pytest.mark.slow
@past("Records: `revoke`'s wait for a seal")
def test_a_seal_that_is_never_sent(consortium, limit):
    consortium.new_client("user1")
    with User(consortium.network.profile()) as user, lasting(limit):
        user.propose("asset", "Put").sealed_by(consortium.api, "user1")
        assert consortium.revoke("--key", "user1")["valid"]


@pytest.mark.slow
@past("Records: Its wait for the ledger")
def test_a_peer_that_never_answers(consortium, limit):
    def is_stopped():
        return consortium.api.call("GET", "/v1/transit/keys/user1").data["keys"]["1"]["stopped"]

    consortium.new_client("user1")
    profile = consortium.network.profile()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        peer = f"127.0.0.1:{silent.getsockname()[1]}"
        profile.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text()) | {"peer": peer}))
        words = consortium.words("revoke", "--key", "user1")
        with lasting(limit), consortium.killed_afterwards(*words) as process:
            wait_until(is_stopped, process)


def certificate_with_units(path, units):
    ca, kind = credential("ca"), x509.NameOID.ORGANIZATIONAL_UNIT_NAME
    subject = x509.Name([x509.NameAttribute(kind, str(unit)) for unit in units])
    dates = (ca.certificate.not_valid_before_utc, ca.certificate.not_valid_after_utc)
    draft = x509.CertificateBuilder(ca.certificate.subject, subject, ca.key.public_key(), 1)
    made = draft.not_valid_before(dates[0]).not_valid_after(dates[1]).sign(ca.key, hashes.SHA256())
    path.write_bytes(made.public_bytes(Encoding.PEM))
    return path


@past("Records: Attributes of a name")
def test_a_long_name_in_another_order(consortium, here, limit):
    def renewed_in_reverse(count):
        name, path = f"key{count}", here / "user.pem"
        consortium.new_client(name, "--cert", certificate_with_units(path, range(count)))
        reverse = certificate_with_units(path, reversed(range(count)))
        return consortium.record("enrol", "--key", name, "--cert", reverse)

    assert renewed_in_reverse(limit.most).returncode == 0
    assert_refused(renewed_in_reverse(limit.most + 1), limit, "is enrolled to")
