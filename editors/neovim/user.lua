-- What a user does in Neovim, for the tests. Each step waits for its result, and never for a fixed time.

local user = {}

--- Only a failing test waits this long.
local PATIENCE = 60000

--- What Neovim has shown by `vim.notify`, or for the server.
user.messages = {}

vim.notify = function(message)
  table.insert(user.messages, message)
end
vim.lsp.handlers["window/showMessage"] = function(_, shown)
  table.insert(user.messages, shown.message)
end

function user.wait_for(what, condition)
  local result
  vim.wait(PATIENCE, function()
    result = condition()
    return result and true or false
  end, 5)
  if not result then
    local seen = { messages = user.messages, problems = user.problems(), text = user.text() }
    error(("waited in vain for %s\n%s"):format(what, vim.inspect(seen)), 2)
  end
  return result
end

function user.wait_for_message(words)
  user.wait_for(words, function()
    return table.concat(user.messages, "\n"):find(words, 1, true)
  end)
end

function user.write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

function user.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function user.wait_for_server()
  user.wait_for("the server", function()
    return vim.lsp.get_clients({ bufnr = 0, name = "gatta" })[1]
  end)
end

function user.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  user.wait_for_server()
end

function user.text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
end

--- The line and the byte of the `|` in `marked`, which is otherwise a part of the buffer. Both count from 0.
function user.find(marked)
  local before, after = marked:match("^(.-)|(.*)$")
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = line:find(before .. after, 1, true)
    if start then
      return number - 1, start - 1 + #before
    end
  end
  error(("no %s in\n%s"):format(marked, user.text()), 2)
end

function user.go_to(marked)
  local line, byte = user.find(marked)
  vim.api.nvim_win_set_cursor(0, { line + 1, byte })
end

function user.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

--- The text from the cursor to the end of its line.
function user.text_at_cursor()
  return vim.api.nvim_get_current_line():sub(vim.api.nvim_win_get_cursor(0)[2] + 1)
end

--- Each diagnostic of the buffer, with the text that it underlines.
function user.problems()
  local problems = {}
  for _, found in ipairs(vim.diagnostic.get(0)) do
    local lines = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
    local text = table.concat(lines, "\n")
    table.insert(problems, { text = text, message = found.message, severity = found.severity, code = found.code })
  end
  return problems
end

function user.wait_for_problem(text)
  return user.wait_for("a problem at " .. text, function()
    return vim.iter(user.problems()):find(function(problem)
      return problem.text == text
    end)
  end)
end

function user.wait_for_no_problems()
  user.wait_for("no problems", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

--- Opens the menu of code actions, and takes the one with this title.
function user.take_action(title)
  local offered
  vim.ui.select = function(items, _, choose)
    offered = {}
    for _, item in ipairs(items) do
      table.insert(offered, item.action.title)
      if item.action.title == title then
        return choose(item)
      end
    end
  end
  user.press("gra")
  user.wait_for("the menu", function()
    return offered
  end)
  assert(vim.list_contains(offered, title), vim.inspect(offered))
end

function user.rename(name)
  vim.ui.input = function(_, confirm)
    confirm(name)
  end
  user.press("grn")
end

--- The text of the floating window that `show` opens.
function user.popup(show)
  show()
  local window = user.wait_for("a floating window", function()
    local last = vim.b.lsp_floating_preview
    return last and vim.api.nvim_win_is_valid(last) and last
  end)
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, "\n")
end

--- The entries that `ask` would put in the quickfix list.
function user.list(ask)
  local items
  ask({
    on_list = function(list)
      items = list.items
    end,
  })
  return user.wait_for("a list", function()
    return items
  end)
end

--- Types, opens the completion menu, takes `word` from it, and gives all its words.
function user.complete(keys, word)
  local words = {}
  -- Insert mode ends with the keys, so one of them does the waiting.
  vim.keymap.set("i", "<F5>", function()
    local items = user.wait_for("the menu", function()
      local menu = vim.fn.complete_info({ "items" })
      return #menu.items > 0 and menu.items
    end)
    for place, item in ipairs(items) do
      table.insert(words, vim.trim(item.word))
      if words[place] == word then
        vim.api.nvim_select_popupmenu_item(place - 1, true, true, {})
      end
    end
  end)
  user.press(keys .. "<C-x><C-o><F5><Esc>")
  return words
end

return user
