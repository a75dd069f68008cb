#!/usr/bin/env bash
# Run fuzzers from the seeds that they write themselves, and count those that found nothing.
#
#   run.sh PROGRAMS_DIRECTORY RUNS_DIRECTORY SECONDS|check NAME...
set -euo pipefail

programs=$1 runs=$2 length=$3
shift 3
passed=0 failed=0

for name; do
	corpus=$runs/$name-corpus
	options=(-max_total_time="$length")
	if [[ $length == check ]]; then
		corpus=$runs/$name-check
		options=(-seed=1 -runs=30000 -reload=0)
		rm -rf "$corpus"
	fi
	mkdir -p "$corpus"
	if FUZZ_SEEDS=$corpus UBSAN_OPTIONS=print_stacktrace=1 "$programs/$name" "${options[@]}" \
		-max_len=2048 -timeout=60 -artifact_prefix="$runs/$name-" "$corpus" >"$corpus.log" 2>&1; then
		echo "ok: $name ($(grep DONE "$corpus.log" | tr -s '\t ' ' '))"
		passed=$((passed + 1))
	else
		grep -v '^#[0-9]' "$corpus.log" | tail -n 70
		echo "FAILED: $name"
		failed=$((failed + 1))
	fi
done

echo "$passed passed, $failed failed"
((failed == 0))
