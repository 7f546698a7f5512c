"""Vault's own clients, unchanged, against the signer."""

import json

import hvac
import pytest

from support.signer import b64, dev_signer
from support.vault import vault_command

INPUT = b64(b"a message")


@pytest.fixture
def signer(serve):
    return dev_signer(serve)


@pytest.fixture
def transit(signer):
    client = hvac.Client(url=f"http://{signer.service.address}", token=signer.token)
    client.session.trust_env = False  # no proxy
    yield client.secrets.transit
    client.adapter.close()


def test_hvac_creates_rotates_signs_and_verifies(transit):
    transit.create_key("k", key_type="ecdsa-p256", exportable=False, auto_rotate_period="0")
    first = transit.sign_data("k", INPUT, hash_algorithm="sha2-384")["data"]["signature"]
    transit.rotate_key("k")
    assert transit.read_key("k")["data"]["latest_version"] == 2
    assert transit.list_keys()["data"]["keys"] == ["k"]
    assert transit.sign_data("k", INPUT)["data"]["signature"].startswith("vault:v2:")
    for hash_name, valid in (("sha2-384", True), ("sha2-256", False)):
        answer = transit.verify_signed_data("k", INPUT, first, hash_algorithm=hash_name)
        assert answer["data"]["valid"] is valid


def test_hvac_signs_a_batch_with_ml_dsa(transit):
    transit.create_key("k")  # hvac knows no ML-DSA type by name, and this is the default
    assert transit.read_key("k")["data"]["type"] == "ml-dsa-65"
    items = [{"input": INPUT, "reference": "good"}, {"input": "!", "reference": "bad"}]
    good, bad = transit.sign_data("k", batch_input=items)["data"]["batch_results"]
    assert (bad["reference"], bad["code"]) == ("bad", "invalid_field")
    assert transit.verify_signed_data("k", INPUT, good["signature"])["data"]["valid"] is True


def test_hvac_raises_its_usual_errors(transit, signer):
    with pytest.raises(hvac.exceptions.InvalidPath):
        transit.list_keys()
    with pytest.raises(hvac.exceptions.InvalidPath, match="no key named 'k'"):
        transit.read_key("k")
    with pytest.raises(hvac.exceptions.InvalidRequest, match="no key named 'k'"):
        transit.sign_data("k", INPUT)
    signer.create_key("alice")
    with pytest.raises(hvac.exceptions.Forbidden, match="has the role client"):
        transit.sign_data("alice", INPUT)


@pytest.mark.slow
def test_the_vault_command_writes_reads_and_lists(signer, tmp_path):
    vault = vault_command(signer, tmp_path)
    vault.ok("write", "transit/keys/k", "type=ml-dsa", "parameter_set=87")
    vault.ok("write", "-f", "transit/keys/k/rotate")
    assert vault.ok("read", "-field=type", "transit/keys/k").stdout.strip() == "ml-dsa-87"
    assert vault.ok("list", "transit/keys").stdout.split() == ["Keys", "----", "k"]

    fields = (f"input={INPUT}", "prehashed=false")
    signed = vault.ok("write", "-field=signature", "transit/sign/k", *fields, "key_version=1")
    assert signed.stdout.startswith("vault:v1:")
    checked = vault.ok(
        "write", "transit/verify/k", *fields, "signature=-", stdin=signed.stdout + "\n"
    )
    assert checked.stdout.split()[-2:] == ["valid", "true"]

    body = json.dumps({"batch_input": [{"input": INPUT, "reference": "r"}]})
    batch = vault.ok("write", "-format=json", "transit/sign/k", "-", stdin=body).json()
    assert batch["data"]["batch_results"][0]["reference"] == "r"
    assert signer.service.stop() == 0
    assert "/v1/transit/verify/" in signer.service.stderr
    assert "unknown_route" not in signer.service.stderr  # it asked for nothing that we lack


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("write", "transit/sign/absent", f"input={INPUT}"), "no key named 'absent'"),
        (("read", "transit/keys/absent"), "No value found"),
        (("list", "transit/keys"), "No value found"),
    ],
)
def test_the_vault_command_reports_a_refusal(signer, tmp_path, command, words):
    result = vault_command(signer, tmp_path)(*command)
    assert result.returncode == 2
    assert words in result.stderr
