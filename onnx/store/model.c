/* Loading a model, and measuring the memory that it takes. */
#include "onnx/store/model.h"

#include "onnx/text/tokenizer_json.h"

#include "utils/memutils.h"

#include <malloc.h>

/* ONNX Runtime does not report what a session holds, so we ask the allocator that it uses. */
static size_t
allocated_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
#else
	struct mallinfo info = mallinfo();

	return (size_t) (unsigned) info.uordblks + (unsigned) info.hblkhd;
#endif
}

static void
check_size(size_t bytes)
{
	if (bytes > (size_t) model_memory * 1024)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("the ONNX model is too large to load"),
						errdetail("It needs at least %zu kB, and the limit is %d kB.", bytes / 1024,
								  model_memory),
						errhint("Raise tensor_onnx.model_memory.")));
}

static void
name_model_in_error(void *name)
{
	errcontext("loading model \"%s\"", (const char *) name);
}

static Bytes
bytes_of(const bytea *value)
{
	return (Bytes){(const u8 *) VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

/* A model that takes a fixed number of tokens cuts its texts to that. */
static int
fixed_token_count(const Session *session)
{
	const Shape *shape = &session->inputs[0].shape;

	return shape->rank == 2 && dtype_class(session->inputs[0].dtype) == CLASS_SIGNED
			   ? shape->lengths[1]
			   : -1;
}

Model *
model_load(const char *name, const bytea *file, const bytea *tokenizer)
{
	BEGIN_ONNX_CALL(cx);
	ErrorContextCallback callback = {error_context_stack, name_model_in_error, (void *) name};
	ModelFile prepared;

	error_context_stack = &callback;
	runtime_start();
	check_size(bytes_of(file).size);

	size_t before = allocated_bytes();
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "ONNX model", ALLOCSET_START_SMALL_SIZES);
	MemoryContext caller_memory = MemoryContextSwitchTo(memory);
	Model *model = palloc0(sizeof(Model));

	model->memory = memory;
	model->name = pstrdup(name);
	MemoryContextSetIdentifier(memory, model->name);
	CHECK(model_file_prepare(cx, bytes_of(file), &prepared));
	CHECK(session_open(cx, prepared.bytes, &model->session));
	context_release(cx, 0);
	model->mixes_rows = prepared.mixes_rows;
	if (tokenizer != NULL)
		model->tokenizer = tokenizer_parse(VARDATA_ANY(tokenizer), VARSIZE_ANY_EXHDR(tokenizer),
										   fixed_token_count(&model->session));
	MemoryContextSwitchTo(caller_memory);

	size_t after = allocated_bytes();

	model->bytes = Max(after - Min(before, after), bytes_of(file).size);
	check_size(model->bytes);
	CHECK(session_start_arena(cx, &model->session));
	counters.loads++;
	error_context_stack = callback.previous;
	return model;
}
