"""A peer's block files, read with none of our C. The benchmarks use this too."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from support.wire import Reader, every, one, varint

CHAINCODE_CALL = 3
ROLLUP_KIND = 64
VALIDATION_CODES = 2  # their place among a block's metadata


class Call:
    """A chaincode transaction."""

    def __init__(self, envelope: bytes) -> None:
        self.size = len(envelope)
        self.header: bytes = one(envelope, 1, 1)
        self.tx_id: str = one(self.header, 1, 5).decode()
        self._action: bytes = one(envelope, 1, 2, 1, 2)
        self.input: bytes = one(self._action, 1, 1)

    @property
    def records(self) -> list[bytes]:
        """What it puts to the registry."""
        if one(self.header, 1, 7, 2, 2) != b"selvage-registry":
            return []
        return every(one(self.input, 1, 3), 1)[1:]

    @property
    def rollups(self) -> list[bytes]:
        return [record for record in self.records if one(record, 2) == ROLLUP_KIND]

    @property
    def writes(self) -> int:
        """Of values, metadata and private collections, in every namespace."""
        return sum(
            len(every(one(space, 2), 3) + every(one(space, 2), 4) + every(space, 3))
            for space in every(one(self._action, 2, 1, 2, 1), 2)
        )


@dataclass
class Block:
    size: int  # in the file, with its length
    number: int
    envelopes: list[bytes]
    metadata: list[bytes]
    # From the header as it is written to the first item of metadata. Without it, that item stays.
    sign: Callable[[bytes], bytes] | None = None

    @property
    def codes(self) -> bytes:
        return self.metadata[VALIDATION_CODES]

    @property
    def overhead(self) -> int:
        return self.size - sum(map(len, self.envelopes))

    @property
    def valid_calls(self) -> list[Call]:
        return [
            Call(envelope)
            for envelope, code in zip(self.envelopes, self.codes, strict=True)
            if code == 0 and one(envelope, 1, 1, 1, 1) == CHAINCODE_CALL
        ]


def whole_blocks(content: bytes) -> Iterator[Block]:
    """Stops at a record that a peer has not finished writing."""
    file = Reader(content)
    while not file.done():
        start = file.at
        try:
            block = Reader(file.delimited())
        except IndexError:
            return
        if file.at > len(content):
            return
        number, _data_hash, _previous = block.varint(), block.delimited(), block.delimited()
        envelopes = [block.delimited() for _ in range(block.varint())]
        metadata = [block.delimited() for _ in range(block.varint())]
        yield Block(file.at - start, number, envelopes, metadata)


def read_blocks(ledger: Path) -> Iterator[Block]:
    """`ledger` is one block file or the folder of them."""
    for path in sorted(ledger.glob("blockfile_*")) if ledger.is_dir() else [ledger]:
        yield from whole_blocks(path.read_bytes())


def _delimited(data: bytes) -> bytes:
    return varint(len(data)) + data


def header_der(number: int, previous: bytes, data_hash: bytes) -> bytes:
    integer = number.to_bytes(number.bit_length() // 8 + 1, "big")
    parts = [(2, integer), (4, previous), (4, data_hash)]
    body = b"".join(bytes([tag, len(value)]) + value for tag, value in parts)
    return bytes([0x30, len(body)]) + body


def header_hash(number: int, previous: bytes, data_hash: bytes) -> bytes:
    return hashlib.sha256(header_der(number, previous, data_hash)).digest()


def linked(blocks: Iterable[Block]) -> Iterator[tuple[Block, bytes, bytes, list[bytes]]]:
    """Each block with its previous hash, its data hash and its metadata, made right."""
    previous = b""
    for block in blocks:
        data_hash = hashlib.sha256(b"".join(block.envelopes)).digest()
        header, metadata = header_der(block.number, previous, data_hash), block.metadata
        if block.sign:
            metadata = [block.sign(header), *metadata[1:]]
        yield block, previous, data_hash, metadata
        previous = hashlib.sha256(header).digest()


def write_mended(blocks: list[Block], path: Path) -> Path:
    """Writes a block file as a forger would, with every hash made right again.

    Only for a block with `sign` does that forger have the orderer's key.
    """
    content = bytearray()
    for block, previous, data_hash, metadata in linked(blocks):
        record = varint(block.number) + _delimited(data_hash) + _delimited(previous)
        for items in (block.envelopes, metadata):
            record += varint(len(items)) + b"".join(map(_delimited, items))
        content += _delimited(record)
    path.write_bytes(content)
    return path
