"""An editable install hides a package or data file that a wheel would lack."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_source_and_data_file_is_packaged():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    homes = {"urlrift": "harness/urlrift"} | {k: v for k, v in settings["package-dir"].items() if k}
    packaged = set()
    for package in settings["packages"]:
        top, *rest = package.split(".")
        for pattern in ["*.py", *settings["package-data"].get(package, [])]:
            packaged.update(ROOT.joinpath(homes[top], *rest).glob(pattern))
    present = {
        path
        for home in homes.values()
        for path in (ROOT / home).rglob("*")
        if path.is_file() and not path.name.startswith(".") and path.suffix not in (".pyc", ".md")
    }
    assert present - packaged == set()
