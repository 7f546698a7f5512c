"""What this processor can run."""

from pathlib import Path

HAS_AVX2 = {"avx2", "bmi1", "bmi2", "popcnt"} <= set(Path("/proc/cpuinfo").read_text().split())
