# shellcheck shell=bash
# Environments from conda-forge, one for each PostgreSQL version, kept in $CACHE.

OLDEST_VERSION=14
NEWEST_VERSION=18

# The package lists name x86-64 compilers.
have_conda() { have micromamba && [[ $(uname -m) == x86_64 ]]; }

# conda_prefix NAME WHEELS PACKAGE...
# Print the prefix of an environment, making it if need be. WHEELS is one word
# that lists packages from PyPI. The prefix holds a digest of both lists, so a
# changed list gets a new environment and checkouts leave each other alone.
conda_prefix() {
	local name=$1 packages=("${@:3}") wheels prefix
	read -ra wheels <<<"$2"
	prefix=$CACHE/$name-$(sha256sum <<<"${packages[*]}${wheels[*]}" | cut -c 1-8)

	open_cache
	(
		flock 9
		[[ ! -e $prefix/.complete ]] || exit 0
		have_conda || die "${packages[0]} comes from conda-forge, which needs micromamba"
		say "About to install from conda-forge into $prefix: ${packages[*]}"
		rm -rf "$prefix"
		micromamba create --quiet --yes --prefix "$prefix" \
			--override-channels --channel conda-forge "${packages[@]}" >&2
		if ((${#wheels[@]})); then
			say "About to install from PyPI into $prefix: ${wheels[*]}"
			"$prefix/bin/python" -m pip install --quiet --root-user-action=ignore "${wheels[@]}" >&2
		fi
		touch "$prefix/.complete"
	) 9>"$prefix.lock"
	echo "$prefix"
}

# conda_env VERSION
# Print the prefix of that server's environment.
conda_env() {
	local version=$1 lists=(scripts/conda/build.txt) packages wheels=()
	((version >= OLDEST_VERSION && version <= NEWEST_VERSION)) ||
		die "PostgreSQL $version is not one of $OLDEST_VERSION to $NEWEST_VERSION"
	if ((version == NEWEST_VERSION)); then
		lists+=(scripts/conda/tools.txt)
		mapfile -t wheels < <(list_entries scripts/conda/{pypi,models}.txt)
	fi
	mapfile -t packages < <(echo "postgresql=$version" && list_entries "${lists[@]}")
	conda_prefix "pg$version" "${wheels[*]}" "${packages[@]}"
}

# The prefix of the environment that has Python, pgvector and the linters.
tools_env() { conda_env "$NEWEST_VERSION"; }

# conda_build_path PREFIX
# Print a PATH that finds the environment's compilers, through ccache if the
# caller's own gcc goes through it.
conda_build_path() {
	local prefix=$1 gcc compiler
	gcc=$(readlink -f "$(command -v gcc)") || true
	if [[ ${gcc##*/} == ccache ]]; then
		mkdir -p "$prefix/ccache"
		for compiler in "$prefix"/bin/*-linux-gnu-{cc,gcc,c++,g++}; do
			ln -sf "$gcc" "$prefix/ccache/${compiler##*/}"
		done
		printf '%s:' "$prefix/ccache"
	fi
	echo "$prefix/bin:$PATH"
}
