"""An Apache configuration, copied line by line from an allow-list. It serves no files."""

import re
from collections.abc import Iterator
from pathlib import Path

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import (
    DEFAULT_HOST,
    Layout,
    Site,
    as_stranger,
    host_for,
    included,
    is_public,
    placeholder,
    read_text,
    refusal,
)
from urlrift.errors import UsageError

_MODULES = """access_compat alias auth_basic authn_core authn_file authz_host authz_user headers
rewrite setenvif""".split()
_KEPT = re.compile(
    r"(?i)</?(Location(Match)?|Require(All|Any|None)|Limit(Except)?|If|ElseIf|Else|Proxy(Match)?)"
    r"|</VirtualHost|ServerName|ServerAlias|AllowEncodedSlashes|MergeSlashes|ProxyPreserveHost"
    r"|Require|Order|Allow|Deny|Satisfy|AuthType|AuthName|RewriteEngine|RewriteCond|Redirect\w*"
    r"|(Request)?Header|SetEnvIf\w*|HttpProtocolOptions|LimitRequestLine"
)
_DROPPED = re.compile(
    r"(?i)\w*Log\w*|\w*Timeout|SSL\w+|\w*KeepAlive\w*|Server\w+|Listen|LoadModule|User|Group"
    r"|PidFile|DefaultRuntimeDir|Mutex|DocumentRoot|Alias(Match)?|Options|DirectoryIndex|Add\w+"
    r"|Proxy(PassReverse\w*|Via|AddHeaders|Set|Requests)|ErrorDocument|Expires\w+|Protocols|H2\w+"
    r"|HostnameLookups|AccessFileName|TraceEnable|TypesConfig|(Start|Min|Max|Thread|Limit)\w+"
    r"|RemoteIP\w+|Auth(Basic|Group)\w+|BrowserMatch\w*|SetEnv|Enable\w+|FileETag|UseCanonical\w+"
    r"|Deflate\w+|SetOutputFilter|Index\w+|(Readme|Header)Name|DefaultIcon|\w*Language\w*|Remove\w+"
    r"|ExtendedStatus|NameVirtualHost|MIMEMagicFile"
)
_SKIPPED_BLOCKS = re.compile(
    r"""(?i)<(Directory|Files|IfDefine\s+[^!]|IfModule\s+!|Proxy\s+["']?balancer:)"""
)
_URL = re.compile(r"(?i)(unix:[^|]+\|)?(https?|wss?|h2c?|balancer)://([\w.:\[\]-]+)(.*)")
_DEEPEST = 20

_Line = tuple[str, list[str]]  # where it stands, and its words


def _lines(file: Path, main: Path, depth: int = 0) -> Iterator[_Line]:
    """Without the blocks that are about files."""
    if depth > _DEEPEST:
        raise UsageError(f"the includes of {file} have no end")
    text, skipped = read_text(file), 0
    for row in re.finditer(r"(?:\\\n|[^\n])+", text):
        where = f"{file}:{text.count(chr(10), 0, row.start()) + 1}"
        line = row[0].replace("\\\n", " ").strip()
        words = re.findall(
            r'"(?:\\.|[^"])*"|\S+', line.removesuffix(">") if line[:1] == "<" else line
        )
        if skipped or _SKIPPED_BLOCKS.match(line):
            skipped += -1 if line.startswith("</") else line.startswith("<")
        elif re.match(r"(?i)Include(Optional)?\s", line):
            if not re.search(r"options-ssl|mods-enabled|modules\.d|proxy-html", line):
                for one in included(words[1].strip('"'), main, where):
                    yield from _lines(one, main, depth + 1)
        elif line and not re.match(r"(?i)#|</?If(Module|Define|Version)", line):
            yield where, words


class _Copier:
    def __init__(self) -> None:
        self.layout = Layout()
        self._address = ""  # of the virtual host in hand

    def line(self, where: str, words: list[str]) -> list[str]:
        name, layout = words[0].lower(), self.layout
        bare = [word.strip("\"'") for word in words]
        if re.search(r"(?i)\bfile(size|mod)?\s*[(:]|^ProxyRe(quests On|mote)", " ".join(bare)):
            raise refusal(where, words[0])
        if name in ("<location", "<locationmatch", "rewriterule", "proxypass", "proxypassmatch"):
            layout.entrances += [e for word in bare[1:3] for e in patterns.entrances_in(word)]
        if name == "<virtualhost" and words[1:]:
            self._address = words[1].replace("_default_", "*")
            door = layout.door(self._address)
            layout.sites.append(Site(DEFAULT_HOST, door, is_public(self._address), forwards=False))
            return [words[0], placeholder("listen", door)]
        if name == "</virtualhost":
            self._address = ""
        elif name == "servername" and self._address:
            host = host_for(re.sub(r"^\w+://|:\d+$", "", bare[-1])) or DEFAULT_HOST
            last = layout.sites.pop()
            layout.sites.append(Site(host, last.door, last.is_public, forwards=False))
            return [words[0], host]
        if name in ("proxypass", "proxypassmatch", "rewriterule"):
            return self._route(where, bare)
        if name == "authuserfile":  # a stranger knows no password
            return [words[0], "/dev/null"]
        if name in ("require", "allow", "deny"):
            return _for_a_stranger(words)
        if _KEPT.fullmatch(name):
            has_tls = self._address.endswith(":443")  # which the copy's conditions must not miss
            return [word.replace("%{HTTPS}", "on") for word in words] if has_tls else words
        if not _DROPPED.fullmatch(name) and not name.startswith("</"):
            if name.startswith("<"):
                raise refusal(where, f"{words[0]}>", "is unknown to urlrift")
            layout.leave_out(where, f"urlrift does not run {words[0]}")
        return []

    def _route(self, where: str, words: list[str]) -> list[str]:
        is_rewrite = words[0].lower() == "rewriterule"
        at = 2 if is_rewrite or (not _URL.match("".join(words[1:2])) and len(words) > 2) else 1
        target = "".join(words[at : at + 1])
        flags = set(re.findall(r"[\[,](\w+)", words[-1].upper())) if is_rewrite else set()
        if target in ("!", "-") or flags & {"R", "REDIRECT", "F", "FORBIDDEN", "G", "PT"}:
            is_harmless = not flags & {"P", "PROXY", "H", "HANDLER"}
            if is_harmless:
                return [words[0], *(f'"{word}"' for word in words[1:])]
        url = _URL.fullmatch(target)
        if is_rewrite and not flags & {"P", "PROXY"} and target.startswith("http"):
            return [words[0], *(f'"{word}"' for word in words[1:])]  # a redirect
        if not url or (is_rewrite and not flags & {"P", "PROXY"}):
            if re.match(r"(?i)https?://", target):
                raise refusal(where, f"{words[0]} {target}")
            self.layout.leave_out(where, f"{words[0]} {target} leads to no HTTP server")
            return ["RewriteRule", "^", "-"] * is_rewrite  # its conditions still need a rule
        # What follows the port must begin a path, or it could extend the address.
        whole_path = re.match(r"\^?\((/|\.[*+])", words[1]) and url[4].startswith("$1")
        bare_end = not url[4] and (is_rewrite or not words[1].endswith("/"))
        if not (whole_path or bare_end or url[4].startswith(("/", "%{REQUEST_URI}"))):
            raise refusal(where, f"{words[0]} {target}")
        stand_in = self.layout.stand_in(url[1] or url[3])
        options = [
            one for one in words[at + 1 :] if is_rewrite or one.lower() in ("nocanon", "noquery")
        ]
        return [
            words[0],
            *(f'"{w}"' for w in (*words[1:at], f"http://{stand_in}{url[4]}")),
            *options,
        ]


def _for_a_stranger(words: list[str]) -> list[str]:
    """A name would be looked up, so it stands for some other machine."""
    start = 2 + (words[1:2] == ["not"])
    kind, names = "".join(words[start - 1 : start]).lower(), words[start:]
    if kind in ("local", "host", "forward-dns"):
        return [*words[: start - 1], "ip", as_stranger("localhost")]
    if kind in ("ip", "from"):
        names = [
            n if re.fullmatch(r"(?i)all|env=.*|(?!127\b)[\d./]+|.*:.*", n) else "localhost"
            for n in names
        ]
        return [*words[:start], *map(as_stranger, names)]
    return words


def layout_of(file: Path) -> Layout:
    copier = _Copier()
    rows = filter(None, (copier.line(*line) for line in _lines(file, file)))
    body = [" ".join(words).rstrip("\\") + ">" * words[0].startswith("<") for words in rows]
    layout = copier.layout
    layout.sites = layout.sites or [Site(door=layout.door("80"))]
    opening = [f"LoadModule {name}_module {{{{modules}}}}/mod_{name}.so" for name in _MODULES]
    opening += [f"Listen {placeholder('listen', door)}" for door in range(1, len(layout.doors))]
    layout.text = "\n".join([*opening, "DocumentRoot empty", *body])
    return layout
