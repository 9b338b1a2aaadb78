% list = lehmer.devices ()
%
% The usable GPUs, and then the CPU: a struct array with id, name and memory_bytes.
function list = devices ()
  list = cell2struct (__lehmer__ ("devices"), {"id", "name", "memory_bytes"}, 2);
end
