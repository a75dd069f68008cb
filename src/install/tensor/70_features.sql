-- Making feature vectors from the columns of a row.

--- numbers, booleans, arrays and flattened tensors, joined into one float32 vector
CREATE FUNCTION tensor_features(VARIADIC columns "any") RETURNS tensor COST 10 PURE(tensor_features);

--- a float32 vector with 1 at the value's category, and 0 elsewhere
CREATE FUNCTION encode_one_hot(value anycompatible, categories anycompatiblearray) RETURNS tensor
    COST 10 PURE(tensor_encode_one_hot);
--- a float32 vector with 1 at each item's category, and 0 elsewhere
CREATE FUNCTION encode_multi_hot(items anycompatiblearray, categories anycompatiblearray)
    RETURNS tensor COST 20 PURE(tensor_encode_multi_hot);
--- signed counts of tokens in a float32 vector, as scikit-learn's FeatureHasher gives
CREATE FUNCTION encode_hashed(tokens text[], width integer) RETURNS tensor
    COST 20 PURE(tensor_encode_hashed);
