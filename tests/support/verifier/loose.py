"""Protobuf as Fabric reads it."""

from support.verifier.strict import NEVER, Cursor, Refused, require


def _varint(cursor, sound=False):
    number = 0
    for shift in range(0, 70, 7):
        (byte,) = cursor.take(1)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            require(not sound or number <= NEVER, "a varint is too large")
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


def last(tag, *messages):
    return (_all(tag, *messages) or [b""])[-1]


def _check_sound(message):
    cursor, groups = Cursor(message), []
    while groups or cursor:
        number, wire = divmod(_varint(cursor, sound=True), 8)
        require(wire != 4 or (groups and groups.pop() == number), "not its group")
        require(wire < 6 and 0 < number < 2 ** (31 if groups else 29), "a bad tag")
        groups += [number] * (wire == 3)
        require(len(groups) <= 10001, "too deep")
        value = _varint(cursor, sound=True) if wire in (0, 2) else 0
        cursor.take({1: 8, 2: value, 5: 4}.get(wire, 0))


def headers_in(envelope):
    """The channel header and the signature header of a call that Fabric can decode."""
    payload = last(0x0A, envelope)
    headers = _all(0x0A, payload)
    channel_header = last(0x0A, *headers)
    for message in (envelope, payload, *headers, channel_header, *_all(0x1A, channel_header)):
        _check_sound(message)
    for text in _all(0x22, channel_header) + _all(0x2A, channel_header):
        require(text.decode(errors="ignore").encode() == text, "not UTF-8")
    require((last(0x08, channel_header) or 0) % 2**32 == 3, "not a call")
    return channel_header, last(0x12, *headers)


def action_in(envelope):
    """Its signature header and its response."""
    entries = _all(0x0A, last(0x12, last(0x0A, envelope)))
    require(len(entries) == 1, "not one action")
    response = last(0x0A, *_all(0x12, last(0x12, entries[0])))
    require(response, "no response")
    return last(0x0A, entries[0]), response
