"""`submit` and `load` with transaction seals, held against the audit and the blocks."""

import pytest
import yaml

from support.block_files import read_blocks, write_mended
from support.consortium import NO_SIGNER, finding, findings
from support.rollups import start_rolling
from support.wire import one

SEAL, SIGNATURE = 1001, 5
ALGORITHMS = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "ml-dsa-65-ecdsa-p256", "ecdsa-p256"]
LOAD = ("load", "--json", "--rate", "20", "--duration", "200ms")
CREATE = ("asset", "CreateAsset", "{key}", "buyer", "{payload}")


@pytest.fixture
def consortium(consortium):
    consortium.change_rule(seals="transactions", algorithms=ALGORITHMS)
    return consortium


def write(consortium, asset, *options):
    return consortium.write(asset, "--trust", consortium.trust, *options)


def envelope_of(consortium, commit):
    consortium.audit(commit)  # waits for the block
    return next(
        envelope
        for block in read_blocks(consortium.network.ledger)
        for envelope in block.envelopes
        if one(envelope, 1, 1, 1, 5).decode() == commit["tx_id"]
    )


def seals_on(consortium, commit):
    envelope = envelope_of(consortium, commit)
    request = one(envelope, 1, 2, 1, 2, 1, 1)
    return [kind for kind, it in (("request", request), ("transaction", envelope)) if one(it, SEAL)]


def standing(consortium):
    """Of all that is committed: a call that writes nothing, and needs no seal, marks the end."""
    last = consortium.run.ok("submit", "--json", "selvage-registry", "head").json()
    report = consortium.audit(last)
    counts = report["transactions"]
    return findings(report), counts["verified"], counts["classical"], counts["pending"]


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_the_signer_seals_with_every_algorithm(consortium, serve, key, mode):
    start_rolling(serve, consortium)
    for algorithm in ALGORITHMS:
        consortium.new_client(algorithm, algorithm=algorithm)
        commit = write(consortium, f"{key}-{algorithm}", "--seal", algorithm, "--mode", mode)
    assert bool(one(envelope_of(consortium, commit), SEAL, SIGNATURE)) == (mode == "inline")
    consortium.run.ok("signer", "drain")
    assert standing(consortium) == ([], 4, 1, 0)


def test_a_key_file_seals_with_every_algorithm_and_posts_its_own_rollups(consortium, key):
    for algorithm in ALGORITHMS:
        file = consortium.new_key_file(algorithm, "client", algorithm)
        for mode in ("inline", "rollup"):
            name = f"{key}-{algorithm}-{mode}"
            commit = write(consortium, name, "--seal-file", file, "--mode", mode)
    assert not one(envelope_of(consortium, commit), SEAL, SIGNATURE)
    assert standing(consortium) == ([], 8, 2, 0)


def test_a_rollup_that_cannot_be_posted_keeps_the_transaction_back(consortium, key):
    file = consortium.new_key_file("user1", "client")
    consortium.change_trust(registry="elsewhere")
    options = ("--trust", consortium.trust, "--seal-file", file, "--mode", "rollup", "--json")
    answer = consortium.run("submit", *options, "asset", "CreateAsset", key, "a", "b").json()
    assert "cannot post a roll-up" in answer["error"]["message"]
    assert "outcome" not in answer
    assert "does not exist" in consortium.run("query", "asset", "ReadAsset", key).stderr


@pytest.mark.parametrize(
    ("mode", "kind"), [("inline", "bad_signature"), ("rollup", "overdue_seal")]
)
def test_changed_results_are_a_finding(consortium, serve, key, mode, kind):
    consortium.change_trust(rollup_deadline_blocks=1)
    start_rolling(serve, consortium)
    consortium.new_client("user1")
    commit = write(consortium, key, "--mode", mode)
    consortium.run.ok("signer", "drain")
    assert standing(consortium) == ([], 1, 0, 0)

    honest = envelope_of(consortium, commit)
    results = one(honest, 1, 2, 1, 2, 2, 1, 2, 1)
    forged = honest.replace(results, results.replace(b"buyer", b"thief"))
    assert forged != honest
    blocks = list(read_blocks(consortium.network.ledger))
    envelopes = blocks[commit["block"]].envelopes
    envelopes[envelopes.index(honest)] = forged
    consortium.ledger = write_mended(blocks, consortium.dir / "blockfile_000000")
    assert finding(kind, commit) in findings(consortium.audit(commit))


def test_the_rule_or_the_option_chooses_the_seal(consortium, key):
    consortium.new_client("user1")
    named = ("--seal", "user1")
    assert seals_on(consortium, write(consortium, f"{key}-1")) == ["transaction"]
    both = write(consortium, f"{key}-2", *named, "--seal-kind", "both")
    assert seals_on(consortium, both) == ["request", "transaction"]
    untrusting = consortium.write(f"{key}-3", "--seal-kind", "transaction")
    assert seals_on(consortium, untrusting) == ["transaction"]
    assert standing(consortium) == ([], 3, 0, 0)

    trust = yaml.safe_load(consortium.trust.read_text())
    ended = trust["rules"][0] | {"to_block": untrusting["block"]}
    lesser = trust["rules"][0] | {"seals": "requests", "from_block": untrusting["block"] + 1}
    consortium.change_trust(rules=[ended, lesser])
    assert seals_on(consortium, write(consortium, f"{key}-4", *named)) == ["request"]
    keyless = consortium.run("submit", "--trust", consortium.trust, "asset", "DeleteAsset", key)
    assert (keyless.returncode, "no key is named" in keyless.stderr) == (2, True)


def test_a_rule_on_the_whole_channel_chooses_the_seal_too(consortium, key):
    block = consortium.new_client("user1")["block"] + 1
    rule = {"whole_channel": True, "seals": "transactions", "from_block": block}
    consortium.change_trust(rules=[rule])
    assert seals_on(consortium, write(consortium, key)) == ["transaction"]
    assert standing(consortium) == ([], 1, 0, 0)


def test_nothing_is_sent_without_a_key_or_for_another_network(consortium, key):
    call = ("submit", "--trust", consortium.trust, "asset", "CreateAsset", key, "a", "b")
    refused = consortium.run(*call)
    assert (refused.returncode, "has no client key" in refused.stderr) == (3, True)
    consortium.change_trust(genesis="ab" * 32)
    assert "not the trust file's" in consortium.run(*call).stderr
    assert "does not exist" in consortium.run("query", "asset", "ReadAsset", key).stderr


@pytest.mark.parametrize("by", ["signer", "file"])
def test_a_load_is_verified_in_both_modes(consortium, serve, by):
    if by == "signer":
        start_rolling(serve, consortium)
        consortium.new_client("user1")
        options, env = ("--seal", "user1"), {}
    else:
        options, env = ("--seal-file", consortium.new_key_file("user1", "client")), NO_SIGNER
    options += ("--trust", consortium.trust)
    for more in (
        ("--mode", "inline"),
        ("--mode", "rollup"),
        ("--mode", "rollup", "--seal-kind", "both"),
    ):
        report = consortium.run.ok(*LOAD, *options, *more, *CREATE, env=env).json()
        assert report["valid"] == 4
        assert report["latency_ms"]["sign"]["p50"] > 0
    if by == "signer":
        consortium.run.ok("signer", "drain")
    assert standing(consortium) == ([], 12, 0, 0)


def test_a_load_counts_a_refused_seal_and_sends_nothing(consortium):
    result = consortium.run(*LOAD, "--trust", consortium.trust, *CREATE)
    (failure,) = result.json()["failures"]
    assert (result.returncode, failure["cause"], failure["count"]) == (1, "sign.not_found", 4)
    assert standing(consortium) == ([], 0, 0, 0)
