/*
 * Handing matrices to LAPACK and taking them back. It works on one matrix of a batch at a time, in
 * column-major order, and in float64 whatever the dtype, as it does for NumPy.
 */
#pragma once

#include "core/base/blas.h"
#include "core/base/convert.h"
#include "core/graph/operator.h"

/* The matrices on the last two axes of a tensor. A vector is one column. */
typedef struct Batch
{
	const Tensor *tensor;
	Shape shape; /* of the other axes */
	size_t count;
	int rows;
	int columns;
} Batch;

/* One SQL function's use of LAPACK. */
typedef struct Lapack
{
	Context *cx;
	const char *function;
	DType dtype; /* of the results */
	/* The matrices, and their right-hand sides if there are any. */
	Batch a;
	Batch b;

	/* Room to convert any matrix between row-major and column-major. */
	f64 *scratch;
	size_t scratch_count;
	/* A routine that is called while `work_count` is -1 only says how much it would like. */
	f64 *work;
	int work_count;
	f64 work_wanted;
	int info;
} Lapack;

#define MAX_LAPACK_LIMIT 8192
#define NOT_CONVERGED "the iteration did not converge"

typedef enum Needs
{
	NEEDS_MATRIX = 0,
	NEEDS_SQUARE = 1,
	NEEDS_SINGLE = 2 /* no batch */
} Needs;

/*
 * Checks the shapes of `a` and of `b`, which may be NULL, and their size against the Host's limit.
 * It reads no data and allocates nothing.
 */
bool lapack_describe(Lapack *lapack, Context *cx, const char *function, const Tensor *a,
					 const Tensor *b, unsigned needs);
/* The same, and makes room to convert the matrices. */
bool lapack_start(Lapack *lapack, Context *cx, const char *function, const Tensor *a,
				  const Tensor *b, unsigned needs);

/* Gives a result the axes of `batch` and then those given; a length of NO_AXIS is left out. */
#define NO_AXIS (-1)
void lapack_infer(const Lapack *lapack, const Shape *batch, int rows, int columns, Tensor *result);

#define LAPACK_FIELDS .kind = OPERATOR_OTHER, .cost = 100

/* These take and give columns that are `stride` apart. Neither lets a non-finite value through. */
bool lapack_load(Lapack *lapack, const Batch *batch, size_t index, f64 *matrix, int stride);
bool lapack_store(Lapack *lapack, const f64 *matrix, int stride, int rows, int columns,
				  const Tensor *result, size_t index);
bool lapack_check_result(Lapack *lapack, const f64 *values, size_t count);

/* `count` columns, from `first` on, of a matrix that has `total`. */
typedef struct ColumnRange
{
	int first;
	int count;
	int total;
} ColumnRange;

/* The same, for a `matrix` that holds only some of the columns. */
bool lapack_load_columns(Lapack *lapack, const Batch *batch, size_t index, ColumnRange range,
						 f64 *matrix, int stride);
bool lapack_store_columns(Lapack *lapack, const f64 *matrix, int stride, int rows,
						  ColumnRange range, const Tensor *result, size_t index);

/* How many of `total` right-hand sides to solve for between checks for an interrupt. */
int lapack_columns_per_step(const Lapack *lapack, int total);

/* The length of a solution's last axis, or NO_AXIS if the right-hand side is a vector. */
static inline int
lapack_solution_columns(const Lapack *lapack)
{
	return lapack->b.tensor->shape.rank == 1 ? NO_AXIS : lapack->b.columns;
}

void lapack_query_workspace(Lapack *lapack);
bool lapack_allocate_workspace(Lapack *lapack);
/* A positive `info` is error 22000, for this cause. */
bool lapack_succeeded(Lapack *lapack, const char *cause);

/*
 * The routines, under their Fortran names. Every argument is passed by address, and the length of
 * each string follows the rest.
 */
typedef const int *IntIn;
typedef void Lapack_dgeequb(IntIn m, IntIn n, const f64 *a, IntIn lda, f64 *r, f64 *c, f64 *rowcnd,
							f64 *colcnd, f64 *amax, int *info);
typedef f64 Lapack_dlange(const char *norm, IntIn m, IntIn n, const f64 *a, IntIn lda, f64 *work,
						  size_t);
typedef void Lapack_dgetrf(IntIn m, IntIn n, f64 *a, IntIn lda, int *ipiv, int *info);
typedef void Lapack_dgecon(const char *norm, IntIn n, const f64 *a, IntIn lda, const f64 *anorm,
						   f64 *rcond, f64 *work, int *iwork, int *info, size_t);
typedef void Lapack_dgetrs(const char *trans, IntIn n, IntIn nrhs, const f64 *a, IntIn lda,
						   IntIn ipiv, f64 *b, IntIn ldb, int *info, size_t);
typedef void Lapack_dgeqp3(IntIn m, IntIn n, f64 *a, IntIn lda, int *jpvt, f64 *tau, f64 *work,
						   IntIn lwork, int *info);
typedef void Lapack_dtrtri(const char *uplo, const char *diag, IntIn n, f64 *a, IntIn lda,
						   int *info, size_t, size_t);
typedef void Lapack_dtrsm(const char *side, const char *uplo, const char *transa, const char *diag,
						  IntIn m, IntIn n, const f64 *alpha, const f64 *a, IntIn lda, f64 *b,
						  IntIn ldb, size_t, size_t, size_t, size_t);
typedef void Lapack_dgemm(const char *transa, const char *transb, IntIn m, IntIn n, IntIn k,
						  const f64 *alpha, const f64 *a, IntIn lda, const f64 *b, IntIn ldb,
						  const f64 *beta, f64 *c, IntIn ldc, size_t, size_t);
typedef void Lapack_dpotrf(const char *uplo, IntIn n, f64 *a, IntIn lda, int *info, size_t);
typedef void Lapack_dgeqrf(IntIn m, IntIn n, f64 *a, IntIn lda, f64 *tau, f64 *work, IntIn lwork,
						   int *info);
typedef void Lapack_dorgqr(IntIn m, IntIn n, IntIn k, f64 *a, IntIn lda, const f64 *tau, f64 *work,
						   IntIn lwork, int *info);
typedef void Lapack_dgesdd(const char *jobz, IntIn m, IntIn n, f64 *a, IntIn lda, f64 *s, f64 *u,
						   IntIn ldu, f64 *vt, IntIn ldvt, f64 *work, IntIn lwork, int *iwork,
						   int *info, size_t);
typedef void Lapack_dsyevd(const char *jobz, const char *uplo, IntIn n, f64 *a, IntIn lda, f64 *w,
						   f64 *work, IntIn lwork, int *iwork, IntIn liwork, int *info, size_t,
						   size_t);

/* Declares a pointer of the routine's name, which is looked up on first use. */
#define LAPACK_ROUTINE(cx, name) \
	static Lapack_##name *name;  \
	TRY(name != NULL || blas_symbol(cx, #name "_", (void **) &name))
