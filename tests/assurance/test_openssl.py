"""The tests of SELVAGE_BACKEND=openssl, where the unit tests' own OpenSSL is too old for them."""

import pytest

from support.paths import OPTIMISED, OUTSIDE_DATA
from support.program import Program


def test_the_openssl_back_end_with_a_newer_openssl():
    path = OPTIMISED / "tests/assurance/test_assurance_openssl"
    if not path.is_file():
        pytest.skip("no OpenSSL in build/openssl: the system's is new enough, or none could be got")
    result = Program(path).ok(env={"SELVAGE_TEST_DATA": OUTSIDE_DATA})
    assert "OK ] agrees_with_openssl_on_seeded_input on portable" in result.stdout
