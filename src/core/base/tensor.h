/* A tensor in memory, and the stored form that it is built in; see docs/formats.md. */
#pragma once

#include "core/base/dtype.h"
#include "core/base/shape.h"

#define STORAGE_VERSION 1

/* Then the lengths, zeros up to a multiple of 8 bytes, and the data. */
typedef struct StoredHeader
{
	u32 size_word; /* the caller's: PostgreSQL keeps the value's size here */
	u8 version;
	u8 dtype;
	u8 rank;
	u8 reserved;
	i32 lengths[];
} StoredHeader;

#define HEADER_BYTES(rank) (sizeof(StoredHeader) + ((size_t) (rank) + 1) / 2 * 8)

/* Only whoever made a tensor may write to its data. */
typedef struct Tensor
{
	DType dtype;
	Shape shape;
	size_t count;
	void *data;
	/* The stored form that `data` lies in, if it has this dtype and shape; else NULL. */
	StoredHeader *stored;
} Tensor;

static inline size_t
tensor_bytes(const Tensor *tensor)
{
	return tensor->count * dtype_size(tensor->dtype);
}

static inline void *
tensor_at(const Tensor *tensor, size_t index)
{
	return (char *) tensor->data + index * dtype_size(tensor->dtype);
}

/* Writes HEADER_BYTES() of the stored form, with a size word of 0. */
void tensor_write_header(const Tensor *tensor, StoredHeader *header);

/* Checks the limits and allocates. The data is left for the caller to fill. */
bool tensor_new(Context *cx, DType dtype, const Shape *shape, Tensor *result);
/* The same for a tensor whose dtype, shape and count are set and known to be within the limits. */
bool tensor_allocate(Context *cx, Tensor *tensor);
/* A new tensor that holds a copy of `data`. */
bool tensor_from_data(Context *cx, DType dtype, const Shape *shape, const void *data,
					  Tensor *result);
/* A new tensor with `element` everywhere. */
bool tensor_filled(Context *cx, DType dtype, const Shape *shape, const Element *element,
				   Tensor *result);

/*
 * Validates a stored value of `size` bytes and points `result` into it. Only the header is read,
 * so the caller need have no more than HEADER_BYTES(MAX_RANK) of it at hand.
 */
bool tensor_open(Context *cx, void *stored, size_t size, Tensor *result);

/* A view of the caller's data. */
static inline Tensor
matrix_of(DType dtype, size_t rows, size_t columns, const void *data)
{
	return (Tensor){dtype, {2, {(i32) rows, (i32) columns}}, rows * columns, (void *) data, NULL};
}
