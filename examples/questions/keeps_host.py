"""A property of your own, for `urlrift ask`. docs/architecture.md explains it."""

from urlrift import Case, Question, Violation


class KeepsHost(Question):
    """A browser must find the same host in what a parser writes as in what it was given."""

    def violations(self, case, subjects):
        browser = subjects["ref-whatwg"]
        for name, read in subjects.items():
            if (href := read(case).href) and not case.build:
                before, after = browser(case).host, browser(Case(href)).host
                if before and after and before != after:
                    words = f"writes a URL that leads a browser to {after!r}, not {before!r}"
                    yield Violation(name, "host", severity="high", words=words)
