"""Whether the samples of one process's life show a leak."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

KIB = 1024
WINDOWS = 8
LEAST_SAMPLES = 3 * WINDOWS

# A leak that goes with the traffic raises the heap's floor in most windows. A new key, or a
# buffer that grows, does so in few.
USUAL_STEP_BYTES = 8 * KIB
# For all else. It is loose, as malloc keeps the pages of the largest burst so far.
WHOLE_GROWTH_BYTES = 2048 * KIB


@dataclass
class Sample:
    resident_bytes: int
    anonymous_bytes: int  # the resident ones that no file backs: heap, stacks and locked pages
    heap_bytes: int  # allocated and not yet freed
    descriptors: int
    callers: int  # connections that are open, by its own count
    threads: int


@dataclass(frozen=True)
class Callers:
    """How many may be connected at once, and how many descriptors each takes."""

    most: int = 0
    descriptors: int = 0


def levels(values, level=median_low):
    """One figure for each window: by default its median, which a passing burst does not move."""
    assert len(values) >= LEAST_SAMPLES, f"{len(values)} samples are too few to judge"
    bounds = [len(values) * window // WINDOWS for window in range(WINDOWS + 1)]
    return [level(values[start:end]) for start, end in pairwise(bounds)]


def memory_growth(samples):
    """From the first window to the last: of what is resident, or else of what may be swapped."""
    resident = levels([sample.resident_bytes for sample in samples])
    anonymous = levels([sample.anonymous_bytes for sample in samples])
    return max(last - first for first, *_, last in (resident, anonymous))


def heap_floors(samples):
    return levels([sample.heap_bytes for sample in samples], min)


def usual_heap_step(samples):
    """Between two windows."""
    return median_low(after - before for before, after in pairwise(heap_floors(samples)))


def own_descriptors(samples, callers):
    return levels([each.descriptors - each.callers * callers.descriptors for each in samples])


def leaks(samples, callers):
    """A sentence for each kind of leak that there is."""
    found = []
    if (whole := memory_growth(samples)) > WHOLE_GROWTH_BYTES:
        found.append(f"memory grew by {whole // KIB} KiB in all")
    if (usual := usual_heap_step(samples)) > USUAL_STEP_BYTES:
        found.append(f"the heap grew by {usual // KIB} KiB or more in most windows")
    counts = {
        "descriptors": own_descriptors(samples, callers),
        "threads": levels([sample.threads for sample in samples]),
    }
    for name, (first, *_, last) in counts.items():
        if last > first:
            found.append(f"{name} rose from {first} to {last}")
    if (connected := max(levels([sample.callers for sample in samples]))) > callers.most:
        found.append(f"{connected} connections stayed open, for {callers.most} callers")
    return found
