"""The certificate in a creator's PEM."""

import base64
import re

from cryptography import x509

BEGIN, END = b"-----BEGIN ", b"-----END "
BASE64 = re.compile(rb"([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def _first_block(lines):
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if line.startswith(END + BEGIN):
            return None
        if not (line.startswith(BEGIN) and line[len(BEGIN) :].endswith(b"-----")):
            continue
        label, start = line[len(BEGIN) : -5], at
        while at < len(lines) and b":" in lines[at]:
            at += 1
        headers = lines[start:at]
        if BEGIN in label or any(BEGIN[:-1] in each or each.startswith(END) for each in headers):
            return None
        end = next((n for n in range(at, len(lines)) if lines[n].startswith(END)), None)
        if end is None or lines[end] != END + label + b"-----" or (headers and end == at):
            continue
        body = re.sub(rb"[ \t\r]", b"", b"".join(lines[at:end]))
        if BASE64.fullmatch(body):
            return base64.b64decode(body)
    return None


def certificate_in(pem):
    """None if it has none."""
    lines = [line.rstrip(b" \t") for line in pem.replace(b"\r\n", b"\n").split(b"\n")]
    der = _first_block(lines) if len(pem) <= 64 << 10 else None
    try:
        return x509.load_der_x509_certificate(der) if der else None
    except ValueError:
        return None
