-- The weed shares the ground's material in the source, and ships with a hand-written one.
return {
  resolveImportOptions = function(meshes, materialDir)
    return { materialOverrides = { Weed = materialDir .. "/weed_green.mat.json" } }
  end,
}
