"""Things that are installed or built once, into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import platformdirs

from urlrift.errors import UsageError

_LONGEST_BUILD = 600


class BuildError(UsageError):
    """A release does not install, or an adapter does not compile."""


def root() -> Path:
    return Path(
        os.environ.get("URLRIFT_CACHE") or platformdirs.user_cache_dir("urlrift")
    ).absolute()


def location(label: str, *inputs: str) -> Path:
    """`inputs` is everything that the content depends on."""
    digest = hashlib.sha256(repr((label, inputs)).encode()).hexdigest()[:12]
    return root() / f"{re.sub('[^A-Za-z0-9.]+', '-', label)[:60]}-{digest}"


def ensure(folder: Path, fill: Callable[[Path], None]) -> Path:
    """`fill` works in a draft that is renamed when whole, so no run sees a half-made folder."""
    if folder.is_dir():
        return folder
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}.draft")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.is_dir():
            shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
            draft.mkdir()
            try:
                fill(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def settle(draft: Path, inner: Path, keep_inner: bool) -> None:
    """Of a draft and a second attempt inside it, leaves one in the draft's place."""
    if not keep_inner:
        shutil.rmtree(inner)
        return
    for old in [path for path in draft.iterdir() if path != inner]:
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    for new in inner.iterdir():
        new.rename(draft / new.name)
    inner.rmdir()


def run_tool(
    purpose: str,
    command: Sequence[str | Path],
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """The output of an installer or a compiler. `purpose` completes "could not …"."""
    try:
        done = subprocess.run(
            command,
            cwd=directory,
            env=os.environ | dict(environment or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_LONGEST_BUILD,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(f"could not {purpose}: {error}") from None
    if done.returncode:
        raise BuildError(
            f"could not {purpose}: {' '.join((done.stderr or done.stdout).split())[:300]}"
        )
    return done.stdout
