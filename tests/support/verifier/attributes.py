"""The attributes that Fabric CA puts in a certificate."""

import re

from support.verifier.names import elements
from support.verifier.strict import Refused, require

BOOLEAN, OCTET_STRING, OID, SEQUENCE, VERSION, EXTENSIONS = 1, 4, 6, 0x30, 0xA0, 0xA3
UNIQUE_IDS = (0x81, 0x82)
SHORTEST_OID = re.compile(rb"(([\x81-\xff][\x80-\xff]*)?[\x00-\x7f])+")
ATTRIBUTES = bytes([1 * 40 + 2, 3, 4, 5, 6, 7, 8, 1])


def _extensions(signed):
    ((_, content),) = elements(signed)
    parts = list(elements(content))
    version = parts.pop(0)[1] if parts[0][0] == VERSION else None
    tail = parts[6:]
    tags = [tag for tag, _ in tail]
    require(tags == [tag for tag in (*UNIQUE_IDS, EXTENSIONS) if tag in tags], "a strange ending")
    if EXTENSIONS not in tags:
        return
    require(version == b"\x02\x01\x02", "not version 3")
    ((tag, listed),) = elements(tail[-1][1])
    require(tag == SEQUENCE, "no list")
    for tag, extension in elements(listed):
        tags, values = zip(*elements(extension), strict=True)
        form = tags in ((OID, OCTET_STRING), (OID, BOOLEAN, OCTET_STRING))
        require(tag == SEQUENCE and form, "no extension")
        require(SHORTEST_OID.fullmatch(values[0]), "a padded identifier")
        yield values[0], values[-1]


def attributes_of(certificate):
    """None if they are unclear."""
    try:
        listed = _extensions(certificate.tbs_certificate_bytes)
        found = [value for name, value in listed if name == ATTRIBUTES]
    except (Refused, ValueError):
        return None
    return b"".join(found) if len(found) <= 1 and all(found) else None
