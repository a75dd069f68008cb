# shellcheck shell=bash
# What every script starts with: strict mode, the directories, and clean-up.
# Sourcing this file brings in the rest of the library.

set -euo pipefail
shopt -s inherit_errexit nullglob
# Under root the servers run as another user, who must read what is made here.
umask 022

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${TENSOR_CACHE:-/var/tmp/tensor-cache-$EUID}
cd "$ROOT"

say() { printf '==> %s\n' "$*" >&2; }

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null; }

# The comment at the head of the running script is its help text.
usage() { sed -n '2,/^$/s/^# \?//p' "$ROOT/scripts/${0##*/}"; }

# The lines of the given files, without comments and blank lines.
list_entries() { sed -e 's/[[:space:]]*#.*//' -e '/^$/d' "$@"; }

# Programs are run from the cache, so one that another user planted is refused.
open_cache() {
	mkdir -p "$CACHE"
	[[ -O $CACHE && ! -L $CACHE ]] || die "$CACHE belongs to someone else; set TENSOR_CACHE"
}

# Make $TENSOR_WORK, which holds this run's servers and staged installations
# and goes away with the script. A script started by another shares its parent's.
open_work() {
	[[ -z ${TENSOR_WORK:-} ]] || return 0
	trap close_work EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
	TENSOR_WORK=$(mktemp -d "${TENSOR_TMPDIR:-/var/tmp}/tensor.XXXXXX")
	export TENSOR_WORK
	chmod 755 "$TENSOR_WORK"
}

close_work() {
	trap '' HUP INT TERM
	[[ -n ${TENSOR_WORK:-} ]] || return 0
	local directory
	for directory in "$TENSOR_WORK"/server.*; do
		stop_server "$directory"
	done
	rm -rf "$TENSOR_WORK"
}

source scripts/lib/packages.sh
source scripts/lib/conda.sh
source scripts/lib/onnx.sh
source scripts/lib/install.sh
source scripts/lib/server.sh
