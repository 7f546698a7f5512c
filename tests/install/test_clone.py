"""The committed source is whole: a clone of it builds and installs, and can then be deleted."""

import shutil

import pytest

from support.installed import Installed, require
from support.paths import OPTIMISED, ROOT
from support.program import Program

# A compiler cache whose store is build/. CMake ends the command with -o OBJECT -c SOURCE.
REUSE_OBJECTS = """#!/bin/bash
[[ ${*: -1} != */main.c ]] && cp "$STORE/${*: -3:1}" "${*: -3:1}" 2>/dev/null || exec "$@"
"""


@pytest.fixture
def clone(tmp_path):
    """In a path with a space, and without .git, as an archive would be."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path / "my clone"
    require("git").ok("clone", "--depth=1", ROOT.as_uri(), folder)
    shutil.rmtree(folder / ".git")
    return folder


def check_install(clone, **variables):
    installed = Installed(clone.with_name("prefix"))
    make = Program("make", env=variables, timeout=1800)
    make.ok("install", f"PREFIX={installed.prefix}", cwd=clone)
    shutil.rmtree(clone)
    installed.check_demo(clone.parent)
    installed.check_pkg_config(clone.parent)


def test_a_clone_installs_with_the_objects_of_the_same_source(clone):
    """Compiling is most of a build's time. All else is done anew: configure, generate, link."""
    for name in ("src", "include", "cmake", "CMakeLists.txt"):
        if differences := Program("diff", "-rq")(ROOT / name, clone / name).stdout:
            pytest.skip(f"build/ is not of the committed source: {differences}")
    launcher = clone.with_name("reuse-objects")
    launcher.write_text(REUSE_OBJECTS)
    launcher.chmod(0o755)
    check_install(clone, CMAKE_C_COMPILER_LAUNCHER=launcher, STORE=OPTIMISED)


@pytest.mark.slow
def test_a_clone_installs_with_every_file_compiled(clone):
    check_install(clone)
