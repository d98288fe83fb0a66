"""The text that a browser shows for some HTML, and where the HTML's nodes lie in it."""

from bisect import bisect_right
from collections import Counter
from html.parser import HTMLParser

from . import limits

_BLOCKS = {"p", "div", "li", "tr", "td", "th", "dt", "dd", "pre", "blockquote", "caption"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "hr", "section", "article", "header", "footer"}
_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
_ENDS_ITS_LIKE = {"p", "li", "tr", "td", "th", "dt", "dd"}
_UNSEEN = {"script", "style", "title"}


class HtmlText(HTMLParser):
    """A browser's offsets count the characters of the body's text nodes, and one for a <br>."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._length = self._counted = 0
        # Each open element's name, XPath below the body, and children so far.
        self._open: list[tuple[str, str, Counter[str]]] = [("", "", Counter())]
        self._is_in_head = False
        self._node_starts: dict[str, int] = {}
        # Where each piece starts as a browser counts, and how much later it does in the text.
        self._counted_starts: list[int] = []
        self._shifts: list[int] = []
        self.feed(html.replace("\r\n", "\n"))
        self.close()
        self.text = "".join(self._pieces).rstrip()

    def node_start(self, xpath: str) -> int | None:
        """The browser's offset of an element or text node, as in /p[2]/text()[1]."""
        if not xpath:
            return 0
        # A browser adds the <tbody> that a table leaves out.
        return self._node_starts.get(xpath, self._node_starts.get(xpath.replace("/tbody[1]", "")))

    def to_text_offsets(self, start: int, end: int) -> tuple[int, int]:
        def convert(offset: int) -> int:
            index = bisect_right(self._counted_starts, offset) - 1
            return offset + self._shifts[index] if index >= 0 else offset

        last = convert(end - 1) + 1
        # The space at the text's end is gone.
        return convert(start), min(last, len(self.text)) if last <= self._length else last

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("html", "head", "body"):
            self._is_in_head = tag != "body" and (tag == "head" or self._is_in_head)
            return
        if tag in _ENDS_ITS_LIKE and self._open[-1][0] == tag:
            self._open.pop()
        if tag in _BLOCKS:
            self._end_line()
        path = "" if self._is_in_head else self._enter(tag)
        if tag == "br":
            self._append("\n")
        if tag not in _VOID and len(self._open) <= limits.MAX_DEPTH:
            self._open.append((tag, path, Counter()))

    def handle_endtag(self, tag: str) -> None:
        self._is_in_head = self._is_in_head and tag != "head"
        names = [name for name, _, _ in self._open]
        if tag in names:
            del self._open[len(names) - 1 - names[::-1].index(tag) :]
        if tag in _BLOCKS:
            self._end_line()

    def handle_data(self, data: str) -> None:
        if self._is_in_head or (len(self._open) == 1 and not self._node_starts and data.isspace()):
            return
        self._enter("text()")
        if self._open[-1][0] in _UNSEEN:
            self._counted += len(data)
        else:
            self._append(data)

    def _enter(self, name: str) -> str:
        _, parent, children = self._open[-1]
        children[name] += 1
        path = f"{parent}/{name}[{children[name]}]"
        self._node_starts[path] = self._counted
        return path

    def _append(self, piece: str) -> None:
        self._counted_starts.append(self._counted)
        self._shifts.append(self._length - self._counted)
        self._pieces.append(piece)
        self._counted += len(piece)
        self._length += len(piece)

    def _end_line(self) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._pieces.append("\n")
            self._length += 1
