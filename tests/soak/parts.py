"""The services under test, each with the same few handles."""

import re
import signal
import threading
from functools import partial

from soak.gauge import Gauge
from soak.judge import Callers
from support.follower import Follower
from support.guard import Guard
from support.operations import Operations
from support.program import Program
from support.rollups import start_rolling

# The signer, the guard and the follower depend on it. Clients use Org1's, and go on without it.
PEER = "peer0.org2"


class Part:
    """`operations` has its process, its probes and its metrics."""

    name = None
    callers = Callers()
    callers_metric = None

    def __init__(self, folder):
        self.life = 1
        self.steady = threading.Lock()  # held while there may be no process to ask
        self.gauge = Gauge(folder, self.name)
        self._folder = folder

    @property
    def service(self):
        return self.operations.service

    def restart(self, signal_number):
        with self.steady:
            assert self.service.process.poll() is None, f"{self.name} died\n{self.service.stderr}"
            if signal_number == signal.SIGKILL:
                self.service.kill()
            else:
                self.stop()
            self.keep_log()
            self.life += 1
            self.start()

    def stop(self):
        assert self.service.stop() == 0, self.service.stderr[-2000:]

    def keep_log(self):
        log = self._folder / f"{self.name}-{self.life}.log"
        log.write_text(self.service.stdout + self.service.stderr)

    def sample(self):
        callers = int(self.operations.metric(self.callers_metric)) if self.callers_metric else 0
        return self.gauge.measure(self.service.process.pid, callers)


class SignerOperations(Operations):
    metric_prefix = "selvage_signer"

    def __init__(self, service):
        self.service = service

    @property
    def operations_address(self):
        return self.service.address


class SignerPart(Part):
    name = "signer"
    callers = Callers(most=2 * 8 + 2, descriptors=1)  # two loads' senders, a command and the scrape
    callers_metric = "connections"

    def __init__(self, serve, consortium):
        super().__init__(consortium.dir)
        self._signer = start_rolling(partial(serve, env=self.gauge.env), consortium, interval="5s")
        self.signing_log = self._signer.signing_log
        self.operations = SignerOperations(self._signer.service)

    def start(self):
        self.operations = SignerOperations(self._signer.start().service)


class GuardPart(Part):
    name = "guard"
    callers = Callers(most=4, descriptors=2)  # each peer has a stream of its own to the chaincode
    callers_metric = "peers"

    def __init__(self, serve, consortium, place):
        super().__init__(consortium.dir)
        channel = {
            "trust": str(consortium.trust),
            "profile": str(consortium.network.profile("org2")),
        }
        gauged = partial(serve, env=self.gauge.env)
        self.operations = Guard(gauged, consortium, chaincode="asset", channels=[channel], **place)
        self.start()

    def start(self):
        self.operations.start()


class NodePart(Part):
    """The launcher's gate, endorser or proxy, which runs under the gauge from now on."""

    callers = Callers(most=32, descriptors=1)  # with the connections that it opens itself

    def __init__(self, folder, node):
        self.name = node.kind
        super().__init__(folder)
        self.operations, node.env = node, self.gauge.env
        self.start()

    def start(self):
        self.operations.start()

    def sample(self):
        pid = self.service.process.pid
        sockets = Program("ss").ok("-Htnp", "state", "established").stdout
        return self.gauge.measure(pid, sockets.count(f",pid={pid},"))


class FollowerPart(Part):
    name = "follower"

    def __init__(self, serve, consortium):
        super().__init__(consortium.dir)
        self.checkpoint = consortium.dir / "checkpoint"
        witness = consortium.dir / "witness.key"
        trust = ("--trust", consortium.trust)
        root = consortium.roots["org1"]
        consortium.run.ok("witness", "create", *trust, "--authority", root, "--out", witness)
        self._serve = serve
        self._options = (
            *trust,
            *("--profile", consortium.network.profile("org2")),
            *("--state", consortium.dir / "audit.db"),
            *("--witness", witness, "--checkpoint-out", self.checkpoint),
            *("--checkpoint-every", "5s"),
        )
        self.start()

    def start(self):
        self.operations = Follower(self._serve, *self._options, env=self.gauge.env)
        self.operations.await_event("caught_up")

    def stop(self):
        self.operations.stop_under_load()

    def counts(self):
        """Its height and its transactions by class, from one scrape."""
        text = self.operations.get("/metrics")
        counts = re.findall(r'^selvage_audit_transactions\{class="(\w+)"\} (\d+)$', text, re.M)
        height = re.search(r"^selvage_audit_height (\d+)$", text, re.M)[1]
        return {"height": int(height)} | {name: int(count) for name, count in counts}
