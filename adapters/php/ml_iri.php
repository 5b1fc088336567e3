<?php
// ML\IRI\IRI, which JSON-LD processors use. It refuses nothing.
use ML\IRI\IRI;

require_once 'ML/IRI/autoload.php';

function components(IRI $iri): array
{
    return [
        'scheme' => $iri->getScheme(),
        'userinfo' => $iri->getUserInfo(),
        'host' => $iri->getHost(),
        'port' => $iri->getPort(),
        'path' => $iri->getPath(),
        'query' => $iri->getQuery(),
        'fragment' => $iri->getFragment(),
        'href' => (string) $iri,
    ];
}

function parse(string $input): array
{
    return components(new IRI($input));
}

function resolve(string $base, string $input): array
{
    return components((new IRI($base))->resolve($input));
}
