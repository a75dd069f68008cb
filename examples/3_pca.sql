-- Principal components of the digits, from one scan of the table. Needs the table digits.

-- The components are the eigenvectors of the covariance matrix. eigh() gives them as columns,
-- least variance first; keep the last ten, as rows, greatest first.
CREATE TABLE pca AS
SELECT mean,
       transpose(flip(eigenvectors[:][-10:], 1)) AS components,
       flip(eigenvalues[-10:], 0) / reduce_sum(eigenvalues) AS explained
FROM (SELECT avg(pixels) AS mean, covariance(pixels) FROM digits) moments, eigh(covariance);

SELECT around(cumsum(explained), 2) AS share_of_variance FROM pca;

-- 64 pixels become 10 coordinates.
CREATE VIEW projected AS
SELECT id, label, linear(pixels - mean, components) AS coordinates FROM digits, pca;

-- The first two already pull the digits apart.
SELECT label, around(avg(coordinates[:2]), 1) AS centre FROM projected GROUP BY label ORDER BY label;

-- The images that ten coordinates describe worst are the unusual ones.
CREATE VIEW reconstruction AS
SELECT id, pixels <-> matmul(coordinates, components) + mean AS error
FROM projected JOIN digits USING (id), pca;

SELECT * FROM reconstruction ORDER BY error DESC LIMIT 3;
