"""A signer as its callers see it, and the proposals and enrolments to send it."""

import base64
import contextlib
import hashlib
import http.client
import json
import os
import re
import time
from dataclasses import dataclass

from cryptography.hazmat.primitives import serialization

from support.keystore_image import PASSPHRASE, image_and_token
from support.msp import write_private
from support.wire import field, one

DEV_TOKEN = "a-token-for-tests"
KEYS = "/v1/transit/keys"
ROLE_NUMBERS = {"issuer": 1, "client": 2, "witness": 3, "endorser": 4}


def b64(data):
    return base64.b64encode(data).decode()


@dataclass
class Answer:
    status: int
    body: dict

    @property
    def data(self):
        assert self.status == 200, self.body
        return self.body.get("data", self.body)

    @property
    def refusal(self):
        assert set(self.body) == {"errors", "code", "hint"}
        return self.status, self.body["code"]

    @property
    def cause(self):
        return self.body["errors"][0]


def read_answer(response):
    text = response.read()
    return Answer(response.status, json.loads(text) if text else {})


@dataclass
class Signer:
    service: object
    token: str

    @property
    def env(self):
        return {"SELVAGE_SIGNER": self.service.address, "SELVAGE_TOKEN": self.token}

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection(self.service.address, timeout=60))

    def call(self, method, path, body=None, token=None):
        with self.connect() as connection:
            headers = {"Authorization": f"Bearer {token or self.token}"}
            payload = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, payload, headers)
            return read_answer(connection.getresponse())

    def metrics(self):
        with self.connect() as connection:
            connection.request("GET", "/metrics")
            text = connection.getresponse().read().decode()
        series = re.findall(r"^selvage_signer_(.+) (\S+)$", text, re.M)
        return {name: float(value) for name, value in series}

    def create_key(self, name, role="client", **more):
        self.call("POST", f"{KEYS}/{name}", {"role": role, **more})
        return self.public_key(name)

    def key(self, name):
        return self.call("GET", f"{KEYS}/{name}").data

    def public_key(self, name, version=1):
        pem = self.key(name)["keys"][str(version)]["public_key"]
        return serialization.load_pem_public_key(pem.encode())

    def key_id(self, name, version=1):
        return bytes.fromhex(self.key(name)["keys"][str(version)]["key_id"])

    def rotate(self, name):
        """Adds a version, and gives its public key."""
        version = self.call("POST", f"{KEYS}/{name}/rotate", {}).data["latest_version"]
        return self.public_key(name, version)

    def enrol(self, name, record, **more):
        return self.call("PUT", f"{KEYS}/{name}/enrolment", {"record": b64(record), **more})

    def stop_key(self, key_id, token=None):
        return self.call("POST", "/v1/stop", {"key_id": key_id.hex()}, token)

    def revoke(self, record):
        return self.call("POST", "/v1/revocations", {"record": b64(record)})

    def sealer(self, name, proposed):
        """The version that seals this proposal, or the code of the refusal."""
        answer = self.seal(name, proposed)
        if answer.status != 200:
            return answer.body["code"]
        key_id = one(base64.b64decode(answer.body["proposal"]), 2, 1, 2, 1, 1001, 2).hex()
        return next(int(n) for n, key in self.key(name)["keys"].items() if key["key_id"] == key_id)

    def seal(self, name, proposed, token=None, **more):
        return self.call("POST", f"/v1/seal/{name}", {"proposal": b64(proposed), **more}, token)

    def seal_subject(self, subject, name=None, token=None, **more):
        """`subject` is what `transaction_subject` or `endorsement_subject` gives."""
        kind = "endorsement" if "endorser" in subject else "transaction"
        body = {key: b64(it) if isinstance(it, bytes) else it for key, it in subject.items()}
        return self.call(
            "POST", f"/v1/seal-{kind}" + (f"/{name}" if name else ""), body | more, token
        )


def dev_signer(serve, listen="127.0.0.1:0"):
    service = serve("signer", "--dev", "--listen", listen, env={"SELVAGE_TOKEN": DEV_TOKEN})
    return Signer(service, DEV_TOKEN)


class Keystore:
    """A new keystore in a folder."""

    def __init__(self, selvage, folder):
        image, self.token = image_and_token(selvage)
        self.path = write_private(folder / "signer.db", image)
        self.log = folder / "signer.db.log"
        self.passphrase = write_private(folder / "passphrase", f"{PASSPHRASE}\n".encode())
        self.options = ("--keystore", self.path, "--passphrase-file", self.passphrase)
        self.command = ("signer", *self.options, "--listen", "127.0.0.1:0")

    def start(self, serve, *options):
        return Signer(serve(*self.command, *options, env={"SELVAGE_LOG": "debug"}), self.token)


def public_der(key):
    return key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )


@dataclass
class Target:
    """What a proposal calls. `claimed` is the chaincode that its input names, if another."""

    channel: str = "mychannel"
    chaincode: str = "asset"
    function: str = "Create"
    claimed: str = ""
    is_init: bool = False


def proposal(user, msp_id="Org1MSP", argument=b"asset1", transient=b"", signature=b"", **target):
    """A gateway.ProposedTransaction, as an SDK exports it."""
    to = Target(**target)
    creator, nonce = field(1, msp_id) + field(2, user.certificate_pem), os.urandom(24)
    tx_id = hashlib.sha256(nonce + creator).hexdigest()
    chaincode = field(2, field(2, to.chaincode))
    stamp = field(3, field(1, int(time.time())))
    channel = field(1, 3) + stamp + field(4, to.channel) + field(5, tx_id) + field(7, chaincode)
    header = field(1, channel) + field(2, field(1, creator) + field(2, nonce))
    call = field(1, to.function) + field(1, argument) + (field(3, 1) if to.is_init else b"")
    payload = field(1, field(1, field(2, field(2, to.claimed or to.chaincode)) + field(3, call)))
    if transient:
        payload += field(2, field(1, "price") + field(2, transient))
    signed = field(1, field(1, header) + field(2, payload))
    return field(1, tx_id) + field(2, signed + (field(2, signature) if signature else b""))


def transaction_subject(user, genesis=bytes(32), msp_id="Org1MSP", **target):
    header = one(proposal(user, msp_id, **target), 2, 1, 1)
    to = Target(**target)
    subject = {"genesis": genesis, "hash": os.urandom(48), "function": to.function.encode()}
    subject |= {"channel_header": one(header, 1), "signature_header": one(header, 2)}
    return subject | {"is_init": to.is_init}


def endorsement_subject(peer, genesis=bytes(32)):
    endorser = field(1, "Org1MSP") + field(2, peer.certificate_pem)
    return {"genesis": genesis, "hash": os.urandom(48), "endorser": endorser}


def origin(genesis=bytes(32), msp_id="Org1MSP", by=bytes(16)):
    return field(1, genesis) + field(2, msp_id) + field(3, by)


def revocation(key_id, **where):
    """As well formed as `enrolment`'s record, and with the same filler."""
    body = origin(**where) + field(4, key_id) + field(5, 7)
    return field(1, 1) + field(2, 2) + field(3, body) + field(4, b"signature")


def enrolment(key, user, role="client", days=1, *, version=1, attributes=b"", **where):
    """A well-formed record. Its signature is for readers of the ledger, so it is a filler here."""
    body = origin(**where)
    body += field(4, public_der(key)) + field(5, ROLE_NUMBERS[role])
    body += field(6, int(time.time()) + days * 86400)
    if role in ("client", "endorser"):
        body += field(7, user.certificate.subject.public_bytes())
        body += field(8, user.certificate.issuer.public_bytes())
    body += field(9, attributes) if attributes else b""
    body += field(10, "127.0.0.1:7051") if role == "endorser" else b""
    return field(1, version) + field(2, 1) + field(3, body) + field(4, b"signature")
