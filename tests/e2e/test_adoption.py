"""The steps of docs/adoption.md, forth and back, on real Fabric while clients keep writing."""

import re
import urllib.request

import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually, refusal_in
from support.load import Caller, Load
from support.network import Network
from support.ports import free_port

pytestmark = [pytest.mark.fabric, pytest.mark.slow]

GUARD_OPERATIONS = 28  # ports after the network's base


class Adoption:
    """The consortium's operators. `rules` are those of the trust file that the auditor has."""

    def __init__(self, consortium, load):
        self.consortium = consortium
        self.network = consortium.network
        self.load = load
        self.rules = []
        self._write(consortium.trust, self.rules)

    def start_sealing(self, caller, org):
        name = caller.profile.stem
        self.consortium.new_client(
            name, "--profile", caller.profile, authority=self.consortium.roots[org]
        )
        caller.seal = name
        self.load.go_on()

    def observe(self, msp_id):
        """Tries out a rule that the auditor does not have yet."""
        draft = self.consortium.dir / "draft.yaml"
        self._write(draft, [*self.rules, {"chaincode": "asset", "msp_ids": [msp_id]}])
        self.guard("observe", draft)

    def rehearse(self, msp_id):
        """What the audit would find if that organisation's rule began now."""
        draft = self.consortium.dir / "draft.yaml"
        self._write(draft, [*self.rules, self._rule_from_now(msp_id)])
        self.load.go_on()
        audit = self.consortium.run("audit", "--json", "--trust", draft, self.network.ledger)
        return {finding["kind"] for finding in audit.json()["findings"]}

    def enforce(self, msp_id):
        self.rules.append(self._rule_from_now(msp_id))
        self._write(self.consortium.trust, self.rules)
        self.guard("enforce")

    def end_rules(self):
        end = self.load.newest["block"]
        self._write(self.consortium.trust, [rule | {"to_block": end} for rule in self.rules])

    def guard(self, mode, trust=None):
        self.network.net.ok("guard", mode, trust or self.consortium.trust)
        self.load.go_on()

    def unsealed_callers(self):
        """For each common name, how many of its writes the guard has found without a seal."""
        url = f"http://127.0.0.1:{self.network.port_base + GUARD_OPERATIONS}/metrics"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(url, timeout=10) as response:
            series = r'^\w+_refusals_total\{code="missing_seal".*CN=([^,"]+).* (\d+)$'
            return dict(re.findall(series, response.read().decode(), re.M))

    def refusal_of_unsealed(self, org):
        """The guard's answer to one more write, which has no seal."""
        profile = ("--profile", self.network.profile(org))
        result = self.consortium.run("submit", *profile, *create(f"stray-{len(self.load.commits)}"))
        return refusal_in(result.stderr)

    def _rule_from_now(self, msp_id):
        start = self.load.newest["block"] + 1
        return {"chaincode": "asset", "msp_ids": [msp_id], "from_block": start}

    def _write(self, path, rules):
        trust = yaml.safe_load(self.consortium.trust.read_text())
        path.write_text(yaml.safe_dump(trust | {"rules": rules}))


def create(key):
    return ("asset", "CreateAsset", key, "buyer", "linen")


@pytest.fixture
def fabric(selvage, tmp_path):
    with Network(tmp_path / "network") as network:
        network.up("--leveldb", "--chaincodes", "asset")
        yield network


def test_a_running_network_adopts_selvage_and_steps_back(selvage, serve, fabric, tmp_path):
    users = (("org1", "user1"), ("org1", "admin"), ("org2", "user1"))
    shop, forgotten, partner = (Caller(selvage, fabric.profile(*user), create) for user in users)
    package = (fabric.dir / "chaincodes/asset/committed").read_text()
    refused = ("missing_seal", "no")

    with Load(shop, forgotten, partner) as load:
        load.go_on()

        # 1. The registry and the trust file
        address = f"127.0.0.1:{free_port()}"
        serve("registry", "--listen", address, "--id", fabric.deploy("selvage-registry", address))
        consortium = Consortium(selvage, serve, fabric, tmp_path)
        adoption = Adoption(consortium, load)
        for caller in load.callers:
            caller.run = consortium.run  # which knows the signer

        # 2. Seals, for all of Org1's callers that anyone remembers
        adoption.start_sealing(shop, "org1")

        # 3. Observe, until nobody is named any more
        adoption.observe("Org1MSP")
        assert list(eventually(adoption.unsealed_callers)) == ["Admin@org1.example.com"]
        adoption.start_sealing(forgotten, "org1")
        named = adoption.unsealed_callers()
        load.go_on()
        assert adoption.unsealed_callers() == named

        # 4. Enforce, while Org2 goes on without seals
        adoption.enforce("Org1MSP")
        assert adoption.refusal_of_unsealed("org1") == refused
        assert not partner.commits[-1]["sealed"]

        # The next organisation
        assert adoption.rehearse("Org2MSP") == {"missing_seal"}
        adoption.start_sealing(partner, "org2")
        assert adoption.rehearse("Org2MSP") == set()
        adoption.enforce("Org2MSP")
        assert adoption.refusal_of_unsealed("org2") == refused

        # And back: to observe, to no guard, to no rule, to no seals
        adoption.guard("observe")
        fabric.net.ok("unguard")
        load.go_on()
        adoption.end_rules()
        for caller in load.callers:
            caller.seal = None
        load.go_on()

    print(load.summary())
    report = consortium.audit(through=load.newest)
    assert (report["ok"], report["findings"]) == (True, [])
    assert report["transactions"]["verified"] == sum(commit["sealed"] for commit in load.commits)
    assert report["transactions"]["invalid"] == 0
    assert (fabric.dir / "chaincodes/asset/committed").read_text() == package
