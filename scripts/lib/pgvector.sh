# shellcheck shell=bash
# pgvector as the benchmarks' peer, built for this processor as its own Makefile
# would build it. conda-forge's build is for any x86-64.

# This Debian release has pgvector 0.8.0.
PGVECTOR_SUITE=trixie

# Unpack Debian's source of pgvector into the cache, and print where. apt is
# given sources and lists of its own, so the system's stay as they are.
pgvector_sources() {
	local target=$CACHE/pgvector-$PGVECTOR_SUITE state=$TENSOR_WORK/apt-pgvector apt
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	open_cache
	if [[ ! -d $target ]]; then
		need_packages debian-archive-keyring
		say "About to download pgvector's source from Debian $PGVECTOR_SUITE into $target"
		mkdir -p "$state"/{lists/partial,cache,root}
		echo "deb-src [signed-by=$keyring] http://deb.debian.org/debian $PGVECTOR_SUITE main" \
			>"$state/sources.list"
		apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
			-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache")
		"${apt[@]}" update >&2
		(cd "$state" && "${apt[@]}" source --download-only pgvector >&2)
		tar -x --strip-components=1 -C "$state/root" -f "$state"/pgvector_*.orig.tar.gz
		# PostgreSQL 18 changed two interfaces that the index code uses. No benchmark runs that code.
		sed -i -E -e 's/vacuum_delay_point\(\)/vacuum_delay_point(false)/' \
			-e 's/([a-z>-]+tupdesc)->attrs\[0\]\./TupleDescAttr(\1, 0)->/' "$state"/root/src/*.c
		mv -T "$state/root" "$target"
	fi
	echo "$target"
}

# install_native_pgvector BINDIR
# Put it in place of conda-forge's in a staged installation of the newest server.
# It is compiled for each run, since the cache may have come from another processor.
install_native_pgvector() {
	local sources build=$TENSOR_WORK/pgvector destdir=${1%"$(tools_env)/bin"}
	sources=$(pgvector_sources)
	say "Building pgvector for this processor"
	cp -r "$sources" "$build"
	find "$destdir" -type l -name 'vector*' -delete
	make_for "$NEWEST_VERSION" -C "$build" install DESTDIR="$destdir" >&2
}
