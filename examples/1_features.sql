-- From ordinary columns to a model: encode, fit, predict, export.
-- Needs the table wine. The task is to predict alcohol from four measurements and the cultivar.

-- The data set is complete, so lose some of it first. Every fifth wine is held out, and one of
-- those gets a cultivar that training never sees.
CREATE TABLE samples AS
SELECT id, id % 5 <> 0 AS is_training, alcohol, malic_acid, magnesium, hue, proline, cultivar FROM wine;
UPDATE samples SET magnesium = NULL WHERE id % 7 = 0;
UPDATE samples SET hue = NULL WHERE id % 11 = 0;
UPDATE samples SET cultivar = 'unknown' WHERE id = 5;

-- The encoder learns each number's mean and spread, and the categories. It is kept, so that later
-- rows get the same treatment.
CREATE TABLE encoder AS
SELECT fit_encoder(s, '{"ignore": ["id", "is_training", "alcohol"]}') AS e
FROM samples s WHERE is_training;

SELECT model_info(e)->'feature_names' AS feature_names FROM encoder;

-- A missing number becomes the mean, which is 0. An unseen cultivar is all zeros.
CREATE VIEW prepared AS
SELECT id, is_training, alcohol, encode_row(e, s) AS features FROM samples s, encoder;

SELECT id, around(features, 2) AS features FROM prepared WHERE id IN (0, 5, 77) ORDER BY id;

CREATE TABLE regression AS SELECT fit_ridge(features, alcohol) AS m FROM prepared WHERE is_training;

-- The features are of one scale, so their weights can be compared.
SELECT model_info(e)->'feature_names'->>index AS feature, around(value, 2) AS weight
FROM encoder, regression, unstack(model_parameter(m, 'weights'));

SELECT is_training, round(avg(abs(predict(m, features) - alcohol))::numeric, 2) AS mean_error
FROM prepared, regression GROUP BY is_training ORDER BY is_training;

-- To train elsewhere, export matrices. The same ORDER BY keeps features and targets aligned.
-- In Python, numpy.load(io.BytesIO(value)) reads each of these.
CREATE VIEW exported AS
SELECT is_training, tensor_to_npy(tensor_agg(features ORDER BY id)) AS x,
       tensor_to_npy(tensor_agg(alcohol ORDER BY id)) AS y
FROM prepared GROUP BY is_training;

SELECT is_training, length(x) AS npy_bytes FROM exported ORDER BY is_training;
