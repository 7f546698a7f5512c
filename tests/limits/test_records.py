"""Records that no block takes as valid."""

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from limits.capped import assert_refused, capped
from limits.profile import profile_with
from limits.relay import relay
from limits.table import past
from support.made_up_ledger import MVCC_READ_CONFLICT, MadeUpLedger
from support.msp import write_private
from support.scripted_peer import METHODS, ScriptedPeer
from support.scripted_registry import ScriptedRegistry


@pytest.mark.slow
@past("Records: Attempts")
def test_gives_up_on_a_record_that_always_conflicts(start, here, limit):
    ledger = MadeUpLedger(here)
    _, trust, _ = ledger.save()
    root = ledger.root.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    reader, writer = map(start.enter_context, (ScriptedRegistry(here), ScriptedPeer()))
    writer.validation_code = MVCC_READ_CONFLICT
    gateway = dict.fromkeys(METHODS, writer.address) | {"Evaluate": reader.address}
    peer = relay(start, gateway, reader.address)
    words = (profile_with(peer=peer), "--trust", trust)
    words += ("--authority", write_private(here / "root", root))
    result = capped("enrol", "--json", *words, "--public=key.pub")
    assert_refused(result, limit, "MVCC_READ_CONFLICT")
    assert writer.calls.count("Submit") == limit.most
