"""YAML that remembers its line numbers, so that a mistake can be pointed at."""

from pathlib import Path
from typing import Any

import yaml

from kernproof.errors import KernproofError, suggest

_BaseLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Entry(dict[Any, Any]):
    """A mapping from a user's file."""

    source: str
    line: int
    lines: dict[Any, int]

    def error(self, key: str, problem: str) -> KernproofError:
        return KernproofError(f"{self.source}:{self.lines.get(key, self.line)}: {key}: {problem}")

    def allow_only(self, keys: tuple[str, ...]) -> None:
        for key in self:
            if key not in keys:
                raise self.error(key, f"there is no such key. {suggest(key, keys)}")

    def require(self, key: str) -> Any:
        if self.get(key) is None:
            raise self.error(key, "this key is missing. Add it.")
        return self[key]


def parse_entries(content: str | bytes, source: str) -> list[Entry]:
    """A list of mappings. A lone mapping counts as a list of one."""

    class Loader(_BaseLoader):  # type: ignore[misc]
        pass

    def construct_entry(loader: Any, node: yaml.MappingNode) -> Entry:
        entry = Entry()
        entry.source, entry.line, entry.lines = source, node.start_mark.line + 1, {}
        for key, _ in node.value:
            repeated = str(key.value) in entry.lines
            entry.lines[str(key.value)] = key.start_mark.line + 1
            if repeated:
                raise entry.error(str(key.value), "this key is repeated. Keep one of the two.")
        entry.update(loader.construct_mapping(node, deep=True))
        return entry

    Loader.add_constructor("tag:yaml.org,2002:map", construct_entry)
    try:
        document = yaml.load(content, Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark else source
        raise KernproofError(f"{place}: this is not valid YAML: {getattr(error, 'problem', None) or error}.") from None
    entries = [document] if isinstance(document, Entry) else document
    if not entries:
        raise KernproofError(f"{source}:1: the file has no entries. Add one, starting with '- '.")
    if not isinstance(entries, list) or not all(isinstance(entry, Entry) for entry in entries):
        raise KernproofError(f"{source}:1: expected a list of entries, each of the form '- key: value'.")
    return entries


def read_entries(path: Path) -> list[Entry]:
    try:
        return parse_entries(path.read_bytes(), str(path))
    except OSError as error:
        raise KernproofError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
