"""Where the repository, the program under test and the outside test data are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SELVAGE_BIN = Path(os.environ.get("SELVAGE_BIN") or ROOT / "build/selvage").absolute()
OPTIMISED = ROOT / "build"
OUTSIDE_DATA = Path(os.environ.get("SELVAGE_TEST_DATA") or ROOT.parent / "shared").absolute()
RECORDED = ROOT / "tests/recorded"


def outside_data(name):
    """The path of "vectors/..." or "ledgers/...". Skips the test when it is absent."""
    path = OUTSIDE_DATA / name
    if not path.exists():
        pytest.skip(f"outside test data is absent: {path} (set SELVAGE_TEST_DATA)")
    return path
