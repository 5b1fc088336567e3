# is_uri, of Data::Validate::URI. It gives the URI or undef.
use strict;
use warnings;
use Data::Validate::URI qw(is_uri);

my %ADAPTER = (shape => "validator", refusal => qr/\Ais_uri gives undef/);

sub parse {
    my ($input) = @_;
    return defined is_uri($input) ? {} : die "is_uri gives undef";
}
