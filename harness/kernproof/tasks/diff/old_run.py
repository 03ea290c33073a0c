"""OLD's run. Its results are kept, since one edit after another is compared with the same OLD."""

from collections.abc import Sequence
from importlib.metadata import version

from kernproof.engine.executor import Executor
from kernproof.engine.recorder import Recorder
from kernproof.engine.sources import Suite
from kernproof.ops import built_in
from kernproof.results.record import Record
from kernproof.results.stored import read_record, record_json
from kernproof.results.unchecked import NotChecked
from kernproof.storage import PACKAGE, cache_root, digest, is_whole, seal, write_atomically, writing_to_cache
from kernproof.tasks.guide.found import FoundCases


def _identity(executor: Executor) -> str | None:
    """Names all that the results depend on. It is None if a user's code or defects, or a board, has a say in them."""
    plan, settings = executor.plan, executor.plan.settings
    if settings.defect_files or settings.hardware_map or not set(plan.kernels) <= set(built_in().values()):
        return None
    our_code = [path.read_bytes() for path in sorted(PACKAGE.rglob("*")) if path.suffix in (".py", ".yaml")]
    programs = [
        (kernel.name, setup.image_for(kernel).elf.parent.name if setup.builder.can_call(kernel) else None)
        for setup in plan.setups
        for kernel in setup.kernels
    ]
    return digest(*our_code, version("numpy"), settings, executor.runners, programs)


def _run_suite(executor: Executor, recorder: Recorder) -> None:
    key = _identity(executor)
    entry = cache_root() / "results" / f"{key}.json"
    if key and is_whole(entry):
        kept = read_record(entry)
        recorder.results, executor.runners = list(kept.results), kept.run.runners
        return
    recorder.run_all()
    record = recorder.record(complete=True)
    if key and not (executor.lost or record.counts["error"]):
        with writing_to_cache():
            write_atomically(entry, b"".join(record_json(record)))
            seal(entry)


def run_old(executor: Executor, suite: Suite, found: FoundCases, unchecked: Sequence[NotChecked]) -> Record:
    """`unchecked` has the entries for the kernels that the executor's plan leaves out."""
    recorder = Recorder(executor, suite)
    _run_suite(executor, recorder)
    recorder.not_checked += unchecked
    recorder.results += [run.result for run in found.run(executor)]
    return recorder.record(complete=True)
