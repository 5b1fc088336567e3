"""The project's installed environments, told from their files. No interpreter is started."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name

from urlrift.survey.files import Listing
from urlrift.survey.manifests import Certainty, Dependency

_USUAL = (".venv", "venv", "env")


def environment_for(listing: Listing, file: str = "") -> str | None:
    """The nearest one in a folder above the file, or by default in the root."""
    usable = [
        PurePosixPath(one)
        for one in listing.environments
        if listing.holds(f"{one}/bin") and os.path.lexists(listing.root / one / "bin/python")
    ]
    usable.sort(key=lambda one: (*_USUAL, one.name).index(one.name))
    folders = PurePosixPath(file or "x").parents
    return next((str(one) for folder in folders for one in usable if one.parent == folder), None)


def python_version(listing: Listing) -> str | None:
    files = [f"{environment_for(listing)}/pyvenv.cfg", ".python-version"]
    for file in filter(listing.holds, files):
        pattern = r"(?m)^(?:version(?:_info)? *= *)?(3\.[0-9]+(?:\.[0-9]+)?)"
        if found := re.search(pattern, listing.text(file) or ""):
            return found[1]
    return None


def installed(listing: Listing, npm_packages: Iterable[str]) -> Iterator[Dependency]:
    for environment in filter(None, [environment_for(listing)]):
        if not listing.holds(f"{environment}/lib"):
            continue
        for found in sorted((listing.root / environment).glob("lib/*/site-packages/*.dist-info")):
            if listing.holds(str(found.relative_to(listing.root))):
                name, _, version = found.stem.partition("-")
                yield Dependency("pypi", canonicalize_name(name), version, Certainty.INSTALLED)
    for name in npm_packages:
        if listing.holds(file := f"node_modules/{name}/package.json"):
            try:
                version = str(json.loads(listing.text(file) or "{}")["version"])
            except (ValueError, LookupError, TypeError, RecursionError):
                listing.unread.setdefault(file, "it gives no version")
            else:
                yield Dependency("npm", name, version, Certainty.INSTALLED)
