"""The patch that puts a proxy into an application's pod: its own command, files and probe."""

import yaml

from support import manifests
from support.consortium import Consortium
from support.containers import Container
from support.guard import eventually
from support.msp import credential, write_private
from support.proxy import Caller, profile_at
from support.tls_relay import issue_tls, tls_relay

FOLDER = manifests.KUBERNETES / "proxy"


def test_the_sidecar_seals_for_its_application(selvage, serve, site_on_sandbox, tmp_path):
    consortium, profile = (
        Consortium(selvage, serve, site_on_sandbox, tmp_path),
        site_on_sandbox.profile(),
    )
    consortium.new_client("user1")
    user = yaml.safe_load(profile.read_text())
    msp, tls = profile.parent / user["msp_dir"], issue_tls(tmp_path / "tls", credential("tlsca"))
    shared = (FOLDER / "proxy.yaml", consortium.trust, manifests.KUBERNETES / "config/profile.yaml")
    ca = (tls / "ca.crt").read_bytes()
    sources = {
        ("configMap", "selvage-proxy"): {path.name: path.read_bytes() for path in shared},
        ("secret", "selvage-proxy"): {"token": consortium.token.encode(), "signer-ca.crt": ca},
        ("secret", "selvage-member"): {
            "cert.pem": next(msp.glob("signcerts/*")).read_bytes(),
            "key.pem": next(msp.glob("keystore/*")).read_bytes(),
            "peer-ca.crt": ca,
        },
    }

    pod = yaml.safe_load((FOLDER / "sidecar.yaml").read_text())["spec"]["template"]["spec"]
    for volume in pod["volumes"]:
        (kind,) = set(volume) - {"name"}
        source, folder = volume[kind], tmp_path / volume["name"]
        folder.mkdir()
        paths = {item["key"]: item["path"] for item in source.get("items", ())}
        files = source and sources[kind, source.get("name") or source["secretName"]]
        for name, content in files.items():
            write_private(folder / paths.get(name, name), content)
    (spec,), container = pod["containers"], Container(tmp_path / "container")
    nodes = {"org1-peer0:7051": user["peer"], "selvage-signer:7800": consortium.signer.address}
    container.hosts = {
        host: serve.enter_context(tls_relay(address, serve_as=tls))
        for host, address in nodes.items()
    }
    container.hosts["127.0.0.1:7061"] = container.address(7061)
    for mount in spec["volumeMounts"]:
        container.mount(tmp_path / mount["name"], mount["mountPath"], mount.get("readOnly", False))
    container.start(serve, spec["args"], {})

    ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
    probe = spec["livenessProbe"]["httpGet"]
    eventually(lambda: container.get(ports[probe["port"]], probe["path"])[0] == 200)
    with Caller(profile_at(container.address(7061), profile, tmp_path)) as application:
        commit = application.commit(application.write("by-the-sidecar"))
    assert consortium.audit(commit)["transactions"]["verified"] == 1
