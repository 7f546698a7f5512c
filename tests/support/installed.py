"""Selvage as `make install` or the Debian package leaves it."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.paths import ROOT
from support.program import Program
from support.proposal import unsigned_proposal
from support.wire import one

VERSION = re.search(r"project\(selvage VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]

# It takes the optimised build as it is, for other tests are running that.
make = Program("make", "--old-file=all", "-C", ROOT, timeout=300)


def require(name, *args):
    """That program, or a skipped test."""
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")
    return Program(name, *args)


@dataclass
class Installed:
    prefix: Path  # where the files are
    sysroot: Path | None = None  # what comes before the prefix that they were made for

    @property
    def selvage(self):
        return Program(self.prefix / "bin/selvage")

    @property
    def path(self):
        return {"PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}

    def files(self):
        paths = (path for path in self.prefix.rglob("*") if not path.is_dir())
        return {str(path.relative_to(self.prefix)) for path in paths}

    def check_demo(self, folder):
        self.selvage.ok("demo", "--dir", "demo", cwd=folder)
        audit = self.selvage(
            "audit", "--trust", "trust.yaml", "--json", "ledger", cwd=folder / "demo"
        )
        assert audit.json()["transactions"]["verified"] >= 3

    def check_pkg_config(self, folder):
        search = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}
        pkg_config = Program("pkg-config", env=search | {"PKG_CONFIG_SYSROOT_DIR": self.sysroot})
        assert pkg_config.ok("--modversion", "selvage").stdout == f"{VERSION}\n"
        flags = shlex.split(pkg_config.ok("--cflags", "--libs", "selvage").stdout)
        assert f"-I{self.prefix}/include" in flags
        Program("cc").ok(self.example, *flags, "-o", folder / "seal")
        self.check_example(folder / "seal")

    @property
    def example(self):
        return self.prefix / "share/selvage/examples/c/seal.c"

    def check_example(self, program):
        key = program.with_name("key")
        key_id = self.selvage.ok("key", "generate", "--out", key, "--json").json()["key_id"]
        example = Program(program, key, env={"LD_LIBRARY_PATH": self.prefix / "lib"})
        sealed = example.ok(stdin=unsigned_proposal()).stdout_bytes
        assert one(sealed, 2, 1, 2, 1, 1001, 2).hex() == key_id
