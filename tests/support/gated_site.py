"""A real network of its own under a rule on the whole channel, with the launcher's own services."""

import csv
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.block_files import read_blocks
from support.consortium import Consortium
from support.endorsed_site import height_of, peers_of
from support.guard import eventually
from support.network import LAUNCH_TIMEOUT_S, NET
from support.operations import Operations
from support.program import Program, fail_on_sanitizer_report
from support.proxy import Caller, profile_at
from support.rollups import start_rolling

needs_tools = pytest.mark.skipif(
    not (shutil.which("configtxlator") and shutil.which("jq")),
    reason="configtxlator or jq is not on PATH",
)


class Node(Operations):
    """One of the launcher's gates and endorsers, or its proxy. `start` makes it the test's own."""

    def __init__(self, site, name):
        self._site, self.name, self.service = site, name, None
        self.kind = re.match("[a-z]+", name)[0]
        self.metric_prefix = f"selvage_{self.kind}"
        self.folder = site.network.dir / "nodes" / name
        self.settings = yaml.safe_load((self.folder / f"{self.kind}.yaml").read_text())
        self.env = None

    @property
    def operations_address(self):
        return self.settings["operations"]

    def start(self, **changes):
        """Stops it first, if it is running."""
        if self.service:
            self.service.stop()
        else:
            self._site.net.ok("stop", self.name)
        self.settings |= changes
        config = self.folder / "changed.yaml"
        config.write_text(yaml.safe_dump(self.settings))
        self.service = self._site.serve(self.kind, "--config", config, env=self.env)
        return self

    def caller(self):
        """Org1's user1, who dials it."""
        return self._site.caller_at(self.settings["listen"])


class GatedSite:
    """Org1's user1 and every peer have keys. There are endorsers and a proxy, and no gates yet.

    `second` is a further channel for the endorsers, and `rolling` the signer's roll-up settings.
    """

    def __init__(self, selvage, serve, network, folder, second=None, **rolling):
        self.serve, self.network = serve, network
        self.consortium = consortium = Consortium(selvage, serve, network, folder)
        self._add_orderers_root()
        trusts = [consortium.trust, *([consortium.on_channel(second).trust] if second else [])]
        self.signer = start_rolling(serve, consortium, trust=trusts, **rolling)
        self.net = Program(NET, env=network.net.env | consortium.run.env, timeout=LAUNCH_TIMEOUT_S)
        serve.callback(self._stop_nodes)

        listing = self.net.ok("endorsers", consortium.trust).stdout
        holders = [line.split(maxsplit=2) for line in listing.splitlines()]
        with ThreadPoolExecutor() as pool:  # so that they share blocks
            work = [pool.submit(self._enrol_endorser, *each, trusts[1:]) for each in holders]
            work.append(pool.submit(consortium.new_client, "user1"))
            for each in work:
                each.result()
        self.peers = peers_of(network)
        self.endorsers = {peer: Node(self, peer.replace("peer", "endorser")) for peer in self.peers}
        for endorser in self.endorsers.values() if second else ():
            endorser.start(trust=list(map(str, trusts)))
        self.orderers = sorted(path.name for path in network.dir.glob("nodes/orderer?"))

    def _add_orderers_root(self):
        consortium = self.consortium
        root = consortium.dir / "orderer-root.key"
        consortium.run.ok("root", "create", "--out", root)
        entry = {"msp_id": "OrdererMSP", "public_key": root.with_suffix(".pub").read_text()}
        consortium.change_trust(roots=[*self.trust["roots"], entry])
        consortium.roots["orderer"] = root

    def _enrol_endorser(self, peer, address, certificate, more_trusts):
        consortium, org = self.consortium, peer.partition(".")[2]
        consortium.run.ok("signer", "create-key", peer, "--role", "endorser")
        holder = (
            "--cert",
            certificate,
            "--address",
            address,
            "--profile",
            self.network.profile(org),
        )
        holder += tuple(f"--trust={trust}" for trust in more_trusts)
        consortium.enrol("--key", peer, *holder, authority=consortium.roots[org])

    def _stop_nodes(self):
        """Leaks are reported on the way out."""
        names = [name for name in self.network.nodes() if re.match("gate|endorser|proxy", name)]
        if names:
            self.net.ok("stop", *names)
        for log in self.network.dir.glob("logs/*"):
            if re.match("gate|endorser|proxy", log.name):
                fail_on_sanitizer_report([log.name], log.read_text(errors="backslashreplace"))

    @property
    def trust(self):
        return yaml.safe_load(self.consortium.trust.read_text())

    @property
    def height(self):
        return int(max(height_of(self.network, peer) for peer in self.peers))

    def enrol_administrators(self):
        """Those who sign and submit the launcher's configuration updates."""
        consortium = self.consortium
        consortium.new_client("org1-admin", "--profile", self.network.profile(user="admin"))
        (certificate,) = self.network.dir.glob("identities/orderer*/*/users/Admin*/msp/signcerts/*")
        holder = ("--cert", certificate, "--msp-id", "OrdererMSP")
        consortium.new_client("orderers-admin", *holder, authority=consortium.roots["orderer"])

    def cover_channel(self, **changes):
        """From the next block on, with a proxy that knows it."""
        rule = {"whole_channel": True, "from_block": self.height}
        self.consortium.change_trust(rules=[rule], **changes)
        self.start_proxy()

    def start_proxy(self):
        self.net.ok("proxy", self.consortium.trust)
        self.proxy = Node(self, "proxy")

    def gate(self, mode, *words):
        self.net.ok("gate", mode, self.consortium.trust, *words)
        self.gates = [
            Node(self, path.name) for path in sorted(self.network.dir.glob("nodes/gate?"))
        ]

    def enforce(self):
        """The short way to gates that enforce: they come before the rule does."""
        self.gate("observe")
        self.cover_channel(gates={"from_block": self.height})
        self.gate("enforce")
        return self

    def seal_in(self, mode):
        for node in (*self.endorsers.values(), self.proxy):
            node.start(mode=mode)

    def profile(self):
        return self.network.dir / "org1-user1-proxy.yaml"

    def caller(self):
        """Org1's user1, through the proxy."""
        return self.serve.enter_context(Caller(self.profile()))

    def caller_at(self, address, shows_certificate=True):
        """The same user, straight to any node with TLS."""
        original = self.network.profile()
        settings = yaml.safe_load(original.read_text())
        tls = {"tls_ca": self.network.dir / "identities/tls-cas.pem"}
        if shows_certificate:
            tls |= {n: self.network.dir / path for n, path in settings.items() if "tls_client" in n}
        profile = profile_at(address, original, self.consortium.dir, **tls)
        return self.serve.enter_context(Caller(profile))

    def behind_gate(self):
        """The same user, at the port of an orderer that only its gate should reach."""
        return self.caller_at(self.gates[0].settings["orderer"]["address"])

    def await_peers(self):
        height = self.height
        eventually(lambda: all(height_of(self.network, peer) >= height for peer in self.peers))

    def await_gates(self):
        height = self.height
        eventually(lambda: all(gate.metric("view_height") >= height for gate in self.gates))

    def blocks(self):
        return list(read_blocks(self.network.ledger))

    def audit(self):
        """The report and each valid transaction's class, once the signer's roll-ups are posted."""
        self.consortium.run.ok("signer", "drain")
        listing = self.consortium.dir / "list.csv"
        report = self.consortium.audit({"block": self.height - 1}, "--list", listing)
        with listing.open(newline="") as rows:
            valid = (row for row in csv.DictReader(rows) if row["class"])
            return report, {row["tx_id"].lstrip("'"): row["class"] for row in valid}
