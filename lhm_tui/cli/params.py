"""`lhm params`: each parameter before and after conversion."""

from pathlib import Path

import click

from lhm_tui.cli import common
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.review.params import Preview, parse_time, this_minute
lazy from lhm_tui.review.secrets import masked_value


@click.command()
@common.package_argument
@common.config_option
@click.option("--at", metavar="TIME", help='The run time, such as "2027-03-01 02:30". Now, if left out.')
@common.json_option
def params(package: Path, config: Path | None, at: str | None, as_json: bool) -> None:
    """Show each parameter before and after, with both values.

    Works on any stage and changes nothing. With -c, it shows what those rules would give. Differences come first.
    """
    moment = parse_time(at) if at else this_minute()
    rules = Rules.load(config) if config else None
    estate = common.open_review(package).estate
    with common.progress_bar() as progress:
        preview = Preview(estate, rules, progress)

    entries = []
    for row in preview.rows:
        name, values = row.rewrite.name, preview.values(row, moment)
        texts = {"old": row.rewrite.old, "new": row.rewrite.new, "source": values.source, "target": values.target}
        entries.append(
            {"name": name, "rule": row.rewrite.rule, "nodes": row.nodes, "workflows": len(row.workflows)}
            | {key: text and masked_value(name, text) for key, text in texts.items()}
            | {"at": f"{values.at:%Y-%m-%d %H:%M:%S}", "differs": values.differ, "severity": row.severity}
            | {"problem": row.problem, "example": row.example.path}
        )
    if as_json:
        common.print_json({"parameters": entries})
        return
    columns = ("name", "nodes", "rule", "at", "source", "target", "new", "old")
    common.print_table(
        ("", *(column.upper() for column in columns)),
        (
            (
                str(entry["severity"] or "")[:1].upper(),
                *("?" if entry[key] is None else str(entry[key]) for key in columns),
            )
            for entry in entries
        ),
    )
    problems = [
        f"{each['severity']}: {each['name']} in {each['example']}: {each['problem']}"
        for each in entries
        if each["problem"]
    ]
    common.print_lines(["", *problems] if problems else [])
