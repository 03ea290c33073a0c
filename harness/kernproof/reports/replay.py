"""The command that runs one case again: whole for a report, which is sent on, and short for a terminal."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

import yaml

from kernproof.reports.words import MAX_LINE, WIDTH
from kernproof.results.portable import portable_path
from kernproof.results.result import Result
from kernproof.results.run import Run
from kernproof.storage import write_atomically

REPLAYS = "replay"
_LABEL = "  replay: "
# The first leaves room on its line for an indent, and the second for quotes too.
_LONGEST_WORD, _PIECE = 180, 80


def replay_prefix(build: str, runner: str, run: Run) -> str:
    arguments = [*run.builds[build].arguments, *run.runners[runner].arguments]
    # The default library is named too, since the reader's project file may choose another.
    if "--cmsis-nn" not in arguments and (snapshot := re.fullmatch(r"snapshot (\w+)", run.library.source or "")):
        arguments += ["--cmsis-nn", f"snapshot@{snapshot[1]}"]
    strict = ["--strict"] if run.strict else []
    return shlex.join([*(run.launcher or ["kernproof"]), "run", *arguments, *strict])


def replay_command(result: Result, run: Run) -> str:
    """A command to paste, which runs this case alone. A result that comes from no call needs the whole run."""
    if "kernel" not in result.case and run.command:
        return run.command
    case = json.dumps(result.case, ensure_ascii=False)
    return f"{replay_prefix(result.build, result.runner, run)} --case {shlex.quote(case)}"


def _quoted(word: str) -> str:
    """A shell joins the pieces of a word that is too long for a line, since nothing lies between them."""
    if max(map(len, shlex.quote(word).split("\n"))) <= _LONGEST_WORD:
        return shlex.quote(word)
    return "\\\n".join(shlex.quote(word[start : start + _PIECE]) for start in range(0, len(word), _PIECE))


def folded_command(label: str, command: str) -> str:
    """Puts `command` behind `label`. One that is too long goes on over several lines, as a shell reads them."""
    if len(label + command) <= MAX_LINE:
        return label + command
    lines = [label.rstrip()]
    for word in map(_quoted, shlex.split(command)):
        if len(f"{lines[-1]} {word.splitlines()[0]}") > WIDTH and not lines[-1].endswith(":"):
            lines.append(" " * (len(label) - 1))
        lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _is_long(result: Result, run: Run) -> bool:
    return "kernel" in result.case and len(_LABEL + replay_command(result, run)) > MAX_LINE


def _case_file(result: Result, folder: Path) -> tuple[Path, str]:
    """Gives a file's path and text. It is named by its content, so a command never comes to mean another case."""
    case, start = dict(result.case), os.path.realpath(folder / REPLAYS)
    if "data" in case:
        case["data"] = {name: os.path.relpath(os.path.realpath(path), start) for name, path in case["data"].items()}
    text = yaml.safe_dump([case], sort_keys=False, default_flow_style=None)
    return folder / REPLAYS / f"{hashlib.sha256(text.encode()).hexdigest()[:10]}.yaml", text


def save_long_cases(results: Iterable[Result], run: Run, folder: Path) -> None:
    """Writes the files that `replay_lines` names. Earlier ones stay, since a replay writes to the same folder."""
    for result in results:
        if not result.case_file and _is_long(result, run):
            write_atomically(*_case_file(result, folder))


def replay_lines(result: Result, run: Run, folder: Path | None) -> str:
    """A long case is read from its file in `folder`. With no folder, it is spelled out over several lines."""
    if not _is_long(result, run):
        return folded_command(_LABEL, replay_command(result, run))
    if folder is None:
        words = ["--case", yaml.safe_dump(result.case, sort_keys=False, default_flow_style=True).strip()]
    else:
        file = folder / result.case_file if result.case_file else _case_file(result, folder)[0]
        words = ["--cases", portable_path(str(file))]
    return folded_command(_LABEL, f"{replay_prefix(result.build, result.runner, run)} {shlex.join(words)}")
