#!/usr/bin/env python3
# Exits 1 while this finding holds, 0 once it does not, and 2 if it cannot tell.
# idna-deviation: A letter in the host that IDNA 2003 and 2008 map differently
import sys
sys.excepthook = lambda _, error, __: sys.exit(print(f'cannot run: {error!a}', file=sys.stderr) or 2)

URL = 'http://a\xdfb.example/'

def with_urllib():  # urllib 3.11.6 gives 'a\xdfb.example'
    from urllib.parse import urlsplit
    try:
        return 'gives', urlsplit(URL).hostname
    except ValueError as error:
        return 'refuses', repr(error)

def with_rfc3986():  # rfc3986 2.0.0 gives None
    from rfc3986 import uri_reference
    from rfc3986.exceptions import RFC3986Exception
    try:
        return 'gives', uri_reference(URL).host
    except (RFC3986Exception, ValueError) as error:
        return 'refuses', repr(error)

def plain(host):  # equal for equivalent spellings
    host = host or ''
    labels = ''.join(c.lower() if c.isascii() else c for c in host).split('.')
    return [x if x.isascii() else 'xn--' + x.encode('punycode').decode() for x in labels]

first = with_urllib()
second = with_rfc3986()
print(f'urllib: {first!a}\nrfc3986: {second!a}')
holds = first[0] == second[0] == 'gives' and plain(first[1]) != plain(second[1])
print('The finding holds.' if holds else 'The finding no longer holds.')
sys.exit(int(holds))
