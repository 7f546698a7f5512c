"""Turns NIST's ML-DSA cases into the files that the tests read, one JSON object a line."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]

FOLDERS = {
    "acvp-keygen.jsonl": "ML-DSA-keyGen-FIPS204",
    "acvp-siggen.jsonl": "ML-DSA-sigGen-FIPS204",
    "acvp-siggen-seed.jsonl": "ML-DSA-sigGen-FIPS204-tr1",
    "acvp-sigver.jsonl": "ML-DSA-sigVer-FIPS204",
}
HEX_FIELDS = {name: name for name in ("seed", "pk", "sk", "mu", "rnd")}
HEX_FIELDS |= {"message": "msg", "context": "ctx", "signature": "sig"}


def nists_cases(folder: Path) -> Iterator[Case]:
    """Each case with its group's settings and its expected result."""
    prompts, results = (
        json.loads((folder / name).read_bytes())["testGroups"]
        for name in ("prompt.json", "expectedResults.json")
    )
    expected = {test["tcId"]: test for group in results for test in group["tests"]}
    for group in prompts:
        for test in group["tests"]:
            yield group | test | expected[test["tcId"]]


def converted(case: Case, folder: str) -> Case:
    line = {"source": f"{folder} tcId {case['tcId']}", "alg": case["parameterSet"]}
    line |= {ours: case[theirs].lower() for theirs, ours in HEX_FIELDS.items() if theirs in case}
    if case.get("signatureInterface") == "external":
        line["mode"] = case["preHash"].lower()
    elif case.get("signatureInterface") == "internal":
        line["mode"] = "mu" if case["externalMu"] else "internal"
    if "deterministic" in case:
        line["deterministic"] = case["deterministic"]
        line.setdefault("rnd", "00" * 32)
    if "testPassed" in case:
        line["valid"] = case["testPassed"]
    return line


def is_wanted(name: str, line: Case) -> bool:
    """These cases also go through `selvage sign`, as ML-DSA-65 key files."""
    if name == "acvp-siggen-seed.jsonl":
        return "seed" in line and line["alg"] == "ML-DSA-65" and line["mode"] in ("pure", "mu")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="gen-val/json-files of usnistgov/ACVP-Server")
    parser.add_argument("out", type=Path, help="the folder vectors under SELVAGE_TEST_DATA")
    args = parser.parse_args()
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        for name, folder in FOLDERS.items():
            lines = [converted(case, folder) for case in nists_cases(args.source / folder)]
            wanted = [json.dumps(line) + "\n" for line in lines if is_wanted(name, line)]
            (args.out / name).write_text("".join(wanted))
            print(f"{name}: {len(wanted)} cases")
    except (OSError, json.JSONDecodeError) as error:
        parser.exit(3, f"error: {error}\n")


if __name__ == "__main__":
    main()
