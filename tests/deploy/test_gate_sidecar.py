"""The patch that puts a gate into an orderer's pod: its own command, files and probe."""

import re

import yaml

from support import manifests
from support.containers import Container
from support.gate import outcomes
from support.gate_stage import GateStage
from support.guard import eventually
from support.msp import credential, write_private
from support.paths import ROOT
from support.proxy import Caller, profile_at
from support.tls_relay import issue_tls, tls_relay

FOLDER = manifests.KUBERNETES / "gate"


def test_the_sidecar_observes_the_orderer_in_its_pod(selvage, serve, tmp_path):
    stage = serve.enter_context(GateStage(serve, tmp_path))
    stage.orderer.have(stage.blocks)
    tls, identity = issue_tls(tmp_path / "tls", credential("tlsca")), credential("orderer")
    files = {file.name: file.read_bytes() for file in tls.iterdir()}
    files |= {"cert.pem": identity.certificate_pem, "key.pem": identity.key_pem()}
    manual = (ROOT / "docs/deploy.md").read_text()
    documented = re.search(r"The Secret\s+`selvage-gate` has (.*?)\.\s", manual, re.S)[1]
    secret = {name: files[name] for name in re.findall(r"`(.*?)`", documented)}

    pod = yaml.safe_load((FOLDER / "sidecar.yaml").read_text())["spec"]["template"]["spec"]
    config, secrets, state = pod["volumes"]
    for path in (FOLDER / "gate.yaml", tmp_path / "trust.yaml"):
        write_private(tmp_path / config["name"] / path.name, path.read_bytes())
    for item in secrets["secret"]["items"]:
        write_private(tmp_path / secrets["name"] / item["path"], secret[item["key"]])
    (tmp_path / state["name"]).mkdir()

    (spec,), container = pod["containers"], Container(tmp_path / "container")
    orderer = serve.enter_context(tls_relay(stage.orderer.address, serve_as=tls))
    container.hosts = {"localhost:7049": orderer}
    for mount in spec["volumeMounts"]:
        container.mount(tmp_path / mount["name"], mount["mountPath"], mount.get("readOnly"))
    container.start(serve, spec["args"], {})

    ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
    probe = spec["livenessProbe"]["httpGet"]
    for path in (probe["path"], "/readyz"):
        eventually(lambda path=path: container.get(ports[probe["port"]], path)[0] == 200)
    address = container.address(ports["gate"])
    with Caller(profile_at(address, stage.profile(), tmp_path, tls_ca=tls / "ca.crt")) as caller:
        envelopes = stage.sealed().envelope, stage.call(stage.forger).envelope
        assert outcomes(caller.broadcast(*envelopes)) == [200, 200]
    metrics = container.get(ports["gate-ops"], "/metrics")[1]
    assert re.findall(r'outcome="(\w+)"\} 1\n', metrics) in (
        ["admitted", "would_refuse"],
        ["would_refuse", "admitted"],
    )
    assert (tmp_path / state["name"] / "gate/signatures.db").exists()
