-- Solvers and decompositions.

--- the x for which matmul(a, x) is b
CREATE FUNCTION solve(a tensor, b tensor) RETURNS tensor STRICT COST 1000 FUSED(solve);
--- the shortest x that brings matmul(a, x) nearest to b
CREATE FUNCTION lstsq(a tensor, b tensor) RETURNS tensor STRICT COST 1000 FUSED(lstsq);
--- the inverse of a square matrix
CREATE FUNCTION inv(a tensor) RETURNS tensor STRICT COST 1000 FUSED(inv);
--- the determinant of a square matrix
CREATE FUNCTION det(a tensor) RETURNS float8 STRICT COST 1000 FUSED(det);
--- the lower triangular factor of a positive definite matrix
CREATE FUNCTION cholesky(a tensor) RETURNS tensor STRICT COST 1000 FUSED(cholesky);
--- the reduced QR decomposition
CREATE FUNCTION qr(a tensor, OUT q tensor, OUT r tensor) STRICT COST 1000 FUSED(qr);
--- the reduced singular value decomposition, largest value first
CREATE FUNCTION svd(a tensor, OUT u tensor, OUT s tensor, OUT vt tensor)
    STRICT COST 1000 FUSED(svd);
--- the eigenvalues of a symmetric matrix in ascending order, and its eigenvectors as columns
CREATE FUNCTION eigh(a tensor, OUT eigenvalues tensor, OUT eigenvectors tensor)
    STRICT COST 1000 FUSED(eigh);
