# shellcheck shell=bash
# The pg_regress suite, against a throwaway server.

# regress SERVER SETTINGS [MAKE-ARGUMENT...]
# SETTINGS is as for PGOPTIONS, and may be empty.
# The server also gets the VARIABLE=VALUE entries of SERVER_ENV, if that is set.
regress() {
	local server=$1 settings=$2 bindir output status=0
	shift 2
	[[ $server == system ]] || need_conda
	bindir=$(stage "$server" "$@")
	start_server "$bindir" "${SERVER_ENV[@]}"
	output=$PGHOST.out

	# Every run writes results/ and regression.diffs.
	{
		flock 8
		rm -f regression.diffs
		PGOPTIONS=$settings make_for "$server" "$@" installcheck 2>&1 | tee "$output" || status=1
		[[ ! -s regression.diffs ]] || head -n 200 regression.diffs
	} 8>"$TENSOR_WORK/regress.lock"
	stop_server "$PGHOST"
	if grep -E -m 3 -A 30 -f <(list_entries scripts/lib/crash.regex) "$PGHOST/log"; then
		status=1
	fi
	rm -rf "$PGHOST"
	count_regress_results "$output"
	return "$status"
}

# pg_regress speaks TAP since version 16.
count_regress_results() {
	awk '/^ok |\.\.\. ok /         { passed++ }
	     /^not ok |\.\.\. FAILED / { failed++ }
	     END { printf "%d passed, %d failed\n", passed, failed }' "$1"
}
