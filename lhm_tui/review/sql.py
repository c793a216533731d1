"""What the SQL tools propose for a review's nodes. Taking a proposal is an ordinary edit of the node's code."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import tee
from operator import attrgetter
from typing import NamedTuple

from lhm_tui.convert.sql.batch import analyse_each
from lhm_tui.convert.sql.dialects import NOT_SQL, dialect_of_type
from lhm_tui.convert.sql.edits import TABLE_MAP, apply_edits
from lhm_tui.convert.sql.job import Analysis, Job, job_of
from lhm_tui.convert.sql.table_map import TableMap
from lhm_tui.errors import InputError, RefusedError
from lhm_tui.model import Change, Estate, Node, Progress, Workflow, no_progress
from lhm_tui.model.kinds import KINDS
from lhm_tui.review.edits import Edit
from lhm_tui.review.query import Selection
from lhm_tui.review.secrets import masked
from lhm_tui.review.session import Review
from lhm_tui.text import count

_PROGRESS_EVERY = 100
_SETTING = attrgetter("type", "dialect", "database")
"""All that a job is made of, besides the code."""


class Script(NamedTuple):
    """One node's code, and what was found in it."""

    workflow: Workflow
    node: Node
    job: Job
    analysis: Analysis

    @property
    def place(self) -> str:
        return f"{self.workflow.path} > {self.node.name}"

    @property
    def route(self) -> str:
        return self.job.target if self.job.source == self.job.target else f"{self.job.source} to {self.job.target}"

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(edit.cause for edit in self.analysis.edits))

    @property
    def notes(self) -> list[tuple[str, str]]:
        """The severity and message of all that no proposal settles."""
        return [(KINDS[note.code].severity, masked(note.message)) for note in self.analysis.notes]

    def proposed(self, causes: Iterable[str] | None = None) -> str:
        """The code with the edits of these causes, or with all."""
        wanted = set(self.causes if causes is None else causes)
        return apply_edits(self.job.code, (edit for edit in self.analysis.edits if edit.cause in wanted))


class Survey:
    """Reads an estate's SQL. Asked again after edits, it reads only the code that changed."""

    def __init__(self, table_map: TableMap | None = None, assumed_dialect: str = "") -> None:
        self.table_map = table_map or TableMap()
        self.assumed_dialect = assumed_dialect
        self._known: dict[str, tuple[Node, str | None, Analysis]] = {}
        """By id: the node that was read, its earlier code, and the answer. Holding the code would double the memory."""

    def scripts(self, estate: Estate, progress: Progress = no_progress) -> list[Script]:
        return list(self.each_script(estate, progress))

    def each_script(self, estate: Estate, progress: Progress = no_progress) -> Iterator[Script]:
        """Excluded workflows count too, so that one which is included later does not come back with old names."""
        if estate.needs_conversion:
            raise InputError("the package is not converted yet, so its SQL has no target; convert it first")
        earlier = {each.node: each.before for each in estate.changes if each.field == "code" and self.table_map}
        # A shell or Python script may name a mapped table, which the operator has to hear of.
        places = [
            (workflow, node, self._remembered(node, earlier.get(node.id)))
            for workflow in estate.workflows.values()
            for node in workflow.nodes
            if self.table_map or dialect_of_type(node.type)
        ]
        ahead, unread = tee(self._job(node, earlier.get(node.id)) for _, node, known in places if known is None)
        with closing(analyse_each(ahead, self.table_map)) as analyses:
            for done, (workflow, node, analysis) in enumerate(places):
                if done % _PROGRESS_EVERY == 0:
                    progress("Reading SQL", done, len(places))
                if analysis is None:
                    job, analysis = next(unread), next(analyses)
                    self._known[node.id] = node, job.earlier, analysis
                else:
                    job = self._job(node, earlier.get(node.id))
                yield Script(workflow, node, job, analysis)

    def _job(self, node: Node, earlier: str | None) -> Job:
        job = job_of(node, self.assumed_dialect) or Job(node.code, NOT_SQL, NOT_SQL)
        return job if earlier is None else job._replace(earlier=earlier)

    def _remembered(self, node: Node, earlier: str | None) -> Analysis | None:
        if node.id not in self._known:
            return None
        old, old_earlier, analysis = self._known[node.id]
        return (
            analysis
            if old.script is node.script and (_SETTING(old), old_earlier) == (_SETTING(node), earlier)
            else None
        )

    def unused_rows(self, scripts: Iterable[Script]) -> list[str]:
        """The map's sources that no code names: often a typing mistake."""
        used = {row for script in scripts for row in script.analysis.map_rows}
        return [row for row in self.table_map.rows if row not in used]


def within(scripts: Iterable[Script], selection: Selection) -> list[Script]:
    ids = node_ids(selection)
    return [script for script in scripts if script.node.id in ids]


def node_ids(selection: Selection) -> set[str]:
    return {node.id for match in selection.values() for node in match.nodes}


def by_cause(scripts: Iterable[Script]) -> dict[str, list[Script]]:
    """The table map first, then the commonest."""
    groups: dict[str, list[Script]] = {}
    for script in scripts:
        for cause in script.causes:
            groups.setdefault(cause, []).append(script)
    return dict(sorted(groups.items(), key=lambda each: (each[0] != TABLE_MAP, -len(each[1]), each[0])))


def coverage(scripts: Iterable[Script]) -> str:
    analyses = [script.analysis for script in scripts if script.job.target != NOT_SQL]
    total, unparsed = sum(each.statements for each in analyses), sum(each.unparsed for each in analyses)
    return f"{count(len(analyses), 'script')}; {total - unparsed:,} of {count(total, 'statement')} parsed"


def lineage(scripts: Iterable[Script]) -> Iterator[tuple[str, str, Script]]:
    """Each table, with `writes` or `reads` and the script that does, writers first."""
    rows = [(table, "writes", script) for script in scripts for table in script.analysis.writes]
    rows += [(table, "reads", script) for script in scripts for table in script.analysis.reads]
    return iter(sorted(rows, key=lambda row: row[0]))


def take(review: Review, label: str, codes: list[tuple[Script, str]], progress: Progress = no_progress) -> list[Change]:
    """Gives each script its new code, as one step."""
    for script, _ in codes:
        workflow = review.workflows.get(script.workflow.id)
        node = script.node if workflow is script.workflow else workflow and workflow.node(script.node.id)
        if not node or (node.code, node.type) != (script.job.code, script.node.type):
            raise RefusedError(f"{script.place} has changed since this was proposed")
    draft = review.draft(Edit(script.workflow.id, script.node.id, "code", code) for script, code in codes)
    draft.progress = progress
    return review.commit(label, draft)
