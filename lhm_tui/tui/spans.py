"""Styled text as plain tuples. All text reaches the screen through `to_strip`, so none is ever read as markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip

from lhm_tui.model import Severity
from lhm_tui.text import visible

Span = tuple[str, str]
"""Text and its Rich style."""
Line = Sequence[Span]

# The terminal's own sixteen colours, so that its theme holds and every terminal has them.
PLAIN, DIM, BOLD = "", "dim", "bold"
EDITABLE, GOOD, BAD, CAUTION, LINK = "bright_blue", "green", "bold red", "yellow", "cyan"
SEVERITY = {Severity.ERROR: BAD, Severity.WARNING: CAUTION, Severity.INFO: DIM}

FILL: Span = ("", "fill")
"""What follows it in a line is set against the right edge, and the text before it is cut first."""
HANG: Span = ("", "hang")
"""A wrapped line goes on in this column."""
CURSOR: Span = ("", "cursor")
"""First in a line, it reverses the whole row."""
BLANK: Line = ()

_DIFF = {"+": GOOD, "-": "red", "@": LINK, "~": BOLD}


def literal(text: str) -> Content:
    """For Textual's own widgets and border titles, which would parse a str."""
    return Content(visible(text))


def _segments(line: Line) -> list[Segment]:
    return [Segment(visible(text), Style.parse(style or "none")) for text, style in line if text]


def _length(segments: list[Segment]) -> int:
    return cell_len("".join([each.text for each in segments]))


def _cut(segments: list[Segment], width: int) -> list[Segment]:
    if (spare := width - _length(segments)) >= 0:
        return segments + _segments([(" " * spare, PLAIN)])
    return [*Strip(segments).crop(0, max(0, width - 2)), *_segments([(".."[:width], DIM)])]


def to_strip(line: Line, width: int) -> Strip:
    if line and line[0] == CURSOR:
        return Strip([Segment(to_strip(line[1:], width).text, Style(reverse=True))], width)
    if FILL not in line:
        return Strip(_cut(_segments(line), width), width)
    split = line.index(FILL)
    left, right = _segments(line[:split]), _segments([(" ", PLAIN), *line[split:]])
    right_width = min(_length(right), max(width // 2, width - _length(left)))
    return Strip(_cut(left, width - right_width) + _cut(right, right_width), width)


def _words(text: str, widest: int) -> Iterator[str]:
    for index, word in enumerate(text.split(" ")):
        if index:
            yield " "
        yield from chop_cells(word, widest) if len(word) * 2 > widest else [word]


def wrap(line: Line, width: int) -> Iterator[Line]:
    if FILL in line or cell_len(visible("".join([text for text, _ in line]))) <= width:
        yield line
        return
    indent = min(width // 2, sum(cell_len(text) for text, _ in line[: line.index(HANG)])) if HANG in line else 0
    row: list[Span] = []
    used = 0
    for text, style in line:
        shown = visible(text)
        for word in [shown] if used + cell_len(shown) <= width else _words(shown, max(2, width - indent)):
            size = cell_len(word)
            if used + size > width:
                yield row
                row, used = [(" " * indent, PLAIN)], indent
                if word == " ":
                    continue
            if row and row[-1][1] == style:
                row[-1] = (row[-1][0] + word, style)
            else:
                row.append((word, style))
            used += size
    yield row


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def labelled(label: str, *value: Span, width: int = 10) -> Line:
    """A property: its name, then its value."""
    return [(padded(label + " ", width), DIM), HANG, *value]


def prose(text: str, style: str = PLAIN) -> list[Line]:
    return [[(line, style)] for line in text.split("\n")]


def diff_lines(lines: Iterable[str]) -> Iterator[Line]:
    return ([(line.expandtabs(4), _DIFF.get(line[:1], PLAIN))] for line in lines)
