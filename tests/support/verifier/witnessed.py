"""Checkpoints and receipts."""

from contextlib import suppress

from support.verifier import merkle, registry
from support.verifier.fabric import Call
from support.verifier.keys import Keys
from support.verifier.records import ISSUER, POSTED, ROLLUP, WITNESS, Record
from support.verifier.seal import CONTEXT
from support.verifier.strict import NEVER, Refused, at, pieces, repeated, require, sha384, uint
from support.verifier.verdict import Verdict


def _leaf(hashed, first, second):
    return hashed + first.to_bytes(8, "big") + second.to_bytes(8, "big")


def transaction_leaves(blocks):
    return [
        _leaf(sha384(envelope), block.number, 2 * index + valid)
        for block in blocks
        for index, (envelope, valid) in enumerate(block.entries())
    ]


def standing_leaves(audit):
    """Of a ledger in which no authority signed a newer record."""
    keys = audit.keys
    rollups = [_leaf(each.body_hash, each.block, NEVER) for each in audit.rollups]
    return rollups + [
        _leaf(e.record.standing_hash, e.block, keys.revoked_from(e)) for e in keys.enrolments
    ]


def _good_witnesses(keys, statement):
    block = statement.height - 1
    enrolled = keys.enrolled((statement.msp_id, statement.signer_id), WITNESS, block)
    return [each for each in enrolled if keys.is_good(each, block, statement.time)]


def _open(trust, file, line, newest=1):
    """The message, its trusted statement, and the witness's enrolment."""
    require(file.startswith(line), "another kind of file")
    message = file.removeprefix(line)
    require(1 <= uint(message, 1) <= newest, "an unknown version")
    record, chain, keys = Record(at(message, 2)), repeated(message, 3), Keys(trust)
    statement = record.statement()
    require(len(chain) <= 3 and statement.genesis == trust.genesis, "a long chain, or a stranger")
    for link in chain:
        keys.accept(Record(link), statement.height - 1)
    witnesses = _good_witnesses(keys, statement)
    require(witnesses and record.signed_by(witnesses[0].key), "no witness signed it")
    return message, statement, witnesses[0]


def check_checkpoint(audit, file):
    """Gives its statement."""
    message, statement, witness = _open(audit.trust, file, b"selvage checkpoint\n")
    require(sha384(at(message, 4)) == statement.revocations_hash, "other revocations")
    covered = audit.blocks[: statement.height]
    require(len(covered) == statement.height, "the ledger is shorter")
    require(covered[-1].hash == statement.tip_hash, "another tip")
    leaves = transaction_leaves(covered)
    signed = (statement.transactions, statement.transactions_root)
    require((len(leaves), merkle.root(leaves)) == signed, "other transactions")
    noted = {at(each, 1) for each in repeated(at(message, 4), 1)}
    require(noted <= audit.posted_revocations, "a revocation was dropped")
    ends = [audit.keys.earliest_revocation(witness.name, WITNESS)]
    ends += [audit.keys.earliest_revocation(witness.by, ISSUER)] if witness.by else []
    if not _good_witnesses(audit.keys, statement):
        require(min(ends) >= statement.height, "revoked")
        first = audit.keys.role_of(witness.name, statement.height - 1)
        require(not first or first.role == WITNESS or (first.by and not witness.by), "another role")
    return statement


def _vouched_records(message, statement):
    """Each record, its block and its `revoked_from`."""
    require(len(repeated(message, 8)) <= (4 if uint(message, 1) == 1 else 455), "too many records")
    for each in repeated(message, 8):
        record, block, revoked_from = Record(at(each, 1)), uint(each, 2), uint(each, 3)
        leaf = _leaf(record.standing_hash, block, revoked_from)
        tree = (statement.standings, statement.standings_root)
        require(block < statement.height and merkle.includes(*tree, leaf, at(each, 4)), "unvouched")
        yield record, block, revoked_from


def _is_posted(keys, ends, record, landed, sealed, path):
    body, prover = record.posted_signature(), sealed.enrolment
    same = ((body.msp_id, body.signer_id), body.digest) == (prover.name, sealed.seal.digest)
    counts = not path and landed < ends[prover.record.standing_hash]
    return same and counts and prover.key.signed(body.digest, body.context, record.signature)


def _proves(keys, ends, record, landed, sealed, path, call, block):
    if record.kind == POSTED:
        return _is_posted(keys, ends, record, landed, sealed, path)
    body, prover = record.rollup(), sealed.enrolment
    if (body.msp_id, body.predecessor_id or body.signer_id) != prover.name:
        return False
    if body.predecessor_id:
        prover = keys.successor((body.msp_id, body.signer_id), landed, prover, call, block)
    in_time = prover and max(landed, block) < ends[prover.record.standing_hash]
    included = merkle.includes(body.count, body.root, sealed.seal.digest, path)
    return in_time and included and record.signed_by(prover.key)


def _check_scope(trust, statement, msp_id):
    own = (r for r in trust.roots if r.msp_id == msp_id and r.blocks.start < statement.height)
    root_ids, scopes = pieces(statement.root_ids, 16), pieces(statement.scopes, 16)
    require({root.key.id for root in own} <= set(root_ids), "a missed root")
    require(not scopes or trust.scope(msp_id, statement.height) in scopes, "other roots")


def check_receipt(trust, file):
    """Gives the id of the call that it proves."""
    message, statement, _ = _open(trust, file, b"selvage receipt\n", newest=2)
    envelope, block = at(message, 4), uint(message, 5)
    require(block < statement.height and uint(message, 6) < 2**32, "not covered")
    leaf = _leaf(sha384(envelope), block, 2 * uint(message, 6) + 1)
    tree = (statement.transactions, statement.transactions_root)
    require(merkle.includes(*tree, leaf, at(message, 7)), "not a valid transaction")

    keys, ends, rollups = Keys(trust), {}, []
    for record, landed, revoked_from in _vouched_records(message, statement):
        if record.kind in (ROLLUP, POSTED):
            rollups.append((record, landed))
        else:
            keys.accept(record, landed)
            ends[record.standing_hash] = revoked_from
    call = Call(envelope)
    require(not call.flaw(trust.channel), "a flaw")
    require(not trust.whole_level(block) or registry.is_honest(call, trust.registry), "a bad write")
    require((block, call.tx_id.decode()) not in trust.acknowledged, "acknowledged")
    vouched = (message, statement, keys, ends, rollups)
    with suppress(Refused):
        return _check_seals(*vouched, call, Verdict(keys, call, block, whole=True))
    return _check_seals(*vouched, call, Verdict(keys, call, block))


def _check_seals(message, statement, keys, ends, rollups, call, verdict):
    trust, block = keys.trust, uint(message, 5)
    require(not verdict.fault and verdict.post_quantum, verdict.fault or "classical")
    endorsed = repeated(message, 10)
    require(len(endorsed) <= 64, "too many paths")
    version = 1 if verdict.good[0].seal.context == CONTEXT else 2
    for each in verdict.good:
        require(block < ends[each.enrolment.record.standing_hash], "revoked")
        _check_scope(trust, statement, each.enrolment.msp_id)
        if not each.seal.signature:
            path = at(message, 9) if each.place is None else b"".join(endorsed[each.place :][:1])
            proofs = (r for r in rollups if _proves(keys, ends, *r, each, path, call, block))
            record, _ = next(proofs, (None, None))
            require(record, "no roll-up proves it")
            version = max(version, record.version)
    require(uint(message, 1) == version, "not the version of its seal and roll-up")
    return call.tx_id.decode()
