% x = lehmer.Mod (ring, value)
%
% A number of a lehmer.Ring, which stays on its device. The value is a whole number, or a string of
% hex digits of any length. It takes +, -, *, ^ and ==, also with whole numbers, and:
%
%   square (x, count)  x squared count times, in batches that run at the speed of a test
%   hex (x)            its hex digits
%   res64 (x)          its low 64 bits, as a uint64
classdef Mod
  properties (SetAccess = private)
    ring
  end

  properties (Access = private)
    native
  end

  methods
    function x = Mod (ring, value)
      narginchk (2, 2);
      if (! isa (ring, "lehmer.Ring"))
        error ("lehmer:bad-argument", "lehmer: the ring must be a lehmer.Ring");
      end
      [bytes, is_negative] = bytes_of (value);
      x.ring = ring;
      x.native = __lehmer__ ("set", ring.native, bytes);
      if (is_negative)
        x = -x;
      end
    end

    function z = plus (x, y)
      z = combined ("add", x, y);
    end

    function z = minus (x, y)
      z = combined ("subtract", x, y);
    end

    function z = uminus (x)
      z = 0 - x;
    end

    function z = mtimes (x, y)
      z = combined ("multiply", x, y);
    end

    function x = mpower (x, power)
      [bytes, is_negative] = bytes_of (power);
      if (is_negative)
        error ("lehmer:bad-argument", "lehmer: the power cannot be negative");
      end
      x.native = __lehmer__ ("power", x.ring.native, x.native, bytes);
    end

    function x = square (x, count)
      if (nargin < 2)
        count = 1;
      end
      x.native = __lehmer__ ("square", x.ring.native, x.native, count);
    end

    function answer = eq (x, y)
      answer = ! any (stored (x - y));
    end

    function answer = ne (x, y)
      answer = ! (x == y);
    end

    function digits = hex (x)
      digits = regexprep (sprintf ("%02x", fliplr (stored (x))), "^0+(?=.)", "");
    end

    function bits = res64 (x)
      bits = typecast (stored (x)(1:8), "uint64");
    end

    function disp (x)
      printf ("  <lehmer.Mod modulo 2^%d - 1, res64 %s>\n", x.ring.exponent,
              sprintf ("%02x", stored (x)(8:-1:1)));
    end
  end

  methods (Access = private)
    function x = combined (operation, x, y)
      if (! isa (x, "lehmer.Mod"))
        x = lehmer.Mod (y.ring, x);
      elseif (! isa (y, "lehmer.Mod"))
        y = lehmer.Mod (x.ring, y);
      end
      x.native = __lehmer__ (operation, x.ring.native, x.native, y.native);
    end

    function bytes = stored (x)
      bytes = __lehmer__ ("get", x.native, max (8, ceil (x.ring.exponent / 8)));
    end
  end
end

% Of the magnitude, with the lowest first. A double beyond flintmax has lost its low bits.
function [bytes, is_negative] = bytes_of (value)
  is_negative = false;
  if (ischar (value) && isrow (value) && ! isempty (value) && all (isxdigit (value)))
    bytes = fliplr (uint8 (sscanf ([repmat("0", 1, mod (numel (value), 2)), value], "%2x")'));
  elseif (isnumeric (value) && isreal (value) && isscalar (value) && value == fix (value)
          && (isinteger (value) || abs (value) <= flintmax (class (value))))
    is_negative = value < 0;
    % abs would saturate at the least integer of a type.
    bytes = typecast (uint64 (abs (value + is_negative)) + is_negative, "uint8");
  else
    error ("lehmer:bad-argument",
           "lehmer: a value must be one whole number within flintmax, or a string of hex digits");
  end
end
