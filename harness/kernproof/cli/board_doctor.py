"""kernproof doctor --hardware-map"""

import platform
from importlib.metadata import version
from pathlib import Path

import click
import msgspec

from kernproof.build.compiler import find_compiler
from kernproof.engine.boards import warn_of_flashing
from kernproof.engine.settings import Settings
from kernproof.errors import KernproofError
from kernproof.inputs.hardware_map import read_hardware_map
from kernproof.storage import write_atomically
from kernproof.tasks.board_check import BoardCheck

REPORT = Path("kernproof-doctor.txt")


def check_boards(path: str, compiler: str, targets: tuple[str, ...], mass_erase: bool) -> int:
    found = read_hardware_map(Path(path))
    if not found.boards and not found.left_out:
        raise KernproofError(f"No board in {path} is connected. Write `connected: true` for one.")
    settings = Settings(hardware_map=path, compilers=(compiler,), targets=targets, mass_erase=mass_erase)
    tools = [f"{name} {version(name)}" for name in ("kernproof", "pyocd", "pyserial")]
    tools += [find_compiler(compiler).name, f"Python {platform.python_version()}", platform.platform()]
    shown, details = [", ".join(tools), ""], []

    def say(line: str) -> None:
        click.echo(line)
        shown.append(line)

    warn_of_flashing(found.boards)
    failed = bool(found.left_out)
    for line in (*found.notes, *(f"FAILED   {reason}" for _, reason in found.left_out)):
        say(line)
    for board in found.boards:
        say(f"{board.key} ({board.place})")
        check = BoardCheck(board, settings)
        for step in check.steps():
            say(f"{step.mark:<8} {step.name:<14} " + f"\n{'':24}".join(step.text.splitlines()))
            failed |= step.mark == "FAILED"
        details += ["", f"== {board.key}", repr(board), msgspec.json.encode(check.runner).decode(), check.log()]
    write_atomically(REPORT, "\n".join([*shown, *details]).encode(errors="replace"))
    advice = "Not every board can be used: do what each FAILED line says. " * failed
    click.echo(f"{advice}Wrote {REPORT}, with versions, the map's entries and pyOCD's log. Attach it to a bug report.")
    return 2 if failed else 0
