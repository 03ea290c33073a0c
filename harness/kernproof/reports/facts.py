"""What was tested, in words, so that a reader can repeat it."""

from msgspec.structs import asdict

from kernproof.reports.calling import in_place_facts, reentrancy_notes
from kernproof.reports.model_text import how_invoked
from kernproof.reports.text import float_facts, library_name, tolerance_notes
from kernproof.reports.words import listed, share
from kernproof.results.finding import Stored
from kernproof.results.record import Record
from kernproof.results.run import Coverage, Covered, RunnerInfo

PATH_NAMES = {"c": "C", "dsp": "DSP", "mve": "Helium"}


def _pairs(description: Stored, skip: tuple[str, ...]) -> list[str]:
    plain = {key: value for key, value in asdict(description).items() if isinstance(value, str | int | float)}
    return [f"{key.replace('_', ' ')} {value}" for key, value in plain.items() if key not in skip]


def runner_name(runner: RunnerInfo) -> str:
    if runner.kind == "qemu":
        return f"QEMU {runner.version}"
    return f"{'emulated ' * bool(runner.emulated)}board {runner.platform or ''}".strip()


def runner_text(runner: RunnerInfo) -> str:
    return ", ".join([runner_name(runner), *_pairs(runner, ("kind", "version", "emulated", "platform"))])


def subject(record: Record) -> str:
    """The model, library, compilers and runners in one line."""
    run = record.run
    compilers = dict.fromkeys(build.compiler for build in run.builds.values())
    runners = dict.fromkeys(map(runner_name, run.runners.values()))
    model = run.model.file if run.model else None
    return " · ".join(filter(None, [model, library_name(record), listed(compilers), listed(runners)]))


def run_facts(record: Record) -> list[tuple[str, str]]:
    """Labels and values. Builds and runners have a table of their own."""
    run, library = record.run, record.run.library
    facts = []
    if run.model:
        content = run.model.content_hash
        facts.append(("Model", run.model.file + f", content hash {content}" * bool(content)))
        if invoked := how_invoked(run.model):
            facts.append(("How it was run", " ".join(invoked)))
    if library.name:
        details = _pairs(library, ("name", "source", "content_hash"))
        facts.append(("Library", ", ".join([f"{library.name} ({library.source})", *details])))
    facts += [(f"Content hash of {name}", content) for name, content in record.library_hashes.items()]
    for label, key in (("Seed", "seed"), ("kernproof", "kernproof"), ("Started", "started")):
        if values := dict.fromkeys(str(value) for part in record.parts if (value := getattr(part, key)) is not None):
            facts.append((label, listed(values, 12)))
    if run.strict:
        facts.append(("Strict", "known defects count as failures"))
    return facts + float_facts(record) + in_place_facts(record)


def _randomness(record: Record) -> list[str]:
    if not record.is_fuzzing:
        return []
    which = "Some cases" if any(result.occurrences is None for result in record.results) else "The cases"
    return [f"{which} are random, from `kernproof fuzz`. Every run is counted, and one is shown for each fault."]


def limits(record: Record) -> list[str]:
    """Sentences on what a pass means less than it seems to. They stand beside the verdict."""
    runners = record.run.runners.items()
    blind = [f"Blind detectors on {key}: {listed(runner.blind, 12)}." for key, runner in runners if runner.blind]
    tolerances = [f"Stated tolerance: {note}." for note in tolerance_notes(record)]
    return _randomness(record) + blind + tolerances + reentrancy_notes(record)


def commands(record: Record) -> list[str]:
    return list(dict.fromkeys(part.command for part in record.parts if part.command))


def detectors(record: Record) -> tuple[list[str], dict[str, str]]:
    """The detectors that any runner had or was blind to, and for each runner which of them it had."""
    active = {key: runner.detectors for key, runner in record.run.runners.items() if runner.detectors is not None}
    every = list(dict.fromkeys(name for names in active.values() for name in names))
    every += dict.fromkeys(name for runner in record.run.runners.values() for name in runner.blind if name not in every)
    notes = dict.fromkeys(record.run.runners, "not reported")
    for key, names in active.items():
        lacking = [name for name in every if name not in names]
        notes[key] = f"all but {listed(lacking, len(every))}" if lacking else "all listed"
    return every, notes


def coverage_text(path: str, covered: Coverage | Covered) -> str:
    return f"{PATH_NAMES.get(path, path)}: lines {share(covered.lines)}, branches {share(covered.branches)}"
