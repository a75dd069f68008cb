-- k-means on 1,797 handwritten digits. Needs the table digits.

CREATE TABLE k_means AS SELECT fit_kmeans(pixels, 10) AS m FROM digits;

SELECT model_info(m) FROM k_means;

-- An image belongs to the nearest centre.
CREATE VIEW clustered AS SELECT digits.*, predict(m, pixels) AS cluster FROM digits, k_means;

-- The labels played no part, yet most clusters are mostly one digit.
SELECT cluster, count(*) AS images, mode() WITHIN GROUP (ORDER BY label) AS commonest_digit
FROM clustered GROUP BY cluster ORDER BY cluster;

-- The ten centres side by side, with a character for each grey level.
SELECT string_agg(substr(' .:*#', (value / 4)::int + 1, 1), '' ORDER BY index) AS centres
FROM k_means, tensor_elements(pad(reshape(model_parameter(m, 'centers'), '{-1,8,8}'), 2, 0, 1))
GROUP BY index[2] ORDER BY index[2];
