"""`selvage audit --html`, as a browser shows it."""

import hashlib
import json
import re
import time
from collections import Counter

import pytest

from support.block_files import read_blocks
from support.browser import chromium, emulate
from support.made_up_ledger import MadeUpLedger, Member
from support.paths import RECORDED
from support.verifier import key_id
from support.wire import one

pytestmark = pytest.mark.slow

STORY = ("--trust", RECORDED / "trust.yaml", RECORDED / "ledger")
MARKUP = "\"'></td></title><img src=x onerror=alert(1)>&lt;<!--"


@pytest.fixture(scope="module")
def browser():
    with chromium() as session:
        yield session


class Page:
    def __init__(self, browser, path, report):
        self.run, self.path, self.report = browser.execute_script, path, report

    def all(self, selector, value="textContent"):
        return self.run(
            f"return [...document.querySelectorAll(arguments[0])].map(e => e.{value})", selector
        )

    def text(self, selector):
        return " ".join(self.all(selector))

    def rows(self, selector):
        return self.all(f"{selector} tbody tr", "innerText.split('\\t')")

    def charted(self):
        """The counts behind the bars of the first chart."""
        counts = Counter()
        for title in self.all("#share rect title"):
            count, name = title.split()[-2:]
            counts[name] += int(count.replace(",", ""))
        return counts

    def overflows(self):
        return self.run("const e = document.documentElement; return e.scrollWidth > e.clientWidth")


@pytest.fixture
def show(selvage, browser, tmp_path):
    def run(*args):
        path = tmp_path / "audit.html"
        report = selvage("audit", "--json", "--html", path, *args).json()
        emulate(browser)
        browser.get_log("browser")
        browser.get(path.as_uri())
        assert browser.get_log("browser") == []  # where a breach of the page's policy would show
        return Page(browser, path, report)

    return run


@pytest.fixture
def ledger(tmp_path):
    return MadeUpLedger(tmp_path)


def test_tells_the_story_that_fabric_recorded(show):
    page = show(*STORY)
    commits = json.loads((RECORDED / "commits.json").read_text())
    assert page.text(".verdict.bad h2") == page.report["verdict"]
    assert hashlib.sha384(STORY[1].read_bytes()).hexdigest() in page.all("#facts dd")
    assert page.all("#findings h3") == ["missing_seal: 1", "revoked_key: 1"]
    assert page.all(".finding .hex") == [commits[name]["tx_id"] for name in ("unsealed", "revoked")]
    unsealed = page.report["transactions"]["unsealed"]
    assert page.charted() == {"verified": 2, "rejected": 1, "unsealed": unsealed}
    dots = page.all("#share circle", "cx.baseVal.valueInSpecifiedUnits")
    marked = [int(percent / 100 * page.report["blocks"]) for percent in dots]
    assert marked == [finding["block"] for finding in page.report["findings"]]
    client, issuer = page.rows("#keys table:last-of-type")
    assert client[2].startswith("Org1MSP client: CN=User1@org1.example.com")
    assert (client[4].startswith("revoked from block"), client[5]) == (True, "2")
    assert issuer[2] == "Org1MSP issuer"

    signatures = 3 * 3309
    total = sum(len(each) for block in read_blocks(STORY[2]) for each in block.envelopes)
    sizes = [f"{size / 1000:.1f} kB" for size in (signatures, total - signatures)]
    assert page.all("#growth .legend b") == sizes
    top = float(page.all("#growth line + text")[-1].removesuffix(" kB"))
    drawn = sum(page.all("#growth .chart rect", "getBBox().height")[-2:])
    assert drawn / 160 * top == pytest.approx(total / 1000, rel=0.001)


def test_is_green_only_when_seals_were_checked_and_nothing_is_open(show, ledger):
    alice = Member()
    ledger.add(alice.call(key=ledger.enrol(alice)[0]))
    *trust, blocks = ledger.save()
    assert show(*trust, blocks).text(".verdict.good h2") == "ok: 1 of 1 required seals are good"

    page = show(blocks)
    assert page.text(".verdict.open h2").endswith("and no seal, as there is no trust file")
    assert "no seal, key or rule was checked" in page.text("#verdict li")

    page = show("--trust", RECORDED / "rollups/trust.yaml", RECORDED / "rollups/ledger")
    assert page.text(".verdict.open h2") == page.report["verdict"]
    assert (page.charted()["verified"], page.charted()["pending"]) == (4, 1)

    ledger.blocks[-1].metadata[2] = b""
    page = show(*ledger.save())
    assert "NOT OK: no finding, but the audit is partial" in page.text(".verdict.open h2")
    assert page.report["partial"] in page.text("#verdict li")


def test_owns_up_to_excused_writes_and_impossible_times(show, ledger):
    exempt = [{"msp_id": "Org1MSP", "subject": "CN=robot"}]
    ledger.trust["rules"][0] |= {"msp_ids": ["Org1MSP"], "exempt": exempt}
    ledger.add(Member("robot").call(age_s=-(2**60)))
    stranger = Member(msp_id="Org9MSP")
    ledger.add(stranger.call(age_s=10**9), stranger.call())
    page = show(*ledger.save())
    assert "1 by exempt identities, 2 by unlisted MSPs" in page.text("#verdict li")
    assert page.rows("#rules")[0][-1] == "CN=robot of Org1MSP"
    genesis_s = one(ledger.blocks[0].envelopes[0], 1, 1, 1, 3, 1)
    impossible = 2 + (genesis_s > time.time() + 86400)  # on a machine whose clock is behind
    assert f"before 2016 or in the future: {impossible}." in page.text("#share .note")
    assert min(re.findall(r"(\d{4})-\d\d-\d\d \d\d:\d\d", page.text("#share text"))) > "2016"


def test_shows_fabrics_own_signatures_only_when_they_were_checked(selvage, show):
    assert "only the orderers' on the last block" in show(*STORY).text("#verdict li")
    page = show("--classical", *STORY)
    counts = page.report["signatures"]
    assert (list(counts), all(counts.values())) == (["creators", "endorsers", "orderers"], True)
    line = ", ".join(f"{count} by {role}" for role, count in counts.items())
    assert line in page.text("#facts dd")
    assert line in selvage("audit", "--classical", *STORY).stdout
    assert "orderers were not checked" not in page.text("#verdict li")
    assert "no policy was evaluated" in page.text("#verdict li")


def test_says_what_the_checkpoints_cover(selvage, show, tmp_path):
    demo = tmp_path / "demo"
    selvage.ok("demo", "--story", "guard", "--dir", demo, "--transactions", 3)
    args = ("--trust", demo / "trust.yaml", "--checkpoint", demo / "checkpoint")
    page = show(*args, demo / "ledger")
    (checkpoint,) = page.report["checkpoints"]
    assert f"Blocks 0 to {checkpoint['height'] - 1} are as" in page.text("#checkpoints p")
    assert page.rows("#checkpoints")[0][3::2] == [checkpoint["witness"], "holds"]
    assert "No checkpoint vouches" not in page.text("#verdict")

    page = show(*args, demo / "tampered")
    assert page.rows("#checkpoints")[0][-1] == "NOT CONFIRMED"
    assert "No checkpoint vouches for the blocks from number 0 on" in page.text("#verdict")


def test_text_from_the_ledger_stays_text(show, ledger, browser):
    ledger.enrol(Member(MARKUP))
    forger = Member(MARKUP, MARKUP)
    ledger.add(forger.call(MARKUP, tx_id=MARKUP + "\u202e" + "w" * 500), forger.call())
    page = show(*ledger.save())
    assert page.text(".finding .hex").startswith(MARKUP + r"\xe2\x80\xaewww")
    assert page.all(".finding p") == [each["message"] for each in page.report["findings"]]
    assert r"\<img src=x onerror=alert(1)\>&lt\;" in page.text("#keys td")
    assert page.all("img, script, [onerror]") == []
    emulate(browser, width=340)
    assert not page.overflows()

    forger.channel = MARKUP
    ledger.blocks.clear()
    ledger.add(forger.call())
    page = show(ledger.save()[-1])
    assert [browser.title, *page.all("h1, img")] == [f"Audit of {MARKUP}"] * 2


def test_markup_that_got_in_could_do_nothing(show, browser):
    page = show(*STORY)
    assert page.all("script, link, [src], [style], [href]:not([href^='#'])") == []
    planted = "<script>document.title = 'ran'</script><style>h1 {display: none}</style><img src=x>"
    page.path.write_text(page.path.read_text().replace("<h1>", planted + "<h1>"))
    browser.refresh()
    assert (browser.title, page.all("h1", "checkVisibility()")) == ("Audit of mychannel", [True])
    refusals = [entry["message"] for entry in browser.get_log("browser")]
    assert sum("Content Security Policy" in message for message in refusals) == 3


def luminance(colour):
    parts = (int(part) / 255 for part in re.findall(r"\d+", colour))
    linear = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return sum(w * part for w, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def test_is_readable_on_a_phone_in_the_dark_and_on_paper(show, browser):
    page = show(*STORY)
    for width, media, scheme, dark in [
        (340, "screen", "light", False),
        (760, "screen", "dark", True),
        (700, "print", "dark", False),
    ]:
        emulate(browser, width=width, media=media, scheme=scheme)
        assert not page.overflows()
        paper = luminance(page.run("return getComputedStyle(document.body).backgroundColor"))
        assert (paper < 0.5) == dark
        for ink in set(page.all("h2, p, td, dt", "computedStyleMap().get('color').toString()")):
            darker, lighter = sorted([paper, luminance(ink)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5  # WCAG's contrast for small text
        boxes = [b for b in page.all("#share text", "getBoundingClientRect()") if b["width"]]
        assert all(box["left"] >= 0 and box["height"] >= 11 for box in boxes)


def test_one_finding_is_not_lost_among_thousands(show, ledger):
    alice = Member()
    keys = ledger.enrol(alice, 30)
    for _ in range(301):
        ledger.add(*(alice.call() for _ in range(10)))
    ledger.add(alice.call(key=keys[28]), alice.call(key=keys[29]))
    ledger.revoke(keys[29], from_block=1)
    page = show(*ledger.save())
    assert page.all("#findings h3") == ["missing_seal: 3,010", "revoked_key: 1"]
    assert Counter(page.all(".finding", "checkVisibility()")) == {True: 6, False: 195}
    assert "And 2,810 more" in page.text("#findings .note")
    assert page.charted() == {"verified": 1, "rejected": 1, "unsealed": 3013}
    assert len(page.all("#growth .chart .other")) == 39  # 305 blocks, by eights
    enrolled = page.all("#keys .note ~ table td.hex, #keys details td.hex")
    assert enrolled == [key_id(key.public_key()).hex() for key in [keys[29], keys[28], *keys[:28]]]


def test_counts_each_kind_beyond_the_findings_that_are_kept(selvage, show, ledger):
    ledger.add(*[b"\x0a\x01x\x12\x01y"] * 100_150)
    ledger.add(*(Member().call() for _ in range(103)))
    ledger.add(Member().call("other", tx_id="f" * 64))
    args = ledger.save()
    page = show(*args)
    kept = Counter(finding["kind"] for finding in page.report["findings"])
    assert kept == {"malformed_transaction": 100_100, "missing_seal": 100, "bad_tx_id": 1}
    kinds = ["malformed_transaction: 100,150", "missing_seal: 103", "bad_tx_id: 1"]
    assert page.all("#findings h3") == kinds
    assert page.all("#findings .note") == [
        "And 99,950 more. --json lists the first 100,100 of this kind.",
        "And 3 more. --json lists the first 100 of this kind.",
    ]
    assert "after the first 100,000 may have no dot" in page.text("#share .note")
    assert selvage("audit", *args).stdout.splitlines()[-3:-1] == [
        "more findings 100100 malformed_transaction, 103 missing_seal, 1 bad_tx_id",
        "              --json lists 100201 of the 100254",
    ]
