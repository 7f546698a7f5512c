"""A key's secrets are in locked pages and nowhere else, and a secret that was sent is gone."""

import os
import re
import signal
import subprocess
from contextlib import closing
from dataclasses import dataclass
from hashlib import shake_256
from http.client import HTTPConnection
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from support.program import clean_environment

STEPS = ["generate", "encode", "read", "sign", "free"]
SHAPES = {"ml-dsa-44": (4, 4), "ml-dsa-65": (6, 5), "ml-dsa-87": (8, 7)}
EMPTY_PAGE = bytes(4096)
MAPPING = re.compile(r"^(\w+)-(\w+) rw\S+ \S+ \S+ \d+ *(.*)\n(?s:.*?)^VmFlags:(.*)", re.MULTILINE)


@dataclass
class Region:
    name: str
    protected: bool  # locked, and left out of core dumps
    content: bytes


def used_pages(content):
    pages = (content[at : at + len(EMPTY_PAGE)] for at in range(0, len(content), len(EMPTY_PAGE)))
    return b"".join(page for page in pages if page != EMPTY_PAGE)


def writable_memory(pid):
    with open(f"/proc/{pid}/mem", "rb") as memory:
        for start, end, name, flags in MAPPING.findall(Path(f"/proc/{pid}/smaps").read_text()):
            content = os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16))
            yield Region(name or start, {"lo", "dd"} <= set(flags.split()), used_pages(content))


def snapshots(command, backend=None):
    """The probe's memory after each of its steps."""
    environment = clean_environment({"SELVAGE_BACKEND": backend})
    taken = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as probe:
        try:
            for step in probe.stdout:
                os.waitpid(probe.pid, os.WUNTRACED)
                taken[step.strip()] = list(writable_memory(probe.pid))
                probe.send_signal(signal.SIGCONT)
        finally:
            probe.kill()
    assert list(taken) == STEPS
    return taken


def words_of(data):
    return memoryview(data)[: len(data) // 8 * 8].cast("Q")


def found_in(regions, secrets):
    """Looks for each 8-byte word alone, since a four-lane Keccak interleaves them."""
    named = {word: name for name, secret in secrets.items() for word in words_of(secret)}
    return {
        (named[word], region.name)
        for region in regions
        for offset in range(8)
        for word in named.keys() & words_of(region.content[offset:])
    }


def check(taken, secrets, always_held):
    for step, regions in taken.items():
        exposed = found_in([region for region in regions if not region.protected], secrets)
        assert exposed == set(), f"after {step}"
        held = {name for name, _ in found_in([r for r in regions if r.protected], secrets)}
        # That the search finds a key in use shows that it would find one left behind.
        assert held == set() if step == "free" else held >= always_held, f"after {step}"


def ml_dsa_secrets(pem, shape):
    """FIPS 204, Algorithms 6 and 7, as far as hashing takes them."""
    seed = load_pem_private_key(pem, None).private_bytes_raw()
    seeds = shake_256(seed + bytes(shape)).digest(128)
    rho_prime, k = seeds[32:96], seeds[96:]
    mask_seed = shake_256(k + bytes(32) + bytes(64)).digest(64)
    secrets = {"seed": seed, "rho'": rho_prime, "K": k, "rho''": mask_seed}
    secrets["base64"] = b"".join(pem.splitlines()[1:-1])[32:]  # past the header
    for index in range(shape[1]):
        nonce = index.to_bytes(2, "little")
        secrets[f"stream of s1[{index}]"] = shake_256(rho_prime + nonce).digest(136)
        secrets[f"stream of y[{index}]"] = shake_256(mask_seed + nonce).digest(576)
    return secrets


@pytest.mark.parametrize("algorithm", SHAPES)
def test_an_ml_dsa_key_leaves_nothing_outside_its_pages(built, backend, tmp_path, algorithm):
    path = tmp_path / "key"
    taken = snapshots([built("memory_probe"), algorithm, path], backend)
    secrets = ml_dsa_secrets(path.read_bytes(), SHAPES[algorithm])
    check(taken, secrets, {"seed"})
    # A generated key is only its seed. One that is read is expanded.
    check({step: taken[step] for step in ("read", "sign")}, secrets, {"seed", "K"})


def test_an_ecdsa_key_is_in_openssls_secure_heap(built, tmp_path):
    path = tmp_path / "key"
    taken = snapshots([built("memory_probe"), "ecdsa-p256", path])
    number = load_pem_private_key(path.read_bytes(), None).private_numbers().private_value
    secrets = {"number": number.to_bytes(32, "little"), "DER": number.to_bytes(32, "big")}
    check(taken, secrets, {"number"})


def test_the_http_server_leaves_no_copy_of_an_answer(built):
    pipe = subprocess.PIPE
    with subprocess.Popen([built("http_probe")], stdin=pipe, stdout=pipe, text=True) as probe:
        with closing(HTTPConnection(probe.stdout.readline().split()[-1], timeout=60)) as connection:

            def get(path):
                connection.request("GET", path)
                return connection.getresponse().read()

            secrets = {"kept": get("/secret"), "sent": get("/secret")}
            get("/nothing")  # the server takes this only when it is done with the one before
            regions = list(writable_memory(probe.pid))
        assert {name for name, _ in found_in(regions, secrets)} == {"kept"}
