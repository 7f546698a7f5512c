"""An orderer's gate: its configuration and its process."""

import json
import re
import uuid

import yaml

from support.operations import Operations
from support.ports import free_port
from support.proxy import Caller, profile_at


class Gate(Operations):
    """`Gate(serve, consortium, mode="enforce").start()`. `settings` are the file's keys.

    The sandbox's peer is its orderer too. On real Fabric it stands before the first orderer, whose
    identity and TLS certificate it has; that orderer's own port stays open.
    """

    metric_prefix = "selvage_gate"

    def __init__(self, serve, consortium, **settings):
        self._serve, self._consortium = serve, consortium
        self.service = self.tls_ca = None
        self.address = f"127.0.0.1:{free_port()}"
        self.config = consortium.dir / f"gate-{uuid.uuid4().hex}.yaml"
        self.state = self.config.with_suffix(".state")
        self.settings = {
            "listen": self.address,
            "trust": str(consortium.trust),
            "state": str(self.state),
            "operations": "127.0.0.1:0",
            **self._links(consortium.network),
        } | settings

    def _links(self, network):
        node = min(network.dir.glob("nodes/orderer*/orderer.yaml"), default=None)
        if not node:
            profile = yaml.safe_load(network.profile().read_text())
            msp_dir = str(network.profile().parent / profile["msp_dir"])
            return {"orderer": profile["peer"], "msp_id": profile["msp_id"], "msp_dir": msp_dir}
        general, tls = yaml.safe_load(node.read_text())["General"], node.parent / "tls"
        self.tls_ca = str(tls / "ca.crt")
        return {
            "tls_cert": str(tls / "server.crt"),
            "tls_key": str(tls / "server.key"),
            "orderer": {"address": f"127.0.0.1:{general['ListenPort']}", "tls_ca": self.tls_ca},
            "msp_id": general["LocalMSPID"],
            "msp_dir": str(node.parent / "msp"),
        }

    def start(self, **changes):
        """Stops the gate first, if it is running. It keeps its address and its state."""
        if self.service:
            self.service.stop()
        self.settings |= changes
        self.config.write_text(yaml.safe_dump(self.settings))
        self.service = self._serve("gate", "--config", self.config)
        return self

    @property
    def as_orderer(self):
        """For the `orderer` of a proxy's listener."""
        return {"address": self.address, "tls_ca": self.tls_ca} if self.tls_ca else self.address

    def caller(self, org="org1", user="user1", **tls):
        """That user, who dials the gate: for `broadcast` and `stream`."""
        original = self._consortium.network.profile(org, user)
        tls = ({"tls_ca": self.tls_ca} if self.tls_ca else {}) | tls
        profile = profile_at(self.address, original, self._consortium.dir, **tls)
        return self._serve.enter_context(Caller(profile))

    def refused(self):
        """Who was refused, or would have been, the latest first."""
        return json.loads(self.get("/refusals"))["refused"]


def cover_whole_channel(consortium, gates=True, **rule):
    """Puts a rule on the whole channel in place of the consortium's, from the same block."""
    (old,) = yaml.safe_load(consortium.trust.read_text())["rules"]
    first = {"from_block": old.get("from_block", 0)}
    consortium.change_trust(rules=[{"whole_channel": True} | first | rule])
    if gates:
        consortium.change_trust(gates=first)


def code_in(text):
    """The code and the retry advice of a gate's refusal, such as ("old_record", "no"), or None."""
    match = re.search(r"selvage gate refused \(code=(\w+), retry=(yes|no)\): .+; .+", text)
    return match and match.groups()


def outcomes(replies):
    """Of `broadcast`, with a refusal as its status and code: [200, (403, "missing_seal")]."""
    return [(status, code_in(text)[0]) if code_in(text) else status for status, text in replies]
