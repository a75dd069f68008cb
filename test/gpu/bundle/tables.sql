-- Times off, auto and force on ordinary tables, transfers included. :divisor shrinks the work.

CREATE EXTENSION tensor;
SET max_parallel_workers_per_gather = 0;
-- Room for a batch, and for the rows of a fit.
SET work_mem = '1GB';

SELECT 100000 / :divisor / :divisor AS rows, 768 / :divisor AS width, 2048 / :divisor AS hidden,
    4000 / :divisor AS queries, 1000 / :divisor AS centres, CASE :divisor WHEN 1 THEN 3 ELSE 1 END AS rounds \gset

CREATE TABLE items AS
SELECT i, tensor_randn(ARRAY[:width], i, 'float32') AS v FROM generate_series(1, :rows) i;
CREATE TABLE samples AS SELECT i, v[:128] AS x, v[0] + v[1] * v[2] > 0 AS label FROM items;
CREATE TABLE operands AS
SELECT tensor_randn(ARRAY[:hidden, :width], -1, 'float32') AS first,
    tensor_randn(ARRAY[:width, :hidden], -2, 'float32') AS second,
    tensor_randn(ARRAY[:queries, :width], -3, 'float32') AS queries,
    tensor_randn(ARRAY[8, :width], -4, 'float32') AS few;
VACUUM ANALYZE;

-- Each query gives one number, on which the modes must agree to within `tolerance`.
CREATE TABLE works (number serial, work text, target float8, tolerance float8, query text);
INSERT INTO works (work, target, tolerance, query) VALUES
    (format('a %s-%s-%s network', :width, :hidden, :width), 10, 1e-4,
        'SELECT sum(norm(linear(relu(linear(v, first)), second))) FROM items, operands'),
    (format('nearest_neighbors, %s queries', :queries), 10, 0,
        'SELECT reduce_sum((nearest_neighbors(v, i, (SELECT queries FROM operands), 10)).distances) FROM items'),
    (format('fit_kmeans, %s centres', :centres), 10, 0.05,
        format($$SELECT model_info(fit_kmeans(v, %s, '{"max_iter": 10, "tol": 0}'))->>'objective' FROM items$$, :centres)),
    ('fit_logistic', NULL, 1e-3, $$SELECT model_info(fit_logistic(x, label))->>'objective' FROM samples$$),
    ('nearest_neighbors, 8 queries', NULL, 0,
        'SELECT reduce_sum((nearest_neighbors(v, i, (SELECT few FROM operands), 10)).distances) FROM items'),
    ('a layer of 8 outputs', NULL, 1e-4, 'SELECT sum(norm(linear(v, few))) FROM items, operands'),
    ('tanh(v) * 2', NULL, 1e-4, 'SELECT sum(norm(tanh(v) * 2)) FROM items');

CREATE TABLE timings (number int, mode text, seconds float8, answer float8, offloads bigint);

-- What a procedure only selects stays on the CPU, so each answer goes through a table.
CREATE PROCEDURE time_works(rounds int) LANGUAGE plpgsql AS $$
DECLARE
    run record;
    started timestamptz;
    before bigint;
BEGIN
    FOR run IN
        SELECT number, query, mode FROM works, generate_series(1, rounds) round,
            unnest('{off,auto,force}'::text[]) mode
        ORDER BY number, round, mode
    LOOP
        PERFORM set_config('tensor.gpu', run.mode, false);
        before := value FROM tensor_stats() WHERE name = 'gpu_offloads';
        started := clock_timestamp();
        EXECUTE 'CREATE TEMPORARY TABLE result (answer) AS ' || run.query;
        INSERT INTO timings
        SELECT run.number, run.mode, extract(epoch FROM clock_timestamp() - started), answer::float8,
            value::bigint - before
        FROM result, tensor_stats() WHERE name = 'gpu_offloads';
        DROP TABLE result;
    END LOOP;
END $$;

-- Naming the device opens it, so that no timing includes that.
SET tensor.gpu = auto;
SELECT name, value FROM tensor_info() WHERE name IN ('gpu', 'simd', 'blas');
CALL time_works(:rounds);

\echo Seconds on :rows rows of :width, as medians of :rounds rounds taken in turns. auto may take 1.15 times the better time.
SELECT work, round(off::numeric, 3) AS off, round(auto::numeric, 3) AS auto, round(force::numeric, 3) AS force,
    round((off / force)::numeric, 1) AS "off / force", target,
    round((auto / least(off, force))::numeric, 2) AS "auto / better",
    CASE WHEN off / force < target OR auto > 1.15 * least(off, force) THEN 'missed' ELSE 'met' END AS targets
FROM works, LATERAL (
    SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FILTER (WHERE mode = 'off') AS off,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FILTER (WHERE mode = 'auto') AS auto,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FILTER (WHERE mode = 'force') AS force
    FROM timings WHERE number = works.number) medians
ORDER BY number;

DO $$
DECLARE
    wrong text := string_agg(work, '; ') FROM works WHERE (
        SELECT max(answer) - min(answer) > tolerance * max(answer) OR bool_or(mode = 'force' AND offloads = 0)
        FROM timings WHERE number = works.number);
BEGIN
    ASSERT wrong IS NULL, 'the answers differ, or force offloaded nothing: ' || wrong;
END $$;
