package Storm;

# An adapter for Storm's multilang protocol, using only modules that come with Perl.
#
#     Storm::run_bolt(process => sub ($tuple) { ...; Storm::ack($tuple) });
#     Storm::run_spout(next => sub { ... }, ack => sub ($id) { ... }, fail => sub ($id) { ... });
#
# Both also take initialize => sub ($conf, $context) { ... }, and a spout takes
# activate and deactivate. A tuple is a hash of id, comp, stream, task and tuple.

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';
use IO::Handle;
use JSON::PP ();

my $json = JSON::PP->new->utf8->allow_bignum;    # or floats lose their last digits
my @queued;                                      # objects that came while task ids were awaited

# Frames get a copy of stdout to themselves, so that print goes to stderr.
open my $host, '>&', \*STDOUT or die "cannot copy stdout: $!";
open STDOUT,   '>&', \*STDERR or die "cannot redirect stdout: $!";
binmode $_ for \*STDIN, $host;
$_->autoflush(1) for \*STDOUT, $host;

sub _read () {
    local $/ = "\n";
    my $text = '';
    while (defined(my $line = <STDIN>)) {
        return $json->decode($text) if $line eq "end\n";
        $text .= $line;
    }
    exit 0;
}

sub _next_input () { return @queued ? shift @queued : _read() }

sub _write (%frame) {
    local ($,, $\);
    delete @frame{ grep { !defined $frame{$_} } keys %frame };
    print {$host} $json->encode(\%frame), "\nend\n" or exit 1;
}

# emit(\@values, stream => NAME, task => ID, anchors => \@tuples, id => ID, task_ids => 1)
# returns the receivers' ids as an array reference if task_ids asks for them.
sub emit ($values, %option) {
    my $asks = $option{task_ids} && !defined $option{task};
    _write(
        command       => 'emit',
        tuple         => $values,
        stream        => defined $option{stream} ? "$option{stream}" : undef,
        task          => defined $option{task}   ? 0 + $option{task} : undef,
        anchors       => $option{anchors} && [ map { $_->{id} } @{ $option{anchors} } ],
        id            => $option{id},
        need_task_ids => $asks ? undef : JSON::PP::false,
    );
    while ($asks) {
        my $frame = _read();
        return $frame if ref $frame eq 'ARRAY';
        push @queued, $frame;
    }
    return;
}

# Only the first ack or fail of a tuple is sent, since a second one is fatal.
sub ack ($tuple)  { _write(command => 'ack',  id => $tuple->{id}) unless $tuple->{finished}++ }
sub fail ($tuple) { _write(command => 'fail', id => $tuple->{id}) unless $tuple->{finished}++ }

sub log ($text, $level = 2)    { _write(command => 'log',     msg  => "$text", level => 0 + $level) }
sub error ($text)              { _write(command => 'error',   msg  => "$text") }
sub metric ($name, $value = 1) { _write(command => 'metrics', name => "$name", params => $value) }

sub is_tick ($tuple) { return $tuple->{stream} eq '__tick' }

sub _start ($hooks) {
    my $handshake = _read();
    open my $file, '>', "$handshake->{pidDir}/$$" or die "cannot create the pid file: $!";
    close $file;
    _write(pid => 0 + $$);
    $hooks->{initialize}->(@$handshake{qw(conf context)}) if $hooks->{initialize};
}

sub run_bolt (%hooks) {
    _start(\%hooks);
    while (my $tuple = _next_input()) {
        if ($tuple->{stream} eq '__heartbeat') {
            _write(command => 'sync');
        }
        elsif (!eval { $hooks{process}->($tuple); 1 }) {
            error($@);
            fail($tuple);
        }
    }
}

sub run_spout (%hooks) {
    _start(\%hooks);
    while (my $frame = _next_input()) {
        my $command = $frame->{command};
        my @id      = $command eq 'ack' || $command eq 'fail' ? $frame->{id} : ();
        eval { $hooks{$command}->(@id); 1 } or error($@) if $hooks{$command};
        _write(command => 'sync');
    }
}

1;
