# shellcheck shell=bash
# ONNX Runtime for tensor_onnx.

ONNXRUNTIME_VERSION=$(sed -n 's/^onnxruntime==//p' scripts/conda/models.txt)
# A header works with any later library.
ONNXRUNTIME_HEADER_VERSION=1.24.2

# fetch_onnxruntime_library DIRECTORY
fetch_onnxruntime_library() {
	local wheel
	need_packages pip3:python3-pip
	say "About to download ONNX Runtime $ONNXRUNTIME_VERSION from PyPI"
	wheel=$(mktemp -d "$TENSOR_WORK/wheel.XXXXXX")
	# The library is the same for every Python.
	PIP_ROOT_USER_ACTION=ignore pip3 install --quiet --no-deps --no-compile --only-binary :all: --python-version 3.12 \
		--target "$wheel" "onnxruntime==$ONNXRUNTIME_VERSION" >&2
	install -D -m 644 -t "$1/lib" "$wheel/onnxruntime/capi/libonnxruntime"*
	install -D -m 644 -t "$1/share/doc/onnxruntime" "$wheel/onnxruntime/"{LICENSE,ThirdPartyNotices.txt}
	ln -sf "libonnxruntime.so.$ONNXRUNTIME_VERSION" "$1/lib/libonnxruntime.so.1"
}

# fetch_onnxruntime_header DIRECTORY
fetch_onnxruntime_header() {
	local prefix
	have micromamba || die "ONNX Runtime's header comes from conda-forge, which needs micromamba"
	need_packages libutf8proc-dev
	say "About to download the header of ONNX Runtime $ONNXRUNTIME_HEADER_VERSION from conda-forge"
	prefix=$(mktemp -d "$TENSOR_WORK/header.XXXXXX")/prefix
	micromamba create --quiet --yes --no-deps --prefix "$prefix" --override-channels \
		--channel conda-forge "onnxruntime-cpp=$ONNXRUNTIME_HEADER_VERSION=*_cpu" >&2
	install -D -m 644 -t "$1/include/onnxruntime" \
		"$prefix/include/onnxruntime/core/session/onnxruntime_"{c_api,ep_c_api}.h
}

# Export ONNXRUNTIME, so that every build of this run includes tensor_onnx. Unless
# the caller has set it, it names a copy in the cache.
use_onnxruntime() {
	# Python's copy would otherwise upload usage data.
	export ORT_DISABLE_TELEMETRY=1
	need_packages libutf8proc-dev
	[[ -z ${ONNXRUNTIME:-} ]] || return 0
	export ONNXRUNTIME=$CACHE/onnxruntime-$ONNXRUNTIME_VERSION-$ONNXRUNTIME_HEADER_VERSION
	open_cache
	(
		flock 9
		[[ ! -e $ONNXRUNTIME/.complete ]] || exit 0
		scripts/fetch-onnxruntime "$ONNXRUNTIME"
		touch "$ONNXRUNTIME/.complete"
	) 9>"$ONNXRUNTIME.lock"
}
