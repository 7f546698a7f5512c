"""What a call may write in the registry's namespace."""

from contextlib import suppress

from support.verifier.fabric import is_collection_written, read_effects
from support.verifier.records import Record
from support.verifier.strict import Refused, at, repeated, require, sha384, uint


def _storing(call, registry, keys):
    """The writes that store each posted record whose own key is among `keys`."""
    for data in call.posted(registry):
        name = sha384(data).hex().encode()
        with suppress(Refused):
            if (kind := Record(data).kind) < 64 and b"record/" + name in keys:
                yield b"record/" + name, data
                yield b"index/%02d/%s" % (kind, name), call.tx_id
                yield b"head", call.tx_id


def _check(call, registry):
    namespaces, written, event = read_effects(call.response)
    require(registry not in event, "an event")
    if registry not in written:
        return
    own, *again = (each for each in namespaces if at(each, 1) == registry)
    require(not again and not repeated(at(own, 2), 4), "the namespace twice, or metadata")
    require(not any(map(is_collection_written, repeated(own, 3))), "private data")
    listed = repeated(at(own, 2), 3)
    require(not any(uint(write, 2) for write in listed), "a delete")
    writes = {(at(write, 1), at(write, 3)) for write in listed}
    absent = {at(read, 1) for read in repeated(at(own, 2), 1) if not repeated(read, 2)}
    require(writes == set(_storing(call, registry, absent & dict(writes).keys())), "other writes")


def is_honest(call, registry):
    try:
        _check(call, registry)
    except Refused:
        return False
    return True
