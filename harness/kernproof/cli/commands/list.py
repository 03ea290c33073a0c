"""kernproof list"""

import click

from kernproof.engine.plugins import load_kernels
from kernproof.spec.library import Library
from kernproof.spec.registry import select_kernels
from kernproof.toolchain.targets import machines


@click.command("list")
@click.option("--plugin", "plugins", multiple=True, metavar="FILE", help="A Python file that registers more kernels.")
def command(plugins: tuple[str, ...]) -> int:
    """List the kernels and the targets."""
    load_kernels(plugins)
    click.echo("Kernels:")
    for kernel in select_kernels(()):
        library = kernel.library.name if isinstance(kernel.library, Library) else kernel.library
        click.echo(f"  {kernel.name:<40} {kernel.operator.name:<24} {library}")
    click.echo("\nTargets (any suffix that the compiler takes may follow, such as +nomve):")
    for machine in machines():
        others = f"; also runs {', '.join(machine.runs[1:])}" if machine.runs[1:] else ""
        click.echo(f"  {machine.core:<12} QEMU {machine.name}{others}")
    return 0
