"""Fixing and accepting findings."""

from collections.abc import Sequence

from lhm_tui.errors import InputError, RefusedError
from lhm_tui.model import Finding
from lhm_tui.model.kinds import Fix, kind_of
from lhm_tui.review import Review, changes, conflicts, form, triage
from lhm_tui.review.edits import CONFLICT, item_of
from lhm_tui.text import count
from lhm_tui.tui import describe
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.dialogs.ask import Ask
from lhm_tui.tui.dialogs.choose import Choose, Option
from lhm_tui.tui.flows.bulk import apply_after_preview
from lhm_tui.tui.flows.code import edit_code
from lhm_tui.tui.spans import BOLD, DIM, Line, diff_lines


def _about(review: Review, findings: Sequence[Finding], note: str = "") -> list[Line]:
    first = findings[0]
    others = f" and {len(findings) - 1:,} more" if findings[1:] else ""
    return [
        [(review.place(first.workflow, first.node), BOLD), (others, DIM)],
        describe.finding_line(first),
        [(note, DIM)],
    ]


async def _ask_value(app: LhmApp, findings: Sequence[Finding], fix: Fix, *, alone: bool) -> str | None:
    review, first = app.review, findings[0]
    if first.field.startswith(CONFLICT):
        sides = [
            Option(conflicts.OURS, "Keep ours", "o"),
            Option(conflicts.THEIRS, "Take theirs: what the source and the rules now give", "t"),
        ]
        is_gone = first.code == "edit-target-gone"
        options = [Option(conflicts.THEIRS, "Drop the edit", "y")] if is_gone else sides
        conflict = review.record.get((first.workflow, first.node, first.field))
        diff = diff_lines(changes.diff_of(conflict)) if conflict and not is_gone else ()
        return await app.dialog(Choose(kind_of(first.code).title, [*_about(review, findings), *diff], options))

    def check(text: str) -> str:
        if not text.strip():
            raise InputError("it needs a value")
        if fix.rule:
            review.draft(triage.fixing(review, [first], text))
            return ""
        return form.hint(review, (first.workflow, first.node), first.field, text) or form.expected(first.field)

    item = item_of(review.workflows[first.workflow], first.node)
    suggestions = form.suggestions(review, item, first.field) if item and first.field and not fix.rule else ()
    about = _about(review, findings, kind_of(first.code).advice)
    title, value = f"Fix {first.subject or first.code}", triage.suggestion(review, first, fix)
    return await app.dialog(Ask(title, value, about=about, prompt=fix.prompt, check=check, suggestions=suggestions))


async def _fix_cause(app: LhmApp, findings: list[Finding], *, alone: bool) -> bool:
    """False if the operator backs out."""
    review, first = app.review, findings[0]
    label = f"Fix {first.code} {first.subject}".strip()
    if not (fix := triage.fix_for(review, first, alone=alone)):
        raise RefusedError(f"This has no quick fix. {kind_of(first.code).advice}")
    if first.field == "code" and not fix.rule:
        await edit_code(app, (first.workflow, first.node))
        return False
    if not triage.needs_value(first) and (findings[1:] or not first.field):
        await apply_after_preview(app, label, await app.work(label, lambda _: triage.fixing(review, findings, None)))
        return True
    if (value := await _ask_value(app, findings, fix, alone=alone)) is None:
        return False
    await app.edit(label, triage.fixing(review, findings, value, alone=alone))
    return True


async def fix(app: LhmApp, findings: list[Finding]) -> None:
    """Asks once for each cause among them."""
    review = app.review
    review.refuse_if_read_only()
    if not findings:
        app.say("No finding is open here.")
        return
    first, alone = findings[0], False
    alike = [it for it in review.findings.open() if it.subject and (it.code, it.subject) == (first.code, first.subject)]
    single = triage.fix_for(review, first, alone=True)
    if not findings[1:] and alike[1:] and single and not single.rule:
        options = [Option(alike, f"All {len(alike):,} alike", "a"), Option(findings, "Only this one", "o")]
        if not (chosen := await app.dialog(Choose(f"Fix {first.subject}", _about(review, findings), options))):
            return
        findings, alone = chosen, chosen is findings
    for cause in (
        triage.causes(findings) if triage.needs_value(first) else [triage.Cause(first.severity, "", "", findings)]
    ):
        if not await _fix_cause(app, cause.findings, alone=alone):
            return


async def accept(app: LhmApp, findings: list[Finding]) -> None:
    review = app.review
    review.refuse_if_read_only()
    if not findings:
        app.say("No finding is open here.")
        return
    what = f"{count(len(findings), 'finding')} ({findings[0].code})"
    if findings[0] not in review.findings.of(findings[0].workflow):
        await app.edit(f"Open {what} again", triage.accepting(review, findings, None))
        return

    def check(reason: str) -> None:
        triage.accepting(review, (), reason)

    about = _about(review, findings, f"Risk: {kind_of(findings[0].code).risk}")
    if reason := await app.dialog(Ask(f"Accept {what}", about=about, prompt="Why is it safe?", check=check)):
        await app.edit(f"Accept {what}", triage.accepting(review, findings, reason))
