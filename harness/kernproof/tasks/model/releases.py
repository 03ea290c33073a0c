"""Which known defects a model's calls would meet, on each release of the library and on the one at hand."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kernproof.build.compiler import Build
from kernproof.build.libraries.cmsis_nn import HEADER
from kernproof.inputs.models.step import Use
from kernproof.inputs.models.walk import LayerCases, Walk
from kernproof.spec.api import Api
from kernproof.spec.catalogue import matches
from kernproof.storage import cache_root
from kernproof.verdict.defects import Defect
from kernproof.verdict.foresight import is_harmful, would_spoil
from kernproof.verdict.releases import RELEASES

# The first release that has each kernel, where that is not the oldest. Before it, a runtime makes the older call.
_FIRST_RELEASES = {
    "arm_fully_connected_wrapper_s8": "v7.0.0",
    "arm_transpose_conv_wrapper_s8": "v7.0.0",
    "arm_lstm_unidirectional_s8": "v6.0.0",
}
# Where a workaround may send the calls of each kernel.
_GENERAL_KERNELS = {
    "arm_convolve_wrapper_s8": "arm_convolve_s8",
    "arm_convolve_wrapper_s16": "arm_convolve_s16",
    "arm_depthwise_conv_wrapper_s8": "arm_depthwise_conv_s8",
    "arm_depthwise_conv_wrapper_s4": "arm_depthwise_conv_s4",
}
_MOST_FOLDERS = 5000
# PlatformIO keeps a project's libraries in a hidden folder.
_SEARCHED_THOUGH_HIDDEN = (".pio",)


def _use_for(use: Use, revision: tuple[int, ...]) -> Use:
    first = RELEASES.get(_FIRST_RELEASES.get(use.kernel, ""), ())
    return use.older if use.older and revision and revision < first else use


def _suits(defect: Defect, build: Build) -> bool:
    opts, defines, needs_sanitiser = defect.needs
    given = {define.partition("=")[0] for define in build.defines}
    return is_harmful(defect) and not needs_sanitiser and (not opts or build.opt in opts) and given >= set(defines)


def _met(
    item: LayerCases, defects: Iterable[Defect], api: Api, build: Build, more: Mapping[str, Any]
) -> Iterator[Defect]:
    """`more` has the library's revision, and any facts that stand in for those of each call."""
    uses = [] if item.elsewhere else [_use_for(call.choices[0][1], more["revision"]) for call in item.calls]
    more = {"path": build.path, "compiler": build.compiler.name, **more}
    for defect in (defect for defect in defects if _suits(defect, build) and not defect.case.kernel.is_float):
        kernels = {name for name in {use.kernel for use in uses} if matches(more.get("kernel", name), defect.kernels)}
        concerned = (use for use in uses if use.kernel in kernels)
        if any(would_spoil(defect, use.facts(api) | {"kernel": use.kernel} | more) for use in concerned):
            yield defect


def defects_met(
    walk: Walk, defects: Sequence[Defect], build: Build, revision: tuple[int, ...]
) -> Iterator[tuple[LayerCases, Defect]]:
    """Those whose entries describe a call of a layer."""
    for item in walk.layers:
        yield from ((item, defect) for defect in _met(item, defects, walk.api, build, {"revision": revision}))


def defects_in_doubt(
    walk: Walk, defects: Sequence[Defect], build: Build, revision: tuple[int, ...]
) -> Iterator[tuple[LayerCases, Defect]]:
    """Those that depend on data, that a layer's bounds do not rule out, and that its worst inputs may miss."""
    for item in walk.layers:
        concerned = (defect for defect in defects if not item.doubts.keys().isdisjoint(defect.when.names))
        more = {"revision": revision, **item.doubts}
        yield from ((item, defect) for defect in _met(item, concerned, walk.api, build, more))


def defects_possible(
    walk: Walk, defects: Sequence[Defect], build: Build, revision: tuple[int, ...]
) -> list[tuple[LayerCases, Defect]]:
    return [pair for find in (defects_met, defects_in_doubt) for pair in find(walk, defects, build, revision)]


def needing_workarounds(
    walk: Walk, defects: Sequence[Defect], builds: Sequence[Build], revision: tuple[int, ...]
) -> list[Defect]:
    """Those that the model may meet, with those that a call would meet where a workaround sends it."""
    needed = set()
    for build in builds:
        for item, defect in defects_possible(walk, defects, build, revision):
            needed.add(defect)
            if general := _GENERAL_KERNELS.get(item.calls[0].choices[0][1].kernel):
                more = {"revision": revision, "kernel": general, "route": "generic"}
                needed.update(_met(item, defects, walk.api, build, more))
    return [defect for defect in defects if defect in needed]


def of_release(defects: Iterable[Defect], release: str) -> list[Defect]:
    return [defect for defect in defects if release in defect.releases.split(", ")]


def releases_from(oldest: str | None) -> list[str]:
    return [name for name, revision in RELEASES.items() if revision >= RELEASES.get(oldest or "", ())]


def copies_near(folders: Sequence[Path]) -> list[Path]:
    """The copies of the library under these folders. The search goes level by level, and gives up in a huge tree."""
    waiting, copies = list(dict.fromkeys(folder.resolve() for folder in folders)), dict[Path, None]()
    for count, folder in enumerate(waiting):
        if count == _MOST_FOLDERS:
            break
        if os.path.isfile(folder / HEADER):
            copies[folder] = None
        elif folder != cache_root():
            children = next(os.walk(folder), ("", [], []))[1]
            waiting += [folder / name for name in sorted(children) if name[0] != "." or name in _SEARCHED_THOUGH_HIDDEN]
    return list(copies)
