"""The manual's commands work as written, and its links lead somewhere."""

import os
import re
import shlex

from support.guard import refusal_in
from support.paths import ROOT, SELVAGE_BIN
from support.program import Program
from support.service import free_port


def test_getting_started_ends_in_a_verified_seal_a_finding_and_a_refusal(serve, tmp_path):
    page = (ROOT / "docs/getting-started.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("\\\n", "")
    for port in set(re.findall(r":78\d\d\b", script)):
        script = script.replace(port, f":{free_port()}")

    # A reader waits for each service before typing on. One shell is fed for each other command.
    shell = Program("bash", "-ec", env={"PATH": f"{SELVAGE_BIN.parent}:{os.environ['PATH']}"})
    state, results, jobs, named = "", [], [], {}
    for command in re.findall(r".*<<END\n(?s:.*?)\nEND|.+", script):
        if command.endswith("&"):
            jobs.append(serve(*shlex.split(command)[1:-1], cwd=tmp_path))
        elif job := re.fullmatch(r"(\w+)=\$!", command):
            named[job[1]] = jobs[-1]
        elif job := re.fullmatch(r"kill \$(\w+)", command):
            assert named[job[1]].stop() == 0
        else:
            results.append(
                shell(f"{state}\n{command}\n(umask -p; export -p) >.state", cwd=tmp_path)
            )
            state = (tmp_path / ".state").read_text()

    finding, refusal = (step for step in results if step.returncode)
    assert "1 verified" in results[results.index(finding) - 2].stdout
    assert (finding.returncode, "missing_seal" in finding.stdout) == (1, True)
    assert (refusal.returncode, refusal_in(refusal.stderr)) == (1, ("missing_seal", "no"))
    assert refusal is results[-1]


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page.name, page.parent / target)
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link[1].exists()] == []
