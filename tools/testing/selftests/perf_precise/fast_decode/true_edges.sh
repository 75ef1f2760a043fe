#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf flow edges on traces of gzip from the model, against the truth log.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/pt_model/common.sh
. "$(dirname "$0")/../pt_model/common.sh"

PATH=$selftests/pt_model:$PATH
plan plain -e intel_pt/psb_period=0/u gzip -kf input
plan cyc --per-thread -e intel_pt/cyc,noretcomp,psb_period=0/u gzip -kf input
boot --cpu icelake

printf '[itrace]\nthreads = 3\nchunk-size = 3000\n' >chunks.config
export PERF_CONFIG=chunks.config

has_true_edges() {
	stock-perf script -i "$1.data" --no-itrace --show-mmap-events -F pid >mappings &&
		perf flow edges -i "$1.data" --csv >edges.csv &&
		true_edges.py "$1.truth" mappings edges.csv
}

has_true_total() {
	equal "$(perf flow edges -i "$1.data" --summary --csv | awk -F , 'END { print $1 }')" \
		"$(truth_insns "$1" | wc -l)"
}

for name in plain cyc; do
	check "$name: each edge" has_true_edges $name
	check "$name: the instructions" has_true_total $name
done
finish
