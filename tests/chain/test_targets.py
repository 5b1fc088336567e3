import subprocess

import pytest

from urlrift.chain import bypass, targets
from urlrift.chain.stack import Guard, Survey
from urlrift.chain.wording import curl


def denying(path):
    return [Survey(guards=(Guard("handler", path, path),))]


def test_the_sweep_respells_every_segment_of_the_denied_path():
    swept = {targets.target_of(case) for case in targets.sweep(denying("/api/ops"))}
    assert {"/%61pi/ops", "/api/%6Fps", "/api%2Fops", "/api//ops", "/API/OPS"} <= swept
    assert {"/api/ops/../../public/x", "/api/ops;", "/?a=1&a=3"} <= swept
    assert {"http://localhost/api/ops", "https://localhost/api/ops"} <= swept


def test_every_target_fits_a_request_line_and_depends_on_the_seed_alone():
    mutants = targets.mutants("1", 500, denying("/admin"), ["/"])
    assert mutants == targets.mutants("1", 500, denying("/admin"), ["/"])
    for case in mutants + targets.sweep(denying("/admin")):
        wire = targets.on_the_wire(targets.target_of(case))
        assert wire.lower().startswith((b"/", b"http://localhost/", b"https://localhost/"))
        assert not set(wire) & set(b" \r\n")


@pytest.mark.parametrize(
    ("deny", "target", "expected"),
    [
        ("/admin", "/ADMIN", ["uppercase"]),
        ("/Admin", "/admin", ["uppercase"]),
        ("/My_admin/", "/My_%61dmin/", ["escape"]),
    ],
)
def test_a_cause_does_not_depend_on_the_denied_word(deny, target, expected):
    assert [rule.id for rule in bypass.tricks(target, deny)] == expected


def test_reduction_gives_an_extension_a_name():
    def holds(target):
        return target.startswith("/account/") and target.endswith(".png")

    assert bypass.reduced("/account/.png", "/account", holds) == "/account/x.png"


def test_reduction_restores_the_denied_word():
    def holds(target):
        return target.lower().replace("%61", "a").startswith("/admin/..")

    assert bypass.reduced("/%61dMin/../public/x?k=v", "/admin", holds) == "/admin/.."


@pytest.mark.parametrize("target", ["/a'$(id)`id`\"\\n%s", "/a'\udca0%s\\n$(id)\x1b\tü"])
def test_a_curl_line_carries_the_exact_bytes(target):
    line = curl(target, 8080)
    assert line.isascii() and line.isprintable()
    script = f'curl() {{ printf %s "$5"; }}; {line}'
    sent = subprocess.run(["sh", "-c", script], capture_output=True, timeout=30).stdout
    assert sent == targets.on_the_wire(target)
