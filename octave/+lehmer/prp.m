% result = lehmer.prp (p, name, value, ...)
% result = lehmer.prp (p, proof_power, name, value, ...)
%
% Fermat's test of 2^p - 1 to the base 3. With a folder it writes a proof, unless proof_power is 0.
% The result has exponent, is_prime, res64 and proof_file. See lehmer.lucas_lehmer for the options.
function result = prp (p, varargin)
  narginchk (1, Inf);
  proof_power = -1;
  if (! isempty (varargin) && ! ischar (varargin{1}))
    proof_power = varargin{1};
    varargin(1) = [];
  end
  result = __lehmer__ ("prp", varargin, p, proof_power);
end
