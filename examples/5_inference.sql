-- A trained two-layer network, run on each row. Needs the tables digits and network.

-- The weights are a row of a table: 64 pixels, 32 hidden units, 10 digits.
SELECT shape(w1) AS w1, shape(b1) AS b1, shape(w2) AS w2, shape(b2) AS b2 FROM network;

-- The weights are fetched once for the query, not once for each image.
CREATE VIEW scored AS
SELECT id, label, softmax(linear(relu(linear(pixels / 16, w1, b1)), w2, b2)) AS probabilities
FROM digits, network;

CREATE VIEW classified AS
SELECT id, label, argmax(probabilities) AS guess, reduce_max(probabilities) AS confidence FROM scored;

-- The network was trained on the first 1,200 images.
SELECT id >= 1200 AS unseen, round(avg((guess = label)::int), 3) AS accuracy
FROM classified GROUP BY unseen ORDER BY unseen;

-- Predictions filter and sort as any column does. Confident mistakes are worth a look.
SELECT * FROM classified WHERE guess <> label ORDER BY confidence DESC LIMIT 3;
