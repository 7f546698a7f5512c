"""docs/security.md, on real Fabric: what a forger of ECDSA gets committed, and what shows of it."""

import json
import shutil

import pytest

from support.block_files import read_blocks
from support.channel_update import add_policy
from support.consortium import Consortium, findings
from support.forger import Forger, with_seal_of
from support.guard import eventually, refusal_in
from support.rollups import Footprint, new_rolling_client, start_rolling
from support.service import Services
from support.user import VALID, RefusedError, User
from support.wire import one

pytestmark = pytest.mark.fabric

REGISTRY = "selvage-registry"
MODES = ("inline", "rollup")
DUPLICATE_ID, MVCC_CONFLICT = 9, 11


def adopt(selvage, serve, network, folder):
    """A consortium with a key for Org1's user1 in each mode, named after it."""
    consortium = Consortium(selvage, serve, network, folder)
    start_rolling(serve, consortium)
    consortium.key_ids = {
        "inline": consortium.new_client("inline")["key_id"],
        "rollup": new_rolling_client(consortium, "rollup")["key_id"],
    }
    return consortium


def await_guard(network, expected):
    """Until each organisation's peer has dialled what is at the chaincode's address now."""
    for org in ("org1", "org2"):
        with User(network.profile(org)) as user:
            unsealed = user.signed(bytes(user.propose("asset", "CreateAsset", "unsent", "a", "b")))

            def has_switched(user=user, unsealed=unsealed):
                answer = user.process(unsealed)
                return "code=missing_seal" in answer.message if expected else answer.status == 200

            eventually(has_switched)


class Scene:
    """`asset` behind an enforcing guard, its honest user, and a forger who poses as that user."""

    def __init__(self, selvage, serve, network, folder):
        self.network = network
        self.consortium = adopt(selvage, serve, network, folder)
        self.forger = Forger(serve, network, folder)
        self.user = self.forger.victim

    def create(self, asset, owner):
        return self.user.propose("asset", "CreateAsset", asset, owner, "linen")

    def owner(self, asset):
        return json.loads(self.user.evaluate(self.user.propose("asset", "ReadAsset", asset)))[
            "owner"
        ]

    def refusal(self, proposal):
        """The guard's code for a proposal that goes the usual way."""
        with pytest.raises(RefusedError) as error:
            self.user.endorse(proposal)
        return refusal_in(str(error.value))[0]

    def drain(self, consortium, sealed):
        """Returns once the ledger has the roll-up of that seal."""
        consortium.run.ok("signer", "drain")
        key_id, after = one(sealed.input, 1001, 2), self.block_of(sealed)
        eventually(
            lambda: any(
                key_id in rollup
                for block in read_blocks(self.network.ledger)
                if block.number > after
                for call in block.valid_calls
                for rollup in call.rollups
            )
        )

    def block_of(self, proposal):
        (number,) = (
            block.number
            for block in read_blocks(self.network.ledger)
            if proposal.tx_id.decode() in (call.tx_id for call in block.valid_calls)
        )
        return number

    def honest(self, asset, mode):
        sealed = self.create(asset, "buyer").sealed_by(self.consortium.api, mode)
        assert self.user.transact(sealed) == VALID
        if mode == "rollup":
            self.drain(self.consortium, sealed)
        return sealed

    def steal(self, proposal, asset):
        """Goes around the guard, and gives the block. Fabric accepts it, and the state changes."""
        stolen = json.dumps({"id": asset, "owner": "thief", "payload": "linen"})
        assert self.forger.commit(proposal, "asset", asset, stolen) == VALID
        assert self.owner(asset) == "thief"
        return self.block_of(proposal)

    def audit(self, since):
        """The report, less the findings of earlier tests."""
        report = self.consortium.audit({"block": since})
        return report | {"findings": [f for f in report["findings"] if f["block"] >= since]}

    def assert_named(self, proposal, block, kind):
        report = self.audit(block)
        assert (report["ok"], findings(report)) == (False, [(block, kind, proposal.tx_id.decode())])


@pytest.fixture(scope="class")
def scene(selvage, fabric_network, tmp_path_factory):
    with Services() as serve:
        scene = Scene(selvage, serve, fabric_network, tmp_path_factory.mktemp("honest"))
        serve.callback(await_guard, fabric_network, expected=False)
        serve.callback(fabric_network.net.ok, "unguard")
        fabric_network.net.ok("guard", "enforce", scene.consortium.trust)
        await_guard(fabric_network, expected=True)
        yield scene


@pytest.fixture(scope="class")
def impostors(selvage, fabric_network, tmp_path_factory):
    """The forger's own roots and signer, which enrol keys to the victim on the true ledger."""
    with Services() as serve:
        yield adopt(selvage, serve, fabric_network, tmp_path_factory.mktemp("impostors"))


class TestAForgerOfEcdsa:
    def test_writes_without_a_seal(self, scene, key):
        scene.honest(key, "inline")
        unsealed = scene.user.propose("asset", "TransferAsset", key, "thief")
        assert scene.refusal(unsealed) == "missing_seal"
        scene.assert_named(unsealed, scene.steal(unsealed, key), "missing_seal")

    def test_names_another_chaincode_and_writes_the_protected_one(self, scene, key):
        elsewhere = scene.user.propose(REGISTRY, "put")
        scene.assert_named(elsewhere, scene.steal(elsewhere, key), "missing_seal")

    def test_copies_an_inline_seal(self, scene, key):
        copy = with_seal_of(scene.honest(key, "inline"), scene.create(key, "thief"))
        assert scene.refusal(copy) == "bad_signature"
        scene.assert_named(copy, scene.steal(copy, key), "bad_signature")

    def test_cannot_commit_a_sealed_request_again(self, scene, key):
        sealed = scene.honest(key, "inline")
        scene.forger.commit(sealed, "asset", key, "{}")  # the status is that of the first

        def codes():
            blocks = read_blocks(scene.network.ledger)
            pairs = (pair for b in blocks for pair in zip(b.envelopes, b.codes, strict=True))
            return [code for envelope, code in pairs if sealed.tx_id in envelope]

        eventually(lambda: codes() == [VALID, DUPLICATE_ID])
        assert (scene.owner(key), scene.audit(scene.block_of(sealed))["findings"]) == ("buyer", [])

    @pytest.mark.parametrize("mode", MODES)
    def test_seals_under_an_enrolment_of_its_own(self, scene, impostors, key, mode):
        sealed = scene.create(key, "thief").sealed_by(impostors.api, mode)
        assert scene.refusal(sealed) == "unknown_key"
        block = scene.steal(sealed, key)
        if mode == "rollup":
            scene.drain(impostors, sealed)
        scene.assert_named(sealed, block, "unknown_key")
        # Nothing but the root gives it away: under the forger's own trust file, it is good.
        assert block not in [
            item["block"] for item in impostors.audit({"block": block})["findings"]
        ]

    def test_changes_the_result_of_a_sealed_request_unnoticed(self, scene, key):
        """The limit that the manual states: a seal covers the request, not the writes."""
        before = scene.audit(0)["transactions"]["verified"]
        intercepted = scene.create(key, "buyer").sealed_by(scene.consortium.api, "inline")
        report = scene.audit(scene.steal(intercepted, key))
        assert (report["findings"], report["transactions"]["verified"]) == ([], before + 1)

    def test_copies_a_seal_in_roll_up_mode(self, scene, key):
        copy = with_seal_of(scene.honest(key, "rollup"), scene.create(key, "thief"))
        assert scene.refusal(copy) == "bad_signature"
        block, tx_id = scene.steal(copy, key), copy.tx_id.decode()
        report = scene.audit(block)
        assert (report["ok"], report["findings"]) == (False, [])
        (pending,) = (item for item in report["notices"] if item["kind"] == "pending_seal")
        assert tx_id in pending["message"]

        # It posts the honest roll-up again, as it is and then with its own digest.
        key_id = scene.consortium.key_ids["rollup"]
        (honest,) = Footprint(scene.network.ledger, key_id).postings[-1].rollups
        forged = honest.removesuffix(one(honest, 5)) + copy.seal_digest
        replay, posting = (scene.user.propose(REGISTRY, "put", item) for item in (honest, forged))
        assert (scene.user.transact(replay), scene.user.transact(posting)) == (VALID, VALID)
        scene.consortium.change_trust(rollup_deadline_blocks=1)
        report = scene.audit(block)
        assert findings(report) == [(block, "overdue_seal", tx_id)]
        (notice,) = (each for each in report["notices"] if each["kind"] == "forged_rollup")
        assert posting.tx_id.decode() in notice["message"]


@pytest.mark.skipif(not shutil.which("configtxlator"), reason="configtxlator is not on PATH")
def test_an_honest_ledger_gives_no_finding(selvage, serve, fabric_network, tmp_path, key):
    consortium = adopt(selvage, serve, fabric_network, tmp_path)
    user = serve.enter_context(User(fabric_network.profile()))
    for mode in MODES:
        call = ("asset", "CreateAsset", f"{key}-{mode}", "buyer", "linen")
        rivals = [user.propose(*call).sealed_by(consortium.api, mode) for _ in range(2)]
        endorsed = [(rival, user.endorse(rival)) for rival in rivals]
        assert [user.submit(*each) for each in endorsed] == [VALID, MVCC_CONFLICT]
        (revoked,) = consortium.rotate("--key", mode, "--announce=0s", "--drain=0s")["revoked"]
        assert revoked["key_id"] == consortium.key_ids[mode]

    add_policy(fabric_network, f"Policy{key}", tmp_path)
    eventually(
        lambda: f"Policy{key}".encode() in list(read_blocks(fabric_network.ledger))[-1].envelopes[0]
    )
    for mode in MODES:
        last = consortium.write(f"{key}-{mode}-later", "--seal", mode)
    consortium.run.ok("signer", "drain")
    report = consortium.audit({"block": last["block"] + 1})
    assert (report["ok"], report["findings"], report["transactions"]["verified"]) == (True, [], 4)
