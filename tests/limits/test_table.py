"""Every row of the table has a test, unless the page says that it has none."""

import importlib
import re
from pathlib import Path

import pytest

from limits.table import ROWS, Row, row
from support.paths import ROOT


def rows_in(value):
    if isinstance(value, Row):
        yield value
    elif isinstance(value, list | tuple):  # which pytest.param() is too
        for each in value:
            yield from rows_in(each)


def rows_given_to_tests():
    for path in Path(__file__).parent.glob("test_*.py"):
        for name, test in vars(importlib.import_module(f"limits.{path.stem}")).items():
            for mark in getattr(test, "pytestmark", []) if name.startswith("test_") else []:
                yield from rows_in(mark.args)


def rows_said_to_be_untested():
    _, section = (ROOT / "docs/limits.md").read_text().split("## How they are tested")
    return map(row, re.findall(r"^- (.+: .+)$", section, re.M))


def test_no_row_is_without_a_test():
    known = {*rows_given_to_tests(), *rows_said_to_be_untested()}
    if untested := [each.name for each in ROWS if each not in known]:
        pytest.fail("no test in tests/limits takes these rows:\n" + "\n".join(untested))


def test_no_two_rows_have_one_name():
    assert len({each.name for each in ROWS}) == len(ROWS)
