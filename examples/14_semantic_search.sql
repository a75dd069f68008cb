-- Semantic search from raw text, with MiniLM. Run it where make_models.py wrote its files.
CREATE EXTENSION IF NOT EXISTS tensor_onnx CASCADE;

\set encoder `base64 minilm.onnx`
\set tokenizer `cat tokenizer.json`
SELECT onnx_import('minilm', decode(:'encoder', 'base64'), tokenizer => :'tokenizer', max_tokens => 256);

-- INSERT ... SELECT runs the model on many texts at a time.
CREATE TABLE articles (title text, embedding tensor(float32, 384));
INSERT INTO articles
SELECT title, onnx_embed('minilm', title)
FROM unnest(ARRAY[
    'Recovering your account when you cannot log in',
    'Turning on two-factor authentication',
    'Changing the card that we charge each month',
    'Getting your money back for an order',
    'Tracking a parcel that is late',
    'Exporting your data as a spreadsheet',
    'Inviting colleagues to your workspace',
    'Switching to the dark theme']) AS title;

-- The question is embedded once, not once for each article. It shares no word with its answer.
SELECT title FROM articles ORDER BY embedding <=> onnx_embed('minilm', 'how do I reset my password') LIMIT 5;

-- A model can change, so a generated column cannot call it. A trigger can.
CREATE FUNCTION embed_title() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.embedding := onnx_embed('minilm', NEW.title);
    RETURN NEW;
END $$;
CREATE TRIGGER embed_title BEFORE INSERT OR UPDATE OF title ON articles
    FOR EACH ROW EXECUTE FUNCTION embed_title();

INSERT INTO articles (title) VALUES ('Deleting your profile for good');
SELECT title FROM articles ORDER BY embedding <=> onnx_embed('minilm', 'I want to close my account') LIMIT 1;
