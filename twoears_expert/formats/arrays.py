"""An .npz of plain arrays, as models and heads are stored."""

import zlib
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from twoears_expert.errors import TwoEarsError

MAX_BYTES = 2_000_000_000  # once unpacked
# What zipfile and NumPy raise for damage, beside ValueError.
_DAMAGE = (BadZipFile, EOFError, MemoryError, OSError, RuntimeError, SyntaxError, TokenError, zlib.error)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Raises ValueError if the file is damaged, is of another kind, or holds pickles."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                assert archive.zip is not None
                if sum(entry.file_size for entry in archive.zip.infolist()) > MAX_BYTES:
                    raise TwoEarsError(f"{path} unpacks to over {MAX_BYTES / 1e9:g} GB. Use a smaller file.")
                return {name: np.asarray(archive[name]) for name in archive}
        except _DAMAGE as error:
            raise ValueError(error) from error
