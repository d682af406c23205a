-- gatta for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({
  extension = { rules = "gatta" },
  pattern = { [".*/udev/.*%.rules"] = "udevrules" },
})
vim.lsp.config("gatta", {
  cmd = { "gatta", "lsp" },
  filetypes = { "gatta" },
  root_markers = { ".git" },
  -- The copy of a bundled file is in no project, and stays with the server that made it.
  reuse_client = function(client, config)
    return client.name == "gatta" and (config.root_dir == nil or config.root_dir == client.root_dir)
  end,
})
vim.lsp.enable("gatta")
vim.api.nvim_create_autocmd("FileType", {
  pattern = "gatta",
  command = [[setlocal commentstring=//\ %s expandtab shiftwidth=2]],
})
