-- Keeping embeddings up to date, and making them small. Needs the table digits.

-- An embedding for each image: centred, of unit length, and rotated so that the first elements say
-- the most, as a Matryoshka model's do. Only such embeddings survive truncation.
CREATE TABLE embeddings AS
SELECT id, label, l2_normalize(matmul(pixels - mean, flip(eigenvectors, 1))) AS embedding
FROM digits, (SELECT avg(pixels) AS mean, covariance(pixels) FROM digits) moments, eigh(covariance);

-- A running weighted mean. Take the images as events that arrive in batches, and each label as a
-- user whose profile follows them. A batch is folded in without reading the earlier ones.
CREATE TABLE profiles (label int PRIMARY KEY, taste tensor(float32, 64), weight float8);

CREATE PROCEDURE absorb(first_id int, last_id int) LANGUAGE sql AS $$
    INSERT INTO profiles AS kept
    -- An event counts double for every 500 ids that it is newer.
    SELECT label, weighted_avg(embedding, 2 ^ (id / 500.0)), sum(2 ^ (id / 500.0))
    FROM embeddings WHERE id BETWEEN first_id AND last_id GROUP BY label
    ON CONFLICT (label) DO UPDATE SET
        taste = kept.taste
                + (excluded.taste - kept.taste) * (excluded.weight / (kept.weight + excluded.weight)),
        weight = kept.weight + excluded.weight
$$;

CALL absorb(0, 599);
CALL absorb(600, 1199);
CALL absorb(1200, 1796);
SELECT label, around(taste[:4], 2) AS taste, round(weight) AS weight FROM profiles ORDER BY label LIMIT 3;

-- Truncate to 24 elements, restore unit length, and quantise: a tenth of the data.
CREATE TABLE codes (id int PRIMARY KEY, code tensor(int8, 24));
INSERT INTO codes SELECT id, round(l2_normalize(embedding[:24]) * 127) FROM embeddings;

SELECT pg_column_size(embedding) AS bytes_before, pg_column_size(code) AS bytes_after
FROM embeddings JOIN codes USING (id) WHERE id = 0;

-- How many of the ten true neighbours do the codes find, for each of 20 queries?
CREATE VIEW recall AS
SELECT q.id, (SELECT count(*) FROM (
    (SELECT id FROM embeddings WHERE id <> q.id ORDER BY embedding <#> q.embedding, id LIMIT 10)
    INTERSECT
    (SELECT id FROM codes WHERE id <> q.id ORDER BY code <#> q.code, id LIMIT 10)) shared) AS found
FROM (SELECT * FROM embeddings JOIN codes USING (id) WHERE id < 20) q;

SELECT round(avg(found) / 10, 2) AS recall FROM recall;
