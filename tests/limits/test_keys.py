"""Encrypted keys that name a cost which nobody could pay."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from limits.capped import SLACK_BYTES, assert_refused, capped
from limits.table import row
from support.msp import write_private
from support.paths import RECORDED

PBES2, PBKDF2 = "2a864886f70d01050d", "2a864886f70d01050c"
SCRYPT, AES_256_CBC = "2b06010401da47040b", "60864801650304012a"
ITERATIONS = row("Keys: PBKDF2 iterations")
MEMORY = row("Keys: scrypt's memory")
LANES = row("Keys: scrypt's p for")


def der(tag, *parts):
    content = b"".join(parts)
    return bytes([tag, len(content)]) + content


def algorithm(oid, parameters):
    return der(0x30, der(6, bytes.fromhex(oid)), parameters)


def open_key(here, derivation, costs, **caps):
    numbers = [der(2, cost.to_bytes(cost.bit_length() // 8 + 1, "big")) for cost in costs]
    derive = algorithm(derivation, der(0x30, der(4, bytes(8)), *numbers))
    scheme = algorithm(PBES2, der(0x30, derive, algorithm(AES_256_CBC, der(4, bytes(16)))))
    key = write_private(here / "costly", der(0x30, scheme, der(4, bytes(16))))
    return capped("key", "info", "--json", "--passphrase-file", "secret", key, **caps)


@pytest.mark.parametrize(
    ("limit", "derivation", "costs", "cause"),
    [
        (ITERATIONS, PBKDF2, [ITERATIONS.most + 1], f"limit of {ITERATIONS.most} PBKDF2"),
        # RFC 7914: it takes 128 * r bytes for each of N, and a few more.
        (MEMORY, SCRYPT, [MEMORY.most // (128 * 8), 8, 1], f"limits of {MEMORY.most >> 20} MiB"),
        (LANES, SCRYPT, [16, 8, LANES.most + 1], f"p = {LANES.most}\n"),
    ],
)
def test_refuses_the_cost_before_it_pays(here, limit, derivation, costs, cause):
    assert_refused(open_key(here, derivation, costs), limit, cause)


def test_a_lack_of_memory_is_no_wrong_passphrase(here):
    costs = [MEMORY.most // (128 * 8) // 2, 8, 1]
    assert "the passphrase is wrong" in open_key(here, SCRYPT, costs).stderr
    result = open_key(here, SCRYPT, costs, holding=MEMORY.most // 2 - SLACK_BYTES)
    assert (result.returncode, result.json()["error"]["code"]) == (3, "memory")


@pytest.mark.parametrize(
    ("limit", "cost"),
    [(row(f"Keys: scrypt's {cost} in a keystore"), cost) for cost in "Nrp"],
    ids=str,
)
def test_refuses_the_cost_of_a_keystore(limit, cost):
    shutil.copyfile(RECORDED / "signer/signer.db", "signer.db")
    beyond = 2 * limit.most if cost == "N" else limit.most + 1  # N is a power of two
    with closing(sqlite3.connect("signer.db")) as database, database:
        database.execute(f"UPDATE wrapping SET {cost} = ?", [beyond])
    result = capped("signer", "recover", "name", "--keystore=signer.db", "--passphrase-file=secret")
    assert_refused(result, limit, f"{cost} = {limit.most}")


def test_says_that_memory_is_what_scrypt_lacks():
    result = capped("signer", "init", "--keystore=signer.db", "--key-file=secret")
    assert result.returncode == 3
    assert "out of memory" in result.stderr
    assert not list(Path().glob("signer.db*"))
