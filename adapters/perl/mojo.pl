# Mojo::URL, of Mojolicious, which refuses nothing. It holds the userinfo, host and fragment decoded.
use strict;
use warnings;
use Mojo::URL;

my %ADAPTER = (traits => ["empty-is-absent"]);
# It is a record, and its caller must give valid text where it cannot escape any.
my %SYNTAX = (
    scheme => qr/\A[A-Za-z][A-Za-z0-9+.-]*\z/,
    host   => qr/\A(?:[\pL0-9_.-]+|\[[0-9A-Fa-f:.]+\])\z/,
    port   => qr/\A[0-9]{1,5}\z/,
    user   => qr/\A[^:]*\z/,
);

sub parse {
    my ($input) = @_;
    return components(Mojo::URL->new($input));
}

sub resolve {
    my ($base, $input) = @_;
    return components(Mojo::URL->new($input)->to_abs(Mojo::URL->new($base)));
}

sub build {
    my ($input, $component, $value) = @_;
    my $url = Mojo::URL->new($input);
    return if !length $url->host || ($SYNTAX{$component} && $value !~ $SYNTAX{$component});
    if ($component eq "query") {
        $url->query(k => $value);
    } elsif ($component eq "path") {
        $url->path(Mojo::Path->new($value)); # a string would be merged with the old path
    } elsif ($component eq "segment") {
        push @{ $url->path->leading_slash(1)->trailing_slash(0)->parts }, $value;
    } elsif ($component eq "user" || $component eq "password") {
        return if $input =~ /%3a/i; # decoded, so either colon may be the delimiter
        my ($user, @password) = split /:/, $url->userinfo // "", 2;
        $url->userinfo(join ":", $component eq "user" ? ($value, @password) : ($user // "", $value));
    } else {
        $url->$component($value);
    }
    return components($url);
}

sub components {
    my ($url) = @_;
    my ($query, $form) = ($url->query->to_string, $url->query->clone->pairs); # `pairs` forgets the text
    return {
        (map { $_ => $url->$_ } qw(scheme userinfo host port fragment)),
        path   => $url->path->to_string,
        query  => length $query ? $query : undef,
        params => [map { [@$form[2 * $_, 2 * $_ + 1]] } 0 .. @$form / 2 - 1],
        href   => $url->to_unsafe_string, # to_string leaves out the userinfo
    };
}
