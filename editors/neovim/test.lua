-- Drives `gatta lsp` through Neovim's own client, as gatta.lua sets it up.
-- Run it with `nvim --clean --headless -l test.lua [WORDS IN A TEST'S NAME]`. GATTA may name the binary.

local here = vim.fs.dirname(vim.uv.fs_realpath(arg[0]))
local user = dofile(here .. "/user.lua")

local binary = vim.env.GATTA or here .. "/../../target/debug/gatta"
local temporary = vim.fn.tempname()
vim.fn.mkdir(temporary .. "/bin", "p")
assert(vim.uv.fs_symlink(assert(vim.uv.fs_realpath(binary)), temporary .. "/bin/gatta"))
vim.env.PATH = temporary .. "/bin:" .. vim.env.PATH

vim.o.swapfile = false
vim.o.showmode = false
vim.o.report = 1000
vim.o.completeopt = "menuone,noselect"
vim.opt.shortmess:append("cF")
dofile(here .. "/gatta.lua")

--- Each `@` in a file becomes this, so that bytes, characters, UTF-16 units and composed text all count differently.
local WIDE = "/* 😀 e\204\129 */"

local FILES = {
  ["lib/kinds.rules"] = [[
enum Size { small, large }

/// An animal that lives with us.
@ fact pet(name: symbol, legs: int, size: Size)

/// Twice the number.
@ fn double(?n: int) -> int { ?n * 2 }
]],
  ["pets.rules"] = [[
use "lib/kinds.rules"

init { @ assert pet(rex, 4, large) }

rule walk {
  when
    @ pet(?name, ?legs, _)
  then
    @ print "{?name} has {double(?legs)}"
}

test "rex walks" {
  @ expect print "rex has 8"
}

test "rex flies" {
  @ expect pet(rex, 2, _)
}
]],
  ["more/closed.rules"] = [[
use "../lib/kinds.rules"

init { @ assert pet(tom, 4, small) }
]],
  ["game.rules"] = [[
game heap { players a, b  stuck loses }
fact heap(size: int) key()
init { heap(5) }
@ move take(?n) {
  when heap(?size), ?n in 1..=2, ?n <= ?size
  then assert heap(?size - ?n)
}
]],
  ["base.rules"] = [[
policy for "game.rules"
@ const GREED = 2
rule grab {
  when @ ?move <- take(GREED)
  then choose ?move
}
]],
  ["variant.rules"] = [[
policy for "game.rules"
extends "base.rules"
rule nibble {
  when @ ?move <- take(GREED - 1)
  then choose ?move
}
]],
  ["centre.rules"] = [[
policy for tictactoe
rule centre {
  when @ cell(2, 2, empty), ?move <- place(2, 2)
  then choose ?move
}
]],
}

local function widened(text)
  return (text:gsub("@", WIDE))
end

local function as_saved(text)
  return (widened(text):gsub("\n", "\r\n"))
end

local function same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s\nbut got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function has(text, part)
  if not text:find(part, 1, true) then
    error(("no %q in %q"):format(part, text), 2)
  end
end

local function file_in_view()
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(0), ":.")
end

local function follow(marked)
  local from = file_in_view()
  user.go_to(marked)
  user.press("<C-]>")
  user.wait_for("another file", function()
    return file_in_view() ~= from
  end)
  user.wait_for_server()
end

local tests = {}

local function test(name, body)
  table.insert(tests, { name = name, body = body })
end

test("errors come and go as the user types", function()
  user.open("pets.rules")
  same(vim.bo.fileformat, "dos")
  user.go_to("|double(")
  user.press("ix<Esc>")
  local problem = user.wait_for_problem("xdouble")
  same(problem.severity, vim.diagnostic.severity.ERROR)
  has(problem.message, "`double`")
  user.press("x")
  user.wait_for_no_problems()
end)

test("an unsaved edit of one file is checked in another", function()
  user.open("pets.rules")
  user.open("lib/kinds.rules")
  user.go_to("fn |double")
  user.press("cwtwice<Esc>")
  user.open("pets.rules")
  user.wait_for_problem("double")
  vim.cmd("bdelete! lib/kinds.rules")
  user.wait_for_no_problems()
end)

test("a quick fix corrects a name", function()
  user.open("pets.rules")
  user.go_to("do|uble(")
  user.press("x")
  user.wait_for_problem("doble")
  user.take_action("Change `doble` to `double`")
  user.wait_for_no_problems()
  vim.cmd("silent write")
  same(user.read("pets.rules"), as_saved(FILES["pets.rules"]))
end)

test("a quick fix allows a lint", function()
  user.open("pets.rules")
  user.go_to("?legs, |_")
  user.press("s?size<Esc>")
  local problem = user.wait_for_problem("?size")
  same({ problem.severity, problem.code }, { vim.diagnostic.severity.WARN, "unused_variable" })
  user.take_action("Allow `unused_variable` here")
  user.wait_for_no_problems()
  has(user.text(), widened("  when\n    // allow(unused_variable)\n    @ pet(?name, ?legs, ?size)\n"))
end)

test("hover gives types and comments, and signature help the parameters", function()
  local function hover(marked)
    user.go_to(marked)
    return user.popup(function()
      user.press("K")
    end)
  end
  user.open("pets.rules")
  local pet = hover("|pet(?name")
  has(pet, "fact pet(name: symbol, legs: int, size: Size)")
  has(pet, "An animal that lives with us.")
  has(hover("double(?leg|s)"), "?legs: int")
  has(hover("doubl|e("), "Twice the number.")
  user.go_to("rex, |4")
  has(user.popup(vim.lsp.buf.signature_help), "pet(name: symbol, legs: int, size: Size)")
end)

test("completion offers facts, fields, symbols and variables in a half-written rule", function()
  user.open("pets.rules")
  user.go_to("|print ")
  user.complete(widened("o@ assert pe"), "pet")
  same(user.complete("A(?", "?name"), { "?legs", "?name" })
  assert(vim.list_contains(user.complete("A, le", "legs:"), "len"))
  user.complete("A3, size: sm", "small")
  -- Neovim 0.11 drops the space after a label.
  local line = vim.trim(vim.api.nvim_get_current_line()):gsub("legs:3", "legs: 3")
  same(line, widened("@ assert pet(?name, legs: 3, size: small"))
end)

test("definition follows use, extends and a policy's game", function()
  user.open("pets.rules")
  follow("|pet(?name")
  same({ file_in_view(), user.text_at_cursor() }, { "lib/kinds.rules", "pet(name: symbol, legs: int, size: Size)" })
  user.open("variant.rules")
  follow("|GREED")
  same({ file_in_view(), user.text_at_cursor() }, { "base.rules", "GREED = 2" })
  follow("|take(")
  same({ file_in_view(), user.text_at_cursor() }, { "game.rules", "take(?n) {" })
  user.open("pets.rules")
  follow("lib/|kinds")
  same(file_in_view(), "lib/kinds.rules")
end)

test("a bundled game opens as a read-only copy, which is served too", function()
  user.open("centre.rules")
  follow("|cell(")
  has(file_in_view(), "tictactoe/game.rules")
  has(user.text_at_cursor(), "cell(row: 1..=3")
  same(vim.fn.getfperm(file_in_view()):find("w"), nil)
  user.go_to("mark: |Mark")
  has(user.popup(vim.lsp.buf.hover), "enum Mark { x, o, empty }")
  user.rename("Sign")
  user.wait_for_message("cannot be changed")
end)

test("references are found in files that are not open", function()
  user.open("pets.rules")
  user.go_to("|pet(?name")
  local found = {}
  local items = user.list(function(options)
    vim.lsp.buf.references(nil, options)
  end)
  for _, item in ipairs(items) do
    same(item.text:sub(item.col, item.end_col - 1), "pet")
    table.insert(found, vim.fn.fnamemodify(item.filename, ":.") .. ":" .. item.lnum)
  end
  table.sort(found)
  same(found, { "lib/kinds.rules:4", "more/closed.rules:3", "pets.rules:17", "pets.rules:3", "pets.rules:7" })
end)

test("rename changes every file, and nothing else in them", function()
  user.open("lib/kinds.rules")
  user.open("pets.rules")
  user.go_to("|pet(?name")
  user.rename("bête")
  user.wait_for("the new name", function()
    return user.text():find("bête")
  end)
  vim.cmd("silent wall")
  for name, text in pairs(FILES) do
    same(user.read(name), as_saved((text:gsub("pet%(", "bête("))))
  end
end)

test("rename reaches into a string's braces, and refuses a name that is taken", function()
  user.open("pets.rules")
  user.go_to("?na|me, ")
  user.rename("legs")
  user.wait_for_message("`legs` means something else already")
  same(user.text(), widened(FILES["pets.rules"]))
  user.rename("who")
  user.wait_for("the new name", function()
    return user.text() == widened((FILES["pets.rules"]:gsub("%?name", "?who")))
  end)
end)

test("the outline lists declarations with their parts", function()
  user.open("lib/kinds.rules")
  local found = {}
  for _, item in ipairs(user.list(vim.lsp.buf.document_symbol)) do
    local kind, name = item.text:match("^%[(%a+)%] (%S+)")
    same(vim.fn.getline(item.lnum):sub(item.col, item.col + #name - 1), name)
    table.insert(found, kind .. " " .. name)
  end
  same(
    table.concat(found, ", "),
    "Enum Size, EnumMember small, EnumMember large, Struct pet, Field name, Field legs, Field size, Function double"
  )
end)

test("semantic tokens colour each sort of word", function()
  user.open("pets.rules")
  local expected = {
    { "|rule walk", "keyword", "rule" },
    { "rule |walk", "event", "walk" },
    { "|pet(?name", "struct", "pet" },
    { "double(|?legs", "variable", "?legs" },
    { "|double(", "function", "double" },
    { "rex, |4", "number", "4" },
    { "4, |large", "enumMember", "large" },
    { "|/* ", "comment", WIDE },
  }
  for _, one in ipairs(expected) do
    local line, byte = user.find(one[1])
    local token = user.wait_for("a token at " .. one[1], function()
      return (vim.lsp.semantic_tokens.get_at_pos(0, line, byte) or {})[1]
    end)
    same({ one[1], token.type, vim.fn.getline(line + 1):sub(token.start_col + 1, token.end_col) }, one)
  end
end)

test("formatting keeps line endings and accents, and leaves a broken file alone", function()
  local untidy = FILES["pets.rules"]:gsub("\n +", "\n"):gsub(", ", ",")
  user.write("untidy.rules", as_saved(untidy))
  user.open("untidy.rules")
  vim.lsp.buf.format({ timeout_ms = 60000 })
  vim.cmd("silent write")
  same(user.read("untidy.rules"), as_saved(FILES["pets.rules"]))
  user.press("Gorule   broken {<Esc>")
  local broken = user.text()
  vim.lsp.buf.format({ timeout_ms = 60000 })
  same(user.text(), broken)
end)

test("a test runs from its line, on the unsaved text", function()
  user.open("pets.rules")
  user.go_to('|test "rex walks"')
  user.take_action("Run test")
  user.wait_for_message("passed: rex walks")
  user.go_to('|test "rex flies"')
  user.take_action("Run test")
  user.wait_for_message("failed: rex flies")
  user.wait_for_problem("pet(rex, 2, _)")
  user.go_to("rex, |2")
  user.press("r4")
  user.wait_for_no_problems()
  user.take_action("Run test")
  user.wait_for_message("passed: rex flies")
end)

test("udev's rules are left alone", function()
  same(vim.filetype.match({ filename = "/etc/udev/rules.d/50-usb.rules" }), "udevrules")
end)

--- Each test has a folder and a server of its own.
local function run(number, body)
  local folder = ("%s/%d/mes règles"):format(temporary, number)
  vim.fn.mkdir(folder .. "/.git", "p")
  vim.fn.chdir(folder)
  for name, text in pairs(FILES) do
    user.write(name, as_saved(text))
  end
  user.messages = {}
  local has_passed, fault = xpcall(body, debug.traceback)
  vim.cmd("silent %bwipeout!")
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  user.wait_for("the server to exit", function()
    return #vim.lsp.get_clients({ _uninitialized = true }) == 0
  end)
  return has_passed, fault
end

local failures = 0
for number, one in ipairs(tests) do
  if one.name:find(arg[1] or "", 1, true) then
    local has_passed, fault = run(number, one.body)
    io.write(has_passed and "ok      " or "FAILED  ", one.name, "\n", fault and fault .. "\n" or "")
    failures = failures + (has_passed and 0 or 1)
  end
end
vim.cmd.cquit({ count = math.min(failures, 1) })
