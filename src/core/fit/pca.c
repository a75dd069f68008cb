/* Principal components from a covariance. */
#include "core/fit/pca.h"

/* Below this share of the greatest variance, a plain decomposition keeps under eight digits. */
#define LEAST_PLAIN_SHARE 1e-8
/* Entries this close count as equal, so that rounding does not choose a component's sign. */
#define TIE_RATIO (1 + 1e-12)

static void
make_largest_positive(f64 *vector, size_t count)
{
	f64 largest = 0;

	for (size_t i = 0; i < count; i++)
		if (fabs(vector[i]) > fabs(largest) * TIE_RATIO)
			largest = vector[i];
	for (size_t i = 0; i < count; i++)
		vector[i] = (largest < 0 ? -vector[i] : vector[i]) + 0.0;
}

bool
fit_pca(Context *cx, const Scatter *scatter, size_t components, b8 whiten, StoredModel *stored)
{
	size_t width = scatter->width;
	Model model = {.kind = MODEL_PCA};
	Spectrum spectrum;
	int mark = cx->held_count;

	ASSERT(components >= 1 && components <= width);
	if (scatter->rows < (i64) components)
		return FAIL(cx, STATUS_DATA, "fit_pca needs at least k = %zu rows, and has %lld",
					components, (long long) scatter->rows);
	TRY(spectrum_check_side(cx, "fit_pca", width));
	TRY(spectrum_of(cx, scatter->products, width, &spectrum));
	if (spectrum.values[components - 1] < LEAST_PLAIN_SHARE * spectrum.values[0])
	{
		context_release(cx, mark);
		TRY(spectrum_of_graded(cx, scatter->products, width, &spectrum));
	}
	for (size_t i = 0; i < components; i++)
	{
		make_largest_positive(spectrum.vectors + i * width, width);
		spectrum.values[i] /= (f64) GREATER(scatter->rows - 1, 1);
	}
	model_set(&model, PART_COMPONENTS, (Shape){2, {(i32) components, (i32) width}},
			  spectrum.vectors);
	model_set(&model, PART_MEAN, (Shape){1, {(i32) width}}, scatter->mean);
	model_set(&model, PART_EXPLAINED_VARIANCE, (Shape){1, {(i32) components}}, spectrum.values);
	model_set(&model, PART_ROWS, (Shape){0}, &scatter->rows);
	model_set(&model, PART_WHITEN, (Shape){0}, &whiten);
	return model_write(cx, &model, stored);
}
