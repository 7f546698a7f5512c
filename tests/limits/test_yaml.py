"""YAML that is small, and would cost much to read."""

from pathlib import Path

import pytest

from limits.capped import assert_refused, capped
from limits.table import past, row


def show(rules, start="", encoding="utf-8"):
    """Reads the trust file with other rules."""
    before, _, rest = Path("trust").read_text().partition("\nrules:")
    text = start + before + rest[rest.index("\nroots:") :] + f"\nrules: [{','.join(rules)}]\n"
    Path("changed").write_text(text, encoding)
    return capped("trust", "show", "--json", "changed", holding=32 << 20)


def repeated(rule, times):
    return [f"&rule {rule}", *["*rule"] * (times - 1)]


def exempting(subject):
    return f"{{chaincode: asset, exempt: {{msp_id: Org1MSP, subject: '{subject}'}}}}"


@past("YAML: Nesting")
def test_nesting(limit):
    assert_refused(show(["[" * 1_000_000]), limit, f"nested more than {limit.most} deep")


@pytest.mark.parametrize(
    ("limit", "rules", "cause"),
    [
        (row("YAML: Anchors"), lambda n: ["&a {chaincode: a}"] * n, "anchors"),
        (row("YAML: Entries in a list"), lambda n: ["{chaincode: a}"] * n, "entries"),
        (row("YAML: Attributes"), lambda n: [exempting(",".join(["OU=a"] * n))], "attributes"),
    ],
)
def test_counts(limit, rules, cause):
    assert show(rules(limit.most)).returncode == 0
    assert_refused(show(rules(limit.most + 1)), limit, f"more than {limit.most} {cause}")


@past("YAML: Values")
def test_values_count_with_or_without_aliases(limit):
    cause = f"more than {limit.most} values"
    assert_refused(show(["1"] * 1_900_000), limit, cause)

    def rule(values):
        return f"{{chaincode: a, msp_ids: [{','.join(['Org1MSP'] * (values - 3))}]}}"

    assert show(repeated(rule(limit.most // 100), 99)).returncode == 0
    assert_refused(show(repeated(rule(limit.most // 100), 100)), limit, cause)


def test_aliases_of_aliases_multiply():
    levels = [f"&a{n + 1} [{','.join([f'*a{n}'] * 10)}]" for n in range(12)]
    assert_refused(show(["&a0 1", *levels]), row("YAML: Values"), "an alias counts as all")


@past("YAML: Their text")
def test_an_alias_counts_as_its_text(limit):
    rules = repeated(f"{{chaincode: {'a' * (limit.most // 8)}}}", 1000)
    assert_refused(show(rules), limit, f"or {limit.most} bytes in them")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_refuses_tag_directives(encoding):
    directives = "".join(f"%TAG !t{n}! t\n" for n in range(100_000))
    result = show([], f"{directives}---\n", encoding)
    assert result.returncode == 3
    assert "%TAG directive is not supported" in result.stderr


@past("Endorser: Channels")
def test_channels_of_an_endorser(limit):
    settings = "listen: 127.0.0.1:0\npeer: 127.0.0.1:1\ntrust:"
    Path("endorser").write_text(settings + "\n- trust" * (limit.most + 1))
    result = capped("endorser", "--check", "--config", "endorser")
    assert_refused(result, limit, f"must list 1 to {limit.most} files")


@past("Gate: Channels")
def test_channels_of_a_gate(limit):
    settings = "mode: enforce\nlisten: 127.0.0.1:0\norderer: 127.0.0.1:1\ntrust:"
    Path("gate").write_text(settings + "\n- trust" * (limit.most + 1))
    result = capped("gate", "--check", "--config", "gate")
    assert_refused(result, limit, f"must list 1 to {limit.most} files")


@past("Guard: Channels")
def test_channels_of_a_guard(limit):
    settings = "chaincode: a\nlisten: 127.0.0.1:0\npackage_id: a\nupstream: 127.0.0.1:1\nchannels:"
    Path("guard").write_text(settings + "\n- {trust: trust, profile: profile}" * (limit.most + 1))
    result = capped("guard", "--check", "--config", "guard")
    assert_refused(result, limit, f"must list 1 to {limit.most} channels")
