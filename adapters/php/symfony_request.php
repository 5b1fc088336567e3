<?php
// Request::create of Symfony's HttpFoundation. A request is HTTP or HTTPS, and has no fragment.
use Symfony\Component\HttpFoundation\Exception\{RequestExceptionInterface, SuspiciousOperationException};
use Symfony\Component\HttpFoundation\Request;

require_once 'Symfony/Component/HttpFoundation/autoload.php';

const REFUSAL = RequestExceptionInterface::class;
const TRAITS = ['empty-is-absent', 'fills-port', 'no-fragment'];

function parse(string $input): ?array
{
    $parts = parse_url($input);
    if (!preg_match('/\A[\x00-\x20]*https?:/i', $input) || ($parts && !isset($parts['host']))) {
        return null; // it would put http://localhost in place of what is missing
    }
    $request = Request::create($input);
    try {
        $host = ['host' => $request->getHost()];
    } catch (SuspiciousOperationException) {
        $host = ['refused' => ['host']];
    }
    return $host + [
        'scheme' => $request->getScheme(),
        'userinfo' => $request->getUserInfo(),
        'port' => $request->getPort(),
        'path' => $request->getPathInfo(),
        'query' => ($query = $request->server->get('QUERY_STRING')) === '' ? null : $query,
        'params' => pairs($request->query->all()),
    ];
}
