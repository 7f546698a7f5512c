"""selvage speed: the shape of its results, and the choice of a back end."""

import pytest

from support.processor import HAS_AVX2

SETS = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"]
TIMES = {"keygen_us", "sign_us", "verify_us", "sign_cold_us", "verify_cold_us"}
FASTEST = "avx2" if HAS_AVX2 else "portable"


def test_json_has_every_time_for_every_parameter_set(selvage):
    result = selvage.ok("speed", "--json", "--messages", 51).json()
    assert list(result) == SETS
    for entry in result.values():
        assert entry.pop("backend") == FASTEST
        assert set(entry) == TIMES
        assert all(time > 0 for time in entry.values())


def test_the_table_has_a_row_for_every_parameter_set(selvage):
    title, _, *rows = selvage.ok("speed", "--messages", 1).stdout.splitlines()
    assert title.startswith(f"{FASTEST} back end")
    assert [row.split()[0] for row in rows] == SETS
    assert all(len(row.split()) == 1 + len(TIMES) for row in rows)


@pytest.mark.parametrize(
    ("setting", "backend"), [("portable", "portable"), (" Portable\r", "portable"), ("", FASTEST)]
)
def test_the_environment_chooses_the_back_end(selvage, setting, backend):
    result = selvage.ok("speed", "--json", "--messages", 1, env={"SELVAGE_BACKEND": setting})
    assert result.json()["ml-dsa-65"]["backend"] == backend


def test_an_unknown_back_end_is_bad_usage(selvage):
    result = selvage("speed", env={"SELVAGE_BACKEND": "avx3"})
    assert (result.returncode, result.stdout) == (2, "")
    assert 'unknown back end, "avx3"' in result.stderr
    assert "portable, avx2 or openssl" in result.stderr


@pytest.mark.parametrize("count", ["0", "1000001", "many"])
def test_a_bad_number_of_messages_is_bad_usage(selvage, count):
    result = selvage("speed", "--messages", count)
    assert result.returncode == 2
    assert "--messages" in result.stderr
