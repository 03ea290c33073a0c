"""C sources that hold kernels."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Library:
    """Paths are relative to `root`. `sources` may be globs, and may name C or assembly files."""

    name: str
    root: Path
    _: KW_ONLY
    sources: tuple[str, ...]
    headers: tuple[str, ...]
    include: tuple[str, ...] = (".",)
    flags: tuple[str, ...] = ()

    def source_files(self) -> list[str]:
        found = {path for pattern in self.sources for path in self.root.glob(pattern)}
        return sorted(path.relative_to(self.root).as_posix() for path in found)


# Stand-ins, for libraries whose place is known only once a run is set up.
CMSIS_NN = "cmsis-nn"
OWN_KERNELS = "kernproof"
