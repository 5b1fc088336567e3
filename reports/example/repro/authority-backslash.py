#!/usr/bin/env python3
# Exits 1 while this finding holds, 0 once it does not, and 2 if it cannot tell.
# authority-backslash: A backslash in the authority
import sys
sys.excepthook = lambda _, error, __: sys.exit(print(f'cannot run: {error!a}', file=sys.stderr) or 2)

URL = 'http://a.example\\@b.example/'

def with_urllib():  # urllib 3.11.6 gives 'b.example'
    from urllib.parse import urlsplit
    try:
        return 'gives', urlsplit(URL).hostname
    except ValueError as error:
        return 'refuses', repr(error)

def with_rfc3986():  # rfc3986 2.0.0 gives 'a.example'
    from rfc3986 import uri_reference
    from rfc3986.exceptions import RFC3986Exception
    try:
        return 'gives', uri_reference(URL).host
    except (RFC3986Exception, ValueError) as error:
        return 'refuses', repr(error)

def plain(host):  # equal for equivalent spellings
    return (host or '').lower()

first = with_urllib()
second = with_rfc3986()
print(f'urllib: {first!a}\nrfc3986: {second!a}')
holds = first[0] == second[0] == 'gives' and plain(first[1]) != plain(second[1])
print('The finding holds.' if holds else 'The finding no longer holds.')
sys.exit(int(holds))
