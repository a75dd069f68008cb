/* An argument of an operator: an input of a graph, an attribute, or the value of a node. */
#pragma once

#include "core/base/number.h"

/* A copy of an operand's data in the dtype and layout that some kernel wants. */
typedef struct CachedConversion
{
	struct CachedConversion *next;
	DType dtype;
	/* 0 for the operand's own layout. Whoever makes another layout chooses its number. */
	u64 layout;
	/* On a cache line's boundary. */
	void *data;
} CachedConversion;

/*
 * Goes with an operand that the caller knows to be the same from call to call, and keeps its
 * conversions. The caller frees them when the operand changes.
 */
typedef struct CachedOperand
{
	/* Never 0, and never used again for other data. */
	u64 identity;
	void *pool;
	/* Counts more bytes against the caller's limit, or returns false. NULL keeps no conversions. */
	bool (*reserve)(struct CachedOperand *cached, size_t bytes);
	CachedConversion *conversions;
} CachedOperand;

typedef enum OperandKind
{
	OPERAND_ABSENT,
	OPERAND_TENSOR,
	/* `tensor` is of rank 0, and its data is `element`. */
	OPERAND_NUMBER,
	/* An integer, a flag or a dtype in `element`, or a list of integers in `tensor.shape`. */
	OPERAND_OPTION
} OperandKind;

typedef struct Operand
{
	OperandKind kind;
	/* The caller will not change this operand again. */
	bool is_constant;
	/* The tensor is a private copy that was made for this call, so a result may take its place. */
	bool may_overwrite;
	/* The data holds a value of this dtype and shape for each row of a batch, end to end. */
	bool is_batched;
	/* A matrix whose data is that of its transpose. Only products get such an operand. */
	bool is_transposed;
	Tensor tensor;
	CachedOperand *cached;
	/* For a tensor whose data has not been fetched: what the Host's read_part() takes. */
	const void *unfetched;
	Element element;
	Number number;
} Operand;

/* Its dtype is int64 for an integer that fits, and float64 for any other number. */
void operand_set_number(Operand *operand, const Number *number);
void operand_set_option(Operand *operand, i64 value);
void operand_set_list(Operand *operand, const Shape *list);

static inline i64
option_or(const Operand *operand, i64 if_absent)
{
	return operand->kind == OPERAND_OPTION ? operand->element.as_i64 : if_absent;
}

/* For an option that SQL passes as an integer. A larger one from a program saturates. */
static inline i32
option_i32(const Operand *operand, i32 if_absent)
{
	return (i32) GREATER(LESSER(option_or(operand, if_absent), INT32_MAX), INT32_MIN);
}

static inline f64
number_or(const Operand *operand, f64 if_absent)
{
	return operand->kind == OPERAND_NUMBER ? operand->number.real : if_absent;
}

/* 0 unless the operand repeats from call to call. */
static inline u64
operand_identity(const Operand *operand)
{
	return operand->cached != NULL ? operand->cached->identity : 0;
}

/* NULL if there is no such conversion yet. `cached` may be NULL. */
static inline const void *
conversion_find(const CachedOperand *cached, DType dtype, u64 layout)
{
	for (CachedConversion *conversion = cached != NULL ? cached->conversions : NULL;
		 conversion != NULL; conversion = conversion->next)
		if (conversion->dtype == dtype && conversion->layout == layout)
			return conversion->data;
	return NULL;
}

typedef bool (*ConvertFunction)(Context *cx, const void *job, void *out);

/*
 * Has `convert` write a new conversion of `bytes`, and keeps it. `*data` is NULL if the operand
 * does not repeat, or if the cache has no room.
 */
bool conversion_add(Context *cx, CachedOperand *cached, DType dtype, u64 layout, size_t bytes,
					ConvertFunction convert, const void *job, const void **data);

/* The same for the operand in its own layout, converted on the first call only. */
bool operand_converted(Context *cx, const Operand *operand, DType dtype, const void **data);

/* For a caller whose pool does not free them all at once. */
void conversions_release(const Host *host, CachedOperand *cached);
