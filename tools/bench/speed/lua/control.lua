local scope = {}

local function check(n)
  if n % 7 == 3 then error({ too_odd = n }) end
  return n
end

local function scaled(n) return check(n) * scope.scale end

local function guarded(n)
  local outer = scope
  scope = { scale = 3, parent = outer }
  local ok, result = pcall(scaled, n)
  scope = outer
  return ok and result or 0
end

local total = 0
for n = 0, 999999 do total = total + guarded(n) end
print(string.format("%d", total))

local turns, workers = 0, {}
for i = 1, 4 do
  workers[i] = coroutine.wrap(function()
    for _ = 1, 100000 do
      turns = turns + 1
      coroutine.yield()
    end
  end)
end
while turns < 400000 do
  for i = 1, 4 do workers[i]() end
end
print(turns)
