import os
import sys

# `python -m` puts the working folder first on the path, where a repository's click.py would run.
if sys.path[0] == os.getcwd() and not sys.flags.safe_path:
    del sys.path[0]

from urlrift.cli.main import main

main()
