# Checks that includes point one way: from a directory to itself or to one in a lower layer, and
# never in a circle among the modules of one directory. A module is a .c file and its header.
# Give it the C files of src/, gpu/ and onnx/. It prints each edge that breaks a layer, and each circle.

function layer(directories, height,    names, i) {
	for (i = split(directories, names, " "); i > 0; i--)
		heights[names[i]] = height
}

function module_of(path) {
	sub(/^(\.\/)?(src\/)?/, "", path)
	sub(/\.[a-z]+$/, "", path)
	return path
}

# module.c starts every part of the server layer, so it is a layer of its own.
function directory_of(module) {
	if (module == "pg/module")
		return module
	sub(/\/[^\/]*$/, "", module)
	return module
}

function may_include(from, to) {
	if (!(from in heights) || !(to in heights))
		return 0
	# The GPU library is linked with nothing else of ours.
	if (from == "gpu" || to == "gpu")
		return to == from || to == "scalar"
	return to == from || heights[to] < heights[from]
}

function fail(message) {
	print message
	failed = 1
}

function visit(module, trail,    targets, i) {
	if (module in open)
		fail("includes go in a circle: " trail module)
	if (module in seen)
		return
	seen[module] = open[module] = 1
	for (i = split(edges[module], targets, " "); i > 0; i--)
		visit(targets[i], trail module " -> ")
	delete open[module]
}

BEGIN {
	layer("scalar generated", 0)
	layer("kernels gpu install", 1)
	layer("core/base", 2)
	layer("core/formats core/pass", 3)
	layer("core/graph core/offload core/aggregate", 4)
	layer("core/executor core/product", 5)
	layer("core/ops", 6)
	layer("core/ops/elementwise core/ops/shape", 7)
	layer("core/ops/reduce", 8)
	layer("core/ops/linalg core/ops/distance core/ops/signal core/ops/features", 9)
	layer("core/search core/ops/model", 10)
	layer("core/fit", 11)
	layer("pg", 20)
	layer("pg/storage", 21)
	layer("pg/type", 22)
	layer("pg/functions pg/aggregates", 23)
	layer("pg/index pg/batch", 24)
	layer("pg/planner pg/fit", 25)
	layer("pg/module", 26)
	layer("onnx", 30)
	layer("onnx/runtime onnx/text", 31)
	layer("onnx/separation", 32)
	layer("onnx/store", 33)
	layer("onnx/functions", 34)
}

/^#include "/ {
	from = module_of(FILENAME)
	to = module_of(substr($2, 2, length($2) - 2))
	# What is not ours is PostgreSQL's.
	if (to !~ /^(scalar|generated|kernels|core|pg|gpu|onnx)\//)
		to = "pg/PostgreSQL"
	if (!may_include(directory_of(from), directory_of(to)))
		fail(FILENAME ":" FNR ": " directory_of(from) " may not include " $2)
	if (from != to)
		edges[from] = edges[from] " " to
	modules[from]
}

END {
	for (from in modules)
		visit(from, "")
	exit failed
}
