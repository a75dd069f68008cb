/*
 * L-BFGS, starting each step from a measured Hessian in place of the identity.
 *
 * A pass over the rows may have to read them from disk, so passes are what counts. The Hessian
 * makes their number small, and independent of the columns' scales. It is measured again whenever
 * the steps since the last time have cost as much.
 *
 * No library's optimizer fits. liblbfgs and NLopt allocate with malloc, out of the server's sight,
 * and leak that if it ends a call. Neither takes a Hessian to start from, and nor does L-BFGS-B.
 * All three stop on the size of a step or a gradient, which depends on the scales, and not on the
 * gap.
 */
#include "core/fit/optimizer.h"

#include "core/fit/cholesky.h"

#define MOST_PAIRS 12
/* The pairs of a very large model are fewer, so as to take about this many numbers. */
#define PAIR_ELEMENTS ((size_t) 1 << 23)
#define MOST_TRIALS 40
/* Wolfe's two conditions. */
#define SUFFICIENT_DECREASE 1e-4
#define STEEP_SHARE 0.9
/* A step that had to be cut to this shows that the Hessian is wrong. */
#define SHORT_STEP 0.1
/* Changes of the objective below this share of it are rounding. */
#define ROUNDING 1e-13
/* A search that finds no better point has still converged if the gap is this small. */
#define UNREACHABLE_GAP 1e-9
#define MOST_WINDOW 10
/* A good sample needs fewer iterations than this, and otherwise grows by this factor. */
#define SAMPLE_PATIENCE 6
#define SAMPLE_GROWTH 4

typedef struct Point
{
	f64 *parameters;
	f64 *gradient;
	f64 value;
} Point;

typedef struct Search
{
	Context *cx;
	Curvature *curvature;
	const Goal *goal;
	size_t count;
	Point point;
	Point trial;
	/* The next step is minus this. */
	f64 *direction;
	f64 *scratch;
	/* How far a whole step would lower a linear objective. */
	f64 slope;
	f64 gap;

	/* The last steps and the changes in the gradient over them, in a ring. */
	f64 *steps;
	f64 *changes;
	f64 pair_products[MOST_PAIRS];
	size_t pair_capacity;
	size_t pairs_made;

	Sample sample;
	/* Iterations since the curvature was refreshed, and since its sample was chosen. */
	int curvature_age;
	int sample_age;
	/* The objective before each of the last iterations, in a ring. */
	f64 earlier[MOST_WINDOW];
	int iterations;
} Search;

static f64
sample_share(const Search *search)
{
	return (f64) search->goal->rows.step / (f64) search->sample.step;
}

static bool
is_sampled(const Search *search)
{
	return search->sample.step > search->goal->rows.step;
}

static bool
evaluate(const Search *search, Point *point)
{
	return loss_evaluate(search->curvature->loss, search->goal->rows, point->parameters,
						 &point->value, point->gradient);
}

/* Older steps could only spoil the true Hessian. */
static bool
refresh(Search *search)
{
	if (search->curvature->form == CURVATURE_FULL && !is_sampled(search))
		search->pairs_made = 0;
	search->curvature_age = 0;
	return curvature_refresh(search->curvature, search->sample, sample_share(search),
							 search->point.parameters);
}

/* Sets `product` to vector · H⁻¹ · vector, for the measured Hessian. */
static bool
inverse_norm(const Search *search, const f64 *vector, f64 *product)
{
	memcpy(search->scratch, vector, search->count * sizeof(f64));
	TRY(curvature_solve(search->curvature, search->scratch));
	*product = inner_product(search->cx, vector, search->scratch, search->count);
	return true;
}

/*
 * The two-loop recursion. For a quadratic, the gap is half of the slope. Down an exponential it is
 * all of it, and that is the estimate, by whichever of the two Hessians gives more.
 */
static bool
choose_direction(Search *search)
{
	Context *cx = search->cx;
	size_t count = search->count;
	size_t pairs = LESSER(search->pairs_made, search->pair_capacity);
	f64 *direction = memcpy(search->direction, search->point.gradient, count * sizeof(f64));
	f64 shares[MOST_PAIRS];
	f64 plain = 0;
	f64 scale = 1;

	for (size_t age = 0; age < pairs; age++)
	{
		size_t i = (search->pairs_made - 1 - age) % search->pair_capacity;

		TRY(context_continue(cx));
		if (age == 0)
		{
			TRY(inverse_norm(search, search->changes + i * count, &scale));
			scale = scale > 0 ? search->pair_products[i] / scale : 1;
		}
		shares[i] = inner_product(cx, search->steps + i * count, direction, count) /
					search->pair_products[i];
		add_multiple(cx, direction, search->changes + i * count, -shares[i], count);
	}
	TRY(curvature_solve(search->curvature, direction));
	fitting_kernels(cx)->scale_rows(direction, count, direction, count, &scale, 1);
	for (size_t age = pairs; age-- > 0;)
	{
		size_t i = (search->pairs_made - 1 - age) % search->pair_capacity;
		f64 back = inner_product(cx, search->changes + i * count, direction, count) /
				   search->pair_products[i];

		TRY(context_continue(cx));
		add_multiple(cx, direction, search->steps + i * count, shares[i] - back, count);
	}
	search->slope = inner_product(cx, search->point.gradient, direction, count);
	TRY(pairs == 0 || inverse_norm(search, search->point.gradient, &plain));
	search->gap = fmax(fabs(search->slope), plain) / search->point.value;
	return true;
}

static void
take_trial(Search *search)
{
	size_t count = search->count;
	size_t slot = search->pairs_made % search->pair_capacity;
	Point before = search->point;
	f64 *step = search->direction;
	f64 *change = search->scratch;

	for (size_t i = 0; i < count; i++)
	{
		step[i] = search->trial.parameters[i] - before.parameters[i];
		change[i] = search->trial.gradient[i] - before.gradient[i];
	}

	f64 product = inner_product(search->cx, step, change, count);

	if (product > DBL_MIN)
	{
		memcpy(search->steps + slot * count, step, count * sizeof(f64));
		memcpy(search->changes + slot * count, change, count * sizeof(f64));
		search->pair_products[slot] = product;
		search->pairs_made++;
	}
	search->point = search->trial;
	search->trial = before;
	search->earlier[search->iterations++ % MOST_WINDOW] = before.value;
	search->curvature_age++;
	search->sample_age++;
}

/* The objective along the direction, at one length of step. */
typedef struct Probe
{
	f64 length;
	f64 rise;
	f64 slope;
} Probe;

static bool
probe_at(Search *search, f64 length, Probe *probe)
{
	Point *trial = &search->trial;

	memcpy(trial->parameters, search->point.parameters, search->count * sizeof(f64));
	add_multiple(search->cx, trial->parameters, search->direction, -length, search->count);
	TRY(evaluate(search, trial));
	*probe = (Probe){length, trial->value - search->point.value,
					 -inner_product(search->cx, trial->gradient, search->direction, search->count)};
	return true;
}

/* Where rounding hides a decrease, a slope that has not turned upward still shows it. */
static bool
is_descent(const Search *search, const Probe *probe)
{
	return probe->rise < -SUFFICIENT_DECREASE * fabs(search->slope) * probe->length ||
		   (probe->rise <= ROUNDING * search->point.value &&
			probe->slope <= STEEP_SHARE * fabs(search->slope));
}

/* Where the two tangents meet. That is halfway for a parabola, and at the corner for a wall. */
static f64
length_between(const Probe *short_of, const Probe *past)
{
	f64 span = past->length - short_of->length;
	f64 step = (short_of->rise - past->rise + past->slope * span) / (past->slope - short_of->slope);

	return short_of->length + (step > 0 && step < span ? step : span / 2);
}

/*
 * Moves the point, by a whole step or less. `length` is 0 if no step is any good.
 *
 * A row with a huge value is a wall that has no curvature until it is reached. So a shortened step
 * must go on until the slope changes, or the next one would run into the same wall.
 */
static bool
search_line(Search *search, f64 *length)
{
	Probe short_of = {0, 0, -search->slope};
	Probe past;
	Probe probe;

	TRY(probe_at(search, 1, &past));
	probe = past;
	for (int trials = 1;
		 !is_descent(search, &probe) || (trials > 1 && probe.slope < -STEEP_SHARE * search->slope);
		 trials++)
	{
		*(is_descent(search, &probe) ? &short_of : &past) = probe;
		if (trials == MOST_TRIALS ||
			!(search->slope * past.length > DBL_EPSILON * DBL_EPSILON * search->point.value))
		{
			probe = short_of;
			TRY(probe.length == 0 || probe_at(search, probe.length, &probe));
			break;
		}
		TRY(probe_at(search, length_between(&short_of, &past), &probe));
	}
	*length = probe.length;
	if (*length > 0)
		take_trial(search);
	return true;
}

/* A rougher Hessian can understate the gap, so the last few steps must have gained little too. */
static bool
has_settled(const Search *search, f64 tolerance)
{
	static const int windows[] = {
		[CURVATURE_FULL] = 0, [CURVATURE_BY_CLASS] = 3, [CURVATURE_DIAGONAL] = MOST_WINDOW};
	int window = windows[search->curvature->form];

	return search->gap <= tolerance && search->curvature_age > 0 &&
		   (window == 0 || (search->iterations >= window &&
							search->earlier[(search->iterations - window) % MOST_WINDOW] <=
								(1 + tolerance) * search->point.value));
}

static void
grow_sample(Search *search)
{
	search->sample.step = GREATER(search->sample.step / SAMPLE_GROWTH, search->goal->rows.step);
	search->sample_age = 0;
}

/*
 * Decides what follows a step of this length. One row with a huge value can make the gap look
 * small, by a curvature that vanishes a few steps later. So the curvature must have held.
 */
static bool
review_step(Search *search, f64 length, bool *has_converged)
{
	Curvature *curvature = search->curvature;
	f64 tolerance = fmax(search->goal->tolerance, ROUNDING);

	TRY(choose_direction(search));
	if (has_settled(search, tolerance))
	{
		TRY(refresh(search) && choose_direction(search));
		*has_converged = curvature->has_held && search->gap <= tolerance;
		return true;
	}

	int patience = curvature->form == CURVATURE_FULL ? SAMPLE_PATIENCE : 4 * SAMPLE_PATIENCE;
	bool needs_rows = is_sampled(search) && (length < SHORT_STEP || search->sample_age >= patience);
	f64 cost = curvature_cost(curvature, search->sample, sample_share(search));

	if (needs_rows)
		grow_sample(search);
	/* Far from the optimum, a new Hessian saves several steps. */
	if (needs_rows || length < SHORT_STEP || search->curvature_age * 2 >= cost + 1)
		TRY(refresh(search) && choose_direction(search));
	return true;
}

static bool
start_search(Search *search, const f64 *parameters)
{
	Context *cx = search->cx;
	size_t count = search->count;
	const Goal *goal = search->goal;

	search->pair_capacity = GREATER(LESSER(PAIR_ELEMENTS / (2 * count), MOST_PAIRS), 3);
	TRY(ALLOCATE(cx, search->point.parameters, count) &&
		ALLOCATE(cx, search->point.gradient, count) &&
		ALLOCATE(cx, search->trial.parameters, count) &&
		ALLOCATE(cx, search->trial.gradient, count));
	TRY(ALLOCATE(cx, search->direction, count) && ALLOCATE(cx, search->scratch, count));
	TRY(ALLOCATE(cx, search->steps, search->pair_capacity * count) &&
		ALLOCATE(cx, search->changes, search->pair_capacity * count));
	memcpy(search->point.parameters, parameters, count * sizeof(f64));
	TRY(evaluate(search, &search->point));
	if (goal->fallback != NULL && !(search->point.value <= goal->worst_start))
	{
		memcpy(search->point.parameters, goal->fallback, count * sizeof(f64));
		TRY(evaluate(search, &search->point));
	}
	return refresh(search) && choose_direction(search);
}

bool
minimize(Curvature *curvature, const Goal *goal, f64 *parameters, Outcome *outcome)
{
	const Blocks *blocks = curvature->loss->blocks;
	Search search = {.cx = blocks->cx,
					 .curvature = curvature,
					 .goal = goal,
					 .count = loss_parameter_count(curvature->loss),
					 .sample = goal->curvature_rows};
	int mark = search.cx->held_count;
	bool has_converged = false;

	TRY(start_search(&search, parameters));
	while (!has_converged && search.iterations < goal->most_iterations)
	{
		f64 length = 0;

		TRY(search_line(&search, &length));
		if (length > 0)
		{
			if (goal->reports && blocks->rows->report != NULL)
				blocks->rows->report("fit_logistic", search.iterations, "objective",
									 search.point.value);
			TRY(review_step(&search, length, &has_converged));
			continue;
		}
		if (search.curvature_age == 0 && search.pairs_made == 0 && !is_sampled(&search))
		{
			has_converged = search.gap <= fmax(goal->tolerance, UNREACHABLE_GAP);
			break;
		}
		search.pairs_made = 0;
		grow_sample(&search);
		TRY(refresh(&search) && choose_direction(&search));
	}
	memcpy(parameters, search.point.parameters, search.count * sizeof(f64));
	*outcome = (Outcome){has_converged, search.iterations, search.point.value, search.gap};
	context_release(search.cx, mark);
	return true;
}
