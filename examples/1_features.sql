-- From ordinary columns to a training matrix: assemble, impute, z-score, encode, export.
-- Needs the table wine. The task is to predict alcohol from four measurements and the cultivar.

-- The data set is complete, so lose some of it first.
CREATE TABLE samples AS SELECT * FROM wine;
UPDATE samples SET magnesium = NULL WHERE id % 7 = 0;
UPDATE samples SET hue = NULL WHERE id % 11 = 0;

-- A NULL measurement becomes NaN, which the nan... aggregates skip element by element.
CREATE VIEW measured AS
SELECT id, cultivar, alcohol,
       to_tensor(ARRAY[malic_acid, magnesium, hue, proline], null_as => 'NaN') AS x
FROM samples;

-- Keep what was learnt from the training rows, so that later rows get the same treatment.
CREATE TABLE preparation AS
SELECT nanavg(x) AS mean, nanstddev_pop(x) AS deviation,
       array_agg(DISTINCT cultivar ORDER BY cultivar) AS cultivars
FROM measured;

-- The mean has a z-score of 0, so a 0 in place of each NaN imputes the mean.
CREATE VIEW prepared AS
SELECT id, alcohol,
       astype(nan_to_num((x - mean) / deviation), 'float32')
           || one_hot(array_position(cultivars, cultivar) - 1, cardinality(cultivars)) AS features
FROM measured, preparation;

SELECT id, around(features, 2) AS features FROM prepared ORDER BY id LIMIT 3;

-- The same ORDER BY keeps features and targets aligned.
CREATE TABLE training AS
SELECT tensor_agg(features ORDER BY id) AS x, tensor_agg(alcohol ORDER BY id) AS y FROM prepared;

-- In Python, numpy.load(io.BytesIO(value)) reads each of these.
CREATE VIEW exported AS SELECT tensor_to_npy(x) AS x, tensor_to_npy(y) AS y FROM training;

SELECT shape(t.x), length(e.x) AS npy_bytes FROM training t, exported e;
