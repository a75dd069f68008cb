/* The tensor.* settings. Those for the GPU are in gpu.c. */
#include "pg/settings.h"

#include "pg/call.h"

#include "core/ops/linalg/lapack.h"

#include "utils/guc.h"
#include "utils/plancache.h"

#include <limits.h>

Statistics statistics;
bool fusion_enabled = true;
bool batching_enabled = true;
int operand_cache_limit;

static int simd_choice;
static const struct config_enum_entry simd_choices[] = {
	{"auto", 0, false},	  {"scalar", 1, false}, {"avx2", 2, false},
	{"avx512", 3, false}, {"neon", 4, false},	{NULL, 0, false},
};

/* Returns NULL if this CPU lacks the chosen instruction set. */
static const Kernels *
chosen_kernels(int choice)
{
	const Kernels *kernels = kernels_best();

	for (int i = 0; choice != 0 && (kernels = kernels_level(i)) != NULL; i++)
		if (strcmp(kernels->level, simd_choices[choice].name) == 0)
			break;
	return kernels;
}

static bool
check_simd(int *choice, void **extra, GucSource source)
{
	if (chosen_kernels(*choice) != NULL)
		return true;
	GUC_check_errdetail("This processor does not have %s.", simd_choices[*choice].name);
	return false;
}

static void
assign_simd(int choice, void *extra)
{
	backend_host.kernels = chosen_kernels(choice);
}

static void
assign_fusion(bool enabled, void *extra)
{
	/* Cached plans were made under the old value. */
	if (enabled != fusion_enabled)
		ResetPlanCache();
}

static void
assign_batching(bool enabled, void *extra)
{
	if (enabled != batching_enabled)
		ResetPlanCache();
}

void
define_settings(void)
{
	DefineCustomBoolVariable("tensor.fusion", "Evaluates nested calls as one graph.", NULL,
							 &fusion_enabled, true, PGC_USERSET, SETTING_FLAGS | GUC_EXPLAIN, NULL,
							 assign_fusion, NULL);
	DefineCustomBoolVariable("tensor.batching", "Evaluates expressions on many rows at a time.",
							 NULL, &batching_enabled, true, PGC_USERSET,
							 SETTING_FLAGS | GUC_EXPLAIN, NULL, assign_batching, NULL);
	DefineCustomEnumVariable("tensor.simd", "Sets the instruction set of the kernels.", NULL,
							 &simd_choice, 0, simd_choices, PGC_USERSET, SETTING_FLAGS, check_simd,
							 assign_simd, NULL);
	DefineCustomIntVariable("tensor.operand_cache",
							"Sets the memory for operands that repeat from row to row.", NULL,
							&operand_cache_limit, 256 * 1024, 0, MAX_KILOBYTES, PGC_USERSET,
							SETTING_FLAGS | GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("tensor.lapack_limit",
							"Sets the side of the largest square matrix to solve or decompose.",
							"That work cannot be canceled. Other shapes may take as much of it.",
							&backend_host.lapack_limit, DEFAULT_LAPACK_LIMIT, 1, MAX_LAPACK_LIMIT,
							PGC_SUSET, SETTING_FLAGS, NULL, NULL, NULL);
}
