-- Fitting models, applying them, and judging them.

@for T(name:what) in tensor_model:model tensor_fit_state:state
CREATE TYPE {T.name};

--- reads a {T.what} from text
CREATE FUNCTION {T.name}_in(cstring) RETURNS {T.name} STRICT COST 50 PURE({T.name}_in);
--- writes a {T.what} as text
CREATE FUNCTION {T.name}_out({T.name}) RETURNS cstring STRICT COST 50 PURE({T.name}_out);
--- reads a {T.what} from its binary form
CREATE FUNCTION {T.name}_recv(internal) RETURNS {T.name} STRICT COST 5 PURE({T.name}_recv);
--- writes a {T.what} in its binary form
CREATE FUNCTION {T.name}_send({T.name}) RETURNS bytea STRICT COST 5 PURE({T.name}_send);

CREATE TYPE {T.name} (
    INPUT = {T.name}_in, OUTPUT = {T.name}_out, RECEIVE = {T.name}_recv, SEND = {T.name}_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
@end
COMMENT ON TYPE tensor_model IS 'fitted encoder, PCA, regression, classifier or k-means';
COMMENT ON TYPE tensor_fit_state IS 'running state of fit_ridge and fit_pca';

--- a parameter of the model, in float64
CREATE FUNCTION model_parameter(model tensor_model, name text) RETURNS tensor
    STRICT COST 50 PURE(tensor_model_parameter);
--- the model's kind, rows, classes, feature names, iterations and objective
CREATE FUNCTION model_info(model tensor_model) RETURNS jsonb STRICT COST 200 PURE(tensor_model_info);

--- a regression's value, or the number of the nearest center
CREATE FUNCTION predict(model tensor_model, x tensor) RETURNS float8 STRICT COST 10 FUSED(predict);
--- a classifier's probabilities, in the order of its classes
CREATE FUNCTION predict_proba(model tensor_model, x tensor) RETURNS tensor
    STRICT COST 15 FUSED(predict_proba);
--- a classifier's likeliest class
CREATE FUNCTION predict_label(model tensor_model, x tensor) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE COST 15 SUPPORT tensor_fusion_support IN_C(tensor_predict_label);
--- principal components, or the distance to each center
CREATE FUNCTION transform(model tensor_model, x tensor) RETURNS tensor
    STRICT COST 20 FUSED(transform);
--- the columns of a row as a float32 vector, by an encoder
CREATE FUNCTION encode_row(model tensor_model, r record) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 50 IN_C(tensor_encode_row);

--- merges two states of fit_ridge or fit_pca
CREATE FUNCTION tensor_fit_state_combine(a tensor_fit_state, b tensor_fit_state)
    RETURNS tensor_fit_state COST 100 PURE(tensor_fit_state_combine);
--- gives the model of fit_ridge or fit_pca
CREATE FUNCTION tensor_fit_state_final(state tensor_fit_state) RETURNS tensor_model
    STRICT COST 1000 PURE(tensor_fit_state_final);
@for A(name:argument:type:what) in ridge:y:float8:regression pca:k:integer:decomposition
--- adds a row to the state of fit_{A.name}
CREATE FUNCTION tensor_fit_{A.name}_add(state tensor_fit_state, x tensor, {A.argument} {A.type})
    RETURNS tensor_fit_state COST 100 SIZED(tensor_fit_{A.name}_add);
--- adds a row to the state of fit_{A.name}
CREATE FUNCTION tensor_fit_{A.name}_add(state tensor_fit_state, x tensor, {A.argument} {A.type},
    options jsonb) RETURNS tensor_fit_state COST 100 SIZED(tensor_fit_{A.name}_add);
--- fits a {A.name} {A.what} to the rows
CREATE AGGREGATE fit_{A.name}(x tensor, {A.argument} {A.type}) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_{A.name}_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
--- fits a {A.name} {A.what} to the rows
CREATE AGGREGATE fit_{A.name}(x tensor, {A.argument} {A.type}, options jsonb) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_{A.name}_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
@end

-- These have no combine function, since they go over all of their rows many times.
@for A(name:argument:type:what) in logistic:label:anyelement:regression kmeans:k:integer:clustering
--- gives the model of fit_{A.name}
CREATE FUNCTION tensor_fit_{A.name}_final(internal) RETURNS tensor_model
    STRICT COST 10000 PURE(tensor_fit_{A.name}_final);
--- adds a row to the state of fit_{A.name}
CREATE FUNCTION tensor_fit_{A.name}_add(internal, tensor, {A.type}) RETURNS internal
    COST 20 SIZED(tensor_fit_{A.name}_add);
--- adds a row to the state of fit_{A.name}
CREATE FUNCTION tensor_fit_{A.name}_add(internal, tensor, {A.type}, jsonb) RETURNS internal
    COST 20 SIZED(tensor_fit_{A.name}_add);
--- fits a {A.name} {A.what} to the rows
CREATE AGGREGATE fit_{A.name}(x tensor, {A.argument} {A.type}) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_{A.name}_add,
    FINALFUNC = tensor_fit_{A.name}_final, PARALLEL = SAFE);
--- fits a {A.name} {A.what} to the rows
CREATE AGGREGATE fit_{A.name}(x tensor, {A.argument} {A.type}, options jsonb) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_{A.name}_add,
    FINALFUNC = tensor_fit_{A.name}_final, PARALLEL = SAFE);
@end

--- adds a row to the state of fit_encoder
CREATE FUNCTION tensor_fit_encoder_add(internal, record) RETURNS internal
    COST 50 PURE(tensor_fit_encoder_add);
--- adds a row to the state of fit_encoder
CREATE FUNCTION tensor_fit_encoder_add(internal, record, jsonb) RETURNS internal
    COST 50 PURE(tensor_fit_encoder_add);
--- merges two states of fit_encoder
CREATE FUNCTION tensor_fit_encoder_combine(internal, internal) RETURNS internal
    COST 100 PURE(tensor_fit_encoder_combine);
--- writes the state of fit_encoder for a parallel plan's leader
CREATE FUNCTION tensor_fit_encoder_serialize(internal) RETURNS bytea
    STRICT COST 100 PURE(tensor_fit_encoder_serialize);
--- reads the state of fit_encoder from a parallel worker
CREATE FUNCTION tensor_fit_encoder_deserialize(bytea, internal) RETURNS internal
    STRICT COST 100 PURE(tensor_fit_encoder_deserialize);
--- gives the model of fit_encoder
CREATE FUNCTION tensor_fit_encoder_final(internal) RETURNS tensor_model
    STRICT COST 1000 PURE(tensor_fit_encoder_final);
--- fits an encoder that imputes, scales and one-hot encodes the columns of the rows
CREATE AGGREGATE fit_encoder(r record) (
    STYPE = internal, SSPACE = 16384, SFUNC = tensor_fit_encoder_add,
    COMBINEFUNC = tensor_fit_encoder_combine, SERIALFUNC = tensor_fit_encoder_serialize,
    DESERIALFUNC = tensor_fit_encoder_deserialize, FINALFUNC = tensor_fit_encoder_final,
    PARALLEL = SAFE);
--- fits an encoder that imputes, scales and one-hot encodes the columns of the rows
CREATE AGGREGATE fit_encoder(r record, options jsonb) (
    STYPE = internal, SSPACE = 16384, SFUNC = tensor_fit_encoder_add,
    COMBINEFUNC = tensor_fit_encoder_combine, SERIALFUNC = tensor_fit_encoder_serialize,
    DESERIALFUNC = tensor_fit_encoder_deserialize, FINALFUNC = tensor_fit_encoder_final,
    PARALLEL = SAFE);

--- adds a row to the state of roc_auc or average_precision
CREATE FUNCTION tensor_ranking_add(internal, boolean, float8) RETURNS internal
    COST 5 PURE(tensor_ranking_add);
@for NAME in roc_auc average_precision
--- gives the result of {NAME}
CREATE FUNCTION tensor_{NAME}_final(internal) RETURNS float8
    STRICT COST 1000 PURE(tensor_{NAME}_final);
@end
--- area under the ROC curve
CREATE AGGREGATE roc_auc(truth boolean, score float8) (
    STYPE = internal, SSPACE = 32768, SFUNC = tensor_ranking_add, FINALFUNC = tensor_roc_auc_final,
    PARALLEL = SAFE);
--- mean, over the true rows, of the precision at each one's score
CREATE AGGREGATE average_precision(truth boolean, score float8) (
    STYPE = internal, SSPACE = 32768, SFUNC = tensor_ranking_add,
    FINALFUNC = tensor_average_precision_final, PARALLEL = SAFE);

--- adds a row to the state of log_loss
CREATE FUNCTION tensor_log_loss_add(state float8[], truth boolean, score float8) RETURNS float8[]
    STRICT COST 5 PURE(tensor_log_loss_add);
--- mean negative log-likelihood of the truths, given the probability of true
CREATE AGGREGATE log_loss(truth boolean, score float8) (
    STYPE = float8[], INITCOND = '{0,0,0}', SFUNC = tensor_log_loss_add,
    COMBINEFUNC = pg_catalog.float8_combine, FINALFUNC = pg_catalog.float8_avg, PARALLEL = SAFE);
