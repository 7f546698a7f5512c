"""A peer's block files, as they grow."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from support.block_files import Block, whole_blocks


class Tail:
    def __init__(self, folder: Path) -> None:
        """Starts with the last file, so the first `read` gives old blocks too."""
        self._path = max(folder.glob("blockfile_*"))
        self._offset = 0
        self.height = 0

    def read(self) -> list[Block]:
        """The blocks that have been finished since the last call."""
        blocks: list[Block] = []
        for path in sorted(p for p in self._path.parent.glob("blockfile_*") if p >= self._path):
            if path != self._path:
                self._path, self._offset = path, 0
            with path.open("rb") as file:
                file.seek(self._offset)
                found = list(whole_blocks(file.read()))
            self._offset += sum(block.size for block in found)
            blocks += found
        self.height = blocks[-1].number + 1 if blocks else self.height
        return blocks


@dataclass
class Growth:
    all_bytes: int
    active_sizes: list[int]  # of the blocks that hold the workload's valid transactions
    valid: int  # how many of those the blocks hold


def growth(blocks: list[Block], tx_ids: Collection[str]) -> Growth:
    counts = [sum(call.tx_id in tx_ids for call in block.valid_calls) for block in blocks]
    active = [block.size for block, count in zip(blocks, counts, strict=True) if count]
    return Growth(sum(block.size for block in blocks), active, sum(counts))
