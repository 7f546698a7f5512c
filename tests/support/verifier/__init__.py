"""A second verifier: docs/formats.md in Python, on PyPI's cryptography, with none of our C."""

from support.verifier.ledger import Verifier
from support.verifier.records import CLIENT
from support.verifier.signatures import key_id
from support.verifier.strict import Refused, prefixed

__all__ = ["CLIENT", "Refused", "Verifier", "key_id", "prefixed"]
