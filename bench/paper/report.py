"""From the rows of a finished evaluation to its page, its plot and its summary."""

from pathlib import Path

from bench.paper import claims, plots, sections
from bench.paper.comparisons import comparisons
from bench.paper.data import Data
from bench.paper.document import Heading, Table, page
from bench.paper.results import ROW_FILES, Results
from bench.signer.servers import BenchError

PAGE, PLOT = "report.html", "ledger-size.svg"
FILES = (*ROW_FILES, PAGE, PLOT)
INTRODUCTION = (
    "A reconstruction of the evaluation in Ouadrassi, Boukhryss, Azmani and Jebari Hassani, "
    '"Toward Quantum-Safe Permissioned Blockchains" (IEEE Access 14, 2026), from its abstract. '
    "Its hardware, rates, payloads and tests are not known here."
)
ARMS = Table(
    ("Arm", "Evidence"),
    [
        ("`plain`", "None. `plain-control` is the same again."),
        (
            "`paper-ecdsa`",
            "An ECDSA P-256 signature and its key, in arguments and state; delayed to match",
        ),
        ("`paper-mldsa`", "The same with ML-DSA-65: the paper's system"),
        ("`seal`", "An inline ML-DSA-65 seal, behind enforcing guards"),
        ("`rollup`", "The same in roll-up mode"),
    ],
)


def write(folder: Path) -> str:
    """Gives the summary, in Markdown."""
    data = Data(Results.read(folder))
    if not data.setting.finished:
        raise BenchError(f"the evaluation in {folder} is not finished; resume it first")
    tested = comparisons(data)
    setting = claims.setting_text(data)
    summary = [claims.paper(data, tested), claims.targets(data), claims.checks(data, tested)]
    parts = [
        *(INTRODUCTION, setting, ARMS),
        *(Heading("The paper's claims"), summary[0]),
        *(
            Heading("Selvage's targets"),
            "A target is met or missed only if its whole interval says so.",
            summary[1],
        ),
        *(Heading("Checks on the method"), summary[2]),
        *sections.load(data, tested),
        *sections.stress(data),
        *sections.payload(data),
        *sections.resources(data),
        *sections.primitives(data),
        *sections.blocks(data),
    ]
    (folder / PAGE).write_text(page("Selvage beside the paper", parts), encoding="utf-8")
    (folder / PLOT).write_text(plots.ledger_size(data).svg, encoding="utf-8")
    return "\n\n".join(
        [setting, *(table.markdown() for table in summary), f"The report is {folder / PAGE}."]
    )
