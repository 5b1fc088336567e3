use strict;
use warnings;

# URI unescapes to bytes, which a JSON encoder would take for Latin-1.
sub encode {
    my ($value) = @_;
    return "null" unless defined $value;
    return "[" . join(",", map { encode($_) } @$value) . "]" if ref $value eq "ARRAY";
    utf8::downgrade($value, 1) or utf8::encode($value);
    $value =~ s/(["\\])/\\$1/g;
    $value =~ s/([\x00-\x1f])/sprintf "\\u%04x", ord $1/ge;
    return qq("$value");
}

sub reading {
    my ($input, $base) = @_;
    # As decoded text arrives. Otherwise U+0080 to U+00FF would be escaped as single bytes.
    defined && utf8::upgrade($_) for $input, $base;
    my $parts = eval { parse($input, $base) };
    my %fields =
          $parts ? (outcome => "ok", %$parts)
        : $@     ? (outcome => "crash", error => "die: " . $@ =~ s/ at \S+ line \d+.*//sr)
        :          (outcome => "abstain", error => "its API has no host for this scheme");
    return "{" . join(",", map { qq("$_":) . encode($fields{$_}) } sort keys %fields) . "}";
}

# The protocol loop.
use JSON::PP qw(decode_json encode_json);

binmode STDOUT;
$| = 1;
my %hello = (protocol => 1, name => $ARGV[0], version => $ARGV[1], traits => \@TRAITS);
print encode_json({ %hello, capabilities => ["join", "nul"] }), "\n";
while (my $line = <STDIN>) {
    my $request  = decode_json($line);
    my $readings = join ",", map { reading($_->{input}, $_->{base}) } @{ $request->{cases} };
    print qq({"seq":$request->{seq},"readings":[$readings]}\n);
}
