# SPDX-License-Identifier: GPL-2.0
#
# Print the registers of each raw AMD IBS sample, and their fields by name.
# Copy this to start a script of your own.
#
#   perf script ibs [ibs_op|ibs_fetch] [-c PERIOD] COMMAND
#   perf script ibs.pl          # reads perf.data, which needs to be recorded with -R
#
# A field is named only if the bits that it depends on are set. The script does not
# know the CPU model, so unlike "perf script -F +ibs" it applies no errata, and also
# names fields that are reserved on older processors.

use strict;
use warnings;

# A register is its name, then [name, lowest bit, width] for each field. A field may
# end with the names of the flags that must be set for it to be valid.
my @fetch = (
	['IbsFetchCtl', ['Latency', 32, 16, 'HasStatus'], ['Completed', 50, 1],
	 ['IcMiss', 51, 1, 'HasStatus'], ['PhysAddrValid', 52, 1],
	 ['PageSize', 53, 2, 'PhysAddrValid'], ['L1TlbMiss', 55, 1, 'HasStatus'],
	 ['L2TlbMiss', 56, 1, 'HasStatus'], ['L2Miss', 58, 1, 'HasStatus', 'Completed'],
	 ['OpCacheMiss', 60, 1, 'HasStatus', 'Zen4'], ['L3Miss', 61, 1, 'HasStatus', 'Zen4']],
	['IbsFetchLinAd'], ['IbsFetchPhysAd'],
);
my $fetch_ext = ['IbsFetchExtCtl', ['ItlbRefill', 0, 16, 'HasStatus', 'Completed']];
my @op = (
	['IbsOpCtl', ['CountsOps', 19, 1], ['LoadThreshold', 59, 4, 'SlowLoadsOnly', 'Zen5'],
	 ['SlowLoadsOnly', 63, 1, 'Zen5']], ['IbsOpRip'],
	['IbsOpData', ['CompToRet', 0, 16], ['TagToRet', 16, 16], ['Return', 34, 1, 'Branch'],
	 ['Taken', 35, 1, 'Branch'], ['Mispredicted', 36, 1, 'Branch'], ['Branch', 37, 1],
	 ['RipInvalid', 38, 1], ['Fused', 39, 1], ['Microcode', 40, 1]],
	['IbsOpData2', ['DataSrc', 0, 3, 'HasSource'], ['RemoteNode', 4, 1, 'HasSource'],
	 ['Owned', 5, 1, 'HasSource'], ['DataSrcHi', 6, 2, 'HasSource', 'Zen4'],
	 ['Streaming', 8, 1, 'Store', 'Zen6'], ['RemoteSocket', 9, 1, 'HasSource', 'Zen6']],
	['IbsOpData3', ['Load', 0, 1], ['Store', 1, 1], ['L1TlbMiss', 2, 1, 'HasTlb'],
	 ['L2TlbMiss', 3, 1, 'HasTlb'], ['PageSize', 4, 2, 'HasTlb', 'Zen5'],
	 ['DcMiss', 7, 1, 'Cached'], ['Misaligned', 8, 1],
	 ['WriteCombining', 13, 1], ['Uncached', 14, 1], ['Locked', 15, 1], ['MabHit', 16, 1],
	 ['LinAddrValid', 17, 1], ['PhysAddrValid', 18, 1], ['L2Miss', 20, 1, 'Cached', 'DcMiss'],
	 ['Prefetch', 21, 1], ['Width', 22, 4], ['OpenMemReqs', 26, 6, 'Cached', 'DcMiss'],
	 ['MissLatency', 32, 16, 'Cached', 'DcMiss', 'Waits'],
	 ['TlbRefillLatency', 48, 16, 'HasRefill']],
	['IbsDcLinAd'], ['IbsDcPhysAd'],
);

# Bits of the attribute's sample_type, and of the misc field of a record
my %has = (ip => 1 << 0, tid => 1 << 1, time => 1 << 2, addr => 1 << 3, cpu => 1 << 7);
my $exact_ip = 1 << 14;

my ($nr_samples, $nr_plain) = (0, 0);

# The PMU and the registers of a sample with $count registers and the capabilities $caps.
sub layout {
	my ($caps, $count) = @_;
	my @op_all = (@op, $caps & 1 << 5 ? ['IbsBrTarget'] : (),
		      $caps & 1 << 10 ? ['IbsOpData4'] : ());
	my @fetch_all = (@fetch, $caps & 1 << 9 ? $fetch_ext : ());

	return ('ibs_op', @op_all) if $count == @op_all;
	return ('ibs_fetch', @fetch_all) if $count == @fetch_all;
	return;
}

# The value of each field by its name, and the conditions that fields depend on.
sub decode {
	my ($caps, $registers, $values) = @_;
	my %is = (Zen4 => $caps & 1 << 11, Zen5 => $caps & 1 << 19, Zen6 => $caps & 1 << 16);

	for my $index (0 .. $#$registers) {
		my (undef, @fields) = @{$registers->[$index]};

		$is{$_->[0]} = $values->[$index] >> $_->[1] & (1 << $_->[2]) - 1 for @fields;
	}
	$is{Cached} = !$is{Uncached};
	$is{Waits} = $is{Load} && !$is{Prefetch};
	$is{HasTlb} = $is{LinAddrValid} && ($is{PhysAddrValid} || !$is{Zen5});
	$is{HasStatus} = $is{PhysAddrValid} || !$is{Zen6};
	$is{HasRefill} = $is{Zen4} ? $is{PhysAddrValid} : $is{LinAddrValid};
	# The processors with fused branches (capability 8) all have the L2 miss bit.
	$is{HasSource} = $is{Load} &&
			 ($is{Uncached} || $is{DcMiss} && ($is{L2Miss} || !($caps & 1 << 8)));
	return \%is;
}

# A flag shows as its name, a wider field as name=value, and neither if 0 or not valid.
sub field {
	my ($is, $name, undef, $width, @needs) = @_;

	return () if grep { !$is->{$_} } $name, @needs;
	return $width > 1 ? "$name=$is->{$name}" : $name;
}

# Print one line for a sample that has no IBS registers.
sub print_plain {
	my ($event, $attr, $sample) = @_;
	my ($ip, $pid, $tid, $time, $addr, $period, $cpu) = unpack('Q l l Q Q @48 Q @88 l', $sample);
	my ($misc, $type) = (unpack('@4 S', $event), unpack('@24 Q', $attr));

	print 'sample';
	printf(' pid=%d tid=%d', $pid, $tid) if $type & $has{tid};
	printf(' cpu=%d', $cpu) if $type & $has{cpu};
	printf(' time=%.6f', $time / 1e9) if $type & $has{time};
	printf(' ip=%#x%s', $ip, $misc & $exact_ip ? ' exact' : '') if $type & $has{ip};
	printf(' addr=%#x', $addr) if $type & $has{addr} && $addr;
	print " period=$period\n";
	return;
}

sub process_event {
	my ($event, $attr, $sample, $raw) = @_;
	my ($ip, $pid, $tid, $time, $cpu) = unpack('Q l l Q @88 l', $sample);
	my ($caps, @values) = unpack('L Q*', $raw // '');
	my ($pmu, @registers) = layout($caps // 0, scalar @values);

	$nr_samples++;
	if (!$pmu) {
		$nr_plain++;
		return print_plain($event, $attr, $sample);
	}

	my $is = decode($caps, \@registers, \@values);

	printf("%s pid=%d tid=%d cpu=%d time=%.6f ip=%#x\n", $pmu, $pid, $tid, $cpu, $time / 1e9, $ip);
	for my $register (@registers) {
		my ($name, @fields) = @$register;
		my $value = shift @values;

		printf("  %-14s %016x%s\n", $name, $value,
		       join('', map { " $_" } map { field($is, @$_) } @fields));
	}
	return;
}

sub trace_end {
	# Flush the output first, so that a warning does not land in the middle of a line.
	local $| = 1;
	warn "ibs.pl: $nr_plain samples have no IBS registers; record IBS with -R\n" if $nr_plain;
	warn "ibs.pl: there are no samples\n" unless $nr_samples;
	return;
}
