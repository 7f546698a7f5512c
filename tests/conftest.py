"""Fixtures for the tests of whole programs."""

import pytest

from support import paths
from support.program import Program
from support.service import Services


@pytest.fixture(scope="session")
def selvage():
    """Runs the binary: `selvage("key", "public", path)`, or `selvage.ok(...)` to insist on 0."""
    if not paths.SELVAGE_BIN.is_file():
        pytest.fail(f"{paths.SELVAGE_BIN} is missing: run make, or set SELVAGE_BIN")
    return Program(paths.SELVAGE_BIN)


@pytest.fixture
def serve(selvage):
    """Starts a service until the test ends: `serve("signer", "--listen", "127.0.0.1:0").address`.

    A fixture with a wider scope opens its own `with Services() as serve:`.
    """
    with Services() as services:
        yield services


@pytest.fixture(scope="session")
def outside_data():
    """`outside_data("vectors/seal.jsonl")` gives that path, or skips the test and says why."""
    return paths.outside_data
