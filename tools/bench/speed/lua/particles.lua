local function advance(p)
  p.dx = p.dx - p.x * 0.001
  p.dy = p.dy - p.y * 0.001
  p.x = p.x + p.dx * 0.01
  p.y = p.y + p.dy * 0.01
end

local particles, total = {}, 0
for i = 0, 999 do particles[i + 1] = { x = i * 0.37, y = i * 0.11, dx = 0.5, dy = -0.25 } end
for _ = 1, 5000 do
  for i = 1, #particles do advance(particles[i]) end
end
for i = 1, #particles do total = total + math.abs(particles[i].x) end
print(math.floor(total))
