-- Rolling-window features. Needs the table wine.

-- Take the wines as readings from a bottling line, in order of id. The cultivar changes twice.
CREATE VIEW readings AS
SELECT id, cultivar, to_tensor(ARRAY[alcohol, flavanoids, color_intensity, proline]) AS x FROM wine;

-- Every aggregate is also a window function, and treats all four measurements at once.
CREATE VIEW rolling AS
SELECT id, cultivar,
       x - lag(x) OVER (ORDER BY id) AS change,
       avg(x) OVER recent AS mean,
       max(x) OVER recent - min(x) OVER recent AS spread,
       -- Against the past alone, so that a feature leaks nothing from its own row.
       (x - avg(x) OVER past) / stddev(x) OVER past AS z_score,
       -- The last five readings as one matrix: the input of a sequence model.
       tensor_agg(x) OVER recent AS history
FROM readings
WINDOW recent AS (ORDER BY id ROWS 4 PRECEDING),
       past AS (ORDER BY id ROWS BETWEEN 20 PRECEDING AND 1 PRECEDING);

SELECT id, around(mean, 1) AS mean, around(spread, 1) AS spread, shape(history)
FROM rolling WHERE id IN (0, 1, 100) ORDER BY id;

-- The readings that are least like the twenty before them. The top one starts a new cultivar.
SELECT id, cultivar, around(z_score, 1) AS z_score
FROM rolling WHERE id >= 20 ORDER BY norm(z_score) DESC LIMIT 3;

-- A series that lies within one tensor has windows too: here a mean over each five readings.
CREATE VIEW smoothed AS
SELECT reduce_mean(sliding_window(tensor_agg(alcohol ORDER BY id), 5), -1) AS alcohol FROM wine;

SELECT describe(alcohol) FROM smoothed;
