"""A channel's configuration and updates of it, written field by field."""

import os

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from support.scripted_peer import P256_ORDER
from support.wire import field, one

CONFIG_UPDATE = 2


def _version(number):
    return field(1, number) if number else b""


def element(content=b"", version=0, mod_policy="Admins"):
    """A ConfigValue or a ConfigPolicy."""
    return _version(version) + field(2, content) + field(3, mod_policy)


def group(version=0, groups=None, values=None, policies=None, mod_policy="Admins"):
    """Each kind of member is a dict, or a list of pairs."""
    entries = (
        field(number, field(1, key) + field(2, member))
        for number, members in enumerate((groups, values, policies), 2)
        for key, member in (members.items() if isinstance(members, dict) else members or ())
    )
    return _version(version) + b"".join(entries) + field(5, mod_policy)


def update_file(read_set, write_set, channel="mychannel"):
    """As `configtxlator` encodes one."""
    update = field(1, channel) + field(2, read_set) + field(3, write_set)
    header = field(1, field(1, CONFIG_UPDATE) + field(4, channel))
    return field(1, field(1, header) + field(2, field(1, update)))


def sign(user, message):
    r, s = utils.decode_dss_signature(user.key.sign(message, ec.ECDSA(hashes.SHA256())))
    return utils.encode_dss_signature(r, min(s, P256_ORDER - s))


def signed_by(user, file, msp_id="Org1MSP"):
    """As `peer channel signconfigtx` leaves it."""
    header = field(1, field(1, msp_id) + field(2, user.certificate_pem)) + field(2, os.urandom(24))
    data = one(file, 1, 2)
    data += field(2, field(1, header) + field(2, sign(user, header + one(data, 1))))
    payload = field(1, field(1, one(file, 1, 1, 1)) + field(2, header)) + field(2, data)
    return field(1, payload) + field(2, sign(user, payload))
