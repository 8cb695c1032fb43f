-- A short workload for Lua under the checker. Errors and yields end in longjmp, and the collector
-- frees memory that is then used again.

local function nest(depth)
  if depth == 0 then error({ code = 7 }) end
  return nest(depth - 1) + 1
end

local Point = {}
Point.__index = Point
Point.__add = function(a, b) return setmetatable({ x = a.x + b.x }, Point) end

local squares = coroutine.wrap(function()
  for n = 1, math.huge do coroutine.yield(n * n) end
end)

local weak = setmetatable({}, { __mode = "v" })
for round = 1, 10 do
  local words, sum = {}, setmetatable({ x = 0 }, Point)
  for n = 1, 40 do
    words[n] = ("%x"):format(squares() * 7919):rep(n % 9 + 1)
    weak[words[n]], sum = { n }, sum + { x = n }
  end
  table.sort(words, function(a, b) return a > b end)
  local text, count = table.concat(words, " "):gsub("(%d)(%a)", "%2%1")
  local chunk = load("local a, b = ... return function(...) return a + b * select('#', ...) end")
  local closure = load(string.dump(chunk))(round, 0.5)
  print(#text, count, sum.x, closure(table.unpack(words)), select(2, pcall(nest, round)).code)
  print(string.unpack("i4z", string.pack("i4z", round, words[1])), load("x = = 1"))
  collectgarbage(round % 2 == 0 and "incremental" or "generational")
  collectgarbage()
end
