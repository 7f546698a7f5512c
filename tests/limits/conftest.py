import resource
import shutil

import pytest

from limits.capped import CappedServices, capped
from support.msp import credential, write_msp, write_private
from support.paths import OPTIMISED, RECORDED
from support.ports import free_port


@pytest.fixture(scope="session")
def sound_files(tmp_path_factory):
    if not (OPTIMISED / "selvage").is_file():
        pytest.fail(f"{OPTIMISED}/selvage is missing: run make")
    folder = tmp_path_factory.mktemp("sound")
    assert capped("root", "create", "--out", folder / "key").returncode == 0
    user = credential()
    write_msp(folder / "msp", user)
    write_private(folder / "tls.pem", user.certificate_pem + user.key_pem())
    write_private(folder / "secret", b"a" * 32)
    shutil.copy(RECORDED / "receipts/trust.yaml", folder / "trust")
    for name in ("checkpoint", "inline.receipt", "ledger"):
        (folder / name).symlink_to(RECORDED / "receipts" / name)
    settings = f"peer: 127.0.0.1:{free_port()}\nchannel: mychannel\nmsp_id: Org1MSP\nmsp_dir: msp\n"
    (folder / "profile").write_text(settings)
    return folder


@pytest.fixture(autouse=True)
def here(sound_files, tmp_path, monkeypatch):
    """The working folder, with a sound file of each kind. Nothing listens at the profile's peer."""
    shutil.copytree(sound_files, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def start():
    """As `serve`, under the caps."""
    with CappedServices() as services:
        yield services


@pytest.fixture
def many_files():
    """Lets the test, and what it starts, open as many files as the system allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
