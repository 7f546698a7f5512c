"""Tables and text, as one self-contained page or as Markdown."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bench.crypto.report import table_row
from bench.paper.stats import Estimate

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
p { max-width: 48rem; }
div { overflow-x: auto; margin: 1.2rem 0; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #e3e3e3; text-align: left;
         vertical-align: top; }
th { border-bottom-color: #888; }
small { color: #5f5f5f; white-space: nowrap; }
code { white-space: nowrap; }
svg { width: 100%; min-width: 36rem; height: auto; }
"""


@dataclass
class Heading:
    text: str


@dataclass
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        rule = ["---"] * len(self.columns)
        return "\n".join(table_row(*row) for row in (self.columns, rule, *self.rows))


@dataclass
class Plot:
    description: str
    svg: str


Part = Heading | Table | Plot | str


def show(estimate: Estimate, style: str) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:{style}}"
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"


def size_text(size: float) -> str:
    for unit, name in ((1 << 20, "MiB"), (1 << 10, "KiB")):
        if size >= unit:
            return f"{size / unit:.3g} {name}"
    return f"{size:.0f} B"


def _inline(text: str) -> str:
    """`Code` as in Markdown, and intervals in small print."""
    text = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))
    return re.sub(r"\(-?[\d.,%]+ to -?[\d.,%]+\)", r"<small>\g<0></small>", text)


def _html(part: Part) -> str:
    if isinstance(part, Heading):
        return f"<h2>{_inline(part.text)}</h2>"
    if isinstance(part, Plot):
        svg = part.svg[part.svg.index("<svg") :]
        return f'<div role="img" aria-label="{html.escape(part.description)}">{svg}</div>'
    if isinstance(part, Table):
        rows = [("th", part.columns), *(("td", row) for row in part.rows)]
        cells = ("".join(f"<{tag}>{_inline(cell)}</{tag}>" for cell in row) for tag, row in rows)
        return "<div><table>\n" + "".join(f"<tr>{row}</tr>\n" for row in cells) + "</table></div>"
    return f"<p>{_inline(part)}</p>"


def page(title: str, parts: Iterable[Part]) -> str:
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            f"<title>{html.escape(title)}</title>\n<style>{STYLE}</style>",
            f"<h1>{html.escape(title)}</h1>",
            *map(_html, parts),
            "</html>\n",
        ]
    )
