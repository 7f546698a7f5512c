"""What an evaluation leaves behind, and all that its report is made from."""

import contextlib
import csv
import dataclasses
import json
import os
import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from bench.signer.servers import BenchError

PLAIN, PAPER_ECDSA, PAPER_MLDSA, SEAL, ROLLUP = ARMS = (
    "plain",
    "paper-ecdsa",
    "paper-mldsa",
    "seal",
    "rollup",
)
CONTROL = "plain-control"  # `plain` once more, in the load scenario only
IDLE, IDLE_GUARDED = IDLE_ARMS = ("idle", "idle-guarded")  # no load, in resources only
MLDSA, ECDSA = ALGORITHMS = ("ml-dsa-65", "ecdsa-p256")
PHASES = ("total", "wait", "sign", "endorse", "commit")
ROW_FILES = ("runs.csv", "samples.csv", "setting.json")
PROCESS_KINDS = ("peer", "orderer", "couchdb", "chaincode", "guard", "signer")


@dataclass
class Run:
    """A row of runs.csv. What a scenario does not measure is None, and an empty cell.

    A dict has a column for each key, such as `cpu_s.peer`.
    """

    scenario: str  # load, stress, payload, resources, primitives or blocks
    arm: str  # in primitives, the algorithm
    repeat: int
    order: int  # its place in the whole evaluation
    started: str = ""
    fabric_version: str = ""
    state_db: str = ""

    asked_rate: float | None = None  # in stress, the highest
    payload_bytes: int | None = None
    payload_kind: str = ""  # text, binary or unicode
    scheduled: int | None = None
    valid: int | None = None
    failures: dict[str, float] = field(default_factory=dict)  # how many, by cause
    achieved_rate: float | None = None
    p50_ms: dict[str, float] = field(default_factory=dict)  # by phase
    p95_ms: dict[str, float] = field(default_factory=dict)

    # Of the whole network, and then by kind, over the same span: until every peer has every block.
    span_s: float | None = None
    cpu_ms_per_tx: float | None = None  # with a steady signer's share of the next
    rollup_cpu_s: float | None = None  # of the roll-up that is forced after that span
    cpu_s: dict[str, float] = field(default_factory=dict)  # summed over a kind's processes
    memory_mb: dict[str, float] = field(default_factory=dict)  # the mean of their resident sizes
    disk_bytes: dict[str, float] = field(default_factory=dict)  # written, summed
    generator_cpu_share: float | None = None  # of the network's CPU time

    # From one peer's block files. The first counts roll-ups and their blocks; the second does not.
    ledger_bytes_per_tx: float | None = None
    active_block_bytes: float | None = None
    active_blocks: int | None = None
    audit_verified: int | None = None  # in a sealed arm, how many more seals the audit proved

    peak_rate: float | None = None  # stress
    recovery_s: float | None = None  # stress; None if it did not recover within the run
    read_back: int | None = None  # payload: how many came back whole

    # primitives: mean microseconds. The keys are keygen, sign and verify.
    in_process_us: dict[str, float] = field(default_factory=dict)
    service_us: dict[str, float] = field(default_factory=dict)


@dataclass
class Sample:
    """A row of samples.csv: one transaction of a load or stress run."""

    order: int  # of its run
    rate: float  # that was asked for at that moment
    scheduled_ms: float  # from the run's start
    outcome: str  # "valid", or the cause of the failure
    wait_ms: float | None = None
    sign_ms: float | None = None
    endorse_ms: float | None = None
    commit_ms: float | None = None
    total_ms: float | None = None


@dataclass
class Setting:
    """setting.json: what holds for the whole evaluation."""

    name: str  # which its network has too
    commit: str
    preset: str  # full or quick
    seed: int
    machine: str
    fabric_version: str
    state_db: str
    network: str  # a sentence on its nodes and its blocks
    plan: dict[str, Any]
    sign_delay_us: int = 0  # that paper-ecdsa adds to its signing call
    saturation_rate: float = 0  # of plain, roughly; the stress steps are multiples of it
    matching_payload_bytes: int = 0  # at which the paper's ratio was predicted, and then measured
    elapsed_s: float = 0
    resumed: int = 0
    finished: bool = False


Row = TypeVar("Row", Run, Sample)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def _cells(row: Row) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in vars(row).items():
        parts = (
            {f"{name}.{key}": part for key, part in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
        cells |= {column: _cell(part) for column, part in parts.items()}
    return cells


def _fields(cells: dict[str, str], types: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for column, cell in cells.items():
        name, _, key = column.partition(".")
        if cell and key:
            fields.setdefault(name, {})[key] = float(cell)
        elif cell:
            fields[name] = (typing.get_args(types[name]) or [types[name]])[0](cell)
    return fields


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    types = typing.get_type_hints(kind)
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [kind(**_fields(cells, types)) for cells in csv.DictReader(file)]


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[typing.TextIO]:
    draft = path.with_name(f".{path.name}")
    with draft.open("w", newline="", encoding="utf-8") as file:
        yield file
        file.flush()
        os.fsync(file)
    draft.replace(path)


def write_rows(path: Path, kind: type[Row], rows: Iterable[Row]) -> None:
    names: list[str] = [each.name for each in dataclasses.fields(kind)]
    table = [_cells(row) for row in rows]
    found = {column for cells in table for column in cells}
    columns = sorted(found, key=lambda column: (names.index(column.partition(".")[0]), column))
    with _replacing(path) as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)


@dataclass
class Results:
    setting: Setting
    runs: list[Run] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Results":
        try:
            setting = Setting(**json.loads((folder / "setting.json").read_text()))
            runs, samples = (
                read_rows(folder / "runs.csv", Run),
                read_rows(folder / "samples.csv", Sample),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{folder} does not hold an evaluation's files: {error!r}") from None
        finished = {run.order for run in runs}
        return cls(setting, runs, [sample for sample in samples if sample.order in finished])

    def write(self, folder: Path) -> None:
        """In this order, so that a stop at any moment leaves no run without its samples."""
        write_rows(folder / "samples.csv", Sample, self.samples)
        write_rows(folder / "runs.csv", Run, self.runs)
        with _replacing(folder / "setting.json") as file:
            print(json.dumps(dataclasses.asdict(self.setting), indent=2), file=file)
