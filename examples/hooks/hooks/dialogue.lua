-- Turns a table of dialogue into JSON: a list of lines, each with a field for each column.

-- A cell in quotes may hold commas, line ends, and quotes written twice.
local function readRows(text)
  local rows, row, at = {}, {}, 1
  while at <= #text do
    local cell = ""
    while text:sub(at, at) == '"' do
      local close = text:find('"', at + 1, true) or error("a quote is never closed")
      cell = cell .. text:sub(at + 1, text:sub(close + 1, close + 1) == '"' and close or close - 1)
      at = close + 1
    end
    local stop = text:find("[,\n]", at) or #text + 1
    row[#row + 1] = cell .. text:sub(at, stop - 1)
    if text:sub(stop, stop) ~= "," or stop == #text then rows[#rows + 1], row = row, {} end
    at = stop + 1
  end
  return rows
end

function import(asset)
  local rows, lines = readRows(asset.text()), {}
  for number = 2, #rows do
    local line = {}
    for column, name in ipairs(rows[1]) do line[name] = rows[number][column] end
    if #rows[number] ~= #rows[1] then asset.warn("row " .. number .. " has " .. #rows[number] .. " cells") end
    lines[#lines + 1] = line
  end
  asset.write(".json", lines)
  return { lines = #lines }
end
