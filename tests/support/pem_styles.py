"""Ways to write a certificate's PEM that Fabric reads as that certificate."""

STYLES = {
    "no label": lambda pem: pem.replace(b"CERTIFICATE", b""),
    "another label": lambda pem: pem.replace(b"CERTIFICATE", b"my identity"),
    "headers": lambda pem: pem.replace(b"-----\n", b"-----\nIssued-By: the CA\n\n", 1),
    "after a broken block": lambda pem: b"-----BEGIN NOTE-----\n?\n-----END NOTE-----\n" + pem,
}
