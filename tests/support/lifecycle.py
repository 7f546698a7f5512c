"""Chaincode packages, and Fabric's own commands that install and define them."""

import io
import json
import re
import tarfile

from support.paths import ROOT
from support.program import Program


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def package(path, kind, files):
    metadata = json.dumps({"type": kind, "label": path.stem}).encode()
    path.write_bytes(archive({"metadata.json": metadata, "code.tar.gz": archive(files)}))
    return path


def allow_launching(network):
    """From now on peers launch a package of the type "node". They look for a builder each time."""
    (network.dir / "builder").unlink()
    (network.dir / "builder").symlink_to(ROOT / "tests/e2e/launching_builder")


class Administrator:
    """For one organisation and the first definition of one chaincode.

    With `through`, the address of a proxy's listener, that stands for its peer and the orderer.
    """

    def __init__(self, network, org, name, *definition, through=None):
        self._network, self._org = network, org
        env = network.env(org)
        self._direct = Program("peer", "lifecycle", "chaincode", env=env, timeout=120)
        self._definition = (
            "-C",
            network.channel,
            "-n",
            name,
            "-v",
            1,
            "--sequence",
            1,
            *definition,
        )
        if through:
            self._env = {"CORE_PEER_ADDRESS": through, "CORE_PEER_TLS_ENABLED": "false"}
            self._definition += ("-o", through)
            self.peer = ("--peerAddresses", through)
        else:
            self._env = {}
            self._definition += (
                "-o",
                env["ORDERER_ADDRESS"],
                "--tls",
                "--cafile",
                env["ORDERER_CA"],
            )
            self.peer = ("--peerAddresses", env["CORE_PEER_ADDRESS"])
            self.peer += ("--tlsRootCertFiles", env["CORE_PEER_TLS_ROOTCERT_FILE"])

    def install(self, package, addresses=None):
        """By default on each of its peers. Gives the package's id."""
        nodes = self._network.nodes()
        own = [
            nodes[name]["address"] for name in nodes if re.fullmatch(rf"peer.\.{self._org}", name)
        ]
        for address in addresses or own:
            self._direct.ok("install", package, env={"CORE_PEER_ADDRESS": address})
        return self._direct.ok("calculatepackageid", package).stdout.strip()

    def approve(self, package_id):
        words = ("approveformyorg", *self._definition, "--package-id", package_id)
        self._direct.ok(*words, env=self._env)

    def commit(self, other):
        self._direct.ok("commit", *self._definition, *self.peer, *other.peer, env=self._env)
