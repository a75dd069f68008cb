-- einsum
\pset format unaligned
\pset tuples_only on
\set m '''[[1,2],[3,4]]''::tensor'

SELECT einsum('ij,jk->ik', :m, '[[1],[1]]'::tensor), einsum('ii', :m), einsum('...i,...i->...', :m, '[1,1]'::tensor);
SELECT einsum('ji', :m), einsum('ii->i', :m), einsum('ij->j', :m), einsum(' i j -> ', :m), einsum('aB', :m);
SELECT einsum('ij,ij->ij', :m, :m), einsum('i,j', '[1,2]', '[1,10]'), einsum('i,ij,j', '[1,1]', :m, '[1,2]');
SELECT einsum('', '7'), einsum(',i', 2, '[1,2]'), einsum('ij,ij->i', :m, '[[10],[100]]'), einsum('ij,jk', 'int8(2,0):[]', 'int8(0,1):[]');

-- Its dtypes are those of matmul, and 16-bit floats round once.
SELECT einsum('i', 'int8:[1]'), einsum('i,i', '[true,true]', '[true,true]'), einsum('i,i', 'float32:[1]', 'int8:[2]');
SELECT einsum('i,i,i->i', 'float16:[300,1]', 'float16:[300,1]', 'float16:[0.0078125,1]');
SELECT einsum('i,i', '[9007199254740993,1]', '[1,1]');
SELECT einsum('i,i->i', '[4294967296,1]', '[4294967296,1]');
SELECT einsum('i->', '[9223372036854775807,1]');
SELECT einsum('i', 'uint64:[9223372036854775808]');

-- In the order given, the first product would have 10^10 elements.
SELECT reduce_mean(einsum('i,j,j->i', v, v, v)) FROM tensor_ones('{100000}') v;
SELECT reduce_mean(einsum('i,j,k,l,l,k,j->i', v, v, v, v, v, v, v)) FROM tensor_ones('{100000}', 'int8') v;

-- The equation can change from row to row.
SELECT e, einsum(e, :m) FROM unnest('{ij,ji,ji,ii,NULL,ij->i}'::text[]) e;
SELECT einsum('i', NULL) IS NULL, einsum('i,i', '[1]', NULL::tensor) IS NULL;

-- It fuses with what is around it.
SELECT relu(einsum('ij,jk', transpose(t), t - 3) + 6) FROM (SELECT :m OFFSET 0) s(t);

SELECT einsum('ij->k', '[[1]]'::tensor);
SELECT einsum('ij->ii', :m);
SELECT einsum('i1', :m);
SELECT einsum('ij-', :m);
SELECT einsum('..i', :m);
SELECT einsum('......', :m);
SELECT einsum('ij->i->j', :m);
SELECT einsum('ij,jk', :m);
SELECT einsum('...j->j', :m);
SELECT einsum('i', :m);
SELECT einsum('ij,j', :m, '[1,2,3]');
SELECT einsum('ii', '[[1,2]]');
SELECT einsum('...,...', '[1,2]', '[1,2,3]');
SELECT einsum('abcdefghi,jklmnopqr', t, t) FROM tensor_ones('{1,1,1,1,1,1,1,1,1}') t;
SELECT einsum(repeat(' ', 5000), '1');
SELECT einsum('i', now());
