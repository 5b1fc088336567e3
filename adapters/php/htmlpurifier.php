<?php
// HTML Purifier's URIParser: its first step with a link, before it validates and filters.
require_once 'HTMLPurifier.auto.php';

function parse(string $input)
{
    static $parser;
    $uri = ($parser ??= new HTMLPurifier_URIParser())->parse($input);
    if ($uri === false) {
        return 'false: not a URI';
    }
    return [
        'scheme' => $uri->scheme,
        'userinfo' => $uri->userinfo,
        'host' => $uri->host,
        'port' => $uri->port,
        'path' => $uri->path,
        'query' => $uri->query,
        'fragment' => $uri->fragment,
        'href' => $uri->toString(),
    ];
}
