-- The state type of the element-wise aggregates, and its functions when called from SQL.
\pset format unaligned
\pset null NULL
\set VERBOSITY sqlstate

-- What Citus asks of an aggregate: a combine function, and a state that is not internal.
SELECT string_agg(DISTINCT proname, ' ') FILTER (WHERE aggtranstype = 'internal'::regtype) AS internal,
       string_agg(DISTINCT proname, ' ') FILTER (WHERE aggcombinefn = 0) AS no_combine
FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid
WHERE proargtypes[0] = 'tensor'::regtype OR proname = 'tensor_scatter_agg';

-- And what it does with them: a state from each shard travels as text, and is combined.
SELECT around(tensor_state_var_samp(tensor_state_merge(state::text::tensor_state)), 9) AS variance
FROM (SELECT tensor_state_of_moments('[1e15,0]'::tensor + i) FILTER (WHERE i < 12) AS state
      FROM generate_series(1, 20) i GROUP BY i / 4) shards;

-- A stored state, in the row or TOASTed, is never written to.
CREATE TEMP TABLE saved AS
SELECT n, tensor_state_add_sum(NULL, tensor_ones(ARRAY[n])) AS state FROM unnest('{1,100,5000}'::int[]) n;
SELECT n, tensor_state_sum(tensor_state_add_sum(state, tensor_ones(ARRAY[n]))) = tensor_full(ARRAY[n], 2) AS added,
       tensor_state_sum(tensor_state_combine(state, state)) = tensor_full(ARRAY[n], 2) AS combined,
       (SELECT tensor_state_sum(tensor_state_merge(s)) FROM unnest(ARRAY[state, state]) s)
           = tensor_full(ARRAY[n], 2) AS merged,
       tensor_state_sum(state) = tensor_ones(ARRAY[n]) AS untouched
FROM saved ORDER BY n;

-- NULL is the state of no rows.
SELECT tensor_state_add_sum(NULL, NULL), tensor_state_combine(NULL, NULL), tensor_state_avg(NULL),
       tensor_state_add_weighted(NULL, '[1]', NULL);
SELECT tensor_state_sum(tensor_state_combine(state, NULL)), tensor_state_sum(tensor_state_combine(NULL, state)),
       tensor_state_sum(tensor_state_add_sum(state, NULL))
FROM saved WHERE n = 1;

-- A state of another kind or shape is refused.
SELECT tensor_state_stddev_pop(state) FROM saved WHERE n = 1;
SELECT tensor_state_add_nanmoments(state, '[1]') FROM saved WHERE n = 1;
SELECT tensor_state_combine(state, tensor_state_add_moments(NULL, '[1]')) FROM saved WHERE n = 1;
SELECT tensor_state_merge(state) FROM saved;

-- The text form is the binary form in base64.
CREATE FUNCTION pg_temp.outcome(body bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN tensor_state_nanstddev_pop(translate(encode(body, 'base64'), E'\n', '')::tensor_state);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;
CREATE TEMP VIEW good AS
SELECT tensor_state_send(tensor_state_add_nanmoments(tensor_state_add_nanmoments(NULL, '[1]'), '[5]')) AS body;
SELECT length(body), pg_temp.outcome(body) FROM good;

-- Every field is checked.
SELECT field, pg_temp.outcome(set_byte(body, at, value))
FROM good, (VALUES ('version', 0, 2), ('kind', 1, 9), ('kind of another size', 1, 0), ('no dtype', 2, 0),
                   ('unknown dtype', 3, 128), ('no rows', 4, 0), ('negative rows', 11, 128),
                   ('weight', 19, 64), ('dtype held', 20, 4), ('rank', 24, 17), ('negative rank', 27, 128),
                   ('length', 28, 2), ('negative length', 31, 128), ('length past the rank', 32, 1),
                   ('negative squares', 115, 192), ('count above the rows', 123, 65),
                   ('fractional count', 123, 63)) damage(field, at, value);
SELECT pg_temp.outcome(substr(body || '\x0000000000000000', 1, n)), count(*)
FROM good, generate_series(0, 132) n GROUP BY 1 ORDER BY 2;
SELECT '[1,2]'::tensor_state;
SELECT repeat('!', 200)::tensor_state;

-- A count of rows cannot wrap.
SELECT tensor_state_combine(huge, huge)
FROM good, CAST(translate(encode(set_byte(body, 11, 127), 'base64'), E'\n', '') AS tensor_state) huge;
