"""What is sent: a 48-byte input to sign, and a proposal of the size that an SDK makes."""

import base64
import datetime
import hashlib
import os
import time
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bench.signer.servers import Server

KEYS = "/v1/transit/keys"
MSP_ID = b"Org1MSP"
PLACE = "L=San Francisco,ST=California,C=US"
SUBJECT = x509.Name.from_rfc4514_string(f"CN=User1@org1.example.com,OU=client,{PLACE}")
ISSUER = x509.Name.from_rfc4514_string(f"CN=ca.org1.example.com,O=org1.example.com,{PLACE}")


@dataclass
class Workload:
    server: Server
    path: str
    body: dict[str, str]


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value >> 7)


def message(*values: bytes | int | None) -> bytes:
    """A protobuf message whose fields are numbered from 1. None leaves one out."""
    encoded = b""
    for number, value in enumerate(values, 1):
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        elif value is not None:
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def certificate(key: ec.EllipticCurvePrivateKey) -> bytes:
    """With the names and extensions that cryptogen gives a user."""
    now = datetime.datetime.now(datetime.timezone.utc)
    builder = x509.CertificateBuilder(
        ISSUER, SUBJECT, key.public_key(), 1 << 127, now, now + datetime.timedelta(days=1)
    )
    builder = builder.add_extension(x509.KeyUsage(True, *[False] * 8), critical=True)
    builder = builder.add_extension(x509.BasicConstraints(False, None), critical=True)
    builder = builder.add_extension(x509.AuthorityKeyIdentifier(bytes(32), None, None), False)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def proposal() -> bytes:
    creator, nonce = (
        message(MSP_ID, certificate(ec.generate_private_key(ec.SECP256R1()))),
        os.urandom(24),
    )
    tx_id = hashlib.sha256(nonce + creator).hexdigest().encode()
    chaincode = message(None, b"asset")
    stamp = message(int(time.time()))
    channel = message(3, None, stamp, b"mychannel", tx_id, None, message(None, chaincode))
    arguments = b"".join(map(message, [b"CreateAsset", b"asset1", b"alice", bytes(100)]))
    payload = message(message(message(None, chaincode, arguments)))
    return message(tx_id, message(message(message(channel, message(creator, nonce)), payload)))


def signing(server: Server, key_type: str) -> Workload:
    server.call("POST", f"{KEYS}/plain", {"type": key_type})
    return Workload(server, "/v1/transit/sign/plain", {"input": b64(bytes(48))})


def sealing(server: Server) -> Workload:
    """The enrolment's own signature is for readers of the ledger, so it is a filler here."""
    key = server.call("POST", f"{KEYS}/client", {"role": "client"})["data"]["keys"]["1"]
    public = base64.b64decode(key["public_key"].split("-----")[2])
    client_role, expires = 2, int(time.time()) + 86400
    names = SUBJECT.public_bytes(), ISSUER.public_bytes()
    body = message(bytes(32), MSP_ID, bytes(16), public, client_role, expires, *names)
    record = message(1, 1, body, bytes(3309))
    server.call("PUT", f"{KEYS}/client/enrolment", {"record": b64(record)})
    return Workload(server, "/v1/seal/client", {"proposal": b64(proposal())})
