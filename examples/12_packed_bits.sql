-- Searching packed bits through a pgvector index, then re-ranking exactly. Needs the table digits,
-- and pgvector 0.7 or later.
CREATE EXTENSION IF NOT EXISTS vector;

-- Each bit says on which side of a random plane the centred image lies, so the Hamming distance of
-- two codes follows their angle. With a model's embeddings, packbits(greater(v, 0)) is enough.
CREATE TABLE coded AS
SELECT id, pixels, packbits(greater(linear(pixels - mean, planes), 0)) AS code
FROM digits,
     (SELECT avg(pixels) AS mean, tensor_randn('{128,64}', 1, 'float32') AS planes FROM digits) model;

SELECT pg_column_size(pixels) AS image_bytes, pg_column_size(code) AS code_bytes FROM coded LIMIT 1;

CREATE FUNCTION code_bits(code tensor) RETURNS bit(128) LANGUAGE sql IMMUTABLE
    RETURN tensor_to_bit(unpackbits(code))::bit(128);
CREATE INDEX coded_near ON coded USING hnsw ((code_bits(code)::bit(128)) bit_hamming_ops);
ANALYZE coded;

-- The index gives up to hnsw.ef_search candidates, 40 by default. The images themselves rank them.
CREATE FUNCTION search_coded(query coded, candidates int) RETURNS SETOF int LANGUAGE sql STABLE AS $$
    SELECT id
    FROM (SELECT id, pixels FROM coded
          ORDER BY code_bits(code)::bit(128) <~> code_bits(query.code) LIMIT candidates) near
    ORDER BY pixels <-> query.pixels, id LIMIT 10
$$;

-- The true ten neighbours of the images with ids 0 to 99, from one scan.
CREATE TABLE true_neighbors AS
SELECT query, id FROM neighbor_rows((
    SELECT nearest_neighbors(pixels, id, (SELECT tensor_agg(pixels ORDER BY id) FROM coded WHERE id < 100), 10)
    FROM coded));

-- Recall is the share of those that the search finds. With 10 candidates, re-ranking adds nothing.
CREATE VIEW index_recall AS
SELECT candidates, count(truth.id) / 1000.0 AS recall
FROM unnest('{10,20,40}'::int[]) candidates
     CROSS JOIN coded q
     CROSS JOIN search_coded(q, candidates) found
     LEFT JOIN true_neighbors truth ON (truth.query, truth.id) = (q.id, found)
WHERE q.id < 100
GROUP BY candidates;

SELECT candidates, round(recall, 3) AS recall FROM index_recall ORDER BY candidates;
