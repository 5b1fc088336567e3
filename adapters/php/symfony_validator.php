<?php
// The Url constraint of Symfony's Validator, with its default schemes, HTTP and HTTPS.
use Symfony\Component\Validator\Constraints\Url;
use Symfony\Component\Validator\Validation;

require_once 'Symfony/Component/Validator/autoload.php';

const SHAPE = 'validator';

function parse(string $input)
{
    static $validator, $constraint;
    if ($input === '') {
        return null; // by design, that is left to the constraint NotBlank
    }
    $validator ??= Validation::createValidator();
    $violations = $validator->validate($input, $constraint ??= new Url());
    return count($violations) ? 'Violation: ' . $violations[0]->getMessage() : [];
}
