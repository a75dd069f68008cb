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

# run_suites COMMAND NAME...
# Run "COMMAND NAME" for each name, then print a table and the totals.
run_suites() {
	local command=$1 name log status started passed failed skipped table=() totals=(0 0 0)
	shift
	log=$(mktemp "$TENSOR_WORK/log.XXXXXX")
	for name; do
		say "$name"
		started=$SECONDS
		# Not "suite || status=$?", which would switch off set -e inside the suite.
		set +e
		(
			set -e
			"$command" "$name"
		) 2>&1 | tee "$log"
		status=${PIPESTATUS[0]}
		set -e
		read -r passed failed skipped < <(add_counts "$log")
		if ((failed == 0 && (status != 0 || passed + skipped == 0))); then
			failed=1
		fi
		table+=("$name" "$passed" "$failed" "$skipped" $((SECONDS - started)))
		totals=($((totals[0] + passed)) $((totals[1] + failed)) $((totals[2] + skipped)))
	done
	echo
	printf '%-18s %8s %8s %8s %8s\n' suite passed failed skipped seconds "${table[@]}"
	printf '\n%d passed, %d failed, %d skipped\n' "${totals[@]}"
	((totals[1] == 0))
}
