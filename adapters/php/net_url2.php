<?php
// PEAR's Net_URL2, whose parser refuses nothing. It gives false for an absent component.
require_once 'Net/URL2.php';

// It is a record, and these have no escapes: its caller must give valid text.
const SYNTAX = [
    'scheme' => '/\A[A-Za-z][A-Za-z0-9+.-]*\z/',
    'host' => '/\A([\pL0-9_.-]+|\[[0-9A-Fa-f:.]+\])\z/u',
    'port' => '/\A[0-9]{1,5}\z/',
];
const NOT_IN_A_PATH = '~[^A-Za-z0-9._\~!$&\'()*+,;=:@/-]~';

function components(Net_URL2 $url): array
{
    return array_map(fn ($value) => $value === false ? null : $value, [
        'scheme' => $url->getScheme(),
        'userinfo' => $url->getUserinfo(),
        'host' => $url->getHost(),
        'port' => $url->getPort(),
        'path' => $url->getPath(),
        'query' => $url->getQuery(),
        'fragment' => $url->getFragment(),
        'params' => pairs($url->getQueryVariables()),
        'href' => $url->getURL(),
    ]);
}

function parse(string $input): array
{
    return components(new Net_URL2($input));
}

function resolve(string $base, string $input): ?array
{
    $parent = new Net_URL2($base);
    return $parent->isAbsolute() ? components($parent->resolve($input)) : null;
}

function build(string $input, string $component, string $value): ?array
{
    $url = new Net_URL2($input);
    if ($component === 'segment' || $url->getHost() == '' || !preg_match(SYNTAX[$component] ?? '//', $value)) {
        return null;
    }
    return components(match ($component) {
        'scheme' => $url->setScheme($value),
        'user', 'password' => $url->setUserinfo(...login($url->getUserinfo(), $component, rawurlencode($value))),
        'host' => $url->setHost($value),
        'port' => $url->setPort($value),
        'path' => $url->setPath(preg_replace_callback(NOT_IN_A_PATH, fn ($found) => rawurlencode($found[0]), $value)),
        'query' => $url->setQueryVariables(['k' => $value]),
        'fragment' => $url->setFragment(rawurlencode($value)),
    });
}
