"""The committed source is whole: it builds and installs with nothing else of this checkout."""

import shutil

import pytest

from support.installed import Installed, require
from support.paths import ROOT
from support.program import Program


def test_a_clone_installs_from_a_path_with_a_space_and_without_git(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    clone, installed = tmp_path / "my clone", Installed(tmp_path / "prefix")
    require("git").ok("clone", "--depth=1", ROOT.as_uri(), clone)
    shutil.rmtree(clone / ".git")

    # Unoptimised, as that is far quicker.
    options = "-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0 -DSELVAGE_TESTS=OFF"
    make = Program("make", "install", timeout=900)
    make.ok(f"PREFIX={installed.prefix}", f"CMAKE_OPTIONS={options}", cwd=clone)
    shutil.rmtree(clone)

    installed.check_demo(tmp_path)
    installed.check_pkg_config(tmp_path)
