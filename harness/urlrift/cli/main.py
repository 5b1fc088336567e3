"""The entry point. Commands are imported when they are used, to keep start-up short."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from urlrift.errors import message_of
from urlrift.text import visible

COMMANDS = """init test diff fuzz scan explain compare parse parsers replay report merge
check bisect corpus audit guard chain atlas ask""".split()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"urlrift.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="urlrift")
def urlrift() -> None:
    """Find the bugs in code that handles URLs. Start with test, audit or scan."""


def _run() -> int:
    try:
        status = urlrift.main(prog_name="urlrift", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.Abort:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except click.ClickException as error:
        message = " ".join(error.format_message().split())
    except Exception as error:  # a traceback would exit 1, which means "finding"
        message = message_of(error)
    click.echo(f"urlrift: {visible(message)}", err=True)
    return 2


def main() -> None:
    gc.set_threshold(30_000, 100, 100)  # a wide run's findings are millions of objects, in no cycle
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(_run())
