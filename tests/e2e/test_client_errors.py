"""The client tells Fabric's failures apart by their wording. These hold it to Fabric's own."""

import pytest


@pytest.mark.parametrize(
    ("words", "change", "exit_code", "code"),
    [
        ("query asset ReadAsset absent", {}, 1, "rejected"),
        ("submit asset DeleteAsset absent", {}, 1, "rejected"),
        ("query absent Read", {}, 3, "not_found"),
        ("submit absent Put", {}, 3, "not_found"),
        ("query --channel absent asset ReadAsset a", {}, 3, "not_found"),
        ("submit --channel absent asset DeleteAsset a", {}, 3, "not_found"),
        (f"commit-status --channel absent {'0' * 64}", {}, 3, "not_found"),
        (f"commit-status --timeout 1s {'0' * 64}", {}, 3, "timeout"),
        ("submit --endorser Org9MSP asset DeleteAsset a", {}, 3, "unavailable"),
        ("query asset ReadAsset a", {"CORE_PEER_LOCALMSPID": "Org2MSP"}, 3, "denied"),
        (f"commit-status {'0' * 64}", {"CORE_PEER_LOCALMSPID": "Org2MSP"}, 3, "denied"),
    ],
)
def test_a_failure_gets_its_own_code(selvage, fabric_network, words, change, exit_code, code):
    env = fabric_network.env() | {"CHANNEL_NAME": fabric_network.channel} | change
    result = selvage(*words.split(), "--json", env=env)
    error = result.json()["error"]
    assert (result.returncode, error["code"]) == (exit_code, code), error
    assert error["hint"] or "chaincode response 500" in error["message"]
