"""Two organisations that have adopted Selvage: their roots, their trust file and a signer."""

import time

import yaml

from support.program import Program


class Consortium:
    """Its rules start at the network's next block, so several can share one network in turn."""

    def __init__(self, selvage, serve, network, folder):
        self.network = network
        self.dir = folder
        self.trust = folder / "trust.yaml"
        self.roots = {org: folder / f"{org}-root.key" for org in ("org1", "org2")}

        passphrase = folder / "passphrase"
        passphrase.touch(mode=0o600)
        passphrase.write_text("warp and weft and selvage\n")
        keystore = ("--keystore", folder / "signer.db", "--passphrase-file", passphrase)
        self.token = selvage.ok("signer", "init", *keystore).stdout.strip()
        self.signer = serve("signer", *keystore, "--listen", "127.0.0.1:0")
        self.run = Program(
            *selvage.prefix,
            env={
                "SELVAGE_SIGNER": self.signer.address,
                "SELVAGE_TOKEN": self.token,
                "SELVAGE_PROFILE": network.profile("org1", "user1"),
            },
        )

        pins = []
        for org, root in self.roots.items():
            self.run.ok("root", "create", "--out", root)
            pins += ["--root", f"{org.title()}MSP={root.with_suffix('.pub')}"]
        self.run.ok("trust", "create", *pins, "--require", "asset", "--out", self.trust)

    def record(self, command, *options, authority=None):
        """Runs `enrol` or `revoke`, by default under Org1's root."""
        signing = ("--trust", self.trust, "--authority", authority or self.roots["org1"])
        return self.run(command, *signing, "--json", *options)

    def enrol(self, *options, **by):
        return _succeeded(self.record("enrol", *options, **by))

    def revoke(self, *options, **by):
        return _succeeded(self.record("revoke", *options, **by))

    def new_client(self, name, *options, algorithm="ml-dsa-65", **by):
        self.run.ok("signer", "create-key", name, "--algorithm", algorithm)
        return self.enrol("--key", name, *options, **by)

    def new_issuer(self, name):
        key = self.dir / f"{name}.key"
        self.run.ok("key", "generate", "--out", key)
        self.enrol("--public", key, "--role", "issuer")
        return key

    def write(self, asset, *options):
        """Creates an asset, and gives the JSON of the commit."""
        call = ("asset", "CreateAsset", asset, "buyer", "linen")
        return self.run.ok("submit", "--json", *options, *call).json()

    def change_rule(self, **changes):
        trust = yaml.safe_load(self.trust.read_text())
        trust["rules"][0] |= changes
        self.trust.write_text(yaml.safe_dump(trust))

    def audit(self, through):
        """The report once the audited peer has the block of `through`, a commit on any peer."""
        for _ in range(100):
            result = self.run("audit", "--json", "--trust", self.trust, self.network.ledger)
            report = result.json()
            if report["height"] > through["block"]:
                assert result.returncode == (0 if report["ok"] else 1), result.stderr
                return report
            time.sleep(0.1)
        raise TimeoutError(f"the peer never got block {through['block']}")


def _succeeded(result):
    assert result.returncode == 0, result.stderr
    return result.json()


def findings(report):
    return sorted(
        (finding["block"], finding["kind"], finding["tx_id"]) for finding in report["findings"]
    )


def finding(kind, commit):
    return (commit["block"], kind, commit["tx_id"])
