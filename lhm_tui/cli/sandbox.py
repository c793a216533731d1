"""Running the stand-in for DataWorks."""

from contextlib import suppress
from pathlib import Path

import click

from lhm_tui.cli.common import PATH, say
lazy from lhm_tui.dataworks.sandbox.behaviour import Behaviour, Fault
lazy from lhm_tui.dataworks.sandbox.service import serve

_FAULTS = ("throttle", "error", "timeout", "lost-reply", "failed-job")
_SECONDS = click.FloatRange(min=0)


def _shares(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    pairs = [each.partition("=") for each in given]
    kind, share = click.Choice(_FAULTS), click.FloatRange(0, 1)
    return {str(kind(name)): float(share(part or "0.1") or 0) for name, _, part in pairs}


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8740, show_default=True, help="0 takes any free one.")
@click.option("--data", type=PATH, help="Where it keeps its workflows. By default, in the state folder.")
@click.option("--reset", is_flag=True, help="Start with no workflows.")
@click.option("--job-seconds", type=_SECONDS, default=0.6, show_default=True, help="How long an import takes.")
@click.option("--latency", type=_SECONDS, default=0, help="Seconds added to each round trip.")
@click.option("--qps", type=click.FloatRange(min=1), default=20, show_default=True, help="Throttle calls past this.")
@click.option("--daily-quota", type=click.IntRange(min=0), help="Refuse every call after this many.")
@click.option("--strict", is_flag=True, help="Have no data source, resource or upstream that it was not sent.")
@click.option("--keep-absent-nodes", is_flag=True, help="An update keeps the nodes that it leaves out.")
@click.option("--replace-ids", is_flag=True, help="New workflows and nodes get the sandbox's own ids.")
@click.option("--fault", "faults", multiple=True, callback=_shares, metavar="KIND[=SHARE]", help=", ".join(_FAULTS))
@click.option("--seed", type=int, default=0, help="For the faults.")
@click.option("--idle-exit", type=_SECONDS, metavar="SECONDS", help="End after this long with no call and no submit.")
def sandbox(
    port: int,
    data: Path | None,
    reset: bool,
    job_seconds: float,
    latency: float,
    qps: float,
    daily_quota: int | None,
    strict: bool,
    keep_absent_nodes: bool,
    replace_ids: bool,
    faults: dict[str, float],
    seed: int,
    idle_exit: float | None,
) -> None:
    """Run a stand-in for DataWorks on this machine, to rehearse on.

    Prints the path of a writer config that leads to it.
    """

    def announce(url: str, config: Path) -> None:
        click.echo(config)
        say(f"The sandbox is at {url}. Give the config above to `lhm write -c`. Ctrl+C ends it.")

    behaviour = Behaviour(
        job_seconds=job_seconds,
        latency=latency,
        qps=qps,
        daily_quota=daily_quota,
        strict=strict,
        keep_absent_nodes=keep_absent_nodes,
        replace_ids=replace_ids,
        faults={Fault(name): share for name, share in faults.items()},
        seed=seed,
    )
    with suppress(KeyboardInterrupt):
        serve(data, behaviour, port, announce, reset=reset, idle_exit=idle_exit)
