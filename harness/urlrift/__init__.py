"""Differential fuzzing for URL parsers."""

TYPE_CHECKING = False  # importing typing would cost more than all the rest of this file
if TYPE_CHECKING:
    from urlrift.compare.purpose import equivalent
else:

    def __getattr__(name):
        if name != "equivalent":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from urlrift.compare.purpose import equivalent

        return equivalent


__all__ = ["equivalent"]
