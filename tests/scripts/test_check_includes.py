import sys

import pytest

from support.paths import ROOT
from support.program import Program

check_includes = Program(sys.executable, ROOT / "scripts/check_includes.py")


def check(root, name, *headers):
    path = root / name
    path.parent.mkdir(parents=True)
    path.write_text("".join(f"#include {header}\n" for header in headers))
    return check_includes(root)


def test_accepts_lower_own_and_system_headers(tmp_path):
    headers = '"base/pb.h"', '"fabric/block.h"', "<selvage/key.h>", "<sys/stat.h>"
    result = check(tmp_path, "src/fabric/block.c", *headers)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "header", "message"),
    [
        ("src/base/a.c", '"net/loop.h"', "src/base/a.c:1: base must not include net/loop.h"),
        ("src/crypto/mldsa/a.h", "<cli/args.h>", "crypto must not include cli/args.h"),
        ("src/enrol/a.c", '"audit/audit.h"', "enrol must not include audit/audit.h"),
        ("src/services/guard/a.c", '"services/signer/a.h"', "services/signer is not below it"),
        ("src/services/signer/log/a.c", '"tools/load/a.h"', "tools/load is not below it"),
        ("src/services/novel/a.c", "<stdio.h>", "services/novel has no layer"),
        ("include/selvage/a.h", '"base/pb.h"', "selvage must not include base/pb.h"),
        ("src/base/a.c", '"../cli/args.h"', "by its path from src/"),
        ("src/base/a.c", "<./cli/args.h>", "by its path from src/"),
        ("src/base/a.c", "</project/src/cli/args.h>", "by its path from src/"),
        ("src/base/a.c", '"support/forge.h"', "by its path from src/"),
        ("src/base/a.c", "SOME_HEADER", "name a header, not SOME_HEADER"),
        ("src/novel/a.c", "<stdio.h>", "novel has no layer"),
    ],
)
def test_names_an_include_that_does_not_point_down(tmp_path, name, header, message):
    result = check(tmp_path, name, header)
    assert result.returncode == 1
    assert message in result.stderr


def test_fails_when_there_is_nothing_to_check(tmp_path):
    result = check_includes(tmp_path)
    assert result.returncode == 1
    assert "no sources" in result.stderr
