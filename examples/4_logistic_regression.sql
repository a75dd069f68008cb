-- Logistic regression: is a tumour benign? Needs the table cancer.

-- The features' scales differ by a factor of 100,000. The fit converges all the same.
-- Every fifth row is held out, and GROUP BY tries three strengths of the penalty in one query.
CREATE TABLE classifiers AS
SELECT c, fit_logistic(features, benign, jsonb_build_object('C', c)) AS m
FROM cancer, unnest('{0.01,1,100}'::float8[]) c WHERE id % 5 <> 0 GROUP BY c;

SELECT c, model_info(m) FROM classifiers ORDER BY c;

-- The classes are 0 and 1, so the second probability is that of being benign.
CREATE VIEW predictions AS
SELECT c, id, benign = 1 AS truth, id % 5 = 0 AS held_out,
       (predict_proba(m, features))[1]::float8 AS probability
FROM cancer, classifiers;

CREATE VIEW scores AS
SELECT c, roc_auc(truth, probability), log_loss(truth, probability),
       avg(((probability > 0.5) = truth)::int) AS accuracy
FROM predictions WHERE held_out GROUP BY c;

SELECT c, round(roc_auc::numeric, 3) AS roc_auc, round(log_loss::numeric, 3) AS log_loss,
       round(accuracy, 3) AS accuracy
FROM scores ORDER BY c;
