local function scrambled(n)
  local seq, seed = {}, 1
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    seq[i] = seed
  end
  return seq
end

local numbers = scrambled(600000)
table.sort(numbers)
print(numbers[300001])

local pairs_by_key = scrambled(200000)
for i, n in ipairs(pairs_by_key) do pairs_by_key[i] = { n, n % 1000003 } end
table.sort(pairs_by_key, function(a, b) return a[2] < b[2] end)
print(pairs_by_key[200000][2])
