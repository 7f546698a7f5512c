"""Compose and Kubernetes accept the files, and read them as the other tests do.

No engine is needed. The API server is the test's own, on loopback, and has no node.
"""

import json
import os
import shutil

import pytest
import yaml

from support import manifests
from support.guard import eventually
from support.manifests import validator
from support.msp import credential, write_private
from support.ports import free_port
from support.service import Services
from support.tls_relay import issue_tls

VARIABLES = {
    "SELVAGE_DIR": "/srv/my trial",
    "SELVAGE_USER": "1000:1000",
    "CHAINCODE": "basic",
    "CHAINCODE_ID": "basic_1.0:9c1b",
    "REGISTRY_ID": "selvage-registry_1.0:77be",
}


@pytest.fixture
def compose(tmp_path):
    nowhere = {"DOCKER_HOST": f"unix://{tmp_path}/absent", "DOCKER_CONFIG": tmp_path}
    file = {"COMPOSE_FILE": manifests.COMPOSE / "compose.yaml"}
    return validator("docker-compose", env=nowhere | file)


def test_compose_reads_the_overlay(compose):
    result = compose.ok("config", "--format", "json", env=VARIABLES)
    theirs, ours = result.json(), manifests.overlay(VARIABLES)
    assert result.stderr == ""
    assert set(theirs["services"]) == set(ours["services"])
    for name, service in theirs["services"].items():
        assert service["command"] == ours["services"][name].get("command")
        assert set(service["networks"]) == set(ours["services"][name]["networks"])
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}


def test_a_change_of_mode_replaces_the_guards_alone(compose):
    before, after = (
        set(compose.ok("config", "--hash=*", env=VARIABLES | mode).stdout.splitlines())
        for mode in ({}, {"GUARD_MODE": "enforce"})
    )
    assert {line.split()[0] for line in after - before} == {"guard-org1", "guard-org2"}


@pytest.mark.parametrize("missing", VARIABLES)
def test_compose_names_a_missing_variable(compose, missing):
    result = compose("config", env=VARIABLES | {missing: None})
    assert (result.returncode != 0, missing in result.stderr) == (True, True)


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = shutil.copytree(manifests.KUBERNETES, tmp_path_factory.mktemp("kustomize") / "copy")
    (folder / "config/trust.yaml").write_text("version: 1\n")
    nowhere = f"--server=https://127.0.0.1:{free_port()}"  # some builds ask it for its version
    result = validator("kubectl", env={"KUBECONFIG": os.devnull}).ok("kustomize", folder, nowhere)
    assert result.stderr == ""
    return list(yaml.safe_load_all(result.stdout))


def test_kustomize_makes_the_config_maps_and_no_secret(rendered):
    made = {each["metadata"]["name"]: each["data"] for each in rendered if "data" in each}
    unhashed = {name.rpartition("-")[0]: data for name, data in made.items()}
    assert unhashed == manifests.config_maps("version: 1\n")
    assert "Secret" not in {each["kind"] for each in rendered}
    for name in made:
        assert json.dumps(rendered).count(f'"{name}"') > 1, f"no pod reads {name}"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """For a namespace that enforces the Pod Security level `restricted`."""
    for program in ("etcd", "kube-apiserver"):
        validator(program)
    home, port = tmp_path_factory.mktemp("cluster"), free_port()
    tls = issue_tls(home / "tls", credential("cluster"))
    token = os.urandom(16).hex()
    tokens = write_private(home / "tokens", f"{token},admin,1,system:masters\n".encode())
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    kubectl = validator(
        "kubectl",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={tls}/ca.crt",
        f"--token={token}",
        "--namespace=fabric",
        env={"KUBECONFIG": os.devnull, "HOME": home},
    )
    with Services() as serve:
        etcd = serve.other(
            "etcd",
            f"--data-dir={home}/etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        serve.callback(etcd.kill)
        server = serve.other(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--tls-cert-file={tls}/tls.crt",
            f"--tls-private-key-file={tls}/tls.key",
            f"--token-auth-file={tokens}",
            "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={tls}/tls.crt",
            f"--service-account-signing-key-file={tls}/tls.key",
        )
        serve.callback(server.kill)

        def ready():
            assert server.process.poll() is None, server.stderr
            return kubectl("get", "--raw=/readyz").returncode == 0

        eventually(ready, timeout=180)
        kubectl.ok("create", "namespace", "fabric")
        kubectl.ok("label", "namespace", "fabric", "pod-security.kubernetes.io/enforce=restricted")
        kubectl.ok("create", "serviceaccount", "default")
        yield kubectl


def create(kubectl, *objects):
    strictly = ("--validate=strict", "--warnings-as-errors")
    return kubectl("create", *strictly, "--filename=-", stdin=yaml.safe_dump_all(objects))


@pytest.mark.slow
def test_an_api_server_takes_every_object(kubectl, rendered):
    result = create(kubectl, *rendered)
    assert (result.returncode, result.stdout.count(" created")) == (0, len(rendered)), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", manifests.workloads())
def test_each_pod_is_admitted_as_restricted(kubectl, name):
    workload = manifests.workloads()[name]["spec"]
    spec = workload["template"]["spec"]
    for claim in (each["metadata"]["name"] for each in workload.get("volumeClaimTemplates", ())):
        spec["volumes"].append({"name": claim, "persistentVolumeClaim": {"claimName": claim}})
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
    laxer = pod | {"spec": spec | {"securityContext": {}}}
    assert "violates PodSecurity" in create(kubectl, laxer).stderr
    admitted = create(kubectl, pod)
    assert admitted.returncode == 0, admitted.stderr
