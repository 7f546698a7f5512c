"""Just enough protobuf to stand on the other side of the wire, by field number."""


def varint(number):
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def field(number, value):
    """One field: an int is a varint, and text or bytes are length-delimited."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def _read_varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def every(message, number):
    """All the values of a field."""
    values, at = [], 0
    while at < len(message):
        tag, at = _read_varint(message, at)
        value, at = _read_varint(message, at)
        if tag & 7 == 2:
            value, at = message[at : at + value], at + value
        if tag >> 3 == number:
            values.append(value)
    return values


def one(message, *path):
    """The field at a path of numbers through nested messages; empty when it is absent."""
    for number in path:
        (message,) = every(message, number) or [b""]
    return message
