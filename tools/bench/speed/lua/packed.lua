local ffi, bit = require("ffi"), require("bit")

local function count_primes(n)
  local composite, count = ffi.new("uint8_t[?]", n / 8 + 1), 0
  for i = 2, n do
    if bit.band(composite[bit.rshift(i, 3)], bit.lshift(1, bit.band(i, 7))) == 0 then
      count = count + 1
      for k = i * i, n, i do
        local byte = bit.rshift(k, 3)
        composite[byte] = bit.bor(composite[byte], bit.lshift(1, bit.band(k, 7)))
      end
    end
  end
  return count
end

print(count_primes(10000000))

local from, to = ffi.new("double[1000]"), ffi.new("double[1000]")
for i = 0, 999 do from[i], to[i] = i % 13, i % 13 end
for _ = 1, 30000 do
  for i = 1, 998 do to[i] = (from[i - 1] + from[i + 1]) * 0.25 + from[i] * 0.5 end
  from, to = to, from
end
print(math.floor(from[500] * 1000000))
