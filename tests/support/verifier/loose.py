"""Protobuf as Fabric reads it."""

from support.verifier.strict import NEVER, Cursor, Refused, require


def _varint(cursor):
    number = 0
    for shift in range(0, 70, 7):
        (byte,) = cursor.take(1)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number & NEVER
    raise Refused("a varint is too long")


def fields(message):
    """The tag and the value of each field outside groups."""
    cursor, groups = Cursor(message), 0
    while groups or cursor:
        tag = _varint(cursor)
        wire = tag % 8
        groups += {3: 1, 4: -1}.get(wire, 0)
        require(wire < 6 and groups >= 0, "not a whole field")
        number = _varint(cursor) if wire in (0, 2) else 0
        held = cursor.take({1: 8, 2: number, 5: 4}.get(wire, 0))
        if not groups:
            yield tag, held if wire else number


def _all(tag, *messages):
    return [value for each in messages for found, value in fields(each) if found == tag]


def _last(tag, *messages):
    found = _all(tag, *messages)
    require(found and found[-1], "a field is missing")
    return found[-1]


def response_in(envelope):
    payload = _last(0x0A, envelope)
    require(_last(0x08, _last(0x0A, *_all(0x0A, payload))) % 2**32 == 3, "not a call")
    entries = _all(0x0A, _last(0x12, payload))
    require(len(entries) == 1, "not one action")
    return _last(0x0A, *_all(0x12, _last(0x12, entries[0])))
