"""What each way of carrying evidence adds to a peer's block files, under the same load."""

import base64
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from bench.signer.servers import BenchError
from bench.size.site import Site, asset, open_site

PAYLOADS = {"256 B": 256, "1 KiB": 1024, "13 KiB": 13 * 1024}
SEALS = 256
BLOCK = 32
ATTEMPTS = 3
NET_OPTIONS = [f"--batch-size={BLOCK}", "--batch-timeout=3s"]
KEYS = {
    "ecdsa": ("ecdsa-p256", "inline"),
    "inline": ("ml-dsa-65", "inline"),
    "rollup": ("ml-dsa-65", "rollup"),
}


def signed_asset(fields: list[str], algorithm: str, signature: bytes, key: bytes) -> list[str]:
    evidence = [base64.b64encode(part).decode() for part in (signature, key)]
    return ["asset", "CreateSignedAsset", *fields, algorithm, *evidence]


def stored_ecdsa(fields: list[str]) -> list[str]:
    key = ec.generate_private_key(ec.SECP256R1())
    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    signature = key.sign(fields[-1].encode(), ec.ECDSA(SHA256()))
    return signed_asset(fields, "ECDSA", signature, public)


def stored_mldsa(fields: list[str]) -> list[str]:
    key = mldsa.MLDSA65PrivateKey.generate()
    signature = key.sign(fields[-1].encode())
    return signed_asset(fields, "ML-DSA-65", signature, key.public_key().public_bytes_raw())


def plain(*options: str) -> Callable[[list[str]], list[str]]:
    return lambda fields: [*options, "asset", "CreateAsset", *fields]


@dataclass(frozen=True)
class Layout:
    name: str
    words: Callable[[list[str]], list[str]]  # of `selvage submit`, for an asset
    transactions: int = SEALS


BARE = Layout("No evidence", plain())
ROLLUP = Layout("**Roll-up, ML-DSA-65**", plain("--seal", "rollup"))
INLINE_ECDSA = Layout("Inline seal, ECDSA", plain("--seal", "ecdsa"))
STORED_ECDSA = Layout("In arguments and state, ECDSA", stored_ecdsa)
LAYOUTS = [
    BARE,
    ROLLUP,
    INLINE_ECDSA,
    STORED_ECDSA,
    Layout("Inline seal, ML-DSA-65", plain("--seal", "inline"), BLOCK),
    Layout("In arguments and state, ML-DSA-65", stored_mldsa, BLOCK),
]


@dataclass
class Growth:
    bytes_each: float
    rollup_bytes: int
    rollup_writes: int


def grow(site: Site, layout: Layout, payload_bytes: int) -> Growth | None:
    """None when the machine was too slow to fill a block before its timeout."""
    height = len(site.blocks())
    calls = [layout.words(asset(payload_bytes)) for _ in range(layout.transactions)]
    with ThreadPoolExecutor(2 * BLOCK) as pool:
        list(pool.map(lambda words: site.selvage("submit", *words), calls))
    site.selvage("signer", "drain")  # so the roll-up pays for a whole block

    blocks = site.blocks()[height:]
    full = layout.transactions // BLOCK
    if [len(block.valid_calls) for block in blocks] != [BLOCK] * full + [1] * (layout is ROLLUP):
        return None
    if any(call.writes != 1 for block in blocks[:full] for call in block.valid_calls):
        raise BenchError("an asset was not stored with one write, so writes are miscounted")
    return Growth(
        bytes_each=sum(block.size for block in blocks) / layout.transactions,
        rollup_bytes=sum(block.size for block in blocks[full:]),
        rollup_writes=sum(call.writes for block in blocks[full:] for call in block.valid_calls),
    )


def grow_evenly(site: Site, layout: Layout, payload: str) -> Growth:
    for _ in range(ATTEMPTS):
        print(f"{payload}: {layout.name}", file=sys.stderr)
        if growth := grow(site, layout, PAYLOADS[payload]):
            return growth
    raise BenchError(f"blocks were cut short {ATTEMPTS} times; the machine is too busy")


def measure(port_base: int) -> dict[Layout, list[Growth]]:
    """For each layout, its growth at each payload."""
    with open_site(port_base, NET_OPTIONS, interval="1h") as site:
        site.new_keys(KEYS)
        results = {
            layout: [grow_evenly(site, layout, payload) for payload in PAYLOADS]
            for layout in LAYOUTS
        }
        site.audit()
        return results
