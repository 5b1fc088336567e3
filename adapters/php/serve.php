<?php
// An adapter defines `parse`, and perhaps `resolve`, `build`, REFUSAL, TRAITS and SHAPE. Each function
// gives components, or null to abstain, or the words of a refusal that the library did not throw.
ini_set('display_errors', 'stderr');
error_reporting(E_ALL & ~(E_WARNING | E_NOTICE | E_DEPRECATED | E_USER_WARNING | E_USER_DEPRECATED));

const FIELDS = ['scheme', 'userinfo', 'host', 'port', 'path', 'query', 'fragment'];

// json_encode would fail on bytes that are not UTF-8.
function encode($value): string
{
    if (is_array($value) && isset($value['outcome'])) {
        $fields = array_map(fn ($name) => "\"$name\":" . encode($value[$name]), array_keys($value));
        return '{' . implode(',', $fields) . '}';
    }
    if (is_array($value)) {
        return '[' . implode(',', array_map('encode', $value)) . ']';
    }
    $escape = fn ($found) => sprintf('\u%04x', ord($found[0]));
    return $value === null
        ? 'null'
        : '"' . preg_replace_callback('/[\x00-\x1f]/', $escape, addcslashes("$value", '"\\')) . '"';
}

function attempt(string $function, string ...$arguments): array
{
    try {
        $parts = $function(...$arguments);
    } catch (Throwable $error) {
        $outcome = defined('REFUSAL') && is_a($error, REFUSAL) ? 'reject' : 'crash';
        return ['outcome' => $outcome, 'error' => strtr(get_class($error), '\\', '.') . ': ' . $error->getMessage()];
    }
    if (is_array($parts)) {
        return ['outcome' => 'ok'] + $parts + array_fill_keys(FIELDS, null);
    }
    return ['outcome' => $parts ? 'reject' : 'abstain', 'error' => $parts ?? 'its API is not meant for this case'];
}

// `$setting` is empty, or a component and the value to give it.
function read(string $input, ?string $base = null, string ...$setting): string
{
    if (!$setting) {
        return encode($base === null ? attempt('parse', $input) : attempt('resolve', $base, $input));
    }
    $built = attempt('build', $input, ...$setting);
    return encode($built['outcome'] === 'ok' ? attempt('parse', $built['href']) + ['built' => $built] : $built);
}

// The protocol loop.
$operations = array_filter(['join' => 'resolve', 'build' => 'build'], 'function_exists');
echo json_encode([
    'protocol' => 1,
    'name' => $argv[1],
    'version' => $argv[2],
    'capabilities' => ['nul', ...array_keys($operations)],
    'traits' => defined('TRAITS') ? TRAITS : [],
    'shape' => defined('SHAPE') ? SHAPE : 'parser',
]) . "\n";
while (($line = fgets(STDIN)) !== false) {
    $request = json_decode($line, true);
    $readings = [];
    foreach ($request['cases'] as $case) {
        $setting = isset($case['build']) ? [$case['build']['component'], $case['build']['value']] : [];
        $readings[] = read($case['input'], $case['base'], ...$setting);
    }
    echo "{\"seq\":{$request['seq']},\"readings\":[" . implode(',', $readings) . "]}\n";
}
