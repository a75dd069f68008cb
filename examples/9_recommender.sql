-- A recommender, trained by alternating least squares. It makes its own ratings.

-- 200 people each rate about a third of 120 films. A rating follows from four hidden factors of the
-- person and of the film, and some noise. A tenth of the ratings are held out.
CREATE TABLE ratings AS
SELECT person, film, item(chance, 1) < 0.9 AS is_training,
       inner_product(tensor_randn('{4}', person), tensor_randn('{4}', 1000 + film)) / 2
           + (item(chance, 2) - 0.5) / 2 AS stars
FROM generate_series(0, 199) person, generate_series(0, 119) film,
     tensor_random('{3}', 2000 + 120 * person + film) chance
WHERE item(chance, 0) < 1 / 3.0;

-- The model is a vector for each person and each film. A predicted rating is their inner product.
CREATE TABLE people (person int PRIMARY KEY, factors tensor(float64, 4));
CREATE TABLE films (film int PRIMARY KEY, factors tensor(float64, 4));
INSERT INTO films SELECT film, tensor_randn('{4}', -1 - film) FROM generate_series(0, 119) film;

-- With the films held fixed, each person's best vector is a small ridge regression on the films
-- that they rated; and the other way round. Each half of a step is one grouped query.
DO $$
DECLARE ridge tensor := 0.5 * tensor_eye(4);
BEGIN
    FOR step IN 1..12 LOOP
        DELETE FROM people;
        INSERT INTO people
        SELECT person, solve(sum(outer_product(factors, factors)) + ridge, sum(factors * stars))
        FROM ratings JOIN films USING (film) WHERE is_training GROUP BY person;

        DELETE FROM films;
        INSERT INTO films
        SELECT film, solve(sum(outer_product(factors, factors)) + ridge, sum(factors * stars))
        FROM ratings JOIN people USING (person) WHERE is_training GROUP BY film;
    END LOOP;
END $$;

-- The noise alone would give an error of 0.14.
CREATE VIEW held_out AS
SELECT sqrt(avg((inner_product(p.factors, f.factors) - stars) ^ 2)) AS error,
       sqrt(avg(stars ^ 2)) AS error_of_guessing_zero
FROM ratings JOIN people p USING (person) JOIN films f USING (film) WHERE NOT is_training;
TABLE held_out;

-- Score every film for a person at once, and leave out those that they have rated.
CREATE VIEW recommended AS
SELECT person,
       (top_k(if_else(rated, '-Infinity'::float8, einsum('fk,k->f', catalogue, factors)), 5)).indices
           AS films
FROM people
JOIN (SELECT person, tensor_scatter_agg(film, 1, '{120}') AS rated FROM ratings GROUP BY person) r
    USING (person),
     (SELECT tensor_agg(factors ORDER BY film) AS catalogue FROM films) c;

SELECT * FROM recommended ORDER BY person LIMIT 3;
