"""A token that may seal only for some channels, chaincodes and functions."""

import pytest

from support.msp import credential
from support.service import Services
from support.signer import dev_signer, proposal

ALICE = credential("alice")
SEAL = {"operations": ["seal"], "keys": ["alice"]}


@pytest.fixture(scope="module")
def signer():
    with Services() as serve:
        signer = dev_signer(serve)
        signer.create_key("alice")
        yield signer


def seal_under(signer, scope, target):
    token = signer.call("POST", "/v1/tokens/scoped", SEAL | scope).data["token"]
    answer = signer.seal("alice", proposal(ALICE, **target), token)
    signer.call("DELETE", "/v1/tokens/scoped")
    return answer


@pytest.mark.parametrize(
    ("scope", "target"),
    [
        ({}, {"channel": "any", "chaincode": "any", "function": "A:b", "is_init": True}),
        ({"channels": ["other", "mychannel"], "chaincodes": ["asset"]}, {"is_init": True}),
        ({"chaincodes": ["shop-*"]}, {"chaincode": "shop-eu", "claimed": "bank"}),
        ({"functions": ["Create"]}, {}),
        ({"functions": ["Read*"]}, {"function": "ReadAsset"}),
        ({"functions": ["Asset:*"]}, {"function": "Asset:Delete"}),
        ({"functions": ["Cr\u00e9er"]}, {"function": "Cr\u00e9er"}),
        ({"functions": ["(init)", "Create"]}, {"is_init": True}),
        ({"functions": ["(init)"]}, {"is_init": True, "function": ""}),
    ],
)
def test_seals_within_the_scope(signer, scope, target):
    assert seal_under(signer, scope, target).status == 200


@pytest.mark.parametrize(
    ("scope", "target", "cause"),
    [
        ({"channels": ["my"]}, {}, "channel 'mychannel'"),
        ({"channels": ["mychannel"], "chaincodes": ["bank"]}, {}, "chaincode 'asset'"),
        ({"chaincodes": ["asset"]}, {"chaincode": "bank", "claimed": "asset"}, "chaincode 'bank'"),
        ({"functions": ["create"]}, {}, "function 'Create'"),
        ({"functions": ["Create"]}, {"function": "Admin:Create"}, "function 'Admin:Create'"),
        ({"functions": ["Create"]}, {"function": "Create\0Delete"}, "function 'Create"),
        ({"functions": ["Create"]}, {"function": ""}, "function ''"),
        ({"functions": ["Read*"]}, {"function": "Reader:Delete"}, "function 'Reader:Delete'"),
        ({"functions": ["Asset:*"]}, {"function": "Asset:Admin:Drop"}, "function 'Asset:Admin"),
        ({"functions": ["Create", "*"]}, {"is_init": True}, "initialises"),
        ({"functions": ["(init)"]}, {"is_init": True}, "function 'Create'"),
    ],
)
def test_refuses_what_the_scope_does_not_name(signer, scope, target, cause):
    answer = seal_under(signer, scope, target)
    assert answer.refusal == (403, "out_of_scope")
    assert cause in answer.cause


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        ({"channels": []}, "1 to 1000 strings"),
        ({"channels": None}, "1 to 1000 strings"),
        ({"chaincodes": "asset"}, "1 to 1000 strings"),
        ({"functions": ["f"] * 1001}, "1 to 1000 strings"),
        ({"functions": ["f" * 257]}, "1 to 256 bytes"),
        ({"functions": [""]}, "1 to 256 bytes"),
        ({"functions": ["Create,Read"]}, "no space or comma"),
        ({"functions": ["*:Create"]}, "only at its end"),
        ({"channels": ["a"], "operations": ["sign"]}, "limit only seals"),
        ({"channels": ["a"], "operations": ["admin"], "keys": ["*"]}, "no admin token"),
    ],
)
def test_refuses_a_scope_that_would_not_do_what_it_says(signer, scope, cause):
    answer = signer.call("POST", "/v1/tokens/bad", SEAL | scope)
    assert answer.refusal == (400, "invalid_field")
    assert cause in answer.cause


def test_the_commands_set_and_show_a_scope(selvage, signer):
    scope = ["--channel", "mychannel", "--chaincode", "asset", "--function", "A", "--function", "B"]
    made = selvage.ok("signer", "create-token", "shop", "--key", "alice", *scope, env=signer.env)
    token = made.stdout.strip()
    assert signer.seal("alice", proposal(ALICE, function="B"), token).status == 200
    assert signer.seal("alice", proposal(ALICE), token).refusal == (403, "out_of_scope")
    listed = selvage.ok("signer", "list-tokens", env=signer.env).stdout
    assert "  only channels mychannel\n  only chaincodes asset\n  only functions A,B\n" in listed
