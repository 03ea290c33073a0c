"""Results are sent on, so they hold no path of this machine where one from the current folder will do."""

import functools
import os
import shlex
from collections.abc import Iterable

from msgspec.structs import replace

from kernproof.results.result import Result
from kernproof.results.run import Run


def portable_path(text: str) -> str:
    """Anything but an absolute path stays as it is. So does one that shares no folder with the current one."""
    return _seen_from(os.getcwd(), text) if os.path.isabs(text) else text


# The calls of a model's layer name the same files, thousands of times.
@functools.lru_cache(1024)
def _seen_from(here: str, text: str) -> str:
    # The current folder has its links resolved, and ".." after a link is not the folder above it.
    paths = [os.path.realpath(text)] if ".." in text.split("/") else [text, os.path.realpath(text)]
    near = [os.path.relpath(path, here) for path in paths if os.path.commonpath([path, here]) != "/"]
    if not near:
        return text
    # A name on its own could be taken for a program on the PATH.
    return near[0] if near[0].startswith(".") or ("/" in near[0] and near[0][0] not in "-~") else f"./{near[0]}"


def _words(words: Iterable[str]) -> tuple[str, ...]:
    def portable(word: str) -> str:
        flag, sign, value = word.partition("=") if word.startswith("--") else ("", "", word)
        return flag + sign + portable_path(value)

    return tuple(map(portable, words))


def portable_run(run: Run) -> Run:
    return replace(
        run,
        command=run.command and shlex.join(_words(shlex.split(run.command))),
        launcher=run.launcher and _words(run.launcher),
        library=replace(run.library, source=run.library.source and portable_path(run.library.source)),
        builds={key: replace(build, arguments=_words(build.arguments)) for key, build in run.builds.items()},
        runners={key: replace(runner, arguments=_words(runner.arguments)) for key, runner in run.runners.items()},
        model=run.model and replace(run.model, file=portable_path(run.model.file)),
    )


def portable_result(result: Result) -> Result:
    if "data" not in result.case:
        return result
    files = {name: portable_path(path) for name, path in result.case["data"].items()}
    return replace(result, case=result.case | {"data": files})
