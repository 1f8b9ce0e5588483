local function record(id) return { id = id, name = tostring(id), history = { id, id + 1 } } end

local records, total = {}, 0
for i = 0, 499999 do records[i] = record(i) end
for i = 0, 1999999 do records[i * 7919 % 500000] = record(i) end
for i = 0, 499999 do total = total + #records[i].name + records[i].history[2] end
print(string.format("%d", total))
