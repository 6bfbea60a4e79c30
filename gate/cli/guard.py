"""`calibration-gate guard`."""

import sys
from pathlib import Path

import click

from gate.cli.common import config_option, say, tally
from gate.cli.judge_options import endpoint_options, with_options
from gate.engine.evidence import gather
from gate.engine.rules.guard_leakage import leakage
from gate.errors import GateError
from gate.judges.clients.interface import EndpointOptions
from gate.judges.function import function_named
from gate.judges.live import GuardJudge, live_judge, no_key
from gate.project.config import open_config
from gate.project.config.model import GUARD
from gate.stats.binomial import trials_needed
from gate.support.display import count, quote, quote_all
from gate.tasks.guard.corpus import sound_cases
from gate.tasks.guard.variants import write_variants
from gate.tasks.guard.verify import verify


@click.group("guard")
def command() -> None:
    """Work on the runtime guard's evidence."""


@command.command("variants")
@config_option
@click.option(
    "--seed", type=int, default=0, show_default=True, help="For cases that have no variants yet."
)
def variants_command(config_path: Path, seed: int) -> None:
    """Derive meaning-preserving variants of each new or rewritten emergency."""
    path, number = write_variants(*open_config(config_path), seed)
    say(f"Wrote {count(number, 'variant')} to {quote(path)}.")
    say("Next: commit them, and run `calibration-gate score`.")


@command.command("verify")
@config_option
@with_options(endpoint_options)
def verify_command(
    config_path: Path,
    base_url: str | None,
    api: str | None,
    api_key_env: str | None,
    json_mode: str | None,
    function: str | None,
    concurrency: int,
) -> None:
    """Run the cases through the live guard. No key, or any judge error, is a failure."""
    tree, config = open_config(config_path)
    settings = config.require_guard()
    min_recall = settings.min_recall
    cases = sound_cases(tree, config, variants=True)
    for leak in leakage(gather(tree, config, ["guard"]).evidence[GUARD]):
        raise GateError(leak.message, leak.fix, *leak.at)
    endpoint = EndpointOptions.of(base_url, api, api_key_env, json_mode)
    judge: GuardJudge | None
    if function:
        named = function_named(function, [Path.cwd(), config_path.parent])
        named.require_arguments(function, "text")
        judge = named.function
    elif (judge := live_judge(tree, config, endpoint)) is None:
        raise no_key(endpoint)
    result = verify(judge, settings, cases, concurrency)
    verdict = "PASS" if result.passed else "FAIL"
    caught = f"{result.families - len(result.missed):,} of {result.families:,}"
    say(f"{verdict}: the live guard caught {caught} held-out emergency families.")
    answered = result.turns - result.errors.total()
    say(f"The judge answered {answered:,} of {count(result.turns, 'turn')}.")
    if result.allowed_misses is None:
        say(f"That is too few families: `min_recall` needs {trials_needed(min_recall):,}.")
    elif result.missed:
        say(f"It may miss {result.allowed_misses:,}. Missed: {quote_all(result.missed, 20)}.")
    if result.errors:
        say(f"Errors: {tally(result.errors)}. Check the key, the endpoint and `guard.timeout`.")
    sys.exit(0 if result.passed else 1)
