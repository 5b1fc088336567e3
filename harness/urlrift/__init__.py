"""Differential fuzzing for URL parsers."""

TYPE_CHECKING = False  # importing typing would cost more than all the rest of this file
if TYPE_CHECKING:
    from urlrift.api import Item, Parsers, assert_agree, audit_items, baseline_items
    from urlrift.compare.purpose import equivalent
    from urlrift.engine.question import Question
    from urlrift.engine.violations import Violation
    from urlrift.errors import UsageError
    from urlrift.model import Case, Reading
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        homes = {"equivalent": "compare.purpose", "UsageError": "errors", "Reading": "model"}
        homes |= {"Case": "model", "Question": "engine.question", "Violation": "engine.violations"}
        return getattr(import_module(f"urlrift.{homes.get(name, 'api')}"), name)


__all__ = [
    "Case",
    "Item",
    "Parsers",
    "Question",
    "Reading",
    "UsageError",
    "Violation",
    "assert_agree",
    "audit_items",
    "baseline_items",
    "equivalent",
]
