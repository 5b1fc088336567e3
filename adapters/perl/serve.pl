use strict;
use warnings;

# An adapter defines `parse`, and perhaps `resolve` and `build`. Each gives components, or nothing to
# abstain. %ADAPTER may have `traits`, `shape`, a pattern for a `refusal`, and `gives_bytes`.

# Some modules unescape to bytes, which a JSON encoder would take for Latin-1.
sub encode {
    my ($value) = @_;
    return "null" unless defined $value;
    return "[" . join(",", map { encode($_) } @$value) . "]" if ref $value eq "ARRAY";
    return "{" . join(",", map { qq("$_":) . encode($value->{$_}) } sort keys %$value) . "}" if ref $value eq "HASH";
    $ADAPTER{gives_bytes} && utf8::downgrade($value, 1) or utf8::encode($value);
    $value =~ s/(["\\])/\\$1/g;
    $value =~ s/([\x00-\x1f])/sprintf "\\u%04x", ord $1/ge;
    return qq("$value");
}

sub attempt {
    my ($function, $lack, @arguments) = @_;
    local $SIG{__WARN__} = sub { };
    my $parts = eval { $function->(@arguments) };
    return { outcome => "ok", (map { $_ => undef } qw(scheme userinfo host port path query fragment)), %$parts } if $parts;
    return { outcome => "abstain", error => $lack } unless $@;
    my $outcome = $ADAPTER{refusal} && $@ =~ $ADAPTER{refusal} ? "reject" : "crash";
    return { outcome => $outcome, error => "die: " . $@ =~ s/ at \S+ line \d+.*//sr };
}

# @setting is empty, or a component and the value to give it.
sub reading {
    my ($input, $base, @setting) = @_;
    # As decoded text arrives. Otherwise U+0080 to U+00FF would be escaped as single bytes.
    defined && utf8::upgrade($_) for $input, $base, @setting;
    my ($function, @arguments) = defined $base ? (\&resolve, $base, $input) : (\&parse, $input);
    return encode(attempt($function, "its API has no host for this scheme", @arguments)) unless @setting;
    my $built = attempt(\&build, "its API has no such operation", $input, @setting);
    return encode($built) if $built->{outcome} ne "ok";
    return substr(reading($built->{href}), 0, -1) . ',"built":' . encode($built) . "}";
}

# The protocol loop.
# JSON::PP would take longer than most parsers, so patterns read the requests, which are in ASCII.
my %ESCAPES = (b => "\b", f => "\f", n => "\n", r => "\r", t => "\t");

sub unescaped {
    my ($text) = @_;
    return $text unless defined $text && $text =~ /\\/;
    $text =~ s{\\(?:u(....)|(.))}{defined $1 ? chr hex $1 : $ESCAPES{$2} // $2}ge;
    $text =~ s{([\x{d800}-\x{dbff}])([\x{dc00}-\x{dfff}])}{chr(0x10000 + (ord($1) % 0x400 << 10) + ord($2) % 0x400)}ge;
    return $text;
}

binmode STDOUT;
$| = 1;
my @capabilities = ("nul", defined &resolve ? "join" : (), defined &build ? "build" : ());
my %hello = (name => $ARGV[0], version => $ARGV[1], capabilities => \@capabilities, %ADAPTER{qw(traits shape)});
print '{"protocol":1,' . substr(encode(\%hello), 1) . "\n";
while (my $line = <STDIN>) {
    my ($seq) = $line =~ /"seq": *(\d+)/;
    $line =~ s/\\(["\\])/$1 eq '"' ? '\u0022' : '\u005c'/ge; # so that every quote is a delimiter
    my @readings;
    for my $case ($line =~ /\{("input"(?:[^"}]|"[^"]*")*)/g) {
        my %given = $case =~ /"(\w+)": *(?:"([^"]*)"|null|\{)/g;
        my @keys = (qw(input base), exists $given{build} ? qw(component value) : ());
        push @readings, reading(map { unescaped($_) } @given{@keys});
    }
    print qq({"seq":$seq,"readings":[) . join(",", @readings) . "]}\n";
}
