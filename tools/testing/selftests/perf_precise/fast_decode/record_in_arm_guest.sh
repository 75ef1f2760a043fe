#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_in_arm_guest.sh NAME FILE...
# The part of record.sh that runs in the Arm guest. Stock perf records NAME.new, of
# compressing the files.

set -eu

compress /dev/null >/dev/null
stock-perf record -o /dev/shm/data -e cs_etm//u -m ,64M compress "${@:2}" >/dev/null 2>"$1.log" ||
	{ cat "$1.log"; exit 1; }
cp /dev/shm/data "$1.new"
