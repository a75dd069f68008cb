# shellcheck shell=bash
# Running suites and adding up their counts.
#
# A suite is a command that prints one or more lines "N passed, N failed", to
# which ", N skipped" may be added. One that exits with an error, or counts
# nothing, has failed.

# skip_suite REASON
# End a suite that this machine cannot run. CI must be able to run them all.
skip_suite() {
	if [[ -n ${CI:-} ]]; then
		echo "Not run, which in CI is a failure: $1"
		echo "0 passed, 1 failed"
	else
		echo "Skipped: $1"
		echo "0 passed, 0 failed, 1 skipped"
	fi
	exit 0
}

need_conda() { have_conda || skip_suite "needs micromamba, on x86-64, for conda-forge's packages"; }

# The sums of a log's count lines, as "PASSED FAILED SKIPPED".
add_counts() {
	awk '/^([^ ]+: )?[0-9]+ passed, [0-9]+ failed(, [0-9]+ skipped)?$/ {
		sub(/^[^ ]+: /, ""); passed += $1; failed += $3; skipped += $5
	} END { print passed + 0, failed + 0, skipped + 0 }' "$1"
}

# record_suite DIRECTORY COMMAND NAME
# Run "COMMAND NAME", and leave "PASSED FAILED SKIPPED SECONDS" in DIRECTORY/NAME/counts.
# Making that directory claims the suite, so one that is taken is left alone.
record_suite() {
	local directory=$1/$3 started=$SECONDS status passed failed skipped
	mkdir "$directory" 2>/dev/null || return 0
	# Not "suite || status=$?", which would switch off set -e inside the suite.
	set +e
	(
		set -e
		say "$3"
		"$2" "$3"
	) 2>&1 | tee "$directory/log"
	status=${PIPESTATUS[0]}
	set -e
	read -r passed failed skipped < <(add_counts "$directory/log")
	if ((failed == 0 && (status != 0 || passed + skipped == 0))); then
		failed=1
	fi
	echo "$passed $failed $skipped $((SECONDS - started))" >"$directory/counts"
}

# report_suites DIRECTORY NAME...
# Print a table and the totals, and fail if any suite did.
report_suites() {
	local directory=$1 name passed failed skipped seconds table=() totals=(0 0 0)
	for name in "${@:2}"; do
		read -r passed failed skipped seconds <"$directory/$name/counts"
		table+=("$name" "$passed" "$failed" "$skipped" "$seconds")
		totals=($((totals[0] + passed)) $((totals[1] + failed)) $((totals[2] + skipped)))
	done
	echo
	printf '%-18s %8s %8s %8s %8s\n' suite passed failed skipped seconds "${table[@]}"
	printf '\n%d passed, %d failed, %d skipped\n' "${totals[@]}"
	((totals[1] == 0))
}

# run_suites COMMAND NAME...
# Run "COMMAND NAME" for each name, and report.
run_suites() {
	local directory name
	directory=$(mktemp -d "$TENSOR_WORK/suites.XXXXXX")
	for name in "${@:2}"; do
		record_suite "$directory" "$1" "$name"
	done
	report_suites "$directory" "${@:2}"
}

# As run_suites, but two at a time, with the suite's name on each line of output.
# One lane starts at each end of the list, and they stop where they meet.
run_suites_in_pairs() {
	local command=$1 directory reversed
	shift
	directory=$(mktemp -d "$TENSOR_WORK/suites.XXXXXX")
	mapfile -t reversed < <(printf '%s\n' "$@" | tac)
	lane() {
		local name
		for name; do
			record_suite "$directory" "$command" "$name" | sed -u "s/^/[$name] /"
		done </dev/null >&3 3>&-
	}
	# A pipeline, because a job in the background would ignore Ctrl-C.
	{ lane "$@" | lane "${reversed[@]}"; } 3>&1
	report_suites "$directory" "$@"
}
