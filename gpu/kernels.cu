/*
 * The kernels. One interprets a pass, an element to a thread, with a case for every row of the
 * operation and dtype tables. Interpreting costs little next to bringing the data over the bus.
 */
#include "gpu/kernels.h"

#include "scalar/cast.h"
#include "scalar/elementwise.h"

#define V T
#define SPLAT(x) ((T) (x))
#define PICK(mask, x, y) ((mask) ? (x) : (y))
#define ANY(mask) (mask)
#define T f32
#define LIB(name, ulp) name##f
#include "scalar/maths_ops.h"
#undef T
#undef LIB
#define T f64
#define LIB(name, ulp) name
#include "scalar/maths_ops.h"
#undef T
#undef LIB

/* An element of any dtype in the low bytes of a word. */
template <typename T>
static __device__ __forceinline__ T
unpack(u64 word)
{
	T value;

	memcpy(&value, &word, sizeof(value));
	return value;
}

template <typename T>
static __device__ __forceinline__ u64
pack(T value)
{
	u64 word = 0;

	memcpy(&word, &value, sizeof(value));
	return word;
}

static __device__ u64
read_element(const void *data, int dtype, ptrdiff_t index)
{
	switch (dtype_size(dtype))
	{
		case 1:
			return static_cast<const u8 *>(data)[index];
		case 2:
			return static_cast<const u16 *>(data)[index];
		case 4:
			return static_cast<const u32 *>(data)[index];
		default:
			return static_cast<const u64 *>(data)[index];
	}
}

static __device__ void
write_element(void *data, int dtype, u32 index, u64 word)
{
	switch (dtype_size(dtype))
	{
		case 1:
			static_cast<u8 *>(data)[index] = static_cast<u8>(word);
			break;
		case 2:
			static_cast<u16 *>(data)[index] = static_cast<u16>(word);
			break;
		case 4:
			static_cast<u32 *>(data)[index] = static_cast<u32>(word);
			break;
		default:
			static_cast<u64 *>(data)[index] = word;
	}
}

#define CASE_KEY(first, second) ((first) *DTYPE_COUNT + (second))

#define CAST_CASE(FROM, TO, ...)                                           \
	case CASE_KEY(DT_##FROM, DT_##TO):                                     \
	{                                                                      \
		FROM##_bits noted = 0;                                             \
		u64 result = pack(cast_##FROM##_##TO(unpack<FROM>(word), &noted)); \
                                                                           \
		*faults = static_cast<u32>(noted);                                 \
		return result;                                                     \
	}

static __device__ __noinline__ u64
apply_cast(int from, int to, u64 word, u32 *faults)
{
	switch (CASE_KEY(from, to))
	{
		DTYPE_PAIRS(CAST_CASE)
	}
	return 0;
}

#define PLAIN_CASE(R, A, B, T, code, name)                                                 \
	case CASE_KEY(code, DT_##T):                                                           \
	{                                                                                      \
		T##_bits noted = 0;                                                                \
		u64 result = pack<R>(name##T(unpack<A>(in[0]), unpack<B>(in[1]), unpack<T>(in[2]), \
									 unpack<T>(in[3]), &noted));                           \
                                                                                           \
		*faults = static_cast<u32>(noted);                                                 \
		return result;                                                                     \
	}
#define PLAIN_CASE_FOR_DTYPE(T, code, name, rule) SIGNATURE_##rule(PLAIN_CASE, T, code, name)
#define MATHS_CASE(T, code, name) \
	case CASE_KEY(code, DT_##T):  \
		return pack(name##T(unpack<T>(in[0]), unpack<T>(in[1])));
#define MATHS_CASES(code, name) MATHS_CASE(f32, code, name) MATHS_CASE(f64, code, name)
#define OPERATION_CASES(name, arity, rule, dtypes, ...)          \
	FOR_##dtypes(PLAIN_CASE_FOR_DTYPE, OP_##name, name##_, rule) \
		IF_MATHS_##dtypes(MATHS_CASES, OP_##name, name##_)

static __device__ __forceinline__ u64
apply_operation(int operation, int dtype, const u64 *in, u32 *faults)
{
	switch (CASE_KEY(operation, dtype))
	{
		OPERATION_TABLE(OPERATION_CASES)
	}
	return 0;
}

static __device__ u64
read_load(const Load *load, u32 start, u32 index)
{
	if (load->kind == LOAD_SINGLE)
		return load->single.as_u64;
	return read_element(load->data, load->dtype,
						load->kind == LOAD_DIRECT ? index
												  : walk_offset(&load->walk, start + index));
}

static __global__ void
pass_kernel(KernelArguments given)
{
	u32 index = blockIdx.x * BLOCK_THREADS + threadIdx.x;
	u64 registers[MAX_REGISTERS];
	u64 result = 0;

	if (index >= given.count)
		return;
	for (int s = 0; s < given.step_count; s++)
	{
		Step step = given.steps[s];
		u64 in[MAX_ARITY];
		u32 faults = 0;

		for (int i = 0; i < MAX_ARITY; i++)
		{
			if (i > 0 && step.in[i] == step.in[0])
				in[i] = in[0];
			else if (step.in[i] < given.load_count)
				in[i] = read_load(&given.loads[step.in[i]], given.start, index);
			else
				in[i] = registers[step.in[i] - given.load_count];
		}
		result = step.operation == STEP_CAST
					 ? apply_cast(step.dtype, step.result, in[0], &faults)
					 : apply_operation(step.operation, step.dtype, in, &faults);
		if ((faults & step.errors) != 0)
			*given.fault = 1;
		registers[step.out - given.load_count] = result;
	}
	write_element(given.tile, given.dtype, index, result);
}

/* No atomics, so the same input always gives the same bits. */
static __global__ void
fold_kernel(KernelArguments given)
{
	__shared__ f64 shared[BLOCK_THREADS];
	u32 member = threadIdx.x % given.team;
	u32 partial = (blockIdx.x * BLOCK_THREADS + threadIdx.x) / given.team;
	u32 inner = partial % given.inner;
	u32 first = partial / given.inner % given.pieces * given.piece;
	u32 outer = partial / given.inner / given.pieces;
	bool active = outer < given.count / (given.length * given.inner);
	f64 value = fold_identity(given.fold);

	for (u32 at = first + member; active && at < LESSER(first + given.piece, given.length);
		 at += given.team)
	{
		u64 word = read_element(given.tile, given.dtype,
								(outer * given.length + at) * given.inner + inner);
		u32 faults = 0;

		value = fold_pair(given.fold, value,
						  unpack<f64>(apply_cast(given.dtype, DT_f64, word, &faults)));
	}
	shared[threadIdx.x] = value;
	for (u32 half = given.team / 2; half > 0; half /= 2)
	{
		__syncthreads();
		if (member < half)
			shared[threadIdx.x] =
				fold_pair(given.fold, shared[threadIdx.x], shared[threadIdx.x + half]);
	}
	if (active && member == 0)
		given.partials[partial] = shared[threadIdx.x];
}

const void *
pass_kernel_address(void)
{
	return reinterpret_cast<const void *>(pass_kernel);
}

const void *
fold_kernel_address(void)
{
	return reinterpret_cast<const void *>(fold_kernel);
}
