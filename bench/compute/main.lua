-- `luajit main.lua CASE SIZE` prints the result of one warm run and the microseconds it took.
local run = dofile((arg[0]:gsub("main%.lua$", arg[1] .. ".lua")))
local size = tonumber(arg[2])
run(size)
local start = os.clock()
local result = run(size)
print(string.format("%.17g %d", result, (os.clock() - start) * 1e6))
