"""C sources that hold kernels."""

import glob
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
        found = {name for name in self.sources if (self.root / name).is_file()}
        for pattern in set(self.sources) - found:
            found.update(glob.glob(pattern, root_dir=self.root, recursive=True))
        return sorted(found)


# Stand-ins, for libraries whose place is known only once a run is set up.
CMSIS_NN = "cmsis-nn"
OWN_KERNELS = "kernproof"
