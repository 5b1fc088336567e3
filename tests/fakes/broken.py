"""Parsers that read as urllib does, but for one fault on any URL with a `!`."""

import ctypes
import os
import resource
import signal
import sys
from urllib.parse import urlsplit

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _broken(fault):
    def parse(url):
        if "!" in url:
            fault(url)
        return urlsplit(url)

    return parse


def _raise(url):
    raise KeyError(url)


def _spin(url):
    while True:
        pass


def _block(url):
    """No handler runs and no other thread gets the interpreter, as in a stuck extension."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    ctypes.PyDLL(None).sleep(3600)


def _print(url):
    for stream in (1, 2):
        os.write(stream, f"chatter {url!a}\n".encode() * 2000)


sound = _broken(len)
raises = _broken(_raise)
hangs = _broken(_spin)
hangs_in_c = _broken(_block)
exits = _broken(lambda url: sys.exit(3))
exits_hard = _broken(lambda url: os._exit(3))
prints = _broken(_print)
segfaults = _broken(lambda url: ctypes.string_at(0))
always_hangs = _spin


def always_exits(url):
    os._exit(3)


def host_only(url):
    return {"host": urlsplit(url).hostname}


def hangs_when_long(url):
    return (_spin if len(url) > 2000 else urlsplit)(url)
