% result = lehmer.lucas_lehmer (p, name, value, ...)
%
% The Lucas-Lehmer test of 2^p - 1. The result has exponent, is_prime and res64, a uint64.
% The options are those of every test:
%
%   device    "auto", "cpu", "gpu" or "gpu:N"
%   engine    "auto", "fused", "ntt", "cufft" or "gmp"
%   folder    an existing folder for checkpoints, the result line and a proof
%   progress  a function that gets the share that is done, from 0 to 1
function result = lucas_lehmer (p, varargin)
  narginchk (1, Inf);
  result = __lehmer__ ("lucas_lehmer", varargin, p);
end
