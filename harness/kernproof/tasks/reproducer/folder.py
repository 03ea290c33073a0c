"""The folder of a failure: its case file, and all that it takes to see the failure without kernproof."""

import itertools
import re
from pathlib import Path

import yaml
from msgspec import structs

from kernproof.build.excerpt import excerpts
from kernproof.build.host_getters import HOST_PREFIX
from kernproof.build.program.image import link_script
from kernproof.devices.qemu import QemuRunner
from kernproof.engine.pipeline import Unrunnable, encode
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.inputs.cases import parse_cases
from kernproof.reports.ownership import CASE_FILE, FAILURE_SIGNATURE, FAILURES, is_failure
from kernproof.results.finding import Finding
from kernproof.results.portable import portable_path
from kernproof.results.result import CaseEntry, Result
from kernproof.results.run import Run
from kernproof.spec.catalogue import Catalogue
from kernproof.spec.library import CMSIS_NN, Library
from kernproof.spec.operator import Case
from kernproof.storage import staged
from kernproof.tasks.reproducer.makefile import library_variable, render_makefile, runtime_files, watchdog_wraps
from kernproof.tasks.reproducer.report import render_report
from kernproof.tasks.reproducer.source import render_source


def _new_name(label: str, out: Path, into: Path) -> str:
    """Finds a name that is free in `into`, and that takes nothing of the user's once it is in `out`."""
    stem = re.sub(r"[^\w-]+", "-", label, flags=re.ASCII)[:120]
    names = (f"{FAILURES}/{stem}" + f"-{number}" * (number > 1) for number in itertools.count(1))
    return next(
        name for name in names if not (into / name).exists() and (is_failure(out / name) or not (out / name).exists())
    )


def case_yaml(entry: CaseEntry) -> str:
    def represent_list(dumper: yaml.SafeDumper, items: list[object]) -> yaml.Node:
        return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=items != [entry])

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(list, represent_list)
    return yaml.dump([entry], Dumper=Dumper, sort_keys=False, allow_unicode=True)


def case_of(result: Result, catalogue: Catalogue) -> Case:
    (case,) = parse_cases(case_yaml(result.case), catalogue, "results.json")
    return case


def _name_of(library: Library, run: Run) -> str:
    if library.name != CMSIS_NN:
        return library.name
    return f"CMSIS-NN {portable_path(str(run.library.source))}, header revision {run.library.header_revision}"


def write_reproducer(
    setup: Setup, case: Case, result: Result, reported: list[Finding], run: Run, out: Path, into: Path
) -> Result:
    """Writes the `reported` findings `into` either `out` or its draft, and returns `result` with their path."""
    kernel, build, builder = case.kernel, setup.build, setup.builder
    library, encoded = builder.library_of(kernel), encode(case, setup)
    if isinstance(encoded, Unrunnable):
        raise KernproofError(f"No reproducer can be written for {kernel.name}: {encoded.verdict.reason}")
    call, row = encoded.call, encoded.row
    own_core = any("an undefined instruction" in item.message for item in reported)
    platform = QemuRunner(build.target, "semihosting", setup.runner.platform.stack_bytes, own_core=own_core).platform
    entry = case_yaml(result.case)
    host_getters = {}
    if any(item.host_bytes is not None for item in reported):
        host_getters = builder.host_getters([kernel]).symbols
        row = row._replace(binding=row.binding.with_host_getters(host_getters))
    needed = excerpts(builder, kernel, (symbol.removeprefix(HOST_PREFIX) for symbol in host_getters.values()))
    files = {
        CASE_FILE: FAILURE_SIGNATURE + entry,
        "reproduce.c": render_source(
            f"{kernel.symbol} on {build.key}: {reported[0].message}.",
            builder.as_included(library).header_names(),
            call,
            row,
            earlier=encoded.earlier,
            misalign=case["misalign"],
            watchdog_wraps=watchdog_wraps(build, max(part.instruction_limit for part in row.with_earlier)),
            reported=reported,
            others=[item for item in result.findings if item not in reported],
        ),
        "Makefile": render_makefile(build, platform, needed, row.instruction_limit, list(host_getters.values())),
        "README.md": render_report(
            result, reported, run, library=_name_of(library, run), case=entry, variable=library_variable(library)
        ),
        "runtime/link.ld": link_script(platform),
        **{f"runtime/{path.name}": path.read_text() for path in runtime_files(platform)},
    }
    place = _new_name(f"{kernel.name}-{reported[0].defect or reported[0].kind}", out, into)
    with staged(into / place) as draft:
        (draft / "runtime").mkdir(parents=True)
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8")
    return structs.replace(result, reproducer=place, case_file=f"{place}/{CASE_FILE}")
