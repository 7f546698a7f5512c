"""At which payload the paper's ratio of block sizes appears."""

import numpy as np

from bench.paper.results import PAPER_ECDSA, PAPER_MLDSA, Run

PAPER_RATIO = 1.43


def line_of(runs: list[Run], arm: str) -> tuple[float, float]:
    """Bytes a transaction are linear in the payload: the slope, and the bytes without any."""
    mine = [run for run in runs if run.scenario == "blocks" and run.arm == arm]
    sizes = np.array([run.ledger_bytes_per_tx for run in mine], dtype=float)
    payloads = np.array([run.payload_bytes for run in mine], dtype=float)
    slope, base = np.polyfit(payloads, sizes, 1)
    return float(slope), float(base)


def matching_payload_bytes(runs: list[Run]) -> int:
    (slope, base), (other_slope, other_base) = (
        line_of(runs, arm) for arm in (PAPER_MLDSA, PAPER_ECDSA)
    )
    return round((base - PAPER_RATIO * other_base) / (PAPER_RATIO * other_slope - slope))
