"""No branch, address or division in the optimised ML-DSA depends on a secret."""

import re

import pytest

from support.paths import OPTIMISED, ROOT
from support.program import Program

SOURCES = ROOT / "src/crypto/mldsa"
SUPPRESSIONS = ROOT / "tests/assurance/valgrind.supp"
REPORTED = 99
# x86-64's and aarch64's, and the routines that a compiler calls in their place.
DIVISION = re.compile(r"\t(v?[isuf]?div[a-z]*)\s|\b__u?(div|mod)[a-z]+[34]\b")
# These fill tables of public constants, once, before any key exists.
MAY_DIVIDE = re.compile(r"twiddle|_prepare\b")

objdump = Program("objdump")
valgrind = Program("valgrind")


def under_valgrind(backend, *command):
    options = ["--quiet", f"--error-exitcode={REPORTED}", "--leak-check=no"]
    options.append(f"--suppressions={SUPPRESSIONS}")
    return valgrind(*options, *command, env={"SELVAGE_BACKEND": backend})


def test_no_branch_or_address_depends_on_a_secret(built, backend):
    result = under_valgrind(backend, built("timing_probe"))
    assert result.returncode == 0, result.stderr
    assert result.stdout.split() == [backend, "ml-dsa-44", "ml-dsa-65", "ml-dsa-87"]


@pytest.mark.parametrize(
    ("leak", "report"),
    [("branch", "Conditional jump or move depends"), ("address", "Use of uninitialised value")],
)
def test_a_planted_leak_is_reported(built, backend, leak, report):
    result = under_valgrind(backend, built("timing_probe"), leak)
    assert result.returncode == REPORTED
    assert report in result.stderr


def functions_that_divide(path):
    listing = objdump.ok("--disassemble", "--reloc", "--no-show-raw-insn", path).stdout
    parts = re.split(r"^[0-9a-f]+ <(.+)>:$", listing, flags=re.MULTILINE)
    functions = zip(parts[1::2], parts[2::2], strict=True)
    return [name for name, code in functions if DIVISION.search(code)]


def test_the_products_own_objects_do_not_divide():
    folder = OPTIMISED / "src/crypto/CMakeFiles/selvage_crypto.dir/mldsa"
    objects = {f"{source.relative_to(SOURCES)}.o" for source in SOURCES.rglob("*.[cS]")}
    assert {"sign.c.o", "avx2/ntt.c.o", "portable/ntt.c.o"} <= objects
    found = [function for name in objects for function in functions_that_divide(folder / name)]
    assert [function for function in found if not MAY_DIVIDE.search(function)] == []


def test_a_planted_division_is_found(built):
    found = functions_that_divide(built("timing_probe"))
    assert any(name.startswith("planted_division") for name in found)


def marks_in(path):
    """The name of the function around each mark, and whether a reason stands just above it."""
    text = path.read_text()
    for mark in re.finditer(r"\b(SLV_DECLASSIFY|slv_declassified)\(", text):
        before = text[: mark.start()]
        function = re.findall(r"^\w[^;{}(]*?(\w+)\([^;{}]*\)\n\{", before, re.MULTILINE)[-1]
        yield function, any("/* Public" in line for line in before.splitlines()[-5:])


def test_each_value_that_the_code_declares_public_has_its_reason():
    sources = [path for path in (ROOT / "src").rglob("*.[ch]") if path.name != "secrecy.h"]
    marks = [mark for path in sources for mark in marks_in(path)]
    assert marks
    assert [function for function, has_reason in marks if not has_reason] == []
