"""The committed source is whole: a clone of it builds and installs, and can then be deleted."""

import shutil

import pytest

from support.installed import Installed, require
from support.paths import ROOT
from support.program import Program


@pytest.fixture
def clone(tmp_path):
    """In a path with a space, and without .git, as an archive would be."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path / "my clone"
    require("git").ok("clone", "--depth=1", ROOT.as_uri(), folder)
    shutil.rmtree(folder / ".git")
    return folder


@pytest.mark.slow
def test_a_clone_installs_and_can_then_be_deleted(clone):
    installed = Installed(clone.with_name("prefix"))
    Program("make", timeout=1800).ok("install", f"PREFIX={installed.prefix}", cwd=clone)
    shutil.rmtree(clone)
    installed.check_demo(clone.parent)
    installed.check_pkg_config(clone.parent)
