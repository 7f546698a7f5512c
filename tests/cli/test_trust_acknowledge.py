"""`trust acknowledge` adds entries, and leaves the rest of the file as it was saved."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.paths import RECORDED

CLEAN = (RECORDED / "trust.yaml").read_text()
AS_DATA = yaml.safe_load(CLEAN)


def findings(count, first=0):
    return [
        {"kind": "missing_seal", "block": n, "tx_id": f"{n:064x}", "fingerprint": f"{n:048x}"}
        for n in range(first, first + count)
    ]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "trust.yaml").write_text(CLEAN)
    return tmp_path / "trust.yaml"


@pytest.fixture
def acknowledge(selvage, path):
    def run(chosen, *options, reason="why", target=path):
        report = chosen if isinstance(chosen, bytes) else json.dumps({"findings": chosen})
        command = ("trust", "acknowledge", target, "--json", "--report", "-", "--reason", reason)
        return selvage(*command, *options, stdin=report)

    return run


@pytest.fixture
def shown(selvage, path):
    return lambda: selvage.ok("trust", "show", "--json", path).json()


def is_within(before, after):
    rest = iter(after)
    return all(item in rest for item in before)


def above_roots(text):
    return CLEAN.replace("\n# Whose keys", f"\n{text}\n\n# Whose keys")


SAVED = {
    "plain": CLEAN.encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "final comment": (CLEAN + "\n# the end").encode(),
    "notepad": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "powershell": ("\ufeff# Zoë 🔑\n" + CLEAN).replace("\n", "\r\n").encode("utf-16-le"),
    "big endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "document marks": f"---\n{CLEAN}...\n".encode(),
    "stray document": f"{CLEAN}---\n".encode(),
    "fenced": f"```yaml\n{CLEAN}```\n".encode(),
    "indented": "".join(f"  {line}" for line in CLEAN.splitlines(keepends=True)).encode(),
    "json": json.dumps(AS_DATA, indent=2).encode(),
    "json with null": json.dumps({"acknowledged": None} | AS_DATA).encode("utf-8-sig"),
    "json with a list": json.dumps(AS_DATA | {"acknowledged": []}).encode(),
    "bare key": above_roots("Acknowledged:").encode(),
    "empty list": above_roots("acknowledged: []  # none so far, Zoë").encode(),
    "bare key last": (CLEAN + "acknowledged:").encode(),
    "empty group": above_roots("acknowledged:\n- reason: |\n    long ago\n  findings:").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_keeps_the_file_as_it_was_saved(acknowledge, path, shown, form):
    path.write_bytes(SAVED[form])
    before = shown()
    for first, reason in (0, 'one: "a" \\ # 🔑'), (2, "two\nlines"):
        assert acknowledge(findings(2, first), reason=reason).json()["added"] == 2
        assert shown()["acknowledged"][first:] == [
            finding | {"reason": reason} for finding in findings(2, first)
        ]
    assert shown() | {"acknowledged": [], "sha384": before["sha384"]} == before
    after = path.read_bytes()
    assert is_within(SAVED[form].replace(b"[]", b"").replace(b"null", b""), after)
    assert after[:3] == SAVED[form][:3]
    if form == "notepad":
        assert after.count(b"\n") == after.count(b"\r\n")
    if form.startswith("json"):
        assert len(json.loads(after)["acknowledged"]) == 2
    if b"\n\n# Whose keys" in SAVED[form]:
        assert b"\n\n# Whose keys" in after


def test_takes_findings_one_by_one_and_none_twice(acknowledge, shown):
    report = [*findings(3), findings(1, 3)[0] | {"kind": "revoked_key"}]
    for options in ("--block", "1"), ("--tx", f"{2:064X}"), ("--kind", "revoked_key"):
        assert acknowledge(report, *options, reason=options[0][2:]).json()["added"] == 1
    result = acknowledge(report, "--block", "9")
    assert (result.returncode, "has no such finding" in result.stderr) == (3, True)
    done = acknowledge(report + report).json()
    assert (done["added"], done["already_there"], done["sha384"]) == (1, 3, shown()["sha384"])
    reasons = [entry["reason"] for entry in shown()["acknowledged"]]
    assert reasons == ["why", "block", "tx", "kind"]


def test_takes_as_many_as_the_limit_and_no_more(acknowledge, path, shown):
    many = [each | {"kind": f"kind_{n % 15}"} for n, each in enumerate(findings(15000))]
    assert acknowledge(many).json()["added"] == 15000
    before = path.read_bytes()
    result = acknowledge(findings(1, 15000))
    assert (result.returncode, "the limit is 15000" in result.stderr) == (3, True)
    assert (path.read_bytes(), len(shown()["acknowledged"])) == (before, 15000)


def test_reads_a_report_that_powershell_saved(acknowledge):
    report = json.dumps({"findings": findings(2)}, indent=2).replace("\n", "\r\n")
    assert acknowledge(report.encode("utf-16")).json()["added"] == 2


@pytest.mark.parametrize(
    ("report", "reason", "code", "cause"),
    [
        (b"channel       mychannel\n", "why", 3, "not JSON"),
        (json.dumps({"findings": findings(2)}).encode()[:-9], "why", 3, "not JSON"),
        (b'{"ok": true}', "why", 3, "not an audit's report"),
        (b'{"channel": "other", "findings": []}', "why", 2, "about channel 'other'"),
        ([], "why", 3, "has no finding"),
        (findings(1), " ", 2, "the reason is empty"),
        (findings(1), "x" * 1001, 2, "the limit is 1000"),
        ([*findings(1), {"kind": "altered_history", "block": None}], "why", 1, "true history"),
        ([findings(1)[0] | {"kind": "newer_record"}], "why", 1, "may go unseen"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_changes_nothing_when_it_refuses(acknowledge, path, report, reason, code, cause):
    result = acknowledge(report, reason=reason)
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert (path.read_text(), list(path.parent.iterdir())) == (CLEAN, [path])


def test_commands_at_once_lose_no_entry_and_keep_the_link_and_the_mode(acknowledge, path, shown):
    link = path.with_name("link")
    link.symlink_to(path)
    path.chmod(0o664)
    mask = os.umask(0o077)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: acknowledge(findings(1, n), target=link), range(8)))
    finally:
        os.umask(mask)
    assert len(shown()["acknowledged"]) == 8
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o664)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{kind: missing_seal, block: 3}", "'fingerprint' is missing"),
        ("{kind: missing_seal, fingerprint: ab}", "'block' is missing"),
        ("{kind: missing_seal, block: 3, fingerprint: ab}", "2 hex digits, where 48 are needed"),
        ("{kind: missing_seal, block: 3, tx_id: abcd}", "4 hex digits, where 64 are needed"),
    ],
)
def test_an_entry_that_is_not_whole_is_an_error(selvage, path, entry, cause):
    path.write_text(f"{CLEAN}acknowledged:\n  - reason: why\n    findings: [{entry}]\n")
    result = selvage("trust", "show", path)
    assert (result.returncode, cause in result.stderr) == (3, True)
