<?php
// parse_url, with parse_str as its query decoder. PHP has no resolver and no serialiser for these.

function pairs(array $values, ?string $outer = null): array
{
    $pairs = [];
    foreach ($values as $key => $value) {
        $name = $outer === null ? "$key" : "{$outer}[$key]";
        array_push($pairs, ...(is_array($value) ? pairs($value, $name) : [[$name, $value]]));
    }
    return $pairs;
}

function parse(string $input): ?array
{
    $url = parse_url($input);
    if ($url === false) {
        return null;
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
