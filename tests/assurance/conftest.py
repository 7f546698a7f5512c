"""The optimised build, which these tests examine whichever program the others run."""

import pytest

from support.paths import OPTIMISED
from support.processor import HAS_AVX2


@pytest.fixture(scope="session")
def built():
    """`built("timing_probe")` gives that program of this folder."""

    def find(name):
        path = OPTIMISED / "tests/assurance" / name
        if not path.is_file():
            pytest.fail(f"{path} is missing: run make assurance, or make test-slow")
        return path

    return find


@pytest.fixture(params=["portable", "avx2"])
def backend(request):
    """Runs the test once for each back end that this processor has."""
    if request.param == "avx2" and not HAS_AVX2:
        pytest.skip("this processor lacks AVX2")
    return request.param
