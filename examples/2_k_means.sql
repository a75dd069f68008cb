-- k-means on 1,797 handwritten digits. Needs the table digits.

-- The model is one matrix, with a row for each centre. It starts as the first ten images.
CREATE TABLE k_means AS
SELECT tensor_agg(pixels ORDER BY id) AS centres, 0 AS steps FROM digits WHERE id < 10;

-- An image belongs to the nearest centre.
CREATE VIEW clustered AS
SELECT digits.*, argmin(pairwise_distance(pixels, centres)) AS cluster
FROM digits, k_means;

-- A step moves each centre to the mean of its images, and is one scan of the table.
-- A centre that has none is dropped. OFFSET 0 makes the planner expect few clusters, so that it
-- groups the images in a hash table instead of sorting them.
DO $$
BEGIN
    FOR step IN 1..100 LOOP
        UPDATE k_means SET centres = moved, steps = step
        FROM (SELECT tensor_agg(centre ORDER BY cluster) AS moved
              FROM (SELECT cluster, avg(pixels) AS centre
                    FROM (SELECT cluster, pixels FROM clustered OFFSET 0) assigned
                    GROUP BY cluster) c) m
        WHERE moved <> centres;
        EXIT WHEN NOT FOUND;
    END LOOP;
END $$;

SELECT steps, shape(centres) FROM k_means;

-- The labels played no part, yet most clusters are mostly one digit.
SELECT cluster, count(*) AS images, mode() WITHIN GROUP (ORDER BY label) AS commonest_digit
FROM clustered GROUP BY cluster ORDER BY cluster;

-- The ten centres side by side, with a character for each grey level.
SELECT string_agg(substr(' .:*#', (value / 4)::int + 1, 1), '' ORDER BY index) AS centres
FROM k_means, tensor_elements(pad(reshape(centres, '{-1,8,8}'), 2, 0, 1))
GROUP BY index[2] ORDER BY index[2];
