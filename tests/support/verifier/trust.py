"""The trust file, as `selvage trust create` writes it. It is the reader's own, and is believed."""

import base64
import struct
from collections import Counter
from types import SimpleNamespace

import yaml
from cryptography import x509

from support.verifier.signatures import ALGORITHMS, ECDSA, Key
from support.verifier.strict import NEVER, prefixed, require, sha384

NO_RULE, REQUESTS, TRANSACTIONS, EVERYTHING = range(4)
LEVELS = {"requests": REQUESTS, "transactions": TRANSACTIONS, "everything": EVERYTHING}


def _blocks(entry):
    return range(entry.get("from_block", 0), entry.get("to_block", NEVER) + 1)


def _root(entry):
    pem = "".join(line for line in entry["public_key"].splitlines() if "-" not in line)
    key = Key(base64.b64decode(pem))
    return SimpleNamespace(msp_id=entry["msp_id"].encode(), key=key, blocks=_blocks(entry))


def _exempts(entry, call):
    subject = x509.Name.from_rfc4514_string(entry["subject"])
    same = call.certificate and Counter(subject) == Counter(call.certificate.subject)
    return same and entry["msp_id"].encode() == call.msp_id


def _binds(rule, who):
    listed = "msp_ids" not in rule or who.msp_id in map(str.encode, rule["msp_ids"])
    return listed and not any(_exempts(entry, who) for entry in rule.get("exempt") or ())


def _requirement(rule):
    listed = rule.get("endorser_msp_ids")
    return SimpleNamespace(
        level=LEVELS[rule.get("seals", "everything" if rule.get("whole_channel") else "requests")],
        algorithms=rule.get("algorithms", set(ALGORITHMS) - {ECDSA}),
        lists=lambda msp_id: not listed or msp_id in map(str.encode, listed),
        binds=lambda who: _binds(rule, who),
    )


class Trust:
    def __init__(self, text):
        file = yaml.safe_load(text)
        self.version = file["version"]
        require(self.version in (1, 2), "an unknown version")
        self.gates = _blocks(file["gates"]) if file.get("gates") else range(0)
        self.channel, self.genesis = file["channel"].encode(), bytes.fromhex(file["genesis"])
        self.registry = file.get("registry", "selvage-registry").encode()
        self.deadline = file.get("rollup_deadline_blocks", 10000)
        self.roots = [_root(entry) for entry in file["roots"]]
        entries = (each for entry in file.get("acknowledged") or () for each in entry["findings"])
        self.acknowledged = {(each.get("block"), each.get("tx_id")) for each in entries}
        self._rules = file.get("rules") or []

    def scope(self, msp_id, height):
        entries = sorted(
            root.key.id + struct.pack(">QQ", root.blocks.start, min(root.blocks.stop, height) - 1)
            for root in self.roots
            if root.msp_id == msp_id and root.blocks.start < height
        )
        return sha384(prefixed(self.registry), prefixed(msp_id), *entries)[:16]

    def allows_everywhere(self, algorithm, block):
        rules = (rule for rule in self._rules if block in _blocks(rule))
        return all(algorithm in rule.get("algorithms", [algorithm]) for rule in rules)

    def _covers(self, rule, call, block):
        if not rule.get("whole_channel"):
            return rule["chaincode"].encode() in call.touched
        if call.touched - {self.registry}:
            return True
        return block in self.gates and not call.is_put(self.registry)

    def requirements(self, call, block):
        """The rules that apply."""
        rules = (r for r in self._rules if block in _blocks(r) and self._covers(r, call, block))
        return [_requirement(rule) for rule in rules if _binds(rule, call)]

    def on_whole_channel(self, block):
        return [
            _requirement(r) for r in self._rules if r.get("whole_channel") and block in _blocks(r)
        ]

    def whole_level(self, block):
        return max((rule.level for rule in self.on_whole_channel(block)), default=NO_RULE)
