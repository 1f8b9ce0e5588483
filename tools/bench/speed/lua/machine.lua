local bit = require("bit")
local program = { [0] = 1, 4, 7, 2, 5, 0, 8, 3, 6, 9 }

local a, b = 1, 2
for step = 0, 29999999 do
  local op = program[step % 10]
  if op == 0 then a = (a + b) % 65521
  elseif op == 1 then a, b = b, a
  elseif op == 2 then a = a * 3 % 65521
  elseif op == 3 then b = bit.band(b + 1, 1023)
  elseif op == 4 then a = bit.bxor(a, b)
  elseif op == 5 then b = bit.band(b, a)
  elseif op == 6 then a = bit.rshift(a, 1)
  elseif op == 7 then a = a < b and b - a or a - b
  elseif op == 8 then b = bit.band(b + step, 255)
  else a = a + 7 end
end
print(a + b)
