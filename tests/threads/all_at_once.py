"""Gives every thread of every service work at the same time, for ThreadSanitizer to watch.

pytest takes this file only when it is named, as scripts/test-threads does.
"""

import contextlib
import http.client
import itertools
import signal
import ssl
import uuid
from functools import partial

from e2e.conftest import Network
from support.chores import Chores
from support.consortium import Consortium
from support.follower import Follower
from support.guard import Guard, eventually
from support.msp import credential, write_private
from support.ports import free_port
from support.signer import KEYS, Signer, b64

MODES = ("inline", "rollup", "auto")  # each is also the name of the key that seals so
ROUNDS = 3  # of each job, at least
TRIES = 3
PATIENCE_S = 300


def load_words(mode, *options):
    call = ("asset", "CreateAsset", "{key}", "buyer", "{payload}")
    return ("load", "--json", "--seal", mode, *options, *call)


class SecureSigner(Signer):
    """The consortium's, with more workers than cores and fewer cached keys than busy ones."""

    def __init__(self, serve, consortium):
        assert consortium.signer.stop() == 0
        ca = credential("ca")
        server = credential("signer", issuer=ca, hosts=["127.0.0.1"])
        ca_file = write_private(consortium.dir / "ca.pem", ca.certificate_pem)
        self.context = ssl.create_default_context(cafile=ca_file)
        self.context.verify_flags = ssl.VERIFY_DEFAULT
        service = serve(
            *("signer", *consortium.keystore, "--listen", "127.0.0.1:0"),
            *("--signing-log", consortium.signing_log, "--workers", 4, "--cached-keys", 2),
            *("--tls-cert", write_private(consortium.dir / "tls.pem", server.certificate_pem)),
            *("--tls-key", write_private(consortium.dir / "tls.key", server.key_pem())),
            *("--rollup-trust", consortium.trust, "--rollup-profile", consortium.network.profile()),
            *("--rollup-count", 4, "--rollup-interval", "300ms", "--rollup-drain-timeout", "50s"),
        )
        super().__init__(service, consortium.token)
        consortium.run.env["SELVAGE_SIGNER"] = f"https://{service.address}"
        consortium.run.env["SELVAGE_SIGNER_CA"] = ca_file

    def connect(self):
        link = http.client.HTTPSConnection(self.service.address, timeout=60, context=self.context)
        return contextlib.closing(link)


class Bustle:
    def __init__(self, selvage, serve, folder):
        anywhere = ("--listen", "127.0.0.1:0")
        guarded = f"127.0.0.1:{free_port()}"
        registry = serve("registry", *anywhere, "--id", "registry").address
        upstream = serve("demo", "chaincode", *anywhere, "--id", "asset").address
        chaincodes = (f"--chaincode=selvage-registry={registry}", f"--chaincode=asset={guarded}")
        serve("sandbox", "--dir", folder / "sandbox", *anywhere, *chaincodes)
        network = Network("sandbox", folder / "sandbox", None)
        self.consortium = consortium = Consortium(selvage, serve, network, folder)
        self.run = consortium.run
        self.run.timeout = PATIENCE_S
        self.run.prefix = (
            "nice",
            "-n",
            5,
            *self.run.prefix,
        )  # the commands must not starve the services
        self.signer = SecureSigner(serve, consortium)
        self.signer.call("POST", f"{KEYS}/plain", {"type": "ml-dsa-44"})
        for mode in MODES:
            self.run.ok("signer", "create-key", mode, "--seal-mode", mode)
            consortium.enrol("--key", mode)
        place = {"listen": guarded, "upstream": upstream, "package_id": "asset"}
        pace = {"poll_interval": "250ms", "max_view_age": "2m"}
        self.guard = Guard(serve, consortium, chaincode="asset", **place, **pace).start()
        eventually(self.guard.ready)
        self.witness = ("--witness", consortium.new_key_file("witness", "witness"))
        self.follower = Follower(
            serve,
            *("--trust", consortium.trust, "--profile", network.profile(), "--classical"),
            *("--state", folder / "audit.db", "--checkpoint-out", folder / "checkpoint"),
            *(*self.witness, "--checkpoint-every", "1s", "--threads", 4),
        )
        self.follower.await_event("caught_up")
        self.acknowledged = []  # how many, for each burst
        self._log_numbers = itertools.count(1000)

    def patiently(self, *words):
        """On a busy machine a command can miss one of the services' fixed times."""
        for _ in range(TRIES - 1):
            if (result := self.run(*words)).returncode == 0:
                return result.json()
        return self.run.ok(*words).json()

    def send_burst(self, mode):
        """A steady load would not slow down for a busy machine, and would bury the sandbox."""
        report = self.patiently(*load_words(mode, "--rate=4", "--duration=1s", "--timeout=2m"))
        self.acknowledged.append(report["valid"])

    def start_trickle(self, serve, mode):
        """Returns once its first transaction is on the ledger."""
        prefix = uuid.uuid4().hex
        words = load_words(mode, "--rate=1", f"--duration={PATIENCE_S}s", f"--key-prefix={prefix}")
        load = serve.other(*self.run.prefix, *words, env=self.run.env)
        first = ("query", "asset", "ReadAsset", f"{prefix}-0000000")
        eventually(lambda: self.run(*first).returncode == 0, PATIENCE_S)
        return load

    def sign_and_verify(self):
        batch = [{"input": b64(uuid.uuid4().bytes)} for _ in range(3)]
        signed = self.signer.call("POST", "/v1/transit/sign/plain", {"batch_input": batch}).data
        claim = batch[0] | {"signature": signed["batch_results"][0]["signature"]}
        assert self.signer.call("POST", "/v1/transit/verify/plain", claim).data["valid"]

    def change_keys_and_tokens(self):
        name = f"k{uuid.uuid4().hex}"
        self.signer.create_key(name)
        self.run.ok("signer", "rotate-key", "plain")
        token = self.run.ok("signer", "create-token", name, "--key", name).stdout.strip()
        self.run.ok("signer", "revoke-token", name)
        assert self.signer.seal(name, b"", token).refusal == (403, "invalid_token")

    def enrol_and_revoke(self):
        key = self.consortium.new_key_file(f"k{uuid.uuid4().hex}", "client")
        self.consortium.revoke("--public", key)

    def reload_tls(self):
        self.signer.service.process.send_signal(signal.SIGHUP)

    def rotate_log(self):
        log = self.consortium.signing_log
        log.rename(log.with_suffix(f".{next(self._log_numbers)}"))
        eventually(log.exists, PATIENCE_S)

    def drain(self):
        self.patiently("signer", "drain", "--json")

    def scrape(self):
        with self.signer.connect() as link:
            link.request("GET", "/metrics")
            assert b"selvage_signer_workers 4" in link.getresponse().read()
        for service in (self.guard, self.follower):
            service.get("/metrics")
            service.ready()

    def audit(self):
        options = ("--json", "--threads", 4, "--classical", "--trust", self.consortium.trust)
        report = self.run("audit", *options, self.consortium.network.ledger).json()
        assert report["findings"] == []
        return report

    def checkpoint(self):
        files = ("--trust", self.consortium.trust, "--out", self.consortium.dir / "from-files")
        self.run.ok("checkpoint", *self.witness, *files, self.consortium.network.ledger)


def test_all_at_once(selvage, serve, tmp_path):
    bustle = Bustle(selvage, serve, tmp_path)
    with Chores() as chores:
        for mode in MODES:
            chores.every(0.1, partial(bustle.send_burst, mode))
        for job in (bustle.sign_and_verify, bustle.scrape) * 2:
            chores.every(0.5, job)
        for job in (bustle.change_keys_and_tokens, bustle.reload_tls, bustle.rotate_log):
            chores.every(1, job)
        for job in (bustle.drain, bustle.drain, bustle.enrol_and_revoke):
            chores.every(2, job)
        for job in (bustle.audit, bustle.checkpoint):
            chores.every(4, job)
        bustle.consortium.rotate("--key", "rollup", "--announce", "10s", "--drain", "30s")
        eventually(lambda: chores.fewest_rounds() >= ROUNDS, PATIENCE_S)

    # Each stops while its callers go on.
    load = bustle.start_trickle(serve, "rollup")
    bustle.follower.stop_under_load()
    for service in (bustle.guard.service, bustle.signer.service):
        assert service.stop() == 0, service.stderr[-2000:]
    load.stop(signal.SIGINT)
    assert "reloaded" in bustle.signer.service.stderr
    report = bustle.audit()
    assert report["ok"]
    assert report["transactions"]["verified"] > sum(bustle.acknowledged)


def test_a_follower_is_probed_while_it_loses_its_peer(serve, tmp_path):
    sandbox = serve("sandbox", "--dir", tmp_path, "--listen", "127.0.0.1:0")
    follower = Follower(serve, "--profile", Network("sandbox", tmp_path, None).profile())
    eventually(follower.ready, PATIENCE_S)
    with Chores() as chores:
        chores.every(0.01, follower.ready)
        assert sandbox.stop() == 0
        eventually(lambda: not follower.ready(), PATIENCE_S)
    assert follower.service.stop() == 0, follower.service.stderr
