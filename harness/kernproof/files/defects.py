"""Known-defect files."""

from collections.abc import Sequence
from pathlib import Path

from kernproof.errors import suggest
from kernproof.files.cases import case_from_entry
from kernproof.files.document import Entry, read_entries
from kernproof.storage import PACKAGE
from kernproof.verdict.defects import Defect, Predicate
from kernproof.verdict.finding import KINDS

BUILT_IN = PACKAGE / "known_defects"
_KEYS = ("id", "title", "kernels", "paths", "kind", "when", "case", "cause", "workaround", "releases")
_PATHS = ("c", "dsp", "mve")


def _words(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else (str(value),)


def _known(entry: Entry, key: str, word: str, options: Sequence[str]) -> str:
    if word.lower() not in options:
        raise entry.error(key, f"'{word}' is not known. {suggest(word, options)}")
    return word.lower()


def _defect(entry: Entry, folder: Path) -> Defect:
    entry.allow_only(_KEYS)
    try:
        when = Predicate(str(entry.require("when")))
    except ValueError as error:
        raise entry.error("when", str(error)) from None
    if not isinstance(entry.require("case"), Entry):
        raise entry.error("case", "give one case, as a case file has it.")
    return Defect(
        id=str(entry.require("id")),
        title=str(entry.require("title")),
        kernels=_words(entry.require("kernels")),
        paths=tuple(_known(entry, "paths", path, _PATHS) for path in _words(entry.get("paths", list(_PATHS)))),
        kinds=tuple(_known(entry, "kind", kind, KINDS) for kind in _words(entry.require("kind"))),
        when=when,
        case=case_from_entry(entry["case"], folder),
        cause=str(entry.require("cause")).strip(),
        workaround=str(entry.get("workaround", "")).strip(),
        releases=", ".join(_words(entry.get("releases", ""))),
    )


def read_defects(extra_files: Sequence[Path] = ()) -> list[Defect]:
    """The built-in entries, and then the user's."""
    defects: dict[str, Defect] = {}
    for path in (*sorted(BUILT_IN.glob("*.yaml")), *extra_files):
        for entry in read_entries(path):
            defect = _defect(entry, path.parent)
            if defects.setdefault(defect.id, defect) is not defect:
                raise entry.error("id", f"another entry is called '{defect.id}'. Choose another id.")
    return list(defects.values())
