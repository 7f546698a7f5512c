"""Just enough protobuf to stand on the other side of the wire, by field number."""

from typing import Any


def varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def field(number: int, value: int | str | bytes) -> bytes:
    """One field: an int is a varint, and text or bytes are length-delimited."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


class Reader:
    """Consumes bytes from the front."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def done(self) -> bool:
        return self.at >= len(self.data)

    def varint(self) -> int:
        number = shift = 0
        while True:
            byte = self.data[self.at]
            number |= (byte & 0x7F) << shift
            self.at, shift = self.at + 1, shift + 7
            if byte < 0x80:
                return number

    def delimited(self) -> bytes:
        length = self.varint()
        self.at += length
        return self.data[self.at - length : self.at]


def every(message: bytes, number: int) -> list[Any]:
    """All the values of a field."""
    values, reader = [], Reader(message)
    while not reader.done():
        tag = reader.varint()
        value = reader.delimited() if tag & 7 == 2 else reader.varint()
        if tag >> 3 == number:
            values.append(value)
    return values


def one(message: bytes, *path: int) -> Any:
    """The field at a path of numbers through nested messages; empty when it is absent."""
    for number in path:
        (message,) = every(message, number) or [b""]
    return message
