"""Real Fabric behind a proxy, for clients that know nothing of seals."""

import csv
import io
import math
import time
import uuid
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from support.block_files import read_blocks
from support.endorser import Endorser
from support.guard import eventually
from support.msp import Credential, credential, write_msp, write_private
from support.program import TIMEOUT_S
from support.proxy import ANYWHERE, Proxy, profile_at

CHAINCODE = "proxied"  # tests/node/chaincode.cjs, with a collection
ORGS = ("org1", "org2")


@dataclass
class Listener:
    """What a client dials in a node's place. Without TLS it has no `tls_ca`."""

    address: str
    tls_ca: Path | None


class Proxied:
    """A rule on CHAINCODE and on `_lifecycle`, and a listener for each peer0 and for the orderers.

    Org1's user1 and both administrators have keys. Org2's user1 has none.
    """

    def __init__(self, serve, consortium, seals, tls):
        self.consortium, self.network = consortium, consortium.network
        self.seals, self.dir = seals, consortium.dir
        (rule,) = yaml.safe_load(consortium.trust.read_text())["rules"]
        rules = [rule | {"chaincode": name, "seals": seals} for name in (CHAINCODE, "_lifecycle")]
        consortium.change_trust(rules=rules)
        for org, user in ("org1", "user1"), ("org1", "admin"), ("org2", "admin"):
            profile = ("--profile", self.network.profile(org, user))
            last = consortium.new_client(f"{org}-{user}", *profile, authority=consortium.roots[org])
        if seals == "everything":
            for org in ORGS:
                last = Endorser(serve, consortium, f"peer0.{org}").enrol().start().enrolment

        tls_ca, tls_settings = self._make_tls() if tls else (None, {})
        nodes = [*({"peer": self._peer_of(org)} for org in ORGS), {}]
        listeners = [{"listen": ANYWHERE} | tls_settings | node for node in nodes]
        proxy = Proxy(serve, consortium, listeners=listeners).start()
        *peers, self.orderer = (Listener(address, tls_ca) for address in proxy.addresses)
        self.peers = dict(zip(ORGS, peers, strict=True))
        eventually(lambda: proxy.metric("view_height") > last["block"], timeout=TIMEOUT_S)
        self.forget()

    def _make_tls(self):
        authority = credential("proxy-ca")
        server = credential("proxy", issuer=authority, hosts=("localhost", "127.0.0.1"))
        files = {"tls_cert": server.certificate_pem, "tls_key": server.key_pem()}
        settings = {name: str(write_private(self.dir / name, pem)) for name, pem in files.items()}
        return write_private(self.dir / "tls_ca", authority.certificate_pem), settings

    def _peer_of(self, org):
        env = self.network.env(org)
        return {"address": env["CORE_PEER_ADDRESS"], "tls_ca": env["CORE_PEER_TLS_ROOTCERT_FILE"]}

    def profile(self, org="org1", user="user1"):
        """That user's profile, with another address and TLS root."""
        listener = self.peers[org]
        tls = {"tls_ca": listener.tls_ca} if listener.tls_ca else {}
        original = self.network.profile(org, user)
        return profile_at(listener.address, original, self.dir, **tls)

    def credentials(self, org="org1", user="user1"):
        """The files of that user's certificate and key."""
        msp = yaml.safe_load(self.network.profile(org, user).read_text())["msp_dir"]
        folders = (self.network.dir / msp / name for name in ("signcerts", "keystore"))
        return tuple(next(folder.iterdir()) for folder in folders)

    def with_expiring_certificate(self, attempt):
        """Gives `attempt(msp, end_ms)`, as Org1's user1 with a certificate that runs out then.

        Peers endorse for it before then, and orderers refuse it afterwards. On a busy machine the
        proposal may come too late already, and the next attempt gets more time.
        """
        for seconds in 2, 4, 8, 16, 32:
            end = math.ceil(time.time()) + seconds
            seen = attempt(self._renewed_until(end), end * 1000)
            if "proposal client identity expired" not in str(seen):
                break
        return seen

    def _renewed_until(self, end_s):
        certificate, key = (path.read_bytes() for path in self.credentials())
        old = x509.load_pem_x509_certificate(certificate)
        (authority,) = self.network.dir.glob("identities/*/org1.*/ca/priv_sk")
        dates = old.not_valid_before_utc, datetime.fromtimestamp(end_s, timezone.utc)
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(
            old.issuer, old.subject, old.public_key(), serial, *dates, list(old.extensions)
        )
        renewed = builder.sign(_load_key(authority.read_bytes()), hashes.SHA256())
        return write_msp(self.dir / uuid.uuid4().hex, Credential(_load_key(key), renewed))

    def forget(self):
        """Leaves the blocks so far out of `outcomes`."""
        self.next_block = list(read_blocks(self.network.ledger))[-1].number + 1

    def outcomes(self):
        """By id, the audit's class of each transaction, or Fabric's code for an invalid one."""
        audit = ("audit", "--trust", self.consortium.trust, "--list", "-", self.network.ledger)
        rows = csv.DictReader(io.StringIO(self.consortium.run.ok(*audit).stdout))
        recent = [row for row in rows if int(row["block"]) >= self.next_block]
        verified = (row for row in recent if row["class"] == "verified")
        kinds = {(row["seal_kind"], int(row["endorsement_seals"] or 0) > 0) for row in verified}
        assert kinds <= {("transaction", self.seals == "everything")}
        return {row["tx_id"]: row["class"] or row["validation"] for row in recent}


def _load_key(pem):
    return serialization.load_pem_private_key(pem, None)
