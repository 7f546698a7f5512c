"""Key generation, signing and verification: in process, and through the signer."""

import base64
import json
import secrets
import socket
import statistics
import time
from collections.abc import Iterable
from typing import Any

from bench.paper.testbed import Testbed
from bench.signer.servers import BenchError, Server

MESSAGE_BYTES = 256
CALLS_PER_KEYGEN = 40  # each new key is written to the keystore's disk, and stays there


def in_process_us(bed: Testbed, algorithm: str, calls: int) -> dict[str, float]:
    """Empty for ECDSA, which `selvage speed` does not time."""
    times = json.loads(bed.selvage("speed", "--json", "--messages", str(calls))).get(algorithm)
    return {name: times[f"{name}_us"] for name in ("keygen", "sign", "verify")} if times else {}


def post_each(signer: Server, calls: Iterable[tuple[str, Any]]) -> tuple[float, list[Any]]:
    """One at a time, on a bare socket: Python's HTTP client takes longer than a signature."""
    host, _, port = signer.address.rpartition(":")
    times_ns, answers = [], []
    with (
        socket.create_connection((host, int(port)), timeout=60) as link,
        link.makefile("rb") as replies,
    ):
        for path, fields in calls:
            body = json.dumps(fields)
            request = (
                f"POST /v1/transit/{path} HTTP/1.1\r\nHost: {signer.address}\r\n"
                f"X-Vault-Token: {signer.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
            ).encode()
            start_ns = time.perf_counter_ns()
            link.sendall(request)
            head = b"".join(iter(replies.readline, b"\r\n") if replies.peek(1) else [])
            reply = replies.read(int(head.lower().partition(b"content-length:")[2].split()[0]))
            times_ns.append(time.perf_counter_ns() - start_ns)
            if head.split()[1] != b"200":
                raise BenchError(f"the signer refused {path}: {reply!r}")
            answers.append(json.loads(reply)["data"])
    return statistics.mean(times_ns) / 1000, answers


def service_us(signer: Server, algorithm: str, calls: int) -> dict[str, float]:
    names = [secrets.token_hex(8) for _ in range(calls // CALLS_PER_KEYGEN)]
    keygen, _ = post_each(signer, ((f"keys/{name}", {"type": algorithm}) for name in names))
    inputs = [
        {"input": base64.b64encode(secrets.token_bytes(MESSAGE_BYTES)).decode()}
        for _ in range(calls)
    ]
    sign, signed = post_each(signer, ((f"sign/{algorithm}", each) for each in inputs))
    claims = [
        each | {"signature": answer["signature"]}
        for each, answer in zip(inputs, signed, strict=True)
    ]
    verify, verdicts = post_each(signer, ((f"verify/{algorithm}", claim) for claim in claims))
    if not all(verdict["valid"] for verdict in verdicts):
        raise BenchError(f"the signer did not verify its own {algorithm} signatures")
    return {"keygen": keygen, "sign": sign, "verify": verify}
