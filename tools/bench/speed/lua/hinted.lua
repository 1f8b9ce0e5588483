local function row_by_column(a, b, i, j, n)
  local x = 0.0
  for k = 0, n - 1 do x = x + a[i * n + k] * b[k * n + j] end
  return x
end

local function insertion_sort(seq, n)
  for i = 0, n - 1 do
    local x, j = seq[i], i
    while j > 0 and seq[j - 1] > x do
      seq[j] = seq[j - 1]
      j = j - 1
    end
    seq[j] = x
  end
end

local a, squared, total = {}, {}, 0
for p = 0, 89999 do a[p] = p % 7 * 0.25 end
for p = 0, 89999 do squared[p] = row_by_column(a, a, math.floor(p / 300), p % 300, 300) end
for p = 0, 89999 do total = total + squared[p] end
print(math.floor(total))

local seq = {}
for i = 0, 15999 do seq[i] = i * 7919 % 10007 end
insertion_sort(seq, 16000)
print(seq[5000])
