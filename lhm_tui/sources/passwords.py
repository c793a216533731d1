"""Passwords in scripts and properties: left out when they are read, and missed when a node needs them."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping

from lhm_tui.model import Finding, Node, Severity, Workflow, finding
from lhm_tui.sources.credentials import REMOVED, is_secret, scrub, scrub_text

_VALUE = r"""([^\s"'$`/({\[][^\s"'$`(]*)(?=["']?\s*$)"""
# How each kind of file gives a name a literal value. In SQL, the same line would be a comparison.
_ASSIGNMENTS = {
    (".sql", ".hql", ".q", ".pig"): None,
    (".properties", ".conf", ".cfg", ".ini", ".yaml", ".yml"): r""" *[=:] *["']?""",
    (".py", ".pl", ".rb"): r""" *= *["']""",
    ("",): r"""=["']?""",
}
_MYSQL = re.compile(r"""(mysql(?<!\wmysql)\w* [^\n]{0,200}?(?<= )-p["']?)[^\s"'$`]+""")
_USED_AS_ONE = re.compile(
    r"""(?:password(?:[ =>]+|</\w+>\s*<\w+>)|mysql[^\n]{0,200}? -p)["']?\$\{([\w.-]+)\}""", re.IGNORECASE
)
# A row of stars in a comment is longer.
_GAP = re.compile(rf"(?<![*/]){re.escape(REMOVED)}(?!\*)")


def scrub_script(text: str, file: str = "") -> str:
    """With Unix line ends, and without the passwords that it spells out."""
    text = _MYSQL.sub(rf"\1{REMOVED}", scrub_text(text.replace("\r\n", "\n")))
    if not (sign := next(sign for endings, sign in _ASSIGNMENTS.items() if file.lower().endswith(endings))):
        return text
    assignment = re.compile(rf"^([ \t]*(?:export +)?([\w.-]+){sign}){_VALUE}", re.MULTILINE)
    return assignment.sub(lambda found: found[1] + REMOVED if is_secret(found[2], found[3]) else found[0], text)


def password_names(texts: Iterable[str]) -> set[str]:
    """The properties that the texts use as a password, whatever they are called."""
    return {name for text in texts for name in _USED_AS_ONE.findall(text)}


def without_passwords(values: Mapping[str, str], names: Container[str]) -> dict[str, str]:
    return {
        name: REMOVED if name in names and is_secret("password", value) else value
        for name, value in scrub(dict(values)).items()
    }


def lacks_password(text: str) -> bool:
    return REMOVED in text and bool(_GAP.search(text))


def missed_passwords(source: Workflow, converted: Iterable[Node]) -> Iterator[Finding]:
    """A DI node takes its password from a data source. Any other that had one would now run without."""
    for node in converted:
        fields = [f"param.{each.name}" for each in node.parameters if lacks_password(each.value)]
        if node.type not in ("VIRTUAL", "DI") and (fields or lacks_password(node.code)):
            message = f"it needs a password, and has {REMOVED} in its place"
            place = {"workflow": source.id, "node": node.id, "field": fields[0] if fields else "code"}
            yield finding("secret-removed", message, subject=REMOVED, severity=Severity.ERROR, **place)
