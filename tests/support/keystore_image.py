"""The bytes of a new keystore that opens at once.

At its real cost, scrypt would be most of the time of every test that starts a signer. The cost is
stored in the file, so one keystore from `signer init` is wrapped again at the lowest, and copied.
"""

import contextlib
import functools
import hashlib
import os
import sqlite3
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from support.msp import write_private

PASSPHRASE = "correct horse battery staple"
BINDING = b"selvage data key v1"
NONCE_BYTES = 12
LOWEST_COST = (2, 1, 1)  # N, r and p


def _cipher(salt, n, r, p):
    key = hashlib.scrypt(PASSPHRASE.encode(), salt=salt, n=n, r=r, p=p, maxmem=1 << 30, dklen=32)
    return AESGCM(key)


def _cheapen(path):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        old, salt, *cost = database.execute(
            "SELECT data_key, salt, n, r, p FROM wrapping"
        ).fetchone()
        data_key = _cipher(salt, *cost).decrypt(old[:NONCE_BYTES], old[NONCE_BYTES:], BINDING)
        nonce = os.urandom(NONCE_BYTES)
        new = nonce + _cipher(salt, *LOWEST_COST).encrypt(nonce, data_key, BINDING)
        database.execute(
            "UPDATE wrapping SET data_key = ?, n = ?, r = ?, p = ?", (new, *LOWEST_COST)
        )


@functools.cache
def image_and_token(selvage):
    """All copies have the same data key and the same admin token."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signer.db")
        secret = write_private(path.with_name("passphrase"), PASSPHRASE.encode())
        made = selvage.ok("signer", "init", "--keystore", path, "--passphrase-file", secret)
        _cheapen(path)
        return path.read_bytes(), made.stdout.strip()
