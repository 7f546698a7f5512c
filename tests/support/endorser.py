"""A peer's endorser: its key, its configuration and its process."""

import re
import uuid

import yaml

from support.operations import Operations
from support.ports import free_port
from support.proxy import Caller, profile_at

RESPONSE_SEAL, RESPONSE_SALT = 1001, 1002


class Endorser(Operations):
    """`Endorser(serve, consortium, "peer0.org2").enrol().start()`. `settings` are the file's keys.

    On real Fabric it serves with its peer's own TLS certificate. The sandbox has only peer0.org1.
    """

    metric_prefix = "selvage_endorser"

    def __init__(self, serve, consortium, peer="peer0.org1", **settings):
        self._serve, self._consortium = serve, consortium
        self.peer, self.org = peer, peer.partition(".")[2]
        self.service = self.enrolment = None
        self.address = f"127.0.0.1:{free_port()}"
        self.config = consortium.dir / f"endorser-{uuid.uuid4().hex}.yaml"
        (self.identity,) = consortium.network.dir.glob(f"*/*/*/peers/{peer}.*")
        (self.certificate,) = (self.identity / "msp/signcerts").iterdir()
        self.settings = {
            "listen": self.address,
            "trust": str(consortium.trust),
            "operations": "127.0.0.1:0",
            **self._links(consortium.network),
        } | settings

    def _links(self, network):
        tls = self.identity / "tls"
        if not tls.is_dir():
            return {"peer": yaml.safe_load(network.profile().read_text())["peer"]}
        core = yaml.safe_load((network.dir / "nodes" / self.peer / "core.yaml").read_text())
        return {
            "tls_cert": str(tls / "server.crt"),
            "tls_key": str(tls / "server.key"),
            "peer": {"address": core["peer"]["address"], "tls_ca": str(tls / "ca.crt")},
        }

    def enrol(self, *key_options, address=None, also=()):
        """Makes a key on the consortium's signer, named as the peer is, and enrols it.

        `also` are the trust files of further channels.
        """
        consortium = self._consortium
        consortium.run.ok("signer", "create-key", self.peer, "--role", "endorser", *key_options)
        holder = ("--cert", self.certificate, "--address", address or self.address)
        holder += ("--profile", consortium.network.profile(self.org))
        holder += tuple(f"--trust={trust}" for trust in also)
        root = consortium.roots[self.org]
        self.enrolment = consortium.enrol("--key", self.peer, *holder, authority=root)
        return self

    def start(self, **changes):
        """Stops the endorser first, if it is running. It keeps its address."""
        if self.service:
            self.service.stop()
        self.settings |= changes
        self.config.write_text(yaml.safe_dump(self.settings))
        self.service = self._serve(
            "endorser", "--config", self.config, env=self._consortium.run.env
        )
        return self

    def caller(self, org="org1", user="user1"):
        """That user, who dials the endorser as a peer."""
        tls = {"tls_ca": self.identity / "tls/ca.crt"} if "tls_cert" in self.settings else {}
        original = self._consortium.network.profile(org, user)
        profile = profile_at(self.address, original, self._consortium.dir, **tls)
        return self._serve.enter_context(Caller(profile))


def code_in(text):
    """The code and the retry advice of an endorser's refusal, such as ("no_key", "no"), or None."""
    match = re.search(r"selvage endorser refused \(code=(\w+), retry=(yes|no)\): .+; .+", text)
    return match and match.groups()
