/* Loading a model, and measuring the memory that it takes. */
#include "onnx/store/model.h"

#include "onnx/runtime/cuda.h"
#include "onnx/separation/separation.h"
#include "onnx/store/shared_files.h"
#include "onnx/text/tokenizer_json.h"

#include "access/detoast.h"
#include "utils/memutils.h"

#include <malloc.h>

/* With less in tensors, a model is not worth files. */
#define LEAST_SHARED_BYTES ((size_t) 1 << 20)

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

static size_t
size_of(Datum value)
{
	return toast_raw_datum_size(value) - VARHDRSZ;
}

/* A copy is made in `memory`. */
static Bytes
fetch_bytes(Datum value, MemoryContext memory)
{
	MemoryContext before = MemoryContextSwitchTo(memory);
	const bytea *bytes = DatumGetByteaPP(value);

	MemoryContextSwitchTo(before);
	return (Bytes){(const u8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)};
}

/* Of several processes that want a model at once, one writes its files and the others wait. */
static void
open_session(Context *cx, const ModelSource *source, SharedModel *model, MemoryContext scratch)
{
	size_t size = size_of(source->file);
	bool may_share = source->digest != NULL && size >= LEAST_SHARED_BYTES &&
					 size <= (size_t) cache_size * 1024 && !cuda_is_wanted(cx->host);

	if (may_share && shared_files_open(cx, model))
		return;

	int lock = may_share ? shared_files_lock() : -1;
	bool is_open = lock >= 0 && shared_files_open(cx, model);
	ModelFile prepared = {0};

	if (!is_open)
	{
		CHECK(model_file_prepare(cx, fetch_bytes(source->file, scratch), &prepared));
		CHECK(separation_prove(cx, prepared.bytes, &model->keeps_rows_apart));
		is_open = lock >= 0 && prepared.tensor_bytes >= LEAST_SHARED_BYTES &&
				  shared_files_create(cx, model, prepared.bytes);
	}
	shared_files_unlock(lock);
	CHECK(is_open || session_open(cx, prepared.bytes, model->session));
	context_release(cx, 0);
}

static void
check_takes_tokens(const Session *session)
{
	for (int i = 0; i < session->input_count; i++)
		if (session->inputs[i].is_string)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("a model that takes strings cannot have a tokenizer"),
							errdetail("It has the input %s.", port_describe(&session->inputs[i]))));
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
model_load(const Host *host, const ModelSource *source)
{
	BEGIN_CALL_ON(cx, host);
	ErrorContextCallback callback = {error_context_stack, name_model_in_error,
									 (void *) source->name};

	error_context_stack = &callback;
	runtime_start();
	check_size(size_of(source->file));

	size_t before = allocated_bytes();
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "ONNX model", ALLOCSET_START_SMALL_SIZES);
	MemoryContext scratch = AllocSetContextCreate(memory, "ONNX files", ALLOCSET_SMALL_SIZES);
	MemoryContext caller_memory = MemoryContextSwitchTo(memory);
	Model *model = palloc0(sizeof(Model));

	model->memory = memory;
	model->name = pstrdup(source->name);
	model->is_for_gpu = cuda_is_wanted(host);
	if (source->digest != NULL)
		model->digest = *source->digest;
	MemoryContextSetIdentifier(memory, model->name);
	session_start(&model->session);

	SharedModel shared = {source->name, source->digest, &model->session, false};

	open_session(cx, source, &shared, scratch);
	model->keeps_rows_apart = shared.keeps_rows_apart;
	if (source->tokenizer != 0)
	{
		Bytes json = fetch_bytes(source->tokenizer, scratch);

		check_takes_tokens(&model->session);
		model->tokenizer = tokenizer_parse((const char *) json.data, json.size,
										   fixed_token_count(&model->session));
	}
	MemoryContextSwitchTo(caller_memory);
	MemoryContextDelete(scratch);

	size_t after = allocated_bytes();

	model->bytes = Max(after - Min(before, after), size_of(source->file));
	check_size(model->bytes);
	CHECK(session_start_arena(cx, &model->session));
	counters.loads++;
	error_context_stack = callback.previous;
	return model;
}
