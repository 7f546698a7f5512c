"""A consortium's signer that posts roll-ups, and what the ledger shows of a key's seals."""

from support.block_files import read_blocks
from support.ports import free_port
from support.wire import one


class RollingSigner:
    """Keeps its address and its journal from one start to the next.

    It posts through Org2's peer, so Org1's callers go on while that one is stopped.
    """

    def __init__(self, serve, consortium, name, address=None, **settings):
        self._serve = serve
        self.service = None
        self.keystore = consortium.keystore
        self.address = address or f"127.0.0.1:{free_port()}"
        self.settings = {
            "trust": consortium.trust,
            "profile": consortium.network.profile("org2", "user1"),
            "journal": consortium.dir / f"{name}.journal",
            "interval": "1h",
        } | settings
        self.signing_log = consortium.dir / f"{name}.log"

    def start(self, **changes):
        self.settings |= changes
        options = [
            f"--rollup-{name}={value}"
            for name, values in self.settings.items()
            for value in (values if isinstance(values, list) else [values])
        ]
        place = ("--listen", self.address, "--signing-log", self.signing_log)
        self.service = self._serve("signer", *self.keystore, *place, *options)
        return self


def start_rolling(serve, consortium, **settings):
    """Starts the consortium's signer again, now that there is a trust file to roll up under."""
    assert consortium.signer.stop() == 0
    signer = RollingSigner(serve, consortium, "signer", consortium.signer.address, **settings)
    consortium.signer = signer.start().service
    return signer


def new_rolling_client(consortium, name):
    consortium.run.ok("signer", "create-key", name, "--seal-mode", "rollup")
    return consortium.enrol("--key", name)


class Footprint:
    """One key's valid transactions, on a ledger that is at rest."""

    def __init__(self, ledger, key_id):
        key_id = bytes.fromhex(key_id)
        calls = [call for block in read_blocks(ledger) for call in block.valid_calls]
        calls = [call for call in calls if key_id in call.input]
        self.postings = [call for call in calls if call.rollups]
        self.seals = [call for call in calls if one(call.input, 1001, 2) == key_id]
        self.inline = [call for call in self.seals if one(call.input, 1002)]
        self.series = {one(rollup, 3, 4) for call in self.postings for rollup in call.rollups}
