# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A terminal for the browsers, in a private tmux.

terminal() {
	tmux -S socket -f /dev/null "$@"
}
trap 'terminal kill-server' EXIT

# after KEY... REGEX: the screen comes to match.
after() {
	local screen tries

	(($# == 1)) || terminal send-keys "${@:1:$#-1}"
	for ((tries = 0; tries < 300; tries++)); do
		screen=$(terminal capture-pane -p)
		! [[ $screen =~ ${!#} ]] || return 0
		sleep 0.1
	done
	echo "$screen"
	false
}
