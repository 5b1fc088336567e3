from pathlib import Path

import click

from urlrift.campaign.merge import merge
from urlrift.cli import options
from urlrift.cli.running import conclude
from urlrift.report.progress import ProgressView


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path, metavar="DIR...")
@options.out
def command(folders: tuple[Path, ...], out: Path | None) -> int:
    """Join run folders of scan and fuzz into one, by finding id."""
    with ProgressView() as view:
        folder = merge(folders, out, view)
    conclude(folder, failed=False)
    return 0
