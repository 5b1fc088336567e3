#!/usr/bin/env python3
# Exits 1 while this finding holds, 0 once it does not, and 2 if it cannot tell.
# ipv4-radix: An IPv4 address with a hexadecimal or octal part
import sys
sys.excepthook = lambda _, error, __: sys.exit(print(f'cannot run: {error!a}', file=sys.stderr) or 2)

URL = 'http://0xc0.0.2.1/'

def with_urllib():  # urllib 3.11.6 gives '0xc0.0.2.1'
    from urllib.parse import urlsplit
    try:
        return 'gives', urlsplit(URL).hostname
    except ValueError as error:
        return 'refuses', repr(error)

def plain(host):  # equal for equivalent spellings
    return (host or '').lower()

first = with_urllib()
second = 'gives', '192.0.2.1'  # what the URL Standard does
print(f'urllib: {first!a}\nthe URL Standard: {second!a}')
holds = first[0] == second[0] == 'gives' and plain(first[1]) != plain(second[1])
print('The finding holds.' if holds else 'The finding no longer holds.')
sys.exit(int(holds))
