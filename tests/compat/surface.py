"""What programs can rely on today, a line for each thing.

At a release, add what is new to released.txt. This takes nothing out of it. From tests/:

    ../build/venv/bin/python -m compat.surface
"""

import re
import shutil
import tempfile
from pathlib import Path

import yaml

from support.paths import RECORDED, ROOT, SELVAGE_BIN
from support.program import Program

RELEASED = Path(__file__).with_name("released.txt")
TRUST = "--trust receipts/trust.yaml"
# Run in a copy of tests/recorded.
JSON_COMMANDS = {
    "audit": f"audit {TRUST} --checkpoint receipts/checkpoint receipts/ledger",
    "audit with findings": "audit --trust trust.yaml ledger",
    "audit with notices": "audit --trust rollups/trust.yaml rollups/ledger",
    "verify-receipt": f"verify-receipt {TRUST} receipts/rollup.receipt",
    "inspect": "inspect receipts/rollup.receipt",
    "checkpoint": "checkpoint --trust files/trust.yaml --witness files/witness.key --out new "
    "files/genesis.block",
    "trust show": "trust show files/trust.yaml",
    "key info": "key info files/root.pub",
    "signer check-log": "signer check-log signer/signer.db.log",
    "a failure": "key info absent",
}
CODE_TABLES = (
    *(("audit.md", heading) for heading in ("Findings", "Notices", "Its findings", "Its notices")),
    ("guard.md", "What it refuses"),
    ("proxy.md", "What it refuses"),
    ("endorser.md", "What it refuses"),
    ("gate.md", "What it refuses"),
    ("http-api.md", "Errors"),
)


def without_comments(source):
    return re.sub(r"/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)


def c_api():
    """Prototypes without the names of parameters; structs whole, since their layout is fixed."""
    for header in (ROOT / "include/selvage").glob("*.h"):
        text = without_comments(header)
        found = re.findall(r"^#define (SLV_\w+_BYTES .*)", text, re.MULTILINE)
        found += re.findall(r"^ +(SLV_\w+ = \d+),", text, re.MULTILINE)
        found += re.findall(r"typedef (struct \w+ \{.*?\})", text, re.DOTALL)
        for prototype in re.findall(r"^SLV_API (?:SLV_MUST_CHECK )?([^;]*);", text, re.MULTILINE):
            found.append(re.sub(r"(?<=[ *])\w+(?=[,)[])", "", prototype))
        for each in found:
            yield f"c {header.name}: " + re.sub(r" (?=[,)])", "", " ".join(each.split()))


def commands(selvage):
    reference = selvage.ok("reference").stdout
    for name in re.findall(r"^\| `([A-Z_]+)` \|", reference, re.MULTILINE):
        yield f"command environment: {name}"
    for section in reference.split("\n### ")[1:]:
        name = section.partition("\n")[0]
        yield f"command {name}"
        for option, value in re.findall(r"^\| `(--[\w-]+)( ?)", section, re.MULTILINE):
            yield f"command {name}: {option}{value and ' VALUE'}"


def _properties(node, path):
    if isinstance(node, dict):
        for name, inner in node.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from _properties(inner, f"{path}.{name}")
        yield from _properties([v for key, v in node.items() if key != "properties"], path)
    elif isinstance(node, list):
        for inner in node:
            yield from _properties(inner, path)


def routes():
    """test_openapi.py holds the signer to this description."""
    api = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
    for path, item in api["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in item if method != "parameters")
        yield from _properties(item, f"route field of {path}: ")
    for group in api["components"].values():
        for name, part in group.items():
            yield from _properties(part, f"route field of {name}: ")


def _fields(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, f"{path}[]")
    elif value is not None:
        yield f"{path} {type(value).__name__}"


def json_fields(selvage):
    with tempfile.TemporaryDirectory() as folder:
        samples = shutil.copytree(RECORDED, Path(folder) / "samples")
        for name, command in JSON_COMMANDS.items():
            printed = selvage(*command.split(), "--json", cwd=samples).json()
            yield from _fields(printed, f"json {name.partition(' with ')[0]}: ")


def codes():
    """Those in the manual's tables that the source still has."""
    source = "".join(map(without_comments, (ROOT / "src").rglob("*.[ch]")))
    for page, heading in CODE_TABLES:
        text = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2]
        for cell in re.findall(
            r"^(?:\| \d+ )?\| (`.*?) \|", text.partition("\n#")[0], re.MULTILINE
        ):
            named = re.findall(r"`(\w+)`", cell)
            yield from (f"code {page}: {code}" for code in named if f'"{code}"' in source)


def node_client():
    folder = ROOT / "clients/node/src"
    source = "".join(path.read_text() for path in folder.glob("*.ts"))
    lists = re.findall(r"export (?:type )?\{(.*?)\}", (folder / "index.ts").read_text(), re.DOTALL)
    for name in re.findall(r"(\w+)\s*(?:,|$)", ",".join(lists)):
        yield f"client node: {name}"
        for body in re.findall(rf"(?:class|interface) {name}\b.*\n((?:  .*\n|\n)*)", source):
            members = re.findall(r"^(?:  |  async |    readonly )(\w+\??)[:(]", body, re.MULTILINE)
            yield from (f"client node: {name}.{member}" for member in members)


def go_client():
    files = (path for path in (ROOT / "clients/go").glob("*.go") if "_test" not in path.name)
    source = "".join(path.read_text() for path in files)
    functions = r"^func (?:\(\w+ \*?[A-Z]\w*\) )?[A-Z]\w*\(.*?(?= \{)"
    found = re.findall(
        rf'{functions}|^type [A-Z]\w* \w+|^\t[A-Z]\w* +\w+ = ".*', source, re.MULTILINE
    )
    for name, body in re.findall(
        r"^type ([A-Z]\w*) struct \{\n((?:\t.*\n|\n)*)", source, re.MULTILINE
    ):
        found += (
            f"{name}.{each}" for each in re.findall(r"^\t([A-Z]\w* +\S+)", body, re.MULTILINE)
        )
    return (f"client go: {' '.join(each.split())}" for each in found)


def surface(selvage):
    parts = (c_api(), commands(selvage), routes(), json_fields(selvage), codes())
    return set().union(*parts, node_client(), go_client())


if __name__ == "__main__":
    lines = {*RELEASED.read_text().splitlines(), *surface(Program(SELVAGE_BIN))}
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(lines)))
