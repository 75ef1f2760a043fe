# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# Compare $PERF, which is our perf unless set, with stock's on the recording that
# the array "input" names.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/outputs.sh
. "$selftests/fast_decode/outputs.sh"

: "${PERF:=perf}"
input=() has='' made_by='' cuts_packets='' has_pokes='' stacks_differ='' early='' late='' tid=''
# The least percentages of the work that must take the fast path: of the instructions for the
# walker, and of the samples for the sample caches. These defaults suit a short trace that is
# full of rare packets. With 0, the fast path only has to be turned on.
walker_share=10 cache_share=1
# The commands that stock gets wrong. In a hierarchy it has no columns for a trace's events.
stock_is_wrong=--hierarchy
# The commands that show call stacks. perf report does so by default.
shows_stacks='--call-|callindent|--itrace=[a-z0-9]*g|^report --stdio( -i|$)'
# A script for sed that takes out of each output what may differ.
ignored=''
mapfile -t modes < <(grep '^[a-z]' "$selftests/fast_decode/modes.list")

# A decoder that goes in circles must not fill the disk, or run for ever.
ulimit -f $((4 << 20)) -t 600

# Use more threads than there may be cores, so that they interleave in many ways.
many=4
printf '[itrace]\nfast-path = false\n' >slow.config
printf '[itrace]\nthreads = 1\n' >threads-1.config
# The chunks are small, so that even a short trace has many seams.
printf '[itrace]\nthreads = %d\nchunk-size = 1500\n' $many >threads-$many.config

# use PERF_OPTION...: choose a recording, and find out what the modes need to know.
use() {
	input=("$@") has='' made_by='' cuts_packets='' has_pokes='' stacks_differ=''
	stock-perf script "$@" --itrace=bo -F tid >samples 2>/dev/null
	tid=$(awk '$1 > 0 { print $1; exit }' samples)
	! stock-perf script "$@" --itrace=qqio -F cpu &>/dev/null || has+=c
	if stock-perf script "$@" --itrace=bo -F time --ns >samples 2>/dev/null; then
		has+=t
		read -r early late < <(awk -F : '{ times[NR] = $1 }
			END { print times[int(NR / 3)], times[int(2 * NR / 3)] }' samples)
	fi
}

# use_random SEED [SETTING...]
use_random() {
	pt_random "$@" >settings || exit
	use -i perf.data --vmlinux vmlinux
	made_by="pt_random $* && "
	# A probe that failed for another reason would leave modes out.
	has=''
	! grep -qw per_thread=0 settings || has+=c
	! grep -qw timeless=0 settings || has+=t
	# Stock reads the bytes of a packet that is cut off as branches.
	! grep -qw truncate=1 settings || cuts_packets=1
	# Stock's perf inject decodes the kernel's code as it was before them.
	! grep -qw pokes=1 settings || has_pokes=1
	# Stock keeps the old program's frames after an exec.
	! grep -qw exec=1 settings || stacks_differ=1
}

# run NAME PERF COMMAND ARGUMENT...: leaves NAME.out and NAME.err.
run() {
	local name=$1 perf=$2 command=$3 status=0
	shift 3

	rm -f injected
	[ "$command" != inject ] || set -- "$@" -o injected
	[ "$command" != flow ] || { command+=" $1"; shift; }
	# shellcheck disable=SC2086 # the command may be two words
	"$perf" $command "${input[@]}" "$@" >"$name.out" 2>"$name.err" || status=$?
	drop_summaries "$name.err"
	case $command in
	inject) ((status)) || injected_contents injected >"$name.out" ;;
	report) drop_tip "$name.out" ;;
	esac
	[ -z "$ignored" ] || sed -i "$ignored" "$name.out"
	# The tree of a whole object has branches of equal weight from several objects. perf
	# orders those by where malloc() has put the objects, so only the lines are compared.
	[[ $* != *'ig --sort dso' ]] || sort -o "$name.out" "$name.out"
	((!status)) || echo "exit status $status" >>"$name.err"
	return $status
}

# as_stock COMMAND ARGUMENT...: with one thread, and with many.
as_stock() {
	local threads stream status=0

	# Where stock is wrong or crashes, the reference is our perf without its fast path.
	if [[ $cuts_packets || ($has_pokes && $1 == inject) || $* =~ $stock_is_wrong ]] ||
		[[ $stacks_differ && $* =~ $shows_stacks ]] ||
		{ run stock stock-perf "$@"; status=$?; ((status == 139)); }; then
		PERF_CONFIG=slow.config run stock perf "$@"
		status=$?
	fi
	((!status)) || [ -n "${may_refuse:-}" ] || { cat stock.err; echo "stock fails"; return 1; }
	for threads in 1 $many; do
		PERF_CONFIG=threads-$threads.config run ours "$PERF" "$@"
		for stream in err out; do
			cmp -s stock.$stream ours.$stream && continue
			diff -a stock.$stream ours.$stream | head -n 12
			echo "std$stream differs with $threads threads"
			return 1
		done
	done
}

# least_share PART ARGUMENT...: print the least percentage for PART, as an expression for awk.
least_share() {
	local share=$walker_share

	[ "$1" = intel_pt ] || { echo "$cache_share"; return; }
	# The ordinary decoder handles the run in which a period ends, and all that precedes a
	# range of time.
	if [[ $* =~ --itrace=[A-Za-z]*i([2-9]|[1-9][0-9]+)i ]]; then
		share+=" * ${BASH_REMATCH[1]} / (${BASH_REMATCH[1]} + 24)"
	fi
	[[ ! $* =~ --itrace=i[0-9]{3}(ns|t) ]] || share+=' * 0.8'
	[[ $* != *--time* ]] || share+=' / 2'
	# Without its timestamps a trace meets the wrong mappings, and each mismatch is walked again.
	[[ ! $* =~ --itrace=[a-zA-Y0-9]*Z ]] || share+=' / 2'
	echo "$share"
}

# is_fast LETTERS COMMAND ARGUMENT...: the parts that LETTERS names, as in modes.list, did
# their share of the work on the fast path.
is_fast() {
	local part fast all

	[ "$1" != - ] || return 0
	PERF_CONFIG=threads-$many.config run verbose "$PERF" "${@:2}" -v ||
		{ [ -n "${may_refuse:-}" ]; return; }
	# Damage can leave no instruction in a range of time.
	[[ -s verbose.out || $* != *--time* ]] || return 0
	for part in intel_pt script report; do
		[[ $1 == *${part:0:1}* ]] || continue
		fast=$(fast_count $part verbose.err) all=$(all_count $part verbose.err)
		prints "$part: [0-9]+ of " grep "^fast path: $part: " verbose.err &&
			holds "$fast >= $all * $(least_share $part "${@:2}") / 100" &&
			holds "$all > 0 || $walker_share == 0" || return
	done
}

# fast_and_as_stock LETTERS COMMAND ARGUMENT...
fast_and_as_stock() {
	as_stock "${@:2}" && is_fast "$@" && return
	echo "to repeat: $made_by$PERF ${*:2} ${input[*]}"
	return 1
}

# check_modes TITLE [STEP [FIRST]]: check the "main" rows of modes.list, and of the others
# those whose number is FIRST modulo STEP. With a STEP of 0, only the main rows run.
check_modes() {
	local step=${2:-1} first=${3:-0} number set fast needs command

	for number in "${!modes[@]}"; do
		read -r set fast needs command <<<"${modes[number]}"
		[ "$set" = main ] || ((step && number % step == first % step)) || continue
		if ! [[ $needs =~ ^[$has-]+$ ]]; then
			skip "$1: $command" 'the recording has no timestamps or no CPU numbers'
		elif [[ $PERF == ?san-perf && $command =~ ^report.*=i[0-9]+ig ]]; then
			skip "$1: $command" "stock sorts call chains by pointers, which a sanitizer moves"
		else
			eval "check \"\$1: \$command\" fast_and_as_stock $fast $command"
		fi
	done
}
