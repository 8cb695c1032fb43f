-- Many calls on short strings and tables.
local total = 0
for round = 1, 10000 do
  local list = {round % 7, round % 5, round % 3}
  table.sort(list)
  local text = table.concat(list, ","):upper():reverse() .. ("ab"):rep(2)
  total = total + #text:gsub("%d", "x") + select("#", table.unpack(list))
end
print(total)
