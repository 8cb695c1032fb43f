-- Exercises the compiler, the virtual machine, the collector and the libraries.
-- Lua seeds its string hashes at random, so nothing printed follows the order of `pairs`.

local seed = 42
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound + 1
end

local function digest(text)
  local hash = 2166136261
  for i = 1, #text do hash = (hash ~ text:byte(i)) * 16777619 & 0xffffffff end
  return ("%08x"):format(hash)
end

local function numbers()
  local composite, primes = {}, 0
  for n = 2, 600000 do
    if not composite[n] then
      primes = primes + 1
      for multiple = n * n, 600000, n do composite[multiple] = true end
    end
  end
  local area = 0.0
  for x = -1, 1, 2 ^ -17 do area = area + math.sqrt(1 - x * x) * 2 ^ -16 end
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  return primes, ("%.9f"):format(area), fibonacci(29), -7 // 2, -7 % 3.5, 1 << 62 >> 3,
    math.tointeger(2 ^ 40), tonumber("0x1.8p3"), tonumber("zz", 36), math.ult(1, -1)
end

local function tables()
  local list = {}
  for i = 1, 60000 do list[i] = random(1000000) end
  table.sort(list, function(a, b) return a > b end)
  for _ = 1, 20 do table.insert(list, random(#list), table.remove(list, random(#list))) end
  table.move(list, 1, 1000, 500)
  return digest(table.concat(list, ",")), select("#", table.unpack(list, 1, 200))
end

local function strings()
  local words, counts, distinct = {}, {}, 0
  for i = 1, 60000 do
    words[i] = string.char(96 + random(26), 96 + random(26)):rep(random(3)) .. random(9)
  end
  local text = table.concat(words, " ")
  for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  for _ in pairs(counts) do distinct = distinct + 1 end
  local swapped, swaps = text:gsub("%f[%w]([a-m]+)(%d)", function(a, b) return b .. a:upper() end)
  local packed = string.pack("<i3s2dz", -5, "abc", 0.25, utf8.char(228, 8364, 128512))
  local _, _, fraction, wide = string.unpack("<i3s2dz", packed)
  return distinct, swaps, digest(swapped:reverse()), fraction, utf8.len(wide),
    ("%q %5.2f %-4s|"):format("a\0b", 1 / 3, true), ("f(a(b)c)d"):match("%b()")
end

local function objects()
  local Vector = {}
  Vector.__index = Vector
  local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
  function Vector:norm() return math.abs(self.x) + math.abs(self.y) end
  function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
  function Vector.__unm(a) return vector(-a.x, -a.y) end
  function Vector.__lt(a, b) return a:norm() < b:norm() end
  function Vector.__concat(a, b) return tostring(a) .. tostring(b) end
  function Vector:__tostring() return "(" .. self.x .. ", " .. self.y .. ")" end
  local here, farthest = vector(0, 0), vector(0, 0)
  for _ = 1, 150000 do
    here = here + -vector(random(9) - 5, random(9) - 5)
    if farthest < here then farthest = here end
  end
  return here .. farthest
end

local function control()
  local function squares(n)
    return coroutine.wrap(function() for i = 1, n do coroutine.yield(i * i) end end)
  end
  local sum, closed, caught = 0, 0, 0
  for square in squares(200000) do sum = sum + square end
  local guard = setmetatable({}, { __close = function() closed = closed + 1 end })
  for i = 1, 30000 do
    local ok, problem = pcall(function(...)
      local _ <close> = guard
      if i % 3 == 0 then error({ code = select(2, ...) }) end
      return i % 3 == 1 and i or i + nil
    end, "code", i)
    if ok then goto continue end
    caught = caught + (type(problem) == "table" and problem.code or #problem)
    ::continue::
  end
  return sum, closed, caught, debug.getinfo(squares, "S").linedefined
end

local function compiler()
  local operators = { "+", "-", "*", "&", "|", "~", "and", "or" }
  local function expression(depth)
    if depth == 0 then return random(2) == 1 and "x" or tostring(random(300)) end
    return ("(%s %s %s)"):format(expression(depth - 1), operators[random(8)], expression(depth - 1))
  end
  local template = "local x = ... repeat x = x + 1 until x %% 4 == 0 --[[ even ]] return %s"
  local hash = 0
  for i = 1, 1500 do
    local compiled = assert(load(template:format(expression(5))))
    hash = hash * 31 + assert(load(string.dump(compiled), "dumped", "b"))(i)
  end
  return hash, select(2, load("return 1 +", "=broken"))
end

local function collector()
  local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  local nodes, finalised, weak = 0, 0, setmetatable({}, { __mode = "k" })
  for _, mode in ipairs({ "generational", "incremental" }) do
    collectgarbage(mode)
    for _ = 1, 40 do
      nodes = nodes + size(tree(11))
      weak[setmetatable({}, { __gc = function() finalised = finalised + 1 end })] = mode
    end
  end
  collectgarbage()
  collectgarbage()
  return nodes, finalised, next(weak)
end

for _, part in ipairs({ numbers, tables, strings, objects, control, compiler, collector }) do
  print(part())
end
