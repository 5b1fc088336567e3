"""Turns a baseline or an audit into tests. Every suite loads this, so it imports only pytest."""

import pytest

_FIXTURE = "urlrift_item"
_MARKERS = {"urlrift_baseline": "baseline_items", "urlrift_audit": "audit_items"}


def pytest_configure(config: pytest.Config) -> None:
    for marker, function in _MARKERS.items():
        text = f"{marker}(...): one `{_FIXTURE}` per finding; arguments as urlrift.{function}"
        config.addinivalue_line("markers", text)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _FIXTURE not in metafunc.fixturenames:
        return
    from urlrift import api
    from urlrift.errors import UsageError

    items: list[api.Item] = []
    for name, function in _MARKERS.items():
        for marker in metafunc.definition.iter_markers(name):
            try:
                items += getattr(api, function)(*marker.args, **marker.kwargs)
            except UsageError as error:  # one failing test, so that the rest of the suite runs
                items.append(api.Item("set-up", str(error)))
    if items:
        metafunc.parametrize(_FIXTURE, items, ids=[item.id for item in items])
