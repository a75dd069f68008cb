/*
 * A program: an expression over numbered inputs, before any dtype or shape is known. A lone
 * `a + b` and a fused chain are both programs.
 */
#pragma once

#include "core/base/dtype.h"

#define MAX_INPUTS 64
#define MAX_CALLS 32
#define MAX_FORM_ARITY 5
/* A call makes at most two nodes, and may name a dtype. */
#define MAX_NODES (MAX_INPUTS + 3 * MAX_CALLS)

/*
 * The functions that a program can call, other than the operations: X(name, required, roles).
 * Each has the arguments of the SQL function of its name, whose roles are:
 *
 *	T	a tensor or a number			v	a fill value: a number, or text that is one
 *	s	a tensor, for its header only	d	a dtype
 *	n	a number, or NULL				e	a dtype, or NULL
 *	f	a flag or an integer			a	a list of axes
 */
#define FORM_TABLE(X)                                               \
	X(astype, 2, "Tdf")                                             \
	X(coerce, 3, "Tff") /* to a type modifier, explicitly or not */ \
	X(fill_like, 2, "sve")                                          \
	X(full_like, 2, "sve")                                          \
	X(zeros_like, 1, "se")                                          \
	X(ones_like, 1, "se")                                           \
	X(transpose, 1, "Ta")                                           \
	X(matmul, 2, "TT")                                              \
	X(gemm, 3, "TTTff")                                             \
	X(linear, 2, "TTT")                                             \
	X(outer_product, 2, "TT")

/* clang-format off */
#define FORM_CODE(name, ...) FORM_##name,
/* The operations are forms too, under their own codes. */
typedef enum FormCode
{
	FORM_LAST_OPERATION = OPERATION_COUNT - 1,
	FORM_TABLE(FORM_CODE)
	FORM_COUNT,
	NODE_INPUT,
	NODE_DTYPE, /* a dtype named in the text; its code is args[0] */
	NODE_BIAS	/* linear()'s addition: (product, bias, weights) */
} FormCode;
/* clang-format on */

typedef struct Form
{
	const char *name;
	int required;
	int arity;
	const char *roles;
	Rule rule; /* of an operation */
	int cost;
} Form;

extern const Form forms[FORM_COUNT];

typedef struct Infix
{
	const char *symbol;
	int form;
	int precedence;
} Infix;

/* NULL if the form is not written with an operator. */
const Infix *operator_of_form(int form);

#define NO_NODE (-1)

typedef struct ProgramNode
{
	i16 form;
	i16 args[MAX_ARITY]; /* earlier nodes, or NO_NODE */
} ProgramNode;

/* The first nodes are the inputs. Equal sub-expressions share a node. */
typedef struct Program
{
	int input_count;
	int node_count;
	int root;
	char roles[MAX_INPUTS];
	ProgramNode nodes[MAX_NODES];
} Program;

static inline bool
role_is_tensor(char role)
{
	return role == 'T' || role == 's';
}

/* A NULL in any other role makes the result NULL. */
static inline bool
role_is_optional(char role)
{
	return role == 'n' || role == 'e';
}

static inline bool
form_is_fill(int form)
{
	return form >= FORM_fill_like && form <= FORM_ones_like;
}

static inline bool
form_is_product(int form)
{
	return form >= FORM_matmul && form <= FORM_outer_product;
}

bool program_has_product(const Program *program);

/* Building: start, then add nodes. The root is the last one asked for. */
bool program_start(Context *cx, Program *program, int input_count);
int program_add_dtype(Program *program, DType dtype);
bool program_add_call(Context *cx, Program *program, int form, const int *args, int count,
					  int *node);

/* One call whose arguments are the inputs. */
bool program_of_form(Context *cx, Program *program, int form, int input_count);
/* From text such as `exp($1 - $2) * $3` or `astype($1, float16)`, which is untrusted. */
bool program_parse(Context *cx, Program *program, const char *text, size_t length, int input_count);
