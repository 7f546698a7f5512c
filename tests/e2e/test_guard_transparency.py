"""On real Fabric, for Go and Node chaincode: what the guard passes is the same as without it, and
no unsealed write passes. Each proposal goes to a peer with a guard and to one without."""

import hashlib
import json
import os
from dataclasses import replace

import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually, refusal_in
from support.ports import free_port
from support.service import Services
from support.signer import Signer
from support.twins import KEY_NAME, Twins, effects_of, policy_of, require_go_probe, start_go_probe
from support.user import VALID, User
from support.wire import one

MISSING_SEAL = ("missing_seal", "no")
ENDORSEMENT_POLICY_FAILURE = 10
ORG1_ALONE = policy_of("Org1MSP")
ROWS = [f"row-{number:03}" for number in range(250)]  # a peer sends 100 at a time
ROW = '{"kind":"row"}'  # with no spaces, which CouchDB would drop
KEY = "the key"  # stands for a test's own in the steps below

# How to write, how to see it, and what is seen afterwards. Each key starts as "old".
WRITES = {
    "put": ([["put", KEY, "new"]], "get", "new"),
    "delete": ([["delete", KEY]], "get", ""),
    "policy": ([["setPolicy", KEY, ORG1_ALONE]], "getPolicy", ORG1_ALONE),
    "private put": ([["putPrivate", KEY]], "getPrivate", "new"),
    "private delete": ([["deletePrivate", KEY]], "getPrivateHash", ""),
    "private purge": ([["purgePrivate", KEY]], "getPrivateHash", ""),
    "private policy": ([["setPrivatePolicy", KEY, ORG1_ALONE]], "getPrivatePolicy", ORG1_ALONE),
    "batch": ([["startBatch"], ["put", KEY, "new"], ["finishBatch"]], "get", "new"),
    "batch left open": ([["startBatch"], ["delete", KEY]], "get", ""),
}


@pytest.fixture(scope="module")
def deploy(selvage, on_fabric, fabric_network, tmp_path_factory):
    """`deploy("go")` gives that probe's Twins, initialised and with data. Each starts once."""
    made = {}
    with Services() as serve:
        consortium = Consortium(selvage, serve, on_fabric, tmp_path_factory.mktemp("twins"))
        trust = yaml.safe_load(consortium.trust.read_text())
        trust["rules"] = [{"chaincode": "twin-go"}, {"chaincode": "twin-node"}]
        consortium.trust.write_text(yaml.safe_dump(trust))
        consortium.new_client(KEY_NAME)
        users = [serve.enter_context(User(on_fabric.profile(org))) for org in ("org1", "org2")]

        def twins_in(language):
            if language not in made:
                if language == "go":
                    require_go_probe()
                signer = Signer(consortium.signer, consortium.token)
                made[language] = Twins(f"twin-{language}", *users, signer)
                made[language].start(serve, consortium, fabric_network, language)
                initialise(made[language])
            return made[language]

        yield twins_in


def initialise(twins):
    """A definition has one INIT, so its checks are here. Even an empty one makes the peer write."""
    unsealed = twins.unsealed([], is_init=True)
    guarded, direct = twins.responses(unsealed)
    assert (refusal_in(guarded.message), effects_of(direct)) == (MISSING_SEAL, {twins.name})
    assert twins.submit(unsealed, [direct, guarded]) == ENDORSEMENT_POLICY_FAILURE
    for response in twins.responses(twins.unsealed([])):
        assert "has not been initialized" in response.message

    rows = [["put", row, ROW] for row in ROWS]
    targets = [step for way in WRITES for step in (["put", way, "old"], ["putPrivate", way])]
    twins.commit(*rows, is_init=True)
    twins.commit(*targets, ["putPrivate", "kept"], secret=b"old")  # which INIT may not


@pytest.fixture(params=["go", "node"])
def twins(request, deploy):
    return deploy(request.param)


@pytest.fixture
def other(twins, deploy):
    return deploy("node" if twins.name == "twin-go" else "go")


def offer(twins, proposal):
    """Does what a client can to commit it, and gives the guarded peer's response."""
    guarded, direct = twins.responses(proposal)
    assert effects_of(direct), "without the guard this must be a write"
    if guarded.endorsement:
        twins.submit(proposal, [guarded, direct])
    return guarded


def assert_refused(*responses):
    for response in responses:
        assert refusal_in(response.message) == MISSING_SEAL, response.message
        assert (response.status, response.endorsement, effects_of(response)) == (500, b"", set())


def test_a_range_query_is_the_same(twins):
    assert twins.read(["range", "row-", "row."]) == [ROWS]
    (first,) = twins.read(["rangePage", "row-", "row.", ""])
    (second,) = twins.read(["rangePage", "row-", "row.", first["bookmark"]])
    assert first["keys"] + second["keys"] == ROWS[:4]


def test_a_rich_query_is_the_same(twins, fabric_network):
    if fabric_network.database != "CouchDB":
        pytest.skip("rich queries need couchdb on PATH")
    query = json.dumps({"selector": {"kind": "row"}})
    assert twins.read(["query", query]) == [ROWS]
    (first,) = twins.read(["queryPage", query, ""])
    (second,) = twins.read(["queryPage", query, first["bookmark"]])
    assert first["keys"] + second["keys"] == ROWS[:4]


def test_a_write_after_a_query_and_its_history_are_the_same(twins, key):
    twins.commit(["range", "row-", "row."], ["put", key, "first"])
    twins.commit(["history", key], ["put", key, "second"])
    assert twins.read(["history", key]) == [["second", "first"]]


def test_reading_private_data_is_the_same(twins):
    steps = ["getPrivate", "kept"], ["getPrivateHash", "kept"], ["privateRange", "k", "l"]
    assert twins.read(*steps) == ["old", hashlib.sha256(b"old").hexdigest(), ["kept"]]


def test_reading_several_keys_at_once_is_the_same(deploy):
    assert deploy("go").read(["getMany", ROWS[0], "absent", ROWS[1]]) == [[ROW, "", ROW]]


def test_a_batch_that_takes_several_messages_is_the_same(deploy, key):
    twins = deploy("go")
    puts = [["put", f"{key}-{number}", "x"] for number in range(2500)]  # 1,000 fill a message
    guarded, _ = twins.agreed(twins.sealed([["startBatch"], *puts, ["finishBatch"]]))
    assert guarded.payload.count(key.encode()) == len(puts)


def test_a_failure_of_the_chaincode_is_the_same(twins):
    for make in (twins.sealed, twins.unsealed):
        guarded, direct = twins.responses(make([["call", "asset", "ReadAsset", "never made"]]))
        assert (guarded.status, "does not exist" in guarded.message) == (500, True)
        assert guarded == direct


def test_an_argument_of_5_mib_passes_only_when_sealed(twins, key):
    value = os.urandom(5 << 19).hex()
    assert_refused(offer(twins, twins.unsealed([["put", key, value]])))
    assert twins.read(["get", key]) == [""]
    twins.commit(["put", key, value])
    intact = twins.read(["get", key]) == [value]
    assert intact


@pytest.mark.parametrize("way", WRITES)
def test_a_write_passes_only_when_sealed(twins, way):
    if "batch" in way and twins.name == "twin-node":
        pytest.skip("Node's shim has no write batches")
    steps, look, after = WRITES[way]
    script = [[way if word == KEY else word for word in step] for step in steps]
    before = twins.read([look, way])
    assert before != [after]

    attempts = [twins.unsealed(script, function, secret=b"new") for function in ("run", "force")]
    responses = [offer(twins, attempt) for attempt in attempts]
    assert twins.read([look, way]) == before
    assert_refused(*responses)

    twins.commit(*script, secret=b"new")
    assert twins.read([look, way]) == [after]


def test_an_event_passes_only_when_sealed(twins):
    assert_refused(offer(twins, twins.unsealed([["emit", "woven", ""]])))
    event = one(twins.commit(["emit", "woven", "linen"]).payload, 2, 2)
    assert (one(event, 3), one(event, 4)) == (b"woven", b"linen")


def test_a_key_that_the_guarded_peer_alone_endorses_still_needs_a_seal(twins, key):
    twins.commit(["put", key, "old"], ["setPolicy", key, ORG1_ALONE])
    unsealed = twins.unsealed([["put", key, "forged"]], "force")
    guarded, direct = twins.responses(unsealed)
    assert twins.submit(unsealed, [direct, guarded]) == ENDORSEMENT_POLICY_FAILURE
    assert twins.read(["get", key]) == ["old"]
    assert_refused(guarded)

    sealed = twins.sealed([["put", key, "new"]])
    assert twins.submit(sealed, twins.agreed(sealed)[:1]) == VALID
    assert twins.read(["get", key]) == ["new"]


def test_a_key_that_an_unguarded_peer_alone_endorses_is_not_protected(deploy, key):
    """A limit that docs/guard.md states."""
    twins = deploy("go")
    twins.commit(["put", key, "old"], ["setPolicy", key, policy_of("Org2MSP")])
    unsealed = twins.unsealed([["put", key, "forged"]])
    assert twins.submit(unsealed, twins.responses(unsealed)[1:]) == VALID
    assert twins.read(["get", key]) == ["forged"]


def calling(callee, function, *script):
    return ["call", callee.name, function, json.dumps(script)]


def test_a_write_through_a_calling_chaincode_passes_only_when_sealed(twins, other, key):
    write = calling(other, "force", ["put", key, "new"])
    failed = offer(twins, twins.unsealed([write]))
    ignored = offer(twins, twins.unsealed([write], "force"))
    (inner,) = twins.read(calling(other, "run", ["get", key]))
    assert json.loads(inner) == [""]
    assert_refused(failed)
    assert (ignored.status, effects_of(ignored)) == (200, set())

    both = twins.commit(write, write, ["put", key, "own"])
    assert effects_of(both) == {twins.name, other.name}
    assert (other.read(["get", key]), twins.read(["get", key])) == (["new"], ["own"])


@pytest.fixture(scope="module")
def unguarded(deploy, fabric_network):
    """The Go probe under a name that has neither a rule nor a guard."""
    caller, address = replace(deploy("go"), name="caller"), f"127.0.0.1:{free_port()}"
    with Services() as serve:
        start_go_probe(serve, address, fabric_network.deploy(caller.name, address))
        eventually(lambda: all(each.endorsement for each in caller.responses(caller.unsealed([]))))
        yield caller


def test_a_chaincode_without_a_guard_is_no_way_round_one(unguarded, twins, key):
    script = [calling(twins, "force", ["put", key, "new"]), ["put", key, "own"]]
    failed, ignored = (offer(unguarded, unguarded.unsealed(script, f)) for f in ("run", "force"))
    assert twins.read(["get", key]) == [""]
    assert_refused(failed)
    assert (ignored.status, effects_of(ignored)) == (200, {unguarded.name})

    unguarded.commit(*script)
    assert twins.read(["get", key]) == ["new"]


def test_a_call_to_an_unguarded_chaincode_is_the_same(twins, key):
    create = ["call", "asset", "CreateAsset", key, "buyer", "linen"]
    assert effects_of(twins.agreed(twins.unsealed([create]))[0]) == {"asset"}
    assert effects_of(twins.commit(create, ["put", key, "x"])) == {"asset", twins.name}


def test_a_write_that_node_does_not_await_is_refused(deploy, key):
    twins = deploy("node")
    write = ["unawaited", "put", key, "new"]
    assert_refused(offer(twins, twins.unsealed([write, ["get", key]])))
    # With nothing awaited, the write leaves just before the transaction's end, or just after it.
    for script in [[write], [["unawaited", "get", key], write]] * 10:
        guarded = twins.org1.process(twins.org1.signed(bytes(twins.unsealed(script))))
        assert guarded.status == 200 or refusal_in(guarded.message) == MISSING_SEAL
        assert effects_of(guarded) == set()
    assert twins.read(["get", key]) == [""]

    twins.commit(write, ["get", key])
    assert twins.read(["get", key]) == ["new"]
