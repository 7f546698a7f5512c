"""For each page: what its reader has already, the steps that it gives in words, and what it claims.

A walk need not reach the end of its page. The blocks that are left run after it.
"""

import json
import re
import shutil

import pytest

from manual import stage
from support import vault
from support.paths import OPTIMISED
from support.user import User
from support.wire import field

WALKS = {}
AUDIT = "selvage audit --json --trust trust.yaml net/ledger"


def walk(*names):
    def register(function):
        WALKS.update({f"docs/{name}.md": function for name in names})
        return function

    return register


def eventually(reader, command):
    reader.do(f"until {command}; do sleep 0.05; done")


@walk("getting-started")
def getting_started(reader):
    reader.read_to("Guard")
    services = reader.do("jobs -pr").stdout.split()
    assert len(services) == 5
    reader.read_on()
    for pid in services:
        reader.do(f"wait {pid}")  # gives the service's exit status, even if it has ended already


@walk("adoption")
def adoption(reader):
    stage.network(reader)
    reader.do("""
        umask 077
        echo 'a passphrase' > root.pass
        selvage root create --out org2-root.key
        cp net/crypto-config/peerOrganizations/org1*/users/User1*/msp/signcerts/* shop-cert.pem
        sed 's|msp_dir: |&net/|' net/org1-user1.yaml > org1-reader.yaml
    """)
    reader.read_to("1. Trust and checkpoints")
    stage.signer(reader)
    reader.read_to("2. Seals")

    rules = next(block.text for block in reader.page.blocks if block.heading == "3. Observe")
    trust = (reader.folder / "trust.yaml").read_text()
    (reader.folder / "draft.yaml").write_text(trust.replace("\nrules:\n", f"\n{rules}"))
    reader.stand_ins = {":9999": ":7802", "9c1b…": "9c1b"}
    reader.read_to("Take over the chaincode's address")
    reader.do("""
        selvage demo chaincode --listen 127.0.0.1:9998 --id asset_1.0:9c1b &
        selvage guard --config guard.yaml --check
        kill $CHAINCODE_PID; wait $CHAINCODE_PID
        selvage guard --config guard.yaml &
    """)
    eventually(reader, "curl -fs 127.0.0.1:9444/readyz")
    reader.do("""
        selvage submit --seal shop asset CreateAsset a1 shop linen
        selvage submit asset CreateAsset a2 shop linen
    """)
    callers = reader.read_to("Find the callers that are left").stdout
    assert re.fullmatch(r'.*code="missing_seal".*User1.* 1\n', callers)


@walk("keys")
def keys(reader):
    stage.sealed_ledger(reader)
    reader.stand_ins = {"--announce 30s --drain 90s": "--announce 1ms --drain 1ms"}
    reader.shell.type("yes")
    reader.read_on()
    reader.do("""
        selvage submit --seal user1 asset CreateAsset a1 shop linen
        selvage submit --seal User1@org1.example.com asset CreateAsset a2 shop linen
    """)
    assert "is revoked" in reader.do("! selvage submit --seal till asset DeleteAsset a1").stderr
    assert reader.do(AUDIT).json()["transactions"]["verified"] == 3


@walk("signer")
def signer(reader):
    reader.do("export SELVAGE_SIGNER=127.0.0.1:7800")  # the default, moved like any other address
    reader.read_to("Keys and tokens")
    reader.do("kill $!; wait $!")
    stage.certificates(reader, "server", "me")
    assert "shop" in reader.read_to("TLS").stdout


@walk("operation")
def operation(reader):
    stage.network(reader)
    stage.signer_with_a_keystore(reader)


@walk("signing-log")
def signing_log(reader):
    stage.sealed_ledger(reader, lambda it: stage.signer(it, "--signing-log signer.db.log"))
    head = reader.read_to("Check it").stdout.split()[-1]
    reader.do(f"HEAD={head}; mv signer.db.log signer.db.log.1")
    eventually(reader, "test -s signer.db.log")
    reader.do("gzip signer.db.log.1; selvage submit --seal user1 asset DeleteAsset bolt1")
    assert "2 signatures" in reader.read_to("Rotation").stdout


@walk("rollups")
def rollups(reader):
    stage.sealed_ledger(reader, stage.signer_with_a_keystore)
    reader.do("kill $!; wait $!")


@walk("guard")
def guard(reader):
    stage.sealed_ledger(reader)
    reader.stand_ins = {":9999": ":7802", "9c1b…": "9c1b"}
    reader.do("""
        kill $CHAINCODE_PID; wait $CHAINCODE_PID
        selvage demo chaincode --listen 127.0.0.1:9998 --id asset_1.0:9c1b &
    """)
    reader.read_on()
    assert "buyer" in reader.do("selvage query asset ReadAsset bolt1").stdout


@walk("proxy")
def proxy(reader):
    stage.sealed_ledger(reader)
    reader.read_on()
    assert reader.do(AUDIT).json()["transactions"]["verified"] == 2


@walk("endorser")
def endorser(reader):
    stage.sealed_ledger(reader)
    reader.stand_ins = {":7051": ":7803"}
    reader.read_on()


@walk("gate")
def gate(reader):
    stage.sealed_ledger(reader)
    reader.stand_ins = {":7050": ":7803"}
    reader.read_on()


@walk("registry")
def registry(reader):
    reader.do("""
        selvage sandbox --dir net --listen 127.0.0.1:7803 \\
            --chaincode selvage-registry=127.0.0.1:9999 &
        export SELVAGE_PROFILE=net/org1-user1.yaml
    """)
    assert reader.read_to("Deploy it on your network").stdout == ""
    stage.certificates(reader, "peer")
    reader.read_on()
    connection = json.loads((reader.folder / "connection.json").read_text())
    assert connection["client_key"] == (reader.folder / "peer.key").read_text()


@walk("http-api")
def http_api(reader):
    stage.sealed_ledger(reader)
    with User(reader.folder / "net/org1-user1.yaml") as user:
        unsealed = user.propose("asset", "DeleteAsset", "bolt1")
    exported = field(1, unsealed.tx_id) + field(2, field(1, bytes(unsealed)))
    (reader.folder / "proposal.bin").write_bytes(exported)
    assert reader.read_to("Sealing").json()["tx_id"] == unsealed.tx_id.decode()
    reader.use(vault.vault_path(), vault.environment(reader.folder))


@walk("audit")
def audit(reader):
    stage.sealed_ledger(reader)
    reader.do("""
        curl -fsS -H "X-Vault-Token: $SELVAGE_TOKEN" 127.0.0.1:7800/v1/transit/keys/user1 |
            jq -r '.data.keys["1"].public_key' > user1.pub
    """)
    assert "1 verified" in reader.read_one().stdout
    reader.do("selvage submit asset CreateAsset forged thief linen")


@walk("follow")
def follow(reader):
    stage.sealed_ledger(reader)
    stage.witness(reader)
    reader.read_on()
    eventually(reader, "test -s checkpoint && curl -fs 127.0.0.1:9470/readyz")
    reader.do("kill $!; wait $!")


@walk("inspect")
def inspect(reader):
    stage.sealed_ledger(reader)
    stage.witness(reader)
    assert reader.read_to("JSON").json()["seal"]["mode"] == "inline"


@walk("load")
def load(reader):
    stage.sealed_ledger(reader)
    reader.stand_ins = {"--duration 1m": "--duration 100ms"}


@walk("checkpoints", "reports", "submit")
def on_a_sealed_ledger(reader):
    stage.sealed_ledger(reader)


@walk("key-files")
def key_files(reader):
    reader.do("echo figures > report.pdf")
    reader.read_to("Signing a file that the key's machine never sees")
    reader.do("selvage verify --public shop.pub --signature report.sig report.pdf")
    reader.use(shutil.which(OPTIMISED / "openssl/bin/openssl") or shutil.which("openssl"))
    if "ML-DSA-65" not in reader.do("openssl list -signature-algorithms").stdout:
        pytest.skip("the last block needs OpenSSL 3.5 or later")


@walk("benchmarks")
def benchmarks(reader):
    reader.stand_ins = {"selvage speed": "selvage speed --messages 50"}
