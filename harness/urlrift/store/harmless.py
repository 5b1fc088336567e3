"""The words of a URL that are known to hold no secret: a scheme, a registrable domain, a port."""

import ipaddress
import re
from functools import cache, lru_cache
from typing import Any

from urlrift.reference import whatwg

NETWORK_SCHEMES = frozenset(
    """amqp amqps dav dict file ftp ftps git git+http git+https git+ssh gopher grpc hdfs http https
    imap imaps irc ircs kafka ldap ldaps mariadb mms mongodb mongodb+srv mqtt mqtts mssql mysql nats
    nfs nntp oracle pop3 postgres postgresql prospero redis rediss rsync rtmp rtsp rtsps rtspu sftp
    shttp smb smtp smtps snews socks4 socks5 socks5h sqlserver ssh svn svn+ssh tcp telnet tftp udp
    wais webcal ws wss""".split()
)
# After these, what looks like a host may be a bucket, a file or a message.
SCHEMES = NETWORK_SCHEMES | frozenset(
    """about android-app blob chrome data geo gs intent itms-services javascript jdbc magnet mailto
    market news odbc s3 sip sips sms sqlite tel unix urn view-source xmpp""".split()
)
LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_RESERVED_SUFFIXES = ("example", "test")
_NAME = re.compile(r"[\w\-]+(?:\.[\w\-]+)+\.?")
_PORT = re.compile(r"[0-9]{0,5}")
_LONGEST_NAME = 254


@cache
def _suffix_list() -> Any:
    from publicsuffixlist import PublicSuffixList

    # Under a private suffix, such as a tunnel's or a bucket's, the next label is often the secret.
    return PublicSuffixList(accept_unknown=False, accept_encoded_idn=False, only_icann=True)


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str:
    """The end of the host as it is spelled there, or "" if that is under no known suffix."""
    if len(host) > _LONGEST_NAME or not _NAME.fullmatch(host):
        return ""
    name = host.lower().removesuffix(".")
    suffix = name.rpartition(".")[2]
    if suffix in _RESERVED_SUFFIXES:
        dots = 1
    elif suffix == "onion":  # the name is the key to the service
        return ""
    else:
        name = whatwg.domain_to_unicode(name) if "xn--" in name else name
        if not (found := _suffix_list().privatesuffix(name)):
            return ""
        dots = found.count(".")
    return ".".join(host.split(".")[-1 - dots - host.endswith(".") :])


def blank_address(host: str) -> str:
    """The all-zero address of the host's family, or "" if the host is no plain IP address."""
    bracketed = host.startswith("[") and host.endswith("]")
    if "%" in host or not (bracketed or host[-1:].isdigit()):
        return ""
    try:
        ipaddress.IPv6Address(host[1:-1]) if bracketed else ipaddress.IPv4Address(host)
    except ValueError:
        return ""
    return "[::]" if bracketed else "0.0.0.0"


def is_port(text: str) -> bool:
    return bool(_PORT.fullmatch(text)) and int(text or 0) <= 65535
