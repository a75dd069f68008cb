/* Running the core with no server: a host on malloc, seeded tensors, and a tally of checks. */
#pragma once

#include "core/base/operation.h"
#include "core/executor/expression.h"
#include "core/graph/program.h"

/* A host with the best kernels and no GPU. */
Host test_host(void);

/* Blocks that the host has handed out and not had back. */
extern long live_blocks;
/* If above 0, the allocation, or the question about interrupts, of that number fails. */
extern long fail_allocation_in;
extern long interrupt_in;

u64 random_bits(void);
void random_restart(u64 seed);

typedef enum Values
{
	VALUES_SMALL, /* from 1 to 10, so that nothing overflows or leaves a domain */
	VALUES_MIXED, /* the same with either sign, and some zeros */
	VALUES_ANY	  /* any bits, with the dtype's edges often among them */
} Values;

/* These exit on failure. The Context holds the tensor. */
Operand random_operand(Context *cx, DType dtype, Shape shape, Values values);
/* The operand of a batch, with VALUES_MIXED in each row. */
Operand random_rows(Context *cx, DType dtype, Shape shape, size_t rows);
Expression *new_expression(Context *cx, const char *text, const Operand *inputs, int count);

/* The highest n of a $n in the program, which has at most nine inputs. */
int count_inputs(const char *text);
bool parse_expression_text(Context *cx, const char *text, int input_count, Expression **made);
/* A cache entry that has room for any conversion. The caller calls conversions_release(). */
CachedOperand new_cached_operand(u64 identity);

/* Parses, evaluates and destroys. The Context holds the result, even if that is a number. */
bool evaluate_text(Context *cx, const char *text, const Operand *inputs, int count, Tensor *result);
bool evaluate_batch_text(Context *cx, const char *text, const Operand *inputs, int count,
						 size_t rows, Tensor *result);
/* The text of a call of one operation on $1, $2 and so on. */
const char *operation_text(int operation);

/*
 * The largest difference, in units of the dtype's precision at the larger of `scale` and the
 * expected value; 0 only for the same bits, any two NaN aside.
 */
f64 distance_in_ulps(const Tensor *got, const Tensor *expected, f64 scale);

f64 seconds_now(void);

void check(bool passed, const char *format, ...) PRINTF_LIKE(2);
/* Counts the checks made since the last call as one test of this name. */
void end_test(const char *name);
/* Prints the closing line and gives the exit status. */
int report_tests(void);
