local function score(seq, k)
  local mapped, odd, reversed, gaps, total = {}, {}, {}, {}, 0
  for i = 1, #seq do mapped[i] = seq[i] * k % 1009 end
  local n = 0
  for i = 1, #mapped do
    if mapped[i] % 2 == 1 then
      n = n + 1
      odd[n] = mapped[i]
    end
  end
  for i = 1, n do reversed[i] = odd[n + 1 - i] end
  for i = 1, n do gaps[i] = math.abs(odd[i] - reversed[i]) end
  for i = 1, n do total = total + gaps[i] end
  return total
end

local seq, total = {}, 0
for i = 1, 10000 do seq[i] = (i - 1) * 7 end
for k = 1, 1000 do total = total + score(seq, k) end
print(total)
