local function tak(x, y, z)
  if y < x then return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) end
  return z
end

local function stairs(n)
  if n < 3 then return 1 end
  return stairs(n - 1) + stairs(n - 2) + stairs(n - 3)
end

print(tak(32, 22, 12))
print(stairs(30))
