"""kernproof scratch"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from kernproof.build.compiler import find_compiler
from kernproof.build.targets import resolve_target
from kernproof.build.tools import GCC
from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import case_options, concluded, executing, firmware_options
from kernproof.engine.describe import describe
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan, catalogue_of, make_plan
from kernproof.engine.settings import Settings, settings_from
from kernproof.engine.sources import GivenCases, Suite
from kernproof.engine.unchecked import unplanned
from kernproof.errors import KernproofError
from kernproof.inputs.cases import given_cases
from kernproof.reports.folder import write_files
from kernproof.reports.words import listed
from kernproof.results.unchecked import NotChecked
from kernproof.spec.catalogue import Catalogue
from kernproof.spec.operator import Case, Kernel
from kernproof.tasks.audit.cpus import compiler_paths
from kernproof.tasks.audit.layer import OPERATORS
from kernproof.tasks.audit.measure import Audit, audit_kernel
from kernproof.tasks.audit.planners import DEFAULT_FUNCTION, Planner, load_planners
from kernproof.tasks.audit.shapes import DEFAULT_KERNELS, sweep
from kernproof.tasks.audit.summary import to_json
from kernproof.tasks.audit.text import AuditText, cpus_text
from kernproof.tasks.audit.tvm import TVM

REPORT = "scratch.json"


def _compare_cpus(settings: Settings, planners: Sequence[str]) -> None:
    if not set(planners) <= TVM.keys():
        raise KernproofError(f"--cpus is about TVM's rule alone. Leave --planner out, or give {' or '.join(TVM)}.")
    cpus = [resolve_target(cpu, settings.attributes).name for cpu in settings.targets]
    for compiler in settings.compilers or (GCC,):
        click.echo(cpus_text(find_compiler(compiler).name, compiler_paths(compiler, cpus), planners))


def _layers(settings: Settings, catalogue: Catalogue, given: Sequence[Case]) -> tuple[Plan, dict[Kernel, list[Case]]]:
    if given:
        plan = make_plan(settings, catalogue, [case.kernel for case in given])
        return plan, {kernel: [case for case in given if case.kernel is kernel] for kernel in plan.kernels}
    chosen = catalogue.select(settings.kernels or DEFAULT_KERNELS)
    plan = make_plan(settings, catalogue, [kernel for kernel in chosen if kernel.operator.name in OPERATORS])
    return plan, {kernel: list(sweep(kernel, settings.seed)) for kernel in plan.kernels}


def _audit(executor: Executor, layers: Mapping[Kernel, Sequence[Case]], planners: Mapping[str, Planner]) -> Audit:
    pairs = [(setup, kernel) for setup in executor.plan.setups for kernel in layers]

    def work(task: int) -> Audit:
        setup, kernel = pairs[task]
        return audit_kernel(executor, setup, kernel, layers[kernel], planners)

    tasks, audit = executor.plan.shard.part_of(range(len(pairs))), Audit()
    for _, part in sorted(
        executor.each("Measuring", work, tasks, lambda task: pairs[task][0]), key=lambda item: item[0]
    ):
        audit.add(part)
    return audit


def _gaps(plan: Plan, audit: Audit, given: Sequence[Case], named: Sequence[str]) -> list[NotChecked]:
    """Raises KernproofError if the audit proves nothing at all."""
    if audit.errors:
        raise KernproofError("Some layers could not be measured. Fix the errors above, and run it again.")
    if not audit.measurements:
        raise KernproofError("Nothing was measured. Choose a convolution, depthwise or average pooling kernel.")
    for name in named:
        if all(item.sizes[name] is None for item in audit.measurements):
            raise KernproofError(f"{name} gave a size for no layer. Choose kernels or cases that it plans.")
    gaps = unplanned(plan, GivenCases(given) if given else Suite(plan.settings.seed))
    setups = {setup.build.key: setup for setup in plan.setups}
    for name, build, reason in audit.skipped if given else ():
        # An absent kernel has its entry already, and one that takes no scratch cannot be given too little.
        builder, kernel = setups[build].builder, plan.catalogue[name]
        if builder.has(kernel) and builder.binding(kernel).getters:
            gaps.append(NotChecked("case-skipped", name, builder.build.target.name, reason))
    for name in plan.settings.kernels:
        if name in plan.catalogue and plan.catalogue[name].operator.name not in OPERATORS:
            gaps.append(NotChecked("other", name, "", f"{name}, for which no planner is audited"))
    return gaps


@click.command("scratch", cls=GroupedCommand)
@click.option(
    "--planner",
    "named",
    multiple=True,
    metavar="NAME",
    help=f"The planner to check: {', '.join(TVM)}, or your own as FILE.py[:FUNCTION]. "
    f"FUNCTION defaults to {DEFAULT_FUNCTION}. Repeatable.",
)
@case_options
@click.option("--cpus", is_flag=True, help="Only compare TVM's reading of -mcpu strings with the compiler's.")
@firmware_options
def command(
    named: tuple[str, ...],
    files: tuple[Path, ...],
    texts: tuple[str, ...],
    cpus: bool,
    jobs: int,
    out: Path,
    **options: object,
) -> int:
    """Check that a memory planner gives each kernel enough scratch memory.

    With no --planner it shows both of TVM's. The exit status is 1 only if a planner that you name gives too little.
    """
    settings = settings_from(options, channel="semihosting")
    if cpus:
        _compare_cpus(settings, named or list(TVM))
        return 0
    planners, catalogue = load_planners(named or list(TVM)), catalogue_of(settings)
    cases = given_cases(catalogue, files, texts)
    plan, layers = _layers(settings, catalogue, cases)
    if not layers:
        raise KernproofError(
            f"--kernel leaves nothing to audit. Choose from your cases' kernels, or from {', '.join(DEFAULT_KERNELS)}."
        )
    with executing(plan, jobs, out, [REPORT]) as executor:
        audit = _audit(executor, layers, planners)
        run = replace(describe(executor), complete=not executor.lost)
        try:
            write_files(out, {REPORT: to_json(audit, run)})
        finally:
            click.echo(AuditText(audit, list(planners), run).render(every=bool(cases)))
    click.echo(f"Every layer: {out / REPORT}")
    short = [name for name in named if any(name in item.harm for item in audit.measurements)]
    wrong = f"Do not ship with {listed(short)}: it gives too little scratch. Correct it for the shapes above."
    gaps = [] if short else _gaps(plan, audit, cases, named)
    return concluded(wrong * bool(short), gaps, require_all=settings.require_all)
