# The IRI module, which matches the grammar of RFC 3987.
use strict;
use warnings;
use IRI;

my %ADAPTER = (refusal => qr/\ANot a valid IRI/);

sub parse {
    my ($input) = @_;
    return components(IRI->new(value => $input));
}

sub resolve {
    my ($base, $input) = @_;
    return components(IRI->new(value => $input, base => IRI->new(value => $base)));
}

sub components {
    my ($iri) = @_;
    return {
        (map { $_ => scalar $iri->$_ } qw(scheme host port path query fragment)),
        userinfo => scalar $iri->user,
        href     => $iri->abs,
    };
}
