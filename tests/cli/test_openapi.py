"""docs/openapi.yaml has all that the signer serves, and the signer answers as it says."""

import re
import sys

import pytest
import yaml

from support.paths import ROOT
from support.program import Program
from support.signer import dev_signer

METHODS = {"READ": ["get"], "LIST": ["get"], "WRITE": ["post", "put"], "DELETE": ["delete"]}
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "unsupported_method",
]


@pytest.fixture
def api():
    return yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())


def find(pattern, path):
    found = re.findall(pattern, (ROOT / path).read_text())
    assert found, f"{path} no longer has {pattern}"
    return found


def test_describes_every_route_and_no_other(api):
    table = find(r'\{(READ|LIST|WRITE|DELETE),\s+"(/[^"]*)"', "src/services/signer/signer.c")
    table += [("READ", path) for path in find(r'matches\("(/\w+)"', "src/service/probes.c")]
    served = {(method, path) for verb, path in table for method in METHODS[verb]}
    described = {
        (method, re.sub(r"\{\w+\}", "{}", path))
        for path, item in api["paths"].items()
        for method in item.keys() - {"parameters"}
    }
    assert described == served


def test_lists_every_code_under_its_status(api):
    names = {"400": "BadRequest", "403": "Forbidden", "404": "NotFound", "405": "WrongMethod"}
    names |= {"409": "Conflict", "413": "TooLarge", "500": "Failure", "503": "Failure"}
    for code, status in find(r'\{"(\w+)", (\d{3}),', "src/client/signer/refusal.c"):
        content = api["components"]["responses"][names[status]]["content"]
        assert code in content["application/json"]["schema"]["properties"]["code"]["enum"]


def test_lists_every_operation(api, selvage):
    operations = find(r'\[SLV_OP_\w+\] = "(\w+)"', "src/services/signer/policy/policy.c")
    assert set(api["components"]["schemas"]["Operations"]["items"]["enum"]) == set(operations)
    offered = re.search(
        r"--allow OPERATION(.*?)\n  --", selvage.ok("help", "signer", "create-token").stdout, re.S
    )
    assert set(operations) <= set(re.findall(r"\w+", offered[1]))


@pytest.mark.slow
def test_schemathesis_finds_no_500_and_no_undescribed_answer(api, serve, tmp_path):
    signer = dev_signer(serve)
    signer.create_key("plain", "none")
    signer.create_key("classical", "none", type="ecdsa-p256")
    signer.create_key("client")
    signer.create_key("issuer", "issuer")
    signer.create_key("witness", "witness")
    # Random names would seldom get past "no such key", and might revoke the token in use.
    parameters = api["components"]["parameters"]
    parameters["Key"]["schema"] = {
        "enum": ["plain", "classical", "client", "issuer", "witness", "new"]
    }
    parameters["TokenName"]["schema"] = {"enum": ["one", "two"]}
    (tmp_path / "api.yaml").write_text(yaml.safe_dump(api))

    Program(sys.executable, "-m", "schemathesis.cli", timeout=600).ok(
        *("run", "api.yaml", "--url", f"http://{signer.service.address}"),
        *("--header", f"Authorization: Bearer {signer.token}", "--checks", ",".join(CHECKS)),
        *("--phases", "coverage,fuzzing", "--max-examples", 50, "--seed", 1, "--no-color"),
        *("--max-redirects", 0, "--suppress-health-check", "all"),
        cwd=tmp_path,
    )
    assert signer.call("GET", "/v1/tokens").status == 200
    assert signer.service.stop() == 0
    assert re.search(r"200 ok: \w+ /v1/transit/sign/", signer.service.stderr)
