local x, y, z = 1.0, 1.0, 1.0
for _ = 1, 60000000 do
  x, y, z = (y - x) * 10.0 * 0.0001 + x, ((28.0 - z) * x - y) * 0.0001 + y,
    (x * y - 2.5 * z) * 0.0001 + z
end
print((math.modf(x * 1000)))
