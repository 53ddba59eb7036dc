-- Drops the plane that the artist stood the model on.
return {
  filterMesh = function(mesh)
    return mesh.name ~= "Ground"
  end,
}
