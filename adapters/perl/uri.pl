# The URI module, whose parser refuses nothing. Its accessors depend on the scheme.
use strict;
use warnings;
use URI;
use URI::Escape qw(uri_escape_utf8);

my %ADAPTER = (traits => ["fills-port"], refusal => qr/\ABad scheme/, gives_bytes => 1);
my $IPV6 = qr/\A[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?\z/is;

sub parse {
    my ($input) = @_;
    return components(URI->new($input));
}

sub resolve {
    my ($base, $input) = @_;
    return components(URI->new_abs($input, $base));
}

sub build {
    my ($input, $component, $value) = @_;
    my $uri = URI->new($input);
    my %methods = (user => "userinfo", password => "userinfo", segment => "path_segments", query => "query_form");
    my $method = $methods{$component} // $component;
    return unless $uri->can($method);
    return if $component eq "host" && $value =~ /:\d*\z/; # by design, that sets the port too
    return if $component eq "fragment" && $value =~ /%/;    # it takes URL text
    my @arguments = ($value);
    if ($component eq "query") {
        @arguments = (k => $value);
    } elsif ($component eq "segment") {
        utf8::encode($value); # as the other segments are bytes
        my @segments = $uri->path_segments;
        pop @segments while @segments && !ref $segments[-1] && $segments[-1] eq ""; # one with ";" is an object
        @arguments = (@segments || $uri->path !~ m{\A/} ? @segments : "", $value);
    } elsif ($method eq "userinfo") { # one piece of URL text
        my ($user, @password) = split /:/, $uri->userinfo // "", 2;
        my $escaped = uri_escape_utf8($value);
        @arguments = join ":", $component eq "user" ? ($escaped, @password) : ($user // "", $escaped);
    }
    $uri->$method(@arguments);
    return components($uri);
}

sub components {
    my ($uri) = @_;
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
