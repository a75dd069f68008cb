-- Fitting models. test/fitting holds them to scikit-learn's on larger data; these values are its too.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY default
CREATE TEMP TABLE r (x tensor, y float8, c text, k int);
INSERT INTO r VALUES ('[1,2]', 1, 'a', 10), ('[2,1]', 3, 'a', 9), ('[3,5]', 2, 'b', 10),
    ('[4,3]', 6, 'a', 2), ('[6,4]', 9, 'b', 9), ('[7,8]', 7, 'b', 2);

-- Ridge
SELECT around(model_parameter(m, 'weights'), 3), around(model_parameter(m, 'bias'), 3),
    round(predict(m::text::tensor_model, '[5,5]')::numeric, 3) FROM (SELECT fit_ridge(x, y) m FROM r) f;
SELECT around(model_parameter(fit_ridge(x, y, '{"alpha": 0}'), 'weights'), 3) FROM r;
SELECT around(model_parameter(fit_ridge(x + 1700000000, y), 'weights'), 3) FROM r;
SELECT model_info(fit_ridge(x, nullif(y, 9))), fit_ridge(x, y, NULL) IS NULL FROM r;
SELECT fit_ridge(x, y) IS NULL, fit_pca(x, 1) IS NULL, fit_logistic(x, c) IS NULL,
    fit_kmeans(x, 1) IS NULL, fit_encoder(r) IS NULL, roc_auc(true, y) IS NULL, log_loss(true, y) IS NULL
FROM r WHERE false;

-- PCA
SELECT around(model_parameter(m, 'components'), 3), around(model_parameter(m, 'explained_variance'), 2)
FROM (SELECT fit_pca(x, 2) m FROM r) f;
SELECT around(transform(fit_pca(x, 1), '[5.0,1.0]'), 3),
    around(transform(fit_pca(x, 2, '{"whiten": true}'), 'float32:[5,1]'), 3) FROM r;

-- Logistic regression
SELECT around(model_parameter(m, 'weights'), 2), around(predict_proba(m, '[4.0,4.0]'), 3),
    predict_label(m, '[7,7]') FROM (SELECT fit_logistic(x, c, '{"tol": 1e-8}') m FROM r) f;
SELECT model_info(m)->'classes', around(predict_proba(m, '[4.0,4.0]'), 3)
FROM (SELECT fit_logistic(x, k, '{"tol": 1e-8}') m FROM r) f;
SELECT around(model_parameter(
    fit_logistic(x, y > 6, '{"C": 0.5, "class_weight": "balanced", "tol": 1e-8}'), 'weights'), 4) FROM r;

-- k-means
SELECT reduce_sum(model_parameter(m, 'centers'), 0), reduce_min(transform(m, '[3.0,5.0]')),
    predict(m, '[1,1]') + predict(m, '[99,1]'), model_info(m)->'objective'
FROM (SELECT fit_kmeans(x, 2) m
      FROM unnest('{"[0.0,0]","[0.0,2]","[100.0,0]","[100.0,2]"}'::tensor[]) x) f;

-- The encoder
CREATE TEMP TABLE p (age, city, seen) AS VALUES (20, 'Oslo', 1700000001), (NULL, 'Lima', 1700000002),
    (45, NULL, 1700000003), (60, 'Oslo', 1700000007);
CREATE TEMP TABLE encoder AS SELECT fit_encoder(p) e FROM p;
SELECT around(encode_row(e, n), 3) FROM encoder, (VALUES (1700000005, 'Oslo', 'extra', 30),
    (1700000002, NULL, '', 50.5), (1700000009, 'Kyiv', '', NULL)) n(seen, city, other, age);
SELECT model_info(fit_encoder(p, '{"ignore": ["seen"]}')) FROM p WHERE city IS NOT NULL;
SELECT encode_row(fit_encoder(q, '{"categorical": ["zip"]}'), (SELECT n FROM (SELECT 9 zip, 5 flat) n))
FROM (VALUES (9, 5), (10, 5)) q(zip, flat);
SELECT encode_row(fit_encoder(q, '{"max_categories": 2}'), (SELECT n FROM (SELECT 'c'::text w) n))
FROM (VALUES ('a'), ('b'), ('b'), ('c')) q(w);

-- Metrics
SELECT round(roc_auc(t, s)::numeric, 3), round(average_precision(t, s)::numeric, 3),
    round(log_loss(t, s)::numeric, 3), round(log_loss(true, 0)::numeric, 2)
FROM (VALUES (true, 0.9), (false, 0.9), (true, 0.6), (false, 0.4), (true, 0.4), (false, 0.2), (false, 0))
    scored(t, s);

-- Each error says what is wrong.
SELECT fit_ridge(x, y, '{"alfa": 1}') FROM r;
SELECT fit_ridge(x, y, '{"alpha": -1}') FROM r;
SELECT fit_ridge(x, y, '[1]') FROM r;
SELECT fit_ridge(x, y, jsonb_build_object('alpha', k)) FROM r;
SELECT fit_logistic(x, c, jsonb_build_object('C', k)) FROM r;
SELECT fit_logistic(x, c, '{"class_weight": {"A": 2, "b": 1}}') FROM r;
SELECT fit_kmeans(x, k) FROM r;
SELECT fit_pca(x, 3) FROM r;
SELECT fit_ridge(x / ARRAY[1, y - 9]::tensor, y) FROM r;
SELECT fit_ridge(x, 'NaN') FROM r;
SELECT fit_kmeans(expand_dims(x, 0), 1) FROM r;
SELECT fit_logistic(x, y > 0) FROM r;
SELECT fit_logistic(x, to_json(c)) FROM r;
SELECT fit_kmeans(x, 7) FROM r;
SELECT fit_pca(x, 2) FROM r WHERE y = 1;
SELECT predict(fit_ridge(x, y), '[1,2,3]') FROM r;
SELECT predict_proba(fit_ridge(x, y), '[5,5]') FROM r;
SELECT predict(fit_logistic(x, c), '[5,5]') FROM r;
SELECT model_parameter(fit_ridge(x, y), 'rows') FROM r;
SELECT encode_row(e, n) FROM encoder, (SELECT 30 age) n;
SELECT fit_encoder(p, '{"ignore": ["id"]}') FROM p;
SELECT roc_auc(true, 'NaN');
SELECT log_loss(true, 1.5);
SELECT 'AAAA'::text::tensor_model;
