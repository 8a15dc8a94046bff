# The reference bolt and spout, through which "stormhost check --reference"
# tests Storm.pm: reference.pl bolt|spout
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';
use FindBin;
use lib $FindBin::Bin;
use Storm;

my ($conf, $context, @held);
sub initialize { ($conf, $context) = @_ }

# Carries out the orders that the bolt and the spout share.
sub obey ($action, $argument, @link) {
    Storm::emit([$argument], @link) if $action =~ /^(echo|release|untracked)$/;
    Storm::emit([$argument], id     => $argument) if $action eq 'emit';
    Storm::emit([$argument], stream => 'other',  @link) if $action eq 'stream';
    Storm::emit([$argument], stream => 'direct', task => $argument, @link) if $action eq 'direct';
    Storm::emit([ Storm::emit([$argument], task_ids => 1, @link) ], @link) if $action eq 'ids';
}

sub process ($tuple) {
    return Storm::emit(['tick']) if Storm::is_tick($tuple);
    my ($action, $argument) = @{ $tuple->{tuple} };
    return push @held, $tuple if $action eq 'hold';
    return Storm::fail($tuple) if $action eq 'fail';
    die "$argument\n"          if $action eq 'raise';

    my @anchors = ($action eq 'release' ? splice @held : (), $tuple);
    obey($action, $argument, anchors => \@anchors);
    Storm::emit([ [ @$tuple{qw(comp stream task)} ] ],           anchors => \@anchors) if $action eq 'source';
    Storm::emit([ [ $conf->{$argument}, $context->{taskid} ] ], anchors => \@anchors) if $action eq 'conf';
    Storm::log($argument, 3) if $action eq 'log';
    Storm::error($argument)  if $action eq 'error';
    Storm::metric($argument) if $action eq 'metric';
    say $argument            if $action eq 'print';
    Storm::ack($_) for @anchors;
}

Storm::run_bolt(initialize => \&initialize, process => \&process) if $ARGV[0] eq 'bolt';
Storm::run_spout(
    initialize => \&initialize,
    next       => sub { obey(@{ shift @{ $conf->{'reference.plan'} } // return }) },
    ack        => sub ($id) { Storm::emit([$id], stream => 'other') },
    fail       => sub ($id) { Storm::emit([$id], id     => $id) },
);
