# Usage: perl marpa.pl RULES SENTENCES. Both hold symbol numbers; the first line of RULES has the
# number of symbols and the start. Prints the least seconds to build every sentence's forest.
use strict;
use warnings;
use List::Util qw(min);
use Marpa::R2;
use Time::HiRes qw(time);

sub rows { open my $file, '<', shift or die $!; return map { [split] } <$file> }

my ($head, @rules) = rows($ARGV[0]);
my @sentences = rows($ARGV[1]);
my $grammar = Marpa::R2::Thin::G->new({ if => 1 });
$grammar->force_valued;
$grammar->symbol_new for 1 .. $head->[0];
$grammar->start_symbol_set($head->[1]);
$grammar->rule_new(shift @$_, $_) for @rules;
$grammar->precompute;

my (@times, $parsed);
for (1 .. 5) {
    my $began = time;
    $parsed = 0;
    SENTENCE: for my $sentence (@sentences) {
        my $recognizer = Marpa::R2::Thin::R->new($grammar);
        $recognizer->ruby_slippers_set(1);
        $recognizer->start_input;
        for my $word (@$sentence) {
            next SENTENCE if $word < 0 or $recognizer->alternative($word, 1, 1);
            $recognizer->earleme_complete;
        }
        $parsed++ if eval { Marpa::R2::Thin::B->new($recognizer, $recognizer->latest_earley_set) };
    }
    push @times, time - $began;
}
print min(@times), " $parsed\n";
