/*
 * Fuzzes the equations of einsum. The operands are ones, with a rank that suits their subscripts
 * and two entries on each axis. So every element of the result must be the same power of two.
 */
#include "fuzz/fuzz.h"

#define MAX_OPERANDS 8

/* The rank of the next operand, in which "..." stands for two axes. Moves past its comma. */
static int
next_rank(const char **at, const char *end)
{
	int letters = 0;
	int dots = 0;

	for (; *at < end && **at != ',' && **at != '-'; ++*at)
	{
		letters += (**at | 0x20) >= 'a' && (**at | 0x20) <= 'z';
		dots += **at == '.';
	}
	return LESSER(letters + (dots > 0 ? 2 : 0), 6);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	const char *at = (const char *) data;
	const char *end = at + size;
	Operand inputs[1 + MAX_OPERANDS] = {0};
	char program[64] = "einsum($1";
	char *written = strchr(program, '\0');
	int count = 1;
	Tensor result;

	operand_set_text(&inputs[0], at, size, 1);
	do
	{
		Shape shape = {next_rank(&at, end), {2, 2, 2, 2, 2, 2}};

		inputs[count].kind = OPERAND_TENSOR;
		TRY(tensor_filled(cx, DT_f64, &shape, &(Element){.as_f64 = 1}, &inputs[count++].tensor));
		written = stpcpy(written, (char[]){',', '$', (char) ('0' + count), '\0'});
	} while (count <= MAX_OPERANDS && at < end && *at++ == ',');
	stpcpy(written, ")");
	TRY(evaluate_text(cx, program, inputs, count, &result));

	const f64 *elements = result.data;

	for (size_t i = 0; i < result.count; i++)
		INSIST(elements[i] == ldexp(1, ilogb(elements[0])));
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const equations[] = {
		"ij,jk->ik",		  "ii", "...i, ...i -> ...", "bij,bjk,k->ib", "aB...c",
		"a,b,c,d,ab,cd,ad->", ",",
	};

	add_text_seeds(equations, COUNT_OF(equations));
	return true;
}
