-- Scoring rows with LightGBM's boosted trees. Run it where make_models.py wrote its files.
CREATE EXTENSION IF NOT EXISTS tensor_onnx CASCADE;

CREATE TABLE customers (id int PRIMARY KEY, age int, spend real, plan text, has_left boolean);
\copy customers FROM 'customers.csv' (FORMAT csv)

-- psql reads the file, so the server need not be on this machine.
\set model `base64 churn.onnx`
SELECT onnx_import('churn', decode(:'model', 'base64'));
SELECT name, size, inputs, outputs FROM onnx_models WHERE name = 'churn';

-- The features must come in the order of the training data. A NULL becomes NaN, which the trees
-- take for a missing value. Item 1 of the result is the probability of class 1.
CREATE VIEW churn_risk AS
SELECT id, plan, has_left,
    (onnx_predict('churn', tensor_features(age, spend, encode_one_hot(plan, '{free,pro}'))))[1]::float8 AS risk
FROM customers;

SELECT * FROM churn_risk ORDER BY risk DESC, id LIMIT 5;

SELECT plan, round(avg(risk)::numeric, 3) AS predicted, round(avg(has_left::int), 3) AS actual
FROM churn_risk GROUP BY plan ORDER BY plan;
