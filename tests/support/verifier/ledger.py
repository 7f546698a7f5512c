"""The verdict on a whole ledger."""

from collections import defaultdict
from contextlib import suppress
from copy import copy
from types import SimpleNamespace

from support.verifier import merkle, registry
from support.verifier.fabric import (
    CONFIGURATION,
    NOT_VALIDATED,
    VALID,
    Call,
    LooseHeader,
    Posting,
    blocks_of,
    needs_no_seal,
    type_of,
    well_delimited,
)
from support.verifier.keys import Keys, NewerRecord
from support.verifier.records import CLIENT, ENDORSER, POSTED, REVOCATION, ROLLUP, Record
from support.verifier.strict import NEVER, Refused, at, pieces, require
from support.verifier.trust import REQUESTS, Trust
from support.verifier.update import UPDATE, Update
from support.verifier.verdict import UpdateVerdict, Verdict

NO_FAULT = ("verified", "classical", "pending", "unsealed", "unchecked")
UNDER_WAY_S = 900


def _would_pass(keys, envelope, block):
    trust = keys.trust
    try:
        if type_of(envelope) == UPDATE:
            update = Update(envelope)
            require(update.channels == {trust.channel}, "another channel")
            return UpdateVerdict(keys, update, block).fault in (None, *NO_FAULT)
        call = Call(envelope)
        require(not call.flaw(trust.channel) and call.answers_its_request, "a flaw")
        require(registry.is_honest(call, trust.registry), "a bad write")
        return Verdict(keys, call, block).fault in (None, *NO_FAULT)
    except Refused:
        return False


class Audit:
    """`verdicts` is by transaction id, and `findings` has kinds and blocks. `witnessed` has the
    statements of checkpoints that hold."""

    def __init__(self, trust, block_file, witnessed=()):
        self.trust, self.keys = trust, Keys(trust)
        self.blocks = list(blocks_of(block_file))
        self.findings, self.verdicts = [], {}
        self.partial = self._lacks_codes_before(NEVER)
        self._witnessed, self._newer_records, self._spent = witnessed, {}, set()
        self.rollups, self.posted_revocations, self._stranded = [], set(), {}
        for position, block in enumerate(self.blocks):
            self._check_block(position, block)
            for envelope, valid in block.entries():
                with suppress(Refused):
                    for record in Posting(envelope).posted(trust.registry):
                        self._learn(record, block.number, valid)
        standing = (each for each in self._newer_records.values() if not self.keys.is_void(each))
        self.findings += [("newer_record", each.block) for each in standing]
        self._proofs = self._review_rollups()
        for block in self.blocks:
            unjudged = block.is_configuration and block.unvalidated
            for envelope in (each for each, valid in block.entries() if valid and not unjudged):
                if (verdict := self._judge(envelope, block.number)) not in NO_FAULT:
                    self.findings.append((verdict, block.number))
            self._spend_ids(block)
        self._judge_invalid()

    def _is_judged(self, block):
        """A configuration in that block."""
        return block and self.trust.whole_level(block) > REQUESTS

    def _judge_invalid(self):
        unrevoked = copy(self.keys)
        unrevoked.revocations = []
        for block in self.blocks:
            if block.is_configuration and block.codes[0] != VALID and self._is_judged(block.number):
                self.findings.append(("malformed_transaction", block.number))
            elif block.number in self.trust.gates and self.trust.whole_level(block.number):
                self.findings += [
                    ("ungated_envelope", block.number)
                    for envelope, code in zip(block.envelopes, block.codes, strict=True)
                    if code not in (VALID, NOT_VALIDATED)
                    and not _would_pass(unrevoked, envelope, block.number)
                ]

    def _spend_ids(self, block):
        for envelope, code in zip(block.envelopes, block.codes, strict=True):
            with suppress(Refused):
                call = LooseHeader(envelope)
                is_invalid = code not in (VALID, NOT_VALIDATED)
                if is_invalid and call.id_is_true and call.channel == self.trust.channel:
                    self._spent.add(call.tx_id)

    def _check_block(self, position, block):
        delimited = block.is_configuration or all(map(well_delimited, block.envelopes))
        checks = {
            "missing_blocks": block.number == position,
            "broken_chain": not position or block.previous == self.blocks[position - 1].hash,
            "wrong_genesis": position or block.hash == self.trust.genesis,
            "bad_data_hash": block.intact,
            "bad_validation_codes": block.codes_fit,
            "malformed_envelope": delimited,
        }
        self.findings += [(kind, block.number) for kind, holds in checks.items() if not holds]

    def _learn(self, data, block, valid):
        try:
            record = Record(data)
            if record.kind == REVOCATION:
                self.posted_revocations.add(record.body_hash)
            if record.kind == POSTED:
                self._learn_posted(record, block)
            elif record.kind == ROLLUP and (valid or block in self.trust.gates):
                self._learn_rollup(record, block)
            elif record.kind == ROLLUP:
                self._check_rollup(record, block)
                self._stranded.setdefault(record.body_hash, block)
            else:
                self.keys.accept(record, block, valid)
        except NewerRecord as newer:
            self._newer_records.setdefault(record.body_hash, newer.landed)
        except Refused:
            pass

    def _as_sealer(self, name, block):
        first = self.keys.role_of(name, block)
        return self.keys.enrolled(
            name, ENDORSER if first and first.role == ENDORSER else CLIENT, block
        )

    def _check_rollup(self, record, block):
        body, name = record.rollup(), (record.msp_id, record.signer_id)
        enrolled = self._as_sealer(name, block)
        require(enrolled and record.genesis == self.trust.genesis, "of no account")
        require(record.signed_by(enrolled[0].key), "forged")
        return body, name

    def _could_sign(self, name, block):
        enrolled = self._as_sealer(name, block)
        return any(self.keys.is_good(enrolment, block, 0) for enrolment in enrolled)

    def _learn_rollup(self, record, block):
        body, name = self._check_rollup(record, block)
        digests = pieces(record.attachment, 48) if len(record.attachment) == 48 * body.count else []
        require(digests and merkle.root(digests) == body.root, "other digests")
        landed = {"name": name, "block": block, "body_hash": record.body_hash, "digests": digests}
        self.rollups.append(SimpleNamespace(**vars(body), **landed, record=record))

    def _learn_posted(self, record, block):
        body, name = record.posted_signature(), (record.msp_id, record.signer_id)
        enrolled = self._as_sealer(name, block)
        require(self.trust.version > 1 and record.genesis == self.trust.genesis, "of no account")
        require(
            enrolled and enrolled[0].key.signed(body.digest, body.context, record.signature),
            "forged",
        )
        landed = {"name": name, "block": block, "body_hash": record.body_hash, "record": record}
        place = {"series": None, "predecessor_id": b"", "digests": [body.digest]}
        self.rollups.append(SimpleNamespace(**vars(body), **landed, **place))

    def _review_rollups(self):
        """Gives those that are in time, by the name of the key that sealed and the digest."""
        first, proofs, seen = {}, defaultdict(list), set()
        for each in self.rollups:
            if each.series:
                first.setdefault((each.name, each.series, each.number), each)
            elif self._could_sign(each.name, each.block):
                proofs[each.name, each.digest].append(each)
        for each in (each for each in self.rollups if each.series):
            same, before = (first.get((each.name, each.series, each.number - n)) for n in (0, 1))
            if each.body_hash in seen:
                continue
            seen.add(each.body_hash)
            if same is not each or (before and before.body_hash != each.previous):
                self.findings.append(("conflicting_rollup", each.block))
            elif each.number > 1 and not before and not self.partial:
                self.findings.append(("rollup_gap", each.block))
            stranded = min(self._stranded.get(each.body_hash, each.block), each.block)
            if self._could_sign(each.name, each.block):
                sealer = (each.msp_id, each.predecessor_id or each.signer_id)
                for digest in each.digests:
                    proofs[sealer, digest].append(each)
            elif not self._could_sign(each.name, stranded):
                self.findings.append(("revoked_rollup", each.block))
        return proofs

    def _is_proven(self, call, block, seal, enrolment):
        return seal.signature or any(
            not each.predecessor_id
            or self.keys.successor(each.name, each.block, enrolment, call, block)
            for each in self._proofs[enrolment.name, seal.digest]
        )

    def _lacks_codes_before(self, number):
        return any(
            each.unvalidated and (not each.is_configuration or self._is_judged(each.number))
            for each in self.blocks
            if each.number < number
        )

    def _judge_malformed(self, envelope, block):
        try:
            call = LooseHeader(envelope)
        except Refused:
            return "malformed_transaction"
        if call.channel != self.trust.channel:
            return "wrong_channel"
        if not call.id_is_true:
            return "bad_tx_id"
        if call.tx_id.decode() in self.verdicts or call.tx_id in self._spent:
            return "duplicate_tx_id"
        harmless = needs_no_seal(self.trust, envelope, block)
        self.verdicts[call.tx_id.decode()] = "unchecked" if harmless else "malformed_transaction"
        return self.verdicts[call.tx_id.decode()]

    def _judge_configuration(self, envelope, block):
        if at(envelope, 1, 1, 1, 4) != self.trust.channel:
            return "wrong_channel"
        if not self._is_judged(block):
            return "unsealed"
        try:
            update = Update(at(envelope, 1, 2, 2))
            require(update.channels == {self.trust.channel}, "another channel")
        except Refused:
            return "malformed_transaction"
        if update.name in self.verdicts:
            return "replayed_update"
        return self.verdicts.setdefault(update.name, self._by_seals(UpdateVerdict, update, block))

    def _judge(self, envelope, block):
        if type_of(envelope) == CONFIGURATION:
            return self._judge_configuration(envelope, block)
        try:
            call = Call(envelope)
        except Refused:
            return self._judge_malformed(envelope, block)
        flaw = call.flaw(self.trust.channel)
        if flaw == "header_mismatch" and needs_no_seal(self.trust, envelope, block):
            flaw = "unchecked"
        if flaw not in (None, "unchecked"):
            return flaw
        if call.tx_id.decode() in self.verdicts or call.tx_id in self._spent:
            return "duplicate_tx_id"
        if flaw:
            return self.verdicts.setdefault(call.tx_id.decode(), flaw)
        if self.trust.whole_level(block) and not registry.is_honest(call, self.trust.registry):
            return self.verdicts.setdefault(call.tx_id.decode(), "bad_registry_write")
        return self.verdicts.setdefault(call.tx_id.decode(), self._by_seals(Verdict, call, block))

    def _by_seals(self, judge, call, block):
        times = [each.time for each in self._witnessed if each.height <= block]
        if times and call.time < max(times) - UNDER_WAY_S:
            call.time = max(times)
        judged = judge(self.keys, call, block)
        verdict, proofs = judged.fault or "pending", judged.good
        if not judged.fault and all(
            self._is_proven(call, block, e.seal, e.enrolment) for e in proofs
        ):
            verdict = "verified" if judged.post_quantum else "classical"
        elif verdict == "pending" and not judged.level:
            verdict = "unchecked"
        elif verdict == "pending" and self.blocks[-1].number - block > self.trust.deadline:
            verdict = "pending" if self.partial else "overdue_seal"
        elif verdict == "unknown_key" and self._lacks_codes_before(block):
            verdict = "unchecked"
        return verdict


class Verifier:
    def __init__(self, trust_file):
        self.trust = Trust(trust_file.read_text())

    def audit(self, block_file):
        return Audit(self.trust, block_file.read_bytes())

    def sealed_in(self, block_file):
        """The ids of the verified transactions."""
        verdicts = self.audit(block_file).verdicts
        return [tx_id for tx_id, verdict in verdicts.items() if verdict == "verified"]
