"""Writes docs/schemas/, with which an editor completes and checks a case file or a project file, and a program
checks results.json."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from kernproof import ops
from kernproof.engine.settings import OPTIONS
from kernproof.inputs.project_keys import project_type
from kernproof.ops.floats.shared.tensors import NAMED_RANGES, Range
from kernproof.results.stored import Document
from kernproof.spec.operator import COMMON_PARAMETERS, Kernel, Operator
from kernproof.spec.parameters import Choice, Flag, Integer, Integers, Keys, Padding, Parameter, Real

Schema = dict[str, object]

FOLDER = Path(__file__).resolve().parents[1] / "docs/schemas"
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
CASE_KEYS: Schema = {
    "name": {"description": "the case's name in reports", "type": ["string", "number", "boolean"]},
    "data": {
        "description": "a .npy file for each tensor",
        "type": "object",
        "additionalProperties": {"type": "string"},
    },
}


def _forms(parameter: Parameter) -> list[Schema]:
    match parameter:
        case Integers(low=low, high=high, axes=axes):
            number: Schema = {"type": "integer", "minimum": low, "maximum": high}
            length = {"minItems": len(axes), "maxItems": len(axes)} if axes else {"minItems": 1}
            return [{"type": "array", "items": number, **length}, *([number] if parameter.one_for_all else [])]
        case Integer(low=low, high=high):
            return [{"type": "integer", "minimum": low, "maximum": high}]
        case Real():
            return [{"type": "number"}]
        case Range():
            pair = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
            return [{"enum": list(NAMED_RANGES)}, pair]
        case Flag():
            return [{"type": "boolean"}]
        case Keys():
            return [{"type": "object"}]
        case Choice(options=options):
            return [{"enum": list(options)}]
        case Padding(sides=sides):
            return [{"enum": ["same", "valid"]}, *_forms(Integers(None, "", low=0, axes=sides, one_for_all=True))]
    # An operator's own kind of key. kernproof checks it when it reads the file.
    return [{}]


def _keys(parameters: Iterable[tuple[str, Parameter]]) -> Schema:
    keys: Schema = {}
    for key, parameter in parameters:
        forms = _forms(parameter)
        keys[key] = {"description": parameter.doc, **(forms[0] if len(forms) == 1 else {"anyOf": forms})}
    return keys


def _family(operator: Operator, names: list[str]) -> Schema:
    common = dict.fromkeys(["kernel", *CASE_KEYS, *COMMON_PARAMETERS], True)
    return {
        "if": {"properties": {"kernel": {"enum": names}}, "required": ["kernel"]},
        "then": {"properties": common | _keys(operator.parameters.items()), "additionalProperties": False},
    }


def case_file_schema(kernels: Iterable[Kernel]) -> Schema:
    families: dict[Operator, list[str]] = {}
    for kernel in sorted(kernels, key=lambda kernel: kernel.name):
        families.setdefault(kernel.operator, []).append(kernel.name)
    # Any other name may be a kernel of the project's own.
    name = {"type": "string", "examples": sorted(name for names in families.values() for name in names)}
    case = {
        "type": "object",
        "required": ["kernel"],
        "properties": {"kernel": name, **CASE_KEYS, **_keys(COMMON_PARAMETERS.items())},
        "allOf": [_family(operator, names) for operator, names in families.items()],
    }
    one = {"$ref": "#/$defs/case"}
    lone_or_list = {"if": {"type": "array"}, "then": {"items": one}, "else": one}
    return {**DIALECT, "title": "A kernproof case file", **lone_or_list, "$defs": {"case": case}}


def schemas() -> dict[Path, str]:
    project = {**DIALECT, "title": "A kernproof project file", **msgspec.json.schema(project_type(OPTIONS))}
    made = {"cases.schema.json": case_file_schema(ops.built_in().values()), "project.schema.json": project}
    made["results.schema.json"] = {**DIALECT, "title": "kernproof's results.json", **msgspec.json.schema(Document)}
    return {FOLDER / name: json.dumps(schema, indent=1) + "\n" for name, schema in made.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in schemas().items():
        path.write_text(text)
