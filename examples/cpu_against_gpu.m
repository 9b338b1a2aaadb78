% Plots the time of a squaring modulo 2^p - 1 against p, for the CPU and for each GPU.
%
%   octave --path /usr/local/lib/lehmer/octave cpu_against_gpu.m
%
% writes cpu_against_gpu.svg. To choose the exponents, set `exponents` first.
if (! exist ("exponents", "var"))
  exponents = [44497, 216091, 1257787, 6972593, 30402457, 136279841];
end
devices = lehmer.devices ();
microseconds = zeros (numel (exponents), numel (devices));

for column = 1:numel (devices)
  for row = 1:numel (exponents)
    ring = lehmer.Ring (exponents(row), "device", devices(column).id);
    % By then the number has all its p bits.
    x = square (lehmer.Mod (ring, 3), ceil (log2 (exponents(row))));
    count = 1;
    do
      count *= 2;
      start = tic ();
      x = square (x, count);
      seconds = toc (start);
    until (seconds > 0.2)
    microseconds(row, column) = 1e6 * seconds / count;
    printf ("%-6s %10d %12.1f us\n", devices(column).id, exponents(row), microseconds(row, column));
  end
end

figure ("visible", "off");
loglog (exponents, microseconds, "-o");
legend ({devices.name}, "location", "northwest");
xlabel ("Exponent");
ylabel ("Microseconds per squaring");
grid on;
print ("cpu_against_gpu.svg");
