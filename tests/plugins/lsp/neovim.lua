-- Edits g.pcfg as a user would, and prints what Neovim made of the server's answers.

local function codes()
  return vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(0))
end

local function await(what, condition)
  assert(vim.wait(100000, condition, 10), 'waited in vain for ' .. what)
end

local function line(number, buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, number - 1, number, false)[1]
end

vim.cmd.edit('g.pcfg')
await('diagnostics', function() return #codes() > 0 end)
local typo = vim.diagnostic.get(0)[1]
local seen = { underlined = line(typo.lnum + 1):sub(typo.col + 1, typo.end_col) }

vim.api.nvim_win_set_cursor(0, { typo.lnum + 1, typo.col })
vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title == 'Change to Noun' end })
await('the quick fix', function() return #codes() == 0 end)

vim.lsp.buf.rename('Thing')
await('the renaming', function() return line(2):find('Thing') end)
vim.lsp.buf.format({ timeout_ms = 100000 })
vim.cmd('silent wall')

await('colours', function() return #(vim.lsp.semantic_tokens.get_at_pos(0, 0, 1) or {}) > 0 end)
seen.colour = vim.lsp.semantic_tokens.get_at_pos(0, 0, 1)[1].type
io.stdout:write(vim.json.encode(seen))
