"""The life of a run folder, for any question: ask, resume, replay, merge, and the verdict."""
