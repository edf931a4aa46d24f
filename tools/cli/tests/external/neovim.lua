-- Edits a spec in Neovim's own client, and prints what a person would see, as JSON.

local seen = {}
local client = vim.lsp.start_client({ cmd = { vim.env.BYTESPEC, "lsp" }, flags = { debounce_text_changes = 0 } })

local function open(name)
  vim.cmd("hide edit " .. vim.fn.fnameescape(name))
  vim.lsp.buf_attach_client(0, client)
  return vim.api.nvim_get_current_buf()
end

-- The text under each diagnostic, once its code is the one that is waited for.
local function marked(buffer, code)
  assert(vim.wait(60000, function()
    return (vim.diagnostic.get(buffer)[1] or {}).code == code
  end), vim.inspect(vim.diagnostic.get(buffer)))
  return vim.tbl_map(function(found)
    local line = vim.api.nvim_buf_get_lines(buffer, found.lnum, found.lnum + 1, true)[1]
    return line:sub(found.col + 1, found.end_col)
  end, vim.diagnostic.get(buffer))
end

local function ask(method, word)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(word, "c") > 0, word)
  local params = vim.lsp.util.make_position_params()
  params.options = { tabSize = 4, insertSpaces = true }
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)[client].result
end

local function session()
  local main = open("é [1]/main.bspec")
  seen.missing = marked(main, "E0105")

  local unsaved = open("é [1]/new/head.bspec")
  vim.api.nvim_buf_set_lines(unsaved, 0, -1, true, { "/* 🦀 */ struct Head { kind: u16 }" })
  seen.misspelt = marked(main, "E0202")

  vim.cmd("hide buffer " .. main)
  vim.cmd("%s/cuont/count/")
  seen.mended = marked(main, nil)
  seen.hover = ask("hover", "count").contents.value
  seen.members = #ask("documentSymbol", "struct")[1].children

  vim.lsp.util.apply_text_edits(ask("formatting", "struct"), main, "utf-16")
  seen.formatted = vim.api.nvim_buf_get_lines(main, 0, -1, true)

  vim.lsp.util.jump_to_location(ask("definition", "Head"), "utf-16")
  seen.definition = { vim.api.nvim_get_current_buf() == unsaved, vim.fn.expand("<cword>") }
end

seen.error = select(2, pcall(session))
io.stdout:write(vim.fn.json_encode(seen))
vim.cmd("qall!")
