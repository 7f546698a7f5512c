"""The manifests' own commands, files and probes, on the sandbox in a cluster's place."""

import re
import secrets
import socket
from types import SimpleNamespace

import pytest
import yaml

from support import manifests
from support.containers import Container
from support.guard import eventually
from support.msp import credential, write_private
from support.paths import ROOT
from support.program import Program
from support.service import Services
from support.tls_relay import issue_tls, tls_relay

MANUAL = (ROOT / "docs/deploy.md").read_text()
WORKLOADS = manifests.workloads()
SERVICES = manifests.objects("Service")
POLICIES = manifests.objects("NetworkPolicy")


def pod_of(name):
    return WORKLOADS[name]["spec"]["template"]["spec"]


def main_container(name):
    (container,) = pod_of(name)["containers"]
    return container


def ports_of(name):
    return {port["name"]: port["containerPort"] for port in main_container(name)["ports"]}


def documented_secrets(files):
    """Those of the manual's table, and no others."""
    rows = re.findall(r"^\| `(selvage-[\w-]+)` \| (`.*?) \|", MANUAL, re.M)
    return {name: {key: files[key] for key in re.findall(r"`(.*?)`", keys)} for name, keys in rows}


def project(folder, entries):
    """As a kubelet lays a volume out: the files in a hidden folder, and links to them."""
    for path, text in entries.items():
        write_private(folder / "..data" / path, text.encode())
    for entry in (folder / "..data").iterdir():
        (folder / entry.name).symlink_to(f"..data/{entry.name}")


def make_volumes(name, folder, config_maps, secret_data):
    for claim in WORKLOADS[name]["spec"].get("volumeClaimTemplates", ()):
        (folder / claim["metadata"]["name"]).mkdir(parents=True)
    for volume in pod_of(name)["volumes"]:
        if "configMap" in volume:
            entries = config_maps[volume["configMap"]["name"]]
        else:
            entries = secret_data[volume["secret"]["secretName"]]
            if items := volume["secret"].get("items"):
                entries = {item["path"]: entries[item["key"]] for item in items}
        project(folder / volume["name"], entries)


def mount(container, spec, volumes):
    for each in spec["volumeMounts"]:
        container.mount(volumes / each["name"], each["mountPath"], each.get("readOnly", False))


def environment(spec, config_maps):
    env = {}
    for source in spec.get("envFrom", ()):
        env |= config_maps[source["configMapRef"]["name"]]
    for variable in spec.get("env", ()):
        kind, resource = variable["valueFrom"]["resourceFieldRef"]["resource"].split(".")
        env[variable["name"]] = spec["resources"][kind][resource]
    return env


def initialise(name, volumes, root):
    for spec in pod_of(name).get("initContainers", ()):
        container = Container(root / spec["name"])
        mount(container, spec, volumes)
        assert container.run(*spec["command"]).stdout == ""


def start(serve, name, container, volumes, config_maps):
    spec = main_container(name)
    env = environment(spec, config_maps)
    mount(container, spec, volumes)
    args = [re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], arg) for arg in spec["args"]]
    container.start(serve, args, env)


def service_address(name, pods):
    (port,) = SERVICES[name]["spec"]["ports"]
    return pods[name].address(ports_of(name)[port["targetPort"]])


@pytest.fixture(scope="module")
def cluster(selvage, tmp_path_factory):
    home = tmp_path_factory.mktemp("kubernetes")
    tls = issue_tls(home / "tls", credential("tlsca"))
    pods = {name: Container(home / "pods" / name) for name in WORKLOADS}
    guard = yaml.safe_load(manifests.config_maps("")["selvage-guard"]["guard.yaml"])
    anywhere = ("--listen", "127.0.0.1:0")
    with Services() as serve:
        options = []
        for chaincode, name in (("asset", "selvage-guard"), ("selvage-registry",) * 2):
            address = serve.enter_context(tls_relay(service_address(name, pods), dial_as=tls))
            options.append(f"--chaincode={chaincode}={address}")
        sandbox = serve("sandbox", "--dir", home / "net", *anywhere, *options)
        chaincode = serve("demo", "chaincode", *anywhere, "--id", guard["package_id"])
        hosts = {
            "org1-peer0:7051": serve.enter_context(tls_relay(sandbox.address, serve_as=tls)),
            "asset-chaincode:9999": chaincode.address,
        }

        env = {"SELVAGE_PROFILE": home / "net/org1-user1.yaml"}
        run = Program(*selvage.prefix, env=env)
        run.ok("root", "create", "--out", "root.key", cwd=home)
        rule = ("--root", "Org1MSP=root.pub", "--require", "asset")
        run.ok("trust", "create", *rule, "--out", "trust.yaml", cwd=home)
        config_maps = manifests.config_maps((home / "trust.yaml").read_text())
        (msp,) = home.glob("net/crypto-config/*/org1*/users/User1*/msp")
        files = {file.name: file.read_text() for file in tls.iterdir()} | {
            "signer.key": secrets.token_hex(32),
            "cert.pem": next(msp.glob("signcerts/*")).read_text(),
            "key.pem": next(msp.glob("keystore/*")).read_text(),
            "peer-ca.crt": (tls / "ca.crt").read_text(),
        }
        for name, pod in pods.items():
            pod.hosts, volumes = hosts, home / "volumes" / name
            make_volumes(name, volumes, config_maps, documented_secrets(files))
            initialise(name, volumes, home / "first")
            start(serve, name, pod, volumes, config_maps)

        recover = re.search(r"exec selvage-signer-0 .*?-- (.*?)>", MANUAL, re.DOTALL)[1]
        env |= {
            "SELVAGE_TOKEN": pods["selvage-signer"].run("sh", "-c", recover).stdout.strip(),
            "SELVAGE_SIGNER": f"https://{service_address('selvage-signer', pods)}",
            "SELVAGE_SIGNER_CA": tls / "ca.crt",
        }
        yield SimpleNamespace(home=home, pods=pods, run=Program(*selvage.prefix, env=env))


def passes(pod, ports, probe):
    if "tcpSocket" in probe:
        host, port = pod.address(ports[probe["tcpSocket"]["port"]]).split(":")
        with socket.socket() as link:
            return link.connect_ex((host, int(port))) == 0
    get = probe["httpGet"]
    return pod.get(ports[get["port"]], get["path"], tls=get.get("scheme") == "HTTPS")[0] == 200


@pytest.mark.parametrize("name", WORKLOADS)
def test_every_probe_passes(cluster, name):
    probes = {key: value for key, value in main_container(name).items() if key.endswith("Probe")}
    assert {"livenessProbe", "readinessProbe"} <= set(probes)
    for probe in probes.values():
        eventually(lambda probe=probe: passes(cluster.pods[name], ports_of(name), probe))


def test_the_signer_has_a_worker_for_each_core_of_its_limit(cluster):
    cores = main_container("selvage-signer")["resources"]["limits"]["cpu"]
    assert f"--workers={cores}" in cluster.pods["selvage-signer"].service.command


def test_a_second_start_keeps_the_keystore(cluster, tmp_path):
    volumes = cluster.home / "volumes/selvage-signer"
    before = (volumes / "state/signer.db").stat().st_ino
    initialise("selvage-signer", volumes, tmp_path)
    assert (volumes / "state/signer.db").stat().st_ino == before


@pytest.mark.parametrize("name", WORKLOADS)
def test_policies_open_the_ports_in_use_and_no_others(cluster, name):
    def opened(direction):
        rules = POLICIES[name]["spec"].get(direction, ())
        return {port["port"] for rule in rules for port in rule["ports"]}

    dialled = {int(address.rpartition(":")[2]) for address in cluster.pods[name].dialled}
    assert opened("ingress") == set(ports_of(name).values())
    assert opened("egress") == (dialled and dialled | {53})
    labels = WORKLOADS[name]["spec"]["template"]["metadata"]["labels"].items()
    assert POLICIES[name]["spec"]["podSelector"]["matchLabels"].items() <= labels
    assert SERVICES[name]["spec"]["selector"].items() <= labels


def test_the_signers_grace_period_outlasts_its_drain():
    args = " ".join(main_container("selvage-signer")["args"])
    delay_s, rollups_s = (
        int(re.search(rf"--{option}=(\d+)s", args)[1])
        for option in ("drain-delay", "rollup-drain-timeout")
    )
    requests_s = 10
    assert pod_of("selvage-signer")["terminationGracePeriodSeconds"] > (
        delay_s + requests_s + rollups_s
    )


def test_a_seal_passes_the_guard_and_its_rollup_lands_when_the_signer_stops(cluster):
    """It stops the cluster, so it comes last."""
    run, home, guard = cluster.run, cluster.home, cluster.pods["selvage-guard"]
    run.ok("signer", "create-key", "shop", "--seal-mode", "rollup")
    run.ok("enrol", "--trust", "trust.yaml", "--authority", "root.key", "--key", "shop", cwd=home)
    run.ok("submit", "--seal", "shop", "asset", "CreateAsset", "a1", "buyer", "linen")

    def counted_as_sealed():
        run.ok("submit", "--seal", "shop", "asset", "TransferAsset", "a1", "buyer")
        return 'transactions_total{outcome="sealed"}' in guard.get(9444, "/metrics")[1]

    eventually(counted_as_sealed)
    assert cluster.pods["selvage-signer"].service.stop() == 0
    report = run.ok("audit", "--json", "--trust", "trust.yaml", "net/ledger", cwd=home).json()
    assert report["transactions"]["verified"] >= 2
    for pod in cluster.pods.values():
        assert pod.service.stop() == 0
