local function add_item(best, size, weight, value)
  for i = size - 1, weight, -1 do best[i] = math.max(best[i - weight] + value, best[i]) end
end

local best = {}
for i = 0, 20000 do best[i] = 0 end
for n = 0, 999 do add_item(best, 20001, n * 37 % 91 + 5, n * 53 % 97 + 1) end
print(best[20000])
