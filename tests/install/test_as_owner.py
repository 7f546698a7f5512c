"""`sudo make install` builds as the user, through packaging/as-owner."""

import os
import shutil

import pytest

from support.paths import ROOT
from support.program import Program

whoami = Program(ROOT / "packaging/as-owner", "id", "-un")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_it_steps_down_only_under_sudo_and_for_the_owner_of_the_build(tmp_path):
    under_sudo = {"cwd": tmp_path, "env": {"SUDO_USER": "nobody"}}
    try:
        shutil.chown(tmp_path, "nobody")
    except OSError:
        pytest.skip("this user namespace has only root")
    assert whoami.ok(**under_sudo).stdout == "nobody\n"
    assert whoami.ok(cwd=tmp_path).stdout == "root\n"
    (tmp_path / "build").mkdir()
    assert whoami.ok(**under_sudo).stdout == "root\n"
