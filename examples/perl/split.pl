# A bolt that splits a line into words.
use v5.26;
use warnings;
use FindBin;
use lib $FindBin::Bin;
use Storm;

Storm::run_bolt(
    process => sub {
        my ($tuple) = @_;
        return if Storm::is_tick($tuple);
        Storm::emit([$_], anchors => [$tuple]) for split ' ', $tuple->{tuple}[0];
        Storm::ack($tuple);
    },
);
