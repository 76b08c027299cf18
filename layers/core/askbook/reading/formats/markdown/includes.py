"""Puts included files in place, as MkDocs, mdBook, VitePress, Quarto and MyST do before they parse a page."""

import posixpath
import re
import textwrap

from askbook.errors import SourceError
from askbook.reading.formats.markdown.front_matter import split_front_matter
from askbook.reading.plan import SiteTool
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB, PROJECT_ABOVE, format_of, suffix_of

# The files that lead from a page to the one that is being read.
Chain = tuple[str, ...]

_DEEPEST = 10
_MOST_FILES = 2000
_SNIPPET = r"""-+8<-+ +["'](?P<path>[^"':]+)(?::(?P<part>[^"']*))?["']"""
_PATTERNS: dict[SiteTool | None, str] = {
    None: _SNIPPET,
    "mkdocs": _SNIPPET,
    "mdbook": r"\{\{\s*#(?:rustdoc_include|include|playground) +(?P<path>[^\s:}]+)(?::(?P<part>[^\s}]*))?[^}]*\}\}",
    "vitepress": r"(?:<!--\s*@include:|(?P<code><<<)) *(?P<path>[^\s#{]+?)"
    r"(?:#(?P<part>[\w-]+))?(?:[ {][^\n]*?)?(?:-->|$)",
    "quarto": r"\{\{< *include +(?P<path>\S+) *>\}\}",
    "jupyter-book": r"```\{(?:include|(?P<code>literalinclude))\} +(?P<path>\S+)\n(?::.*\n)*\s*```",
}
_REGION_MARK = re.compile(r"(?:ANCHOR(_END)?: *|-8<-+ \[(?:start|(end)):|#(end)?region +)([\w-]+)")


class Includes:
    """The files that one page includes. Only files of the source are found, wherever a reference points."""

    def __init__(self, files: Files, root: str, tool: SiteTool | None, most_mib: int, warnings: list[str]) -> None:
        self._files, self._root, self._tool, self._warnings = files, root, tool, warnings
        self._bytes_left, self._files_left = most_mib * MIB, _MOST_FILES

    def expanded(self, text: str, chain: Chain) -> str:
        if self._tool not in _PATTERNS:
            return text

        def included(match: re.Match[str]) -> str:
            groups = match.groupdict()
            path, content = self.load(match["path"], chain)
            if format_of(path) == "markdown":
                content = self.expanded(split_front_matter(content)[1], (*chain, path))
            part = _part(content, groups.get("part") or "")
            if groups.get("code"):
                part = f"````{suffix_of(match['path']).lstrip('.')}\n{part}\n````"
            return textwrap.indent(part, match["indent"])

        return re.sub(rf"(?m)(?P<indent>^[ \t]*|)(?<![\\`;]){_PATTERNS[self._tool]}", included, text)

    def load(self, reference: str, chain: Chain) -> tuple[str, str]:
        """The file's path and text. Both are empty if it is missing."""
        relative = re.sub(r"^(@site|@|~)?/", "", reference)
        folders = [posixpath.dirname(chain[-1]), self._root, posixpath.join(self._root, "docs")]
        paths = [posixpath.normpath(posixpath.join(folder, relative)) for folder in folders[relative != reference :]]
        path = next((path for path in [*paths, relative.removeprefix("docs/")] if path in self._files.sizes), None)
        if path is None or path.startswith(PROJECT_ABOVE):
            self._warnings.append(f"{chain[-1]} includes {reference}, which is not in the source; its text is missing.")
            return "", ""
        if path in chain or len(chain) > _DEEPEST:
            raise SourceError(f"it includes {path} in a circle, or over {_DEEPEST} levels deep")
        self._bytes_left -= self._files.sizes[path]
        self._files_left -= 1
        if self._bytes_left < 0 or self._files_left < 0:
            raise SourceError(f"it includes more than ASKBOOK_MAX_PAGE_MB, or over {_MOST_FILES} files; split it")
        try:
            return path, decode_text(self._files.read(path))
        except SourceError as error:
            raise SourceError(f"it includes {path}: {error}") from None


def _part(text: str, name: str) -> str:
    """All of a file, a range of its lines, or a named region."""
    lines = text.rstrip("\n").split("\n")
    if span := re.fullmatch(r"(\d{0,9})(:?)(\d{0,9})", name):
        first = max(int(span[1] or 1), 1)
        lines = lines[first - 1 : int(span[3]) if span[3] else first if span[1] and not span[2] else None]
    else:
        marks = [index for index, line in enumerate(lines) if (mark := _REGION_MARK.search(line)) and mark[4] == name]
        lines = lines[marks[0] : marks[-1]] if len(marks) > 1 else lines
    return "\n".join(line for line in lines if not _REGION_MARK.search(line))
