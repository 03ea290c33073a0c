"""The suite as pytest items. Load it with `-p kernproof.pytest_plugin`, and put a `Conformance` in a test module."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import pytest

from kernproof.build.tools import usable_cores
from kernproof.engine.batches import CaseRange
from kernproof.engine.interrupts import interruptible, uninterrupted
from kernproof.engine.settings import OPTIONS, Settings, settings_from
from kernproof.errors import KernproofError
from kernproof.reports.folder import DEFAULT_FOLDER, claim, write_folder, write_replays
from kernproof.reports.terminal import summary
from kernproof.reports.text import explain_all, explained_cases
from kernproof.reports.unchecked import unchecked_lines
from kernproof.results.portable import portable_result, portable_run
from kernproof.results.record import Record
from kernproof.tasks.items import ItemResults, Items, merge_items
from kernproof.tasks.suite import plan_cases
from kernproof.tasks.workaround.linking import with_workarounds

_ON_BOARD = "@"
_OPTIONS = [option for option in OPTIONS if "run" in option.only or not option.only]
_BOARDS = pytest.StashKey[dict[str, str]]()


class Conformance:
    """Stands for the suite in a test module: `suite = Conformance()`. Flags and the project file configure it."""

    _plugin_loaded = False

    def __init__(self) -> None:
        # Without the plugin, pytest would pass over the suite in silence.
        if "PYTEST_VERSION" in os.environ and not self._plugin_loaded:
            raise KernproofError("Conformance needs its plugin. Add `-p kernproof.pytest_plugin` to pytest's addopts.")


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("kernproof").addoption
    for option in _OPTIONS:
        name = f"kernproof_{option.name}"
        if option.type is bool:
            add(option.flag, dest=name, help=option.help, action="store_true", default=None)
            if option.negation:
                add(option.negation, dest=name, help=f"Turn {option.flag} off.", action="store_false", default=None)
        else:
            add(option.flag, dest=name, help=option.help, action="append", type=option.type, metavar=option.metavar)
    add("--cases", dest="kernproof_cases", action="append", metavar="FILE", help="A case file to run instead.")
    add("--strict-defects", dest="kernproof_strict", action="store_true", help="Treat known defects as failures too.")
    add("--out", dest="kernproof_out", metavar="DIR", help=f"For the results. Default: {DEFAULT_FOLDER}.")


def _is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def _folder(config: pytest.Config) -> Path:
    return config.invocation_params.dir / str(config.getoption("kernproof_out") or DEFAULT_FOLDER)


def _settings(config: pytest.Config, folder: Path) -> Settings:
    values = {option.name: config.getoption(f"kernproof_{option.name}") for option in _OPTIONS}
    served = getattr(config, "workerinput", {}).get("kernproof_boards")
    return settings_from(values, folder, strict=config.getoption("kernproof_strict"), served_boards=served)


class _SuiteCollector(pytest.Collector):
    def collect(self) -> Iterator[pytest.Collector | pytest.Item]:
        files = map(Path, self.config.getoption("kernproof_cases") or ())
        try:
            plan, source = plan_cases(_settings(self.config, self.path.parent), files)
            # Under xdist, which other items a worker will be given is not known, and the cores are taken.
            items = Items(with_workarounds(plan, 1), source, jobs=None if _is_worker(self.config) else usable_cores())
        except KernproofError as error:
            raise self.CollectError(str(error)) from None
        self.config.add_cleanup(items.close)
        for kernel in sorted(items.by_kernel.keys() | items.gaps.keys()):
            yield _KernelCollector.from_parent(self, name=kernel, items=items)
        if items.has_lines:
            yield _LinesItem.from_parent(self, name="lines", items=items)


class _KernelCollector(pytest.Collector):
    def __init__(self, *, items: Items, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.items = items

    def collect(self) -> Iterator[pytest.Item]:
        setups = self.items.plan.setups
        targets = [setup.build.target.name for setup in setups]
        taken: Counter[str] = Counter()
        for group, part in self.items.by_kernel.get(self.name, ()):
            setup = setups[part.setups[0]]
            label = setup.build.target.name
            if targets.count(label) > 1:
                label = f"{label} {setup.build.compiler.name} {setup.build.opt} {setup.build.extra.label}".strip()
            # Only what -k can match.
            name = re.sub(r"[^\w+.]+", "-", f"{label} {group}")
            # xdist runs only one of several items that share a name.
            taken[name] += 1
            name += f"~{taken[name]}" * (taken[name] > 1)
            if setup.runner.is_board:
                name += _ON_BOARD + re.sub(r"[^\w+.]+", "-", setup.runner.key)
            yield _GroupItem.from_parent(self, name=name, items=self.items, part=part)
        if self.name in self.items.gaps:
            yield _GapItem.from_parent(self, name="not-checked", items=self.items)


class _Item(pytest.Item):
    def __init__(self, *, items: Items, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.items = items
        self.kernel = self.parent.name if self.parent else ""
        self.fetched: ItemResults | None = None

    def _fetch(self, fetch: Callable[[], ItemResults]) -> ItemResults:
        try:
            return fetch()
        except KernproofError as error:
            # A build is broken, and every later item would say the same.
            self.session.shouldfail = "kernproof could not make the check"
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def reportinfo(self) -> tuple[os.PathLike[str], int, str]:
        return self.path, 0, f"{self.kernel} {self.name}"


class _GapItem(_Item):
    """Stands for a kernel on the targets where it cannot be checked."""

    def runtest(self) -> None:
        self.fetched = self.items.fetch_gaps(self.kernel)
        pytest.skip(" ".join(unchecked_lines(self.items.gaps[self.kernel])))


class _LinesItem(_Item):
    """Stands for the lines of the code under test, of which each changed one must have run."""

    def runtest(self) -> None:
        self.fetched = self._fetch(self.items.fetch_lines)
        if lines := unchecked_lines(self.fetched.not_checked):
            pytest.skip(" ".join(lines))


class _GroupItem(_Item):
    def __init__(self, *, part: CaseRange, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.part = part

    def runtest(self) -> None:
        self.fetched = self._fetch(lambda: self.items.fetch(self.part))
        results = self.fetched.results
        if wrong := [portable_result(result) for result in results if result.is_wrong]:
            pytest.fail(explain_all(wrong, portable_run(self.items.run), _folder(self.config)), pytrace=False)
        if self.fetched.lost:
            pytest.fail(self.fetched.lost, pytrace=False)
        if self.part.numbers and all(result.outcome == "skipped" for result in results):
            pytest.skip(str(results[0].reason) if results else "this release supports none of these cases")


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    return _SuiteCollector.from_parent(collector, name=name) if isinstance(obj, Conformance) else None


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Under xdist the controlling process holds the boards, and the workers reach them through it."""
    config = session.config
    if config.getoption("dist", "no") == "no" or _is_worker(config):
        return
    try:
        if (settings := _settings(config, config.invocation_params.dir)).hardware_map:
            from kernproof.engine.boards import connect

            config.stash[_BOARDS] = connect(settings).addresses
    except KernproofError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["kernproof_boards"] = node.config.stash.get(_BOARDS, None)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    # A board goes build by build, so that a program is flashed once.
    items.sort(key=lambda item: item.part.setups if isinstance(item, _GroupItem) and _ON_BOARD in item.name else ())


def pytest_collection_finish(session: pytest.Session) -> None:
    for item in session.items:
        if isinstance(item, _GroupItem):
            item.items.select(item.part)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if isinstance(item, _Item) and call.when != "teardown":
        as_text = item.fetched and _is_worker(item.config)
        report.kernproof = json.dumps(msgspec.to_builtins(item.fetched)) if as_text else item.fetched
        item.fetched = None
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    report = yield
    if isinstance(collector, _SuiteCollector):
        report.kernproof = None
    return report


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: object) -> object:
    """Keeps a board's items, or else a kernel's, with one worker, so that nothing is computed or run twice."""
    from xdist.scheduler import LoadScopeScheduling

    class ByKernel(LoadScopeScheduling):  # type: ignore[misc]
        def _split_scope(self, nodeid: str) -> str:
            if _BOARDS in config.stash and _ON_BOARD in nodeid:
                return nodeid.rpartition(_ON_BOARD)[2]
            return nodeid.rsplit("::", 1)[0] if nodeid.count("::") > 2 else nodeid

    return ByKernel(config, log) if config.getoption("dist") == "load" else None


class _Recorder:
    """Gathers the results in the controlling process, and writes them."""

    def __init__(self, config: pytest.Config) -> None:
        self._folder = _folder(config)
        self._fetched: list[ItemResults] = []
        self._started = self._broken = self._others_failed = False
        self._held = ExitStack()
        config.add_cleanup(self._held.close)
        self._lines: list[str] = []

    def _start(self) -> None:
        self._started = True
        self._held.enter_context(interruptible())
        try:
            self._held.enter_context(claim(self._folder))
        except KernproofError as error:
            pytest.exit(str(error), pytest.ExitCode.INTERRUPTED)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._broken |= report.failed and hasattr(report, "kernproof")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, "kernproof"):
            # xdist reports a worker's crash as a failure outside the usual phases.
            has_crashed = report.when not in ("setup", "call", "teardown")
            self._broken |= has_crashed
            self._others_failed |= report.failed and not has_crashed
            return
        fetched = report.__dict__.pop("kernproof")
        if not self._started:
            self._start()
        if fetched:
            self._fetched.append(
                msgspec.convert(json.loads(fetched), ItemResults) if isinstance(fetched, str) else fetched
            )
        self._broken |= report.when == "call" and not fetched

    def _write(self, record: Record) -> int:
        """Returns the exit status."""
        try:
            write_folder(record, self._folder)
            shown = (result for item in self._fetched for result in explained_cases(item.results))
            write_replays(map(portable_result, shown), record.run, self._folder)
        except (KernproofError, OSError) as error:
            self._lines = [summary(record, self._folder, f"The results could not be written: {error}")]
            return record.exit_status or 2
        self._lines = [summary(record, self._folder, f"Results: {self._folder}")]
        return record.exit_status

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        """To pytest an item that could not be run is a failure, but 1 would blame a kernel."""
        if not (self._fetched or self._broken):
            return
        status, stopped = 2, session.shouldfail or session.shouldstop or exitstatus not in (0, 1)
        if self._fetched:
            with uninterrupted():
                status = self._write(merge_items(self._fetched, complete=not (stopped or self._broken)))
        session.exitstatus = 1 if self._others_failed else status or exitstatus

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            terminalreporter.section("kernproof")
            terminalreporter.write_line("\n".join(self._lines))


def pytest_configure(config: pytest.Config) -> None:
    Conformance._plugin_loaded = True
    if not _is_worker(config):
        config.pluginmanager.register(_Recorder(config))
