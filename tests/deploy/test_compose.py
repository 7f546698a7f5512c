"""`prepare` and the overlay's own commands and files, with the sandbox as the test network."""

import hashlib
import io
import json
import re
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import manifests
from support.containers import PATH, Container
from support.endorser import code_in
from support.gate_stage import GateStage
from support.guard import eventually, refusal_in
from support.msp import credential
from support.paths import ROOT
from support.ports import free_port
from support.program import Program
from support.proxy import Caller, failure, profile_at
from support.proxy_stage import ProxyStage
from support.service import Services
from support.tls_relay import issue_tls, tls_relay

PEERS = ("peer0.org1.example.com:7051", "peer0.org2.example.com:9051")
CHAINCODES = ("basic", "selvage-registry")


def write_package(folder, name):
    metadata = json.dumps({"type": "ccaas", "label": f"{name}_1.0"}, indent=4).encode()
    with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as package:
        entry = tarfile.TarInfo("metadata.json")
        entry.size = len(metadata)
        package.addfile(entry, io.BytesIO(metadata))


@pytest.fixture(scope="module")
def network(selvage, tmp_path_factory):
    """A folder as network.sh leaves it, a peer with TLS, and a `prepare` that dials that peer."""
    home = tmp_path_factory.mktemp("compose") / "my files"
    folder, authority = home / "test-network", credential("tlsca")
    ports = {name: free_port() for name in CHAINCODES}
    dials = {f"peer0org1_{name}_ccaas": port for name, port in ports.items()}
    with Services() as serve:
        options = [f"--chaincode={name}=127.0.0.1:{port}" for name, port in ports.items()]
        sandbox = serve("sandbox", "--dir", home / "sandbox", "--listen", "127.0.0.1:0", *options)
        tls = issue_tls(home / "peer", authority)
        peer = serve.enter_context(tls_relay(sandbox.address, serve_as=tls))

        shutil.copytree(home / "sandbox/crypto-config", folder / "organizations")
        for org in (folder / "organizations/peerOrganizations").iterdir():
            (org / "tlsca").mkdir(exist_ok=True)
            shutil.copy(tls / "ca.crt", org / f"tlsca/tlsca.{org.name}-cert.pem")
        for name in CHAINCODES:
            write_package(folder, name)
        script = shutil.copytree(ROOT / "deploy", home / "deploy") / "compose/prepare"
        assert script.read_text().count("localhost:7051") == 1
        script.write_text(script.read_text().replace("localhost:7051", peer))
        prepare = Program(script, env={"PATH": PATH})
        yield SimpleNamespace(home=home, dir=folder, peer=peer, dials=dials, prepare=prepare)


@pytest.fixture(scope="module")
def variables(network):
    network.prepare.ok("work", "test-network", "basic", cwd=network.home)
    shell = Program("bash", "-c", '. "$0" && env -0').ok(network.home / "work/env")
    return dict(entry.split("=", 1) for entry in shell.stdout.split("\0") if entry)


def names_on_networks(name, service):
    networks = service["networks"]
    settings = networks if isinstance(networks, dict) else {each: {} for each in networks}
    return {each: [name, *more.get("aliases", ())] for each, more in settings.items()}


def hosts_on(networks, services, containers):
    """What a container on these networks can dial."""
    return {
        f"{host}:9999": containers[name].address(9999)
        for name, service in services.items()
        for each, hosts in names_on_networks(name, service).items()
        if each in networks
        for host in hosts
    }


def start(serve, container, service):
    for volume in service.get("volumes", ()):
        source, target, *flags = volume.split(":")
        container.mount(Path(source), target, read_only=flags == ["ro"])
    # The one service without a command is the user's image, for which the demo's chaincode stands.
    env = service.get("environment", {})
    demo = ("--listen", env.get("CHAINCODE_SERVER_ADDRESS"), "--id", env.get("CHAINCODE_ID"))
    container.start(serve, service.get("command", ["demo", "chaincode", *demo]), env)


@pytest.fixture(scope="module")
def site(selvage, network, variables, tmp_path_factory):
    """Every service of the overlay, once the audit has verified a sealed write."""
    services = manifests.overlay(variables | {"GUARD_MODE": "enforce"})["services"]
    roots = tmp_path_factory.mktemp("containers")
    containers = {name: Container(roots / name) for name in services}
    for name, service in services.items():
        for host in set(names_on_networks(name, service).get("fabric", ())) & set(network.dials):
            containers[name].ports[9999] = network.dials[host]
    published = {
        int(outside): (containers[name], inside)
        for name, service in services.items()
        for _, outside, inside in (port.split(":") for port in service.get("ports", ()))
    }
    with Services() as serve:
        from_peers = hosts_on(["fabric"], services, containers)
        for name, service in services.items():
            containers[name].hosts = hosts_on(service["networks"], services, containers)
            if "fabric" in service["networks"]:
                containers[name].hosts |= dict.fromkeys(PEERS, network.peer)
            start(serve, containers[name], service)

        signer, port = published[int(variables["SELVAGE_SIGNER"].rpartition(":")[2])]
        env = variables | {"SELVAGE_SIGNER": f"https://{signer.address(port)}"}
        run = Program(*selvage.prefix, env=env)
        page = (ROOT / "docs/deploy.md").read_text()
        for command in re.findall(r"^selvage (signer create-key .*|enrol .*)$", page, re.M):
            run.ok(*command.split(), cwd=variables["SELVAGE_DIR"])

        def get(port, path):
            container, inside = published[port]
            return container.get(inside, path, tls=container is signer)

        sealed = ("submit", "--seal", "shop", "basic", "CreateAsset", "a1", "buyer", "linen")
        eventually(lambda: run(*sealed).returncode == 0)
        eventually(lambda: 'transactions{class="verified"} 1\n' in get(7813, "/metrics")[1])
        unsealed = run("submit", "basic", "TransferAsset", "a1", "thief")
        ports = {port: container.address(inside) for port, (container, inside) in published.items()}
        yield SimpleNamespace(
            run=run, get=get, ports=ports, from_peers=from_peers, unsealed=unsealed
        )


@pytest.fixture(scope="module")
def finding(site, variables):
    """Revoking the key from before its seal gives the audit one to count."""
    revoke = ("revoke", "--trust", "trust.yaml", "--authority", "org1-root.key", "--key", "shop")
    site.run.ok(*revoke, "--from-block", "1", cwd=variables["SELVAGE_DIR"])
    eventually(lambda: "selvage_audit_findings_by_kind" in exported(site))


def test_package_ids_are_the_label_and_the_hash(network, variables):
    for variable, name in zip(("CHAINCODE_ID", "REGISTRY_ID"), CHAINCODES, strict=True):
        digest = hashlib.sha256((network.dir / f"{name}.tar.gz").read_bytes()).hexdigest()
        assert variables[variable] == f"{name}_1.0:{digest}"


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["new"], 2, "usage:"),
        (["new", "sandbox", "basic"], 3, "sandbox is not the folder of a test network"),
        (["new", "test-network", "absent"], 3, "absent.tar.gz is missing"),
        (["new", "test-network", "basic", "otherchannel"], 3, "otherchannel"),
        (["sandbox", "test-network", "basic"], 3, "sandbox exists"),
    ],
)
def test_prepare_names_a_mistake_and_changes_nothing(network, args, code, cause):
    before = set(network.home.iterdir())
    result = network.prepare(*args, cwd=network.home)
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert set(network.home.iterdir()) == before


def test_each_peer_has_its_own_guard_and_cannot_dial_the_chaincode(site):
    for org in ("org1", "org2"):
        dialled = site.from_peers[f"peer0{org}_basic_ccaas:9999"]
        assert dialled == site.from_peers[f"guard-{org}:9999"]
        assert f"peer0{org}_selvage-registry_ccaas:9999" in site.from_peers
    assert "chaincode:9999" not in site.from_peers


def test_every_published_port_becomes_ready(site):
    assert len(site.ports) == 4
    for port in site.ports:
        eventually(lambda port=port: site.get(port, "/readyz")[0] == 200)


def test_an_unsealed_write_is_refused(site):
    assert refusal_in(site.unsealed.stderr) == ("missing_seal", "no")


def test_promtool_finds_no_fault_in_the_metrics(site):
    promtool = manifests.validator("promtool")
    for port in site.ports:
        assert promtool.ok("check", "metrics", stdin=site.get(port, "/metrics")[1]).stderr == ""


@pytest.mark.slow
def test_prometheus_scrapes_every_service_and_alerts_on_a_finding(site, finding, variables, serve):
    manifests.validator("prometheus")
    config, address = Path(variables["SELVAGE_DIR"], "prometheus.yaml"), f"127.0.0.1:{free_port()}"
    text = re.sub(r"127\.0\.0\.1:(\d+)", lambda port: site.ports[int(port[1])], config.read_text())
    config.write_text(text.replace(": 15s", ": 1s"))
    options = (f"--config.file={config}", f"--web.listen-address={address}")
    data = f"--storage.tsdb.path={config.parent}/data"
    serve.other("prometheus", *options, data).wait_for("Server is ready")

    def values(query, label):
        ask = ("query", "instant", "--format=json", f"http://{address}", query)
        return {each["metric"][label] for each in manifests.validator("promtool").ok(*ask).json()}

    eventually(lambda: values("up == 1", "instance") == set(site.ports.values()))
    assert eventually(lambda: values('ALERTS{alertstate="firing"}', "alertname")) == {
        "SelvageAuditFinding"
    }


@pytest.fixture(scope="module")
def endorser(network, variables, site, tmp_path_factory):
    """Org1's, once it has refused an endorsement for want of a key."""
    tls = Path(variables["PEER_ORGS"], "org1.example.com/peers/peer0.org1.example.com/tls")
    shutil.copytree(network.home / "peer", tls)
    for kind in ("crt", "key"):
        (tls / f"tls.{kind}").rename(tls / f"server.{kind}")
    container = Container(tmp_path_factory.mktemp("endorser"))
    container.hosts = {"localhost:7051": network.peer, "signer:7800": site.ports[7800]}
    service = manifests.overlay(variables, "endorsers.yaml")["services"]["endorser-org1"]
    with Services() as serve:
        start(serve, container, service)
        client = Path(variables["SELVAGE_PROFILE"])
        profile = profile_at(container.address(7151), client, tls.parent, tls_ca=tls / "ca.crt")
        caller = serve.enter_context(Caller(profile))
        read = caller.signed(bytes(caller.propose("basic", "ReadAsset", "a1")))
        container.refusal = failure(caller.ask_endorser, read).details()
        yield container


def test_an_endorser_reaches_its_peer_and_the_signer(endorser):
    assert code_in(endorser.refusal) == ("no_key", "no")


@pytest.fixture
def proxy_metrics(selvage, serve, tmp_path):
    """The overlay has no application, and so no proxy."""
    with ProxyStage(selvage, serve, tmp_path) as stage:
        failure(stage.start().send, b"junk")
        return stage.proxy.get("/metrics")


@pytest.fixture
def gate_metrics(serve, tmp_path_factory):
    """Nor has it a gate."""
    with GateStage(serve, tmp_path_factory.mktemp("gate")) as stage:
        stage.start().send(b"junk")
        return stage.gate.get("/metrics")


def exported(site, more=""):
    """Each metric's labels, with the values seen."""
    found = {}
    text = more + "".join(site.get(port, "/metrics")[1] for port in site.ports)
    for name, labels in re.findall(r"^(\w+)(\{.*\})? \S+$", text, re.M):
        for label, value in re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels):
            found.setdefault(name, {}).setdefault(label, set()).add(value)
        found.setdefault(name, {})
    return found


def test_alerts_name_only_metrics_labels_and_values_that_exist(
    site, finding, endorser, proxy_metrics, gate_metrics
):
    metrics = exported(site, proxy_metrics + gate_metrics + endorser.get(9446, "/metrics")[1])
    # These values appear only with their fault, so they are looked up in the manual's tables.
    pages = ("guard.md", "proxy.md", "endorser.md", "http-api.md")
    manual = "".join((ROOT / "docs" / page).read_text() for page in pages)
    codes = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", manual, re.M))))

    for alert, rule in manifests.alert_rules().items():
        known = {"job", "instance"}  # Prometheus adds these, and the metric `up`
        selectors = re.findall(r"\b(selvage_\w+|up)\b(\{.*?\})?", rule["expr"])
        assert selectors, alert
        for name, matchers in (each for each in selectors if each[0] != "up"):
            assert name in metrics, alert
            known |= set(metrics[name])
            for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
                seen = metrics[name][label]
                allowed = codes if label in ("code", "outcome") else seen
                assert set(values.split("|")) <= allowed, alert
        grouped = re.findall(r"\b(?:by|without|on|ignoring) \((.*?)\)", rule["expr"])
        shown = re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"])
        assert {*re.findall(r"\w+", " ".join(grouped)), *shown} <= known, alert
