-- Logistic regression by gradient descent: is a tumour benign? Needs the table cancer.

-- Descent needs features of one scale. Every fifth row is held out, from the scaling too.
CREATE TABLE scaled AS
SELECT id, (features - mean) / deviation AS x, benign AS y, id % 5 = 0 AS held_out
FROM cancer,
     (SELECT avg(features) AS mean, stddev_pop(features) AS deviation
      FROM cancer WHERE id % 5 <> 0) training;

-- Each step is one scan: the gradient of the log loss is the mean of error * x. The rate is 0.5,
-- and the weights carry an L2 penalty of 0.05.
CREATE TABLE model AS
WITH RECURSIVE descent (step, weights, bias) AS (
    SELECT 0, tensor_zeros('{30}'), tensor_zeros('{}')
    UNION ALL
    SELECT step + 1, weights - 0.5 * (by_weights + 0.05 * weights), bias - 0.5 * by_bias
    FROM descent,
         LATERAL (SELECT avg(error * x) AS by_weights, avg(error) AS by_bias
                  FROM (SELECT x, sigmoid(matmul(x, weights) + bias) - y AS error
                        FROM scaled WHERE NOT held_out) errors) gradient
    WHERE step < 400
)
SELECT weights, bias FROM descent WHERE step = 400;

CREATE VIEW predictions AS
SELECT id, y, held_out, sigmoid(matmul(x, weights) + bias)::float8 AS probability FROM scaled, model;

SELECT held_out, count(*), round(avg(((probability > 0.5)::int = y)::int), 3) AS accuracy
FROM predictions GROUP BY held_out ORDER BY held_out;
