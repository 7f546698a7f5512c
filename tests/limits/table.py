"""The table in docs/limits.md, from which these tests take their values."""

import re
from dataclasses import dataclass

import pytest

from support.paths import ROOT

UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
UNITS |= {"ms": 1, "s": 1000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}
QUANTITY = rf"(\d+(?:,\d{{3}})*)(?: ({'|'.join(UNITS)})\b)?"


@dataclass(frozen=True, repr=False)
class Row:
    """Sizes are in bytes, and times in milliseconds."""

    name: str
    least: int | None
    most: int
    beyond: str

    def __repr__(self):
        return self.name

    @property
    def seconds(self):
        return self.most / 1000

    @property
    def exit(self):
        """The exit code beyond the limit, and the code that --json gives with it."""
        status, code = re.search(r"[Ee]xit (\d)(?:, `(\w+)`)?", self.beyond).groups()
        return int(status), code or {"1": "verification_failed", "2": "usage", "3": "limit"}[status]

    @property
    def refusal(self):
        """The signer's status and code."""
        status, code = re.match(r"(\d{3})(?: `(\w+)`)?", self.beyond).groups()
        return int(status), code


def _amount(digits, unit):
    return digits and int(digits.replace(",", "")) * UNITS.get(unit, 1)


def _rows():
    lines = (ROOT / "docs/limits.md").read_text().splitlines()
    _heading, _rule, *rest = (line for line in lines if line.startswith("|"))
    for line in rest:
        part, what, limit, _change, beyond = (cell.strip() for cell in line.split("|")[1:-1])
        found = re.match(rf"(?:{QUANTITY} to )?{QUANTITY}", limit).groups()
        yield Row(f"{part}: {what}", _amount(*found[:2]), _amount(*found[2:]), beyond)


ROWS = list(_rows())


def row(start):
    """The one row whose "Part: What" is `start`, or else begins with it."""
    named = [each for each in ROWS if each.name == start]
    (found,) = named or [each for each in ROWS if each.name.startswith(start)]
    return found


def past(*starts):
    """Gives a test each of these rows as `limit`. A row counts as tested by being a parameter."""
    return pytest.mark.parametrize("limit", [row(start) for start in starts], ids=str)
