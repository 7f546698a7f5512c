"""The four kinds of seal."""

import hmac

from support.verifier.fabric import Header
from support.verifier.records import ENDORSEMENT, TRANSACTION
from support.verifier.strict import at, canonical, fields, prefixed, repeated, require, sha384
from support.wire import field

INLINE, ROLLUP = 1, 2
CONTEXT = b"selvage seal v1"
CONFIGURATION = b"selvage configuration seal v1"


def _read(message, context):
    seal = canonical(message, version=int, key_id=bytes, mode=int, transient=bytes)
    require(seal.version == 1 and seal.mode in (INLINE, ROLLUP), "an unknown version or mode")
    require(len(seal.key_id) == 16 and len(seal.transient) in (0, 48), "a wrong length")
    seal.context = context
    return seal


def _read_sealed(sealed, context, genesis, *covered):
    signature = at(sealed, 5)
    message = sealed.removesuffix(field(5, signature)) if signature else sealed
    seal = _read(message, context)
    require(signature or seal.mode == ROLLUP, "no signature")
    require(context == ENDORSEMENT or not seal.transient, "transient data out of place")
    seal.signature = signature
    seal.digest = sha384(*map(prefixed, (context, genesis, message, *covered)))
    return seal


def read_transaction_seal(call, genesis):
    """None if it has none. An invalid seal is refused."""
    if not repeated(call.envelope, 1001):
        return None
    headers = (call.channel_header, call.signature_header)
    covered = (sha384(at(call.envelope, 1)), *headers, call.function, *[b"init"] * call.is_init)
    return _read_sealed(at(call.envelope, 1001), TRANSACTION, genesis, *covered)


def read_endorsement_seal(call, genesis, endorser, sealed):
    covered = (sha384(call.response), endorser.creator)
    return _read_sealed(sealed, ENDORSEMENT, genesis, *covered) if sealed else None


def read_configuration_seal(update, genesis, signer):
    if not signer.sealed:
        return None
    covered = (sha384(update.update), signer.header)
    seal = _read_sealed(signer.sealed, CONFIGURATION, genesis, *covered)
    require(seal.mode == INLINE, "not inline")
    return seal


def read_seal(header, proposal_input):
    """None if it is unsealed. An invalid seal is refused."""
    tail = list(fields(proposal_input))
    while tail and tail[0][0] not in (1001, 1002):
        tail.pop(0)
    if not tail:
        return None
    number, wire, message, end = tail[0]
    require((number, wire) == (1001, 2), "the seal does not come first")
    seal = _read(message, CONTEXT)
    after = [(number, wire, bool(value)) for number, wire, value, _ in tail[1:]]
    require(after == ([(1002, 2, True)] if seal.mode == INLINE else []), "a wrong ending")
    seal.signature = at(proposal_input, 1002)
    covered = (header.channel_header, header.signature_header, proposal_input[:end])
    seal.digest = sha384(*map(prefixed, covered))
    return seal


def transient_mac(salt, entries):
    framed = (prefixed(key) + prefixed(value) for key, value in sorted(entries))
    return hmac.digest(salt, b"".join(framed), "sha384")


def check_proposal(key, proposal):
    """As a guard does, given the key."""
    seal = read_seal(Header(at(proposal, 1)), at(proposal, 2, 1))
    require(seal and seal.key_id == key.id, "not sealed by this key")
    signature = seal.signature if seal.mode == INLINE else at(proposal, 3, 1)
    require(key.signed(seal.digest, CONTEXT, signature), "a bad signature")
    entries = [(at(each, 1), at(each, 2)) for each in repeated(at(proposal, 2), 2)]
    salt = at(proposal, 3, 2)
    require(len(dict(entries)) == len(entries) <= 1024, "a key twice, or too many")
    require(not entries or len(salt) == 32, "no salt")
    require(seal.transient == (transient_mac(salt, entries) if entries else b""), "other data")
