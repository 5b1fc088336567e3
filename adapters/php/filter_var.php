<?php
// filter_var with FILTER_VALIDATE_URL.

const SHAPE = 'validator';

function parse(string $input)
{
    return filter_var($input, FILTER_VALIDATE_URL) === false ? 'false: not a valid URL' : [];
}
