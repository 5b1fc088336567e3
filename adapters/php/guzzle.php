<?php
// Guzzle's PSR-7 Uri. PSR-7 gives an empty string for an absent component, and no default port.
use GuzzleHttp\Psr7\{Query, Uri, UriResolver};

require_once 'GuzzleHttp/Psr7/autoload.php';

const REFUSAL = InvalidArgumentException::class;
const TRAITS = ['empty-is-absent'];

function components(Uri $uri): array
{
    $given = fn (string $text) => $text === '' ? null : $text;
    $params = [];
    foreach ($uri->getQuery() === '' ? [] : explode('&', $uri->getQuery()) as $piece) {
        // Piece by piece, because its array groups them by name. It reads an empty piece as a pair.
        array_push($params, ...pairs(Query::parse($piece === '' ? '=' : $piece)));
    }
    return [
        'scheme' => $given($uri->getScheme()),
        'userinfo' => $given($uri->getUserInfo()),
        'host' => $given($uri->getHost()),
        'port' => $uri->getPort(),
        'path' => $uri->getPath(),
        'query' => $given($uri->getQuery()),
        'fragment' => $given($uri->getFragment()),
        'params' => $params,
        'href' => (string) $uri,
    ];
}

function parse(string $input): array
{
    return components(new Uri($input));
}

function resolve(string $base, string $input): array
{
    return components(UriResolver::resolve(new Uri($base), new Uri($input)));
}

// Its setters leave an escape alone, so a plain value is escaped first.
function build(string $input, string $component, string $value): ?array
{
    if ($component === 'segment' || ($component === 'port' && !preg_match('/\A[0-9]{1,9}\z/', $value))) {
        return null;
    }
    $uri = new Uri($input);
    return components(match ($component) {
        'scheme' => $uri->withScheme($value),
        'user', 'password' => $uri->withUserInfo(...login($uri->getUserInfo(), $component, rawurlencode($value))),
        'host' => $uri->withHost($value),
        'port' => $uri->withPort((int) $value),
        'path' => $uri->withPath($value),
        'query' => $uri->withQuery(Query::build(['k' => $value])),
        'fragment' => $uri->withFragment(rawurlencode($value)),
    });
}
