-- From documents to re-ranked answers. After CREATE EXTENSION tensor_onnx, import two models:
--
--   tensor-model import passages Xenova/all-MiniLM-L6-v2 --max-tokens 64
--   python3 examples/export_text_model.py cross-encoder/ms-marco-MiniLM-L6-v2 reranker
--   tensor-model import reranker ./reranker
--
-- That encoder takes 256 tokens. These documents are short, and 64 makes a few chunks of each.

CREATE TABLE handbook (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, title text, body text);
INSERT INTO handbook (title, body) VALUES
('Returns', 'You may send back anything that is unused and still in its box. Print the label from the
page of your order, and hand the parcel in at any post office within thirty days.

We inspect a returned item on the day that it arrives. The money then goes back to the card that you
paid with, and most banks show it within five working days.

Food, earrings and anything that was made to your measurements cannot be sent back. If such an item
arrives damaged, send us a photograph and we will replace it.'),
('Delivery', 'An order that is placed before noon leaves our warehouse on the same day. It takes two
working days to reach an address on the mainland, and up to a week to reach the islands.

If nobody is at home, the driver tries your neighbours and then takes the parcel to the nearest
collection point. It waits there for ten days before it comes back to us.

Delivery is free for orders of fifty euros or more. Below that it costs four euros, whatever the
weight. Furniture is carried to the room of your choice for a further twenty.'),
('Your account', 'If you cannot log in, ask for a link on the front page. It arrives by email, works
once, and lets you choose a new password within the next hour.

You can add a second step to logging in, with an app on your phone. Keep the ten spare codes
somewhere safe, since they are the only way in if the phone is lost.

When you close your account, we erase your addresses and cards at once. The law makes us keep
invoices for seven years, and after that nothing of yours remains.');

-- Each chunk fits the encoder, so no part of a document is lost. The model runs on many at a time.
CREATE TABLE passages (
    document int REFERENCES handbook, number int, start int, chunk text,
    embedding tensor(float32, 384), PRIMARY KEY (document, number));
INSERT INTO passages
SELECT id, number, start, chunk, onnx_embed('passages', chunk)
FROM handbook, onnx_chunks('passages', body);

CREATE INDEX ON passages USING tensor_flat (embedding);

-- The index finds candidates cheaply. The cross-encoder reads the question together with each of
-- them, which is slower and ranks better. With real data, take 50 or so.
CREATE FUNCTION answers(question text) RETURNS TABLE (title text, answer text, score float8)
LANGUAGE sql STABLE AS $$
    SELECT title, chunk, onnx_score('reranker', question, chunk) AS score
    FROM (SELECT document, chunk FROM passages
          ORDER BY embedding <=> onnx_embed('passages', question) LIMIT 5) AS candidates
    JOIN handbook ON id = document
    ORDER BY score DESC
$$;

SELECT * FROM answers('how long does it take to get my money back?') LIMIT 2;
SELECT * FROM answers('what happens if I am out when my parcel comes?') LIMIT 2;
