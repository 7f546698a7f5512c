"""Organisations that have adopted Selvage: their roots, their trust file and a signer."""

import copy
import subprocess
import time
from contextlib import contextmanager

import yaml

from support.program import Program, clean_environment, command_line
from support.signer import Keystore, Signer

NO_SIGNER = {"SELVAGE_SIGNER": None, "SELVAGE_TOKEN": None}


class Consortium:
    """Its rules start at the network's next block, so several can share one network in turn."""

    def __init__(
        self, selvage, serve, network, folder, root_algorithm="ml-dsa-65", trust_version=2
    ):
        self.trust_version = trust_version
        self.network = network
        self.ledger, self.channel_options = None, ()
        self.dir = folder
        self.trust = folder / "trust.yaml"
        self.cache = folder / "cache"
        orgs = [org for org in ("org1", "org2", "org3") if network.profile(org).exists()]
        self.roots = {org: folder / f"{org}-root.key" for org in orgs}

        keystore = Keystore(selvage, folder)
        self.keystore, self.token = keystore.options, keystore.token
        self.signing_log = folder / "signing.log"
        options = ("--listen", "127.0.0.1:0", "--signing-log", self.signing_log)
        self.signer = serve("signer", *self.keystore, *options)
        self.run = Program(
            *selvage.prefix,
            env={
                "SELVAGE_SIGNER": self.signer.address,
                "SELVAGE_TOKEN": self.token,
                "SELVAGE_PROFILE": network.profile("org1", "user1"),
                "XDG_CACHE_HOME": self.cache,
            },
        )

        for root in self.roots.values():
            self.run.ok("root", "create", "--algorithm", root_algorithm, "--out", root)
        self._create_trust(self.trust)

    def _create_trust(self, path, *options):
        pins = (
            f"--root={org.title()}MSP={root.with_suffix('.pub')}"
            for org, root in self.roots.items()
        )
        options += ("--file-version", self.trust_version)
        self.run.ok("trust", "create", *pins, "--require", "asset", "--out", path, *options)

    def on_channel(self, channel):
        """The same roots and the same signer, with a trust file for another channel."""
        other = copy.copy(self)
        other.trust = self.dir / f"trust-{channel.name}.yaml"
        other.ledger, other.channel_options = channel.ledger, ("--channel", channel.name)
        self._create_trust(other.trust, *other.channel_options)
        return other

    def words(self, command, *options, authority=None, issuer=None):
        """The arguments of `enrol`, `revoke` or `rotate`, by default under Org1's root."""
        by = ("--issuer", issuer) if issuer else ("--authority", authority or self.roots["org1"])
        return (command, "--trust", self.trust, *by, "--json", *options)

    def record(self, command, *options, env=None, **by):
        return self.run(*self.words(command, *options, **by), env=env)

    @contextmanager
    def killed_afterwards(self, *words):
        """Runs a command in the background for as long as the block lasts."""
        command = command_line([*self.run.prefix, *words])
        env = clean_environment(self.run.env)
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()

    @property
    def api(self):
        return Signer(self.signer, self.token)

    def listed(self, name):
        """The key's enrolment on this channel, as the signer has it."""
        listing = self.run.ok("signer", "list-keys", "--trust", self.trust, "--json").json()
        return listing["key_info"][name]["enrolment"]

    def rotate(self, *options, **by):
        return _succeeded(self.record("rotate", *options, **by))

    def new_issuer_on_signer(self, name):
        self.run.ok("signer", "create-key", name, "--role", "issuer")
        self.enrol("--key", name)
        return name

    def enrol(self, *options, **by):
        return _succeeded(self.record("enrol", *options, **by))

    def revoke(self, *options, **by):
        return _succeeded(self.record("revoke", *options, **by))

    def new_client(self, name, *options, algorithm="ml-dsa-65", **by):
        self.run.ok("signer", "create-key", name, "--algorithm", algorithm)
        return self.enrol("--key", name, *options, **by)

    def new_key_file(self, name, role, algorithm="ml-dsa-65", **by):
        key = self.dir / f"{name}.key"
        self.run.ok("key", "generate", "--algorithm", algorithm, "--out", key)
        self.enrol("--public", key, "--role", role, **by)
        return key

    def new_issuer(self, name):
        return self.new_key_file(name, "issuer")

    def write(self, asset, *options):
        """Creates an asset, and gives the JSON of the commit."""
        call = ("asset", "CreateAsset", asset, "buyer", "linen")
        return self.run.ok("submit", "--json", *self.channel_options, *options, *call).json()

    def change_trust(self, **changes):
        self.trust.write_text(yaml.safe_dump(yaml.safe_load(self.trust.read_text()) | changes))

    def change_rule(self, **changes):
        trust = yaml.safe_load(self.trust.read_text())
        trust["rules"][0] |= changes
        self.trust.write_text(yaml.safe_dump(trust))

    def audit(self, through, *options):
        """The report once the audited peer has the block of `through`, a commit on any peer."""
        for _ in range(100):
            result = self.run(
                "audit",
                "--json",
                *options,
                "--trust",
                self.trust,
                self.ledger or self.network.ledger,
            )
            report = result.json()
            if report["height"] > through["block"]:
                assert result.returncode == (0 if report["ok"] else 1), result.stderr
                return report
            time.sleep(0.1)
        raise TimeoutError(f"the peer never got block {through['block']}")


def _succeeded(result):
    assert result.returncode == 0, result.stderr
    return result.json()


def refusal(result):
    return result.returncode, result.json()["error"]["message"]


def wait_until(condition, process):
    """Until a process in the background has brought the condition about."""
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


def findings(report):
    return sorted(
        (finding["block"], finding["kind"], finding["tx_id"]) for finding in report["findings"]
    )


def finding(kind, commit):
    return (commit["block"], kind, commit["tx_id"])
