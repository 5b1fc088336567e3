from urlrift.model import Case

PARSER = """
from urlrift.reference import rfc3986

def parse(url):
    parts = rfc3986.parse(url)
    port = None if parts.userinfo else parts.port
    return parts._replace(path=parts.path.partition(",")[0], port=port)
"""


def test_the_example_in_the_docs(triage, tmp_path):
    (tmp_path / "mine.py").write_text(PARSER)
    panel = [f"{tmp_path}/mine.py:parse", "ref-rfc"]
    found = triage(Case("http://me@shop.test:8443/a,b"), parsers=panel)
    assert {name: finding.case.input for name, finding in found.items()} == {
        "path-comma": "http://a.example/x,y",
        "port-and-userinfo": "http://u@a.example:81/",
    }
