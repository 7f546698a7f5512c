"""The manual's commands work as written, and its links lead somewhere."""

import os
import re
import shlex

from support.paths import ROOT, SELVAGE_BIN
from support.program import Program
from support.service import free_port


def test_getting_started_ends_in_one_verified_seal_and_one_finding(serve, tmp_path):
    page = (ROOT / "docs/getting-started.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("\\\n", "")
    for port in set(re.findall(r":78\d\d\b", script)):
        script = script.replace(port, f":{free_port()}")

    # A reader waits for each service before typing on. One shell is fed for each other line.
    shell = Program("bash", "-ec", env={"PATH": f"{SELVAGE_BIN.parent}:{os.environ['PATH']}"})
    state, results = "", []
    for line in script.splitlines():
        if line.endswith("&"):
            serve(*shlex.split(line)[1:-1], cwd=tmp_path)
        else:
            results.append(shell(f"{state}\n{line}\n(umask -p; export -p) >.state", cwd=tmp_path))
            state = (tmp_path / ".state").read_text()

    *steps, last = results
    assert [(step.returncode, step.stderr) for step in steps if step.returncode] == []
    assert "1 verified" in steps[-2].stdout
    assert (last.returncode, "missing_seal" in last.stdout) == (1, True)


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page.name, page.parent / target)
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link[1].exists()] == []
