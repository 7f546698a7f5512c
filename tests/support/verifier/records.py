"""The form of each kind of record."""

import re

from support.verifier.strict import at, canonical, require, sha384
from support.wire import field

ENROLMENT, REVOCATION, ROLLUP, STATEMENT, POSTED = 1, 2, 64, 65, 66
NAMES = {
    ENROLMENT: "enrolment",
    REVOCATION: "revocation",
    ROLLUP: "rollup",
    STATEMENT: "checkpoint",
}
ISSUER, CLIENT, WITNESS, ENDORSER = 1, 2, 3, 4
NEWEST = {ENROLMENT: 2, REVOCATION: 1}
TRANSACTION, ENDORSEMENT = b"selvage transaction seal v1", b"selvage endorsement seal v1"
LAST_SECOND = 253402300799


class Record:
    def __init__(self, data):
        frame = canonical(
            data, version=int, kind=int, body=bytes, signature=bytes, attachment=bytes
        )
        self.version, self.kind, self.body = frame.version, frame.kind, frame.body
        self.signature, self.attachment = frame.signature, frame.attachment
        require(self.version and self.kind and self.signature, "a field is missing")
        require(self.kind >= 64 or not self.attachment, "an attachment")
        require(len(data) <= (16 << 10 if self.kind < 64 else 1 << 20), "too long")
        self.genesis, self.msp_id, self.signer_id = (at(self.body, n) for n in (1, 2, 3))
        require(len(self.genesis) == 32 and self.msp_id and len(self.signer_id) == 16, "no origin")
        self.body_hash = sha384(self.body)
        self.bare = data.removesuffix(field(5, self.attachment)) if self.attachment else data
        is_later = self.kind == ENROLMENT and self.version > 1
        self.standing_hash = sha384(self.version.to_bytes(8, "big") if is_later else b"", self.body)

    def signed_by(self, key):
        context = f"selvage {NAMES[self.kind]} v{self.version}".encode()
        return key.signed(self.body, context, self.signature)

    def _read(self, kind, newest=1, **types):
        require(self.kind == kind and self.version <= newest, "another kind or version")
        return canonical(self.body, genesis=bytes, msp_id=bytes, signer_id=bytes, **types)

    def enrolment(self):
        terms = {"public_key": bytes, "role": int, "expires": int}
        names = dict.fromkeys(("subject", "issuer", "attributes", "address"), bytes)
        body = self._read(ENROLMENT, 2, **terms, **names)
        body.version, seals = self.version, body.role in (CLIENT, ENDORSER)
        require(ISSUER <= body.role <= (WITNESS if self.version == 1 else ENDORSER), "no such role")
        require(0 < body.expires <= LAST_SECOND, "a bad expiry")
        require(bool(body.subject) == bool(body.issuer) == seals, "wrong names")
        require(not body.attributes or (seals and self.version == 2), "attributes out of place")
        address = rb"[\x21-\x7e]{1,300}" if body.role == ENDORSER else b""
        require(re.fullmatch(address, body.address), "a bad address")
        return body

    def revocation(self):
        body = self._read(REVOCATION, key_id=bytes, from_block=int, reason=bytes)
        is_text = body.reason.decode(errors="ignore").encode() == body.reason
        require(len(body.key_id) == 16 and len(body.reason) <= 256 and is_text, "a bad field")
        return body

    def rollup(self):
        place = {"series": bytes, "number": int, "previous": bytes}
        body = self._read(ROLLUP, 2, **place, count=int, root=bytes, predecessor_id=bytes)
        require(len(body.predecessor_id) == (16 if self.version == 2 else 0), "a wrong length")
        require(body.predecessor_id != self.signer_id, "its own predecessor")
        require(body.number and len(body.previous) == (48 if body.number > 1 else 0), "no link")
        require((len(body.series), len(body.root)) == (16, 48), "a wrong length")
        require(1 <= body.count <= 20000, "a bad count")
        return body

    def posted_signature(self):
        body = self._read(POSTED, digest=bytes, seal=int)
        require(
            len(body.digest) == 48 and body.seal in (1, 2) and not self.attachment, "a bad field"
        )
        body.context = (TRANSACTION, ENDORSEMENT)[body.seal - 1]
        return body

    def statement(self):
        trees = {"transactions": int, "transactions_root": bytes}
        trees |= {"standings": int, "standings_root": bytes}
        rest = {"revocations_hash": bytes, "root_ids": bytes, "scopes": bytes}
        body = self._read(STATEMENT, 2, height=int, tip_hash=bytes, time=int, **trees, **rest)
        require(body.height, "no height")
        require(bool(body.scopes) == (self.version == 2), "scopes are in version 2, and only there")
        return body
