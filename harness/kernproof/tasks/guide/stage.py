"""The guided search as a stage of a run."""

from msgspec.structs import replace

from kernproof.engine.executor import Executor
from kernproof.engine.recorder import Recorder
from kernproof.tasks.guide.found import FoundCases
from kernproof.tasks.guide.guide import Guide
from kernproof.tasks.guide.lines import not_checked, summary


def searched(executor: Executor) -> Guide:
    guide = Guide(executor)
    guide.search(executor.plan.kernels)
    return guide


def add_lines(guide: Guide, found: FoundCases, recorder: Recorder) -> None:
    """Records which lines ran, and each changed one that did not."""
    failed = "fail" in (recorder.counts or {result.outcome for result in recorder.results})
    recorder.run = replace(recorder.run, search=summary(guide, found.total))
    recorder.not_checked += not_checked(guide, failed=failed)


def run_guided(executor: Executor, recorder: Recorder) -> None:
    """Searches, runs what was found, and records which lines ran."""
    found = FoundCases([guide := searched(executor)])
    recorder.results += [run.result for run in found.run(executor)]
    add_lines(guide, found, recorder)
