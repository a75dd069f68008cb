-- Masked mean-pooling of token embeddings, then a MaxSim re-rank. Needs the table digits.

-- A language model gives a (tokens, width) matrix for a text, and a mask that is false for padding.
-- Images stand in for texts here: each of the 8 columns is a token, and faint ones are padding.
CREATE TABLE documents AS
SELECT id, label, l2_normalize(columns) AS tokens, greater(reduce_sum(columns, 1), 8) AS mask
FROM (SELECT id, label, transpose(reshape(pixels, '{8,8}')) AS columns FROM digits) images;

-- Pooling: the mean of the tokens that the mask keeps.
ALTER TABLE documents ADD pooled tensor(float32, 8)
    GENERATED ALWAYS AS (reduce_mean(compress(tokens, mask), 0)) STORED;

-- Pooled vectors find 100 candidates cheaply. MaxSim then matches each token of the query with its
-- best token in each candidate.
CREATE VIEW results AS
SELECT candidate.id, candidate.label, distance,
       maxsim(compress(query.tokens, query.mask), compress(candidate.tokens, candidate.mask)) AS score
FROM documents query,
     LATERAL (SELECT *, pooled <=> query.pooled AS distance FROM documents
              WHERE id <> query.id ORDER BY distance LIMIT 100) candidate
WHERE query.id = 4;

-- The query is a 4. First by the pooled vectors alone, then re-ranked.
SELECT id, label, distance FROM results ORDER BY distance LIMIT 5;
SELECT id, label, score FROM results ORDER BY score DESC LIMIT 5;
