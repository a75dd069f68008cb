# shellcheck shell=bash
# Throwaway servers for the shell scripts. test/harness has Python's.

# PostgreSQL refuses root. "nobody" can reach no real cluster, as "postgres" could.
as_server_user() {
	if ((EUID == 0)); then
		setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"
	else
		"$@"
	fi
}

# start_server BINDIR [VARIABLE=VALUE...]
# Start a new cluster with that environment, and point libpq at it. $PGHOST is
# its directory, which holds the socket, data/ and log.
start_server() {
	local bindir=$1
	shift
	local name
	for name in "${!PG@}"; do
		[[ $name == PG_CONFIG ]] || unset "$name"
	done
	PGHOST=$(mktemp -d "$TENSOR_WORK/server.XXXXXX")
	export PGHOST PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
	((EUID != 0)) || chown nobody: "$PGHOST"
	(
		# The checkout may be closed to the server's user.
		cd "$PGHOST" || exit
		as_server_user "$bindir/initdb" --pgdata data --username postgres --auth trust \
			--encoding UTF8 --no-locale --no-sync >/dev/null
		cat "$ROOT/scripts/lib/postgresql.conf" - >>data/postgresql.conf \
			<<<"unix_socket_directories = '$PGHOST'"
		as_server_user env "$@" "$bindir/pg_ctl" start --silent --pgdata data --log log || {
			cat log >&2
			die "the server did not start"
		}
	)
}

# stop_server DIRECTORY
stop_server() {
	local pid tries
	pid=$(head -n 1 "$1/data/postmaster.pid" 2>/dev/null) || return 0
	# A killed server leaves its file behind, and its number may be reused.
	[[ $(readlink "/proc/$pid/cwd") -ef $1/data ]] || return 0
	kill -QUIT "$pid" 2>/dev/null || return 0
	for ((tries = 0; tries < 200; tries++)); do
		[[ -e $1/data/postmaster.pid ]] || return 0
		sleep 0.05
	done
}
