"""Whether it is run or not, a command line in the docs or the help names only what exists."""

import re

import pytest

from manual.pages import EVERY_PAGE, page
from support.paths import OPTIMISED, ROOT
from support.program import Program

# Lines of files and of messages that only look like commands.
NOT_COMMANDS = re.compile(
    r"[a-z -]+ v(\d|VERSION)|(guard|proxy|endorser|gate) refused|receipt$|[A-Z\d<…]"
)
CALL = re.compile(r"""(?:^|[(|;&`] *|build/|vetted/|bin/|^[A-Z_]+=\S+ +)selvage +(?=(.*))""", re.M)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*(?![\w-])")
# The docs also name the options of these.
OTHER_PROGRAMS = ("network/lib/*", "network/net", "bench/*/*.py", "bench/*/run")


@pytest.fixture(scope="module")
def helps():
    selvage = Program(OPTIMISED / "selvage")
    names = re.findall(r"^  ([a-z-]+(?: [a-z-]+)?) +[A-Z]", selvage.ok("--help").stdout, re.M)
    return {name: selvage.ok(*name.split(), "--help").stdout for name in names}


def options_of(text):
    return {"--help", *re.findall(r"^  (--[a-z0-9-]+)", text, re.M)}


def calls_in(text):
    for rest in CALL.findall(text.replace("\\\n", " ")):
        unquoted = re.sub(r"""'[^']*'|"[^"]*"|\$\([^)]*\)""", "VALUE", rest)
        if not NOT_COMMANDS.match(unquoted):
            yield re.split(r"[|;&)#`]| -- ", unquoted)[0]


def mistakes_in(call, helps):
    words = call.split()
    if words[0] in ("--help", "--version"):
        return []
    name = next((n for n in (" ".join(words[:2]), words[0]) if n in helps), None)
    if not name:
        return [] if any(n.startswith(f"{call.strip()} ") for n in helps) else [call]
    after = words[len(name.split()) :]
    takes_operands = not helps[name].splitlines()[0].endswith("[OPTION...]")
    if after and re.fullmatch(r"[a-z][a-z-]*", after[0]) and not takes_operands:
        return [call]
    return [f"{name} {o}" for o in OPTION.findall(call) if o not in options_of(helps[name])]


def test_the_docs_name_only_real_commands_and_options(helps):
    families = {name.split()[0] for name in helps}
    calls = []
    for each in map(page, EVERY_PAGE):
        # In a sentence, `revoke --key` stands for `selvage revoke --key`.
        short = [s for s in each.spans if s.split(" ")[0] in families and " --" in s]
        texts = [block.text for block in each.blocks] + each.spans + [f"selvage {s}" for s in short]
        calls += [(each.name, call) for text in texts for call in calls_in(text)]
    assert len(calls) > len(helps)
    wrong = [f"{name}: {each}" for name, call in calls for each in mistakes_in(call, helps)]
    assert not wrong, "\n".join(wrong)


def test_an_option_that_stands_alone_belongs_to_some_command(helps):
    known = {"--version", "--name"}.union(*map(options_of, helps.values()))  # --name: any option
    for path in (path for pattern in OTHER_PROGRAMS for path in ROOT.glob(pattern)):
        known.update(OPTION.findall(path.read_text()))
    alone = [
        (name, found[0])
        for name in EVERY_PAGE
        for span in page(name).spans
        if (found := OPTION.match(span))
    ]
    assert alone
    wrong = [f"{name}: {option}" for name, option in alone if option not in known]
    assert not wrong, "\n".join(wrong)


def test_the_help_names_only_real_commands_and_options(helps):
    calls = [call for text in helps.values() for call in calls_in(re.sub(r"(?m)^ +", "", text))]
    assert len(calls) >= len(helps)
    assert [wrong for call in calls for wrong in mistakes_in(call, helps)] == []


@pytest.mark.parametrize(
    "line",
    [
        "selvage seal",
        "selvage key burn",
        "selvage signer make-key shop",
        "selvage audit \\\n  --trsut trust.yaml",
        "A=$(build/selvage sign --json x)",
        "selvage speed | selvage verify --key k",
    ],
)
def test_a_mistake_is_found(helps, line):
    assert [wrong for call in calls_in(line) for wrong in mistakes_in(call, helps)]
