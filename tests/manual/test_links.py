"""Links lead somewhere, from the pages and from the sources, and the README leads to every page."""

import re
import urllib.parse

import pytest

from manual.pages import EVERY_PAGE, MANUAL, page
from support.paths import ROOT
from support.program import Program


def leads_somewhere(source, link):
    url = urllib.parse.urlsplit(link)
    if url.scheme:
        return True
    target = (source.path.parent / url.path).resolve() if url.path else source.path
    if not target.exists():
        return False
    return not url.fragment or url.fragment in page(str(target.relative_to(ROOT))).anchors


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page(name), link) for name in EVERY_PAGE for link in page(name).links]
    assert links
    broken = [f"{at.name}: {link}" for at, link in links if not leads_somewhere(at, link)]
    assert not broken, "\n".join(broken)


def test_the_readmes_table_has_every_page():
    table = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    listed = set(re.findall(r"\]\(([^)#]+\.md)\)", table))
    assert listed == set(MANUAL) - {"README.md"}


def test_every_page_that_a_source_names_exists():
    found = Program("git")("grep", "-IoE", r"docs/[a-z-]+\.md", cwd=ROOT)
    if "not a git repository" in found.stderr:
        pytest.skip("needs a git checkout")
    assert found.stdout
    broken = [line for line in found.stdout.splitlines() if line.split(":")[1] not in MANUAL]
    assert not broken, "\n".join(broken)
