"""Where results go. A file is written whole or not at all, and never over the input."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from agreeplot.errors import AgreeplotError, listing

_TABLES = {".txt": "text", ".csv": "csv", ".json": "json"}
_FIGURES = (".png", ".svg", ".pdf")
_SUFFIXES = {"plot": _FIGURES, "youden": (*_FIGURES, *_TABLES)}


def plan(
    name: str | None, source: str | None, command: str, format: str | None
) -> tuple[Path | None, Path | None]:
    """The path for the table and the path for the figure, of which ``name`` is one."""
    if name is None or (name == "-" and command != "plot"):
        return None, None
    path = Path(name).expanduser()
    suffix, allowed = path.suffix.lower(), _SUFFIXES.get(command, tuple(_TABLES))
    try:
        _check_place(path, source)
    except OSError as error:
        raise _cannot_write(path, error) from error
    if suffix not in allowed:
        raise AgreeplotError(f"output={name!r} must end in one of {listing(allowed)}.")
    if suffix in _FIGURES:
        return None, path
    if format and _TABLES[suffix] not in (format, "text"):
        raise AgreeplotError(f"format={format!r} does not suit {name!r}. Leave it out.")
    return path, None


def table_format(path: Path | None) -> str:
    return "text" if path is None else _TABLES[path.suffix.lower()]


def write(path: Path, save: Callable[[Path], object]) -> None:
    """Have ``save`` write a draft beside the path, then put that in its place in one step."""
    target = path.resolve()
    try:
        with TemporaryDirectory(prefix=".agreeplot-", dir=target.parent) as folder:
            draft = Path(folder, f"draft{path.suffix.lower()}")
            save(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _check_place(path: Path, source: str | None) -> None:
    if not path.parent.is_dir():
        raise AgreeplotError(
            f"There is no folder {str(path.parent)!r}. Make it, or change output=."
        )
    if not path.exists():
        return
    if source is not None and _is_source(path, source):
        raise AgreeplotError(f"output={str(path)!r} is the input. Give it another name.")
    if not (path.is_file() and os.access(path, os.W_OK)):
        raise AgreeplotError(f"output={str(path)!r} is no file to write over. Give another name.")


def _is_source(path: Path, source: str) -> bool:
    with suppress(OSError):  # The reader reports a missing input, and a pipe is no file.
        read = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).expanduser().stat()
        return os.path.samestat(read, path.stat())
    return False


def _cannot_write(path: Path, error: OSError) -> AgreeplotError:
    return AgreeplotError(f"Cannot write {str(path)!r}: {error.strerror}. Change output=.")
