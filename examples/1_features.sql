-- From ordinary columns to a training matrix: assemble, impute, scale, encode, export.
-- Needs the table wine. The task is to predict alcohol from four measurements and the cultivar.

-- The data set is complete, so lose some of it first. Every fifth wine is held out, and one of
-- those gets a cultivar that training never sees.
CREATE TABLE samples AS SELECT *, id % 5 <> 0 AS is_training FROM wine;
UPDATE samples SET magnesium = NULL WHERE id % 7 = 0;
UPDATE samples SET hue = NULL WHERE id % 11 = 0;
UPDATE samples SET cultivar = 'unknown' WHERE id = 5;

-- A NULL measurement becomes NaN, which the nan... aggregates skip element by element.
CREATE VIEW measured AS
SELECT id, is_training, cultivar, alcohol, tensor_features(malic_acid, magnesium, hue, proline) AS x
FROM samples;

SELECT count_nan(x) AS missing FROM measured;

-- Keep what was learnt from the training rows, so that later rows get the same treatment.
-- Robust scaling uses the median and the interquartile range, which outliers hardly move.
CREATE TABLE scaling AS
SELECT q[1] AS median, q[2] - q[0] AS spread
FROM (SELECT nanquantiles(x, '{0.25,0.5,0.75}') AS q FROM measured WHERE is_training) quartiles;

-- Target encoding stands for a category by its mean target. Ten imaginary wines of the overall mean
-- join each category, so that a rare one is not taken at its word.
CREATE TABLE encoding AS
SELECT overall, array_agg(cultivar ORDER BY cultivar) AS cultivars,
       tensor_agg((total + 10 * overall) / (wines + 10) - overall ORDER BY cultivar) AS shifts
FROM (SELECT cultivar, sum(alcohol) AS total, count(*) AS wines
      FROM measured WHERE is_training GROUP BY cultivar) by_cultivar,
     (SELECT avg(alcohol) AS overall FROM measured WHERE is_training) everything
GROUP BY overall;

-- An unseen cultivar is all zeros, and so its target encoding is the overall mean.
CREATE VIEW prepared AS
SELECT id, is_training, alcohol,
       tensor_features((fill_nan(x, median) - median) / spread, one_hot,
                       overall + inner_product(one_hot, shifts)) AS features
FROM measured, scaling, encoding, encode_one_hot(cultivar, cultivars) one_hot;

SELECT id, around(features, 2) AS features FROM prepared WHERE id IN (0, 5, 77) ORDER BY id;

-- How each feature goes with the target, which is put last.
SELECT around((correlation(tensor_features(features, alcohol)))[-1][:-1], 2) AS with_alcohol
FROM prepared WHERE is_training;

-- The same ORDER BY keeps features and targets aligned.
CREATE TABLE matrices AS
SELECT is_training, tensor_agg(features ORDER BY id) AS x, tensor_agg(alcohol ORDER BY id) AS y
FROM prepared GROUP BY is_training;

-- In Python, numpy.load(io.BytesIO(value)) reads each of these.
CREATE VIEW exported AS
SELECT is_training, tensor_to_npy(x) AS x, tensor_to_npy(y) AS y FROM matrices;

SELECT is_training, shape(m.x), length(e.x) AS npy_bytes
FROM matrices m JOIN exported e USING (is_training) ORDER BY is_training;
