"""libselvage, as a C programmer meets it. These use the optimised build, which `make` leaves."""

import re

import pytest

from support.paths import ROOT
from support.program import Program
from support.proposal import unsigned_proposal
from support.wire import field, one

LIBRARY = ROOT / "build/libselvage.so"


def test_exports_what_the_headers_declare_and_nothing_else():
    headers = "".join(path.read_text() for path in (ROOT / "include/selvage").glob("*.h"))
    declared = set(re.findall(r"^SLV_API[^(]*\b(slv_\w+)\(", headers, re.MULTILINE))
    listing = Program("nm", "--dynamic", "--defined-only", "--just-symbols").ok(LIBRARY).stdout
    assert "slv_seal_check" in declared
    exported = dict(name.split("@@") for name in listing.split() if not name.startswith("SELVAGE_"))
    assert set(exported) == declared, "packaging/libselvage.map must name them all"
    assert exported["slv_seal_check"] == "SELVAGE_1.0"
    assert exported["slv_receipt_check"] == "SELVAGE_1.1"


def test_it_brings_no_network_or_database_library():
    dynamic = Program("readelf", "--dynamic").ok(LIBRARY).stdout
    needed = set(re.findall(r"Shared library: \[lib([a-z]+)", dynamic))
    assert needed - {"pthread"} == {"c", "crypto", "yaml"}


@pytest.mark.parametrize("standard", ["c99", "c17"])
def test_the_headers_stand_alone(standard):
    strict = Program("cc", f"-std={standard}", "-pedantic-errors", "-fsyntax-only", "-xc")
    for header in (ROOT / "include/selvage").glob("*.h"):
        assert strict.ok(f"-I{ROOT}/include", header).stderr == ""


def test_the_example_builds_as_the_manual_says_and_seals(selvage, tmp_path):
    command = re.search(r"^cc examples/.*-o ", (ROOT / "docs/c-api.md").read_text(), re.MULTILINE)[
        0
    ]
    Program("sh", "-c").ok(f'{command} "$0"', tmp_path / "seal", cwd=ROOT)
    key = tmp_path / "key"
    key_id = selvage.ok("key", "generate", "--out", key, "--json").json()["key_id"]

    example = Program(tmp_path / "seal", key)
    sealed = example.ok(stdin=unsigned_proposal()).stdout_bytes
    assert one(sealed, 2, 1, 2, 1, 1001, 2).hex() == key_id
    assert "malformed: the proposal is already sealed" in example(stdin=sealed).stderr

    too_long = example(stdin=unsigned_proposal() + field(3, bytes(1 << 20)))
    assert (too_long.returncode, too_long.stdout) == (1, "")
    assert "the proposal is over 1048576 bytes" in too_long.stderr

    to_full_disk = Program("sh", "-c", '"$0" "$1" >/dev/full', tmp_path / "seal", key)
    unwritten = to_full_disk(stdin=unsigned_proposal() + field(3, "Org1MSP" * 2000))
    assert unwritten.returncode == 1
    assert "No space left on device" in unwritten.stderr
