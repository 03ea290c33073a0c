"""kernproof doctor"""

import functools
import os
import platform
from collections.abc import Callable

import click

from kernproof.build.c_library import find_c_library
from kernproof.build.compiler import find_compiler, linker_for
from kernproof.build.libraries.snapshot import COMMIT, is_downloaded, snapshot
from kernproof.build.targets import default_targets, resolve_target
from kernproof.build.tools import GCC, QEMU, find_tool, run_tool
from kernproof.cli import completion
from kernproof.devices.machines import machine_for
from kernproof.devices.qemu import qemu_version
from kernproof.errors import KernproofError
from kernproof.storage import cache_root
from kernproof.tasks.toolchain import try_toolchain


def _cache() -> str:
    cache_root().mkdir(parents=True, exist_ok=True)
    if not os.access(cache_root(), os.W_OK):
        raise KernproofError(f"{cache_root()} is not writable. Set KERNPROOF_CACHE to a folder that is.")
    return str(cache_root())


def _snapshot(download: bool) -> str:
    folder = snapshot() if download or is_downloaded() else None
    return f"snapshot {COMMIT[:8]}, " + (str(folder) if folder else "not downloaded yet; the first run fetches it")


def _c_library(compiler: str) -> str:
    found = find_c_library(linker_for(find_compiler(compiler)).path)
    return f"{found.name}, {found.headers}"


def _target(compiler: str, name: str) -> str:
    target = resolve_target(name)
    machine = machine_for(target).name
    if machine not in run_tool([find_tool(QEMU), "-machine", "help"], f"{QEMU} does not run.").split():
        raise KernproofError(f"This QEMU has no {machine}. Install QEMU 7.2 or later.")
    return try_toolchain(compiler, name)


def _report(name: str, probe: Callable[[], str]) -> bool:
    try:
        click.echo(f"ok       {name:<12} {probe()}")
    except (KernproofError, OSError) as error:
        click.echo(f"MISSING  {name:<12} " + f"\n{'':22}".join(str(error).splitlines()[:4]))
        return False
    return True


@click.command("doctor")
@click.option("--download", is_flag=True, help="Fetch the default CMSIS-NN now, so that later runs work offline.")
@click.option(
    "--cc", "compiler", default=GCC, metavar="COMPILER", help=f"The compiler, a GCC or a Clang. Default: {GCC}."
)
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.targets,
    help="The core to try. Default: six from M0 to M55. Repeatable.",
)
@click.option(
    "--hardware-map",
    metavar="FILE",
    shell_complete=completion.files,
    help="Check these boards in place of QEMU. Overwrites their flash.",
)
@click.option("--allow-mass-erase", "erase", is_flag=True, help="Unlock a locked chip, which erases all of it.")
def command(download: bool, compiler: str, targets: tuple[str, ...], hardware_map: str | None, erase: bool) -> int:
    """Check the installed tools, by building and running a small program for each core."""
    if hardware_map is not None:
        # pyOCD is slow to import.
        from kernproof.cli.board_doctor import check_boards

        _snapshot(download)
        return check_boards(hardware_map, compiler, targets, erase)
    probes: dict[str, Callable[[], str]] = {
        "Python": platform.python_version,
        "cache": _cache,
        "compiler": lambda: f"{find_compiler(compiler).name}, {find_compiler(compiler).path}",
        "C library": lambda: _c_library(compiler),
        "QEMU": lambda: f"{qemu_version(find_tool(QEMU))}, {find_tool(QEMU)}",
        "CMSIS-NN": lambda: _snapshot(download),
    }
    found = [_report(name, probe) for name, probe in probes.items()]
    if all(found):
        found += [_report(name, functools.partial(_target, compiler, name)) for name in targets or default_targets()]
    if not all(found):
        click.echo("kernproof cannot run all of its checks here. Do what each MISSING line says, and run this again.")
    return 0 if all(found) else 2
