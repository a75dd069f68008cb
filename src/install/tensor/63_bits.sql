-- Packed bits, and SQL's bit strings.

--- packs the last axis into uint8, eight elements to a byte; any that is not zero is a 1
CREATE FUNCTION packbits(t tensor) RETURNS tensor STRICT COST 5 FUSED(packbits);
--- unpacks the last axis of uint8 into count booleans, or into all of them
CREATE FUNCTION unpackbits(t tensor, count integer DEFAULT NULL) RETURNS tensor
    COST 5 FUSED(unpackbits);

--- a vector of booleans as a bit string
CREATE FUNCTION tensor_to_bit(t tensor) RETURNS varbit STRICT COST 5 SIZED(tensor_to_bit);
--- a bit string as a vector of booleans
CREATE FUNCTION tensor_from_bit(bits varbit) RETURNS tensor STRICT COST 5 PURE(tensor_from_bit);
