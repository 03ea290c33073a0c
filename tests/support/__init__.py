"""What several test modules share."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec

from kernproof.build.libraries.snapshot import snapshot
from kernproof.engine.executor import Executor
from kernproof.engine.plan import catalogue_of, make_plan
from kernproof.engine.settings import Settings
from kernproof.engine.sources import Suite
from kernproof.ops import built_in
from kernproof.spec.catalogue import Catalogue

KERNELS = built_in()
ROOT = Path(__file__).resolve().parents[2]
BROKEN_PLUGIN = str(ROOT / "tests/detectors/broken_kernels.py")
KERNPROOF = [sys.executable, "-m", "kernproof"]


def built_in_kernels():
    return list(KERNELS.values())


def stored(value):
    """As results.json has it."""
    return json.loads(json.dumps(msgspec.to_builtins(value)))


def cases_of(entries, catalogue=KERNELS):
    return [catalogue[entry["kernel"]].case({k: v for k, v in entry.items() if k != "kernel"}) for entry in entries]


def group_cases(kernel, group, seed):
    suite = Suite(seed)
    return [suite.case(kernel, number) for number in suite.groups(kernel)[group]]


def setup_on(target="cortex-m4", **settings):
    return make_plan(Settings(targets=(target,), **settings)).setups[0]


def executor_for(cases, target="cortex-m4", **settings):
    """Its plan has the kernels of these cases, which need not be registered."""
    kernels = {case.kernel.name: case.kernel for case in cases}
    chosen = Settings(**{"targets": (target,), **settings})
    catalogue = catalogue_of(chosen)
    catalogue = Catalogue({**catalogue, **kernels}.values())
    return Executor(make_plan(chosen, catalogue, kernels.values()))


def check_cases(cases, target="cortex-m4", own=False, **settings):
    """Runs them in this process, and returns their results."""
    with executor_for(cases, target, **settings) as executor:
        return stored(executor.check(cases, executor.plan.setups[0], given=own))


def check(entries, target="cortex-m4", own=False, **settings):
    """The same for case-file entries."""
    return check_cases(cases_of(entries, catalogue_of(Settings(**settings))), target, own, **settings)


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def kernproof(*arguments, cwd, guided=False, **options):
    """Runs the command as a user would. It must never show a traceback.

    The guided search takes seconds and adds cases, so it is off unless the test is about the defaults or the search.
    """
    if arguments and arguments[0] in ("run", "fuzz", "diff") and not guided:
        arguments = (arguments[0], "--no-guide", *arguments[1:])
    done = subprocess.run([*KERNPROOF, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert "internal error" not in done.stderr, done.stderr
    return done


def under_pytest(folder, *flags):
    """Runs the suite on the Cortex-M4, in a project that has nothing else."""
    (folder / "test_it.py").write_text((ROOT / "tests/conformance/test_conformance.py").read_text())
    command = [sys.executable, "-m", "pytest", "-p", "kernproof.pytest_plugin", "-q", "--target=cortex-m4", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def replay_of(output):
    """The first replay command, as a user would copy it, with all of its lines."""
    return re.search(r"replay: ((?:'[^']*'|\"'\"|\\\n|.)*)", output)[1]


def replay_arguments(output):
    words = shlex.split(replay_of(output).replace("\\\n", ""))
    return words[words.index("run") :]


def read_results(folder):
    return json.loads((Path(folder) / "results.json").read_text())


def edited_snapshot(destination, *edits):
    """A copy of the default library. Each edit is (file, old text, new text)."""
    for folder in ("Include", "Source"):
        shutil.copytree(snapshot() / folder, destination / folder)
    for name, old, new in edits:
        (path,) = destination.rglob(name)
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
    return destination
