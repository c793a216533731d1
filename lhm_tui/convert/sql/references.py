"""Where a statement names tables. Queries go through sqlglot's parser; DDL, which engines extend, by its words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from lhm_tui.convert.sql.edits import Span
from lhm_tui.convert.sql.script import Statement, UnreadableError, parse_tokens, simplified
from lhm_tui.convert.sql.shapes import without_plain_items
from lhm_tui.convert.sql.table_map import name_parts

READ, WRITE, MENTION, TEMPORARY, NEW_NAME, DATABASE = "read", "write", "mention", "temporary", "new name", "database"
QUOTES = "`\"'["


@dataclass(slots=True)
class Reference:
    parts: list[Span]
    role: str
    qualifiers: list[list[Span]] = field(default_factory=list)
    """Where columns are qualified with this table's own name, for want of an alias."""
    neighbours: frozenset[str] = frozenset()
    """For a table in a FROM that has no alias, the other names that the statement gives to rows."""
    is_hinted: bool = False


_QUERIES = ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "FROM", "VALUES", "REPLACE", "(")
_CREATE = r"^CREATE (?:(?:OR|REPLACE|GLOBAL|LOCAL|UNLOGGED|EXTERNAL|FOREIGN|MATERIALIZED|TRANSACTIONAL) )*+"
_RELATION = r"(?:TABLE|VIEW) (?:IF NOT EXISTS )?"
_ALTER = r"^ALTER (?:FOREIGN |MATERIALIZED )?(?:TABLE|VIEW) (?:IF EXISTS )?+(?:ONLY )?+"

# By a statement's first word: what comes just before a table's name, and what is done to that table.
_BEFORE_NAME: dict[str, dict[str, str]] = {
    "CREATE": {
        _CREATE + _RELATION: WRITE,
        _CREATE + r"(?:TEMP|TEMPORARY) (?:EXTERNAL )?" + _RELATION: TEMPORARY,
        r"^CREATE (?:UNIQUE )?INDEX .*?\bON (?:TABLE |ONLY )?": MENTION,
        r"\bTABLE (?:IF NOT EXISTS )?\S+ (?:\. \S+ )*(?:\( )?LIKE | REFERENCES | PARTITION OF | INHERITS \( ": MENTION,
    },
    "ALTER": {
        _ALTER + r"(?=.* (?:ADD (?:IF NOT EXISTS )?|EXCHANGE |RECOVER |TRUNCATE )PARTITION)": WRITE,
        _ALTER + r"| REFERENCES | WITH TABLE | (?:ATTACH|DETACH) PARTITION ": MENTION,
        _ALTER + r"\S+ (?:\. \S+ )*RENAME TO ": NEW_NAME,
    },
    "DROP": {r"^DROP (?:EXTERNAL |FOREIGN |MATERIALIZED )?(?:TABLE|VIEW) (?:IF EXISTS )?": MENTION},
    "TRUNCATE": {r"^TRUNCATE (?:TABLE )?(?:ONLY )?": WRITE},
    "LOAD": {r" (?:INTO|OVERWRITE) TABLE ": WRITE},
    "COPY": {r"^COPY (?=[^(].* FROM )": WRITE, r"^COPY ": READ},
    "EXPORT": {r"^EXPORT TABLE ": READ},
    "IMPORT": {r"^IMPORT (?:EXTERNAL )?TABLE ": WRITE},
    "MSCK": {r"[ _]TABLE ": WRITE},
    "REFRESH": {r"^REFRESH MATERIALIZED VIEW (?:CONCURRENTLY )?": WRITE, r"^REFRESH[ _](?!MAT)(?:TABLE )?": MENTION},
    "CACHE": {r" TABLE (?=.*\bSELECT )": TEMPORARY, r" TABLE ": MENTION},
    "COMMENT": {r"^COMMENT ON (?:TABLE|VIEW|COLUMN) ": MENTION},
    "SHOW": {r"^SHOW (?:PARTITIONS|CREATE TABLE|TBLPROPERTIES|COLUMNS (?:IN|FROM)) ": MENTION},
    "USE": {r"^USE (?:DATABASE |SCHEMA )?": DATABASE},
    "SET": {r"^SET (?:SESSION |LOCAL )?(?:SEARCH_PATH|CURRENT_SCHEMA) (?:TO|=) ": DATABASE},
    **{
        lead: {
            r"^\S+ (?:(?:FULL|FREEZE|VERBOSE|ANALY[SZ]E|EXTENDED|FORMATTED|TABLE|IF EXISTS) )*+(?!FUNCTION )": MENTION
        }
        for lead in ("ANALYZE", "ANALYSE", "VACUUM", "DESC", "DESCRIBE", "LOCK", "UNCACHE")
    },
    **{lead: {r" ON (?!ALL |SCHEMA |DATABASE |FUNCTION )(?:TABLE )?": MENTION} for lead in ("GRANT", "REVOKE")},
}
_PATTERNS = {lead: [(re.compile(each), role) for each, role in rows.items()] for lead, rows in _BEFORE_NAME.items()}
_TAKE_LISTS = ("DROP", "TRUNCATE", "LOCK", "GRANT", "REVOKE", "SET")
_NAME_NO_TABLE = (
    *("RESET", "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "ADD", "CALL", "DO", "DECLARE", "CLEAR"),
    "SETPROJECT",
)
_HOLD_STATEMENTS = ("CREATE", "ALTER", "BEGIN", "DECLARE", "DO", "CALL", "COPY", "GRANT", "REVOKE", "COMMENT")
_NOTED = frozenset((exp.Column, exp.Table, exp.TableAlias, exp.Hint))
_NEXT_STATEMENT = re.compile(
    r"(?i)\n\s*(?:insert|select|with|update|delete|merge|create|drop|alter|truncate|set|use)\s"
)


def lead_of(statement: Statement) -> str:
    return statement.words[0].partition(" ")[0]


def name_at(statement: Statement, index: int) -> list[int]:
    """The tokens of the dotted name that starts here."""
    parts = [index] if statement.is_name(index) else []
    while parts and statement.word(parts[-1] + 1) == "." and statement.is_name(parts[-1] + 2):
        parts.append(parts[-1] + 2)
    return parts


def query_start(statement: Statement) -> int | None:
    """Where the statement's query begins, if it is one or ends in one."""
    lead = lead_of(statement)
    if lead in _QUERIES:
        return 0
    if lead == "EXPLAIN" or (lead == "@" and statement.word(2) == ":="):
        return statement.find(_QUERIES[:-1])
    if lead in ("CREATE", "ALTER", "CACHE"):
        for index in statement.level(0):
            word = statement.words[index]
            if word == "SELECT" or (word in ("WITH", "(", "VALUES", "FROM") and statement.word(index - 1) == "AS"):
                return index
    return None


def _named_by_words(statement: Statement, lead: str, stop: int) -> list[Reference]:
    found: dict[int, Reference] = {}
    for pattern, role in _PATTERNS[lead]:
        for match in pattern.finditer(statement.outline):
            index = statement.outline.count(" ", 0, match.end())
            while index < stop:
                is_quoted_schema = role == DATABASE and statement.literal((index, index))
                if not (parts := [index] if is_quoted_schema else name_at(statement, index)):
                    break
                named = parts[:-1] if statement.has(0, "COMMENT", "ON", "COLUMN") else parts
                if named:
                    found.setdefault(index, Reference([statement.span(each) for each in named], role))
                if lead not in _TAKE_LISTS or statement.word(parts[-1] + 1) != ",":
                    break
                index = parts[-1] + 2
    return [found[index] for index in sorted(found)]


def _spans(identifiers: Iterable[exp.Expr]) -> list[Span]:
    spans = []
    for each in identifiers:
        if not (isinstance(each, exp.Identifier) and "start" in (meta := each.meta)):
            return []
        spans.append((meta["start"], meta["end"] + 1))
    return spans


def spelled(text: str, *spans: Span) -> list[str]:
    """The parts of a name, without their quotes. Hive reads `db.table` in one pair of backticks as two parts."""
    parts: list[str] = []
    for start, end in spans:
        part = text[start + 1 : end - 1] if text[start] in QUOTES else text[start:end]
        parts += (text[start] == "`" and "." in part and name_parts(part)) or [part]
    return parts


class _Query:
    def __init__(self, statement: Statement, tokens: list[Token]) -> None:
        self.text = text = statement.text
        try:
            tree = parse_tokens(tokens, text, statement.grammar)
        except UnreadableError:
            tree = parse_tokens(simplified(tokens, statement.grammar), text, statement.grammar)
        self.tables: list[exp.Table] = []
        self.aliases: list[exp.TableAlias] = []
        self.columns: list[exp.Column] = []
        self.hinted: set[str] = set()
        # A hint is parsed apart, so the offsets in it are not those of the script.
        for node in tree.walk(prune=lambda each: type(each) is exp.Hint) if "/*+" in text else tree.walk():
            if type(node) not in _NOTED:
                continue
            if type(node) is exp.Column:
                if node.args.get("table"):
                    self.columns.append(node)
            elif type(node) is exp.Table:
                self.tables.append(node)
            elif type(node) is exp.TableAlias:
                self.aliases.append(node)
            else:
                self.hinted.update(re.findall(r"\w+", node.sql().lower()))
        self.found: list[Reference] = []
        self.unaliased: list[tuple[exp.Table, Reference | None, bool]] = []
        """Each with its reference, unless it is no real table, and with whether it is written."""
        self.followers: list[tuple[exp.Expr, list[Span]]] = []
        self._find_references()

    def name(self, identifier: exp.Expr | None) -> str:
        spans = _spans([identifier]) if identifier else []
        return self.folded(spans)[-1] if spans else ""

    def folded(self, spans: list[Span]) -> list[str]:
        return [part.lower() for part in spelled(self.text, *spans)]

    def is_cte(self, table: exp.Table) -> bool:
        """A CTE is seen by the query that it leads and by later CTEs, and by itself only if recursive."""
        name = self.name(table.this)
        child: exp.Expr = table
        while (parent := child.parent) is not None:
            clause = parent if isinstance(parent, exp.With) else parent.args.get("with_")
            if clause and clause is not child:
                ctes = clause.expressions
                seen = ctes[: child.index] if clause is parent and not clause.args.get("recursive") else ctes
                if any(self.name(cte.args["alias"].this) == name for cte in seen):
                    return True
            child = parent
        return False

    def _find_references(self) -> None:
        for table in self.tables:
            parts = _spans(table.parts)
            holder = table.parent if isinstance(table.parent, exp.Schema) else table
            owner = holder.parent
            # In `DELETE t FROM ...` it points to a table; in DWS's `DELETE t WHERE ...` it is one.
            if isinstance(owner, exp.Lock) or (holder.arg_key == "tables" and owner and owner.this):
                self.followers.append((table, parts))
                continue
            is_written = holder.arg_key in ("this", "tables") and isinstance(owner, (exp.DML, exp.Into))
            is_bare = len(parts) == 1 and not is_written and len(self.folded(parts)) == 1
            reference = None
            if parts and not (is_bare and (self.name(table.this) == "dual" or self.is_cte(table))):
                is_temporary = isinstance(owner, exp.Into) and owner.args.get("temporary")
                reference = Reference(parts, TEMPORARY if is_temporary else WRITE if is_written else READ)
                self.found.append(reference)
            if not table.args.get("alias"):
                self.unaliased.append((table, reference, is_written))

    def find_qualifiers(self) -> None:
        """For renaming: adds to each reference what else would have to change with it."""
        # By the statement or subquery that owns it, each name that columns may be qualified with.
        sources: dict[tuple[int, str], list[Reference]] = {
            (id(_owner(alias.parent or alias)), self.name(alias.this)): [] for alias in self.aliases
        }
        for table, reference, _ in self.unaliased:
            key = id(_owner(table)), self.name(table.this)
            sources[key] = [*sources.get(key, ()), reference] if reference else []
        names = frozenset(name for _, name in sources)
        for _, reference, is_written in self.unaliased:
            if reference and not is_written:
                reference.neighbours = names
                reference.is_hinted = self.folded(reference.parts)[-1] in self.hinted
        own_names = {name for (_, name), references in sources.items() if references}
        for node, parts in [*self.followers, *((column, _spans(column.parts[:-1])) for column in self.columns)]:
            if not own_names.isdisjoint(self.folded(parts)):
                self.qualify(node, parts, sources)

    def qualify(self, node: exp.Expr, parts: list[Span], sources: dict[tuple[int, str], list[Reference]]) -> None:
        """Finds the nearest source that the parts name. After it may come a struct column, as in `t.address.city`."""
        names = self.folded(parts)
        owner = _owner(node)
        while owner is not None:
            for length, name in enumerate(names, 1):
                if length == 1 and sources.get((id(owner), name)) == []:
                    return
                for reference in sources.get((id(owner), name), ()):
                    own = self.folded(reference.parts)
                    if own[-length:] == names[:length][-len(own) :]:
                        reference.qualifiers.append(parts[:length])
                        return
            owner = _owner(owner)


def _owner(node: exp.Expr) -> exp.Expr | None:
    owner = node.find_ancestor(exp.Select, exp.DML, exp.MultitableInserts)
    # The INSERT and UPDATE branches of a MERGE have no sources of their own.
    return _owner(owner) if owner and isinstance(owner.parent, exp.When) else owner


def _in_query(statement: Statement, first: int, last: int, *, for_renaming: bool) -> list[Reference]:
    query = _Query(statement, without_plain_items(statement, first, last))
    if for_renaming and query.unaliased:
        # Only a column that is qualified with a table's own name makes the select items matter.
        names = {query.folded(each.parts)[-1] for each in query.found}
        qualifiers = query.folded([statement.span(dot - 1) for dot, word in enumerate(statement.words) if word == "."])
        if not names.isdisjoint(qualifiers):
            query = _Query(statement, statement.tokens[first : last + 1])
        query.find_qualifiers()
    return query.found


def references_in(statement: Statement, *, for_renaming: bool) -> list[Reference]:
    """In the order of the text. Raises `UnreadableError` for a statement that is not understood."""
    lead, start = lead_of(statement), query_start(statement)
    if start is None and lead not in _PATTERNS and lead not in _NAME_NO_TABLE:
        raise UnreadableError(f"no known statement begins with {statement.source(0)[:40]}", statement.span(0)[0])
    if start is None and lead not in _HOLD_STATEMENTS and _NEXT_STATEMENT.search(statement.source(0, statement.last)):
        raise UnreadableError("a semicolon seems to be missing", statement.span(0)[0])
    statement.partner  # noqa: B018 - refuses unbalanced and very deep brackets before the parser recurses into them
    stop = statement.last + 1 if start is None else start
    found = _named_by_words(statement, lead, stop) if lead in _PATTERNS else []
    if start is not None:
        ends_in_data = start and statement.outline.endswith((" WITH DATA ", " WITH NO DATA "))
        last = statement.last - (2 + statement.has(statement.last - 1, "NO") if ends_in_data else 0)
        found += _in_query(statement, start, last, for_renaming=for_renaming)
    return sorted(found, key=lambda reference: reference.parts)
