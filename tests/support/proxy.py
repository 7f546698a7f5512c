"""A proxy's configuration and process, and a caller that shows what it answers."""

import re
import time
import uuid

import grpc
import yaml

from support.operations import Operations
from support.program import TIMEOUT_S
from support.user import User
from support.wire import field, one

BROADCAST = "orderer.AtomicBroadcast/Broadcast"
ANYWHERE = "127.0.0.1:0"
CONFIG_UPDATE, DELIVER_SEEK_INFO = 2, 5


class Proxy(Operations):
    """Seals for a consortium's channel with its signer. `settings` are the file's keys."""

    metric_prefix = "selvage_proxy"

    def __init__(self, serve, consortium, **settings):
        self._serve, self._consortium = serve, consortium
        self.service = None
        self.config = consortium.dir / f"proxy-{uuid.uuid4().hex}.yaml"
        channel = {"trust": str(consortium.trust), "profile": str(consortium.network.profile())}
        self.settings = {
            "listeners": [{"listen": ANYWHERE}],
            "channels": [channel],
            "operations": ANYWHERE,
        } | settings

    def start(self, **changes):
        """Stops the proxy first, if it is running."""
        if self.service:
            self.service.stop()
        self.settings |= changes
        self.config.write_text(yaml.safe_dump(self.settings))
        self.service = self._serve("proxy", "--config", self.config, env=self._consortium.run.env)
        count = len(self.settings["listeners"])
        self.addresses = self.service.wait_for(r"listening on (\S+)\n" * count).groups()
        return self

    def profile(self, org="org1", user="user1", listener=0, **changes):
        """That user's profile, with a listener in the peer's place."""
        original = self._consortium.network.profile(org, user)
        return profile_at(self.addresses[listener], original, self._consortium.dir, **changes)

    def caller(self, *who, **options):
        return self._serve.enter_context(Caller(self.profile(*who, **options)))


def profile_at(address, original, folder, **changes):
    settings = yaml.safe_load(original.read_text())
    kept = {name: settings[name] for name in ("channel", "msp_id")}
    kept |= {"peer": address, "msp_dir": str(original.parent / settings["msp_dir"])}
    path = folder / f"{uuid.uuid4().hex}.yaml"
    path.write_text(yaml.safe_dump(kept | {name: str(value) for name, value in changes.items()}))
    return path


class Caller(User):
    """Its failures are grpcio's own, with their status."""

    metadata = ()
    timeout_s = TIMEOUT_S

    def write(self, asset, data="linen"):
        return self.propose("asset", "CreateAsset", asset, "buyer", data)

    def envelope(self, proposal):
        """Endorsed and signed."""
        return self.signed(self.endorse(proposal))

    def send(self, envelope):
        """Submit, of any bytes."""
        return self._call("gateway.Gateway/Submit", field(2, self.channel) + field(3, envelope))

    def commit(self, proposal):
        """Its id and block, once it is valid."""
        self.send(self.envelope(proposal))
        return self.committed(proposal)

    def committed(self, proposal):
        request = field(1, proposal.tx_id) + field(2, self.channel) + field(3, self.creator)
        answer = self._call("gateway.Gateway/CommitStatus", self.signed(request))
        assert not one(answer, 1)
        return {"tx_id": proposal.tx_id.decode(), "block": one(answer, 2)}

    def stream(self, method, requests):
        call = self._peer.stream_stream(f"/{method}")
        return call(iter(requests), timeout=TIMEOUT_S, metadata=self.metadata)

    def broadcast(self, *envelopes):
        """Each reply's status and text."""
        replies = self.stream(BROADCAST, envelopes)
        return [(one(reply, 1), one(reply, 2).decode()) for reply in replies]

    def signed_as(self, kind, data, more_header=b""):
        channel = field(1, kind) + field(3, field(1, int(time.time()))) + field(4, self.channel)
        author = field(1, self.creator) + field(2, uuid.uuid4().bytes)
        header = field(1, channel + more_header) + field(2, author)
        return self.signed(field(1, header) + field(2, data))

    def seek(self, number, tls_cert_hash=b""):
        position = field(3, field(1, number))
        binding = tls_cert_hash and field(8, tls_cert_hash)
        return self.signed_as(DELIVER_SEEK_INFO, field(1, position) + field(2, position), binding)

    def _call(self, method, request):
        call = self._peer.unary_unary(f"/{method}")
        return call(request, timeout=self.timeout_s, metadata=self.metadata)


def code_in(text):
    """The code and the retry advice of the proxy's refusal, such as ("no_key", "no"), or None."""
    match = re.match(r"selvage proxy refused \(code=(\w+), retry=(yes|no)\): .+; .+", text)
    return match and match.groups()


def failure(call, *args):
    """The error that a call must end with."""
    try:
        call(*args)
    except grpc.RpcError as error:
        return error
    raise AssertionError("the call succeeded")


def refusal(call, *args):
    """Its status and the proxy's code, such as ("UNAVAILABLE", "stopping")."""
    error = failure(call, *args)
    assert code_in(error.details()), error.details()
    code, retry = code_in(error.details())
    assert (retry == "yes") == (error.code() == grpc.StatusCode.UNAVAILABLE)
    return error.code().name, code
