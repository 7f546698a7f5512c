"""Certificates and MSP folders, made afresh so that none expires in the repository."""

import datetime
import ipaddress
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519


@dataclass
class Credential:
    key: object
    certificate: x509.Certificate

    @property
    def certificate_pem(self):
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    def key_pem(self, form=serialization.PrivateFormat.PKCS8, passphrase=None):
        lock = (
            serialization.BestAvailableEncryption(passphrase)
            if passphrase
            else serialization.NoEncryption()
        )
        return self.key.private_bytes(serialization.Encoding.PEM, form, lock)


def credential(
    name="user1", *, key=None, issuer=None, days=(-1, 30), hosts=(), usages=(), attributes=None
):
    """Without an issuer, it is its own CA. `days` are counted from now.

    `attributes` are the bytes of Fabric CA's extension.
    """
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now = datetime.datetime.now(datetime.timezone.utc)
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now + datetime.timedelta(days=days[0]))
        .not_valid_after(now + datetime.timedelta(days=days[1]))
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    )
    if hosts:
        names = [
            x509.IPAddress(ipaddress.ip_address(host)) if host[0].isdigit() else x509.DNSName(host)
            for host in hosts
        ]
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    if usages:
        builder = builder.add_extension(x509.ExtendedKeyUsage(usages), critical=False)
    if attributes is not None:
        extension = x509.UnrecognizedExtension(
            x509.ObjectIdentifier("1.2.3.4.5.6.7.8.1"), attributes
        )
        builder = builder.add_extension(extension, critical=False)
    signer = issuer.key if issuer else key
    digest = None if isinstance(signer, ed25519.Ed25519PrivateKey) else hashes.SHA256()
    return Credential(key, builder.sign(signer, digest))


def write_private(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o600)
    return path


def write_msp(folder, user):
    """Lays the files out as cryptogen does."""
    write_private(folder / "signcerts/cert.pem", user.certificate_pem)
    write_private(folder / "keystore/priv_sk", user.key_pem())
    return folder
