-- Principal components of the digits, from one scan of the table. Needs the table digits.

CREATE TABLE pca AS
SELECT fit_pca(pixels, 10) AS m, reduce_sum(variance(pixels)) AS total_variance FROM digits;

SELECT around(cumsum(model_parameter(m, 'explained_variance')) / total_variance, 2) AS share_of_variance
FROM pca;

-- 64 pixels become 10 coordinates.
CREATE VIEW projected AS SELECT id, label, transform(m, pixels) AS coordinates FROM digits, pca;

-- The first two already pull the digits apart.
SELECT label, around(avg(coordinates[:2]), 1) AS centre FROM projected GROUP BY label ORDER BY label;

-- The images that ten coordinates describe worst are the unusual ones.
CREATE VIEW reconstruction AS
SELECT id, pixels <-> matmul(coordinates, components) + mean AS error
FROM projected JOIN digits USING (id), pca,
     model_parameter(m, 'components') components, model_parameter(m, 'mean') mean;

SELECT * FROM reconstruction ORDER BY error DESC LIMIT 3;
