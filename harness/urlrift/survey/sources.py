"""Parses the project's source files, in several processes if there are many."""

import multiprocessing
import os
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from ast_grep_py import SgRoot

from urlrift.survey.files import (
    LONGEST_SOURCE,
    Listing,
    Unreadable,
    in_good_time,
    is_a_bundle,
    language_of,
    read_text,
)
from urlrift.survey.grammar import fill
from urlrift.survey.in_javascript import JAVASCRIPT
from urlrift.survey.in_others import USED
from urlrift.survey.in_python import PYTHON
from urlrift.survey.outline import Outline

MANY_FILES = 200  # from here on, only files with one of these words are parsed
_ABOUT_URLS = re.compile(
    r"url|uri(?!ty|ng)|http(?!s?://[\w.-]+/\w)|host|origin(?!al)|redirect|href|requests|axios|fetch"
    r"|javascript:|ipaddr|loopback|192\\?\.168|yarl|hyperlink|rfc3986|faraday|undici"
)


def _outline(root: Path, is_choosy: bool, file: str) -> Outline:
    dialect = language_of(file) or ""
    outline = Outline(file, "javascript" if dialect in ("typescript", "tsx") else dialect)
    try:
        text = read_text(root / file, LONGEST_SOURCE)
    except Unreadable as error:
        outline.problem = str(error)
        return outline
    if outline.language == "javascript" and is_a_bundle(file, text):
        return outline
    if is_choosy and not _ABOUT_URLS.search(text.lower()):
        return outline
    tree = SgRoot(text, dialect).root()
    if fault := tree.find(kind="ERROR"):
        line = fault.range().start.line + 1
        outline.problem = f"line {line} does not parse, so a check there may be missed"
    try:
        with in_good_time(text):
            if dialect in USED:
                outline.used = set(USED[dialect](tree))
            else:
                fill(outline, text, tree, PYTHON if dialect == "python" else JAVASCRIPT)
    except Unreadable as error:
        return Outline(file, outline.language, problem=str(error))
    except (RecursionError, IndexError):
        outline.problem = outline.problem or "its syntax tree could not be followed to the end"
    return outline


def outlines(listing: Listing) -> list[Outline]:
    files = [file for file in listing.files if language_of(file)]
    read = partial(_outline, listing.root, len(files) > MANY_FILES)
    if len(files) > MANY_FILES:
        # A spawned process would import from the working folder, which may be the repository.
        workers, context = min(8, os.cpu_count() or 1), multiprocessing.get_context("fork")
        with ProcessPoolExecutor(workers, context) as pool:
            found = list(pool.map(read, files, chunksize=16))
    else:
        found = list(map(read, files))
    listing.unread |= {one.file: one.problem for one in found if one.problem}
    return found
