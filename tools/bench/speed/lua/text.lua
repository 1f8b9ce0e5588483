local function row(n)
  local parts = {}
  for i = 0, 39 do parts[i + 1] = i * n % 997 end
  parts[41] = "end"
  return table.concat(parts, ",")
end

local function rewrite(text)
  local pieces, from = {}, 1
  while from do
    local comma = text:find(",", from, true)
    pieces[#pieces + 1] = text:sub(from, comma and comma - 1):reverse():upper()
    from = comma and comma + 1
  end
  return table.concat(pieces, " ")
end

local total = 0
for n = 0, 24999 do total = total + #rewrite(row(n)) end
print(total)
