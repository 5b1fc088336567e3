<?php
// parse_url, with parse_str as its query decoder. PHP has no resolver and no serialiser for these.

const TRAITS = PHP_MAJOR_VERSION < 8 ? ['empty-is-absent'] : [];

function parse(string $input)
{
    $url = parse_url($input);
    if ($url === false) {
        return 'false: seriously malformed URL';
    }
    parse_str($url['query'] ?? '', $values);
    $user = $url['user'] ?? null;
    return [
        'scheme' => $url['scheme'] ?? null,
        'userinfo' => isset($url['pass']) ? "$user:{$url['pass']}" : $user,
        'host' => $url['host'] ?? null,
        'port' => $url['port'] ?? null,
        'path' => $url['path'] ?? null,
        'query' => $url['query'] ?? null,
        'fragment' => $url['fragment'] ?? null,
        'params' => pairs($values),
    ];
}
