"""docs/commands.md and the manual pages say what the program takes."""

import re

from support.installed import require
from support.paths import ROOT

PAGE = (ROOT / "docs/commands.md").read_text()


def test_the_committed_page_is_current(selvage):
    assert selvage.ok("reference").stdout == PAGE, "run: make reference"


def test_the_manual_pages_render_without_a_warning_and_lose_nothing(installed):
    groff = require("groff", "-man", "-ww", "-Tutf8", "-P-cbou")
    pages = {path.name: groff.ok(path) for path in installed.prefix.glob("share/man/man1/*")}
    assert {name: page.stderr for name, page in pages.items()} == {
        "selvage.1": "",
        "selvage-net.1": "",
    }
    text = " ".join(pages["selvage.1"].stdout.split())
    examples = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)
    terms = re.findall(r"^\| `([^`]+)` \|", PAGE, re.MULTILINE)
    assert examples
    assert terms
    assert [piece for piece in examples + terms if " ".join(piece.split()) not in text] == []
