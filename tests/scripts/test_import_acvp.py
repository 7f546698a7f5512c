"""scripts/import_acvp.py, on made-up cases in the shape of NIST's files."""

import json
import sys

from support.paths import ROOT
from support.program import Program

import_acvp = Program(sys.executable, ROOT / "scripts/import_acvp.py")

PURE = {"signatureInterface": "external", "preHash": "pure", "deterministic": True}
MU = {"signatureInterface": "internal", "externalMu": True}
ALG = {"alg": "ML-DSA-65"}


def write(folder, settings, prompt, result):
    folder.mkdir()
    for name, test in (("prompt", prompt), ("expectedResults", result)):
        group = {"parameterSet": "ML-DSA-65", "tests": [{"tcId": 7, **test}], **settings}
        (folder / f"{name}.json").write_text(json.dumps({"testGroups": [group]}))


def test_joins_each_case_with_its_result(tmp_path):
    signed = {"signature": "EE"}
    write(tmp_path / "ML-DSA-keyGen-FIPS204", {}, {"seed": "AA"}, {"pk": "BB", "sk": "CC"})
    write(tmp_path / "ML-DSA-sigGen-FIPS204", PURE, {"message": "DD", "context": ""}, signed)
    hedged = MU | {"deterministic": False}
    write(tmp_path / "ML-DSA-sigGen-FIPS204-tr1", hedged, {"seed": "AA", "rnd": "11"}, signed)
    write(tmp_path / "ML-DSA-sigVer-FIPS204", MU, {"mu": "FF"} | signed, {"testPassed": False})
    import_acvp.ok(tmp_path, tmp_path / "out")

    lines = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "out").iterdir()}
    assert all(line.pop("source").endswith(" tcId 7") for line in lines.values())
    assert lines["acvp-keygen"] == ALG | {"seed": "aa", "pk": "bb", "sk": "cc"}
    pure = {"mode": "pure", "msg": "dd", "ctx": "", "deterministic": True, "rnd": "00" * 32}
    assert lines["acvp-siggen"] == ALG | pure | {"sig": "ee"}
    seeded = {"mode": "mu", "seed": "aa", "deterministic": False, "rnd": "11"}
    assert lines["acvp-siggen-seed"] == ALG | seeded | {"sig": "ee"}
    assert lines["acvp-sigver"] == ALG | {"mode": "mu", "mu": "ff", "sig": "ee", "valid": False}


def test_names_the_file_that_it_lacks(tmp_path):
    result = import_acvp(tmp_path, tmp_path / "out")
    assert (result.returncode, "ML-DSA-keyGen-FIPS204/prompt.json" in result.stderr) == (3, True)
