"""What a plan would change in one workflow, field by field, with passwords masked."""

from collections.abc import Iterable, Iterator

from lhm_tui.dataworks.ledger import Ledger, unpack
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.shape import CODE, LINK, OUTPUT, SPEC, Difference, Grade, Shape, differences, with_nodes
from lhm_tui.model import Estate
from lhm_tui.review.changes import shown, text_diff


def _lines(found: Iterable[Difference], names: dict[str, str]) -> Iterator[str]:
    """`have` is the old side, and `want` the new."""
    for each in found:
        place, sign = f"{each.node} > " if each.node else "", "+" if each.have is None else "-"
        if not each.field:
            yield f"{sign} node {each.node} ({each.want or each.have})"
        elif each.field.startswith((LINK, OUTPUT)):
            yield f"{sign} {place}{each.field.removesuffix(each.output)}{names.get(each.output, each.output)}"
        elif each.field == CODE:
            yield f"~ {place}code"
            yield from text_diff(each.have or "", each.want or "")
        else:
            old, new = (shown(each.field.removeprefix(SPEC), value) for value in (each.have, each.want))
            yield f"+ {place}{each.field}: {new}" if each.have is None else f"~ {place}{each.field}: {old} -> {new}"


def diff_lines(estate: Estate, ledger: Ledger, plan: Plan, item: Item) -> list[str]:
    workflow = estate.workflows[item.workflow]
    want = plan.outgoing.render(workflow, plan.ids).shape
    links = [link for each in with_nodes(workflow) for link in each.depends if link.label]
    names = {plan.ids.get(link.output, link.output): link.label for link in links}
    if not item.remote_id:
        whole: Shape = {"": {}}
        return list(_lines((it for it in differences(want, whole) if not it.field.startswith(SPEC)), names))

    sent, landed = ledger.last_write(item.path)
    if item.workflow in plan.found:
        have = unpack(plan.found[item.workflow]).shape
    elif landed and item.action.writes:
        have = landed.shape
    else:
        return []
    stated = sent.shape if sent else {}

    def is_news(each: Difference) -> bool:
        """Neither a default of DataWorks', nor what it made of the same value last time."""
        if each.grade is Grade.DEFAULT:
            return each.field in stated.get(each.node, ())
        return each.grade is not Grade.OMITTED or stated.get(each.node, {}).get(each.field) != each.want

    ours = list(_lines(filter(is_news, differences(want, have)), names))
    if theirs := list(_lines(differences(have, landed.shape), names)) if landed else []:
        return ["Changed in DataWorks since it was written:", *theirs, "", "Overwriting would change:", *ours]
    return ours or (["Only labels differ."] if item.action.writes else [])
