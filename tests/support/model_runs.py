"""Flags for `kernproof model`, and its walk without the command."""

from kernproof.build.libraries.snapshot import SNAPSHOT_SOURCE
from kernproof.inputs.models.files import parse_model
from kernproof.inputs.models.samples import choose_samples
from kernproof.inputs.models.walk import Walk
from kernproof.inputs.models.worst.layers import WorstCases
from kernproof.spec.any_api import any_api
from support.tflite_models import build_model

M4, M55 = (("--target", target, "-j", "1") for target in ("cortex-m4", "cortex-m55"))
SNAPSHOT = ("--cmsis-nn", SNAPSHOT_SOURCE)


def model_of(layers):
    """`layers` may also be a file's content."""
    return parse_model(layers if isinstance(layers, bytes) else build_model(*layers), None)


def with_worst_cases(layers, steps=None, **changes):
    """The walk after the samples and the worst cases, and those."""
    model = model_of(layers)
    walk = Walk(model, 0, any_api(), **changes)
    for invocation in choose_samples(model, [], steps, 0).invocations:
        walk.invoke(invocation)
    worst = WorstCases(walk, 0)
    worst.add()
    return walk, worst


def walked(layers, steps=None, **changes):
    """The walk, and the worst cases that it has by the numbers of their invocations."""
    walk, worst = with_worst_cases(layers, steps, **changes)
    return walk, worst.trials


def failures(stored):
    return [result for result in stored["results"] if result["outcome"] == "fail"]
