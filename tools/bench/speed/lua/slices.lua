local function spread_of(seq, from, to)
  local most, least = 0, 1000
  for i = from, to do most = math.max(most, seq[i]) end
  for i = from, to do least = math.min(least, seq[i]) end
  return most - least
end

local signal, spreads, matches = {}, 0, 0
for i = 1, 500000 do signal[i] = i * i % 997 end
for i = 1, 500000 - 23 do spreads = spreads + spread_of(signal, i, i + 23) end
print(spreads)

for n = 1, 12000, 3 do
  for i = 1, n do
    if signal[i] == signal[n + 1 - i] then matches = matches + 1 end
  end
end
print(matches)
