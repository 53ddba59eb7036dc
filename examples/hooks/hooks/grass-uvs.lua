-- Gives grass UVs for a wind shader: U across the patch, and V from 1 at the root to 0 at the highest tip.
return {
  fixupMesh = function(mesh)
    if mesh.name ~= "Grass" then return end
    local positions, height, uvs = mesh:get("position"), 0, {}
    for i = 2, #positions, 3 do height = math.max(height, positions[i]) end
    for vertex = 0, mesh.vertexCount - 1 do
      uvs[2 * vertex + 1] = positions[3 * vertex + 1] + 0.5
      uvs[2 * vertex + 2] = 1 - positions[3 * vertex + 2] / height
    end
    mesh:set("uv", uvs)
    mesh.material.doubleSided = true
  end,
}
