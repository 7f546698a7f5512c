"""Every block of shell in the manual runs as written, unless not_run.py says why it cannot."""

import os
import re

import pytest

from manual.not_run import NOT_RUN
from manual.pages import MANUAL, SHELLS, page
from manual.reader import Reader, is_shown_by, runnable
from manual.shell import Shell
from manual.walks import WALKS
from support.paths import OPTIMISED, ROOT


@pytest.fixture
def open_page(tmp_path):
    """With the optimised program: other tests take these paths under the sanitizers."""
    assert (OPTIMISED / "selvage").is_file(), "run make"
    folder = tmp_path / "reader"
    folder.mkdir()
    env = {"PATH": f"{OPTIMISED}:{os.environ['PATH']}", "HOME": tmp_path}
    with Shell(folder, tmp_path, env) as shell:
        yield lambda name: Reader(page(name), shell, folder)


def cases():
    for name in sorted({*WALKS, *(n for n in MANUAL if runnable(page(n)))}):
        needs_vault = any("\nvault " in block.text for block in runnable(page(name)))
        yield pytest.param(name, marks=[pytest.mark.slow] if needs_vault else [])


@pytest.mark.parametrize("name", list(cases()))
def test_a_page_does_what_it_says(open_page, name):
    reader = open_page(name)
    assert runnable(reader.page)
    if name in WALKS:
        WALKS[name](reader)
    reader.read_on()


@pytest.mark.parametrize("name", NOT_RUN)
def test_each_excuse_is_for_a_block_and_names_tests_that_exist(name):
    for start, why in NOT_RUN[name].items():
        assert any(block.text.startswith(start) for block in page(name).shell_blocks), start
        for test in re.findall(r"tests/\S+\.py", why):
            assert (ROOT / test).is_file(), test


def test_a_block_that_is_pasted_whole_does_not_outrun_its_service():
    """The reader here waits for each service. A person can only wait between blocks."""
    hasty = [
        (name, block.line)
        for name in MANUAL
        for block in runnable(page(name))
        if re.search(r"&\n(\w+=\$!\n)?(?!\w+=\$!)(.*\\\n)*.*[^&\\\n]\n", block.text)
    ]
    assert hasty == []


def test_no_command_hides_in_a_block_of_another_language():
    hidden = [
        (name, block.line)
        for name in MANUAL
        for block in page(name).blocks
        if block.language not in (*SHELLS, "text")
        and re.match(r"(\$|selvage|make|sudo|cmake|curl|docker|kubectl) ", block.text)
    ]
    assert hidden == []


@pytest.mark.parametrize(
    "script",
    ["selvage key info absent", "selvage --version  # exits with 1", "false | cat", "selvage x &"],
)
def test_the_reader_notices_a_command_that_goes_otherwise(open_page, script):
    with pytest.raises((AssertionError, pytest.fail.Exception), match=re.escape(script)):
        open_page("README.md").do(script)


def test_shown_output_may_leave_out_only_what_it_marks():
    assert is_shown_by("head 2:…\n…\nok\n", "head  2:77be\nok\n")
    assert not is_shown_by("head 2:…\n", "head 3:77be\n")
    assert not is_shown_by("ok\n", "not ok\n")
