# The URI module, which refuses nothing. Its accessors depend on the scheme.
use strict;
use warnings;
use URI;

my @TRAITS = ("fills-port");

sub parse {
    my ($input, $base) = @_;
    my $uri = defined $base ? URI->new_abs($input, $base) : URI->new($input);
    my $get = sub { my $name = shift; $uri->can($name) ? scalar $uri->$name : undef };
    return if defined $get->("authority") && !$uri->can("host");
    my ($host, @form) = ($get->("host"), $uri->can("query_form") ? $uri->query_form : ());
    return {
        (map { $_ => $get->($_) } qw(scheme userinfo port path query fragment)),
        host   => defined $host && $host =~ /:/ && $uri->authority =~ /(?:^|@)\[/ ? "[$host]" : $host,
        params => [map { [@form[2 * $_, 2 * $_ + 1]] } 0 .. @form / 2 - 1],
        href   => $uri->as_string,
    };
}
