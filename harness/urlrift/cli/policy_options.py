"""The options that make a policy, for `audit` and `guard`."""

import click

from urlrift.audit.purposes import PURPOSES
from urlrift.cli import options

policy = options.together(
    click.option(
        "--for",
        "purpose",
        type=click.Choice(PURPOSES),
        help="What the URL is used for. It sets the consumers, the inputs and the policy.",
    ),
    click.option(
        "--allow",
        multiple=True,
        metavar="HOST",
        help="An allowed host, *.HOST, or for oauth the exact URL; repeat it.",
    ),
    click.option(
        "--scheme",
        "schemes",
        multiple=True,
        metavar="NAME",
        help="An allowed scheme [default: http, https; for a link, any that runs no script].",
    ),
    click.option(
        "--port",
        "ports",
        multiple=True,
        type=click.IntRange(1, 65535),
        metavar="N",
        help="An allowed port; repeat it [default: any].",
    ),
    click.option("--path-prefix", metavar="PATH", help="The folder that paths must stay in."),
    click.option(
        "--deny-internal", is_flag=True, help="Forbid loopback, private and other internal hosts."
    ),
    click.option(
        "--internal",
        multiple=True,
        metavar="RANGE|NAME",
        help="Forbid this range or name as internal too; repeat it.",
    ),
    options.base,
    click.option("--must-accept", metavar="FILE", help="URLs that have to keep working."),
)
