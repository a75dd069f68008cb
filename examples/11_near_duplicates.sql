-- Finding near-duplicates with one exact search for every row at once. Needs the table digits.

-- Every image is a query, so each one finds itself too. Stack the queries in a known order: the
-- result numbers them by their position, and `ids` turns that back into an id. For a long table,
-- take some thousands of queries at a time.
CREATE TABLE similar_images AS
WITH asked AS (
    SELECT tensor_agg(pixels ORDER BY id) AS queries, array_agg(id ORDER BY id) AS ids FROM digits
), found AS (
    SELECT nearest_neighbors(pixels, id, (SELECT queries FROM asked), 6) AS neighbors FROM digits
)
SELECT ids[query + 1] AS id, n.id AS other, distance
FROM asked, found, neighbor_rows(neighbors) n
WHERE ids[query + 1] <> n.id;

-- How far is an image from its nearest neighbour? Near-duplicates are in the low tail.
SELECT percentile_disc('{0,0.01,0.5}'::float8[]) WITHIN GROUP (ORDER BY nearest) AS least_rare_usual
FROM (SELECT min(distance) AS nearest FROM similar_images GROUP BY id) images;

-- At a distance of 10, two images differ by about one grey level in each pixel.
CREATE VIEW near_duplicates AS
SELECT DISTINCT least(id, other) AS first, greatest(id, other) AS second, distance
FROM similar_images WHERE distance < 10;

SELECT first, second, round(distance::numeric, 2) AS distance, a.label, b.label
FROM near_duplicates JOIN digits a ON a.id = first JOIN digits b ON b.id = second
ORDER BY 3, 1 LIMIT 5;

-- Keep the earlier image of each pair.
CREATE VIEW distinct_digits AS
SELECT * FROM digits WHERE id NOT IN (SELECT second FROM near_duplicates);

SELECT count(*) AS kept FROM distinct_digits;
