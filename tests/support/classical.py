"""A channel whose certificates and signatures are real, with every key in the test's hands."""

import datetime
import hashlib
from dataclasses import dataclass, replace

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils

from support.block_files import header_der
from support.msp import Credential
from support.proposal import Proposal
from support.wire import field, one

CONFIG, IDEMIX = 1, 1
VALID, BAD_CREATOR_SIGNATURE = 0, 4
PARTS = ["creator", "endorser", "orderer"]
START = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(minutes=1)


def _digest_for(key):
    return None if isinstance(key, ed25519.Ed25519PrivateKey) else hashes.SHA256()


@dataclass(frozen=True)
class Party:
    """A CA or a member. For one who signs badly: `replace(party, spoil=...)`."""

    msp_id: str
    credential: Credential
    digest: type = hashes.SHA256
    high_s: bool = False
    spoil: object = bytes  # what becomes of each signature
    retype: object = bytes  # what becomes of its PEM
    channel = "lab"

    @classmethod
    def root(cls, msp_id, name="ca", **options):
        return cls(msp_id, _certify(None, name, ca=True, **options))

    def issue(self, name, **options):
        return Party(self.msp_id, _certify(self.credential, name, **options))

    @property
    def pem(self):
        return self.retype(self.credential.certificate_pem)

    @property
    def creator(self):
        return field(1, self.msp_id) + field(2, self.pem)

    def sign(self, message):
        key = self.credential.key
        if isinstance(key, ed25519.Ed25519PrivateKey):
            return self.spoil(key.sign(message))
        r, s = utils.decode_dss_signature(key.sign(message, ec.ECDSA(self.digest())))
        low, high = sorted([s, key.curve.group_order - s])
        return self.spoil(utils.encode_dss_signature(r, high if self.high_s else low))

    def revoke(self, *members, signer=None, encoding=serialization.Encoding.PEM):
        """A CRL that is long out of date, which Fabric does not mind."""
        certificate, key = self.credential.certificate, (signer or self).credential.key
        then = START - datetime.timedelta(days=400)
        own_id = certificate.extensions.get_extension_for_class(x509.SubjectKeyIdentifier).value
        key_id = x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(own_id)
        builder = x509.CertificateRevocationListBuilder().issuer_name(certificate.subject)
        builder = builder.last_update(then).next_update(then).add_extension(key_id, False)
        for member in members:
            entry = x509.RevokedCertificateBuilder().revocation_date(then)
            entry = entry.serial_number(member.credential.certificate.serial_number)
            builder = builder.add_revoked_certificate(entry.build())
        return builder.sign(key, _digest_for(key)).public_bytes(encoding)


def _certify(
    issuer, name, *, ca=False, key=None, days=(0, 30), unit=None, names_issuer=True, extensions=()
):
    """Each of `extensions` comes with whether it is critical."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name},OU={unit}" if unit else f"CN={name}")
    start, end = (START + datetime.timedelta(days=count) for count in days)
    issuer_name = issuer.certificate.subject if issuer else subject
    builder = x509.CertificateBuilder(
        issuer_name, subject, key.public_key(), x509.random_serial_number(), start, end
    )
    builder = builder.add_extension(x509.BasicConstraints(ca, None), True)
    key_id = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    builder = builder.add_extension(key_id, False)
    if issuer and names_issuer:  # by name and serial number, as `openssl ca` may write it
        above = issuer.certificate
        named = x509.AuthorityKeyIdentifier(
            None, [x509.DirectoryName(above.issuer)], above.serial_number
        )
        builder = builder.add_extension(named, False)
    for extension in extensions:
        builder = builder.add_extension(*extension)
    signer = issuer.key if issuer else key
    return Credential(key, builder.sign(signer, _digest_for(signer)))


def repeated(number, values):
    return b"".join(field(number, value) for value in values)


def msp(*roots, intermediates=(), crls=(), hash_family=""):
    """An MSPConfig."""
    definition = field(1, roots[0].msp_id) + repeated(2, [root.pem for root in roots])
    definition += repeated(3, [ca.pem for ca in intermediates]) + repeated(5, crls)
    return field(2, definition + field(8, field(1, hash_family)))


def idemix_msp(msp_id):
    return field(1, IDEMIX) + field(2, field(1, msp_id) + field(2, b"an issuer's public key"))


def _entry(number, key, value):
    return field(number, field(1, key) + field(2, value))


def _organisations(msps):
    groups = [_entry(3, "MSP", field(2, definition)) for definition in msps]
    return b"".join(_entry(2, f"org{i}", group) for i, group in enumerate(groups))


def _envelope(signer, header, data):
    payload = field(1, header) + field(2, data)
    return field(1, payload) + field(2, signer.sign(payload))


def configuration(signer, application, orderer, consenters=()):
    """The envelope of a configuration block. Consenters are numbered from 1."""
    mapping = [
        field(1, number) + field(4, party.msp_id) + field(5, party.pem)
        for number, party in enumerate(consenters, 1)
    ]
    ordering = _organisations(orderer) + _entry(3, "Orderers", field(2, repeated(1, mapping)))
    group = _entry(2, "Application", _organisations(application)) + _entry(2, "Orderer", ordering)
    header = field(1, field(1, CONFIG) + field(4, Party.channel))
    header += field(2, field(1, signer.creator))
    return _envelope(signer, header, field(1, field(2, group)))


def transaction(creator, *endorsers, endorsed=None):
    """`endorsed` is the argument that the endorsers saw, if it is not the one in the request."""
    proposal = Proposal.of(creator, "asset", ["linen"])
    channel_header, signature_header = (one(proposal.header, number) for number in (1, 2))
    seen = proposal.input.replace(b"linen", endorsed or b"linen")
    proposal_hash = hashlib.sha256(channel_header + signature_header + field(1, seen)).digest()
    response = field(1, proposal_hash)
    endorsements = [
        field(1, party.creator) + field(2, party.sign(response + party.creator))
        for party in endorsers
    ]
    action = field(1, field(1, proposal.input))
    action += field(2, field(1, response) + repeated(2, endorsements))
    data = field(1, field(1, signature_header) + field(2, action))
    return _envelope(creator, proposal.header, data)


class Chain:
    """Writes each block to a file of its own, as `peer channel fetch` does."""

    def __init__(self, folder):
        self.folder = folder
        self.height = self.last_config = 0
        self.tip = b""

    def path(self, number):
        return self.folder / f"{number}.block"

    def add(self, *envelopes, orderers, codes=None, slot=None):
        """An orderer is a Party, or a consenter's (number, Party). `slot` replaces signatures."""
        number, data_hash = self.height, hashlib.sha256(b"".join(envelopes)).digest()
        if one(envelopes[0], 1, 1, 1, 1) == CONFIG:
            self.last_config = number
        der = header_der(number, self.tip, data_hash)
        value = field(1, field(1, self.last_config))
        signatures = repeated(2, [_block_signature(orderer, value, der) for orderer in orderers])
        codes = [VALID] * len(envelopes) if codes is None else codes
        metadata = [field(1, value) + signatures if slot is None else slot, b"", bytes(codes)]
        header = (field(1, number) + field(2, self.tip) if number else b"") + field(3, data_hash)
        parts = [header, repeated(1, envelopes), repeated(1, metadata)]
        self.path(number).write_bytes(b"".join(field(*part) for part in enumerate(parts, 1)))
        self.height, self.tip = number + 1, hashlib.sha256(der).digest()


def _block_signature(orderer, value, der):
    if isinstance(orderer, Party):
        place, header = 1, field(1, orderer.creator)
    else:
        place, header, orderer = 3, field(1, orderer[0]), orderer[1]
    return field(place, header) + field(2, orderer.sign(value + header + der))


def damaged(party):
    return replace(party, spoil=lambda signature: signature[:-1] + bytes([signature[-1] ^ 1]))


def audit(selvage, *arguments):
    return plain_audit(selvage, "--classical", *arguments)


def plain_audit(selvage, *arguments):
    """The report, with the exit code and short forms of its findings and notices."""
    result = selvage("audit", "--json", *arguments)
    report = result.json()
    return report | {
        "exit": result.returncode,
        "found": [(finding["kind"], finding["block"]) for finding in report["findings"]],
        "noted": [notice["kind"] for notice in report["notices"]],
    }


class Lab(Chain):
    """Each part is played by a member of its own organisation."""

    def __init__(self, selvage, folder):
        super().__init__(folder)
        self.selvage = selvage
        self.cas = {part: Party.root(f"{part.title()}MSP") for part in PARTS}
        self.members = {part: ca.issue(part) for part, ca in self.cas.items()}
        self.msps = {part: msp(ca) for part, ca in self.cas.items()}

    def configure(self, *, signer=None, consenters=(), **msps):
        self.msps |= msps
        signer = signer or self.members["orderer"]
        application = [definition for part, definition in self.msps.items() if part != "orderer"]
        envelope = configuration(signer, application, [self.msps["orderer"]], consenters)
        self.add(envelope, orderers=[signer] if self.height else [])

    def commit(self, *, codes=None, slot=None, orderers=None, **cast):
        cast = self.members | cast
        envelope = transaction(cast["creator"], cast["endorser"])
        orderers = [cast["orderer"]] if orderers is None else orderers
        self.add(envelope, orderers=orderers, codes=codes, slot=slot)
        return one(envelope, 1, 1, 1, 5).decode()

    def audit(self, *options):
        return audit(self.selvage, *options, self.folder)
