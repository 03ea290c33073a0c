"""A model's run in words: its layers as a table, and what its user must do."""

from kernproof.reports.layers import LayerRow, LayerTable, layer_tables
from kernproof.reports.tables import Value, table
from kernproof.reports.words import counted, listed, printable
from kernproof.results.model_notes import ModelNotes
from kernproof.results.record import Record, natural_order
from kernproof.results.run import BuildInfo, ModelInfo


def _layers(numbers: list[int]) -> str:
    return f"{'Layers' if numbers[1:] else 'Layer'} {listed(list(map(str, numbers)), 12)}"


def _releases_line(notes: ModelNotes, *, has_workarounds: bool) -> str:
    start = f"By the known defects{', and with these workarounds' * has_workarounds}, it is safe with"
    safe = [release for release, harm in notes.releases.items() if not harm]
    wrong = [release for release in notes.releases if release not in safe]
    if not wrong:
        return f"{start} every release: {listed(safe, 8)}."
    if not safe:
        return f"{start} no release: not with {listed(wrong, 8)}."
    return f"{start} {listed(safe, 8)}, and not with {listed(wrong, 8)}."


def to_do(record: Record) -> list[str]:
    """What a verdict other than a failure takes for granted, and what else the user should know."""
    if record.run.model is None:
        return []
    layers: dict[str, set[int]] = {}
    targets: dict[str, set[str]] = {}
    for result in record.results:
        for item in result.findings:
            defect = record.defects.get(item.defect or "")
            if defect and result.layer is not None and (result.outcome == "known" or defect.kind == "over-read"):
                text = f"{defect.workaround or defect.title} ({item.defect})"
                layers.setdefault(text, set()).add(result.layer)
                targets.setdefault(text, set()).add(result.target)
    for build in record.run.builds.values():
        for text, numbers in build.model_notes.advice.items() if build.model_notes else ():
            layers.setdefault(text, set()).update(numbers)
            targets.setdefault(text, set()).add(build.target)
    for layer in record.run.model.layers:
        if layer.advice:
            layers.setdefault(layer.advice, set()).add(layer.index)
    places = {text: f" on {listed(sorted(names, key=natural_order), 6)}" for text, names in targets.items()}
    steps = [f"{_layers(sorted(numbers))}{places.get(text, '')}: {text}" for text, numbers in layers.items()]
    if any(build.workarounds for build in record.run.builds.values()):
        steps.insert(0, "This verdict holds only with the files of `kernproof workaround` linked into your firmware.")
    return [*steps, *record.run.model.advice]


def how_invoked(model: ModelInfo) -> list[str]:
    if model.steps is None:
        return []
    invocations = (
        f"{counted(model.steps, 'step')} with state carried" if model.state_carried else counted(model.steps, "input")
    )
    worst = " Each layer also got the worst inputs in its range." * bool(model.worst_case)
    return [
        f"Your runtime: {model.runtime_build}." if model.runtime_build else f"Assumed runtime: {model.runtime}.",
        f"Called on {invocations} and on both ends of the input's range.{worst}",
        *model.notes,
    ]


def _change(cost: int | None, without: int | None) -> list[Value]:
    return [without, f"{cost / without - 1:+.1%}" if cost and without else ""]


def _table_text(layers: LayerTable, build: BuildInfo) -> str:
    without = layers.totals.without_workarounds

    def cells(row: LayerRow) -> list[Value]:
        costs = [row.cost, *(_change(row.cost, row.cost_without_workarounds) if without else ())]
        sizes = [f"{row.share:.1%}" if row.share else "", row.scratch_bytes, row.stack_bytes]
        return [str(row.index), row.operator, row.kernel, row.verdict, *costs, *sizes, row.note]

    costs = [layers.unit, *(("without workarounds", "change") if without else ())]
    headings = ["layer", "operator", "kernel", "verdict", *costs, "share", "scratch", "stack", ""]
    cost = layers.totals.sum().value
    total: list[Value] = ["", layers.totals.label, "", "", cost, *(_change(cost, without) if without else ())]
    rows = [*map(cells, layers.rows), [*total, "", "", "", ""]]
    body = table(headings, rows, align="><<<" + ">" * (len(costs) + 3))
    notes = None if layers.totals.in_runtime else build.model_notes
    releases = [_releases_line(notes, has_workarounds=bool(build.workarounds))] if notes else []
    return "\n".join([f"{layers.build} on {layers.runner}", body, *layers.summary, *releases, ""])


def layers_text(record: Record) -> list[str]:
    invoked = how_invoked(record.run.model) if record.run.model else []
    tables = [_table_text(layers, record.run.builds[layers.build]) for layers in layer_tables(record)]
    return list(map(printable, [*invoked, *[""] * bool(invoked), *tables]))
