"""`selvage root create`, and the trust file through `trust create`, `show` and `upgrade`."""

import hashlib
import html
import shlex
import shutil
import textwrap

import pytest
import yaml

from support.paths import RECORDED

BLOCK_FILE = RECORDED / "ledger/blockfile_000000"
HEAD = f"version: 1\nchannel: trade\ngenesis: {'ab' * 32}\n"
RULES = """\
rules:
  - chaincode: asset
    from_block: 12
    to_block: 99
    msp_ids: [Org1MSP]
    algorithms: [ml-dsa-65, ml-dsa-87]
    exempt:
      - msp_id: Org1MSP
        subject: CN=batch,OU=client
"""


@pytest.fixture(scope="module")
def root(selvage, tmp_path_factory):
    key = tmp_path_factory.mktemp("root") / "root.key"
    selvage.ok("root", "create", "--out", key)
    return key


def roots_with(key_file):
    pem = textwrap.indent(key_file.read_text(), " " * 6)
    return f"roots:\n  - msp_id: Org1MSP\n    public_key: |\n{pem}"


@pytest.fixture(scope="module")
def clean(root):
    return HEAD + RULES + roots_with(root.with_suffix(".pub"))


@pytest.fixture
def show(selvage):
    return lambda content: selvage("trust", "show", "--json", "-", stdin=content)


def meaning(result):
    assert result.returncode == 0, result.stderr
    return {name: value for name, value in result.json().items() if name != "sha384"}


def test_a_root_is_a_private_file_with_its_public_half_beside_it(selvage, root):
    assert root.stat().st_mode & 0o777 == 0o600
    assert selvage.ok("key", "public", root).stdout == root.with_suffix(".pub").read_text()


@pytest.mark.parametrize("suffix", [".key", ".pub"])
def test_a_new_root_overwrites_neither_half_of_an_old_one(selvage, root, tmp_path, suffix):
    old = shutil.copy(root.with_suffix(suffix), tmp_path)
    result = selvage("root", "create", "--out", tmp_path / "root.key")
    assert (result.returncode, "exists" in result.stderr) == (3, True)
    assert [str(path) for path in tmp_path.iterdir()] == [old]
    assert (tmp_path / f"root{suffix}").read_text() == root.with_suffix(suffix).read_text()


def test_a_root_cannot_be_classical(selvage, tmp_path):
    result = selvage("root", "create", "--algorithm", "ecdsa-p256", "--out", tmp_path / "root.key")
    assert (result.returncode, "post-quantum" in result.stderr) == (2, True)


def test_creates_a_file_from_a_block_and_leaves_a_private_key_out(selvage, root, tmp_path):
    out = tmp_path / "trust.yaml"
    options = ("--genesis", BLOCK_FILE, "--root", f"Org1MSP={root}", "--require", "asset")
    made = selvage.ok("trust", "create", *options, "--from-block", 7, "--out", out, "--json").json()
    recorded = selvage.ok("trust", "show", "--json", RECORDED / "trust.yaml").json()
    assert (made["channel"], made["genesis"]) == ("mychannel", recorded["genesis"])
    assert [(rule["chaincode"], rule["from_block"]) for rule in made["rules"]] == [("asset", 7)]
    assert made["sha384"] == hashlib.sha384(out.read_bytes()).hexdigest()
    assert "PRIVATE" not in out.read_text()
    assert selvage("trust", "create", *options, "--out", out).returncode == 3


def test_creates_no_file_that_it_could_not_read(selvage, root, tmp_path):
    out = tmp_path / "trust.yaml"
    options = ("--genesis", BLOCK_FILE, "--root", f"Org1MSP={root}", "--out", out)
    result = selvage("trust", "create", *options, "--require", "asset,\nregistry: x")
    assert (result.returncode, "is not a name" in result.stderr) == (2, True)
    assert not out.exists()


def test_reads_every_part_of_a_rule(show, clean):
    assert meaning(show(clean))["rules"] == [
        {
            "chaincode": "asset",
            "whole_channel": False,
            "complete": False,
            "from_block": 12,
            "to_block": 99,
            "msp_ids": ["Org1MSP"],
            "algorithms": ["ml-dsa-65", "ml-dsa-87"],
            "exempt": [{"msp_id": "Org1MSP", "subject": "CN=batch,OU=client"}],
            "seals": "requests",
            "endorser_msp_ids": None,
        }
    ]


def test_a_rule_allows_no_classical_key_unless_it_says_so(show, clean):
    (rule,) = meaning(show(clean.replace("    algorithms: [ml-dsa-65, ml-dsa-87]\n", "")))["rules"]
    assert rule["algorithms"] == ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "ml-dsa-65-ecdsa-p256"]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(lambda text: text.encode("utf-16"), id="powershell"),
        pytest.param(lambda text: f"---\n{text}---\n", id="markers"),
        pytest.param(lambda text: text.replace("\n", "  \n").rstrip(), id="trailing spaces"),
        pytest.param(lambda text: text.replace("from_block", "From-Block"), id="key spelling"),
        pytest.param(lambda text: text.replace("ab" * 32, "0x" + "AB" * 32), id="hex spelling"),
        pytest.param(lambda text: text.replace("[Org1MSP]", "Org1MSP"), id="list of one"),
        pytest.param(lambda text: text.replace("asset", "\u201casset\u201d"), id="curly quotes"),
        pytest.param(lambda text: text.replace("ml-dsa-65", "ML-DSA-65"), id="algorithm case"),
        pytest.param(lambda text: text.replace("public_key: |", "public_key: >"), id="folded key"),
    ],
)
def test_reads_a_file_as_people_save_it(show, clean, saved):
    assert meaning(show(saved(clean))) == meaning(show(clean))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version: 1", "version: 3\nnovelty: 1", "version 3, and this Selvage reads up to"),
        ("version: 1", "", "not a trust file"),
        ("channel: trade", "channel: Trade", "line 2: channel: no channel can have the name"),
        ("rules:", "rule:", "line 4: unknown key 'rule'"),
        ("to_block: 99", "from_block: 99", "line 7: 'from_block' is already set on line 6"),
        ("to_block: 99", "to_block: 11", "to_block is before from_block"),
        ("to_block: 99", "to_block: 1,000", "line 7: to_block: '1,000' is not a whole number"),
        ("ab" * 32, "ab" * 31, "line 3: genesis: 62 hex digits"),
        ("[Org1MSP]", "[org1msp]", "line 8: org1msp has no root"),
        ("[Org1MSP]", "Org1MSP, Org2MSP", "'Org1MSP, Org2MSP' is not a name"),
        ("[Org1MSP]", "[]", "the list is empty"),
        ("ml-dsa-87", "dilithium", "line 9: algorithms"),
        ("CN=batch,OU=client", "batch", "line 12: subject: 'batch' is not an attribute"),
        ("CN=batch", "CN=night\u00a0batch", "line 12: subject: the value of CN holds a no-break"),
        ("CN=batch", "CN=bat\u200bch", "holds an invisible character, U+200B"),
        ("CN=batch", "CN=Zoe\u0308", "holds a letter in several parts, U+0308"),
        ("CN=batch", "CN=\u1100\u1161", "holds a letter in several parts, U+1161"),
        ("chaincode: asset", "chaincode: selvage-registry", "the registry cannot need seals"),
        ("    from_block", "\tfrom_block", "line 6: not YAML"),
        ("      MII", "      AII", "line 15: public_key"),
    ],
)
def test_names_the_line_of_a_mistake(show, clean, old, new, cause):
    result = show(clean.replace(old, new, 1))
    assert result.returncode == 3
    assert cause in result.json()["error"]["message"]


@pytest.mark.parametrize("name", ["Zo\u00eb \uac00", r"Zoe\CC\88\C2\A0M", "batch\u00a0"])
def test_a_subject_may_have_whole_letters_and_any_escape(show, clean, name):
    assert show(clean.replace("batch", name)).returncode == 0


def test_refuses_a_file_with_no_root_or_a_private_one(show, root):
    assert "no roots" in show(HEAD).stderr
    assert "this is a private key" in show(HEAD + roots_with(root)).stderr


@pytest.fixture
def create(selvage, root, tmp_path):
    roots = (f"--root=Org{n}MSP={root}" for n in (1, 2))
    words = ("trust", "create", "--genesis", BLOCK_FILE, *roots, "--out", tmp_path / "trust.yaml")
    return lambda options: selvage(*words, *shlex.split(options))


@pytest.mark.parametrize(
    ("options", "version", "seals", "endorsers", "left_open"),
    [
        ("", 2, "requests", None, "give a sealed request other results"),
        ("--file-version 1", 1, "requests", None, "give a sealed request other results"),
        ("--seals transactions", 2, "transactions", None, "invent endorsements"),
        ("--seals Everything", 2, "everything", None, "change the chaincode's definition"),
        (
            "--seals everything --endorsers 'Org2MSP, Org1MSP'",
            2,
            "everything",
            ["Org2MSP", "Org1MSP"],
            "invent other organisations' endorsements",
        ),
    ],
)
def test_creates_rules_of_each_level(
    create, show, tmp_path, options, version, seals, endorsers, left_open
):
    printed = create(f"--require asset --require trade {options}").stdout
    made = meaning(show((tmp_path / "trust.yaml").read_text()))
    assert made["version"] == version
    assert [(r["seals"], r["endorser_msp_ids"]) for r in made["rules"]] == [(seals, endorsers)] * 2
    assert f"version   {version}\n" in printed
    assert printed.count(f"seals are due on {seals}") == 2
    assert printed.count(f"a forger can still {left_open}") == 2
    assert ("endorsements by Org2MSP or Org1MSP" in printed) == bool(endorsers)


def test_creates_a_rule_on_the_whole_channel_behind_gates(create, show, tmp_path):
    printed = create("--whole-channel --from-block 4 --gates-from-block 9").stdout
    made = meaning(show((tmp_path / "trust.yaml").read_text()))
    (rule,) = made["rules"]
    assert (rule["chaincode"], rule["whole_channel"], rule["complete"]) == (None, True, True)
    assert (rule["seals"], rule["from_block"]) == ("everything", 4)
    assert made["gates"] == {"from_block": 9, "to_block": None}
    assert "the whole channel is sealed from block 4" in printed
    assert "enforce before every orderer from block 9" in printed
    assert "leaves a forger nothing" in printed
    assert "can still" not in printed


@pytest.mark.parametrize(
    ("line", "left_open"),
    [
        ("seals: requests", "give a sealed request other results, change the chaincode's"),
        ("seals: transactions", "invent endorsements and administrators' signatures\n"),
        ("endorser_msp_ids: Org1MSP", "invent other organisations' endorsements\n"),
        ("msp_ids: Org1MSP", "write as another organisation\n"),
        ("exempt: {msp_id: Org1MSP, subject: CN=batch}", "write as an exempt identity\n"),
        ("algorithms: [ml-dsa-65, ecdsa-p256]", "forge the seals of ECDSA keys\n"),
    ],
)
def test_says_what_a_lesser_rule_on_the_whole_channel_leaves_open(
    selvage, create, show, tmp_path, line, left_open
):
    create("--whole-channel")
    path = tmp_path / "trust.yaml"
    text = path.read_text().replace("seals: everything", line)
    made = meaning(show(text))
    assert (made["rules"][0]["complete"], made["gates"]) == (False, None)
    path.write_text(text)
    assert f"a forger can still {left_open}" in selvage("trust", "show", path).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--require asset --seals all", "unknown kind of seals 'all'"),
        ("--require asset --seals everything --file-version 1", "takes version 2"),
        ("--require asset --file-version 3", "--file-version"),
        ("--require asset --endorsers Org1MSP", "goes with --seals everything"),
        ("--require asset --seals everything --endorsers Org1MSP,,", "has an empty name"),
        ("--require asset --seals everything --endorsers Org3MSP", "Org3MSP has no root"),
        ("--seals everything", "is for rules, and there is none"),
        ("--whole-channel --require asset", "covers every chaincode"),
        ("--whole-channel --file-version 1", "--whole-channel takes version 2"),
        ("--gates-from-block 3 --file-version 1", "--gates-from-block takes version 2"),
        ("--whole-channel --gates-from-block soon", "--gates-from-block"),
    ],
)
def test_creates_no_file_from_options_that_disagree(create, tmp_path, options, cause):
    result = create(options)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", ["version: {}", "Version:   {}  # caf\u00e9", "version:\r\n  {}"])
def test_an_upgrade_changes_one_digit(selvage, clean, tmp_path, line, encoding):
    def saved(version):
        rest = clean.replace("\n", "\r\n").removeprefix("version: 1")
        return f"# Z\u00fcrich, version: 1\r\n{line.format(version)}{rest}".encode(encoding)

    path = tmp_path / "trust.yaml"
    path.write_bytes(saved(1))
    path.chmod(0o640)
    for changed in (True, False):
        report = selvage.ok("trust", "upgrade", "--json", path).json()
        assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(2), 0o640)
        assert (report["changed"], report["sha384"]) == (
            changed,
            hashlib.sha384(saved(2)).hexdigest(),
        )


def test_an_upgrade_to_another_file_leaves_the_old_and_overwrites_none(selvage, clean, tmp_path):
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    old.write_text(clean)
    said = selvage.ok("trust", "upgrade", old, "--out", new).stdout
    assert "every organisation on trade must have upgraded" in said
    assert new.read_text() == clean.replace("version: 1", "version: 2")
    assert selvage("trust", "upgrade", new, "--out", old).returncode == 3
    assert old.read_text() == clean


def test_an_upgrade_changes_no_value_that_shares_the_versions_anchor(selvage, clean, tmp_path):
    path = tmp_path / "trust.yaml"
    shared = clean.replace("version: 1", "version: &n 1\nrollup_deadline_blocks: *n")
    path.write_text(shared)
    result = selvage("trust", "upgrade", path)
    assert (result.returncode, "cannot be changed alone" in result.stderr) == (3, True)
    assert path.read_text() == shared


def test_the_audits_page_says_what_a_rule_asks_and_leaves_open(selvage, tmp_path):
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text()) | {"version": 2}
    trust["rules"][0] |= {"seals": "everything", "endorser_msp_ids": ["Org1MSP"]}
    (tmp_path / "trust.yaml").write_text(yaml.safe_dump(trust))
    selvage("audit", "--trust", "trust.yaml", "--html", "page.html", BLOCK_FILE, cwd=tmp_path)
    page = html.unescape((tmp_path / "page.html").read_text())
    assert "By a trust file of version 2." in page
    assert "everything; of endorsers, only Org1MSP" in page
    assert "invent other organisations' endorsements" in page
