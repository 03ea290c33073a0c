"""Jinja, set up once."""

import functools
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from kernproof.storage import TEMPLATES, cache_root, digest, write_atomically


class _CompiledTemplates(jinja2.BytecodeCache):
    """Jinja checks each against its source. Reports must come out where the cache cannot be written, too."""

    def _entry(self, bucket: Bucket) -> Path:
        # What a template compiles to depends on the settings below.
        return cache_root() / "templates" / digest(bucket.key, jinja2.__version__, Path(__file__).read_bytes())

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            bucket.bytecode_from_string(self._entry(bucket).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            write_atomically(self._entry(bucket), bucket.bytecode_to_string())


@functools.cache
def environment() -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=_CompiledTemplates(),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(("html.j2", "xml.j2")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters["hex"] = "0x{:08X}".format
    return jinja


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)
