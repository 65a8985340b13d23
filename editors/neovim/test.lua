-- Edits two files in the current folder with Neovim's own client. Any failed assertion gives the status 1.

local function wait_for(what, is_ready)
  assert(vim.wait(60000, is_ready, 10), "timed out waiting for " .. what)
end

local function line(buffer, number)
  return vim.api.nvim_buf_get_lines(buffer, number - 1, number, true)[1]
end

local function go_to(word)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(word, "c") > 0, word)
end

local function request(method, params)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local response = assert(client:request_sync(method, params, 60000, 0))
  assert(response.err == nil, vim.inspect(response.err))
  return response.result
end

local function here()
  return vim.lsp.util.make_position_params(0, "utf-16")
end

-- Both have a byte-order mark, CRLF, and emoji before the names that matter.
local function write(name, lines)
  local file = assert(io.open(name, "wb"))
  file:write("\239\187\191" .. table.concat(lines, "\r\n") .. "\r\n")
  file:close()
end

write("frogs.snlog", { 'Says("🐸"). Frog(fay).', "; Each frog swims.", "Frog(?x)=>Swims( ?x )." })
write("main.snlog", { 'load "frogs.snlog"', 'Says("🐸") and Forg(?who)?', "Swims(?who)?" })
vim.cmd.edit("main.snlog")
local main = vim.api.nvim_get_current_buf()

wait_for("a warning", function()
  return #vim.diagnostic.get(main) == 1
end)
local warning = vim.diagnostic.get(main)[1]
assert(warning.code == "unknown-predicate", warning.message)
assert(line(main, 2):sub(warning.col + 1, warning.end_col) == "Forg", vim.inspect(warning))

go_to("Forg")
vim.lsp.buf.code_action({ apply = true })
wait_for("the fix", function()
  return line(main, 2) == 'Says("🐸") and Frog(?who)?'
end)
wait_for("no warning", function()
  return #vim.diagnostic.get(main) == 0
end)

wait_for("colours", function()
  vim.cmd.redraw()
  local tokens = vim.lsp.semantic_tokens.get_at_pos(main, 1, warning.col)
  return tokens ~= nil and #tokens > 0 and tokens[1].type == "function" and tokens[1].end_col == warning.end_col
end)

go_to("Swims")
local hover = request("textDocument/hover", here()).contents.value
assert(hover:find("; Each frog swims.", 1, true), hover)
local offered = vim.iter(request("textDocument/completion", here())):any(function(item)
  return item.label == "Swims"
end)
assert(offered, "Swims is not offered")

local shown
vim.lsp.handlers["window/showMessage"] = function(_, params)
  shown = params.message
end
local lenses = request("textDocument/codeLens", { textDocument = here().textDocument })
vim.lsp.get_clients({ bufnr = 0 })[1]:exec_cmd(lenses[3].command, { bufnr = main })
wait_for("the answers", function()
  return shown ~= nil
end)
assert(shown == "? Swims(?who)?\nSwims(fay)", shown)

go_to("Frog(")
vim.lsp.buf.rename("Toad")
wait_for("the rename", function()
  return line(main, 2) == 'Says("🐸") and Toad(?who)?'
end)

vim.lsp.buf.definition()
wait_for("the jump", function()
  return vim.api.nvim_get_current_buf() ~= main
end)
assert(vim.fn.expand("%:t") == "frogs.snlog" and vim.fn.expand("<cword>") == "Toad", vim.api.nvim_get_current_line())

wait_for("the client", function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
vim.lsp.buf.format({ timeout_ms = 60000 })
vim.cmd.wall()
local saved = assert(io.open("frogs.snlog", "rb")):read("*a")
assert(saved == '\239\187\191Says("🐸").\r\nToad(fay).\r\n; Each frog swims.\r\nToad(?x) => Swims(?x).\r\n', saved)

local run = vim.system({ "belfrog", "run", "main.snlog" }):wait()
assert(run.stderr == "" and run.stdout:find('and Toad(fay)\n? Swims(?who)?\nSwims(fay)\n', 1, true), run.stdout)
print("Neovim: all is well")
