"""The peak and the recovery, from the transactions of one stress run."""

import statistics

from bench.paper.results import Sample

RECOVERED_FACTOR = 2  # of the first step's median latency
RECOVERED_STREAK = 5


def commit_ms(sample: Sample) -> float | None:
    valid = sample.outcome == "valid" and sample.total_ms is not None
    return sample.scheduled_ms + (sample.total_ms or 0) if valid else None


def overload_end_ms(samples: list[Sample], step_ms: float, rising_steps: int) -> float:
    """When the last transaction of the rising steps committed."""
    rising = (sample for sample in samples if sample.scheduled_ms < rising_steps * step_ms)
    return max((commit_ms(sample) or 0 for sample in rising), default=0)


def peak_rate(samples: list[Sample], step_ms: float, rising_steps: int) -> float:
    """The best rate from the start of a step until the overload's last commit.

    A window of a few seconds would flatter: under overload endorsement takes the cores first, and
    the commits then come in a burst, with their other half already paid for.
    """
    commits = [(sample.scheduled_ms, at) for sample in samples if (at := commit_ms(sample))]
    end_ms = overload_end_ms(samples, step_ms, rising_steps)
    starts_ms = [step * step_ms for step in range(rising_steps) if step * step_ms < end_ms]
    return max(
        (
            1000 * sum(due >= start and at <= end_ms for due, at in commits) / (end_ms - start)
            for start in starts_ms
        ),
        default=0,
    )


def recovery_s(samples: list[Sample], step_ms: float, rising_steps: int) -> float | None:
    """From the overload's end to the first of a streak of transactions that are quick again."""
    calm = [s.total_ms or 0 for s in samples if s.scheduled_ms < step_ms and commit_ms(s)]
    limit_ms = RECOVERED_FACTOR * statistics.median(calm or [0])
    after = [sample for sample in samples if sample.scheduled_ms >= rising_steps * step_ms]
    quick = [commit_ms(sample) and (sample.total_ms or 0) <= limit_ms for sample in after]
    for first in range(len(after) - RECOVERED_STREAK + 1):
        if all(quick[first : first + RECOVERED_STREAK]):
            return (after[first].scheduled_ms - rising_steps * step_ms) / 1000
    return None
