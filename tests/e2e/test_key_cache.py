"""The view of the keys that commands keep in the user's cache folder."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.consortium import Consortium, refusal
from support.msp import credential
from support.program import Program


@pytest.fixture
def consortium(selvage, serve, on_sandbox, tmp_path):
    return Consortium(selvage, serve, on_sandbox, tmp_path)


def stored_records(path):
    with closing(sqlite3.connect(path)) as store:
        return store.execute("SELECT count(*) FROM records").fetchone()[0]


def knows_of_the_issuer(consortium, issuer, **options):
    """Enrols a key under it, which takes the issuer's record."""
    consortium.run.ok("signer", "create-key", "user1")
    result = consortium.record("enrol", "--key", "user1", authority=issuer, **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def issuer(consortium):
    issuer = consortium.new_issuer("issuer")
    knows_of_the_issuer(consortium, issuer)
    return issuer


@pytest.fixture
def cache_file(consortium, issuer):
    (path,) = (consortium.cache / "selvage").glob("*.db")
    return path


@pytest.mark.parametrize("variable", [None, "", "relative"])
def test_is_under_the_home_by_default(consortium, issuer, tmp_path, variable):
    env = {"XDG_CACHE_HOME": variable, "HOME": tmp_path / "home"}
    assert knows_of_the_issuer(consortium, issuer, env=env).stderr == ""
    (path,) = (tmp_path / "home/.cache/selvage").glob("*.db")
    assert stored_records(path) >= 2


def test_works_without_a_home(consortium, issuer):
    env = {"XDG_CACHE_HOME": None, "HOME": None}
    assert knows_of_the_issuer(consortium, issuer, env=env).stderr == ""


def test_works_where_no_folder_can_be_made(consortium, issuer):
    result = knows_of_the_issuer(consortium, issuer, env={"XDG_CACHE_HOME": consortium.trust})
    assert "without the cache" in result.stderr


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_works_with_one_that_is_read_only(consortium, issuer, cache_file):
    cache_file.chmod(0o444)
    cache_file.parent.chmod(0o555)
    try:
        assert "without the cache" in knows_of_the_issuer(consortium, issuer).stderr
    finally:
        cache_file.parent.chmod(0o755)


@pytest.mark.parametrize("most_kib", [4, 40], ids=["to open it", "to add to it"])
def test_works_without_the_room(consortium, issuer, most_kib):
    folder, ca = consortium.dir / "users", credential("ca")
    folder.mkdir()
    for name in "abcdefghijkl":
        (folder / f"{name}.pem").write_bytes(credential(name, issuer=ca).certificate_pem)
    consortium.enrol("--certs", folder, env={"XDG_CACHE_HOME": consortium.dir / "other"})
    limited = ("bash", "-c", f'trap "" XFSZ; ulimit -f {most_kib}; exec "$@"', "bash")
    consortium.run = Program(*limited, *consortium.run.prefix, env=consortium.run.env)
    assert "without the cache" in knows_of_the_issuer(consortium, issuer).stderr


@pytest.mark.parametrize("kept_bytes", [0, 4096], ids=["throughout", "past its first page"])
def test_replaces_one_that_is_damaged(consortium, issuer, cache_file, kept_bytes):
    content = cache_file.read_bytes()
    cache_file.write_bytes(content[:kept_bytes].ljust(len(content), b"\xa5"))
    assert "without the cache" in knows_of_the_issuer(consortium, issuer).stderr
    assert knows_of_the_issuer(consortium, issuer).stderr == ""
    assert stored_records(cache_file) >= 2


def test_leaves_one_of_a_newer_version_alone(consortium, issuer, cache_file):
    with closing(sqlite3.connect(cache_file)) as store:
        store.execute("PRAGMA user_version = 99")
    before = cache_file.read_bytes()
    assert "version 99" in knows_of_the_issuer(consortium, issuer).stderr
    assert cache_file.read_bytes() == before


def test_an_old_copy_hides_no_revocation(consortium, issuer, cache_file, tmp_path):
    shutil.copytree(consortium.cache, tmp_path / "old")
    consortium.revoke("--public", issuer)
    env = {"XDG_CACHE_HOME": tmp_path / "old"}
    code, message = refusal(consortium.record("enrol", "--key", "user1", authority=issuer, env=env))
    assert (code, "is revoked" in message) == (1, True)
