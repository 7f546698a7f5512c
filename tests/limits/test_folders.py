"""Folders with very many files, or very many ways into them."""

import functools

import pytest
import yaml

from limits.capped import MIB, assert_refused, capped, sparse
from limits.profile import profile_with
from limits.table import past, row
from support.msp import credential, write_private
from support.scripted_registry import ScriptedRegistry

QUERY = ("query", "--json", "--profile", "profile", "asset", "Read")
CERTIFICATES = row("Client: Files in `signcerts/`")
KEYS = row("Client: Files in `keystore/`")


@pytest.fixture
def enrol(start, here):
    """Enrols a folder's users. The peer and the signer are asked before the folder is read."""
    registry = start.enter_context(ScriptedRegistry(here / "ledger"))
    (here / "root.pub").write_text(
        yaml.safe_load((here / "trust").read_text())["roots"][0]["public_key"]
    )
    words = ("enrol", "--json", profile_with(peer=registry.address), "--trust=trust")
    words += (
        "--authority=root.pub",
        "--prepare=request",
        "--signer",
        start.signer().service.address,
    )
    return functools.partial(capped, *words, "--certs")


def fill(folder, content, count):
    """Adds files until there are `count`. Their names sort first."""
    first = write_private(folder / "0", content)
    for number in range(1, count - len(list(folder.iterdir())) + 1):
        (folder / str(number)).hardlink_to(first)


def maze(folder, levels, ways):
    """Gives the innermost folder, which is reached in ways ** levels ways."""
    for level in range(levels + 1):
        (folder / str(level)).mkdir(parents=True)
        for way in range(ways if level < levels else 0):
            (folder / str(level) / str(way)).symlink_to(f"../{level + 1}")
    return folder / str(levels)


@pytest.mark.parametrize(("limit", "name"), [(CERTIFICATES, "signcerts"), (KEYS, "keystore")])
def test_files_in_an_msp(here, limit, name):
    fill(here / "msp" / name, b"", limit.most + 1)
    assert_refused(capped(*QUERY), limit, f"{limit.most + 1} files; the limit is {limit.most}")


@pytest.mark.slow
def test_finds_the_last_pair_of_a_full_msp(here):
    fill(here / "msp/signcerts", credential().certificate_pem, CERTIFICATES.most)
    fill(here / "msp/keystore", credential().key_pem(), KEYS.most)
    assert capped(*QUERY, cpu_s=30).json()["error"]["code"] == "unavailable"


@past("Client: A file in either")
def test_a_large_file_in_an_msp(limit):
    sparse("msp/keystore/priv_sk", limit.most + 1)
    assert_refused(capped(*QUERY), limit, f"larger than the limit of {limit.most} bytes")


def test_an_audit_enters_each_folder_once(here):
    (maze(here / "maze", 20, 10) / "ledger").symlink_to(here / "ledger")
    found, plain = (capped("audit", "--json", "--threads", 1, path) for path in ("maze", "ledger"))
    assert (found.returncode, found.json()["tip_hash"]) == (0, plain.json()["tip_hash"])


@past("Records: A file there")
def test_a_large_file_among_certificates(enrol, limit):
    sparse("msp/large.pem", limit.most + 1)
    sparse("msp/large.iso", limit.most + 1)
    result = enrol("msp")
    assert_refused(result, limit, f"large.pem is larger than the limit of {limit.most} bytes")
    assert "has 1 problem\n" in result.stderr


@pytest.mark.slow
@past("Records: Entries under the folder")
def test_entries_under_a_folder_of_certificates(enrol, here, limit):
    maze(here / "maze", 3, 110)
    result = enrol("maze/0", cpu_s=60)
    assert_refused(result, limit, f"more than {limit.most} entries")


@pytest.mark.slow
@past("Records: Identities in one `enrol`")
def test_identities_in_a_folder(enrol, here, limit):
    ca = credential("ca")
    users = (credential(f"user{n}", key=ca.key, issuer=ca) for n in range(limit.most + 1))
    write_private(here / "users/all.pem", b"".join(user.certificate_pem for user in users))
    result = enrol("users", holding=64 * MIB, cpu_s=60)
    assert_refused(result, limit, f"identities; the limit is {limit.most}")
