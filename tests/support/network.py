"""The reference network on real Fabric, through network/net."""

import contextlib
import os
import shlex
import shutil

from support.paths import ROOT, SELVAGE_BIN
from support.ports import free_port
from support.program import Program

NET = ROOT / "network/net"
FABRIC_PROGRAMS = ("peer", "orderer", "configtxgen", "cryptogen", "osnadmin")
PORT_COUNT = 62  # with every part
LAUNCH_TIMEOUT_S = 1200  # the launcher has its own limits, and may have to build the chaincode


def fabric_absence():
    """Why real Fabric cannot run here, or None when it can."""
    missing = [program for program in FABRIC_PROGRAMS if not shutil.which(program)]
    return f"Hyperledger Fabric is not on PATH (missing: {', '.join(missing)})" if missing else None


class Network:
    """A folder for a network. Leaving its `with` block takes down whatever runs there."""

    channel = "mychannel"

    def __init__(self, folder):
        self.dir = folder
        self.genesis = folder / "genesis.block"
        self.ledger = folder / "ledger"
        self.port_base = free_port(PORT_COUNT)
        self.database = None
        go_settings = {name: value for name, value in os.environ.items() if name.startswith("GO")}
        environment = {"SELVAGE_BIN": SELVAGE_BIN, "SELVAGE_NET_DIR": folder, **go_settings}
        self.net = Program(NET, env=environment, timeout=LAUNCH_TIMEOUT_S)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.net.ok("down")

    def up(self, *options, env=None):
        """Uses CouchDB when it is on PATH, unless the options say --leveldb."""
        leveldb = "--leveldb" in options or not shutil.which("couchdb")
        self.database = "LevelDB" if leveldb else "CouchDB"
        database = ["--leveldb"] if leveldb else []
        self.net.ok("up", "--port-base", self.port_base, *database, *options, env=env)

    def profile(self, org="org1", user="user1"):
        return self.dir / f"{org}-{user}.yaml"

    def env(self, org="org1"):
        """The CORE_PEER_* variables of that organisation's administrator."""
        words = shlex.split((self.dir / f"{org}.env").read_text())
        return dict(word.split("=", 1) for word in words if word != "export")

    def deploy(self, name, address, *options):
        """Defines a chaincode service, which need not run yet, and gives its package id."""
        return self.net.ok("deploy", name, address, *options).stdout.strip()

    @contextlib.contextmanager
    def vacated(self):
        """Frees asset's address for a while, and gives the settings of a guard that takes it."""
        try:
            words = self.net.ok("vacate").stdout.split()
            yield dict(zip(("listen", "upstream", "package_id"), words, strict=True))
        finally:
            self.net.ok("unguard")

    def nodes(self):
        """For each node's name, its state, address and pid as `net status` prints them."""
        heading, *rows = (line.split() for line in self.net("status").stdout.splitlines())
        return {row[0]: dict(zip(map(str.lower, heading), row, strict=True)) for row in rows}

    def log(self, node):
        return (self.dir / "logs" / f"{node}.log").read_text(errors="backslashreplace")
