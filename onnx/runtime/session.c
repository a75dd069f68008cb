/* A session of ONNX Runtime: its inputs and outputs, and running it. */
#include "onnx/runtime/session.h"

#include "onnx/runtime/load.h"
#include "onnx/runtime/watchdog.h"

#include "mb/pg_wchar.h"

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
	if (is_input && port->dtype == DT_NONE && !port->is_string)
	{
		error_set(cx, STATUS_BAD_BINARY, CANNOT_LOAD);
		return FAIL_DETAIL(cx, "Its input \"%s\" is not a tensor of numbers or strings.",
						   PORT_NAME(port));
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

void
session_close(Session *session)
{
	session_release_output();
	if (session->handle != NULL)
		ort->ReleaseSession(session->handle);
	session->handle = NULL;
}

static void
close_on_free(void *session)
{
	session_close(session);
}

void
session_start(Session *session)
{
	*session = (Session){.on_free = {.func = close_on_free, .arg = session}};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &session->on_free);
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
	TRY(run_options != NULL || create_run_options(cx));
	return load_from_memory(cx, file, &session->handle, &session->is_on_gpu) &&
		   read_ports(cx, session);
}

bool
session_open_saved(Context *cx, const char *path, Session *session)
{
	TRY(run_options != NULL || create_run_options(cx));
	return load_saved(cx, path, &session->handle) && read_ports(cx, session);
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
copy_strings(const Tensor *input, const int64_t *lengths, OrtValue **value)
{
	OrtAllocator *allocator = NULL;
	OrtStatus *failure = ort->GetAllocatorWithDefaultOptions(&allocator);

	if (failure == NULL)
		failure = ort->CreateTensorAsOrtValue(allocator, lengths, (size_t) input->shape.rank,
											  ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING, value);
	return failure != NULL ? failure : ort->FillStringTensor(*value, input->data, input->count);
}

static OrtStatus *
wrap_input(const Tensor *input, OrtValue **value)
{
	int64_t lengths[MAX_RANK];

	for (int axis = 0; axis < input->shape.rank; axis++)
		lengths[axis] = input->shape.lengths[axis];
	if (input->dtype == DT_NONE)
		return copy_strings(input, lengths, value);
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
