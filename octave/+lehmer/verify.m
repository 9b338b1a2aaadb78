% result = lehmer.verify (proof_file, name, value, ...)
%
% What anyone's proof of a PRP test proves: exponent, is_prime, res64, and the factors that leave
% its cofactor, if it is about one. A bad proof is the error lehmer:invalid-proof.
% See lehmer.lucas_lehmer for the options.
function result = verify (proof_file, varargin)
  narginchk (1, Inf);
  result = __lehmer__ ("verify", varargin, proof_file);
end
