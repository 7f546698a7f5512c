"""Which owners and modes of a secret's file deserve a warning."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.msp import credential
from support.paths import SELVAGE_BIN

ROOT_USER, SERVICE = 0, 65532


@pytest.fixture(scope="module")
def folder():
    """One that another user can enter, with a copy of the program."""
    if os.geteuid() != ROOT_USER:
        pytest.skip("only root can run a program as another user")
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        os.chmod(shutil.copy(SELVAGE_BIN, Path(name, "selvage")), 0o755)
        yield Path(name)


@pytest.mark.parametrize(
    ("owner", "mode", "reader", "warns"),
    [
        (ROOT_USER, 0o440, SERVICE, False),
        (ROOT_USER, 0o444, SERVICE, True),
        (ROOT_USER, 0o440, ROOT_USER, True),
        (SERVICE, 0o640, SERVICE, True),
        (SERVICE, 0o600, SERVICE, False),
    ],
)
def test_only_root_may_share_a_secret_with_a_group(folder, owner, mode, reader, warns):
    key = folder / "key.pem"
    key.write_bytes(credential().key_pem())
    os.chown(key, owner, SERVICE)
    key.chmod(mode)
    command = [folder / "selvage", "key", "public", key]
    done = subprocess.run(command, user=reader, group=SERVICE, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert (b"other users can read" in done.stderr) == warns
