# _split_url, the private method with which HTTP::Tiny finds where to connect. It takes bytes.
use strict;
use warnings;
use HTTP::Tiny;

my %ADAPTER = (traits => ["fills-port", "no-fragment"], refusal => qr/\ACannot parse URL/, gives_bytes => 1);

sub parse {
    my ($input) = @_;
    utf8::encode($input);
    my ($scheme, $host, $port, $target, $userinfo) = HTTP::Tiny->_split_url($input);
    return {
        scheme   => $scheme,
        userinfo => length $userinfo ? $userinfo : undef, # decoded
        host     => $host,
        port     => $port,
        $target =~ /\?/ ? (lacks => [qw(path query)]) : (path => $target), # it gives the two as one
    };
}
