-- `heavy` does three quarters of the work, and `light`, in a coroutine, the rest.
local function spin(turns)
  local sum = 0
  for i = 1, turns do
    sum = (sum + i * i) % 1000003
  end
  return sum
end

local function heavy()
  local sum = spin(900000)
  return sum
end

local function light()
  local sum = spin(300000)
  return sum
end

local next_light = coroutine.wrap(function()
  while true do
    coroutine.yield(light())
  end
end)

local total = 0
while os.clock() < 1 do
  total = heavy() + next_light()
end
print(total)
