local ffi = require("ffi")
local balls = ffi.new("struct { double x, speed; int bounces; }[1000]")

local function roll(ball)
  ball.x = ball.x + ball.speed
  if math.abs(ball.x) > 100 then
    ball.speed = -ball.speed
    ball.bounces = ball.bounces + 1
  end
end

for i = 0, 999 do balls[i].speed = i * 0.01 end
for _ = 1, 20000 do
  for i = 0, 999 do roll(balls[i]) end
end
local total = 0
for i = 0, 999 do total = total + balls[i].bounces end
print(total)
