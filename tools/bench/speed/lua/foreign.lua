local ffi, bit = require("ffi"), require("bit")
ffi.cdef("int toupper(int c); long labs(long n);")

local total = 0
for i = 0, 14999999 do
  total = total + ffi.C.toupper(bit.band(i, 127)) + tonumber(ffi.C.labs(i - 1000))
end
print(string.format("%d", total))
