<?php
// The nested arrays of PHP's query decoders, as a list of pairs.
function pairs(array $values, ?string $outer = null): array
{
    $pairs = [];
    foreach ($values as $key => $value) {
        $name = $outer === null ? "$key" : "{$outer}[$key]";
        array_push($pairs, ...(is_array($value) ? pairs($value, $name) : [[$name, $value]]));
    }
    return $pairs;
}

// For a setter of the whole userinfo: the user and any password, with one of them replaced.
function login(string $userinfo, string $component, string $text): array
{
    return array_replace(explode(':', $userinfo, 2), [$component === 'user' ? 0 : 1 => $text]);
}
