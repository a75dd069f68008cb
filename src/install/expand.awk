# Expands an install script's sources into plain SQL. A statement's semicolon ends its line.
#
#   @for X in a b ... @end     repeats the lines between, with {X} as each word in turn. Loops nest.
#   @for X(name:cost) in a:1   the same for words with fields, which are {X.name} and {X.cost}.
#   --- text                   becomes the COMMENT of the function or aggregate that follows.
#   PURE(symbol)               an IMMUTABLE, PARALLEL SAFE function in C.
#   FUSED(operator)            the same, for an operator of src/core/ops, which the planner fuses.
#   SIZED(symbol)              the same, for a function whose cost follows its tensors' sizes.
#   IN_C(symbol)               a function in C, for the rest.
#
# Any other name in braces is an error, so write an array of one word as '{"word"}'.

function fail(at, message) {
	print places[at] ": " message >"/dev/stderr"
	failed = 1
	exit 1
}

function replace(text, from, to,    at, result) {
	while ((at = index(text, from)) > 0) {
		result = result substr(text, 1, at - 1) to
		text = substr(text, at + length(from))
	}
	return result text
}

function expand_macro(text, macro, before, prefix,    symbol) {
	if (!match(text, macro "\\([a-z0-9_]+\\)"))
		return text
	symbol = substr(text, RSTART + length(macro) + 1, RLENGTH - length(macro) - 2)
	return substr(text, 1, RSTART - 1) "LANGUAGE c " before "AS 'MODULE_PATHNAME', '" prefix symbol "'" \
		substr(text, RSTART + RLENGTH)
}

function print_comment(    signature) {
	match(statement, /(FUNCTION|AGGREGATE) [^(]+\([^)]*\)/)
	signature = substr(statement, RSTART, RLENGTH)
	gsub(/ DEFAULT [^,)]+/, "", signature)
	print "COMMENT ON " signature " IS '" replace(comment, "'", "''") "';"
	comment = ""
}

function emit(text) {
	if (text ~ /^--- /)
		comment = comment (comment == "" ? "" : " ") substr(text, 5)
	if (text ~ /^--/ || text == "")
		return
	text = expand_macro(text, "PURE", pure, "")
	text = expand_macro(text, "FUSED", pure "SUPPORT tensor_fusion_support ", "tensor_form_")
	text = expand_macro(text, "SIZED", pure "SUPPORT tensor_cost_support ", "")
	text = expand_macro(text, "IN_C", "", "")
	print text
	statement = statement " " text
	if (text !~ /;$/)
		return
	if (comment != "")
		print_comment()
	statement = ""
}

# Line `at`, with the value of each {X} and {X.field} in its place.
function substitute(at,    text, result, name) {
	text = lines[at]
	while (match(text, /[{][A-Za-z_][A-Za-z0-9_.]*[}]/)) {
		name = substr(text, RSTART + 1, RLENGTH - 2)
		if (!(name in values))
			fail(at, "unknown name or field {" name "}")
		result = result substr(text, 1, RSTART - 1) values[name]
		text = substr(text, RSTART + RLENGTH)
	}
	return result text
}

# Fills `names` with what a loop's variable defines: X, or X.name and X.cost. Returns how many.
function loop_names(variable, names,    parts, count, i) {
	count = split(variable, parts, /[(:)]/)
	names[1] = variable
	for (i = 2; i < count; i++)
		names[i - 1] = parts[1] "." parts[i]
	return count == 1 ? 1 : count - 2
}

function expand_loop(at,    words, word_count, names, name_count, parts, i, j) {
	word_count = split(substitute(at), words, " ")
	name_count = loop_names(words[2], names)
	for (j = 1; j <= name_count; j++) {
		if (names[j] in values)
			fail(at, "{" names[j] "} is already defined")
		values[names[j]] = ""
	}
	for (i = 4; i <= word_count; i++) {
		if (split(words[i], parts, ":") != name_count)
			fail(at, "\"" words[i] "\" does not have the fields of " words[2])
		for (j = 1; j <= name_count; j++)
			values[names[j]] = parts[j]
		expand(at + 1, loop_end[at] - 1)
	}
	for (j = 1; j <= name_count; j++)
		delete values[names[j]]
}

function expand(first, last,    at) {
	for (at = first; at <= last; at++) {
		if (at in loop_end) {
			expand_loop(at)
			at = loop_end[at]
		} else if (lines[at] !~ /^--( |$)/)
			emit(substitute(at))
	}
}

{
	lines[NR] = $0
	places[NR] = FILENAME ":" FNR
}

/^@for [A-Z_]+(\([a-z_]+(:[a-z_]+)*\))? in +[^ ]/ {
	open_loops[++open_count] = NR
	next
}

/^@end$/ && open_count > 0 {
	loop_end[open_loops[open_count--]] = NR
	next
}

/^@/ { fail(NR, "expected \"@for NAME in WORD...\", or the @end of an open loop") }

END {
	if (failed)
		exit 1
	if (open_count > 0)
		fail(open_loops[open_count], "this loop has no @end")
	pure = "IMMUTABLE PARALLEL SAFE "
	print "\\echo Use \"CREATE EXTENSION\" to load this file. \\quit"
	expand(1, NR)
}
