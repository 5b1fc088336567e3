use strict;
use warnings;

# URI unescapes to bytes, which a JSON encoder would take for Latin-1.
sub encode {
    my ($value) = @_;
    return "null" unless defined $value;
    return "[" . join(",", map { encode($_) } @$value) . "]" if ref $value eq "ARRAY";
    return "{" . join(",", map { qq("$_":) . encode($value->{$_}) } sort keys %$value) . "}" if ref $value eq "HASH";
    utf8::downgrade($value, 1) or utf8::encode($value);
    $value =~ s/(["\\])/\\$1/g;
    $value =~ s/([\x00-\x1f])/sprintf "\\u%04x", ord $1/ge;
    return qq("$value");
}

sub attempt {
    my ($call, $lack) = @_;
    my $parts = eval { $call->() };
    return { outcome => "ok", %$parts } if $parts;
    return { outcome => "abstain", error => $lack } unless $@;
    my $outcome = $@ =~ $REFUSAL ? "reject" : "crash";
    return { outcome => $outcome, error => "die: " . $@ =~ s/ at \S+ line \d+.*//sr };
}

# @setting is empty, or a component and the value to give it.
sub reading {
    my ($input, $base, @setting) = @_;
    # As decoded text arrives. Otherwise U+0080 to U+00FF would be escaped as single bytes.
    defined && utf8::upgrade($_) for $input, $base, @setting;
    return encode(attempt(sub { parse($input, $base) }, "its API has no host for this scheme")) unless @setting;
    my $built = attempt(sub { build($input, @setting) }, "its API has no such operation");
    return encode($built) if $built->{outcome} ne "ok";
    return substr(reading($built->{href}), 0, -1) . ',"built":' . encode($built) . "}";
}

# The protocol loop.
use JSON::PP qw(decode_json encode_json);

binmode STDOUT;
$| = 1;
my %hello = (protocol => 1, name => $ARGV[0], version => $ARGV[1], traits => \@TRAITS);
print encode_json({ %hello, capabilities => ["join", "build", "nul"] }), "\n";
while (my $line = <STDIN>) {
    my $request  = decode_json($line);
    my $readings = join ",",
        map { reading($_->{input}, $_->{base}, $_->{build} ? @{ $_->{build} }{qw(component value)} : ()) }
        @{ $request->{cases} };
    print qq({"seq":$request->{seq},"readings":[$readings]}\n);
}
