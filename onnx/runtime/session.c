/* Making a session of ONNX Runtime, and running it. */
#include "onnx/runtime/session.h"

#include "onnx/runtime/watchdog.h"

#include "core/base/signals.h"
#include "core/offload/gpu.h"

#include "mb/pg_wchar.h"

#define CANNOT_LOAD "could not load the ONNX model"

static const ONNXTensorElementDataType element_types[DTYPE_COUNT] = {
	[DT_b8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,
	[DT_i8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,
	[DT_i16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16,
	[DT_i32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
	[DT_i64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
	[DT_u8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
	[DT_u16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16,
	[DT_u32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32,
	[DT_u64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64,
	[DT_f16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
	[DT_bf16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16,
	[DT_f32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
	[DT_f64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE,
};

static OrtRunOptions *run_options;
/* Kept here, so that an error between a run and the release of its output leaks nothing. */
static OrtValue *last_output;

static DType
dtype_of_element_type(ONNXTensorElementDataType type)
{
	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		if (element_types[dtype] == type)
			return (DType) dtype;
	return DT_NONE;
}

/* False if the shape is beyond a tensor's limits. */
static bool
read_shape(const OrtTensorTypeAndShapeInfo *info, Shape *shape)
{
	size_t rank = 0;
	int64_t lengths[MAX_RANK];

	*shape = (Shape){0};
	IGNORE_ORT(ort->GetDimensionsCount(info, &rank));
	TRY(rank <= MAX_RANK);
	IGNORE_ORT(ort->GetDimensions(info, lengths, rank));
	for (size_t axis = 0; axis < rank; axis++)
	{
		TRY(lengths[axis] <= INT32_MAX);
		shape->lengths[axis] = (i32) Max(lengths[axis], -1);
	}
	shape->rank = (int) rank;
	return true;
}

static void
read_port_type(const OrtTypeInfo *type, Port *port)
{
	const OrtTensorTypeAndShapeInfo *info = NULL;
	ONNXTensorElementDataType element = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
	ONNXType kind = ONNX_TYPE_UNKNOWN;

	IGNORE_ORT(ort->GetOnnxTypeFromTypeInfo(type, &kind));
	IGNORE_ORT(ort->CastTypeInfoToTensorInfo(type, &info));
	if (kind == ONNX_TYPE_TENSOR && info != NULL && read_shape(info, &port->shape))
		IGNORE_ORT(ort->GetTensorElementType(info, &element));
	port->dtype = dtype_of_element_type(element);
	port->is_string = element == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING;
}

static bool
read_port(Context *cx, const OrtSession *handle, bool is_input, size_t index, Port *port)
{
	OrtAllocator *allocator = NULL;
	OrtTypeInfo *type = NULL;
	char *name = NULL;
	OrtStatus *failure = (is_input ? ort->SessionGetInputTypeInfo
								   : ort->SessionGetOutputTypeInfo)(handle, index, &type);

	if (failure != NULL)
		return runtime_fail(cx, failure, STATUS_BAD_BINARY, CANNOT_LOAD);
	read_port_type(type, port);
	ort->ReleaseTypeInfo(type);

	TRY_ORT(ort->GetAllocatorWithDefaultOptions(&allocator));
	TRY_ORT((is_input ? ort->SessionGetInputName : ort->SessionGetOutputName)(handle, index,
																			  allocator, &name));
	port->name = pstrdup(name);
	allocator->Free(allocator, name);

	if (!pg_verify_mbstr(PG_UTF8, port->name, (int) strlen(port->name), true))
	{
		error_set(cx, STATUS_BAD_BINARY, CANNOT_LOAD);
		return FAIL_DETAIL(cx, "The name \"%s\" is not valid UTF-8.", PORT_NAME(port));
	}
	if (is_input && port->dtype == DT_NONE)
	{
		error_set(cx, STATUS_BAD_BINARY, CANNOT_LOAD);
		error_detail(cx, "Its input \"%s\" is not a tensor of numbers.", PORT_NAME(port));
		return FAIL_HINT(cx,
						 "Train on numbers, and encode categories in SQL with encode_one_hot().");
	}
	return true;
}

static bool
read_ports(Context *cx, Session *session)
{
	size_t inputs = 0;
	size_t outputs = 0;

	TRY_ORT(ort->SessionGetInputCount(session->handle, &inputs));
	TRY_ORT(ort->SessionGetOutputCount(session->handle, &outputs));
	if (inputs == 0 || inputs >= FUNC_MAX_ARGS || outputs == 0)
	{
		error_set(cx, STATUS_BAD_BINARY, CANNOT_LOAD);
		return FAIL_DETAIL(
			cx, "It has %zu inputs and %zu outputs, and needs 1 to %d inputs and an output.",
			inputs, outputs, FUNC_MAX_ARGS - 1);
	}
	session->input_count = (int) inputs;
	session->output_count = (int) outputs;
	session->inputs = palloc0(sizeof(Port) * inputs);
	session->outputs = palloc0(sizeof(Port) * outputs);
	session->input_names = palloc(sizeof(char *) * inputs);
	session->input_values = palloc0(sizeof(OrtValue *) * inputs);
	for (size_t i = 0; i < inputs; i++)
	{
		TRY(read_port(cx, session->handle, true, i, &session->inputs[i]));
		session->input_names[i] = session->inputs[i].name;
	}
	for (size_t i = 0; i < outputs; i++)
		TRY(read_port(cx, session->handle, false, i, &session->outputs[i]));
	return true;
}

static bool
configure(Context *cx, OrtSessionOptions *options)
{
	static const char *const entries[][2] = {
		/* The other format has not been through model_file_prepare(). */
		{"session.load_model_format", "ONNX"},
		{"session.use_env_allocators", "1"},
		/* Weights get blocks of their own, which are freed with their model. */
		{"session.use_device_allocator_for_initializers", "1"},
		/* Constants are folded outside the arena, where no limit applies. */
		{"optimization.constant_folding_max_output_size_in_bytes", "67108864"},
	};

	/* With one of each, ONNX Runtime starts no thread. */
	TRY_ORT(ort->SetIntraOpNumThreads(options, 1));
	TRY_ORT(ort->SetInterOpNumThreads(options, 1));
	/* It would keep a pattern for every shape that it has ever been given. */
	TRY_ORT(ort->DisableMemPattern(options));
	for (size_t i = 0; i < lengthof(entries); i++)
		TRY_ORT(ort->AddSessionConfigEntry(options, entries[i][0], entries[i][1]));
	return true;
}

static bool
has_cuda_provider(void)
{
	char **providers = NULL;
	int count = 0;
	bool is_found = false;

	IGNORE_ORT(ort->GetAvailableProviders(&providers, &count));
	for (int i = 0; i < count; i++)
		is_found |= strcmp(providers[i], "CUDAExecutionProvider") == 0;
	IGNORE_ORT(ort->ReleaseAvailableProviders(providers, count));
	return is_found;
}

typedef struct SessionLoad
{
	Bytes file;
	/* NULL for the CPU. */
	const Gpu *gpu;
	OrtSessionOptions *options;
	OrtSession **handle;
} SessionLoad;

static OrtStatus *
create_session(void *argument)
{
	const SessionLoad *load = argument;
	/* CUDA starts threads, which must not take the backend's signals. */
	sigset_t signals = {0};

	if (load->gpu != NULL)
		signals = signals_block();

	OrtStatus *failure = ort->CreateSessionFromArray(ort_environment, load->file.data,
													 load->file.size, load->options, load->handle);

	if (load->gpu != NULL)
		signals_restore(&signals);
	return failure;
}

static void
stop_load(void *argument, bool value)
{
#if ORT_API_VERSION >= 22
	IGNORE_ORT(
		ort->SessionOptionsSetLoadCancellationFlag(((SessionLoad *) argument)->options, value));
#endif
}

static bool
add_cuda_provider(Context *cx, const SessionLoad *load)
{
	const OrtCUDAProviderOptions cuda = {.device_id = load->gpu->device,
										 .cudnn_conv_algo_search = OrtCudnnConvAlgoSearchHeuristic,
										 .gpu_mem_limit = load->gpu->budget,
										 .do_copy_in_default_stream = 1};
	sigset_t signals = signals_block();
	OrtStatus *failure = ort->SessionOptionsAppendExecutionProvider_CUDA(load->options, &cuda);

	signals_restore(&signals);
	return failure == NULL || runtime_fail(cx, failure, STATUS_UNAVAILABLE,
										   "could not start ONNX Runtime's CUDA provider");
}

static bool
load_session(Context *cx, SessionLoad *load)
{
	OrtStatus *failure = NULL;

	TRY_ORT(ort->CreateSessionOptions(&load->options));

	bool has_finished =
		configure(cx, load->options) && (load->gpu == NULL || add_cuda_provider(cx, load)) &&
		watchdog_perform(cx, &(WatchedWork){create_session, stop_load, load}, &failure);

	ort->ReleaseSessionOptions(load->options);
	TRY(has_finished);
	return failure == NULL || runtime_fail(cx, failure, STATUS_BAD_BINARY, CANNOT_LOAD);
}

static bool
load_on_best_device(Context *cx, Bytes file, Session *session)
{
	const Gpu *gpu = cx->host->gpu;

	if (gpu != NULL && has_cuda_provider())
	{
		session->is_on_gpu = load_session(cx, &(SessionLoad){file, gpu, NULL, &session->handle});
		if (session->is_on_gpu || gpu->forced || cx->error.status == STATUS_INTERRUPTED)
			return session->is_on_gpu;
		gpu->log(cx->error.detail);
	}
	return load_session(cx, &(SessionLoad){file, NULL, NULL, &session->handle});
}

static void
close_session(void *argument)
{
	Session *session = argument;

	session_release_output();
	if (session->handle != NULL)
		ort->ReleaseSession(session->handle);
}

static bool
create_run_options(Context *cx)
{
	TRY_ORT(ort->CreateRunOptions(&run_options));
	TRY_ORT(ort->AddRunConfigEntry(run_options, "memory.enable_memory_arena_shrinkage", "cpu:0"));
	return true;
}

bool
session_open(Context *cx, Bytes file, Session *session)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	*session = (Session){0};
	*callback = (MemoryContextCallback){.func = close_session, .arg = session};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	TRY(run_options != NULL || create_run_options(cx));
	return load_on_best_device(cx, file, session) && read_ports(cx, session);
}

bool
session_start_arena(Context *cx, const Session *session)
{
	OrtAllocator *allocator = NULL;
	void *block = NULL;

	TRY_ORT(ort->CreateAllocator(session->handle, ort_cpu_memory, &allocator));

	OrtStatus *failure = ort->AllocatorAlloc(allocator, 1, &block);

	IGNORE_ORT(ort->AllocatorFree(allocator, block));
	ort->ReleaseAllocator(allocator);
	TRY_ORT(failure);
	return true;
}

void
session_release_output(void)
{
	if (last_output != NULL)
		ort->ReleaseValue(last_output);
	last_output = NULL;
}

typedef struct Run
{
	Session *session;
	const Tensor *inputs;
	const Port *output;
} Run;

static OrtStatus *
wrap_input(const Tensor *input, OrtValue **value)
{
	int64_t lengths[MAX_RANK];

	for (int axis = 0; axis < input->shape.rank; axis++)
		lengths[axis] = input->shape.lengths[axis];
	return ort->CreateTensorWithDataAsOrtValue(ort_cpu_memory, input->data, tensor_bytes(input),
											   lengths, (size_t) input->shape.rank,
											   element_types[input->dtype], value);
}

static OrtStatus *
perform_run(void *argument)
{
	const Run *run = argument;
	Session *session = run->session;
	OrtStatus *failure = NULL;

	for (int i = 0; i < session->input_count && failure == NULL; i++)
		failure = wrap_input(&run->inputs[i], &session->input_values[i]);
	if (failure == NULL)
		failure = ort->Run(session->handle, run_options, session->input_names,
						   (const OrtValue *const *) session->input_values,
						   (size_t) session->input_count, &run->output->name, 1, &last_output);
	for (int i = 0; i < session->input_count; i++)
	{
		ort->ReleaseValue(session->input_values[i]);
		session->input_values[i] = NULL;
	}
	return failure;
}

static void
stop_run(void *argument, bool value)
{
	IGNORE_ORT((value ? ort->RunOptionsSetTerminate : ort->RunOptionsUnsetTerminate)(run_options));
}

static bool
open_output(Context *cx, const Port *port, Tensor *result)
{
	OrtTensorTypeAndShapeInfo *info = NULL;
	ONNXTensorElementDataType element = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;

	*result = (Tensor){.dtype = port->dtype};
	TRY_ORT(ort->GetTensorTypeAndShape(last_output, &info));
	IGNORE_ORT(ort->GetTensorElementType(info, &element));

	bool fits = read_shape(info, &result->shape);

	ort->ReleaseTensorTypeAndShapeInfo(info);
	if (dtype_of_element_type(element) != port->dtype)
		return FAIL(cx, STATUS_DATA, "output \"%s\" lacks its declared dtype", PORT_NAME(port));
	if (!fits)
		return FAIL(cx, STATUS_LIMIT, "output \"%s\" is too large for a tensor", PORT_NAME(port));
	TRY(shape_check(cx, &result->shape, port->is_string ? DT_u8 : port->dtype));
	result->count = shape_count(&result->shape);
	if (!port->is_string)
		TRY_ORT(ort->GetTensorMutableData(last_output, &result->data));
	return true;
}

bool
session_run(Context *cx, Session *session, const Tensor *inputs, const Port *output, Tensor *result)
{
	Run run = {session, inputs, output};
	OrtStatus *failure = NULL;

	ASSERT(output >= session->outputs && output < session->outputs + session->output_count);
	session_release_output();
	counters.runs++;
	TRY(watchdog_perform(cx, &(WatchedWork){perform_run, stop_run, &run}, &failure));
	if (failure != NULL)
		return runtime_fail(cx, failure, STATUS_DATA, "the ONNX model failed on its input");
	return open_output(cx, output, result);
}

bool
session_output_string(Context *cx, size_t index, char **string, size_t *length)
{
	ASSERT(last_output != NULL);
	TRY_ORT(ort->GetStringTensorElementLength(last_output, index, length));
	TRY(shape_append(cx, &(Shape){0}, (i64) *length));
	TRY(ALLOCATE(cx, *string, *length));
	TRY_ORT(ort->GetStringTensorElement(last_output, *length, index, *string));
	return true;
}

char *
port_describe(const Port *port)
{
	const char *name = pg_any_to_server(port->name, (int) strlen(port->name), PG_UTF8);

	if (port->dtype == DT_NONE && !port->is_string)
		return psprintf("%s unsupported", name);
	return psprintf("%s %s%s", name, port->is_string ? "string" : dtype_name(port->dtype),
					port->shape.rank > 0 ? shape_text(&port->shape).text : "");
}
