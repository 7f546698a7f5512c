"""The manual's pages, as a renderer reads them: blocks of code, spans of code, links, anchors."""

import functools
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from support.paths import ROOT

SHELLS = ("sh", "bash", "shell", "console")


def _names(*patterns):
    return sorted(str(path.relative_to(ROOT)) for each in patterns for path in ROOT.glob(each))


MANUAL = _names("*.md", "docs/*.md")
EVERY_PAGE = MANUAL + _names(*(f"{top}/*/README.md" for top in ("clients", "examples", "tests")))


@dataclass(frozen=True)
class Block:
    line: int
    heading: str
    language: str
    text: str
    output: str | None  # the `text` block right after it

    @property
    def file_name(self):
        """A block of YAML that starts with `# NAME.yaml` is a file that the reader saves."""
        named = self.language == "yaml" and re.match(r"# (\S+\.yaml)\n", self.text)
        return named[1] if named else None


class Page:
    def __init__(self, name):
        self.name = name
        self.path = ROOT / name
        self.blocks, self.spans, self.links, self.anchors = [], [], [], set()
        tokens = MarkdownIt("commonmark").enable("table").parse(self.path.read_text())
        heading = ""
        for token, after in zip(tokens, [*tokens[1:], None], strict=True):
            if token.type == "heading_open":
                heading = after.content
                self._add_anchor("".join(child.content for child in after.children))
            elif token.type in ("fence", "code_block"):
                shown = after.content if after and after.info == "text" else None
                self.blocks.append(
                    Block(token.map[0] + 1, heading, token.info, token.content, shown)
                )
            for child in token.children or ():
                if child.type == "code_inline":
                    self.spans.append(child.content)
                elif target := child.attrs.get("href") or child.attrs.get("src"):
                    self.links.append(target)

    @property
    def shell_blocks(self):
        return [block for block in self.blocks if block.language in SHELLS]

    def _add_anchor(self, heading):
        """As GitHub makes them, with a number for each repeat."""
        anchor = plain = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        self.anchors.add(anchor)


page = functools.cache(Page)
