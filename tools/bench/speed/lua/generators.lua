local function walk(low, high)
  if low < high then
    local middle = math.floor((low + high) / 2)
    walk(low, middle)
    coroutine.yield(middle)
    walk(middle + 1, high)
  end
end

local total = 0
for value in coroutine.wrap(function() walk(0, 500000) end) do total = total + value end
print(string.format("%d", total))

local function first_divisor(n)
  return coroutine.wrap(function()
    for d = 2, 9 do
      if n % d == 0 then coroutine.yield(d) end
    end
    return 0
  end)()
end

total = 0
for n = 0, 999999 do total = total + first_divisor(n) end
print(total)
