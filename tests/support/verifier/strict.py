"""Notation: the strict reading of protobuf, and canonical form."""

import hashlib
from types import SimpleNamespace

from support.wire import field

NEVER = 2**64 - 1


class Refused(Exception):
    """Malformed, or not what was signed."""


def require(condition, why):
    if not condition:
        raise Refused(why)


def sha384(*parts):
    return hashlib.sha384(b"".join(parts)).digest()


def prefixed(data):
    return len(data).to_bytes(4, "big") + data


def pieces(data, size):
    require(len(data) % size == 0, "a list ends inside an item")
    return [data[start : start + size] for start in range(0, len(data), size)]


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def __bool__(self):
        return self.at < len(self.data)

    def take(self, count):
        require(self.at + count <= len(self.data), "cut short")
        self.at += count
        return self.data[self.at - count : self.at]

    def varint(self):
        number = 0
        for shift in range(0, 70, 7):
            (byte,) = self.take(1)
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                require(number <= NEVER and (byte or not shift), "a varint is too long")
                return number
        raise Refused("a varint is too long")

    def sized(self):
        return self.take(self.varint())


def fields(message):
    """Each field's number, wire type and value, and the offset at which it ends."""
    cursor = Cursor(message)
    while cursor:
        number, wire = divmod(cursor.varint(), 8)
        require(0 < number < 2**29 and wire in (0, 1, 2, 5), "a bad tag")
        if wire in (1, 5):
            value = cursor.take(8 if wire == 1 else 4)
        else:
            value = cursor.sized() if wire == 2 else cursor.varint()
        yield number, wire, value, cursor.at


def repeated(message, number, wire=2):
    found = [each for each in fields(message) if each[0] == number]
    require(all(each[1] == wire for each in found), "the wrong wire type")
    return [each[2] for each in found]


def at(message, *path):
    """The bytes at a path of field numbers."""
    for number in path:
        message, *more = repeated(message, number) or [b""]
        require(not more, "a field comes twice")
    return message


def uint(message, number):
    value, *more = repeated(message, number, wire=0) or [0]
    require(not more, "a field comes twice")
    return value


def canonical(message, **types):
    """`types` gives `int` or `bytes` for field 1, 2 and so on."""
    values = [(uint if kind is int else at)(message, n) for n, kind in enumerate(types.values(), 1)]
    again = b"".join(field(n, value) for n, value in enumerate(values, 1) if value)
    require(again == message, "not in canonical form")
    return SimpleNamespace(**dict(zip(types, values, strict=True)))
