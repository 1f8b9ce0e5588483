local function insert(tree, key)
  if not tree then return { key = key, left = false, right = false } end
  if key < tree.key then
    return { key = tree.key, left = insert(tree.left, key), right = tree.right }
  end
  return { key = tree.key, left = tree.left, right = insert(tree.right, key) }
end

local function size(tree) return tree and size(tree.left) + size(tree.right) + 1 or 0 end

local tree, seed = false, 1
for _ = 1, 400000 do
  seed = seed * 48271 % 2147483647
  tree = insert(tree, seed)
end
print(size(tree))
