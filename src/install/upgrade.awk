# Writes the script that upgrades a release to this version, given their two install scripts.
#
#   awk -f upgrade.awk RELEASED.sql CURRENT.sql [STEPS.sql]
#
# Statements are paired by identity(). In the order of the current script, a new one is copied and a
# changed one goes to alteration(). Then those that are gone go to removal(), last first, when
# nothing of ours uses them any more. Nothing cascades, so a user's dependent object stops the update.
#
# STEPS.sql is written by hand. What follows "@replaces TEXT" stands in for the alteration or removal
# of the released statement that starts with TEXT. What comes before the first such line runs first.
#
# Only released objects are replaced or dropped, and the extension owns those. So an object that
# someone has planted in its schema under a new name makes the upgrade fail, as it would the install.

BEGIN {
	# The options that ALTER ... SET takes on every supported server.
	alterable["OPERATOR"] = "^(RESTRICT|JOIN)$"
	alterable["TYPE"] = "^(RECEIVE|SEND|TYPMOD_IN|TYPMOD_OUT|ANALYZE|SUBSCRIPT|STORAGE)$"
	TEMPLATE_QUOTE = "[$]sql[$]"
}

function refuse(statement, reason) {
	print ARGV[1] ": cannot upgrade, because " reason ": " one_line(statement) >"/dev/stderr"
	failed = 1
}

function one_line(text) {
	gsub(/[ \t]*\n[ \t]*/, " ", text)
	gsub(/  +/, " ", text)
	gsub(/\( /, "(", text)
	sub(/^[ \t]+/, "", text)
	return text
}

# A statement ends with a line that ends with a semicolon, outside $$ quotes. Returns how many.
function split_statements(script, statements,    lines, line_count, i, text, quoted, count) {
	line_count = split(script, lines, "\n")
	for (i = 1; i <= line_count; i++) {
		if (lines[i] ~ /^[ \t]*(--|\\echo|$)/)
			continue
		text = text (text == "" ? "" : "\n") lines[i]
		quoted = (quoted + gsub(/[$][$]/, "&", lines[i])) % 2
		if (!quoted && lines[i] ~ /;$/) {
			statements[++count] = text
			text = ""
		}
	}
	if (text != "")
		refuse(text, "this statement does not end")
	return count
}

# The length of the text up to the end of its first parentheses.
function signature_length(text,    at, character, depth, quoted) {
	for (at = 1; at <= length(text); at++) {
		character = substr(text, at, 1)
		if (character == "'")
			quoted = !quoted
		else if (!quoted && character == "(")
			depth++
		else if (!quoted && character == ")" && --depth == 0)
			break
	}
	return at
}

# Fills `options` from a statement that ends with (NAME = value, FLAG, ...).
function read_options(text, options,    items, i, name) {
	sub(/^[^(]*\(/, "", text)
	sub(/ *\);$/, "", text)
	for (i = split(text, items, / *, */); i > 0; i--) {
		name = items[i]
		sub(/ .*/, "", name)
		options[name] = items[i]
	}
}

# An operator or a type, as ALTER names it.
function altered_object(text,    words, options, operands) {
	split(text, words, " ")
	if (words[2] == "TYPE")
		return "TYPE " words[3]
	read_options(text, options)
	operands = ("LEFTARG" in options ? options["LEFTARG"] : "NONE") ", " options["RIGHTARG"]
	gsub(/(LEFT|RIGHT)ARG = /, "", operands)
	return "OPERATOR " words[3] " (" operands ")"
}

function has_options(text) {
	return text ~ /^CREATE (OPERATOR|TYPE) [^ ]+ \(/
}

# The part of a statement that no upgrade can change.
function identity(statement,    text, size, parts) {
	text = one_line(statement)
	if (text ~ /^CREATE (FUNCTION|AGGREGATE) /) {
		size = signature_length(text)
		if (match(substr(text, size + 1), /^ RETURNS (SETOF )?[^ ]+/))
			size += RLENGTH
		return substr(text, 1, size)
	}
	if (text ~ /^CREATE CAST /)
		return substr(text, 1, signature_length(text))
	if (match(text, /^CREATE (TABLE|VIEW) [^ ]+/))
		return substr(text, 1, RLENGTH)
	if (has_options(text))
		return altered_object(text)
	if (text ~ /^COMMENT ON /)
		return substr(text, 1, index(text, " IS '"))
	if (text ~ /^DO / && split(text, parts, TEMPLATE_QUOTE) == 3)
		return parts[1] parts[3]
	return text
}

function set_options(released, current,    words, before, after, name, names, count, i, changes) {
	split(current, words, " ")
	read_options(released, before)
	read_options(current, after)
	for (name in before)
		if (!(name in after))
			after[name] = name " = NONE"
	for (name in after)
		if (after[name] != before[name] && name !~ alterable[words[2]])
			refuse(released, "its " name " has changed")
	# In a fixed order, which "for (name in after)" does not have.
	count = split(alterable[words[2]], names, /[(|)]/)
	for (i = 2; i < count; i++)
		if (after[names[i]] != before[names[i]])
			changes = changes (changes == "" ? "" : ", ") after[names[i]]
	return changes == "" ? "" : "ALTER " altered_object(current) " SET (" changes ");\n"
}

# What drops the object that a released statement made. Comments and privileges go with their object.
function removal(released,    text) {
	text = one_line(released)
	if (text ~ /^(COMMENT|GRANT|REVOKE) /)
		return ""
	if (text ~ /^CREATE OPERATOR / && has_options(text))
		return "DROP " altered_object(text) ";\n"
	if (text ~ /^CREATE VIEW /)
		return "DROP " substr(identity(text), 8) ";\n"
	if (text !~ /^CREATE (FUNCTION|AGGREGATE|CAST) /)
		refuse(released, "this is gone or has changed")
	text = substr(text, 8, signature_length(text) - 7)
	gsub(/ DEFAULT ('[^']*'|[^,)])+/, "", text)
	return "DROP " text ";\n"
}

# What turns the released form of a statement into the current one.
function alteration(released, current,    text, before, after) {
	text = one_line(current)
	if (has_options(text))
		return set_options(one_line(released), text)
	if (text ~ /^DO /) {
		split(released, before, TEMPLATE_QUOTE)
		split(current, after, TEMPLATE_QUOTE)
		return after[1] "$sql$\n" upgrade(before[2], after[2]) "$sql$" after[3] "\n"
	}
	# A view depends on a cast's function, and not on the cast.
	if (text ~ /^CREATE CAST /)
		return removal(released) current "\n"
	if (text ~ /^CREATE TABLE /)
		refuse(released, "this table has changed")
	if (text ~ /^CREATE /)
		sub(/CREATE /, "CREATE OR REPLACE ", current)
	return current "\n"
}

# The key in `steps` of the step that stands in for a released statement, or "".
function step_for(released,    start) {
	for (start in steps)
		if (start != "" && index(one_line(released), start) == 1) {
			uses[start]++
			return start
		}
	return ""
}

# "CREATE FUNCTION f(" for a function or an aggregate that SQL can call, or else "".
function callable_name(statement,    text) {
	text = identity(statement)
	if (text !~ /^CREATE (FUNCTION|AGGREGATE) / || text ~ /[( ]internal([,)]|$)/)
		return ""
	return substr(text, 1, index(text, "("))
}

function upgrade(released_script, current_script,
	released, released_count, current, current_count, by_identity, kept, added, i, key, step, result) {
	released_count = split_statements(released_script, released)
	current_count = split_statements(current_script, current)
	for (i = 1; i <= released_count; i++)
		by_identity[identity(released[i])] = released[i]
	for (i = 1; i <= current_count; i++) {
		key = identity(current[i])
		kept[key] = 1
		if (!(key in by_identity)) {
			added[callable_name(current[i])] = 1
			result = result current[i] "\n"
		} else if (one_line(by_identity[key]) != one_line(current[i])) {
			step = step_for(by_identity[key])
			result = result (step != "" ? steps[step] : alteration(by_identity[key], current[i]))
		}
	}
	delete added[""]
	for (i = released_count; i >= 1; i--) {
		if (identity(released[i]) in kept)
			continue
		step = step_for(released[i])
		if (step == "" && callable_name(released[i]) in added)
			refuse(released[i], "its successor would lose its privileges")
		result = result (step != "" ? steps[step] : removal(released[i]))
	}
	return result
}

FILENAME != ARGV[3] {
	scripts[FILENAME] = scripts[FILENAME] $0 "\n"
	next
}

/^@replaces / {
	steps[open_step = substr($0, 11)] = ""
	next
}

{ steps[open_step] = steps[open_step] $0 "\n" }

END {
	print "\\echo Use \"ALTER EXTENSION ... UPDATE\" to load this file. \\quit"
	printf "%s%s", steps[""], upgrade(scripts[ARGV[1]], scripts[ARGV[2]])
	for (open_step in steps)
		if (open_step != "" && uses[open_step] != 1)
			refuse(open_step, "a step must name exactly one statement that has changed or is gone")
	exit failed
}
