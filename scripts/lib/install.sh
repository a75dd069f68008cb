# shellcheck shell=bash
# Building the extension for a server, and installing it without touching that
# server's directories.
#
# A SERVER argument is "system", the distribution's, or a major version, which
# comes from conda-forge.

pg_config_of() {
	local prefix
	if [[ $1 == system ]]; then
		system_pg_config
	else
		prefix=$(conda_env "$1")
		echo "$prefix/bin/pg_config"
	fi
}

# make_for SERVER [MAKE-ARGUMENT...]
# Suites run side by side and share build/, so one make runs in the checkout at a time.
make_for() {
	local server=$1 pg_config path=$PATH options=()
	shift
	pg_config=$(pg_config_of "$server")
	if [[ $server != system ]]; then
		path=$(conda_build_path "${pg_config%/bin/pg_config}")
		options+=(with_llvm=no)
	fi
	PATH=$path flock --close "$ROOT" make --silent --no-print-directory --jobs "$(nproc)" \
		PG_CONFIG="$pg_config" "${options[@]}" "$@"
}

# link_missing FROM TO
# Give TO a link to each entry of FROM that it lacks. An installed copy of this
# extension is left out, lest it stand in for a file that the build lost.
link_missing() {
	local entry entries=()
	mkdir -p "$2"
	for entry in "$1"/*; do
		[[ ${entry##*/} == tensor* || -e $2/${entry##*/} || -L $2/${entry##*/} ]] ||
			entries+=("$entry")
	done
	((${#entries[@]} == 0)) || ln -s -t "$2" "${entries[@]}"
}

# relocate_conda_binary FILE DESTDIR DIRECTORY...
# conda patches its prefix into a program over a longer, compiled-in one. That
# defeats PostgreSQL's own relocation, but leaves room to patch a copy again.
relocate_conda_binary() {
	perl -0777 -i -pe '
		BEGIN { ($destdir, @directories) = splice @ARGV, 1; $room = length $destdir }
		for $directory (@directories) {
			s/\Q$directory\E\0{$room}(?=\0)/$destdir$directory/g or die "cannot relocate $directory\n";
		}' "$@"
}

# mirror_server SERVER DESTDIR
# Complete a DESTDIR that holds the extension into a whole installation, and
# print its bindir. PostgreSQL finds its files relative to its real executable,
# so the programs that lead to it are copies; the rest are links. They are made
# after the extension is in place, so nothing is ever written through one.
mirror_server() {
	local destdir=$2 pg_config bindir sharedir pkglibdir directory
	pg_config=$(pg_config_of "$1")
	bindir=$("$pg_config" --bindir)
	sharedir=$("$pg_config" --sharedir)
	pkglibdir=$("$pg_config" --pkglibdir)
	mkdir -p "$destdir$bindir"
	cp "$bindir"/{postgres,initdb,pg_ctl} "$destdir$bindir"
	[[ $1 == system ]] ||
		relocate_conda_binary "$destdir$bindir/postgres" "$destdir" "$sharedir" "$pkglibdir"
	for directory in "$bindir" "$sharedir/extension" "$sharedir" "$pkglibdir"; do
		link_missing "$directory" "$destdir$directory"
	done
	echo "$destdir$bindir"
}

# stage SERVER [MAKE-ARGUMENT...]
# Build and install under $TENSOR_WORK, once a run, and print the bindir.
stage() {
	local server=$1 destdir
	destdir=$TENSOR_WORK/stage-$server-$(sha256sum <<<"$*" | cut -c 1-8)
	shift
	(
		flock 9
		if [[ ! -s $destdir.bindir ]]; then
			say "Building for PostgreSQL ($server) $*"
			rm -rf "$destdir"
			make_for "$server" "$@" >&2
			make_for "$server" "$@" install DESTDIR="$destdir" >&2
			mirror_server "$server" "$destdir" >"$destdir.bindir"
		fi
	) 9>"$destdir.lock"
	cat "$destdir.bindir"
}

commit_sources() { echo "$CACHE/commit-$1"; }

# make_commit COMMIT SERVER [MAKE-ARGUMENT...]
# Run make on the sources as they were at that commit. They and their objects
# stay in the cache, so only the first run compiles them.
make_commit() {
	local commit=$1 server=$2 sources
	sources=$(commit_sources "$commit")
	shift 2
	open_cache
	(
		flock 9
		if [[ ! -e $sources/.complete ]]; then
			git cat-file -e "$commit" || die "this clone lacks commit $commit; run git fetch --unshallow"
			mkdir -p "$sources"
			git archive "$commit" | tar -x -C "$sources"
			touch "$sources/.complete"
		fi
		make_for "$server" -C "$sources" WITH_CUDA=0 WERROR= "$@" >&2
	) 9>"$sources.lock"
}
