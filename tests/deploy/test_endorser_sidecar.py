"""The patch that puts an endorser into a peer's pod: its own command, files and probe."""

import re

import yaml

from support import manifests
from support.containers import Container
from support.endorser import RESPONSE_SEAL
from support.guard import eventually
from support.msp import credential, write_private
from support.paths import ROOT
from support.proxy import Caller, profile_at
from support.signer import dev_signer
from support.tls_relay import issue_tls, tls_relay
from support.wire import one

FOLDER = manifests.KUBERNETES / "endorser"


def test_the_sidecar_seals_for_the_peer_in_its_pod(selvage, serve, site_on_sandbox, tmp_path):
    profile, signer = site_on_sandbox.profile(), dev_signer(serve)
    env = signer.env | {"SELVAGE_PROFILE": profile}
    (certificate,) = site_on_sandbox.dir.glob("*/*/*/peers/*/msp/signcerts/*")
    for command in (
        "root create --out root.key",
        "trust create --file-version 2 --root Org1MSP=root.pub --out trust.yaml",
        "signer create-key peer0 --role endorser",
        "enrol --trust trust.yaml --authority root.key --key peer0 --address peer0:7151 "
        f"--cert {certificate}",
    ):
        selvage.ok(*command.split(), env=env, cwd=tmp_path)

    tls = issue_tls(tmp_path / "tls", credential("tlsca"))
    files = {file.name: file.read_bytes() for file in tls.iterdir()}
    files |= {"signer-ca.crt": files["ca.crt"], "token": signer.token.encode()}
    manual = (ROOT / "docs/deploy.md").read_text()
    documented = re.search(r"The Secret\s+`selvage-endorser` has (.*?)\.\s", manual, re.S)[1]
    sources = {
        "secret": {name: files[name] for name in re.findall(r"`(.*?)`", documented)},
        "configMap": {
            path.name: path.read_bytes()
            for path in (FOLDER / "endorser.yaml", tmp_path / "trust.yaml")
        },
    }

    pod = yaml.safe_load((FOLDER / "sidecar.yaml").read_text())["spec"]["template"]["spec"]
    (spec,), container = pod["containers"], Container(tmp_path / "container")
    peer = yaml.safe_load(profile.read_text())["peer"]
    container.hosts = {
        host: serve.enter_context(tls_relay(address, serve_as=tls))
        for host, address in {
            "localhost:7051": peer,
            "selvage-signer:7800": signer.service.address,
        }.items()
    }
    for volume in pod["volumes"]:
        (kind,) = set(volume) & set(sources)
        for name, content in sources[kind].items():
            write_private(tmp_path / volume["name"] / name, content)
    for mount in spec["volumeMounts"]:
        container.mount(tmp_path / mount["name"], mount["mountPath"], read_only=True)
    container.start(serve, spec["args"], {})

    ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
    probe = spec["livenessProbe"]["httpGet"]
    eventually(lambda: container.get(ports[probe["port"]], probe["path"])[0] == 200)
    address = container.address(ports["endorser"])
    with Caller(profile_at(address, profile, tmp_path, tls_ca=tls / "ca.crt")) as caller:
        assert one(caller.ask_endorser(caller.signed(bytes(caller.write("a")))), RESPONSE_SEAL)
