local names, numbers = {}, {}
for i = 0, 999999 do
  local k = i * i % 50021
  local name = "key-" .. k
  names[name] = (names[name] or 0) + 1
  numbers[k] = (numbers[k] or 0) + i
end

local count, most = 0, 0
for _ in pairs(names) do count = count + 1 end
for _, total in pairs(numbers) do most = math.max(most, total) end
print(count)
print(most)
