/* Reading the equation of an einsum, which is untrusted text. */
#include "core/ops/linalg/equation.h"

#include "core/base/ascii.h"

/* Enough for the most operands at the highest rank, with a space after every label. */
#define MAX_EQUATION_BYTES 4096
#define NO_ELLIPSIS (-1)

typedef struct Reader
{
	Context *cx;
	const char *start;
	const char *at;
	const char *end;
} Reader;

/* The letters of one operand or of the output, and how many of them come before its "...". */
typedef struct Subscripts
{
	Labels letters;
	int ellipsis;
} Subscripts;

typedef struct LabelName
{
	char text[8];
} LabelName;

static LabelName
label_name(int label)
{
	LabelName name = {"..."};

	if (label < LETTER_LABELS)
		name = (LabelName){{(char) (label < 26 ? 'A' + label : 'a' + label - 26)}};
	return name;
}

/* -1 if the character is not a letter. */
static int
label_of(char letter)
{
	return letter >= 'A' && letter <= 'Z'	? letter - 'A'
		   : letter >= 'a' && letter <= 'z' ? letter - 'a' + 26
											: -1;
}

/* Sets the error's message. The caller says what is wrong in its detail. */
static Context *
invalid_equation(const Reader *in)
{
	error_set(in->cx, STATUS_PARAMETER, "invalid einsum equation \"%s\"",
			  excerpt(in->start, (size_t) (in->end - in->start)).text);
	return in->cx;
}

static bool
fail_unexpected(const Reader *in)
{
	return FAIL_DETAIL(invalid_equation(in), "Position %td has an unexpected \"%s\".",
					   in->at - in->start + 1, excerpt(in->at, 1).text);
}

static bool
accept(Reader *in, const char *token)
{
	size_t length = strlen(token);

	while (in->at < in->end && is_space(*in->at))
		in->at++;
	TRY((size_t) (in->end - in->at) >= length && memcmp(in->at, token, length) == 0);
	in->at += length;
	return true;
}

static bool
read_subscripts(Reader *in, Subscripts *subscripts)
{
	Labels *letters = &subscripts->letters;

	*subscripts = (Subscripts){.ellipsis = NO_ELLIPSIS};
	for (;;)
	{
		if (accept(in, "..."))
		{
			if (subscripts->ellipsis != NO_ELLIPSIS)
				return FAIL_DETAIL(invalid_equation(in), "A tensor can have only one \"...\".");
			subscripts->ellipsis = letters->count;
		}
		else if (in->at < in->end && label_of(*in->at) >= 0)
		{
			TRY(shape_check_rank(in->cx, letters->count + 1));
			letters->items[letters->count++] = (u8) label_of(*in->at++);
		}
		else
			return true;
	}
}

/* Reads all of the text. `*has_output` says whether it has "->". */
static bool
read_all_subscripts(Reader *in, int operand_count, Subscripts *operands, Subscripts *output,
					bool *has_output)
{
	Subscripts spare;
	int count = 0;

	do
	{
		TRY(read_subscripts(in, count < operand_count ? &operands[count] : &spare));
		count++;
	} while (accept(in, ","));
	*has_output = accept(in, "->");
	TRY(!*has_output || read_subscripts(in, output));
	TRY(in->at == in->end || fail_unexpected(in));
	return count == operand_count ||
		   FAIL_DETAIL(invalid_equation(in), "Its number of operands is %d, and the call's is %d.",
					   count, operand_count);
}

/* The axes of an ellipsis take the last labels, so that they line up as in broadcasting. */
static Labels
labels_of(const Subscripts *subscripts, int ellipsis_rank)
{
	Labels labels = {0};

	for (int i = 0; i <= subscripts->letters.count; i++)
	{
		for (int left = ellipsis_rank; i == subscripts->ellipsis && left > 0; left--)
			labels.items[labels.count++] = (u8) (LABEL_COUNT - left);
		if (i < subscripts->letters.count)
			labels.items[labels.count++] = subscripts->letters.items[i];
	}
	return labels;
}

/* Between operands a length of 1 broadcasts. Within one, a repeated label takes a diagonal. */
static bool
note_lengths(Context *cx, Equation *equation, int operand, const Shape *shape)
{
	const Labels *labels = &equation->operands[operand];

	for (int axis = 0; axis < shape->rank; axis++)
	{
		int label = labels->items[axis];
		i32 length = shape->lengths[axis];
		int first = (int) ((const u8 *) memchr(labels->items, label, MAX_RANK) - labels->items);
		i32 other = first < axis ? shape->lengths[first] : equation->lengths[label];

		if (length != other && (first < axis || (length != 1 && other != 1)))
		{
			error_set(cx, STATUS_DATA, "einsum label \"%s\" has the lengths %d and %d",
					  label_name(label).text, other, length);
			return FAIL_DETAIL(cx, "Operand %d has shape %s.", operand + 1, shape_text(shape).text);
		}
		if (length != 1)
			equation->lengths[label] = length;
	}
	return true;
}

static bool
check_output(const Reader *in, const Subscripts *output, const int *uses)
{
	LabelSet seen = 0;

	for (int i = 0; i < output->letters.count; i++)
	{
		int label = output->letters.items[i];

		if (uses[label] == 0 || (seen & label_set_of(label)) != 0)
			return FAIL_DETAIL(invalid_equation(in), "The output's label \"%s\" is %s.",
							   label_name(label).text,
							   uses[label] == 0 ? "in no operand" : "repeated");
		seen |= label_set_of(label);
	}
	return true;
}

/* The axes of "...", and then the letters that are used once, in order. */
static bool
imply_output(Context *cx, const int *uses, Subscripts *output)
{
	*output = (Subscripts){.ellipsis = 0};
	for (int label = 0; label < LETTER_LABELS; label++)
		if (uses[label] == 1)
		{
			TRY(shape_check_rank(cx, output->letters.count + 1));
			output->letters.items[output->letters.count++] = (u8) label;
		}
	return true;
}

bool
equation_read(Context *cx, const char *text, size_t length, const Operand *const *operands,
			  int operand_count, Equation *equation)
{
	Reader in = {cx, text, text, text + length};
	Subscripts given[MAX_ARGUMENTS] = {0};
	Subscripts output = {0};
	int uses[LETTER_LABELS] = {0};
	int ellipsis_rank = 0;
	bool has_output = false;

	if (length > MAX_EQUATION_BYTES)
		return FAIL(cx, STATUS_LIMIT, "an einsum equation can have at most %d bytes",
					MAX_EQUATION_BYTES);
	TRY(read_all_subscripts(&in, operand_count, given, &output, &has_output));
	for (int i = 0; i < operand_count; i++)
		for (int at = 0; at < given[i].letters.count; at++)
			uses[given[i].letters.items[at]]++;
	TRY(has_output ? check_output(&in, &output, uses) : imply_output(cx, uses, &output));

	equation->operand_count = operand_count;
	for (int label = 0; label < LABEL_COUNT; label++)
		equation->lengths[label] = 1;
	for (int i = 0; i < operand_count; i++)
	{
		const Shape *shape = &operands[i]->tensor.shape;
		int unlabelled = shape->rank - given[i].letters.count;

		if (unlabelled < 0 || (unlabelled > 0 && given[i].ellipsis == NO_ELLIPSIS))
			return FAIL(cx, STATUS_DATA,
						"operand %d of einsum has shape %s, but its number of labels is %d", i + 1,
						shape_text(shape).text, given[i].letters.count);
		equation->operands[i] = labels_of(&given[i], unlabelled);
		ellipsis_rank = GREATER(ellipsis_rank, unlabelled);
		TRY(note_lengths(cx, equation, i, shape));
	}
	if (ellipsis_rank > 0 && output.ellipsis == NO_ELLIPSIS)
		return FAIL_DETAIL(invalid_equation(&in),
						   "The output needs \"...\" too, since that stands for some axes.");
	TRY(shape_check_rank(cx, output.letters.count + ellipsis_rank));
	equation->output = labels_of(&output, ellipsis_rank);
	return true;
}
