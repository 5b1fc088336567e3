#!/usr/bin/env python3
# Exits 1 while this finding holds, 0 once it does not, and 2 if it cannot tell.
# path-escaped-dot-segment: A dot segment written with %2e
import sys
sys.excepthook = lambda _, error, __: sys.exit(print(f'cannot run: {error!a}', file=sys.stderr) or 2)

INPUT = 'http://a.example/x/%2e%2e/y'

def with_urllib():  # urllib 3.11.6 gives '/x/%2e%2e/y'
    from urllib.parse import urlsplit
    try:
        return 'gives', urlsplit(INPUT).path
    except ValueError as error:
        return 'refuses', repr(error)

def with_yarl():  # yarl 1.25.1 gives '/y'
    from yarl import URL
    try:
        return 'gives', URL(INPUT).raw_path
    except ValueError as error:
        return 'refuses', repr(error)

def plain(path):  # equal for equivalent spellings
    import re
    path = path or '/'
    while re.match(r'(?s)/(.*/)?\.\.?(/|\Z)', path):
        path = re.sub(r'/\.(/|\Z)|(/[^/]*)?/\.\.(/|\Z)', '/', path, count=1)
    from urllib.parse import quote, unquote_to_bytes
    return [s.upper() if unquote_to_bytes(s) in (b'.', b'..') else re.sub(r'%[0-9A-Fa-f]{2}|[ "%<>\\^`{|}\xa0-\ud7ff\ue000-\U0010ffff]', lambda m: quote(unquote_to_bytes(m[0]), ''), s) for s in path.split('/')]

first = with_urllib()
second = with_yarl()
print(f'urllib: {first!a}\nyarl: {second!a}')
holds = first[0] == second[0] == 'gives' and plain(first[1]) != plain(second[1])
print('The finding holds.' if holds else 'The finding no longer holds.')
sys.exit(int(holds))
