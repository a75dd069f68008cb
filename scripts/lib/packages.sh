# shellcheck shell=bash
# Installing the distribution's packages, as root or through sudo.

package_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif have sudo; then
		sudo "$@"
	else
		die "installing packages needs root or sudo"
	fi
}

# need_packages [COMMAND:]PACKAGE...
# Announce and install those that are missing. With a COMMAND, any program of
# that name on PATH will do, wherever it came from.
need_packages() {
	local entry missing=()
	if ! have apt-get; then
		say "Not Debian or Ubuntu; assuming that these are present: ${*#*:}"
		return
	fi
	for entry; do
		if [[ $entry == *:* ]]; then
			have "${entry%%:*}" || missing+=("${entry#*:}")
		else
			package_installed "$entry" || missing+=("$entry")
		fi
	done
	((${#missing[@]})) || return 0

	say "About to install with apt-get: ${missing[*]}"
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
	open_cache
	# apt waits for another install, but not for another update.
	(
		flock 9
		# One unreachable third-party source fails the update but not the install.
		as_root "${apt[@]}" update >&2 || say "apt-get update failed; trying the lists at hand"
		as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
	) 9>"$CACHE/apt.lock"
}

# The major version of the newest packaged server, if there is one.
packaged_server_version() {
	local postgres
	for postgres in /usr/lib/postgresql/*/bin/postgres; do
		basename "${postgres%/bin/postgres}"
	done | sort -n | tail -n 1
}

# Install a server and all that the build needs, and print the server's
# pg_config. PG_CONFIG names another server to use.
system_pg_config() {
	local version build=(gcc g++ make pkg-config:pkg-config libsleef-dev libfast-float-dev libopenblas-dev)
	if [[ -n ${PG_CONFIG:-} ]] || ! have apt-get; then
		need_packages "${build[@]}"
		command -v "${PG_CONFIG:-pg_config}" || die "pg_config not found; set PG_CONFIG"
		return
	fi
	[[ -n $(packaged_server_version) ]] || need_packages postgresql
	version=$(packaged_server_version)
	need_packages "postgresql-server-dev-$version" "${build[@]}"
	echo "/usr/lib/postgresql/$version/bin/pg_config"
}

# unpack_packages ARCHITECTURE PACKAGE...
# Unpack packages into the cache, and print where. apt is given lists of its
# own, so this needs no root, and the system's architectures stay as they are.
unpack_packages() {
	local architecture=$1 target=$CACHE/$1-$2 state=$TENSOR_WORK/apt-$1 apt package
	shift
	open_cache
	if [[ ! -d $target ]]; then
		say "About to download for $architecture and unpack into $target: $*"
		apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
			-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache")
		mkdir -p "$state"/{lists/partial,cache,root}
		"${apt[@]}" update >&2 || true
		(cd "$state" && "${apt[@]}" download "$@" >&2) || return
		for package in "$state"/*.deb; do
			dpkg -x "$package" "$state/root" || return
		done
		mv -T "$state/root" "$target" || return
	fi
	echo "$target"
}
