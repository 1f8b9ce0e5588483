local function class(value)
  local methods = { value = value }
  methods.__index = methods
  return methods
end

local Constant = class(function(self) return self.n end)
local Input = class(function(_, x) return x end)
local binary = {
  [0] = class(function(self, x) return self.left:value(x) + self.right:value(x) end),
  class(function(self, x) return self.left:value(x) - self.right:value(x) end),
  class(function(self, x)
    local product = self.left:value(x) * self.right:value(x)
    return product < 0 and -(-product % 10007) or product % 10007
  end),
}

local function grow(depth)
  if depth == 1 then return setmetatable({}, Input) end
  if depth < 1 then return setmetatable({ n = 3 }, Constant) end
  return setmetatable({ left = grow(depth - 1), right = grow(depth - 2) }, binary[depth % 3])
end

local tree, total = grow(17), 0
for x = 0, 9999 do total = total + tree:value(x) end
print(total)
