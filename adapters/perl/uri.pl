# The URI module, which refuses nothing. Its accessors depend on the scheme.
use strict;
use warnings;
use URI;

my @TRAITS = ("fills-port");
my $IPV6 = qr/\A[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?\z/is;

sub parse {
    my ($input, $base) = @_;
    my $uri = defined $base ? URI->new_abs($input, $base) : URI->new($input);
    my $get = sub { my $name = shift; $uri->can($name) ? scalar $uri->$name : undef };
    return if !$uri->can("host") && $uri->opaque =~ m{\A//};
    my @lacks = grep { !$uri->can($_) } qw(userinfo host port path query);
    my ($host, @form) = ($get->("host"), $uri->can("query_form") ? $uri->query_form : ());
    return {
        (map { $_ => $get->($_) } qw(scheme userinfo port path query fragment)),
        host   => defined $host && $host =~ $IPV6 ? "[$host]" : $host,
        params => $uri->can("query_form") ? [map { [@form[2 * $_, 2 * $_ + 1]] } 0 .. @form / 2 - 1] : undef,
        href   => $uri->as_string,
        @lacks ? (lacks => \@lacks) : (),
    };
}
