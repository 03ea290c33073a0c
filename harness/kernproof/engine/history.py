"""Finds the earlier case that a failure needs, so that it replays alone.

A user's kernel may keep static data, and each case finds that data as the cases before it left it.
"""

from collections.abc import Sequence
from dataclasses import replace as with_fields

from msgspec.structs import replace

from kernproof.engine.pipeline import Encoded, Pipeline, Unrunnable
from kernproof.results.finding import Finding
from kernproof.results.result import Result
from kernproof.verdict.callers import AFTER_OTHER_CASES

# The most pairs of calls that are tried for one batch of cases.
_MOST_PAIRS = 3000
_FINDING = Finding(
    "second-call", "keeps something in static data, and gives another result after the case's earlier_call"
)


def _fail(pipeline: Pipeline, pairs: Sequence[tuple[Encoded | None, Encoded]]) -> list[bool]:
    """Whether each case fails after that earlier one alone, or after none."""
    subjects = [case._replace(row=case.row.after(earlier and earlier.row)) for earlier, case in pairs]
    return [judged.verdict.outcome == "fail" for judged in pipeline.judge(subjects)]


def _likeliest_first(earlier: list[Encoded]) -> list[Encoded]:
    """A cache holds what the last call gave it, a lazy start what the first did, and a buffer what the largest did."""
    by_size = sorted(earlier, key=lambda subject: -subject.row.least_ram)
    turns = zip(reversed(earlier), earlier, by_size, strict=True)
    return list({id(subject): subject for turn in turns for subject in turn}.values())


def _culprits(pipeline: Pipeline, victims: dict[int, Encoded], writers: dict[int, Encoded]) -> dict[int, Encoded]:
    untried = {
        position: _likeliest_first(
            [item for at, item in writers.items() if at < position and item.case.kernel is victim.case.kernel]
        )
        for position, victim in sorted(victims.items(), key=lambda item: item[1].row.least_ram)
    }
    culprits: dict[int, Encoded] = {}
    left, each = _MOST_PAIRS, 3
    while tries := [(position, item) for position, some in untried.items() for item in some[:each]][:left]:
        failures = _fail(pipeline, [(item, victims[position]) for position, item in tries])
        culprits |= {position: item for (position, item), fails in zip(tries, failures, strict=True) if fails}
        untried = {position: some[each:] for position, some in untried.items() if position not in culprits}
        left, each = left - len(tries), 4 * each
    return culprits


def name_earlier_calls(
    pipeline: Pipeline, subjects: Sequence[Encoded | Unrunnable], results: list[Result]
) -> list[Result]:
    """Gives the key `earlier_call` to each failed case that passes alone."""
    ran = {position: subject for position, subject in enumerate(subjects) if isinstance(subject, Encoded)}
    writers = {position: subject for position, subject in ran.items() if results[position].static_data}
    first = min(writers, default=len(subjects))
    failed = {
        position: subject
        for position, subject in ran.items()
        if results[position].outcome == "fail" and (position > first or subject.row.earlier)
    }
    alone = _fail(pipeline, [(None, subject) for subject in failed.values()])
    victims = {position: subject for (position, subject), fails in zip(failed.items(), alone, strict=True) if not fails}
    # Tensors from files have no place in `earlier_call`.
    culprits = _culprits(
        pipeline,
        {position: subject for position, subject in victims.items() if not subject.row.earlier},
        {
            position: subject
            for position, subject in writers.items()
            if not (subject.case.tensors or subject.row.earlier)
        },
    )
    named = list(results)
    for position, victim in victims.items():
        case, findings = victim.case, [item for item in results[position].findings if item != AFTER_OTHER_CASES]
        if position in culprits:
            case = with_fields(case, params=case.params | {"earlier_call": culprits[position].case.written()})
        cause = AFTER_OTHER_CASES if case["earlier_call"] is None else _FINDING
        named[position] = replace(results[position], case=case.entry(), findings=(*findings, cause))
    return named
