% result = lehmer.pm1 (p, b1, b2, name, value, ...)
%
% Looks for factors of 2^p - 1 by P-1. A bound that is 0 or left out is chosen by lehmer, and with
% b2 = b1 there is no stage 2. The result has exponent, b1, b2 and factors, a cell of decimal
% strings. See lehmer.lucas_lehmer for the options.
function result = pm1 (p, varargin)
  narginchk (1, Inf);
  bounds = {0, 0};
  for i = 1:2
    if (! isempty (varargin) && ! ischar (varargin{1}))
      bounds(i) = varargin(1);
      varargin(1) = [];
    end
  end
  result = __lehmer__ ("pm1", varargin, p, bounds{:});
end
