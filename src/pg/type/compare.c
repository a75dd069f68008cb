/* Equality, order and hashing of whole tensors, and comparison of one-element tensors. */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "core/base/order.h"

#include "common/hashfn.h"
#include "miscadmin.h"

/* Hash partitions depend on this, as on the rest of tensor_hash_seeded(). */
#define HASH_BLOCK 256

static int
whole_order(FunctionCallInfo fcinfo)
{
	BEGIN_CALL(cx);
	Tensor a = tensor_arg(cx, fcinfo, 0);
	Tensor b = tensor_arg(cx, fcinfo, 1);
	int order = 0;

	CHECK(tensor_order(cx, &a, &b, &order));
	context_release(cx, 0);
	return order;
}

/* Either side may be a number. */
static int
one_element_order(FunctionCallInfo fcinfo)
{
	BEGIN_CALL(cx);
	int side = is_number_type(argument_type(fcinfo, 0)) ? 1 : 0;
	Oid other_type = argument_type(fcinfo, 1 - side);
	Tensor tensor = tensor_arg(cx, fcinfo, side);
	int order = 0;

	if (is_number_type(other_type))
	{
		Number number = number_of_datum(cx, PG_GETARG_DATUM(1 - side), other_type);

		CHECK(single_order_number(cx, &tensor, &number, &order));
	}
	else
	{
		Tensor other = tensor_arg(cx, fcinfo, 1);

		CHECK(single_order(cx, &tensor, &other, &order));
	}
	context_release(cx, 0);
	return side == 0 ? order : -order;
}

#define COMPARISON(name, test)                            \
	ENTRY_POINT(tensor_whole_##name)                      \
	{                                                     \
		PG_RETURN_BOOL(whole_order(fcinfo) test 0);       \
	}                                                     \
	ENTRY_POINT(tensor_single_##name)                     \
	{                                                     \
		PG_RETURN_BOOL(one_element_order(fcinfo) test 0); \
	}
COMPARISON(eq, ==)
COMPARISON(ne, !=)
COMPARISON(lt, <)
COMPARISON(le, <=)
COMPARISON(gt, >)
COMPARISON(ge, >=)

ENTRY_POINT(tensor_cmp)
{
	PG_RETURN_INT32(whole_order(fcinfo));
}

static uint64
tensor_hash_seeded(FunctionCallInfo fcinfo, uint64 seed)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	uint64 hash = hash_bytes_extended((const unsigned char *) tensor.shape.lengths,
									  tensor.shape.rank * (int) sizeof(i32), seed);
	f64 block[HASH_BLOCK];

	for (size_t done = 0; done < tensor.count; done += HASH_BLOCK)
	{
		size_t count = Min(HASH_BLOCK, tensor.count - done);

		CHECK_FOR_INTERRUPTS();
		tensor_canonical(backend_host.kernels, &tensor, done, count, block);
		hash =
			hash_bytes_extended((const unsigned char *) block, (int) (count * sizeof(f64)), hash);
	}
	context_release(cx, 0);
	return hash;
}

ENTRY_POINT(tensor_hash)
{
	PG_RETURN_UINT32((uint32) tensor_hash_seeded(fcinfo, 0));
}

ENTRY_POINT(tensor_hash_extended)
{
	PG_RETURN_UINT64(tensor_hash_seeded(fcinfo, (uint64) PG_GETARG_INT64(1)));
}
