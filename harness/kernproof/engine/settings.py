"""What a run is asked to do, and the flags that say it. The command line and pytest share both."""

from dataclasses import dataclass, field, fields
from typing import Any

from kernproof.toolchain.tools import GCC


def _option(flag: str, metavar: str, text: str, default: Any = (), kind: type = str) -> Any:
    """A default that is a tuple makes the flag repeatable."""
    return field(default=default, metadata={"flag": flag, "metavar": metavar, "help": text, "type": kind})


@dataclass(frozen=True)
class Settings:
    targets: tuple[str, ...] = _option("--target", "NAME", "A -mcpu string. Default: six cores from M0 to M55.")
    attributes: tuple[str, ...] = _option("--mattr", "LIST", "Suffixes for every target, such as +nomve,+nofp.")
    kernels: tuple[str, ...] = _option("--kernel", "GLOB", "Only the kernels that match.")
    compilers: tuple[str, ...] = _option("--cc", "COMPILER", f"A GCC or a Clang. Default: {GCC}.")
    opts: tuple[str, ...] = _option("--opt", "LEVEL", "O0 to O3, Os or Ofast. Default: O2.")
    defines: tuple[str, ...] = _option("-D", "MACRO", "A macro for the library, which the references follow.")
    cmsis_nn: str | None = _option("--cmsis-nn", "SOURCE", "The CMSIS-NN to test. Default: the snapshot.", None)
    plugins: tuple[str, ...] = _option("--plugin", "FILE", "A Python file that registers more kernels.")
    defect_files: tuple[str, ...] = _option("--known-defects", "FILE", "More known defects.")
    stack_bytes: int | None = _option(
        "--stack-bytes", "N", "The stack that a kernel may use. Default: 8192.", None, int
    )
    seed: int = _option("--seed", "S", "Selects the random cases. Default: 0.", 0, int)
    shard: str | None = _option("--shard", "I/N", "Only the I-th of N shares of the run.", None)
    strict: bool = False
    channel: str = "uart"


@dataclass(frozen=True)
class Option:
    name: str
    flag: str
    metavar: str
    help: str
    type: type
    repeatable: bool


OPTIONS = [
    Option(item.name, repeatable=isinstance(item.default, tuple), **item.metadata)
    for item in fields(Settings)
    if item.metadata
]


def settings_from(values: dict[str, Any], **more: Any) -> Settings:
    """`values` has what was given for each option, by its name: None or empty if nothing was."""
    given = {option.name: values.get(option.name) for option in OPTIONS}
    chosen: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    return Settings(**{name: value for name, value in chosen.items() if value not in (None, ())}, **more)


def as_arguments(settings: Settings, names: tuple[str, ...]) -> list[str]:
    """The flags that give these settings again."""
    arguments = []
    for option in OPTIONS:
        value = getattr(settings, option.name)
        if option.name in names and value is not None:
            for item in value if option.repeatable else (value,):
                arguments += [option.flag, str(item)]
    return arguments
