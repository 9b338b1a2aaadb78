% ring = lehmer.Ring (p, name, value, ...)
%
% The integers modulo 2^p - 1 on one device, for lehmer.Mod. The options are device and engine.
classdef Ring
  properties (SetAccess = private)
    exponent
    engine
  end

  properties (SetAccess = private, Hidden)
    native
  end

  methods
    function ring = Ring (p, varargin)
      narginchk (1, Inf);
      made = __lehmer__ ("ring", varargin, p);
      ring.native = made{1};
      ring.engine = made{2};
      ring.exponent = double (p);
    end
  end
end
