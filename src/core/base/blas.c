/*
 * OpenBLAS, loaded on first use and kept to the calling thread.
 *
 * Linked in the usual way, it would start worker threads in every backend, and those threads would
 * take signals that are meant for PostgreSQL's handlers.
 */
#include "core/base/blas.h"

#include "core/base/signals.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* OpenBLAS maps 128 MB for its first large product, and spins for ever if it cannot. */
#define WORKSPACE_BYTES ((size_t) 136 << 20)
/* A product of this side is past the size that OpenBLAS does without that workspace. */
#define WARM_UP_SIDE 128

static struct
{
	void *library;
	bool warm;
	__typeof__(cblas_sgemm) *sgemm;
	__typeof__(cblas_dgemm) *dgemm;
} blas;

/* A variable of the environment that is changed only while the library initialises. */
typedef struct Override
{
	const char *name;
	const char *value;
	char *before;
} Override;

/* A release that is older than the CPU falls back to SSE3, at a fifth of the speed. */
static const char *
core_type_by_features(void)
{
#if defined(__x86_64__)
	const char *level = kernels_best()->level;

	if (getenv("OPENBLAS_CORETYPE") == NULL && strcmp(level, "scalar") != 0)
		return strcmp(level, "avx512") == 0 ? "SkylakeX" : "Haswell";
#endif
	return NULL;
}

static void *
open_library(const char *core_type)
{
	Override overrides[] = {{"OPENBLAS_NUM_THREADS", "1", NULL},
							{"OMP_NUM_THREADS", "1", NULL},
							{"OPENBLAS_CORETYPE", core_type, NULL}};
	int count = COUNT_OF(overrides) - (core_type == NULL ? 1 : 0);

	for (int i = 0; i < count; i++)
	{
		const char *before = getenv(overrides[i].name);

		overrides[i].before = before != NULL ? strdup(before) : NULL;
		setenv(overrides[i].name, overrides[i].value, 1);
	}

	void *library = dlopen(BLAS_SONAME, RTLD_NOW | RTLD_LOCAL);

	for (int i = 0; i < count; i++)
	{
		if (overrides[i].before != NULL)
			setenv(overrides[i].name, overrides[i].before, 1);
		else
			unsetenv(overrides[i].name);
		free(overrides[i].before);
	}
	return library;
}

static void *
open_with_best_kernels(void)
{
	void *library = open_library(NULL);
	char *(*core_name)(void) = library != NULL ? dlsym(library, "openblas_get_corename") : NULL;

	if (core_name == NULL || strcmp(core_name(), "Prescott") != 0 ||
		core_type_by_features() == NULL)
		return library;
	dlclose(library);
	return open_library(core_type_by_features());
}

/* Something else in the process, such as NumPy in PL/Python, may have loaded it first. */
static void
stop_threads(void *library)
{
	int (*thread_count)(void) = dlsym(library, "openblas_get_num_threads");
	void (*set_thread_count)(int) = dlsym(library, "openblas_set_num_threads");
	int (*shut_down)(void) = dlsym(library, "blas_thread_shutdown_");

	if (thread_count == NULL || set_thread_count == NULL || thread_count() <= 1)
		return;
	set_thread_count(1);
	if (shut_down != NULL)
		shut_down();
}

static bool
check_workspace(Context *cx)
{
	void *trial =
		mmap(NULL, WORKSPACE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (trial == MAP_FAILED)
	{
		error_set(cx, STATUS_MEMORY, "out of memory");
		return FAIL_DETAIL(cx, "OpenBLAS needs %zu MB of address space.", WORKSPACE_BYTES >> 20);
	}
	munmap(trial, WORKSPACE_BYTES);
	return true;
}

static bool
open_once(Context *cx)
{
	if (blas.library != NULL)
		return true;
	TRY(check_workspace(cx));

	sigset_t signals = signals_block();
	void *library = open_with_best_kernels();

	if (library != NULL)
	{
		stop_threads(library);
		blas.sgemm = dlsym(library, "cblas_sgemm");
		blas.dgemm = dlsym(library, "cblas_dgemm");
	}
	signals_restore(&signals);
	if (blas.sgemm == NULL || blas.dgemm == NULL)
	{
		const char *reason = dlerror();

		error_set(cx, STATUS_UNAVAILABLE, "could not load OpenBLAS");
		return FAIL_DETAIL(cx, "%s", reason != NULL ? reason : "It has no CBLAS interface.");
	}
	blas.library = library;
	return true;
}

static bool
blas_load(Context *cx)
{
	const int side = WARM_UP_SIDE;
	const size_t count = (size_t) side * side;
	f32 *matrices = NULL;

	if (blas.warm)
		return true;
	TRY(open_once(cx) && ALLOCATE(cx, matrices, 2 * count) && check_workspace(cx));
	memset(matrices, 0, 2 * count * sizeof(f32));
	blas.sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, matrices, side,
			   matrices, side, 0, matrices + count, side);
	context_drop(cx, matrices);
	blas.warm = true;
	return true;
}

bool
blas_symbol(Context *cx, const char *name, void **address)
{
	TRY(blas_load(cx));
	*address = dlsym(blas.library, name);
	return *address != NULL || FAIL(cx, STATUS_UNAVAILABLE, "OpenBLAS has no routine %s", name);
}

bool
blas_describe(Context *cx, const char **description)
{
	void *get_config = NULL;

	TRY(blas_symbol(cx, "openblas_get_config", &get_config));
	*description = ((char *(*) (void) ) get_config)();
	return true;
}

bool
blas_gemm(Context *cx, DType dtype, size_t m, size_t n, size_t k, BlasMatrix a, BlasMatrix b,
		  bool accumulate, void *out, size_t out_stride)
{
	enum CBLAS_TRANSPOSE left = a.transposed ? CblasTrans : CblasNoTrans;
	enum CBLAS_TRANSPOSE right = b.transposed ? CblasTrans : CblasNoTrans;

	TRY(blas_load(cx));
	if (dtype == DT_f32)
		blas.sgemm(CblasRowMajor, left, right, (int) m, (int) n, (int) k, 1, a.data, (int) a.stride,
				   b.data, (int) b.stride, accumulate, out, (int) out_stride);
	else
		blas.dgemm(CblasRowMajor, left, right, (int) m, (int) n, (int) k, 1, a.data, (int) a.stride,
				   b.data, (int) b.stride, accumulate, out, (int) out_stride);
	return true;
}
