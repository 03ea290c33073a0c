"""An emulated board with its hardware map."""

import yaml

from kernproof.engine.session import Session
from kernproof.engine.settings import Settings
from kernproof.engine.trial import Trial
from kernproof.spec.registry import KERNELS
from support import BROKEN_PLUGIN


def increment(flaw="sound", **more):
    return {"kernel": "increment", "flaw": flaw, **more}


def outcomes(results):
    return [result["outcome"] for result in results]


def trials(entries):
    return [
        Trial(KERNELS[entry["kernel"]].case({k: v for k, v in entry.items() if k != "kernel"})) for entry in entries
    ]


class Rig:
    def __init__(self, folder, machine, **keys):
        folder.mkdir(exist_ok=True)
        self.folder, self.map = folder, folder / "map.yaml"
        self.entry = {"connected": True, "id": f"faulty:{machine}:{folder}", "platform": machine, **keys}
        self.map.write_text(yaml.safe_dump([self.entry]))
        self.inject("")

    def inject(self, mishap):
        (self.folder / "mishap").write_text(mishap)

    @property
    def mishap(self):
        return (self.folder / "mishap").read_text()

    @property
    def bytes_sent(self):
        return int((self.folder / "sent").read_text())

    def session(self, **settings):
        return Session(Settings(hardware_map=str(self.map), plugins=(BROKEN_PLUGIN,), **settings))

    def check(self, entries, **settings):
        """The results. `station` is left for a closer look."""
        session = self.session(**settings)
        session.narrow_to([KERNELS[entry["kernel"]] for entry in entries])
        (self.station,) = session.stations
        return self.station.check(trials(entries))

    @property
    def flashes(self):
        return self.station.describe_runner()["flashes"]
