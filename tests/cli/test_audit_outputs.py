"""Where an audit's reports go, and its progress bar."""

import html
import re
import shutil
import time

import pytest

from support.made_up_ledger import MadeUpLedger, Member
from support.paths import RECORDED
from support.program import Program
from support.terminal import on_terminal

LEDGER = RECORDED / "ledger"
each_report = pytest.mark.parametrize("option", ["--list", "--html"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_writes_every_report_of_an_audit_with_findings_and_nothing_else(selvage, tmp_path):
    page, table = tmp_path / "audit.html", tmp_path / "audit.csv"
    args = ("--trust", RECORDED / "trust.yaml", "--html", page, "--list", table, LEDGER)
    result = selvage("audit", "--json", *args)
    assert (result.returncode, result.json()["signatures"]) == (1, None)
    assert set(tmp_path.iterdir()) == {page, table}
    assert len(table.read_text().splitlines()) == 1 + result.json()["transactions"]["total"]
    assert page.read_text().endswith("</html>\n")


@each_report
def test_replaces_an_earlier_report_through_a_link_and_keeps_it_private(selvage, tmp_path, option):
    report, link = tmp_path / "report", tmp_path / "latest"
    report.touch(mode=0o600)
    link.symlink_to(report)
    selvage.ok("audit", option, link, LEDGER)
    first = report.read_bytes()
    assert "result" in selvage.ok("audit", option, link, RECORDED / "rollups/ledger").stdout
    assert b"" != first != report.read_bytes()
    assert (link.is_symlink(), report.stat().st_mode & 0o777) == (True, 0o600)


@each_report
def test_never_overwrites_an_input(selvage, tmp_path, option):
    shutil.copytree(LEDGER, tmp_path / "ledger")
    shutil.copy(RECORDED / "trust.yaml", tmp_path)
    selvage.ok("key", "generate", "--out", tmp_path / "witness.key")
    (tmp_path / "ledger/blockfile_000001").touch()
    (tmp_path / "soft").symlink_to("trust.yaml")
    (tmp_path / "hard").hardlink_to(tmp_path / "ledger/blockfile_000000")
    before = contents(tmp_path)
    unborn = ["ledger/blockfile_000002", "ledger/7.block", "ledger/8.BLOCK"]
    for target in [*before, "ledger", *unborn]:
        result = selvage("audit", "--trust", "trust.yaml", option, target, "ledger", cwd=tmp_path)
        assert (result.returncode, f"will not write to {target}" in result.stderr) == (2, True)
    assert contents(tmp_path) == before


@each_report
@pytest.mark.parametrize("target", ["absent/report", "absent/", ""])
def test_an_impossible_output_fails_before_a_block_is_read(selvage, tmp_path, option, target):
    result = selvage("audit", option, target, "no-ledger", cwd=tmp_path)
    assert (result.returncode, "no-ledger" in result.stderr) == (3, False)
    assert re.search(f"cannot create '?{target}", result.stderr)


@each_report
@pytest.mark.parametrize("failure", ["no ledger", "no room"])
def test_a_failure_leaves_the_earlier_report_and_no_half_file(selvage, tmp_path, option, failure):
    selvage.ok("audit", option, tmp_path / "report", LEDGER)
    before = contents(tmp_path)
    run = Program("prlimit", "--fsize=1000", *selvage.prefix)
    ledger = LEDGER if failure == "no room" else tmp_path / "absent"
    result = run("audit", "--json", option, tmp_path / "report", ledger)
    assert (result.returncode, result.json()["ok"]) == (3, False)
    assert ("File too large" in result.stderr) == (failure == "no room")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--list", "-", "--json"), "needs standard output"),
        (("--html", "/dev/stdout", "--json"), "needs standard output"),
        (("--list", "-", "--html", "-"), "the same place"),
        (("--list", "report", "--html", "./report"), "the same place"),
    ],
)
def test_two_reports_do_not_share_a_place(selvage, tmp_path, options, message):
    result = selvage("audit", *options, LEDGER, cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_a_list_on_stdout_waits_in_tmpdir_and_reports_a_full_device(selvage, tmp_path):
    result = selvage("audit", "--list", "-", LEDGER, env={"TMPDIR": tmp_path / "absent"})
    assert (result.returncode, f"file in {tmp_path}/absent" in result.stderr) == (3, True)
    result = selvage("audit", "--list", "/dev/full", LEDGER)
    assert (result.returncode, "No space left" in result.stderr) == (3, True)


def test_a_forged_block_number_is_exact_and_reads_as_in_inspect(selvage, tmp_path):
    ledger = MadeUpLedger(tmp_path)
    ledger.add(Member().call())
    ledger.blocks[-1].number = 2**63 + 1
    blocks = ledger.save()[-1]
    report = selvage("audit", "--json", blocks).json()
    shown = selvage("inspect", "--json", blocks).json()["blocks"][-1]
    assert (shown["number"], report["height"]) == (str(2**63 + 1), str(2**63 + 2))


def test_a_summary_without_a_finding_says_why_it_is_not_ok(selvage):
    result = selvage(
        "audit", "--trust", RECORDED / "rollups/trust.yaml", RECORDED / "rollups/ledger"
    )
    assert "NOT OK: no finding, but the audit leaves 1 seal pending; 4 of 5" in result.stdout


def test_two_reports_may_both_be_thrown_away(selvage):
    quiet = Program("sh", "-c", '"$@" >/dev/null', "sh", *selvage.prefix)
    assert quiet("audit", "--json", "--list", "/dev/null", LEDGER).returncode == 0


def split_at_wipe(program, *words, **options):
    _, shown = on_terminal(program, *words, **options)
    bars, blank, rest = re.fullmatch(r"((?:\rAuditing[^\r]*)+)\r( +)\r(.*)", shown, re.S).groups()
    bars = bars.split("\r")[1:]
    assert len(blank) == max(map(len, bars))
    return bars, rest.replace("\r\n", "\n")


@pytest.fixture(scope="module")
def long_ledger(tmp_path_factory):
    ledger, alice = MadeUpLedger(tmp_path_factory.mktemp("long")), Member()
    for _ in range(1000):
        ledger.add(alice.call())
    return ledger.save()[-1]


def test_the_bar_is_drawn_seldom_only_on_a_terminal_and_then_wiped(selvage, long_ledger):
    started = time.monotonic()
    bars, rest = split_at_wipe(selvage, "audit", long_ledger)
    assert len(bars) <= 1 + 10 * (time.monotonic() - started)
    assert re.fullmatch(r"Auditing +\d+% \[#*-*\]", bars[0])
    piped = selvage.ok("audit", long_ledger)
    assert (rest, piped.stderr) == (piped.stdout, "")


def test_the_bar_fits_a_narrow_terminal_and_makes_way_for_the_list(selvage):
    bars, rest = split_at_wipe(selvage, "audit", "--list", "-", LEDGER, columns=20)
    assert (len(bars[0]), rest[:12]) == (19, "block,index,")


def test_the_bar_is_wiped_before_an_error(selvage, long_ledger, tmp_path):
    words = ("audit", "--list", tmp_path / "audit.csv", long_ledger)
    _, rest = split_at_wipe(Program("prlimit", "--fsize=50000", *selvage.prefix), *words)
    assert rest.startswith("selvage: error: cannot keep the list's rows")


def test_text_from_the_ledger_cannot_steer_the_terminal(selvage, tmp_path):
    ledger, text = MadeUpLedger(tmp_path), "\x1b[2J\nresult        ok"
    ledger.add(Member(msp_id=text).call(tx_id=text))
    _, shown = on_terminal(selvage, "audit", *ledger.save())
    assert r"\x1b[2J\x0aresult" in shown
    assert ("\x1b" in shown, re.findall(r"\nresult +([^:]*)", shown)) == (False, ["NOT OK"])


def test_text_from_the_ledger_is_no_markup_on_the_page(selvage, tmp_path):
    ledger, text = MadeUpLedger(tmp_path), "\"'><img src=x onerror=alert(1)>&lt;"
    ledger.enrol(Member(text))
    ledger.add(Member(text, text).call(text, tx_id=text))
    selvage("audit", "--html", tmp_path / "audit.html", *ledger.save())
    page = (tmp_path / "audit.html").read_text()
    assert ("<img" in page, text in html.unescape(page)) == (False, True)
