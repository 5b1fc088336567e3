<?php
ini_set('display_errors', 'stderr');

// json_encode would fail on bytes that are not UTF-8.
function encode($value): string
{
    if (is_array($value)) {
        return '[' . implode(',', array_map('encode', $value)) . ']';
    }
    $escape = fn ($found) => sprintf('\u%04x', ord($found[0]));
    return $value === null
        ? 'null'
        : '"' . preg_replace_callback('/[\x00-\x1f]/', $escape, addcslashes("$value", '"\\')) . '"';
}

function read(string $input): string
{
    try {
        $parts = parse($input);
        $reading = $parts
            ? ['outcome' => 'ok'] + $parts
            : ['outcome' => 'reject', 'error' => 'false: seriously malformed URL'];
    } catch (Throwable $error) {
        $reading = ['outcome' => 'crash', 'error' => get_class($error) . ': ' . $error->getMessage()];
    }
    $fields = array_map(fn ($name) => "\"$name\":" . encode($reading[$name]), array_keys($reading));
    return '{' . implode(',', $fields) . '}';
}

// The protocol loop.
$hello = ['protocol' => 1, 'name' => $argv[1], 'version' => $argv[2], 'capabilities' => ['nul']];
echo json_encode($hello + ['traits' => PHP_MAJOR_VERSION < 8 ? ['empty-is-absent'] : []]), "\n";
while (($line = fgets(STDIN)) !== false) {
    $request = json_decode($line, true);
    $readings = implode(',', array_map(fn ($case) => read($case['input']), $request['cases']));
    echo "{\"seq\":{$request['seq']},\"readings\":[$readings]}\n";
}
