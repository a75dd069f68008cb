-- Exact nearest neighbours of many queries in one scan.

CREATE TYPE tensor_neighbors AS (ids tensor, distances tensor);
COMMENT ON TYPE tensor_neighbors IS 'ids and distances of the rows nearest to each query';

CREATE TYPE tensor_neighbor_state;

--- reads the state of nearest_neighbors from text
CREATE FUNCTION tensor_neighbor_state_in(cstring) RETURNS tensor_neighbor_state
    STRICT COST 50 PURE(tensor_neighbor_state_in);
--- writes the state of nearest_neighbors as text
CREATE FUNCTION tensor_neighbor_state_out(tensor_neighbor_state) RETURNS cstring
    STRICT COST 50 PURE(tensor_neighbor_state_out);
--- reads the state of nearest_neighbors from its binary form
CREATE FUNCTION tensor_neighbor_state_recv(internal) RETURNS tensor_neighbor_state
    STRICT COST 5 PURE(tensor_neighbor_state_recv);
--- writes the state of nearest_neighbors in its binary form
CREATE FUNCTION tensor_neighbor_state_send(tensor_neighbor_state) RETURNS bytea
    STRICT COST 5 PURE(tensor_neighbor_state_send);

CREATE TYPE tensor_neighbor_state (
    INPUT = tensor_neighbor_state_in, OUTPUT = tensor_neighbor_state_out,
    RECEIVE = tensor_neighbor_state_recv, SEND = tensor_neighbor_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_neighbor_state IS 'running state of nearest_neighbors';

--- adds a row to the state of nearest_neighbors
CREATE FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer)
    RETURNS tensor_neighbor_state COST 100 SIZED(tensor_neighbor_state_add);
--- adds a row to the state of nearest_neighbors
CREATE FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer, metric text)
    RETURNS tensor_neighbor_state COST 100 SIZED(tensor_neighbor_state_add);
--- merges two states of nearest_neighbors
CREATE FUNCTION tensor_neighbor_state_combine(a tensor_neighbor_state, b tensor_neighbor_state)
    RETURNS tensor_neighbor_state COST 100 PURE(tensor_neighbor_state_combine);
--- gives the result of nearest_neighbors from its state
CREATE FUNCTION tensor_neighbor_state_result(state tensor_neighbor_state) RETURNS tensor_neighbors
    STRICT COST 100 PURE(tensor_neighbor_state_result);

--- the k rows nearest to each query, by Euclidean distance
CREATE AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer) (
    STYPE = tensor_neighbor_state, SSPACE = 65536, SFUNC = tensor_neighbor_state_add,
    COMBINEFUNC = tensor_neighbor_state_combine, FINALFUNC = tensor_neighbor_state_result,
    PARALLEL = SAFE);
--- the k rows nearest to each query, by l2, l1, cosine, inner_product or hamming
CREATE AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer, metric text) (
    STYPE = tensor_neighbor_state, SSPACE = 65536, SFUNC = tensor_neighbor_state_add,
    COMBINEFUNC = tensor_neighbor_state_combine, FINALFUNC = tensor_neighbor_state_result,
    PARALLEL = SAFE);

--- a row for each neighbor of each query, both counted from 0
CREATE FUNCTION neighbor_rows(n tensor_neighbors, OUT query integer, OUT rank integer, OUT id bigint, OUT distance float8)
    RETURNS SETOF record STRICT COST 10 ROWS 100 PURE(tensor_neighbor_rows);
