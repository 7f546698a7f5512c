"""Applications that create assets without a pause, and retry as the manual tells a client to."""

import time
import uuid
from collections import Counter

import grpc

from support.chores import Chores
from support.guard import eventually
from support.user import VALID
from support.wire import every, one

CALL_TIMEOUT_S = 10  # a stopped Raft leader loses what it had taken, and no status ever comes
GIVE_UP_S = 180
DUPLICATE_ID, MVCC_CONFLICT = 9, 11


def text_of(error):
    details = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    return f"{error.details()} {details.decode(errors='replace')}"


class RetryingLoad(Chores):
    """Runs during a `with` block. An asset that cannot be created in the end fails the test."""

    def __init__(self, site, clients=3, pause_s=0.1):
        super().__init__()
        self.created, self.retries = [], Counter()
        self._site = site
        for _ in range(clients):
            caller = site.caller()
            caller.timeout_s = CALL_TIMEOUT_S
            self.every(pause_s, lambda caller=caller: self._create(caller))

    def _create(self, caller):
        asset, deadline = uuid.uuid4().hex, time.monotonic() + GIVE_UP_S
        while cause := self._attempt(caller, asset):
            assert time.monotonic() < deadline, cause
            self.retries[cause] += 1
            time.sleep(0.2)
        self.created.append(asset)

    def _attempt(self, caller, asset):
        """Gives why it must be tried again, or None."""
        proposal = caller.write(asset)
        try:
            code = caller.transact(proposal)
        except grpc.RpcError as error:
            text = text_of(error)
            if "already exists" in text:  # an attempt whose answer was lost
                return None
            assert "retry=no" not in text or "code=endorse_again" in text, text
            return error.code().name
        assert code in (VALID, DUPLICATE_ID, MVCC_CONFLICT)
        return f"validation code {code}" if code else None

    def await_commits(self, more=3):
        wanted = len(self.created) + more
        eventually(lambda: self.raise_failures() or len(self.created) >= wanted, GIVE_UP_S)

    def check(self, classes):
        """The ledger has each asset once and no other, and the audit verified each."""
        calls = [call for block in self._site.blocks() for call in block.valid_calls]
        arguments = {call.tx_id: every(one(call.input, 1, 3), 1) for call in calls}
        made = {
            tx_id: args[1].decode()
            for tx_id, args in arguments.items()
            if args[0] == b"CreateAsset"
        }
        assert sorted(made.values()) == sorted(self.created)
        assert {classes[tx_id] for tx_id in made} == {"verified"}
