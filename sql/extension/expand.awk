# Expands the install script's sources into plain SQL.
#
#   @for X in a b:c ... @end   repeats the lines between, with {X} as each word in turn; {X.1} and
#                              {X.2} are the parts of a word with colons. Loops nest.
#   --- text                   becomes the COMMENT of the function or aggregate that follows.
#   PURE(symbol)               an IMMUTABLE, PARALLEL SAFE function in C.
#   FUSED(form)                the same, for a form of the executor's program.h, which the planner fuses.
#   STREAMED(symbol)           the same, for one that reads its first argument with stream_arg().
#   IN_C(symbol)               a function in C, for the rest.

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
	text = expand_macro(text, "STREAMED", pure "SUPPORT tensor_stream_support ", "")
	text = expand_macro(text, "IN_C", "", "")
	print text
	statement = statement " " text
	if (text !~ /;$/)
		return
	if (comment != "")
		print_comment()
	statement = ""
}

function substitute(text, depth,    level, parts, count, i) {
	for (level = 1; level <= depth; level++) {
		text = replace(text, "{" names[level] "}", values[level])
		count = split(values[level], parts, ":")
		for (i = 1; i <= count; i++)
			text = replace(text, "{" names[level] "." i "}", parts[i])
	}
	return text
}

function expand(first, last, depth,    at, words, count, i) {
	for (at = first; at <= last; at++) {
		if (!(at in loop_end)) {
			emit(substitute(lines[at], depth))
			continue
		}
		count = split(substitute(lines[at], depth), words, " ")
		for (i = 4; i <= count; i++) {
			names[depth + 1] = words[2]
			values[depth + 1] = words[i]
			expand(at + 1, loop_end[at] - 1, depth + 1)
		}
		at = loop_end[at]
	}
}

{ lines[NR] = $0 }
/^@for / { open_loops[++open_count] = NR }
/^@end/ { loop_end[open_loops[open_count--]] = NR }

END {
	pure = "IMMUTABLE PARALLEL SAFE "
	print "\\echo Use \"CREATE EXTENSION\" to load this file. \\quit"
	expand(1, NR, 0)
}
